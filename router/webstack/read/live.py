"""A read that the page cache could not answer: single-flight, plan, ladder, store whole."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace

import anyio

from webstack.logins.keeper import Logins
from webstack.models.extract import Tier
from webstack.models.source import Attempt
from webstack.policy.pacing import Turn
from webstack.read.budget import Budget
from webstack.read.fetcher import Fetcher
from webstack.read.ladder import Ladder
from webstack.read.loan import lend
from webstack.read.lookup import Lookup
from webstack.read.options import ReadOptions
from webstack.read.outcome import Outcome
from webstack.read.page_cache import Cached, PageCache
from webstack.read.pdf_parts import Held, PdfParts, is_part, without_file
from webstack.read.plan import Planner
from webstack.read.session import ReadSession
from webstack.read.step import StepInput
from webstack.read.target import Target
from webstack.state.limiter import Limiter
from webstack.state.routes import Routes
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Acceptance


@dataclass(frozen=True)
class LiveReader:
    planner: Planner
    fetcher: Fetcher
    pages: PageCache
    parts: PdfParts
    routes: Routes
    limiter: Limiter
    logins: Logins
    _under_way: dict[str, Turn] = field(default_factory=dict)

    async def read(self, lookup: Lookup, cached_failure: Outcome | None) -> Outcome:
        ladder, deadline = Ladder(), lookup.budget.deadline
        lookup = lookup._replace(options=replace(lookup.options, deadline=deadline))
        with self.fetcher.session(yields=lookup.options.yields) as session:
            with anyio.CancelScope(deadline=deadline):
                stored, _ = await self._stored(lookup, cached_failure)
                return stored or await self._read_once(lookup, session, ladder)
            return _outcome(ladder, session)

    async def browse(self, target: Target, budget: Budget, options: ReadOptions) -> Outcome:
        """One try in one browser, since an action may have had its effect before a fault."""
        if not (step := self.planner.browser(options.tier)):
            return Outcome(failure=Failure(Reason.BROWSER_UNAVAILABLE))
        self.fetcher.examiner.converter.prepare()
        started, outcome = anyio.current_time(), Outcome(failure=Failure(Reason.DEADLINE_EXCEEDED))
        with anyio.CancelScope(deadline=budget.deadline), self.fetcher.session() as session:
            outcome = await step.browse(StepInput(target, options, session))
        how = outcome.failure.reason if outcome.failure else outcome.reading and outcome.reading.acceptance
        attempt = Attempt(tier=step.name, outcome=str(how), ms=round((anyio.current_time() - started) * 1000))
        return outcome.model_copy(update={"attempts": [attempt]})

    async def keep_for_cursor(self, target: Target, options: ReadOptions, outcome: Outcome) -> None:
        await (self.parts if is_part(outcome) else self.pages).put(target, options, outcome, has_cursor=True)

    async def _stored(self, lookup: Lookup, served: Outcome | None) -> tuple[Outcome | None, Held | None]:
        """What needs no download, and the PDF that is kept. A part of it outranks a cached failure."""
        if served and served.reading:
            return served, None
        pdf = await self.parts.find(lookup.target, lookup.options, lookup.not_before)
        return (pdf and await self.parts.read(lookup.target, lookup.options, pdf)) or served, pdf

    async def _read_once(self, lookup: Lookup, session: ReadSession, ladder: Ladder) -> Outcome:
        """Those who waited for the page's lease look in the cache again.

        So they share only what was fit to be cached, and never a failure of another caller's smaller budget.
        """
        target, budget, options, _ = lookup
        key = self.pages.cache.fingerprint(self.pages.key(target, options))
        async with self._alone(key, target, options, session) as refusal:
            if refusal:
                return Outcome(failure=refusal)
            copies = await self.pages.get(target, options)
            stored, pdf = await self._stored(lookup, lookup.served_by(copies))
            if stored:
                return stored
            held = copies[0] if copies else None
            previous = held.outcome.reading if held and lookup.suits(held) else options.previous
            self._under_way[key] = session.turn
            try:
                await self._climb(ladder, StepInput(target, options, session, previous), budget)
            finally:
                self._under_way.pop(key, None)
            outcome = _outcome(ladder, session)
            await self._store(ladder, outcome, target, options, budget, held)
            if ladder.is_settled:
                await self.parts.replace_with(target, options, outcome, pdf)
            return without_file(outcome)

    @asynccontextmanager
    async def _alone(
        self, key: str, target: Target, options: ReadOptions, session: ReadSession
    ) -> AsyncIterator[Failure | None]:
        """Holds the page's lease, and lends the session its login. Or else it gives the reason why not."""
        if other := self._under_way.get(key):
            await session.turn.give_way_to(other, target)
        # A crawl rests before it takes any lease, or callers would wait out its rest too.
        async with (
            self.fetcher.crawl_delay(target, session) if options.is_bulk else nullcontext() as refusal,
            self.limiter.lease(key),
            session.turn.behind_its_caller(options.login.id) if options.login else nullcontext(),
            lend(options.login, self.logins, self.limiter) as loan,
        ):
            if isinstance(loan, Failure):
                yield loan
            else:
                session.loan = loan
                yield refusal

    async def _climb(self, ladder: Ladder, given: StepInput, budget: Budget) -> None:
        target, options = given.target, given.options
        self.fetcher.examiner.converter.prepare()  # It starts while the download is in flight.
        failing = frozenset() if options.tier else await self.routes.skipped(target.site, _segment(target))
        steps = self.planner.plan(target, options, is_deep=budget.is_deep, failing=failing)
        await ladder.climb(steps, given, budget.attempts)
        if _needs_its_storage(ladder, options):
            ladder.evidence = ladder.verdict  # It stands if there is no browser.
            await ladder.climb([step for step in steps if step.name == Tier.CRAWL4AI], given, 1)

    async def _store(
        self,
        ladder: Ladder,
        outcome: Outcome,
        target: Target,
        options: ReadOptions,
        budget: Budget,
        held: Cached | None,
    ) -> None:
        # A read for links passes over an adapter, so it must not stand in for the adapter's reading.
        if options.for_links and await self.planner.has_adapter(target):
            return
        # It is not kept as the page, but it may still show that our copy is out of date.
        if not ladder.is_settled or is_part(outcome) or (options.for_links and _may_have_more(outcome)):
            options = replace(options, store=False)
        stored = outcome.model_copy(update={"is_final": True}) if budget.is_deep else outcome
        await self.pages.put(target, options, stored, over=held)
        reading = outcome.reading
        is_whole = reading and reading.acceptance is Acceptance.ACCEPTED
        is_ordinary = options.store and not (options.tier or options.login)
        if reading and is_whole and is_ordinary and not ladder.outage:
            await self._learn(target, outcome, reading.tier)

    async def _learn(self, target: Target, outcome: Outcome, worked: str) -> None:
        cheaper = self.planner.cheaper_than(worked)
        if cheaper is not None:
            # Only a tier that was really tried can be found failing, or a route would renew itself for ever.
            was_tried = any(attempt.tier in cheaper for attempt in outcome.attempts)
            await self.routes.record(
                target.site, _segment(target), cheaper if was_tried else [], worked, page=target.key
            )


def _outcome(ladder: Ladder, session: ReadSession) -> Outcome:
    return session.loan.explained(ladder.outcome()) if session.loan else ladder.outcome()


def _may_have_more(outcome: Outcome) -> bool:
    """A read for links does not climb for a list's rows or a frame, and a map's looks at no script."""
    reading = outcome.reading
    return bool(reading and (reading.acceptance is Acceptance.PARTIAL or reading.document.list_scripts))


def _needs_its_storage(ladder: Ladder, options: ReadOptions) -> bool:
    """A script may sign the visitor in from local storage, which no download has."""
    is_barred = ladder.verdict is not None and ladder.verdict.reason is Reason.LOGIN_REQUIRED
    was_rendered = any(attempt.tier == Tier.CRAWL4AI for attempt in ladder.attempts)
    return bool(options.login and options.login.state.local_storage and is_barred and not was_rendered)


def _segment(target: Target) -> str:
    return target.path.split("/")[1]
