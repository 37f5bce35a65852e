"""Jobs: a crawl of a site, or a long list of URLs."""

from datetime import datetime
from enum import StrEnum, auto
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from webstack.models.base import AnyCase, ContentRequest, Error, OneOrMany, Reply, Request
from webstack.models.scope import ScopeRequest, Skip
from webstack.models.source import Source

MAX_PAGES = 100_000
_DAY_SECONDS = 86_400

Event = Literal["started", "page", "completed", "failed"]
Url = Annotated[str, Field(min_length=1, max_length=8192)]
_HeaderName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,100}$")]
_HeaderValue = Annotated[str, StringConstraints(pattern=r"^[ -~]*$", max_length=4096)]


class Webhook(Request):
    url: Url = Field(repr=False)
    headers: dict[_HeaderName, _HeaderValue] = Field(default={}, max_length=20, repr=False)
    metadata: dict[str, Any] = Field(default={}, repr=False)
    """Sent back with each event."""
    events: list[Event] = ["started", "page", "completed", "failed"]


class CrawlRequest(ScopeRequest, ContentRequest):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"url": "https://docs.python.org/3/tutorial/", "limit": 20}]}
    )

    url: Url | None = Field(default=None, repr=False)
    """A site, a folder of it, or one sitemap, feed or llms.txt."""
    urls: Annotated[list[str], OneOrMany, Field(max_length=MAX_PAGES, repr=False)] = []
    """Instead of `url`: read exactly these, and follow no link."""
    limit: int = Field(default=10_000, ge=1, le=MAX_PAGES)
    """The most pages. Errors and duplicates do not count."""
    max_depth: int | None = Field(default=None, ge=0, le=MAX_PAGES)
    """The most links between a page and the start, or a sitemap's page."""
    max_breadth: int | None = Field(default=None, ge=1, le=MAX_PAGES)
    """The most new links taken from one page."""
    sitemap: Annotated[Literal["include", "skip", "only"], AnyCase] = "include"
    """Whether the site's sitemaps and llms.txt are read beside its links, not at all, or alone."""
    include_external: bool = False
    """Read the pages of other sites that are linked to, apart from front pages, and go no further."""
    ignore_query: bool = False
    """URLs that differ only in their query are one page."""
    merge_similar: bool = True
    """URLs that differ only in scheme, www, index file, last slash or session id are one page."""
    delay_seconds: float = Field(default=0, ge=0, le=3600)
    """Read one page at a time, and rest this long between them. It can only slow a job."""
    max_concurrency: int | None = Field(default=None, ge=1)
    """The most pages at a time. It can only slow a job."""
    deadline_seconds: float = Field(default=3 * _DAY_SECONDS, gt=0, le=30 * _DAY_SECONDS)
    """When it runs out, the job fails, and keeps the pages that it has."""
    compare: bool = True
    """If the same job has run before, ask each origin whether its page has changed, and report it."""
    tag: str = Field(default="", max_length=200)
    """Runs are compared only with those that have the same tag."""
    login: bool = False
    """Read the site with the login that is kept for it. The job's results may then be private."""
    fresh: bool = False
    """Ask the origin even if a page is cached."""
    max_age_seconds: float | None = Field(default=None, ge=0)
    """Of a cached copy."""
    store: bool = True
    """False keeps the pages out of the cache. The job holds them all the same."""
    webhook: Webhook | None = None
    """Gets signed events, shaped as Firecrawl's."""

    @model_validator(mode="after")
    def _is_a_crawl_or_a_list(self) -> Self:
        if bool(self.url) == bool(self.urls):
            raise ValueError("give url to crawl a site, or urls to read a list")
        if self.urls and (given := [name for name in _FOR_CRAWLS if name in self.model_fields_set]):
            raise ValueError(f"a list of urls is read whole, so it takes no {', '.join(given)}")
        return self


_FOR_CRAWLS = (
    *ScopeRequest.model_fields,
    *("limit", "max_depth", "max_breadth", "sitemap", "include_external", "ignore_query", "merge_similar"),
)


class JobStatus(StrEnum):
    RUNNING = auto()
    PAUSED = auto()
    COMPLETED = auto()
    FAILED = auto()
    CANCELLED = auto()

    @property
    def is_over(self) -> bool:
        return self not in (JobStatus.RUNNING, JobStatus.PAUSED)


class ChangeKind(StrEnum):
    NEW = auto()
    CHANGED = auto()
    SAME = auto()
    GONE = auto()


class SkippedLink(Reply):
    reason: Skip
    count: int
    option: str | None = None
    """The request's field that would admit these links."""
    examples: list[str] = []


class Job(Reply):
    id: str
    kind: Literal["crawl", "list"]
    url: str | None = None
    site: str | None = None
    status: JobStatus
    message: str | None = None
    """Why it is paused."""
    error: Error | None = None
    """Why it failed."""
    pages: int = 0
    errors: int = 0
    total: int = 0
    """The pages read, and those known to be still to come."""
    seconds_left: float | None = None
    """For `total`, at the pace so far."""
    skipped: list[SkippedLink] = []
    compared_with: str | None = None
    """The earlier run's id."""
    changes: dict[ChangeKind, int] | None = None
    warnings: list[str] = []
    created_at: datetime
    finished_at: datetime | None = None
    expires_at: datetime


class Jobs(Reply):
    jobs: list[Job]
    """The newest first."""


class CrawledPage(Source):
    depth: int = 0
    diff: str | None = None
    """Unified, from the earlier run's Markdown to this one's."""
    unlinked: bool = False
    """The earlier run found it and it still answers, but nothing leads to it now."""


class PageError(Reply):
    url: str
    error: Error
    origin_status: int | None = None
    at: datetime


class ResultsRequest(Request):
    cursor: int = Field(default=0, ge=0, lt=2**31)
    """An earlier answer's `cursor`."""
    limit: int = Field(default=100, ge=0, le=1000)
    """The most results. 0 gives the job's state alone."""
    only: Annotated[Literal["pages", "errors", "changes"] | None, AnyCase] = None


class JobResults(Reply):
    job: Job
    pages: list[CrawledPage] = []
    """In the order in which they were read."""
    errors: list[PageError] = []
    gone: list[str] = []
    """The earlier run's pages that are no more."""
    cursor: int
    """Send it back to get what follows, now or later."""
    has_more: bool
    """More is stored already."""
