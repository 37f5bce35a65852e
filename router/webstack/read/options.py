"""What a caller may ask of a read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import anyio

from webstack.logins.login import Login
from webstack.models.base import ContentRequest
from webstack.models.extract import Tier
from webstack.read.outcome import Reading
from webstack.read.target import Target
from webstack_common.actions import PageAction, ScreenshotOptions, total_wait_ms
from webstack_common.wire import ConvertOptions, PageRequest

MAIN_CONTENT = ConvertOptions()
_CONVERT_SHARE = 0.7  # Of the time left. The pages have yet to be stored and searched.
ALL_PAGES = PageRequest()
DEFAULT_LANGUAGE = "en-US,en;q=0.9"
WITH_LOGINS = (Tier.TRAFILATURA, Tier.IMPERSONATE, Tier.CRAWL4AI)
"""The archive would be told of a private URL, and Camofox keeps profiles of its own."""


def convert_options(request: ContentRequest) -> ConvertOptions:
    """From the request's fields of the same names. An empty selector is none."""
    given = {name: getattr(request, name) for name in request.model_fields_set & vars(MAIN_CONTENT).keys()}
    chosen = {name: value for name, value in given.items() if value != ""}
    return ConvertOptions(**chosen) if chosen else MAIN_CONTENT


@dataclass(frozen=True, slots=True, repr=False)
class Browsing:
    """What to do in a browser. Such a read is off the record: one try, never cached or learned from."""

    actions: Sequence[PageAction] = ()
    screenshot: ScreenshotOptions | None = None
    wait_ms: int = 0
    list_controls: bool = False

    @property
    def wait_seconds(self) -> float:
        return total_wait_ms(self.actions, self.wait_ms) / 1000


@dataclass(frozen=True, slots=True)
class ReadOptions:
    convert: ConvertOptions = MAIN_CONTENT
    tier: Tier | None = None
    max_age_seconds: float = math.inf
    """Of a cached copy. 0 asks the origin, whatever the cache holds."""
    stale_ok: bool = False
    """Any cached copy will do: a cursor points into it."""
    store: bool = True
    for_links: bool = False
    """The page's links are wanted too, so it is read as HTML, with its menus, and by no adapter."""
    for_tables: bool = False
    """Its tables are wanted as rows."""
    links_suffice: bool = False
    """A stub or a login page is let through for its links, as `partial`. It is not the page."""
    is_bulk: bool = False
    """One of a map's or a job's many reads, so it keeps the site's `Crawl-delay`."""
    yields: bool = False
    """Nobody waits for it, so calls go first at its site."""
    previous: Reading | None = None
    """A copy kept outside the cache, for the origin to confirm."""
    browsing: Browsing | None = None
    login_of: Target | None = None
    """The URL that the caller named. Pages of its origin are read with its login, if one is kept."""
    login: Login | None = None
    """Set by `Reader`, and by nobody else."""
    pages: PageRequest = ALL_PAGES
    """Of a long PDF."""
    in_part: bool = False
    """A cursor points into a part of a long PDF."""
    deadline: float | None = None
    """Set by `LiveReader`, which can keep a PDF's parts. Without it, what a limit leaves is the document."""

    def page_request(self) -> PageRequest | None:
        if self.deadline is None:
            return None
        return self.pages.model_copy(
            update={"seconds": (self.deadline - anyio.current_time()) * _CONVERT_SHARE}
        )

    def shelf(self, target: Target) -> str:
        """The site under which the store lists what is kept of this read."""
        return self.login.shelf if self.login else target.site

    @classmethod
    def of(cls, *, fresh: bool) -> "ReadOptions":
        return cls(max_age_seconds=0 if fresh else math.inf)
