"""What an extract gives of each page that it read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from webstack.core.digesting import Digester, describe_part, is_long
from webstack.core.sources import describe
from webstack.digest.allowance import Allowance
from webstack.digest.excerpt import PageText, outline
from webstack.digest.interrupt import run_stoppable
from webstack.digest.semantic import Reranker
from webstack.digest.tokenizer import start_loading
from webstack.models.extract import ExtractRequest
from webstack.models.source import Source
from webstack.read.budget import Budget
from webstack.read.outcome import Outcome
from webstack.read.raw import links_in
from webstack.state.trace import phase
from webstack_common.failures import Failure

if TYPE_CHECKING:
    from webstack.digest.page_search import PageSearch

# Below this, with no query and no tokens to count, trimming takes less time than handing it to a thread.
_INLINE_CHARS = 100_000
# A shorter page is searched as it is cut, which saves a thread.
_SEARCH_AHEAD_CHARS = 20_000


class Trimmer:
    """Pages are known by their position among the request's URLs."""

    def __init__(self, request: ExtractRequest, budget: Budget, reranker: Reranker | None) -> None:
        self._request = request
        self._query = "" if request.metadata_only else (request.query or "").strip()
        self._allowance = budget.allowance
        self._reranker = reranker
        self._digester = Digester(budget.deadline, reranker)
        self._pages: dict[int, PageText] = {}
        self._prepared: dict[int, PageSearch | Failure | None] = {}
        if budget.allowance.tokens:
            start_loading()

    async def prepare(self, index: int, outcome: Outcome, fragment: str | None) -> None:
        """The work that needs no share of the budget, done while other pages are still being read."""
        if not outcome.reading:
            return
        page = self._pages[index] = PageText(outcome.reading.document, fragment)
        chars = len(page.document.markdown)
        if self._query and chars > _SEARCH_AHEAD_CHARS:
            with phase("digest"):
                self._prepared[index] = await self._digester.search(page, self._query)
        elif (
            is_long(page) and (pages := len(self._request.urls)) > 1 and chars * pages > self._allowance.chars
        ):
            with phase("digest"):
                self._prepared[index] = await self._digester.lay_out(page)

    async def sources(
        self, outcomes: Sequence[Outcome], share: Callable[[Allowance, Sequence[str]], list[Allowance]]
    ) -> list[Source]:
        texts = [outcome.reading.document.markdown if outcome.reading else "" for outcome in outcomes]
        if not (self._query or self._allowance.tokens) and sum(map(len, texts)) < _INLINE_CHARS:
            with phase("digest"):
                return list(map(self._source, range(len(texts)), outcomes, share(self._allowance, texts)))
        long = sorted(at for at, page in self._pages.items() if is_long(page))

        def cut_short_pages() -> tuple[list[Allowance], dict[int, Source]]:
            shares = share(self._allowance, texts)
            short = (at for at in range(len(outcomes)) if at not in long)
            return shares, {at: self._source(at, outcomes[at], shares[at]) for at in short}

        with phase("digest"):
            is_idle = len(long) == len(texts) and not self._allowance.tokens
            shares, sources = cut_short_pages() if is_idle else await run_stoppable(cut_short_pages)
            for at in long:
                source = await self._digester.cut(
                    self._pages[at], partial(self._source, at, outcomes[at], shares[at])
                )
                sources[at] = (
                    self._failed(at, outcomes[at], source) if isinstance(source, Failure) else source
                )
        return [sources[at] for at in range(len(outcomes))]

    def _source(self, index: int, outcome: Outcome, share: Allowance) -> Source:
        url, cursor = self._request.urls[index], self._request.cursor or None
        page, prepared = self._pages.get(index), self._prepared.get(index)
        if not (page and outcome.reading):
            return describe(url, outcome)
        if isinstance(prepared, Failure):
            return self._failed(index, outcome, prepared)
        if self._request.metadata_only:
            source = describe(url, outcome)
            source.outline = outline(page.document)
        elif self._query:
            search = prepared or page.search(self._query, self._reranker)
            source = describe_part(url, outcome, page.passages(search, share, cursor), share)
        elif isinstance(part := page.part(share, cursor), Failure):
            return self._failed(index, outcome, part)
        else:
            source = describe_part(url, outcome, part, share)
        source.links = links_in(outcome.reading) if self._request.links else None
        return source

    def _failed(self, index: int, outcome: Outcome, failure: Failure) -> Source:
        return describe(self._request.urls[index], Outcome(failure=failure, attempts=outcome.attempts))
