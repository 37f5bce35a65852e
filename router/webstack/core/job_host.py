"""Running jobs in this process: starting the engine on need, the heartbeat, and taking over from the dead."""

import asyncio
import contextvars
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
import structlog
from anyio import to_thread

from webstack.core.job_index import index_ahead
from webstack.core.job_reads import Throttle
from webstack.core.job_run import JobRun
from webstack.crawl.database import JobDatabase, StorageError
from webstack.crawl.frontier import Frontier
from webstack.crawl.ledger import Ledger
from webstack.crawl.store import JobStore, NotOurs, StoredJob
from webstack.crawl.webhooks import Courier, WordEvent
from webstack.discover.scope import Scope
from webstack.discover.visitor import Visitor
from webstack.models.crawl import JobStatus
from webstack.read.target import parse_target
from webstack_common.background import background_tasks
from webstack_common.failures import Failure, Reason

if TYPE_CHECKING:
    from webstack.crawl.engine import JobEngine

log = structlog.get_logger()

_BEAT_SECONDS = 1.0
_WATCH_SECONDS = 0.5
_IDLE_WATCH_SECONDS = {True: 1.0, False: 30.0}  # By whether other routers may leave work.
_ENGINE_IDLE_SECONDS = 60.0
_SWEEP_SECONDS = 600.0
_LATE = Failure(Reason.DEADLINE_EXCEEDED, "The job ran out of time. Raise deadline_seconds.")
_NO_ENGINE = "The job engine could not use its database. The disk may be full."


