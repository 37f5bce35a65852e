"""Search, read the best hits, and spend the budget on their passages as cited sources."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

import anyio

from webstack.core.digesting import Digester, describe_part
from webstack.core.gather import Candidate, Gathering
from webstack.core.within import SiteSearcher, as_response
from webstack.digest.allowance import Allowance, share_by_rank
from webstack.digest.dedupe import Fingerprint, StockSentences
from webstack.digest.excerpt import Excerpt, PageText
from webstack.digest.interrupt import run_stoppable
from webstack.digest.ranking import score_source
from webstack.digest.semantic import Reranker
from webstack.digest.tokenizer import start_loading
from webstack.models.acquire import AcquireRequest, AcquireResponse, Skipped
from webstack.models.search import Hit, SearchRequest, SearchResponse
from webstack.models.source import Source
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.outcome import Outcome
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
_SITE_SEARCH_SHARE = 0.7
_LEAST_SHARE_OF_BEST = 0.6
_NOTHING_FOUND = "The search found nothing. Try other words or fewer filters."
_NOTHING_READ = "None of the hits could be read; skipped says why."


class _ReadingPlan(NamedTuple):
    found: SearchResponse
    options: ReadOptions
    score: Callable[[Candidate], dict[str, float]]
    admits: Callable[[str], object]
    """Whether a page may be cited, by the URL that it came from in the end."""


@dataclass(frozen=True)
class Acquirer:
    searcher: Searcher
    site_searcher: SiteSearcher
    reader: Reader
    reranker: Reranker | None

    async def acquire(self, request: AcquireRequest) -> AcquireResponse | Failure:
        budget = Budget.of(request)
        seconds = budget.deadline - anyio.current_time()
        wanted = min(request.limit, budget.sources)
        if budget.allowance.tokens:
            start_loading()
        # Spare hits stand in for those that fail.
        fields = request.model_dump(include=set(SearchRequest.model_fields)) | {"limit": max(10, 2 * wanted)}
        with anyio.CancelScope(deadline=budget.deadline) as searching:
            plan = await self._plan(SearchRequest(**fields), seconds)
        if searching.cancelled_caught:
            return Failure(Reason.DEADLINE_EXCEEDED)
        if isinstance(plan, Failure):
            return plan
        found = plan.found

        # Reading ends a little early, to leave time for choosing the passages.
        deadline = budget.deadline - min(0.5, seconds / 20)
        digester = Digester(deadline, self.reranker)
        read, study = partial(self._read, plan, budget), partial(_study, digester, request.query)
        gathering = Gathering(found.results, wanted, read, study)
        await gathering.run(deadline, max(_MIN_PATIENCE_SECONDS, _PATIENCE_SHARE * seconds))
        with phase("digest"):
            sources, unused = await _cite(digester, gathering.kept, wanted, budget.allowance, plan.score)

        skipped = gathering.skipped | unused
        notes = [] if sources else [_NOTHING_READ if found.results else _NOTHING_FOUND]
        return AcquireResponse(
            engine=found.engine,
            sources=sources,
            skipped=[Skipped(url=found.results[at].url, reason=why) for at, why in sorted(skipped.items())],
            warnings=found.warnings + notes,
            coverage=found.coverage,
        )

    async def _plan(self, request: SearchRequest, seconds: float) -> _ReadingPlan | Failure:
        if not request.within:
            found = await self.searcher.search(request)
            options = ReadOptions.of(fresh=request.fresh)
            return found if isinstance(found, Failure) else _ReadingPlan(found, options, _score, bool)
        started = anyio.current_time()
        in_site = await self.site_searcher.find(request, _SITE_SEARCH_SHARE * seconds)
        if isinstance(in_site, Failure):
            return in_site
        # An engine's last hit is some site's best page, but one site's last hit is beside the point.
        shares = {
            hit.url: score / in_site.scores[0]
            for hit, score in zip(in_site.hits, in_site.scores, strict=True)
        }
        hits = [hit for hit in in_site.hits if shares[hit.url] >= _LEAST_SHARE_OF_BEST]
        # What the search has just read is fresh enough.
        age = anyio.current_time() - started + 1 if request.fresh else math.inf
        return _ReadingPlan(
            as_response(in_site._replace(hits=hits)),
            ReadOptions(max_age_seconds=age),
            lambda page: {"site_rank": round(shares[page.hit.url], 4)},
            in_site.catalog.admit,
        )

    async def _read(self, plan: _ReadingPlan, budget: Budget, hit: Hit) -> Outcome:
        target = parse_target(hit.url)
        if isinstance(target, Failure):
            return Outcome(failure=target)
        outcome = await self.reader.read(target, budget, plan.options)
        has_left = outcome.reading and not plan.admits(outcome.reading.final_url)
        return Outcome(failure=Failure(Reason.NOT_FOUND)) if has_left else outcome


async def _study(digester: Digester, query: str, hit: Hit, outcome: Outcome) -> Candidate | Failure:
    # A paywall's teaser comes with a failure, and the next hit is the better source.
    if outcome.failure or not outcome.reading:
        return outcome.failure or Failure(Reason.INTERNAL)
    landed = parse_target(outcome.reading.final_url)
    if isinstance(target := parse_target(hit.url) if isinstance(landed, Failure) else landed, Failure):
        return target
    text = PageText(outcome.reading.document)
    with phase("digest"):
        search = await digester.search(text, query)
        if isinstance(search, Failure):
            return search
        fingerprint = await run_stoppable(lambda: Fingerprint.of(text.document.markdown, search.matches))
    return Candidate(hit, target, outcome, text, search, fingerprint)


async def _cite(
    digester: Digester,
    candidates: dict[int, Candidate],
    wanted: int,
    allowance: Allowance,
    score: Callable[[Candidate], dict[str, float]],
) -> tuple[list[Source], dict[int, str]]:
    """The sources that there is room for, best first, and by position why each other page is left out."""
    breakdowns = {at: score(candidate) for at, candidate in candidates.items()}
    scores = {at: round(sum(breakdown.values()), 4) for at, breakdown in breakdowns.items()}
    unused = dict.fromkeys(candidates, OVER_BUDGET)

    # What each source would take if it had the whole allowance decides how much it leaves to the others.
    fullest: dict[int, Excerpt] = {}
    for at in sorted(candidates, key=lambda at: (-scores[at], at)):
        part = await digester.cut(candidates[at].text, partial(_excerpt, candidates[at], allowance))
        if isinstance(part, Failure):
            unused[at] = part.reason
        elif part.markdown and len(fullest) < wanted:
            fullest[at] = part
    shares = await run_stoppable(partial(_share, allowance, [part.markdown for part in fullest.values()]))
    pages = [(page.target.site, page.fingerprint) for page in candidates.values()]
    stock = await run_stoppable(partial(StockSentences, pages))

    sources: list[Source] = []
    for at, share in zip(fullest, shares, strict=False):
        page = candidates[at]
        source = await digester.cut(page.text, partial(_source, page, fullest[at], share, stock))
        if isinstance(source, Failure):
            unused[at] = source.reason
            continue
        source.number, source.score, source.score_breakdown = len(sources) + 1, scores[at], breakdowns[at]
        sources.append(source)
        del unused[at]
    return sources, unused


def _share(allowance: Allowance, needs: list[str]) -> list[Allowance]:
    """For as many of the first as get a share worth having."""
    shares = share_by_rank(allowance, needs)
    while len(shares) > 1 and not shares[-1].fits(needs[len(shares) - 1][:_LEAST_SHARE_CHARS]):
        shares = share_by_rank(allowance, needs[: len(shares) - 1])
    return shares


def _score(page: Candidate) -> dict[str, float]:
    query, document = page.search.query, page.text.document
    return score_source(
        document,
        host=page.target.host,
        coverage=page.search.coverage,
        title_coverage=query.coverage(query.count(document.title or page.hit.title)),
        listed=page.hit.published,
        today=datetime.now(UTC).date(),
    )


def _source(page: Candidate, fullest: Excerpt, share: Allowance, stock: StockSentences) -> Source:
    part = fullest if share.fits(fullest.markdown) else _excerpt(page, share)
    if stock.has_shown:
        lean = _excerpt(page, share, partial(stock.is_repeat, page.search.query))
        part = lean if lean.markdown else part
    source = describe_part(page.hit.url, page.outcome, part, share)
    source.title = source.title or page.hit.title
    stock.note_shown(part.markdown)
    return source


def _excerpt(page: Candidate, share: Allowance, omit: Callable[[str], bool] | None = None) -> Excerpt:
    # The engine saw something in a page that has none of the query's words, perhaps in another language.
    return (page.search.excerpt if page.search.coverage else page.search.opening)(share, omit)
