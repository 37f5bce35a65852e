"""What passes between the router and its tiers, in process or as JSON."""

from enum import StrEnum, auto
from typing import Any, Literal, NamedTuple, Protocol, Self

from pydantic import Field, model_validator

from webstack_common.actions import (
    MAX_WAIT_MS,
    ActionResults,
    Capture,
    Control,
    PageActions,
    ScreenshotOptions,
    check_waits,
)
from webstack_common.embeds import Embed
from webstack_common.evidence import Evidence, Quality
from webstack_common.failures import Failure
from webstack_common.lists import ListScripts
from webstack_common.site_state import SiteState
from webstack_common.styles import StyleDoubt
from webstack_common.wire_base import Wire


class Snapshot(Wire):
    """What a download or a browser got."""

    url: str = Field(repr=False)
    """After redirects."""
    status: int = 200
    content_type: str = ""
    """The whole header, with its charset."""
    body: bytes = Field(default=b"", repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)
    """Names in lower case."""
    cut: bool = False
    """The body goes on past the size limit."""
    rendered: bool = False
    """The body is a browser's DOM, so its scripts have had their turn."""
    profile_used: bool = False
    """The browser used the profile that the operator keeps for this site."""
    site_state: SiteState | None = None
    """The state that the render was lent, as the site has left it."""
    screenshot: Capture | None = None
    """Taken after the actions."""
    actions: ActionResults | None = None
    controls: list[Control] = Field(default=[], repr=False)
    warnings: list[str] = []
    """What the page has and the body lacks, such as a frame that policy forbids or rows past a limit."""
    referred: dict[str, "Snapshot"] = Field(default={}, repr=False, exclude_if=lambda files: not files)
    """Of an OpenAPI file: the files that its references lead to, by the URL that was asked for."""
    style_sheets: dict[str, str] = Field(default={}, repr=False, exclude_if=lambda sheets: not sheets)
    """Those that the page links, by URL. They are only downloaded for a `StyleDoubt`."""


class PageRequest(Wire):
    """The pages of a PDF that a caller needs. A file that is quick to convert comes whole all the same."""

    first: int = Field(default=1, ge=1)
    last: int | None = None
    chars: int | None = None
    """Without `last`: pages until there is this much text. Without either, all of them."""
    seconds: float | None = None
    """What the conversion may take. It gives fewer pages rather than none."""


class Bookmark(Wire):
    level: int
    title: str
    page: int


class PageRange(Wire):
    """The pages that a document holds, when it is not all of its file."""

    first: int
    last: int
    total: int
    has_scans: bool = False
    bookmarks: list[Bookmark] = Field(default=[], repr=False)
    """Of the whole file."""
    request: PageRequest
    """What was asked for."""
    file_id: str = ""
    """Tells this version of the file from others."""


def _is_none(value: object) -> bool:
    return value is None


class ConvertOptions(Wire):
    whole_page: bool = False
    selector: str | None = None
    """Convert exactly the elements that this CSS selector matches."""
    exclude_selector: str | None = None
    link_targets: bool = True
    raw: bool = Field(default=False, exclude_if=lambda raw: not raw)
    """An OpenAPI file stays as it is written."""
    pages: PageRequest | None = Field(default=None, exclude_if=_is_none)
    css_schema: dict[str, Any] | None = Field(default=None, repr=False, exclude_if=_is_none)
    """A `CssSchema`, as JSON."""


class Link(Wire):
    url: str
    text: str = ""


class Entry(NamedTuple):
    """A term with its definition, or the like, by offsets in the Markdown. Entries may lie in others."""

    start: int
    text_start: int
    """Where its subject has ended."""
    end: int


