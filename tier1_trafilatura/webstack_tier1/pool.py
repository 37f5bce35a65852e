"""Conversion in processes that can be killed, since a parser can hang or crash on any input.

`anyio.to_process` would nearly do. But it leaks a process that is cancelled while it starts, and its
processes import from the current folder, where a user's own `random.py` may lie.

Every job starts in the light lane, and moves to the heavy one when it shows what it is. So a small page
waits only for other small ones. The router's image holds this file alone of the package.
"""

import asyncio
import math
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import anyio
import structlog
from anyio import to_thread

from webstack_common.failures import Failure, Reason
from webstack_common.formats import MIB
from webstack_common.lane import Lane
from webstack_common.wire import Component, ConvertOptions, Document, Snapshot

log = structlog.get_logger()

_MAX_WAITING = 512
_SPARE_SECONDS = 10
_LIGHT_CPU_SECONDS = 1.0  # About 25 ordinary pages.
# Five light processes and the other lanes together stay under the 3 GiB of the mesh's worker.
_LIGHT_BYTES = 160 * MIB
_ONE_PAGE_BYTES = 200 * MIB
_HEAVY_LANE_BYTES = 2048 * MIB
_IDLE_BYTES = 128 * MIB  # Twice a new process. One that cannot shrink to this is replaced.
_SMALL_BODY_BYTES = 256 * 1024
_YIELD_SECONDS_PER_BYTE = 1 / 20_000  # Shortest first, but no job is passed for ever.
_MAX_YIELD_SECONDS = 10
_BACKLOG_SECONDS = 1
_WATCH_SECONDS = 0.05
_START_WATCH_SECONDS = 0.004
_START_CPU_SECONDS = 0.2
_MAX_START_SECONDS = 30
_CHILD_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_THREAD_LIMIT": "1",
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # Looking for them reads every installed package's metadata.
}


class _Usage(NamedTuple):
    cpu_seconds: float
    resident_bytes: int


