"""Reading pages."""

from enum import StrEnum, auto
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from webstack.models.base import BudgetedRequest, ContentRequest, OneOrMany, Reply
from webstack.models.data import SentCssSchema, SentSchema
from webstack.models.source import Source
from webstack_common.actions import MAX_WAIT_MS, PageActions, ScreenshotOptions, check_waits
from webstack_common.failures import Failure

LAST_COPY = "last"


class Tier(StrEnum):
    TRAFILATURA = auto()
    IMPERSONATE = auto()
    CRAWL4AI = auto()
    CAMOFOX = auto()
    MOBILE = auto()
    ARCHIVE = auto()


BROWSERS = (Tier.CRAWL4AI, Tier.CAMOFOX, Tier.MOBILE)
_ALIASES = {"raw": Tier.TRAFILATURA} | {str(number): tier for number, tier in enumerate(list(Tier)[:4], 1)}


def _tier(value: Any) -> Any:
    name = str(value).strip().lower()
    return _ALIASES.get(name, name)


def _options_or_flag(value: Any) -> Any:
    flag = str(value).strip().lower() if isinstance(value, bool | str) else ""
    return {"true": {}, "false": None}.get(flag, value)


TierName = Annotated[Tier, BeforeValidator(_tier)]


class ExtractRequest(BudgetedRequest, ContentRequest):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"urls": ["https://example.com"]},
                {
                    "urls": ["https://peps.python.org/pep-0008/"],
                    "query": "maximum line length",
                    "max_chars": 2000,
                },
            ]
        }
    )

    urls: Annotated[list[str], OneOrMany, Field(min_length=1, max_length=100)]
    """`url#section` reads one section, and `url#page=3` one page of a PDF."""
    query: str | None = Field(default=None, max_length=2000)
    """Return only the passages that bear on this."""
    cursor: str | None = Field(default=None, max_length=200)
    """A source's `next_cursor`, sent with the same URL and options."""
    fresh: bool = False
    """Ask the origin even if the page is cached."""
    metadata_only: bool = False
    """Read and cache the pages, but return only their metadata and outlines."""
    tier: TierName | None = None
    """Use this tier alone. The numbers 1 to 4 work too."""
    raw: bool = False
    """Give an OpenAPI file as it is written, and not as a manual. So does the tier `raw`."""
    login: bool = True
    """False reads as any visitor would, even where a login is kept for the URL's origin."""
    actions: PageActions = Field(default_factory=list, repr=False)
    """Done in a private browser before the page is read, once, and never cached."""
    screenshot: Annotated[ScreenshotOptions | None, BeforeValidator(_options_or_flag)] = None
    """`true`, or its options."""
    controls: bool = False
    """List what actions can use, with selectors."""
    compare_to: str | None = Field(default=None, max_length=8192)
    """`last` for what changed since the page was last read with this option, or another page's URL."""
    tag: str = Field(default="", max_length=200)
    """Keeps one caller's tracked copies apart from another's."""
    tables: bool = False
    """Add each table as rows, with its caption and header."""
    css_schema: SentCssSchema = Field(default=None, repr=False)
    """`baseSelector` and `fields`, as Crawl4AI has them. It gives `records`, with no model."""
    json_schema: SentSchema = Field(default=None, repr=False)
    """The configured model fills it in as `data`, which is validated against it."""
    prompt: str | None = Field(default=None, max_length=10_000, repr=False)
    """What the model is to put in `data`, with a `json_schema` or alone."""

    @property
    def needs_model(self) -> bool:
        return self.json_schema is not None or bool(self.prompt)

    @property
    def wants_data(self) -> bool:
        return self.tables or self.css_schema is not None or self.needs_model

    @property
    def uses_login(self) -> bool:
        """A private page goes to a model only if the caller says so."""
        return self.login and ("login" in self.model_fields_set or not self.needs_model)

    @property
    def browses(self) -> bool:
        return bool(self.actions or self.screenshot or self.controls or self.extra_wait_ms)

    @property
    def extra_wait_ms(self) -> int:
        return 0

    @model_validator(mode="before")
    @classmethod
    def _raw_by_tier(cls, sent: Any) -> Any:
        is_raw = isinstance(sent, dict) and str(sent.get("tier")).strip().lower() == "raw"
        return sent | {"raw": True} if is_raw else sent

    @model_validator(mode="after")
    def _browsing_fits(self) -> Self:
        if not self.browses:
            return self
        check_waits(self.actions, self.extra_wait_ms)
        if self.tier not in (None, *BROWSERS):
            raise ValueError("actions and screenshots need a browser's tier")
        if self.cursor or (self.actions and self.compare_to):
            raise ValueError("a page that was acted on is not kept, so it has no cursor and no comparison")
        return self

    @model_validator(mode="after")
    def _cursor_stands_alone(self) -> Self:
        if self.cursor and len(self.urls) > 1:
            raise ValueError("a cursor belongs to one page, so send it with one URL")
        if self.cursor and self.query:
            raise ValueError("send a cursor or a query, not both")
        if self.cursor and self.needs_model:
            raise ValueError("a model takes no cursor. To give it one section, put #section in the URL")
        if self.compare_to and self.wants_data and not isinstance(self, PagesRequest):
            raise ValueError("compare_to gives a diff, which has no tables, records or JSON")
        return self


class PagesRequest(ExtractRequest):
    """For clients that cannot page: the mode limits no sources, and each page has the budget to itself."""

    max_age_seconds: float | None = None
    """Of a cached copy."""
    store: bool = True
    """False keeps the pages out of the cache."""
    wait_ms: int = Field(default=0, ge=0, le=MAX_WAIT_MS)
    """In a browser, after the page has settled."""

    @property
    def extra_wait_ms(self) -> int:
        return self.wait_ms


class ExtractResponse(Reply):
    results: list[Source]
    """One for each URL, in order."""

    @property
    def failure(self) -> Failure | None:
        """The first failure, if nothing was read."""
        errors = [source.error for source in self.results if source.error]
        return errors[0].as_failure() if len(errors) == len(self.results) else None
