"""Conversion in processes that can be killed, since a parser can hang or crash on any input.

`anyio.to_process` would nearly do. But it leaks a process that is cancelled while it starts, and its
processes import from the current folder, where a user's own `random.py` may lie.
"""

import math
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress

import anyio
import structlog
from anyio import to_thread

from webstack_common.failures import Failure, Reason
from webstack_common.wire import Component, ConvertOptions, Document, Snapshot

log = structlog.get_logger()

_MAX_WAITING = 512
_SPARE_SECONDS = 10


class _Child:
    def __init__(self) -> None:
        self.used_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "webstack_tier1.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0,  # Ctrl-C is for the service, which drains first.
        )
        threading.Thread(target=self._end_when_spare, daemon=True).start()

    def convert(self, snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
        assert self.process.stdin and self.process.stdout
        pickle.dump((snapshot, options), self.process.stdin)
        self.process.stdin.flush()
        result: Document | Failure = pickle.load(self.process.stdout)
        self.used_at = time.monotonic()
        return result

    def end(self) -> None:
        def reap() -> None:
            with suppress(OSError), self.process:  # Leaving closes the pipes and waits.
                pass

        self.process.kill()
        threading.Thread(target=reap, daemon=True).start()

    def _end_when_spare(self) -> None:
        """Gives its memory back after a burst. The last one used stays, so the next read need not wait."""
        while self.process.poll() is None:
            time.sleep(_SPARE_SECONDS / 4)
            with _idle_lock:
                if self in _idle[:-1] and time.monotonic() - self.used_at > _SPARE_SECONDS:
                    _idle.remove(self)
                    self.end()


# All pools share these, the longest idle first. Each ends by itself when this process does.
_idle: list[_Child] = []
_idle_lock = threading.Lock()


def _take_child() -> _Child:
    with _idle_lock:
        while _idle:
            child = _idle.pop()
            if child.process.poll() is None:
                return child
            child.end()
    return _Child()


class ConverterPool:
    """Cancelling a conversion kills its process; the next one gets a new process."""

    def __init__(self, processes: int | None = None) -> None:
        self._limiter = anyio.CapacityLimiter(processes or min(os.cpu_count() or 1, 4))
        self._threads = anyio.CapacityLimiter(math.inf)  # Or they would queue behind the router's own.

    def prepare(self) -> None:
        """Starts a process unless one is free, and returns at once."""
        if self._limiter.available_tokens:
            with suppress(OSError):  # The conversion will try again, and report it.
                _idle.append(_take_child())

    async def convert(self, snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
        if self._limiter.statistics().tasks_waiting >= _MAX_WAITING:
            return Failure(Reason.OVERLOADED, retry_after_seconds=1)
        try:
            async with self._limiter:
                return await self._convert_in(_take_child(), snapshot, options)
        except (EOFError, OSError, pickle.UnpicklingError):
            log.warning("converter_died")
            return Failure(Reason.CONVERTER_UNAVAILABLE)

    async def _convert_in(
        self, child: _Child, snapshot: Snapshot, options: ConvertOptions
    ) -> Document | Failure:
        try:
            result = await to_thread.run_sync(
                child.convert, snapshot, options, abandon_on_cancel=True, limiter=self._threads
            )
        except BaseException:
            child.end()
            raise
        _idle.append(child)
        return result

    async def health(self) -> Component:
        detail = f"Up to {self._limiter.total_tokens} converter processes."
        if shutil.which("tesseract"):
            return Component(name="tier1", state="ok", detail=f"{detail} OCR is on.")
        fix = "To read scanned PDFs, install Tesseract: apt install tesseract-ocr, or brew install tesseract."
        return Component(name="tier1", state="ok", detail=f"{detail} OCR is off.", fix=fix)
