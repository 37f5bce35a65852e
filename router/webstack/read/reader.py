"""One read: cache, single-flight, plan, ladder, store whole."""

import time
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import anyio
import structlog

from webstack.logins.keeper import Logins
from webstack.logins.signs import is_sign_out
from webstack.models.extract import Tier
from webstack.models.source import Attempt
from webstack.policy.blocklists import Blocklists
from webstack.policy.pacing import Turn
from webstack.read.budget import Budget
from webstack.read.fetcher import Fetcher
from webstack.read.ladder import Ladder
from webstack.read.loan import Loan, lend
from webstack.read.options import ReadOptions
from webstack.read.outcome import Outcome
from webstack.read.page_cache import Cached, PageCache
from webstack.read.pdf_parts import PdfParts, is_part, lacks_wanted_pages, without_file
from webstack.read.plan import WITH_LOGINS, Planner
from webstack.read.step import StepInput
from webstack.read.target import Target, follow
from webstack.state.limiter import Limiter
from webstack.state.routes import Routes
from webstack.state.trace import ReadTrace, current_trace
from webstack_common.evidence import Quality
from webstack_common.failures import Failure, Reason
from webstack_common.sites import SiteList
from webstack_common.wire import Acceptance

log = structlog.get_logger()

_WITH_MENUS = set(Tier) - {Tier.ARCHIVE}


@dataclass(frozen=True)
class Reader:
    planner: Planner
    fetcher: Fetcher
    pages: PageCache
    routes: Routes
    limiter: Limiter
    blackouts: SiteList
    blocklists: Blocklists
    logins: Logins
    _under_way: dict[str, Turn] = field(default_factory=dict)

    @property
    def _parts(self) -> PdfParts:
        return PdfParts(self.pages, self.fetcher, self.limiter)

    async def read(self, target: Target, budget: Budget, options: ReadOptions) -> Outcome:
        """Returns by the budget's deadline, and raises nothing: one URL must not fail its batch."""
        started = time.perf_counter()
        try:
            outcome = self._apply_site_lists(target, await self._read(target, budget, options))
        except Exception:
            log.exception("read_crashed", site=target.site)
            outcome = Outcome(failure=Failure(Reason.INTERNAL))
        _trace(target, outcome, (time.perf_counter() - started) * 1000)
        return outcome

    async def with_login(self, target: Target, options: ReadOptions) -> ReadOptions:
        """The options, with the login that this page is read with, if any."""
        named, tier = options.login_of, self.planner.pinned(target, options).tier
        may_use = (
            named
            and named.origin == target.origin
            and (named.key == target.key or not is_sign_out(target.url))
            and tier in (None, *WITH_LOGINS)
        )
        login = await self.logins.find(target.origin) if may_use else None
        return replace(options, login=login) if login or options.login else options

    async def keep_for_cursor(self, target: Target, options: ReadOptions, outcome: Outcome) -> None:
        """A page that must not be served again is stored only once a caller needs the rest of it."""
        if outcome.reading and outcome.reading.no_store and not outcome.from_cache:
            options = await self.with_login(target, self.planner.pinned(target, options))
            if outcome.used_login == bool(options.login):  # It may have been made or forgotten since.
                keeper = self._parts if is_part(outcome) else self.pages
                await keeper.put(target, options, outcome, has_cursor=True)

    async def _read(self, target: Target, budget: Budget, options: ReadOptions) -> Outcome:
        if target.host in self.blackouts:
            return Outcome(failure=Failure(Reason.DOMAIN_BLACKOUT))
        options = await self.with_login(target, self.planner.pinned(target, options))
        if options.tier and not self.planner.has(options.tier):
            detail = f"The {options.tier} tier is off on this server."
            return Outcome(failure=Failure(Reason.BROWSER_UNAVAILABLE, detail))
        if options.browsing:
            return await self._browse(target, budget, options)
        # A caller who wants it fresh can still share a read that ends after it asked.
        not_before, ladder = time.time() - options.max_age_seconds, Ladder()
        loan = None
        with anyio.CancelScope(deadline=budget.deadline):
            served = _serving(await self.pages.get(target, options), budget, options, not_before)
            if served and served.reading:
                return served
            options = replace(options, deadline=budget.deadline)
            pdf = await self._parts.find(target, options, not_before)
            if outcome := (pdf and await self._parts.read(target, options, pdf)) or served:
                return outcome
            with self.fetcher.session(yields=options.yields) as session:
                key = self.pages.cache.fingerprint(self.pages.key(target, options))
                if other := self._under_way.get(key):
                    await session.turn.give_way_to(other, target)
                # Those who wait here look in the cache again. So they share only what was fit to be
                # cached, and never a failure of another caller's smaller budget.
                # A crawl rests before it takes any lease, or callers would wait out its rest too.
                rest = self.fetcher.crawl_delay(target, session) if options.is_bulk else nullcontext()
                async with (
                    rest as refusal,
                    self.limiter.lease(key),
                    session.turn.behind_its_caller(options.login.id) if options.login else nullcontext(),
                    lend(options.login, self.logins, self.limiter) as loan,
                ):
                    if isinstance(loan, Failure):
                        return Outcome(failure=loan)
                    if refusal:
                        return Outcome(failure=refusal)
                    session.loan = loan
                    copies = await self.pages.get(target, options)
                    if outcome := _serving(copies, budget, options, not_before):
                        return outcome
                    pdf = await self._parts.find(target, options, not_before)
                    if pdf and (outcome := await self._parts.read(target, options, pdf)):
                        return outcome
                    held = copies[0] if copies else None
                    previous = held.outcome.reading if held and _suits(held, options) else options.previous
                    self._under_way[key] = session.turn
                    try:
                        await self._climb(ladder, StepInput(target, options, session, previous), budget)
                    finally:
                        self._under_way.pop(key, None)
                    outcome = loan.explained(ladder.outcome()) if loan else ladder.outcome()
                    await self._store(ladder, outcome, target, options, budget, held)
                    if ladder.is_settled:
                        await self._parts.replace_with(target, options, outcome, pdf)
                    return without_file(outcome)
        return loan.explained(ladder.outcome()) if isinstance(loan, Loan) else ladder.outcome()

    async def _browse(self, target: Target, budget: Budget, options: ReadOptions) -> Outcome:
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
        if options.for_links and self.planner.has_adapter(target):
            return
        # It is not kept as the page, but it may still show that our copy is out of date.
        if not ladder.is_settled or is_part(outcome):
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

    def _apply_site_lists(self, target: Target, outcome: Outcome) -> Outcome:
        """After the cache, because the operator's lists may have changed since the page was stored."""
        if not (reading := outcome.reading):
            return outcome
        final = target if reading.final_url == target.url else follow(target, reading.final_url)
        hosts = {target.host} if isinstance(final, Failure) else {target.host, final.host}
        if any(host in self.blackouts for host in hosts):
            return Outcome(failure=Failure(Reason.DOMAIN_BLACKOUT))
        if not any(host in self.blocklists for host in hosts):
            return outcome
        quality = (reading.document.quality or Quality()).model_copy(update={"blocklisted": True})
        document = reading.document.model_copy(update={"quality": quality})
        return outcome.model_copy(update={"reading": reading.model_copy(update={"document": document})})


