"""What tier 1 observes about a page, for the gate to judge and for the caller to weigh."""

from typing import Literal

from pydantic import BaseModel

from webstack_common import startup
from webstack_common.failures import Reason

PROSE_WORDS = 8
"""A line this long is a sentence. Shorter ones are as often labels."""
AMPLE_WORDS = 700
"""No wall or shell has this much text of its own, so observing stops here."""
FRAMED_WORDS = 250
"""The most text that a wall has together with the site's banners and offers around it."""

Role = Literal["heading", "text", "quote", "link", "button"]
Authorship = Literal["code", "steps", "table", "sections", "date", "samples"]


class Line(BaseModel, frozen=True):
    """One block of visible text. A `quote` is code or a quotation: the page shows it, and does not say it."""

    role: Role
    text: str
    words: int

    @property
    def is_prose(self) -> bool:
        return self.role == "text" and self.words >= PROSE_WORDS

    @property
    def substance(self) -> float:
        """Its worth as content, in words. Menus are short links, while a listing's links are longer."""
        if self.role == "button" or (self.role == "link" and self.words < 5):
            return 0
        return self.words if self.is_prose or self.role == "quote" else self.words / 2


class Gap(BaseModel, frozen=True):
    """A place in the content that a script may be about to fill."""

    kind: Literal["table", "loading", "counter"]
    text: str = ""
    """What stands there, if only its words can tell whether it is a placeholder."""
    has_handle: bool = False
    """It has a name by which a script would find it."""


class Paywall(BaseModel, frozen=True):
    declared: bool = False
    """The page's metadata says that it is not free."""
    declared_words: int | None = None
    """The length of the whole article, by its metadata."""
    paid_part: str | None = None
    """The metadata's selector for the paid text."""
    paid_part_missing: bool = False
    barrier: bool = False
    """An element is named as a paywall."""
    offer_line: int | None = None
    """Where such an element shows a few words and something to click, as an index into `lines`."""
    cut: bool = False
    """A vendor's marker stands in place of text that was left out."""
    vendor: str | None = None


class Evidence(BaseModel, frozen=True):
    """The structure of an HTML page."""

    ample: bool = False
    """The page is a long, free article, so only `page_words` and `gaps` were observed."""
    title: str = ""
    lines: list[Line] = []
    """The page's own text, without navigation, footers, dialogs or hidden parts, up to `AMPLE_WORDS`."""
    core: tuple[int, int] | None = None
    """The slice of `lines` that the site's frame holds, on a small page with lines outside it."""
    overlay: list[Line] = []
    """The text of dialogs and consent banners, or else the descriptions of pictures."""
    small_print: str = ""
    """A little of the header and the footer, on a small page."""
    page_words: int = 0
    """All visible words, roughly, with the navigation and the footer."""
    recovered_words: int = 0
    """Words of the document that are not in the visible markup, such as those of embedded data."""
    authorship: frozenset[Authorship] = frozenset()
    """Marks of a written page, which walls lack."""

    scripts: bool = False
    """A script could bring more content."""
    asks_for_scripts: bool = False
    """A `noscript` notice names JavaScript."""
    empty_mount: bool = False
    """The element that should hold the page has next to no text."""
    busy: bool = False
    """A spinner or a skeleton is shown."""
    redirects: bool = False
    empty_content: bool = False
    """The element in which a publishing program puts a page's text has nothing in it."""
    illustrated: bool = False
    """A picture other than a logo or a spinner follows a heading, on a page with next to no text."""
    gaps: list[Gap] = []

    markers: frozenset[Reason] = frozenset()
    """The walls whose vendors' markup is here."""
    named_error: bool = False
    """The page, or a box with text in it, is named as an error."""
    locale_links: int = 0
    """Links to the front pages of other countries or languages."""
    captcha: bool = False
    """A captcha that guards no form for the reader to fill in."""
    password_field: bool = False
    password_line: int | None = None
    """Where it stands, as an index into `lines`."""
    password_aside: bool = False
    """It is outside the box of the headline and its prose."""
    fields: int = 0
    """Places to type in, other than search boxes."""
    noindex: bool = False
    paywall: Paywall = Paywall()


class Quality(BaseModel, frozen=True, use_attribute_docstrings=startup.describes_fields):
    boilerplate_ratio: float | None = None
    """The share of an HTML page's visible words that are not its main content."""
    paywall: bool = False
    """The page is marked as paid, even if its whole text was sent."""
    paywall_vendor: str | None = None
    blocklisted: bool = False
    """The site is on one of the operator's blocklists."""
    low_effort_score: float | None = None
    """A heuristic from 0 to 1 for padded or mass-produced text. Null when the text is too short to tell."""
    low_effort_signals: dict[str, float] = {}
    """The raw figures behind the score."""
