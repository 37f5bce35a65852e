"""A queue for something scarce, of which a job may need several shares."""

import time
from bisect import insort
from dataclasses import dataclass, field

import anyio


@dataclass(eq=False)
class _Waiter:
    shares: int
    since: float
    due: float
    admitted: anyio.Event = field(default_factory=anyio.Event)


class Lane:
    """Nobody passes the head of the queue, so a job that needs every share gets its turn too."""

    def __init__(self, shares: int) -> None:
        self.shares = self.free = shares
        self._queue: list[_Waiter] = []

    @property
    def waiting(self) -> int:
        return len(self._queue)

    @property
    def longest_wait_seconds(self) -> float:
        return max((time.monotonic() - waiter.since for waiter in self._queue), default=0)

    def try_take(self, shares: int) -> bool:
        if self._queue or shares > self.free:
            return False
        self.free -= shares
        return True

    async def take(self, shares: int, yield_seconds: float = 0) -> None:
        """Those who come within `yield_seconds`, and yield less themselves, go first."""
        if self.try_take(shares):
            return
        now = time.monotonic()
        waiter = _Waiter(shares, now, now + yield_seconds)
        insort(self._queue, waiter, key=lambda each: each.due)
        self._admit()
        try:
            await waiter.admitted.wait()
        except BaseException:
            if waiter.admitted.is_set():
                self.free += shares
            else:
                self._queue.remove(waiter)
            self._admit()
            raise

    def give_back(self, shares: int) -> None:
        self.free += shares
        self._admit()

    def _admit(self) -> None:
        while self._queue and self._queue[0].shares <= self.free:
            waiter = self._queue.pop(0)
            self.free -= waiter.shares
            waiter.admitted.set()