class Document(Wire):
    """A whole page as Markdown. It is never trimmed."""

    markdown: str = Field(repr=False)
    kind: Literal["html", "text", "pdf", "office", "feed", "api"] = "html"
    is_source: bool = False
    """A text file that is not Markdown, so that `#` opens no heading."""
    header_start: int | None = Field(default=None, exclude_if=_is_none)
    """In a CSV file, the offset of the row of names."""
    title: str | None = None
    description: str | None = None
    author: str | None = None
    published: str | None = None
    """ISO 8601, as is `modified`."""
    modified: str | None = None
    language: str | None = None
    site_name: str | None = None
    image: str | None = None
    word_count: int = 0
    links: list[Link] = Field(default=[], repr=False)
    """Every http(s) link of the whole page, absolute, each once."""
    feeds: list[str] = Field(default=[], repr=False)
    next_page: str | None = Field(default=None, repr=False)
    """Where the same article or list goes on."""
    embeds: list[Embed] = Field(default=[], repr=False, exclude_if=lambda embeds: not embeds)
    """Frames, files and videos in the content that the Markdown lacks."""
    missing_files: list[str] = Field(default=[], repr=False, exclude_if=lambda urls: not urls)
    """What an OpenAPI file refers to, and its snapshot lacks."""
    has_more_rows: bool = Field(default=False, exclude_if=lambda has_more: not has_more)
    """A script adds rows to a list of the content as it is scrolled, or at a click."""
    list_scripts: ListScripts | None = Field(default=None, repr=False, exclude_if=_is_none)
    style_doubt: StyleDoubt | None = Field(default=None, repr=False, exclude_if=_is_none)
    anchors: dict[str, int] = Field(default={}, repr=False)
    """A fragment (`install`, or a PDF's `page=3`) to the offset in `markdown` where it starts."""
    anchor_ends: dict[str, int] = Field(default={}, repr=False, exclude_if=lambda ends: not ends)
    """For a fragment that names a whole, such as a table, and not just a place."""
    entries: list[Entry] = Field(default=[], repr=False, exclude_if=lambda entries: not entries)
    table_notes: dict[int, str] = Field(default={}, repr=False, exclude_if=lambda notes: not notes)
    """The offset of an HTML table's first text, to its `TableNote`."""
    other_tables: list[str] = Field(default=[], repr=False, exclude_if=lambda notes: not notes)
    """A `TableNote` with its rows, for each table of data that the main content leaves out."""
    records: list[dict[str, Any]] | None = Field(default=None, repr=False, exclude_if=_is_none)
    """What the CSS schema found, if the page is HTML."""
    structured: dict[str, Any] | None = Field(default=None, repr=False)
    evidence: Evidence | None = Field(default=None, repr=False)
    quality: Quality | None = None
    cut: bool = False
    """The converter stopped at a limit of its own, which `warnings` names."""
    pages: PageRange | None = Field(default=None, exclude_if=_is_none)
    """Set on a part of a long PDF, which is then `cut` too."""
    warnings: list[str] = []


class Acceptance(StrEnum):
    ACCEPTED = auto()
    THIN = auto()
    PARTIAL = auto()


class RobotsPolicy(Wire):
    """What a browser needs to hold each later navigation, and each frame, to robots.txt before sending it."""

    files: dict[str, str] = Field(default={}, repr=False)
    """An origin to its robots.txt. The tier reads any other origin's file itself, through the proxy."""
    exempt_sites: list[str] = []


class RenderRequest(Wire):
    url: str = Field(repr=False)
    timeout_seconds: float = Field(gt=0, le=300)
    """When it runs out, the DOM so far is the answer."""
    mobile: bool = False
    reset_profile: bool = False
    """Clear the site's kept profile first."""
    site_state: SiteState | None = None
    """A login, for this render alone. Only tier 3 takes one."""
    language: str = "en-US,en;q=0.9"
    """The Accept-Language header."""
    robots: RobotsPolicy | None = RobotsPolicy()
    """The caller has checked `url` itself. None is for reading a robots.txt."""
    walled: bool = False
    """The site has turned a cheaper tier away, so use the browser that is hardest to tell from a person's."""
    wait_ms: int = Field(default=0, ge=0, le=MAX_WAIT_MS)
    """A pause after the page has settled, before the actions. Like them, it counts toward the timeout."""
    actions: PageActions = Field(default=[], repr=False)
    screenshot: ScreenshotOptions | None = None
    list_controls: bool = False

    @model_validator(mode="after")
    def _waits_fit(self) -> Self:
        check_waits(self.actions, self.wait_ms)
        return self


class ConvertRequest(Wire):
    snapshot: Snapshot
    options: ConvertOptions


class Component(Wire):
    """One part's health. `idle` starts on first need; `off` is not configured."""

    name: str
    state: Literal["ok", "idle", "off", "degraded", "down"]
    detail: str = ""
    fix: str | None = None


class WorkerReply(Wire):
    """Exactly one of these is set."""

    document: Document | None = None
    snapshot: Snapshot | None = None
    failure: Failure | None = None


class Converter(Protocol):
    def prepare(self) -> None:
        """A conversion is likely soon. Returns at once, and costs nothing when a converter is ready."""

    async def convert(self, snapshot: Snapshot, options: ConvertOptions) -> Document | Failure: ...

    async def health(self) -> Component: ...


class Renderer(Protocol):
    async def render(self, request: RenderRequest) -> Snapshot | Failure: ...

    async def health(self) -> Component: ...
