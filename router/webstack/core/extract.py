"""Read several URLs at once, and share the call's characters among them."""

import math
from dataclasses import dataclass

import anyio
from anyio import to_thread

from webstack.core.read_many import Patience, read_many
from webstack.core.sources import describe
from webstack.digest.allowance import Allowance, share_fairly
from webstack.digest.excerpt import Reranker, excerpt, outline
from webstack.models.extract import ExtractRequest, ExtractResponse, PagesRequest
from webstack.models.source import Source
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.outcome import Outcome
from webstack.read.raw import links_in
from webstack.read.reader import Reader
from webstack.read.target import Target
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason
from webstack_common.wire import ConvertOptions

# Below this, with no query, trimming takes less time than handing it to a thread.
_INLINE_CHARS = 100_000
# Of the call's time. A busy site may hold up the others' pages for this long.
_PATIENCE_SHARE = 1 / 3
_PAST_THE_LIMIT = Outcome(failure=Failure(Reason.SOURCE_LIMIT))


@dataclass(frozen=True)
class Extractor:
    reader: Reader
    reranker: Reranker | None

    async def extract(self, request: ExtractRequest) -> ExtractResponse:
        budget, options = Budget.of(request), _options(request)
        is_each = isinstance(request, PagesRequest)
        targets: list[Target | Failure] = [Failure(Reason.SOURCE_LIMIT)] * len(request.urls)
        outcomes = [_PAST_THE_LIMIT] * len(request.urls)

        async def read(index: int, target: Target | Failure) -> Outcome:
            targets[index] = target
            if isinstance(target, Failure):
                return Outcome(failure=target)
            return await self.reader.read(target, budget, options)

        async def keep(index: int, outcome: Outcome) -> None:
            outcomes[index] = outcome

        patience = Patience((budget.deadline - anyio.current_time()) * _PATIENCE_SHARE, budget.deadline)
        await read_many(request.urls if is_each else request.urls[: budget.sources], read, keep, patience)
        texts = [outcome.reading.document.markdown if outcome.reading else "" for outcome in outcomes]

        def present() -> list[Source]:
            shares = [budget.allowance] * len(texts) if is_each else share_fairly(budget.allowance, texts)
            return [
                self._source(request, *page)
                for page in zip(request.urls, targets, outcomes, shares, strict=True)
            ]

        with phase("digest"):
            is_light = not request.query and sum(map(len, texts)) < _INLINE_CHARS
            results = present() if is_light else await to_thread.run_sync(present, abandon_on_cancel=True)
        for source, target, outcome in zip(results, targets, outcomes, strict=True):
            if source.next_cursor and isinstance(target, Target) and not is_each:
                await self.reader.keep_for_cursor(target, options, outcome)
        return ExtractResponse(results=results)

    def _source(
        self, request: ExtractRequest, url: str, target: Target | Failure, outcome: Outcome, share: Allowance
    ) -> Source:
        if not outcome.reading or isinstance(target, Failure):
            return describe(url, outcome)
        document = outcome.reading.document
        if request.metadata_only:
            source = describe(url, outcome)
            source.outline = outline(document)
        else:
            part = excerpt(
                document,
                share,
                query=request.query or None,
                cursor=request.cursor or None,
                fragment=target.fragment,
                reranker=self.reranker,
            )
            if isinstance(part, Failure):
                return describe(url, Outcome(failure=part, attempts=outcome.attempts))
            source = describe(url, outcome, part)
        source.links = links_in(outcome.reading) if request.links else None
        return source


def _options(request: ExtractRequest) -> ReadOptions:
    convert = ConvertOptions(
        whole_page=request.whole_page,
        selector=request.selector or None,
        exclude_selector=request.exclude_selector or None,
        link_targets=request.link_targets,
    )
    max_age, store = (
        (request.max_age_seconds, request.store) if isinstance(request, PagesRequest) else (None, True)
    )
    max_age = 0 if request.fresh else math.inf if max_age is None else max_age
    return ReadOptions(convert, request.tier, max_age, stale_ok=bool(request.cursor), store=store)
