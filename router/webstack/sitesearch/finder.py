"""One question to one site: filling its catalog, walking it, and ranking its pages."""

import time
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import anyio

from webstack.digest.interrupt import run_stoppable
from webstack.digest.semantic import Reranker
from webstack.discover.shares import within_share
from webstack.discover.visitor import Visitor
from webstack.models.crawl import JobStatus
from webstack.models.search import Coverage, Hit, SiteSource
from webstack.read.target import Target
from webstack.sitesearch.cached import take_cached
from webstack.sitesearch.catalog import WITHHELD, Catalog
from webstack.sitesearch.crawls import Crawls
from webstack.sitesearch.files import SiteFiles
from webstack.sitesearch.index import Depth
from webstack.sitesearch.inquiry import Inquiry
from webstack.sitesearch.kept import KeptCatalogs
from webstack.sitesearch.opensearch import OwnSearch
from webstack.sitesearch.site_query import SiteQuery
from webstack.sitesearch.survey import Survey
from webstack.sitesearch.walk import BestFirstWalk
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason

_RANKING_SECONDS = 0.6

_LATE = "Time ran out before the site's indexes or crawls were taken in. Ask again: what was read is kept."
_SENT = "The query's words were sent to the site's own search."
_TURNED_AWAY = "The site asked for a pause, so fewer pages were read."
_BESIDE_THE_POINT = (
    "Half or more of the query's words are in nothing that was searched, so these pages may not answer it."
)


class SiteHits(NamedTuple):
    hits: list[Hit]
    scores: list[float]
    coverage: Coverage
    warnings: list[str]
    catalog: Catalog


@dataclass(frozen=True)
class SiteFinder:
    visitor: Visitor
    crawls: Crawls
    reranker: Reranker | None
    is_multilingual: bool
    """The reranker's model. Most know only English."""
    catalogs: KeptCatalogs = field(default_factory=KeptCatalogs)

    async def find(self, home: Target, query: SiteQuery, seconds: float) -> SiteHits | Failure:
        started, files, warnings = time.monotonic(), SiteFiles(self.visitor, query.fresh), list[str]()
        deadline = anyio.current_time() + seconds - min(_RANKING_SECONDS, seconds / 4)
        catalog = await self._prepare(home, deadline, warnings, fresh=query.fresh)
        if isinstance(catalog, Failure):
            return catalog
        inside = replace(query, is_wanted=lambda url: bool(catalog.admit(url)) and query.is_wanted(url))
        inquiry = Inquiry(catalog, inside, self.reranker, self.is_multilingual)
        walk, own_search = BestFirstWalk(inquiry, files, started), OwnSearch(catalog, files)
        if not catalog.is_crawled:
            with anyio.CancelScope(deadline=deadline):
                if not (catalog.has_lists_left and await walk.answers_from_few_pages()):
                    await self._read_lists_left(catalog, fresh=query.fresh)
                    if not catalog.has_index:
                        with within_share(0.5):
                            inquiry.boosts = await own_search.boosts(inquiry.question)
                    await walk.run()

        def conclude() -> SiteHits:
            return SiteHits(
                *inquiry.hits(), catalog.coverage(query_sent=own_search.query_sent), warnings, catalog
            )

        with phase("digest"):
            found = await run_stoppable(conclude)
        self.catalogs.make_room()
        failures = [
            *walk.failures,
            catalog.front_failure,
            *[Failure(Reason.DEADLINE_EXCEEDED)] * len(warnings),
        ]
        if (failure := next(filter(None, failures), None)) and await _knows_nothing(catalog, found):
            return failure
        warnings += [
            *catalog.warnings,
            *catalog.list_warnings,
            *[_SENT] * own_search.query_sent,
            *[_TURNED_AWAY] * walk.was_turned_away,
            *_unread(walk.failures),
            *[_BESIDE_THE_POINT] * (bool(found.hits) and inquiry.unknown_share >= 0.5),
        ]
        return found

    async def prepare(self, home: Target, deadline: float, *, fresh: bool) -> Catalog | Failure:
        """With all that can be known without a question."""
        catalog = await self._prepare(home, deadline, [], fresh=fresh)
        if isinstance(catalog, Catalog) and not catalog.is_crawled:
            with anyio.CancelScope(deadline=deadline):
                await self._read_lists_left(catalog, fresh=fresh)
        return catalog

    async def _read_lists_left(self, catalog: Catalog, *, fresh: bool) -> None:
        if not catalog.has_lists_left:
            return
        async with catalog.filling:
            if catalog.has_lists_left:  # Another question may have read them meanwhile.
                await Survey(catalog, SiteFiles(self.visitor, fresh)).read_lists_left()
                if not fresh:
                    await take_cached(catalog, self.visitor.reader.pages)

    async def _prepare(
        self, home: Target, deadline: float, warnings: list[str], *, fresh: bool
    ) -> Catalog | Failure:
        if home.host in self.visitor.reader.blackouts:
            return Failure(Reason.DOMAIN_BLACKOUT)
        jobs = {} if fresh else await self.crawls.statuses()
        catalog = await self.catalogs.get(home, self.visitor.reader, jobs, fresh=fresh)
        with anyio.CancelScope(deadline=deadline) as filling:
            async with catalog.filling:
                if failure := await self._fill(catalog, jobs, fresh=fresh):
                    return failure
        if catalog.home.host in self.visitor.reader.blackouts:  # A cached page has led there.
            return Failure(Reason.DOMAIN_BLACKOUT)
        warnings += [_LATE] * filling.cancelled_caught
        return catalog

    async def _fill(self, catalog: Catalog, jobs: dict[str, JobStatus], *, fresh: bool) -> Failure | None:
        await self.crawls.take_in(catalog, jobs)
        if not (catalog.is_crawled or catalog.is_surveyed):
            folder = catalog.url
            failure = await Survey(catalog, SiteFiles(self.visitor, fresh)).run()
            if failure and SiteSource.CRAWL not in catalog.sources:
                return failure
            if catalog.url != folder:
                catalog.other_jobs.clear()
                catalog.crawl_cursors = dict.fromkeys(catalog.crawl_cursors, 0)
                await self.crawls.take_in(catalog, jobs)
        with anyio.move_on_after(3):  # A crawl can be searched while its site is down.
            if not isinstance(rules := await self.visitor.robots(catalog.home), Failure):
                catalog.scope.robots = rules
        if not (catalog.is_crawled or fresh):
            await take_cached(catalog, self.visitor.reader.pages)
        return None


async def _knows_nothing(catalog: Catalog, found: SiteHits) -> bool:
    """A wall in front of the site must not pass for a site that lacks the answer."""
    known = found.coverage.pages_known
    has_text = (catalog.has_index and known) or await catalog.count(Depth.TEXT)
    return not has_text and (not found.hits or known <= 1)


def _unread(failures: list[Failure]) -> list[str]:
    """The answer may be on a page that is there, and that the site did not give."""
    reasons = [each.reason for each in failures if each.reason in WITHHELD]
    named = ", ".join(dict.fromkeys(reasons))
    return [f"{len(reasons)} of the likeliest pages could not be read ({named})."] if reasons else []
