"""What is known of one folder of a site, and where that came from. It never holds a question."""

import asyncio
import secrets
from collections.abc import Container, Iterable
from functools import partial

from webstack.digest.interrupt import run_stoppable
from webstack.discover.listings import ListedPage
from webstack.discover.scope import Scope, resolve
from webstack.models.scope import ScopeRequest
from webstack.models.search import Coverage, SiteSource
from webstack.read.target import Target
from webstack.sitesearch.batch import NoteBatch, build_batch, catalog_key
from webstack.sitesearch.index import Depth, SiteIndex
from webstack.sitesearch.leads import Leads
from webstack.sitesearch.notes import Note
from webstack_common.failures import ErrorClass, Failure, Reason
from webstack_common.sites import SiteList

FEW_PAGES = 5
"""Reading so many takes no more turns than guessing where the site's lists are."""
_WITHHELD = (ErrorClass.BLOCKED, ErrorClass.UPSTREAM_ERROR, ErrorClass.UNAVAILABLE)
WITHHELD = {
    *(reason for reason in Reason if Failure(reason).rule.error_class in _WITHHELD),
    *(Reason.JS_SHELL, Reason.PARSE_FAILED, Reason.TOO_LARGE),
}
"""Failures of a page that is there, and may hold the answer."""
_NAMES = {
    SiteSource.CRAWL: "a crawl",
    SiteSource.PAGES: "pages read or cached",
    SiteSource.SPHINX: "its Sphinx index",
    SiteSource.MKDOCS: "its MkDocs index",
    SiteSource.MDBOOK: "its mdBook index",
    SiteSource.JAVADOC: "its Javadoc index",
    SiteSource.RUSTDOC: "its rustdoc index",
    SiteSource.DOCUSAURUS: "its Docusaurus index",
    SiteSource.LUNR: "its lunr index",
    SiteSource.LLMS: "llms.txt",
    SiteSource.LLMS_FULL: "llms-full.txt",
    SiteSource.CONTENTS: "contents pages",
    SiteSource.SITEMAP: "its sitemap",
    SiteSource.OPENSEARCH: "the site's own search",
}


class Catalog:
    def __init__(self, home: Target, blackouts: SiteList) -> None:
        self.index = SiteIndex()
        self.filling = asyncio.Lock()
        """So that questions which come together download an index once."""
        self.scope = Scope(ScopeRequest(), home, blackouts)
        self.move(home)
        self.sources: set[SiteSource] = set()
        self.warnings: dict[str, None] = {}
        self.list_warnings: list[str] = []
        """Of the latest try at the site's lists."""
        self.front: Leads | None = None
        self.front_keys: set[str] = set()
        """Of the pages that it links to."""
        self.front_failure: Failure | None = None
        self.is_surveyed = False
        self.has_lists_left = False
        """Its few linked pages are to be read before its lists are guessed at."""
        self.has_index = False
        """The site's own, of the whole folder."""
        self.looked_into: set[str] = set()
        """The keys of the folders inside that were asked for an index of their own."""
        self.is_listed = False
        """An index or a sitemap claims to name every page."""
        self.is_crawled = False
        """A finished crawl has every page, so nothing need be asked of the site."""
        self.missed = 0
        """How many pages that crawl failed to read."""
        self.may_keep = True
        """False once it holds text that must not be served again."""
        self.crawl_cursors: dict[str, int | None] = {}
        """By job, how far its results are taken in. None: to the end."""
        self.other_jobs: set[str] = set()
        self.row_ids: dict[str, bytes] = {}
        """By URL, where the cache would hold a page."""
        self.seen_rows: dict[bytes, float] = {}

    @property
    def url(self) -> str:
        return f"{self.home.origin}{self.scope.folder}/"

    @property
    def has_words(self) -> bool:
        """Of every page, so one that does not match need not be read."""
        return self.has_index and self.sources.isdisjoint([SiteSource.JAVADOC, SiteSource.RUSTDOC])

    def may_keep_with(self, job_ids: Container[str]) -> bool:
        return self.may_keep and all(job_id in job_ids for job_id in self.crawl_cursors)

    def language_signs(self) -> tuple[str, str | None]:
        """Some of the site's text, and the language that it declares."""
        titles = " ".join(page.title or page.label for page in self.index.pages[:100])
        return (f"{self.front.sample} {titles}", self.front.language) if self.front else (titles, None)

    def move(self, home: Target) -> None:
        self.scope.move(home)
        self.home = home
        self._restrict()

    def set_folder(self, folder: str) -> None:
        self.scope.folder = folder
        self._restrict()

    def admit(self, url: str) -> Target | None:
        """If it is inside, and robots.txt and the blackouts allow it."""
        target = resolve(url, url)
        return target if target and not self.scope.why_not(target) else None

    async def add(
        self, name: str, batch: NoteBatch, source: SiteSource, *, read_at: float | None = None
    ) -> int:
        """Gives the number of its pages that are inside."""

        def add() -> int:
            self.index.add(name, batch, read_at=read_at)
            return sum(self.index.is_inside(page.key) for page in batch.names)

        if inside := await run_stoppable(add):
            self.sources.add(source)
        if batch.is_cut:
            self.warn(
                f"There is more in {_NAMES[source]} than can be held, so only its first part was searched."
            )
        return inside

    async def add_notes(
        self, notes: Iterable[Note], source: SiteSource, *, name: str = "", read_at: float | None = None
    ) -> int:
        batch = await run_stoppable(partial(build_batch, notes, self.home))
        return await self.add(name or secrets.token_hex(8), batch, source, read_at=read_at)

    async def count(self, at_least: Depth = Depth.NAME) -> int:
        return await run_stoppable(lambda: self.index.count(at_least))

    async def count_under(self, page: Target) -> int:
        prefix = f"{catalog_key(page)}/"
        return await run_stoppable(
            lambda: sum(each.key.startswith(prefix) for each in self.index.pages_inside())
        )

    def entries(self) -> list[ListedPage]:
        return [ListedPage(page.url, page.title or page.label) for page in self.index.pages_inside()]

    def warn(self, warning: str) -> None:
        self.warnings[warning] = None

    def coverage(self, *, query_sent: bool) -> Coverage:
        """Call it in a thread."""
        searched = self.index.count(Depth.TEXT if self.is_crawled else Depth.WORDS)
        known = searched + self.missed if self.is_crawled else self.index.count(Depth.NAME)
        used = self.sources - {SiteSource.OPENSEARCH} | ({SiteSource.OPENSEARCH} if query_sent else set())
        sources = [source for source in SiteSource if source in used]
        how = f", using {', '.join(_NAMES[source] for source in sources)}" if sources else ""
        summary = f"Searched the text of {searched:,} of {known:,} known pages under {self.url}{how}."
        if searched < known and self.is_crawled:
            summary += " The crawl could not read the others. `fresh` tries them again."
        elif searched < known:
            summary += " The others were judged by titles and links."
        if not self.is_crawled and (self.has_lists_left or (searched < known and not self.is_listed)):
            summary += " The site may have more."
        return Coverage(
            url=self.url,
            sources=sources,
            pages_known=known,
            pages_searched=searched,
            query_sent=query_sent,
            summary=summary,
        )

    def _restrict(self) -> None:
        self.index.restrict(catalog_key(resolve(self.url, self.url) or self.home))
