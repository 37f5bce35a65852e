"""Starting, reading, cancelling and deleting jobs."""

import json
import re
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

import anyio
from anyio import to_thread

from webstack.core.job_host import JobHost
from webstack.crawl.database import StorageError, Transaction
from webstack.crawl.frontier import forbidden_urls, insert_rows, list_rows
from webstack.crawl.pages import public_job, public_result
from webstack.crawl.records import Progress, Spec
from webstack.crawl.store import PAGE_KINDS, StoredJob
from webstack.crawl.webhooks import WordEvent
from webstack.logins.advice import no_login
from webstack.models.crawl import (
    CrawledPage,
    CrawlRequest,
    Job,
    JobResults,
    Jobs,
    JobStatus,
    PageError,
    ResultsRequest,
)
from webstack.models.scope import ScopeRequest, Skip
from webstack.read.target import Target, parse_target
from webstack_common.background import background_tasks
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Component

P = ParamSpec("P")
T = TypeVar("T")

MAX_UNFINISHED = 500
NO_JOB = Failure(Reason.NOT_FOUND, "There is no job with this id. It may have expired, or been deleted.")
_POLL_SECONDS = 0.1
_LISTED = 100 + MAX_UNFINISHED
_ID = re.compile(r"[0-9a-f-]{36}")
_KINDS: dict[str | None, Sequence[str]] = {
    None: (*PAGE_KINDS, "error", "gone"),
    "pages": PAGE_KINDS,
    "errors": ("error",),
    "changes": ("new", "changed", "gone"),
}
# Two jobs that agree in these are runs of the same job.
_SERIES_FIELDS = {
    *ScopeRequest.model_fields,
    *("max_depth", "max_breadth", "sitemap", "include_external", "ignore_query", "merge_similar"),
    *("whole_page", "selector", "exclude_selector", "link_targets", "tag", "login"),
}


class JobDetails(NamedTuple):
    job: Job
    request: CrawlRequest
    view: Mapping[str, Any]


def _or_failure(call: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T | Failure]]:
    @wraps(call)
    async def guarded(*args: P.args, **kwargs: P.kwargs) -> T | Failure:
        try:
            return await call(*args, **kwargs)
        except StorageError as error:
            return Failure(Reason.STORAGE_UNAVAILABLE, str(error))

    return guarded


