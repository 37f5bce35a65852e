"""The signatures of markup.toml, typed."""

import tomllib
from importlib.resources import files

from pydantic import BaseModel

from webstack_common.failures import Reason


class MarkupTable(BaseModel, frozen=True, extra="forbid"):
    pass


class Wall(MarkupTable, frozen=True):
    reason: Reason
    selector: str
    scripts: list[str] = []


class Vendor(MarkupTable, frozen=True):
    cut: str | None = None
    scripts: list[str] = []


class Paywalls(MarkupTable, frozen=True):
    vendors: dict[str, Vendor]


class PageMarkup(MarkupTable, frozen=True):
    mount: str
    busy: str
    captcha: str
    content: str
    picture: str
    error: str
    alert: str
    overlay_names: str


class Gaps(MarkupTable, frozen=True):
    loading_stems: str
    extra_names: str
    counter_names: str
    target_attributes: str


class ScriptMarkup(MarkupTable, frozen=True):
    passive: list[str]
    writing: list[str]


class Markup(MarkupTable, frozen=True):
    walls: list[Wall]
    paywall: Paywalls
    page: PageMarkup
    scripts: ScriptMarkup
    gaps: Gaps


MARKUP = Markup.model_validate(tomllib.loads((files(__package__) / "markup.toml").read_text("utf-8")))
