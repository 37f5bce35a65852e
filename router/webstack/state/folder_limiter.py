"""Limits that all the commands and servers on one data folder share, through one small file.

A caller passes this process's own limits first, so they still hold if the file cannot be used. A hold is a
lock on one byte, which the system frees when a process is killed. Times are in a table of fixed size.
"""

import errno
import fcntl
import hashlib
import os
import struct
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import cached_property
from pathlib import Path

import anyio

from webstack.state.limiter import MAX_PAUSE_SECONDS, LocalLimiter
from webstack_common.wire import Component

_ENTRY = struct.Struct("<Qd")  # A name's hash, and a time.
_ENTRIES = 4096
_HOLD_BITS = 20
_POLL_SECONDS = 0.02
_STUCK_SECONDS = 30.0  # A command that was stopped with Ctrl-Z keeps its locks.
_MOST_BOOKED = 64  # A booking further ahead than this many gaps was made before the clock was set back.


class FolderLimiter:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._local = LocalLimiter()
        self._held: set[int] = set()
        """The system would let this process lock a byte twice."""

    def slot(
        self, key: str, *, concurrency: int, gap_seconds: float, shared_only: bool = False
    ) -> AbstractAsyncContextManager[None]:
        return self._admit(f"slot:{key}", concurrency, gap_seconds)

    def lease(self, key: str) -> AbstractAsyncContextManager[None]:
        return self._admit(f"lease:{key}", 1, 0)

    async def pause(self, key: str, seconds: float) -> None:
        if min(seconds, MAX_PAUSE_SECONDS) > await self.paused_seconds(key):
            await self._local.pause(key, seconds)
            self._write(f"pause:{key}", time.time() + min(seconds, MAX_PAUSE_SECONDS))

    async def paused_seconds(self, key: str) -> float:
        shared_seconds = min(self._read(f"pause:{key}") - time.time(), MAX_PAUSE_SECONDS)
        return max(shared_seconds, await self._local.paused_seconds(key))

    async def health(self) -> Component:
        return Component(name="limiter", state="ok", detail="Shared through the data folder")

    async def aclose(self) -> None:
        if vars(self).get("_file", -1) >= 0:
            os.close(self._file)
        self._file = -1

    @asynccontextmanager
    async def _admit(self, name: str, concurrency: int, gap_seconds: float) -> AsyncIterator[None]:
        byte, has_started = None, False

        async def wait_for_other_processes() -> None:
            nonlocal byte, has_started
            if gap_seconds:
                await self._wait_in_line(name, gap_seconds)
            byte = await self._lock_one(_hash(name) >> 24 << _HOLD_BITS, concurrency)
            if gap_seconds:
                await anyio.sleep(gap_seconds - min(max(time.time() - self._read(name), 0), gap_seconds))
                self._write(name, time.time())
                has_started = True

        try:
            async with self._local.admit(name, concurrency, gap_seconds, wait_for_other_processes):
                yield
        finally:
            if has_started and concurrency == 1:
                self._write(name, time.time())
            if byte is not None:
                self._held.remove(byte)
                with suppress(OSError, ValueError):
                    fcntl.lockf(self._file, fcntl.LOCK_UN, 1, byte)

    async def _wait_in_line(self, name: str, gap_seconds: float) -> None:
        """Books a start after those of other processes. This sets their order; the lock keeps them apart."""
        line, now = f"line:{name}", time.time()
        last = max(self._read(line), self._read(name))
        start = max(now, last + gap_seconds) if last < now + _MOST_BOOKED * gap_seconds else now
        self._write(line, start)
        try:
            await anyio.sleep(start - now)
        except anyio.get_cancelled_exc_class():
            if self._read(line) == start:
                self._write(line, last)
            raise

    async def _lock_one(self, first: int, count: int) -> int | None:
        given_up_at = time.monotonic() + _STUCK_SECONDS
        while time.monotonic() < given_up_at:
            for byte in (byte for byte in range(first, first + count) if byte not in self._held):
                try:
                    fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
                except (OSError, ValueError) as error:
                    if getattr(error, "errno", None) not in (errno.EACCES, errno.EAGAIN):
                        return None
                else:
                    self._held.add(byte)
                    return byte
            await anyio.sleep(_POLL_SECONDS)
        return None

    def _read(self, name: str) -> float:
        with suppress(OSError, struct.error):
            owner, moment = _ENTRY.unpack(os.pread(self._file, _ENTRY.size, _offset(name)))
            if owner == _hash(name):
                return float(moment)
        return 0.0

    def _write(self, name: str, moment: float) -> None:
        with suppress(OSError):
            os.pwrite(self._file, _ENTRY.pack(_hash(name), moment), _offset(name))

    @cached_property
    def _file(self) -> int:
        with suppress(OSError):
            return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        return -1


def _hash(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest())


def _offset(name: str) -> int:
    return _hash(name) % _ENTRIES * _ENTRY.size
