"""What a caller may have the browser do to a page, as Firecrawl shapes it, and what comes of it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    Field,
    JsonValue,
    StringConstraints,
    model_validator,
)

from webstack_common.wire_base import Wire

MAX_ACTIONS = 50
MAX_WAIT_MS = 60_000
"""For all the waits of one request together."""

Selector = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Paper = Literal["A0", "A1", "A2", "A3", "A4", "A5", "A6", "Letter", "Legal", "Tabloid", "Ledger"]


class _Options(Wire):
    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, given: Any) -> Any:
        """Firecrawl's clients send a null for each field that was left out."""
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


class Viewport(_Options):
    width: int = Field(ge=1, le=7680)
    height: int = Field(ge=1, le=4320)


class ScreenshotOptions(_Options):
    full_page: bool = Field(default=False, validation_alias=AliasChoices("fullPage", "full_page"))
    quality: int | None = Field(default=None, ge=1, le=100, description="Makes it a JPEG. Unset: a PNG.")
    viewport: Viewport | None = None


class Wait(_Options):
    """Wait for a time, or until an element is visible."""

    type: Literal["wait"] = "wait"
    milliseconds: int | None = Field(default=None, ge=0, le=MAX_WAIT_MS)
    selector: Selector | None = None

    @model_validator(mode="after")
    def _one_of_two(self) -> Self:
        if (self.milliseconds is None) == (self.selector is None):
            raise ValueError("a wait takes either `milliseconds` or `selector`")
        return self


class Click(_Options):
    """Click the first visible match, or with `all` each match."""

    type: Literal["click"] = "click"
    selector: Selector
    all: bool = False


class Write(_Options):
    """Type into the focused element. With `selector`, replace that field's text, or choose that option."""

    type: Literal["write"] = "write"
    text: str = Field(max_length=100_000, repr=False)
    selector: Selector | None = None


class Press(_Options):
    """Press a key, such as `Enter` or `Control+A`."""

    type: Literal["press"] = "press"
    key: str = Field(min_length=1, max_length=50, repr=False)


class Scroll(_Options):
    """Scroll the page, or one element, by its own height."""

    type: Literal["scroll"] = "scroll"
    direction: Literal["up", "down"] = "down"
    selector: Selector | None = None


class Screenshot(ScreenshotOptions):
    type: Literal["screenshot"] = "screenshot"


class Scrape(_Options):
    """Keep the page's HTML as it is at this step."""

    type: Literal["scrape"] = "scrape"


class ExecuteJavascript(_Options):
    type: Literal["executeJavascript"] = "executeJavascript"
    script: str = Field(min_length=1, max_length=100_000, repr=False)


class Pdf(_Options):
    type: Literal["pdf"] = "pdf"
    format: Paper = "Letter"
    landscape: bool = False
    scale: float = Field(default=1, ge=0.1, le=2)


PageAction = Annotated[
    Wait | Click | Write | Press | Scroll | Screenshot | Scrape | ExecuteJavascript | Pdf,
    Field(discriminator="type"),
]
PageActions = Annotated[list[PageAction], Field(max_length=MAX_ACTIONS)]


def total_wait_ms(actions: Sequence[PageAction], wait_ms: int = 0) -> int:
    return wait_ms + sum(action.milliseconds or 0 for action in actions if isinstance(action, Wait))


def check_waits(actions: Sequence[PageAction], wait_ms: int = 0) -> None:
    """For the validator of a request that holds both."""
    if total_wait_ms(actions, wait_ms) > MAX_WAIT_MS:
        raise ValueError(f"the waits may come to {MAX_WAIT_MS // 1000} seconds in all")


class Capture(Wire):
    """A screenshot or a printed page."""

    content_type: Literal["image/png", "image/jpeg", "application/pdf"]
    body: bytes = Field(repr=False)


class ScrapedPage(Wire):
    url: str = Field(repr=False)
    html: str = Field(repr=False)


class ScriptReturn(Wire):
    type: str
    """As JavaScript's `typeof` names it."""
    value: JsonValue = Field(default=None, repr=False)


class ActionResults(Wire):
    """Each list is in the order of its actions."""

    screenshots: list[Capture] = []
    scrapes: list[ScrapedPage] = []
    script_returns: list[ScriptReturn] = []
    pdfs: list[Capture] = []


class Control(Wire):
    """Something on the page that an action can use. It never holds what was typed."""

    kind: str
    """`link`, `button`, `select`, `textarea`, an input's type such as `password`, or an ARIA role."""
    label: str = Field(repr=False)
    selector: str = Field(repr=False)
    """Matches this control alone, on the page as the actions left it."""
    options: list[str] = Field(default=[], repr=False)
    """A select's choices, which `write` takes as its text."""
    checked: bool | None = None