@dataclass(frozen=True)
class JobService:
    host: JobHost
    keep_seconds: float

    @asynccontextmanager
    async def serving(self, word_event: WordEvent) -> AsyncIterator[None]:
        """Inside, this process takes up any job that a server began, and sends webhooks."""
        self.host.word_event = word_event
        async with background_tasks() as chores:
            chores.start_soon(self.host.watch)
            yield

    @_or_failure
    async def start(
        self,
        request: CrawlRequest,
        *,
        view: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
        keep_seconds: float | None = None,
    ) -> Job | Failure:
        """The same `idempotency_key` gives the same job, for as long as that is kept."""
        host, store = self.host, self.host.store
        start = parse_target(request.url) if request.url else None
        if isinstance(start, Failure):
            return start
        if refusal := await self._refusal(request, start):
            return refusal
        named = store.seal.derive("job id", idempotency_key)[:16] if idempotency_key else None
        job_id = str(uuid.UUID(bytes=named, version=4) if named else uuid.uuid4())
        rows = await to_thread.run_sync(list_rows, store, job_id, request.urls)
        progress = Progress(waiting=len(rows), skipped={Skip.DUPLICATE: len(request.urls) - len(rows)})
        options = request.model_dump(mode="json", include=_SERIES_FIELDS, exclude_defaults=True)
        subject = start.key if start else b"".join(sorted(row[1] for row in rows)).hex()
        series = store.seal.derive("job series", subject, json.dumps(options, sort_keys=True)).hex()
        if host.database.exists and (named or not host.is_server):
            await host.sweep()

        def create(db: Transaction) -> bool | Failure:
            if (
                db.rows("SELECT count(*) FROM jobs WHERE has_work = 1 AND is_attended = 0")[0][0]
                >= MAX_UNFINISHED
            ):
                return Failure(
                    Reason.OVERLOADED, f"{MAX_UNFINISHED} jobs are unfinished. Wait, or cancel some."
                )
            spec = Spec(
                request=request.model_dump(mode="json", exclude={"urls"}),
                keep_seconds=keep_seconds or self.keep_seconds,
                previous=store.last_completed(db, series) if request.compare else None,
                view=dict(view or {}),
            )
            # A job that is dropped at once must not stand in for the last real run.
            if is_new := store.create(db, job_id, "" if keep_seconds else series, spec, progress):
                insert_rows(db, rows)
                store.offer(db, job_id, is_attended=not host.is_server)
            return is_new

        if isinstance(is_new := await host.database.write(create), Failure):
            return is_new
        if is_new:
            await host.start(job_id)
        return await self._job(job_id)

    @_or_failure
    async def list(self) -> Jobs:
        return Jobs(jobs=[details.job for details in await self._newest()])

    @_or_failure
    async def unfinished(self) -> Sequence[JobDetails]:
        return [details for details in await self._newest() if not details.job.status.is_over]

    @_or_failure
    async def details(self, job_id: str) -> JobDetails | Failure:
        return await self._with_job(job_id, lambda _, job: self._details(job))

    @_or_failure
    async def results(
        self, job_id: str, request: ResultsRequest, *, by_page: bool = False
    ) -> JobResults | Failure:
        """With `by_page`, the cursor counts pages alone."""

        def read(db: Transaction, job: StoredJob) -> JobResults:
            results, has_more = self.host.store.results(
                db,
                job,
                _KINDS[request.only],
                request.cursor,
                request.limit,
                by="page_number" if by_page else "number",
            )
            cursor = results[-1].number if results else request.cursor
            answer = JobResults(job=self._details(job).job, cursor=cursor, has_more=has_more)
            for result in results:
                if isinstance(item := public_result(result), CrawledPage):
                    answer.pages.append(item)
                elif result.kind == "gone" and result.record:
                    answer.gone.append(item.url)
                else:
                    answer.errors.append(item)
            return answer

        return await self._with_job(job_id, read)

    async def collect(self, job_id: str, seconds: float) -> JobResults | Failure:
        """For a caller that waits: all that the job has read in this time. The job is then deleted."""
        pages, errors, cursor = list[CrawledPage](), list[PageError](), 0
        deadline = anyio.current_time() + seconds
        try:
            while isinstance(part := await self.results(job_id, ResultsRequest(cursor=cursor)), JobResults):
                pages, errors, cursor = pages + part.pages, errors + part.errors, part.cursor
                if not part.has_more:
                    if part.job.status.is_over or anyio.current_time() >= deadline:
                        return part.model_copy(update={"pages": pages, "errors": errors})
                    await anyio.sleep(_POLL_SECONDS)
            return part
        finally:
            with anyio.CancelScope(shield=True):
                await self.delete(job_id)

    @_or_failure
    async def forbidden(self, job_id: str, limit: int) -> Sequence[str] | Failure:
        """The links that robots.txt kept it from."""
        return await self._with_job(job_id, partial(forbidden_urls, limit=limit))

    @_or_failure
    async def cancel(self, job_id: str) -> Job | Failure:
        """Its pages are kept. A job that is over stays as it is."""
        cancel = partial(self.host.store.finish, status=JobStatus.CANCELLED)
        if await self._with_job(job_id, cancel, writes=True) is True:
            await self.host.stop(job_id)
        return await self._job(job_id)

    @_or_failure
    async def resume(self, job_id: str) -> Job | Failure:
        """Takes up a job whose command has stopped. Any other stays as it is."""

        def offer(db: Transaction, job: StoredJob) -> bool:
            is_left = job.is_attended or not self.host.is_server
            if is_left := is_left and not job.is_alive and not job.status.is_over:
                self.host.store.offer(db, job.id, is_attended=job.is_attended and not self.host.is_server)
            return is_left

        if await self._with_job(job_id, offer, writes=True) is True:
            await self.host.start(job_id)
        return await self._job(job_id)

    @_or_failure
    async def delete(self, job_id: str) -> Job | Failure:
        """Gives the job as it was."""
        if isinstance(job := await self._job(job_id), Job):
            await self.host.database.write(partial(self.host.store.expire, job_id=job_id))
            await self.host.stop(job_id)
            await self.host.sweep()
        return job

    @_or_failure
    async def delete_signed_in(self, is_meant: Callable[[str], bool]) -> int | Failure:
        """The jobs that hold pages read with the login of such an origin. Gives their number."""
        database = self.host.database
        ids = (
            await database.read(partial(self.host.store.with_logins, is_meant=is_meant))
            if database.exists
            else []
        )
        for job_id in reversed(ids):  # After a failure, a later run is still found by its earlier one.
            if isinstance(failure := await self.delete(job_id), Failure) and failure is not NO_JOB:
                return failure
        return len(ids)

    async def health(self) -> Component:
        try:
            jobs = (
                await self.host.database.read(self.host.store.with_work) if self.host.database.exists else []
            )
        except StorageError as error:
            return Component(name="jobs", state="degraded", detail="No job can run", fix=str(error))
        if pause := next(filter(None, (self.host.pause_of(job) or job.progress.pause for job in jobs)), None):
            return Component(name="jobs", state="degraded", detail="A job is paused", fix=pause)
        running = sum(job.is_alive for job in jobs)
        return Component(name="jobs", state="ok" if running else "idle", detail=f"{running} running")

    async def _refusal(self, request: CrawlRequest, start: Target | None) -> Failure | None:
        """What policy forbids is refused now, and not in a job."""
        guard = self.host.visitor.fetcher.guard
        if start and isinstance(found := await guard.resolve(start.host, start.port), Failure):
            return found
        if start and request.login and not await self.host.visitor.reader.logins.find(start.origin):
            return no_login(start.origin)
        if not request.webhook:
            return None
        if not self.host.is_server:
            return Failure(Reason.INVALID_REQUEST, "Only a server sends webhooks.")
        hook = parse_target(request.webhook.url)
        found = hook if isinstance(hook, Failure) else await guard.resolve(hook.host, hook.port)
        return (
            Failure(found.reason, f"The webhook cannot be used. {found.message}")
            if isinstance(found, Failure)
            else None
        )

    async def _newest(self) -> Sequence[JobDetails]:
        if not self.host.database.exists:
            return []
        return await self.host.database.read(
            lambda db: [*map(self._details, self.host.store.newest(db, _LISTED))]
        )

    async def _job(self, job_id: str) -> Job | Failure:
        return await self._with_job(job_id, lambda _, job: self._details(job).job)

    async def _with_job(
        self, job_id: str, work: Callable[[Transaction, StoredJob], T], *, writes: bool = False
    ) -> T | Failure:
        database, job_id = self.host.database, job_id.strip().lower()
        if not (_ID.fullmatch(job_id) and database.exists):
            return NO_JOB

        def find(db: Transaction) -> T | Failure:
            return work(db, job) if (job := self.host.store.get(db, job_id)) else NO_JOB

        return await (database.write if writes else database.read)(find)

    def _details(self, job: StoredJob) -> JobDetails:
        return JobDetails(public_job(job, self.host.pause_of(job)), job.request, job.spec.view)
