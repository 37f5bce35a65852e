"""Read a search's hits in parallel until there are enough distinct pages."""

import math
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import anyio

from webstack.digest.dedupe import Fingerprint
from webstack.digest.excerpt import PageText
from webstack.digest.page_search import PageSearch
from webstack.models.search import Hit
from webstack.read.outcome import Outcome
from webstack.read.target import Target
from webstack_common.failures import Failure, Reason

DUPLICATE, TOO_SLOW = "duplicate", "too_slow"


@dataclass(frozen=True, eq=False)
class Candidate:
    """A hit that was read and searched for the query."""

    hit: Hit = field(repr=False)
    target: Target
    """After redirects."""
    outcome: Outcome
    text: PageText
    search: PageSearch
    fingerprint: Fingerprint = field(repr=False)

    def repeats(self, other: "Candidate") -> bool:
        adds_nothing = self.search.coverage <= other.search.coverage
        return self.target.key == other.target.key or (
            adds_nothing and self.fingerprint.copies(other.fingerprint, self.search.query)
        )


class Gathering:
    """`kept` and `skipped` are by position among the hits."""

    def __init__(
        self,
        hits: Sequence[Hit],
        wanted: int,
        read: Callable[[Hit], Awaitable[Outcome]],
        study: Callable[[Hit, Outcome], Awaitable[Candidate | Failure]],
    ) -> None:
        """`study` keeps its own time, so that a page which was read at the last moment is not lost."""
        self.kept: dict[int, Candidate] = {}
        self.skipped: dict[int, str] = {}
        self._waiting = deque(enumerate(hits))
        self._reading: set[int] = set()
        self._studying = 0
        self._wanted = wanted
        self._read = read
        self._study = study
        self._progress = anyio.Event()

    async def run(self, deadline: float, patience_seconds: float) -> None:
        """Reads that leave `patience_seconds` without news get stand-ins, and are then given up."""
        slow: set[int] = set()
        stalls = 0
        async with anyio.create_task_group() as reads:
            while len(self.kept) < self._wanted and (self._waiting or self._reading):
                while self._waiting and len(self.kept) + len(self._reading - slow) < self._wanted:
                    position, hit = self._waiting.popleft()
                    self._reading.add(position)
                    reads.start_soon(self._read_one, position, hit, deadline)
                self._progress = anyio.Event()
                with anyio.move_on_after(patience_seconds if self.kept or self._waiting else math.inf):
                    await self._progress.wait()
                if anyio.current_time() >= deadline:
                    self._waiting.clear()
                if self._progress.is_set() or self._studying:
                    continue
                stalls += 1
                slow |= self._reading
                only_stragglers_left = not self._waiting and len(self.kept) >= len(self._reading)
                if self.kept and (only_stragglers_left or stalls > 1):
                    break
            reads.cancel_scope.cancel()
        reason = Reason.DEADLINE_EXCEEDED if anyio.current_time() >= deadline else TOO_SLOW
        self.skipped |= dict.fromkeys(self._reading, reason)

    async def _read_one(self, position: int, hit: Hit, deadline: float) -> None:
        result: Candidate | Failure = Failure(Reason.DEADLINE_EXCEEDED)
        with anyio.CancelScope(deadline=deadline) as reading:
            outcome = await self._read(hit)
        if not reading.cancelled_caught:
            self._studying += 1
            result = await self._study(hit, outcome)
            self._studying -= 1
        self._reading.remove(position)
        if isinstance(result, Failure):
            self.skipped[position] = result.reason
        else:
            self._admit(position, result)
        self._progress.set()

    def _admit(self, position: int, candidate: Candidate) -> None:
        """Of two copies the one that the engine ranked higher stays, whichever came first."""
        if any(at < position and candidate.repeats(other) for at, other in self.kept.items()):
            self.skipped[position] = DUPLICATE
            return
        for at in [at for at, other in self.kept.items() if at > position and other.repeats(candidate)]:
            del self.kept[at]
            self.skipped[at] = DUPLICATE
        self.kept[position] = candidate
