"""One budget for the large bodies that a process holds, from their first bytes to the end of their read."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import anyio

from webstack_common.formats import MIB

SMALL_BYTES = 2 * MIB
"""A body up to this size is not counted, so it never waits."""
DEFAULT_BUDGET_BYTES = 200 * MIB

# Room for the rest of a body is kept only while this much of it arrives in this time.
_PACE_BYTES = 2 * MIB
_PACE_SECONDS = 1.0

_clock: ContextVar[anyio.CancelScope | None] = ContextVar("clock", default=None)


@contextmanager
def site_timeout(seconds: float) -> Iterator[anyio.CancelScope]:
    """`anyio.move_on_after`, but its clock stops during a wait for memory, which is not the site's fault."""
    with anyio.move_on_after(seconds) as scope:
        token = _clock.set(scope)
        try:
            yield scope
        finally:
            _clock.reset(token)


@contextmanager
def _clock_stopped() -> Iterator[None]:
    scope = _clock.get() or anyio.CancelScope()
    left_seconds, scope.deadline = scope.deadline - anyio.current_time(), math.inf
    try:
        yield
    finally:
        scope.deadline = anyio.current_time() + left_seconds


@dataclass(eq=False)
class Share:
    """One body's part of the budget."""

    reservation: "Reservation"
    held_bytes: int = 0
    final_bytes: int = 0
    kept_until: float = 0.0
    next_pace_bytes: int = 0
    is_waiting: bool = False

    async def grow(self, held_bytes: int, final_bytes: int) -> None:
        """Returns when the body may hold `held_bytes`, on its way to `final_bytes` at most."""
        if final_bytes > SMALL_BYTES:
            await self.reservation.budget._grow(self, held_bytes, final_bytes)

    def settle(self, held_bytes: int) -> None:
        """The body has ended, and this much of it stays until the read ends."""
        self.held_bytes = self.final_bytes = held_bytes
        self.reservation.budget._settle(self)

    def counted_bytes(self, now: float) -> int:
        return self.final_bytes if now < self.kept_until else self.held_bytes


@dataclass(frozen=True, eq=False)
class Reservation:
    """The memory of one read. Leaving it frees the shares of all its bodies."""

    budget: "MemoryBudget"

    def share(self) -> Share:
        return Share(self)

    def __enter__(self) -> "Reservation":
        return self

    def __exit__(self, *_: object) -> None:
        for share in [share for share in self.budget._shares if share.reservation is self]:
            share.settle(0)


class MemoryBudget:
    """A body grows only while all the rest of it would fit. So the one that grew last can always finish."""

    def __init__(self, total_bytes: int = DEFAULT_BUDGET_BYTES) -> None:
        self._total_bytes = total_bytes
        self._shares: list[Share] = []
        self._freed: anyio.Event | None = None

    def reservation(self) -> Reservation:
        return Reservation(self)

    async def _grow(self, share: Share, held_bytes: int, final_bytes: int) -> None:
        if share not in self._shares:
            self._shares.append(share)
        share.is_waiting = True
        try:
            while not self._has_room(share, final_bytes):
                self._freed = self._freed or anyio.Event()
                with _clock_stopped(), anyio.move_on_after(_PACE_SECONDS / 2):  # Kept room lapses silently.
                    await self._freed.wait()
        finally:
            share.is_waiting = False
        share.held_bytes, share.final_bytes = held_bytes, final_bytes
        if held_bytes >= share.next_pace_bytes:
            share.kept_until = anyio.current_time() + _PACE_SECONDS
            share.next_pace_bytes = held_bytes + _PACE_BYTES

    def _has_room(self, share: Share, final_bytes: int) -> bool:
        now = anyio.current_time()
        others = [other for other in self._shares if other is not share and other.counted_bytes(now)]
        if sum(other.counted_bytes(now) for other in others) + final_bytes <= self._total_bytes:
            return True
        # Reads that each hold one body and want a second would wait for each other for ever.
        stuck = {other.reservation for other in self._shares if other.is_waiting}
        return all(other.reservation in stuck for other in others)

    def _settle(self, share: Share) -> None:
        if share not in self._shares:
            return
        if not share.held_bytes:
            self._shares.remove(share)
        if self._freed:
            self._freed.set()
            self._freed = None