class _Child:
    def __init__(self) -> None:
        self.used_at = time.monotonic()
        self.is_ready = False
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "webstack_tier1.child", str(_IDLE_BYTES)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _CHILD_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0,  # Ctrl-C is for the service, which drains first.
        )
        threading.Thread(target=self._attend, daemon=True).start()

    def convert(
        self, snapshot: Snapshot, options: ConvertOptions, may_be_heavy: bool
    ) -> Document | Failure | None:
        """None if the job is heavy and may not be."""
        assert self.process.stdin and self.process.stdout
        pickle.dump((snapshot, options, may_be_heavy), self.process.stdin)
        self.process.stdin.flush()
        result: Document | Failure | None = pickle.load(self.process.stdout)
        self.used_at = time.monotonic()
        return result

    @property
    def is_lost(self) -> bool:
        is_stuck = not self.is_ready and time.monotonic() - self.used_at > _MAX_START_SECONDS
        return is_stuck or self.process.poll() is not None

    async def pause_for_start(self) -> None:
        await anyio.sleep(_START_WATCH_SECONDS)
        if not self.is_ready and self.is_lost:
            raise EOFError

    def usage(self) -> _Usage:
        """CPU time, since by the clock every page looks heavy on a busy machine."""
        try:
            stat = Path(f"/proc/{self.process.pid}/stat").read_bytes().rpartition(b")")[2].split()
        except OSError:  # macOS has only the clock to offer.
            return _Usage(time.monotonic(), 0)
        ticks, pages = int(stat[11]) + int(stat[12]), int(stat[21])
        return _Usage(ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE"))

    def give_way(self) -> None:
        """To every other process, for good: only root can raise a priority again."""
        with suppress(OSError):
            os.setpriority(os.PRIO_PGRP, self.process.pid, 19)

    def end(self) -> None:
        def reap() -> None:
            with suppress(OSError), self.process:  # Leaving closes the pipes and waits.
                pass

        self.process.kill()
        threading.Thread(target=reap, daemon=True).start()

    def _attend(self) -> None:
        """Ends it when it is spare after a burst. The last one used stays, so the next read need not wait."""
        assert self.process.stdout
        with suppress(OSError, ValueError):  # It was ended as it started.
            self.is_ready = bool(os.read(self.process.stdout.fileno(), 1))
        while self.process.poll() is None:
            time.sleep(_SPARE_SECONDS / 4)
            with _idle_lock:
                is_spare = self in _idle[:-1] and time.monotonic() - self.used_at > _SPARE_SECONDS
                if is_spare and self.is_ready:
                    _idle.remove(self)
                    self.end()


# All pools share these: the longest idle first. Each ends by itself when this process does.
_idle: list[_Child] = []
_idle_lock = threading.Lock()


def _first_in_line() -> _Child:
    """A free process, which may still be starting. Call it with the lock."""
    for child in [child for child in _idle if child.is_lost]:
        _idle.remove(child)
        child.end()
    if not _idle:
        _idle.append(_Child())
    return next((child for child in reversed(_idle) if child.is_ready), _idle[0])


def _keep_one_ready() -> None:
    with suppress(OSError), _idle_lock:  # The next conversion will try again, and report it.
        _first_in_line()


async def _take_child() -> _Child:
    """Whichever is ready first: one that is at work often finishes long before a new one has started."""
    while True:
        with _idle_lock:
            child = _first_in_line()
            if child.is_ready:
                _idle.remove(child)
                return child
        await child.pause_for_start()


@dataclass(frozen=True)
class _Grade:
    """A job's place in a lane, and what it may use there."""

    lane: Lane
    shares: int
    cpu_seconds: float = math.inf
    resident_bytes: float = math.inf


@dataclass
class _Job:
    snapshot: Snapshot
    options: ConvertOptions
    grade: _Grade
    """The place that it holds."""
    gate: Lane | None
    """A large body holds a place here too, for as long as it is in the light lane."""

    async def enter(self, yield_seconds: float) -> None:
        if self.gate:
            await self.gate.take(1, yield_seconds)
        try:
            await self.grade.lane.take(self.grade.shares, 0 if self.gate else yield_seconds)
        except BaseException:
            self.give_back(0)
            raise

    def give_back(self, shares: int) -> None:
        self.grade.lane.give_back(shares)
        if self.gate:
            self.gate.give_back(1)
            self.gate = None


def _less_time(options: ConvertOptions, waited_seconds: float) -> ConvertOptions:
    if not options.pages or options.pages.seconds is None:
        return options
    pages = options.pages.model_copy(update={"seconds": options.pages.seconds - waited_seconds})
    return options.model_copy(update={"pages": pages})


class ConverterPool:
    """Cancelling a conversion kills its process; another is started at once, for the next."""

    def __init__(self, processes: int | None = None) -> None:
        processes = processes or min(os.cpu_count() or 1, 4)
        # Large bodies may yet turn out heavy, so they never get the light lane's last place.
        self._large = Lane(processes)
        self._light = _Grade(Lane(processes + 1), 1, _LIGHT_CPU_SECONDS, _LIGHT_BYTES)
        self._heavy = _Grade(Lane(processes), 1, resident_bytes=_HEAVY_LANE_BYTES / processes)
        # A page of a scan takes a second or two, and must not wait for whole scans.
        self._one_page = _Grade(Lane(1), 1, resident_bytes=_ONE_PAGE_BYTES)
        self._huge = _Grade(self._heavy.lane, processes)  # Alone, up to the limit of its process.
        self._threads = anyio.CapacityLimiter(math.inf)  # Or they would queue behind the router's own.

    def prepare(self) -> None:
        """Starts a process unless one is free, and returns at once."""
        if self._light.lane.free:
            _keep_one_ready()

    async def convert(self, snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
        grade, size = self._light, len(snapshot.body)
        gate = self._large if size > _SMALL_BODY_BYTES else None
        yield_seconds = min(size * _YIELD_SECONDS_PER_BYTE, _MAX_YIELD_SECONDS)
        asked_at = time.monotonic()
        while (gate or grade.lane).waiting < _MAX_WAITING:
            job = _Job(snapshot, options, grade, gate)
            await job.enter(yield_seconds)
            job.options = _less_time(options, time.monotonic() - asked_at)
            try:
                result = await self._run(job)
            except (EOFError, OSError, pickle.UnpicklingError):
                log.warning("converter_died")
                return Failure(Reason.CONVERTER_UNAVAILABLE)
            finally:
                job.give_back(job.grade.shares)
            if not isinstance(result, _Grade):
                return result
            grade, gate, yield_seconds = result, None, 0
        return Failure(Reason.OVERLOADED, retry_after_seconds=1)

    async def _run(self, job: _Job) -> Document | Failure | _Grade:
        """The result, or the grade in which the job must start again."""
        # A heavy job starts a process of its own, and leaves the warm ones to small pages.
        is_heavy, is_reusable = job.grade is not self._light, False
        child = _Child() if is_heavy else await _take_child()
        try:
            while not child.is_ready:
                await child.pause_for_start()
            if is_heavy and job.grade is not self._one_page:
                child.give_way()
            with anyio.CancelScope() as work:
                watch = asyncio.create_task(self._watch(job, child, child.usage(), work))
                try:
                    convert = partial(child.convert, job.snapshot, job.options, is_heavy)
                    result = await to_thread.run_sync(convert, abandon_on_cancel=True, limiter=self._threads)
                finally:
                    watch.cancel()
                is_reusable = job.grade is self._light and child.usage().resident_bytes < _IDLE_BYTES
                return self._above(job) if result is None else result
            return self._above(job)
        finally:
            if is_reusable:
                with _idle_lock:
                    _idle.append(child)
            else:
                child.end()
                _keep_one_ready()

    async def _watch(self, job: _Job, child: _Child, started: _Usage, work: anyio.CancelScope) -> None:
        """A job that outgrows its grade goes on in the next if there is room now, and is stopped if not."""
        while True:
            await anyio.sleep(_WATCH_SECONDS)
            used, held = child.usage(), job.grade
            cpu_seconds = used.cpu_seconds - started.cpu_seconds
            if held is self._light and cpu_seconds > _START_CPU_SECONDS:
                self.prepare()  # The next page must not wait for this one to end.
            if cpu_seconds <= held.cpu_seconds and used.resident_bytes <= held.resident_bytes:
                continue
            wanted = self._above(job)
            kept = held.shares if wanted.lane is held.lane else 0
            if wanted.shares > kept and not wanted.lane.try_take(wanted.shares - kept):
                work.cancel()
                return
            job.give_back(held.shares - kept)
            job.grade = wanted
            if wanted is not self._one_page:
                child.give_way()
            self.prepare()

    def _above(self, job: _Job) -> _Grade:
        pages = job.options.pages
        if job.grade is self._light and pages and pages.first == pages.last:
            return self._one_page
        return self._huge if job.grade is self._heavy else self._heavy

    async def health(self) -> Component:
        light, large, heavy = self._light.lane, self._large, self._heavy.lane
        seconds = max(lane.longest_wait_seconds for lane in (light, large, heavy))
        has_ocr = shutil.which("tesseract")
        detail = f"Up to {light.shares} pages and {heavy.shares} heavy documents are converted at once."
        detail += " OCR is on." if has_ocr else " OCR is off."
        # A burst of pages is gone in a moment. Whoever waits for a heavy document waits long.
        if heavy.waiting or seconds > _BACKLOG_SECONDS:
            others = light.waiting + large.waiting + self._one_page.lane.waiting
            backlog = f"Waiting, for up to {seconds:.0f} s: {heavy.waiting} heavy and {others} other."
            fix = "If this lasts, send fewer documents at once, or run more tier 1 workers."
            return Component(name="tier1", state="degraded", detail=f"{backlog} {detail}", fix=fix)
        fix = "To read scanned PDFs, install Tesseract: apt install tesseract-ocr, or brew install tesseract."
        return Component(name="tier1", state="ok", detail=detail, fix=None if has_ocr else fix)
