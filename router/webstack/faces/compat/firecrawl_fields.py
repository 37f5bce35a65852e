"""What Firecrawl's scrape, search and map take."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from webstack.faces.compat.calls import Clock
from webstack.faces.compat.change_tracking import ChangeTracking
from webstack.faces.compat.fields import Fields
from webstack.faces.compat.json_format import JsonFormat
from webstack.faces.compat.wording import HTML_IS_REBUILT
from webstack.models.base import AnyCase, OneOrMany
from webstack.models.search import Query, Sites
from webstack_common.actions import MAX_WAIT_MS, PageActions, ScreenshotOptions

_FORMATS = {"markdown", "html", "links", "screenshot", "changeTracking", "json", "extract"}
_FORMATS_WITH_OPTIONS = ("changeTracking", "screenshot")
JSON_FORMATS = {"json": "jsonOptions", "extract": "extract"}  # And where v1 puts their options.
_OTHER_NAMES = {"change_tracking": "changeTracking", "screenshot@fullPage": "screenshot"}


def _format_name(kind: Any) -> Any:
    name = kind.get("type") if isinstance(kind, dict) else kind
    return _OTHER_NAMES.get(name, name) if isinstance(name, str) else name


Kind = Annotated[str, Field(max_length=40), BeforeValidator(_format_name)]
Kinds = Annotated[list[Kind], Field(max_length=20), OneOrMany]


class FirecrawlCall(Fields):
    model_config = ConfigDict(alias_generator=to_camel)

    timeout: float = Field(default=60_000, gt=0)

    def clock(self) -> Clock:
        return Clock(self.timeout / 1000)


class ScrapeOptions(FirecrawlCall):
    refused: ClassVar[tuple[str, ...]] = (
        *("headers", "profile", "lockdown", "minAge"),
        *("zeroDataRetention", "redactPII", "checkPromptInjection", "threatProtection"),
    )
    ignored = ("location", "proxy", "skipTlsVerification", "parsers")
    harmless = {"proxy": ("basic", "auto"), "parsers": (["pdf"], [{"type": "pdf"}])}

    formats: Kinds = []
    only_main_content: bool = True
    include_tags: Annotated[list[str], OneOrMany] = []
    exclude_tags: Annotated[list[str], OneOrMany] = []
    max_age: float | None = Field(default=None, ge=0)
    store_in_cache: bool = True
    wait_for: int = Field(default=0, ge=0, le=MAX_WAIT_MS)
    mobile: bool = False
    actions: PageActions = Field(default=[], repr=False)
    screenshot: ScreenshotOptions | None = None
    change_tracking: ChangeTracking | None = None
    json_format: JsonFormat | None = Field(default=None, validation_alias="json")

    @model_validator(mode="before")
    @classmethod
    def _lift_format_options(cls, sent: Any) -> Any:
        """A format is a name, or an object with options of its own."""
        formats = sent.get("formats") if isinstance(sent, dict) else None
        for entry in formats if isinstance(formats, list) else [formats]:
            options = (
                entry
                if isinstance(entry, dict)
                else {"type": entry, "fullPage": entry == "screenshot@fullPage"}
            )
            if (name := _format_name(options)) in _FORMATS_WITH_OPTIONS:
                sent = sent | {name: {key: value for key, value in options.items() if key != "type"}}
            elif isinstance(name, str) and name in JSON_FORMATS:
                sent = sent | {"json": sent.get(JSON_FORMATS[name]) or options}
        return sent

    @model_validator(mode="after")
    def _check_formats(self) -> Self:
        self.formats = self.formats or ["markdown"]
        self.json_format = self.json_format if JSON_FORMATS.keys() & self.formats else None
        # LibreChat always asks for rawHtml too, and does well without it.
        spare = {"rawHtml"} if {"markdown", "html"} & set(self.formats) else set()
        if lacking := sorted(set(self.formats) - _FORMATS - spare):
            raise ValueError(
                f"Web Stack has no format {', '.join(lacking)}. Use markdown, html, links, json or screenshot"
            )
        return self

    @property
    def warnings(self) -> list[str]:
        notes = {"html": HTML_IS_REBUILT, "rawHtml": "Web Stack leaves out rawHtml."}
        return super().warnings + [note for name, note in notes.items() if name in self.formats]


class FirecrawlScrape(ScrapeOptions):
    url: str
    raw: bool = False
    """Ours: an OpenAPI file as it is written."""


class FirecrawlSearch(FirecrawlCall):
    refused = ("categories", "enterprise", "threatProtection")
    ignored = ("location", "highlights")

    query: Query
    limit: int = 10
    sources: Kinds = []
    tbs: Annotated[Literal["qdr:h", "qdr:d", "qdr:w", "qdr:m", "qdr:y"] | None, AnyCase] = None
    include_domains: Sites = []
    exclude_domains: Sites = []
    country: str | None = None
    scrape_options: ScrapeOptions | None = None

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if self.sources and "web" not in self.sources:
            raise ValueError(f"Web Stack has no source {', '.join(self.sources)}. Use web")
        return self

    @property
    def warnings(self) -> list[str]:
        notes = [f"Web Stack has no source {name}." for name in self.sources if name != "web"]
        if self.tbs == "qdr:h":
            notes.append("tbs was widened from the past hour to the past day.")
        return super().warnings + notes


class FirecrawlMap(FirecrawlCall):
    refused = ("threatProtection",)
    ignored = ("location",)

    url: str
    search: str | None = None
    limit: int = 5000
    sitemap: Annotated[Literal["include", "only", "skip"], AnyCase] = "include"
    include_subdomains: bool = True
    ignore_query_parameters: bool = False
