"""Passages and paging, off the event loop and within a call's time."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import anyio

from webstack.core.sources import describe
from webstack.digest.allowance import Allowance
from webstack.digest.excerpt import Excerpt, PageText
from webstack.digest.interrupt import Interrupted, run_stoppable
from webstack.digest.semantic import Reranker
from webstack.models.source import Source
from webstack.read.outcome import Outcome
from webstack_common.failures import Failure, Reason

if TYPE_CHECKING:
    from webstack.digest.page_search import PageSearch

_T = TypeVar("_T")

# A shorter page takes some hundredths of a second, and is delivered however late it was read.
_LONG_PAGE_CHARS = 250_000
# How far past the deadline a long page that was read at the last moment may be prepared.
_GRACE_SECONDS = 0.5
# A close search ends this much early, so that the pages which it did not reach can be skimmed.
_SKIM_SECONDS = 0.4
_CUTTING_SECONDS = 0.3

_OUT_OF_TIME = Failure(
    Reason.DEADLINE_EXCEEDED,
    "The page was read, but it is long and the time ran out before it was searched or cut to size. "
    "Ask for it alone, or allow more time.",
)


def is_long(page: PageText) -> bool:
    return len(page.document.markdown) > _LONG_PAGE_CHARS


def describe_part(url: str, outcome: Outcome, part: Excerpt, share: Allowance) -> Source:
    """A caller who set `max_tokens` is told the count that was held to it, and not the estimate."""
    source = describe(url, outcome, part)
    if share.tokens is not None:
        source.token_estimate = share.count(part.markdown)
    return source


class Digester:
    """One call's work on its pages.

    Threads share one interpreter, so long pages take turns: side by side, all would miss the deadline.
    """

    def __init__(self, deadline: float, reranker: Reranker | None) -> None:
        self._deadline = deadline
        self._reranker = reranker
        # anyio's locks are dear to make, and a cache hit would pay for them.
        self._quick_turn = asyncio.Lock()
        self._slow_turn = asyncio.Lock()
        self._cutting_ends: float | None = None

    async def lay_out(self, page: PageText) -> Failure | None:
        """Of a long page, as soon as it is read, while others are still on their way."""
        done = await self._take_turn(self._quick_turn, page.lay_out, self._deadline + _GRACE_SECONDS)
        return done if isinstance(done, Failure) else None

    async def search(self, page: PageText, query: str) -> PageSearch | Failure:
        """All of the page if there is time, or else its likeliest parts."""

        def closely() -> PageSearch:
            return page.search(query, self._reranker)

        def quickly() -> PageSearch | Failure:
            search = page.search(query, None, skim=True)
            # That a skim found nothing does not show that there is nothing.
            return search if search.coverage else _OUT_OF_TIME

        if not is_long(page):
            return await run_stoppable(closely)
        if failure := await self.lay_out(page):
            return failure
        search = await self._take_turn(self._slow_turn, closely, self._deadline - _SKIM_SECONDS)
        if isinstance(search, Failure):
            return await self._take_turn(self._quick_turn, quickly, self._deadline + _GRACE_SECONDS)
        return search

    async def cut(self, page: PageText, work: Callable[[], _T]) -> _T | Failure:
        """The last step, which is brief unless both the page and the budget are vast."""
        if not is_long(page):
            return await run_stoppable(work)
        if self._cutting_ends is None:
            prepared = max(self._deadline + _GRACE_SECONDS, anyio.current_time())
            self._cutting_ends = prepared + _CUTTING_SECONDS
        return await self._take_turn(self._quick_turn, work, self._cutting_ends)

    @staticmethod
    async def _take_turn(turn: asyncio.Lock, work: Callable[[], _T], deadline: float) -> _T | Failure:
        async with turn:
            try:
                return await run_stoppable(work, deadline)
            except Interrupted:
                return _OUT_OF_TIME