@dataclass
class JobHost:
    database: JobDatabase
    store: JobStore
    visitor: Visitor
    engine_place: Path | str
    webhook_secret: Callable[[], str]
    throttle: Throttle = field(default_factory=Throttle)
    word_event: WordEvent | None = None
    """Set in a server."""

    def __post_init__(self) -> None:
        self._engine: JobEngine | None = None
        self._engine_lock, self._woken = anyio.Lock(), anyio.Event()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._ledgers: dict[str, Ledger] = {}
        self._is_closing = False
        self._engine_fault: str | None = None

    @property
    def is_server(self) -> bool:
        return self.word_event is not None

    def pause_of(self, job: StoredJob) -> str | None:
        if ledger := self._ledgers.get(job.id):
            return ledger.pause
        return None if job.is_alive else self._engine_fault

    async def start(self, job_id: str) -> None:
        if self.is_server:  # Its caller need not wait for the engine to load.
            self._woken.set()
            if not self._engine:
                return
        await self._ask_engine(lambda engine: engine.start(job_id))

    async def stop(self, job_id: str) -> None:
        """If it runs here. Another process finds out at its next beat."""
        if task := self._tasks.get(job_id):
            task.cancel()
            await asyncio.wait([task])

    async def watch(self) -> None:
        """A server's chore. With no job, it loads nothing and makes no file."""
        swept_at = busy_at = -_SWEEP_SECONDS
        while True:
            self._woken, jobs = anyio.Event(), []
            try:
                if self.database.exists:
                    jobs = [
                        job for job in await self.database.read(self.store.with_work) if not job.is_attended
                    ]
                    await self._rescue(jobs)
                    if time.monotonic() - swept_at >= _SWEEP_SECONDS:
                        swept_at = time.monotonic()
                        await self.sweep()
                if jobs or self._tasks:
                    busy_at = time.monotonic()
                elif time.monotonic() - busy_at > _ENGINE_IDLE_SECONDS:
                    await self._close_engine()
            except StorageError:
                pass  # Health and each job say so.
            except Exception:
                log.exception("job_watch_crashed")
            is_shared = isinstance(self.engine_place, str)
            with anyio.move_on_after(_WATCH_SECONDS if jobs else _IDLE_WATCH_SECONDS[is_shared]):
                await self._woken.wait()

    async def sweep(self) -> None:
        expired = await self.database.read(self.store.expired)
        for job_id in expired:
            while not await self.database.write(partial(self.store.delete_some, job_id=job_id)):
                pass
        if expired:
            await self.database.shrink()

    async def aclose(self) -> None:
        self._is_closing = True
        with anyio.CancelScope(shield=True):
            for job_id in list(self._tasks):
                await self.stop(job_id)
            await self._close_engine()
            await self.database.aclose()

    async def _rescue(self, jobs: list[StoredJob]) -> None:
        if jobs and not self._engine:  # Ready to take over at once, and to share the queue.
            await self._ask_engine(lambda engine: None)
            jobs = [job for job in await self.database.read(self.store.with_work) if not job.is_attended]
        idle = {
            job.id: job.runner
            for job in jobs
            if not (job.is_alive and job.runner) and job.id not in self._tasks
        }
        if idle:
            await self._ask_engine(lambda engine: engine.rescue(idle))

    async def _ask_engine(self, work: Callable[["JobEngine"], None]) -> None:
        def ask(run: Callable[[str], None]) -> None:
            from webstack.crawl.engine import JobEngine

            self._engine = self._engine or JobEngine(self.engine_place, run, is_server=self.is_server)
            work(self._engine)

        run = partial(self._run_from_thread, asyncio.get_running_loop())
        async with self._engine_lock:
            try:
                await to_thread.run_sync(ask, run)
            except Exception as error:
                if not self._engine_fault:
                    log.exception("job_engine_failed")
                self._engine_fault = str(error) if isinstance(error, StorageError) else _NO_ENGINE
                raise StorageError(self._engine_fault) from None
            self._engine_fault = None

    async def _close_engine(self) -> None:
        def close(engine: "JobEngine") -> None:
            try:
                with suppress(Exception):
                    engine.tidy()
            finally:
                engine.close()

        async with self._engine_lock:
            if engine := self._engine:
                self._engine = None
                await to_thread.run_sync(close, engine)

    def _run_from_thread(self, loop: asyncio.AbstractEventLoop, job_id: str) -> None:
        from webstack.crawl.engine import EngineStopping

        ended = Future[None]()

        def begin() -> None:
            if self._is_closing or job_id in self._tasks or not self._engine:
                ended.set_result(None)
                return
            task = self._tasks[job_id] = loop.create_task(self._run(job_id, self._engine.id))
            task.add_done_callback(lambda _: self._tasks.pop(job_id))
            task.add_done_callback(lambda _: ended.set_result(None))

        if not self._is_closing:
            loop.call_soon_threadsafe(begin, context=contextvars.Context())
            ended.result()
        if self._is_closing:
            raise EngineStopping

    async def _run(self, job_id: str, runner: str) -> None:
        job, is_done = None, False
        try:
            if job := await self.database.write(partial(self.store.claim, job_id=job_id, runner=runner)):
                await self._work_on(job)
                is_done = self.is_server or not job.request.webhook  # Its events wait for a server.
        except* (NotOurs, StorageError):
            pass
        except* Exception:
            log.exception("job_crashed", job=job_id)
        finally:
            self._ledgers.pop(job_id, None)
            with suppress(NotOurs, StorageError):
                if job:
                    await self.database.write(partial(self.store.let_go, job=job, is_done=is_done))

    async def _work_on(self, job: StoredJob) -> None:
        request = job.request
        start = parse_target(request.url) if request.url else None
        assert not isinstance(start, Failure)
        scope = Scope(request, start, self.visitor.reader.blackouts) if start else None
        ledger = self._ledgers[job.id] = Ledger(
            self.database, self.store, job, Frontier(self.store, job, scope)
        )
        async with background_tasks() as chores, anyio.create_task_group() as work:
            chores.start_soon(self._beat, job)
            has_time = start and self.visitor.fetcher.pacer.pace(start).gap_seconds
            if has_time and request.store and not (request.login or job.status.is_over):
                chores.start_soon(index_ahead, ledger, self.visitor.cache)
            if request.webhook and self.word_event:
                sender = self.visitor.fetcher.sender
                work.start_soon(
                    Courier(ledger, request.webhook, sender, self.word_event, self.webhook_secret()).run
                )
            if not job.status.is_over:
                failure: Failure | None = _LATE
                with anyio.move_on_after(job.created_at + request.deadline_seconds - time.time()):
                    failure = await self._read_all(JobRun(ledger, self.visitor, self.throttle, start))
                await ledger.finish(failure)

    async def _read_all(self, run: JobRun) -> Failure | None:
        try:
            return await run.run()
        except NotOurs:
            raise
        except Exception:
            log.exception("job_crashed", job=run.ledger.job.id)
            run.ledger.frontier.forget_recent()
            return Failure(Reason.INTERNAL, "The job met an unexpected fault. The server's log has its id.")

    async def _beat(self, job: StoredJob) -> None:
        while True:
            await anyio.sleep(_BEAT_SECONDS)
            with suppress(StorageError):
                if await self.database.write(partial(self.store.beat, job=job)) is JobStatus.CANCELLED:
                    raise NotOurs
