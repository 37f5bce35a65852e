"""The signatures of markup.toml, typed."""

import tomllib
from importlib.resources import files

from pydantic import BaseModel

from webstack_common.failures import Reason


class Table(BaseModel, frozen=True, extra="forbid"):
    pass


class Wall(Table, frozen=True):
    reason: Reason
    selector: str
    scripts: list[str] = []


class Vendor(Table, frozen=True):
    cut: str | None = None
    scripts: list[str] = []


class Paywalls(Table, frozen=True):
    vendors: dict[str, Vendor]


class Page(Table, frozen=True):
    mount: str
    busy: str
    captcha: str
    content: str
    error: str
    alert: str
    overlay_names: str


class Gaps(Table, frozen=True):
    loading_stems: str
    extra_names: str
    counter_names: str
    target_attributes: str


class Scripts(Table, frozen=True):
    passive: list[str]
    writing: list[str]


class Markup(Table, frozen=True):
    walls: list[Wall]
    paywall: Paywalls
    page: Page
    scripts: Scripts
    gaps: Gaps


MARKUP = Markup.model_validate(tomllib.loads((files(__package__) / "markup.toml").read_text("utf-8")))
