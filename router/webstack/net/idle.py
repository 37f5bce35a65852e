"""Connections that are kept open between requests."""

import asyncio
import time
from collections.abc import Hashable
from contextvars import Context
from typing import Generic, Protocol, TypeVar

import anyio

_IDLE_SECONDS = 30.0  # Well short of when a NAT forgets a connection without telling either end.
_MAX_IDLE = 64


class _Closable(Protocol):
    async def aclose(self) -> None: ...


C = TypeVar("C", bound=_Closable)


class IdleConnections(Generic[C]):
    def __init__(self) -> None:
        self._kept: list[tuple[float, Hashable, C]] = []
        """Oldest first, each with the time at which it expires."""
        self._sweeper: asyncio.Task[None] | None = None

    def take(self, origin: Hashable) -> C | None:
        for index, (expires_at, key, _) in reversed(list(enumerate(self._kept))):
            if key == origin and expires_at > time.monotonic():
                return self._kept.pop(index)[2]
        return None

    async def keep(self, origin: Hashable, connection: C) -> None:
        self._kept.append((time.monotonic() + _IDLE_SECONDS, origin, connection))
        if self._sweeper is None or self._sweeper.done():
            self._sweeper = asyncio.create_task(self._sweep(), context=Context())  # It outlives this read.
        await self._trim(_MAX_IDLE)

    async def aclose(self) -> None:
        await self._trim(0)
        if self._sweeper:
            self._sweeper.cancel()

    async def _sweep(self) -> None:
        """An idle connection is not free: curl polls each of its own ten times a second."""
        while self._kept:
            await anyio.sleep(self._kept[0][0] - time.monotonic())
            await self._trim(_MAX_IDLE)

    async def _trim(self, count: int) -> None:
        with anyio.CancelScope(shield=True):
            while self._kept and (len(self._kept) > count or self._kept[0][0] < time.monotonic()):
                await self._kept.pop(0)[2].aclose()
