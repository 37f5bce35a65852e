"""Taking a crawl's pages into a catalog, whether it is finished or running."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from webstack.crawl.database import JobDatabase, StorageError, Transaction
from webstack.crawl.records import StoredError, StoredPage
from webstack.crawl.store import PAGE_KINDS, JobStore, StoredJob, StoredResult
from webstack.digest.interrupt import run_stoppable
from webstack.discover.scope import Scope, resolve, site_of
from webstack.models.crawl import JobStatus
from webstack.models.scope import Skip
from webstack.models.search import SiteSource
from webstack.read.target import Target, parse_target
from webstack.sitesearch.batch import NoteBatch, build_batch
from webstack.sitesearch.catalog import WITHHELD, Catalog
from webstack.sitesearch.notes import Note, page_notes
from webstack.state.cache import SealedCache
from webstack_common.failures import Reason
from webstack_common.formats import MIB
from webstack_common.heap import give_back_memory
from webstack_common.sites import SiteList
from webstack_common.wire import Document

_KIND = "site-crawl.1"
_KEEP_SECONDS = 86_400
_PAGES_IN_BATCH = 50
_ERRORS_AT_ONCE = 200
_MISSED = {*WITHHELD, Reason.TIMEOUT, Reason.DEADLINE_EXCEEDED, Reason.RATE_LIMITED}
_MAX_BYTES = 512 * MIB
_LEFT_PAGES_OUT = (Skip.LIMIT, Skip.TOO_DEEP, Skip.TOO_BROAD, Skip.EXCLUDED, Skip.NOT_INCLUDED)


@dataclass(frozen=True)
class Crawls:
    database: JobDatabase
    store: JobStore
    cache: SealedCache

    async def statuses(self) -> dict[str, JobStatus]:
        """By id, newest first."""
        try:
            return await self.database.read(self.store.statuses) if self.database.exists else {}
        except StorageError:
            return {}

    async def take_in(self, catalog: Catalog, statuses: dict[str, JobStatus]) -> None:
        """Newest first, down to one that has the whole folder. It may be cancelled, and goes on next time."""
        for job_id in statuses:
            if job_id in catalog.other_jobs or catalog.crawl_cursors.get(job_id, 0) is None:
                continue
            try:
                job = await self.database.read(partial(self.store.get, job_id=job_id))
                if not (job and _overlaps(job, catalog)):
                    catalog.other_jobs.add(job_id)
                    continue
                missed = await self._count_missed(catalog, job)
                await self._take_pages(catalog, job)
            except StorageError:
                catalog.warn("The crawls could not be read (storage_unavailable).")
                return
            if _has_all(job, catalog) and await catalog.count() > 1:
                catalog.is_crawled, catalog.missed = True, missed
                ids = list(statuses)
                catalog.other_jobs.update(ids[ids.index(job_id) + 1 :])

    async def index_ahead(self, job: StoredJob, after: int) -> int:
        """Caches the parts that a running crawl has filled, for a question to its folder. Gives how far."""
        if reach := _reach(job):
            start, scope = reach
            catalog = Catalog(resolve(job.progress.moved_to or start.url, start.url) or start, SiteList([]))
            catalog.set_folder(scope.folder)
            while after + _PAGES_IN_BATCH < job.progress.pages and (
                part := await self._part(job, after, catalog)
            ):
                after = part[0]
        return after

    async def _count_missed(self, catalog: Catalog, job: StoredJob) -> int:
        """Dead links are no pages."""
        missed, after, has_more = 0, 0, bool(job.progress.errors and _has_all(job, catalog))
        while has_more:
            read = partial(self.store.results, job=job, kinds=["error"], after=after, limit=_ERRORS_AT_ONCE)
            results, has_more = await self.database.read(read)
            for result in results:
                after, error = result.number, result.record
                if isinstance(error, StoredError) and error.reason in _MISSED:
                    missed += catalog.admit(error.url) is not None
        return missed

    async def _take_pages(self, catalog: Catalog, job: StoredJob) -> None:
        cursor = catalog.crawl_cursors.setdefault(job.id, 0) or 0
        while cursor < job.progress.pages and (part := await self._part(job, cursor, catalog)):
            if catalog.index.size_bytes > _MAX_BYTES:
                catalog.warn(
                    f"The crawl is too large to hold, so only {cursor:,} pages were searched. Give a folder."
                )
                break
            name, (cursor, batch) = f"crawl {job.id} {cursor} {catalog.url}", part
            await catalog.add(name, batch, SiteSource.CRAWL, read_at=job.created_at)
            catalog.crawl_cursors[job.id] = cursor
        if job.status.is_over:
            catalog.crawl_cursors[job.id] = None
            give_back_memory()  # Indexing frees half as much again as the index takes.

    async def _part(self, job: StoredJob, after: int, catalog: Catalog) -> tuple[int, NoteBatch] | None:
        """The next pages, and the number of the last. Cached, or each command would index them anew."""
        key, home = f"{job.id} {after} {site_of(catalog.home)}{catalog.scope.folder}", catalog.home
        if entry := await self.cache.get(_KIND, key):
            last, _, packed = entry.payload.partition(b"\n")
            return int(last), await run_stoppable(partial(NoteBatch.from_bytes, packed))

        def read(db: Transaction) -> tuple[list[StoredResult], bool]:
            return self.store.results(db, job, PAGE_KINDS, after, _PAGES_IN_BATCH, by="page_number")

        results, has_more = await self.database.read(read)
        if not results:
            return None
        batch = await run_stoppable(partial(build_batch, _notes(results, catalog.scope), home))
        if job.request.store and (has_more or job.status.is_over):
            payload = b"%d\n" % results[-1].number + await run_stoppable(batch.to_bytes)
            await self.cache.put(_KIND, key, payload, site=home.site, fresh_seconds=_KEEP_SECONDS)
        return results[-1].number, batch


def _notes(results: Sequence[StoredResult], scope: Scope) -> Iterator[Note]:
    for result in results:
        if not isinstance(page := result.record, StoredPage) or page.used_login:
            continue
        if (target := resolve(page.final_url, page.final_url)) and not scope.why_elsewhere(target):
            document = Document(markdown=page.markdown, title=page.title, description=page.description)
            yield from page_notes(page.final_url, document, with_context=True)


def _reach(job: StoredJob) -> tuple[Target, Scope] | None:
    """Where it began, and what it was to read."""
    start = parse_target(job.request.url or "")
    if not isinstance(start, Target):
        return None
    scope = Scope(job.request, start, SiteList([]))
    if job.progress.moved_to and (moved := resolve(job.progress.moved_to, start.url)):
        scope.move(moved)
    return start, scope


def _overlaps(job: StoredJob, catalog: Catalog) -> bool:
    """A job that was read with a login is for those who know its id alone."""
    if job.request.login or not (reach := _reach(job)):
        return False
    start, scope = reach
    moved = resolve(job.progress.moved_to or start.url, start.url) or start
    return not (scope.why_elsewhere(catalog.home) and catalog.scope.why_elsewhere(moved))


def _has_all(job: StoredJob, catalog: Catalog) -> bool:
    reach, folder = _reach(job), resolve(catalog.url, catalog.url)
    is_whole = job.status is JobStatus.COMPLETED and not any(map(job.progress.skipped.get, _LEFT_PAGES_OUT))
    # Each of a job's warnings is about pages that it may have missed, as when a sitemap failed.
    is_whole &= job.progress.pages < job.request.limit and not job.progress.warnings
    is_plain = not job.request.selector and job.request.sitemap == "include"
    return bool(is_whole and is_plain and reach and folder and not reach[1].why_elsewhere(folder))
