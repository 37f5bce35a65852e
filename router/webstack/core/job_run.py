"""One job, from where it stands to its end: the start, the sitemaps, the links, and what is left over."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from webstack.core.job_reads import JobReads, Throttle
from webstack.crawl.database import Transaction
from webstack.crawl.frontier import Waiting
from webstack.crawl.ledger import Ledger
from webstack.crawl.records import Progress, StoredLink
from webstack.discover.listings import Listing
from webstack.discover.scope import Scope, resolve
from webstack.discover.site_lists import SiteLists, kind_of_list
from webstack.discover.visitor import Visitor
from webstack.models.map import MapSource
from webstack.read.target import Target
from webstack_common.failures import Failure, Reason

_BATCH = 500
# The names are stored.
_STAGES = (
    *("start", "sitemaps", "first_links", "guesses", "links"),
    *("llms", "llms_links", "unlinked", "unlinked_links", "end"),
)
_READS_BEFORE_GUESSES = 10
"""A small site's pages need not wait for guesses, and an endless one cannot crowd out its sitemap."""
_MARKDOWN_TWIN = re.compile(r"\.mdx?$")
_FULL = "The limit was met before all of the site's lists were looked for, so it may have more pages."
_TOO_MANY_FAILED = "The crawl stopped after {:,} reads, since most were errors or duplicates. Narrow it."


@dataclass
class JobRun:
    ledger: Ledger
    visitor: Visitor
    throttle: Throttle
    start: Target | None

    def __post_init__(self) -> None:
        self._job, self._frontier = self.ledger.job, self.ledger.frontier
        self._reads = JobReads(self.ledger, self.visitor, self.throttle, self.start)

    async def run(self) -> Failure | None:
        """Each stage can be done twice, so a crash needs to remember only which one it was in."""
        if not (self.start and (scope := self._frontier.scope)):
            await self._reads.drain()
            return None
        self._home = self.start
        if kind_of_list(self.start):
            scope.folder = ""
        if self._job.progress.stage != "start":
            await self._settle_at(scope, self._job.progress.moved_to)
        lists = SiteLists(
            self.visitor,
            scope,
            self._reads.is_fresh,
            self._take_list,
            self._is_full,
            remembers_misses=not self._job.request.fresh,
        )
        while (stage := self._job.progress.stage) != "end":
            await self._do(stage, scope, lists)
            await self.ledger.warn(lists.warnings)
            if self._job.progress.stage == stage:
                await self.ledger.write(_leaving(stage))
        progress = self._job.progress
        if progress.reads >= self._frontier.max_reads and progress.pages < self._job.request.limit:
            await self.ledger.warn([_TOO_MANY_FAILED.format(progress.reads)])
        return lists.failures[0] if lists.failures and not progress.reads else None

    async def _do(self, stage: str, scope: Scope, lists: SiteLists) -> None:
        given_list, failure = kind_of_list(self._home), self._job.progress.first_error
        is_unreachable = not self._job.progress.pages and failure and failure.reason in _UNREACHABLE
        uses_lists = self._job.request.sitemap != "skip" and not given_list and not is_unreachable
        match stage:
            case "start" if given_list:
                await self._settle_at(scope, None)
                await lists.read(given_list, [self._home.url], self._home.url)
            case "start":
                await self._read_start(scope)
            case "sitemaps" if uses_lists:
                await lists.read_named_sitemaps(self._home)
            # A sitemap's pages have depth 0, so under `max_depth` it must be known before they are read.
            case "first_links" if uses_lists and self._job.request.max_depth is None:
                await self._reads.drain(_READS_BEFORE_GUESSES)
            case "guesses" if uses_lists:
                await lists.try_usual(MapSource.SITEMAP, self._home)
            case "llms" if uses_lists:  # Last, since it often names Markdown copies of the other pages.
                await lists.try_usual(MapSource.LLMS, self._home)
                progress = self._job.progress
                if progress.pages >= self._job.request.limit and not progress.waiting:
                    lists.warnings.append(_FULL)
            case "unlinked" if self._job.spec.previous and not self._is_full():
                after: int | None = 0
                while after is not None:
                    after = await self.ledger.write(partial(self.ledger.add_unlinked, after=after))
            case "links" | "llms_links" | "unlinked_links":
                await self._reads.drain()

    async def _read_start(self, scope: Scope) -> None:
        visit = await self._reads.visit(
            Waiting(self._frontier.key(self._home), 0, StoredLink(url=self._home.url))
        )
        moved_to = visit.outcome.reading.final_url if visit.outcome.reading else None
        await self._settle_at(scope, moved_to)

        def record(db: Transaction, progress: Progress) -> None:
            progress.moved_to = moved_to
            self.ledger.record(db, progress, visit, is_start=True)
            _leaving("start")(db, progress)

        await self.ledger.write(record)

    async def _settle_at(self, scope: Scope, moved_to: str | None) -> None:
        if moved_to and (home := resolve(moved_to, moved_to)):
            self._home = home
            scope.move(home)
        if not isinstance(rules := await self.visitor.robots(self._home), Failure):
            scope.robots = rules

    async def _take_list(self, listing: Listing, source: MapSource) -> bool:
        def add(db: Transaction, progress: Progress, urls: list[str]) -> bool:
            if source is MapSource.LLMS:
                urls = [url for url in urls if not self._is_twin(db, url, listing.url)]
            return self._frontier.add(db, progress, urls, listing.url, depth=0) or not urls

        belongs = False
        for start in range(0, len(listing.entries), _BATCH):
            await self.throttle.wait()
            urls = [entry.url for entry in listing.entries[start : start + _BATCH]]
            belongs |= await self.ledger.write(partial(add, urls=urls))
        return belongs

    def _is_twin(self, db: Transaction, url: str, base: str) -> bool:
        if (stem := _MARKDOWN_TWIN.sub("", url)) == url:
            return False
        pages = filter(None, (resolve(stem + ending, base) for ending in ("", ".html")))
        return any(self._frontier.state(db, self._frontier.key(page)) for page in pages)

    def _is_full(self) -> bool:
        progress = self._job.progress
        is_queued = progress.reads + progress.waiting >= self._frontier.max_reads
        return is_queued or progress.pages >= self._job.request.limit


_UNREACHABLE = (
    *(Reason.DNS_FAIL, Reason.CONNECTION_FAILED, Reason.TLS_ERROR, Reason.PRIVATE_ADDRESS),
    Reason.ROBOTS_UNAVAILABLE,
)


def _leaving(stage: str) -> Callable[[Transaction, Progress], None]:
    def advance(_: Transaction, progress: Progress) -> None:
        progress.stage = _STAGES[_STAGES.index(stage) + 1]

    return advance
