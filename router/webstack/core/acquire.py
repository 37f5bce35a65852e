"""Search, read the best hits, and spend the budget on their passages as cited sources."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

import anyio
from anyio import to_thread

from webstack.core.gather import Candidate, Gathering
from webstack.core.sources import describe
from webstack.digest.allowance import Allowance, share_by_rank
from webstack.digest.dedupe import Fingerprint, StockSentences
from webstack.digest.excerpt import Excerpt, PageSearch, Reranker
from webstack.digest.layout import Layout
from webstack.digest.ranking import score_source
from webstack.models.acquire import AcquireRequest, AcquireResponse, Skipped
from webstack.models.search import Hit, SearchRequest
from webstack.models.source import Source
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.reader import Reader
from webstack.read.target import parse_target
from webstack.search.searcher import Searcher
from webstack.state.trace import phase
from webstack_common.failures import Failure, Reason

OVER_BUDGET = "over_budget"

_PATIENCE_SHARE = 0.1
# Longer than the second between two requests to one site, so that waiting in turn is not a stall.
_MIN_PATIENCE_SECONDS = 1.5
# Less than a sentence or two is not worth citing.
_LEAST_SHARE_CHARS = 200
_NOTHING_FOUND = "The search found nothing. Try other words or fewer filters."
_NOTHING_READ = "None of the hits could be read; skipped says why."


@dataclass(frozen=True)
class Acquirer:
    searcher: Searcher
    reader: Reader
    reranker: Reranker | None

    async def acquire(self, request: AcquireRequest) -> AcquireResponse | Failure:
        budget = Budget.of(request)
        seconds = budget.deadline - anyio.current_time()
        wanted = min(request.limit, budget.sources)
        # Spare hits stand in for those that fail.
        fields = request.model_dump(include=set(SearchRequest.model_fields)) | {"limit": max(10, 2 * wanted)}
        with anyio.CancelScope(deadline=budget.deadline) as searching:
            found = await self.searcher.search(SearchRequest(**fields))
        if searching.cancelled_caught:
            return Failure(Reason.DEADLINE_EXCEEDED)
        if isinstance(found, Failure):
            return found

        gathering = Gathering(found.results, wanted, partial(self._read, request, budget))
        # Reading ends a little early, to leave time for choosing the passages.
        await gathering.run(
            budget.deadline - min(0.5, seconds / 20), max(_MIN_PATIENCE_SECONDS, _PATIENCE_SHARE * seconds)
        )
        with phase("digest"):
            cite = partial(_cite, gathering.kept, wanted, budget.allowance)
            sources = await to_thread.run_sync(cite, abandon_on_cancel=True)

        skipped = gathering.skipped | dict.fromkeys(gathering.kept.keys() - sources.keys(), OVER_BUDGET)
        notes = [] if sources else [_NOTHING_READ if found.results else _NOTHING_FOUND]
        return AcquireResponse(
            engine=found.engine,
            sources=list(sources.values()),
            skipped=[Skipped(url=found.results[at].url, reason=why) for at, why in sorted(skipped.items())],
            warnings=found.warnings + notes,
        )

    async def _read(self, request: AcquireRequest, budget: Budget, hit: Hit) -> Candidate | Failure:
        target = parse_target(hit.url)
        if isinstance(target, Failure):
            return target
        outcome = await self.reader.read(target, budget, ReadOptions.of(fresh=request.fresh))
        # A paywall's teaser comes with a failure, and the next hit is the better source.
        if outcome.failure or not outcome.reading:
            return outcome.failure or Failure(Reason.INTERNAL)
        document = outcome.reading.document
        landed = parse_target(outcome.reading.final_url)
        final = target if isinstance(landed, Failure) else landed

        def study() -> Candidate:
            search = PageSearch(Layout(document), request.query, reranker=self.reranker)
            return Candidate(hit, final, outcome, document, search, Fingerprint.of(document.markdown))

        with phase("digest"):
            return await to_thread.run_sync(study, abandon_on_cancel=True)


def _cite(candidates: dict[int, Candidate], wanted: int, allowance: Allowance) -> dict[int, Source]:
    """The sources that the allowance has room for, best first, under their positions among the hits."""
    breakdowns = {at: _score(candidate) for at, candidate in candidates.items()}
    scores = {at: round(sum(breakdown.values()), 4) for at, breakdown in breakdowns.items()}
    stock = StockSentences((page.target.site, page.fingerprint) for page in candidates.values())

    # What each source would take if it had the whole allowance decides how much it leaves to the others.
    fullest = {at: _excerpt(page, allowance, stock) for at, page in candidates.items()}
    ranked = sorted((at for at in candidates if fullest[at].markdown), key=lambda at: (-scores[at], at))[
        :wanted
    ]
    needs = [fullest[at].markdown for at in ranked]
    shares = share_by_rank(allowance, needs)
    while len(shares) > 1 and not shares[-1].fits(needs[len(shares) - 1][:_LEAST_SHARE_CHARS]):
        shares = share_by_rank(allowance, needs[: len(shares) - 1])

    sources = {}
    for number, (at, share) in enumerate(zip(ranked, shares, strict=False), 1):
        page = candidates[at]
        part = fullest[at] if share.fits(fullest[at].markdown) else _excerpt(page, share, stock)
        source = describe(page.hit.url, page.outcome, part)
        source.title = source.title or page.hit.title
        source.number, source.score, source.score_breakdown = number, scores[at], breakdowns[at]
        sources[at] = source
    return sources


def _score(page: Candidate) -> dict[str, float]:
    query = page.search.query
    return score_source(
        page.document,
        host=page.target.host,
        coverage=page.search.coverage,
        title_coverage=query.coverage(query.count(page.document.title or page.hit.title)),
        listed=page.hit.published,
        today=datetime.now(UTC).date(),
    )


def _excerpt(page: Candidate, share: Allowance, stock: StockSentences) -> Excerpt:
    is_filler = partial(stock.is_filler, page.search.query)
    found = page.search.excerpt(share, is_filler)
    # The engine saw something in a page that has none of the query's words, perhaps in another language.
    return found if found.markdown else page.search.opening(share, is_filler)