def _needs_its_storage(ladder: Ladder, options: ReadOptions) -> bool:
    """A script may sign the visitor in from local storage, which no download has."""
    is_barred = ladder.verdict is not None and ladder.verdict.reason is Reason.LOGIN_REQUIRED
    was_rendered = any(attempt.tier == Tier.CRAWL4AI for attempt in ladder.attempts)
    return bool(options.login and options.login.state.local_storage and is_barred and not was_rendered)


def _segment(target: Target) -> str:
    return target.path.split("/")[1]


def _serving(copies: list[Cached], budget: Budget, options: ReadOptions, not_before: float) -> Outcome | None:
    for cached in copies:
        is_usable = cached.is_fresh or (options.stale_ok and cached.outcome.reading is not None)
        is_final = cached.outcome.is_final or not budget.is_deep
        if is_usable and is_final and cached.stored_at >= not_before and _suits(cached, options):
            return cached.outcome
    return None


def _suits(cached: Cached, options: ReadOptions) -> bool:
    """An adapter's reading, or a page's Markdown twin, has lost the menus."""
    reading = cached.outcome.reading
    if reading and lacks_wanted_pages(reading, options):
        return False
    return not options.for_links or bool(reading and reading.tier in _WITH_MENUS)


def _trace(target: Target, outcome: Outcome, ms: float) -> None:
    if trace := current_trace():
        reading = outcome.reading
        trace.reads.append(
            ReadTrace(
                site=target.site,
                tier=reading.tier if reading else "",
                outcome=outcome.failure.reason if outcome.failure else "ok",
                from_cache=outcome.from_cache,
                ms=ms,
                attempts=[] if outcome.from_cache else [(a.tier, a.outcome) for a in outcome.attempts],
                no_results=bool(
                    reading and any(w.startswith("no_results") for w in reading.document.warnings)
                ),
            )
        )
