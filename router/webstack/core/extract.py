"""Read several URLs at once, and share the call's characters among them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import anyio

from webstack.core.changes import Comparer
from webstack.core.read_many import Patience, read_many
from webstack.core.trimming import Trimmer
from webstack.digest.allowance import Allowance, share_fairly
from webstack.digest.parts import pages_for
from webstack.digest.semantic import Reranker
from webstack.models.extract import ExtractRequest, ExtractResponse, PagesRequest
from webstack.models.source import Change
from webstack.read.budget import Budget
from webstack.read.options import ALL_PAGES, Browsing, ReadOptions, convert_options
from webstack.read.outcome import Outcome
from webstack.read.reader import Reader
from webstack.read.target import Target
from webstack.read.views import section_asked
from webstack_common.failures import Failure, Reason

# Of the call's time. A busy site may hold up the others' pages for this long.
_PATIENCE_SHARE = 1 / 3
_NO_CURSOR = "The text was cut, and is not kept. To get another part, give a `query`."
_PAST_THE_LIMIT = Outcome(failure=Failure(Reason.SOURCE_LIMIT))

OnRead = Callable[[int, tuple[Target, Outcome]], None]
"""Is shown each page whole, with its place among the URLs."""


@dataclass(frozen=True)
class Extractor:
    reader: Reader
    reranker: Reranker | None
    comparer: Comparer

    async def extract(self, request: ExtractRequest, on_read: OnRead | None = None) -> ExtractResponse:
        budget, browsing = Budget.of(request), _browsing(request)
        if browsing and not request.deadline_seconds:
            budget = replace(budget, deadline=budget.deadline + browsing.wait_seconds)
        is_each = isinstance(request, PagesRequest)
        targets: list[Target | Failure] = [Failure(Reason.SOURCE_LIMIT)] * len(request.urls)
        outcomes = [_PAST_THE_LIMIT] * len(request.urls)
        asked: dict[int, ReadOptions] = {}
        changes: dict[int, Change | None] = {}
        trimmer = Trimmer(request, budget, self.reranker)

        async def read(index: int, target: Target | Failure) -> Outcome:
            targets[index] = target
            if isinstance(target, Failure):
                return Outcome(failure=target)
            options = asked[index] = _options(request, target, budget, browsing)
            if not request.compare_to:
                return await self.reader.read(target, budget, options)
            compared = await self.comparer.compare(target, request.compare_to, request.tag, budget, options)
            outcome, changes[index] = compared if is_each else compared.as_diff()
            return outcome

        async def keep(index: int, outcome: Outcome) -> None:
            outcomes[index] = outcome
            if isinstance(target := targets[index], Target):
                if on_read:
                    on_read(index, (target, outcome))
                await trimmer.prepare(
                    index, outcome, None if request.compare_to else section_asked(target, outcome)
                )

        patience_seconds = (budget.deadline - anyio.current_time()) * _PATIENCE_SHARE
        # Actions are never done twice, even if the site says to try again at once.
        patience = Patience(-math.inf if request.actions else patience_seconds, budget.deadline)
        await read_many(request.urls if is_each else request.urls[: budget.sources], read, keep, patience)
        results = await trimmer.sources(outcomes, _all_for_each if is_each else share_fairly)
        for index, change in changes.items():
            results[index].change = change
        for index, (source, target) in enumerate(zip(results, targets, strict=True)):
            if source.next_cursor and browsing and not is_each:
                source.next_cursor, source.warnings = None, [*source.warnings, _NO_CURSOR]
            elif source.next_cursor and isinstance(target, Target) and not is_each:
                await self.reader.keep_for_cursor(target, asked[index], outcomes[index])
        return ExtractResponse(results=results)


def _all_for_each(allowance: Allowance, texts: Sequence[str]) -> list[Allowance]:
    return [allowance] * len(texts)


def _browsing(request: ExtractRequest) -> Browsing | None:
    if not request.browses:
        return None
    return Browsing(request.actions, request.screenshot, request.extra_wait_ms, request.controls)


def _options(
    request: ExtractRequest, target: Target, budget: Budget, browsing: Browsing | None
) -> ReadOptions:
    convert = convert_options(request)
    if browsing:  # With no login, and whole, since nothing of it is kept.
        return ReadOptions(convert, request.tier, browsing=browsing)
    max_age, store = (
        (request.max_age_seconds, request.store) if isinstance(request, PagesRequest) else (None, True)
    )
    needs_all = bool(request.query) or request.metadata_only or request.wants_data
    pages, in_part = (
        (ALL_PAGES, False)
        if request.compare_to
        else pages_for(budget.allowance, target.fragment, request.cursor, needs_all=needs_all)
    )
    return ReadOptions(
        convert,
        request.tier,
        0 if request.fresh else math.inf if max_age is None else max_age,
        stale_ok=bool(request.cursor),
        store=store,
        for_tables=request.tables,
        login_of=target if request.uses_login else None,
        pages=pages,
        in_part=in_part,
    )
