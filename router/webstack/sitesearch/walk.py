"""Reading a site's likeliest pages for one question, until the answer is good or the time is up."""

import math
import time
from dataclasses import replace
from functools import partial

import anyio

from webstack.digest.interrupt import run_stoppable
from webstack.discover.shares import within_share
from webstack.models.base import BudgetedRequest, Mode
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.target import Target
from webstack.sitesearch.batch import catalog_key
from webstack.sitesearch.cached import take_readings
from webstack.sitesearch.catalog import FEW_PAGES
from webstack.sitesearch.files import SiteFiles
from webstack.sitesearch.index import Depth
from webstack.sitesearch.inquiry import Inquiry
from webstack.sitesearch.ranking import RankedPage
from webstack.sitesearch.survey import Survey
from webstack_common.failures import ErrorClass, Failure, Reason

USUAL_READS, USUAL_SECONDS = 10, 10.0
"""After either, a fair answer will do."""
MAX_READS = 40
FAIR, GOOD = 0.8, 0.9
"""Shares of the question in one passage."""
STRONG, RIVAL = 1.0, 0.6
"""A page with this score ends the walk, unless an unread one has that share of it."""
_TOP = 5
_AT_ONCE = 2
_READ_SECONDS = 10.0
_MOSTLY = 0.8
_PAGES_OF_A_MANUAL = 5
_DEAD = (ErrorClass.NOT_FOUND, ErrorClass.POLICY_REFUSED, ErrorClass.INVALID_REQUEST)


class BestFirstWalk:
    def __init__(self, inquiry: Inquiry, files: SiteFiles, started: float) -> None:
        self._inquiry, self._catalog, self._files, self._started = inquiry, inquiry.catalog, files, started
        self._tried: set[str] = set()
        self._has_looked = False
        self._most_known = math.inf
        self._choosing = anyio.Lock()
        self.failures: list[Failure] = []
        self.was_turned_away = False

    async def answers_from_few_pages(self) -> bool:
        """Walks for as long as the site looks small. Gives whether it stayed so, and one passage answers."""
        self._most_known = FEW_PAGES
        with within_share(0.4):
            await self.run()
        self._most_known = math.inf

        def is_answered() -> bool:
            with self._catalog.index.lock:
                best = self._inquiry.ranking().best(1)
                return (
                    bool(best) and best[0].held >= GOOD and self._catalog.index.count(Depth.NAME) <= FEW_PAGES
                )

        return await run_stoppable(is_answered)

    async def run(self) -> None:
        async def work() -> None:
            while True:
                async with self._choosing:
                    target = await run_stoppable(self._choose)
                if not target:
                    return
                try:
                    await self._read(target)
                except anyio.get_cancelled_exc_class():
                    self._tried.discard(catalog_key(target))  # A later run may have time for it.
                    raise

        # One that finds nothing to read may be too early: the other's page can bring new links.
        while True:
            tried = len(self._tried)
            async with anyio.create_task_group() as workers:
                for _ in range(_AT_ONCE):
                    workers.start_soon(work)
            if len(self._tried) == tried:
                return

    def _choose(self) -> Target | None:
        if len(self._tried) >= MAX_READS or self.was_turned_away:
            return None
        index = self._catalog.index
        with index.lock:
            if index.count(Depth.NAME) > self._most_known:
                return None
            ranking = self._inquiry.ranking()
            best, unread = (
                ranking.best(_TOP),
                ranking.best(self._inquiry.to_rank(_TOP) + len(self._tried), at_most=Depth.WORDS),
            )
            is_mostly_read = index.count(Depth.TEXT) >= _MOSTLY * index.count(Depth.NAME)
        unread = self._inquiry.by_meaning([each for each in unread if each.page.key not in self._tried])
        held = max((each.held for each in best[:_TOP]), default=0.0)
        if is_mostly_read and self._catalog.has_index:
            top = {each.page.key for each in best[:_TOP]}
            pages = [each.page for each in unread if each.page.key in top]
        elif self._has_enough(best, unread, held):
            pages = []
        else:
            pages = [each.page for each in unread]
            # With no clue left, a page near the front may hold one. An index of all words leaves none.
            if not pages and not self._catalog.has_words:
                pages = [page for page in index.pages_inside() if page.depth < Depth.TEXT]
        for page in pages:
            is_open = page.key not in self._tried and self._inquiry.allows(page.url)
            if is_open and (target := self._catalog.admit(page.url)):
                self._tried.add(page.key)
                return target
        return None

    def _has_enough(self, best: list[RankedPage], unread: list[RankedPage], held: float) -> bool:
        reads, seconds = len(self._tried), time.monotonic() - self._started
        is_strong = best and best[0].held >= GOOD and best[0].score >= STRONG
        if is_strong and (not unread or unread[0].score < RIVAL * best[0].score):
            return True
        return held >= FAIR and (reads >= USUAL_READS or (reads >= 3 and seconds >= USUAL_SECONDS))

    async def _read(self, target: Target) -> None:
        catalog = self._catalog
        deadline = min(anyio.current_effective_deadline(), anyio.current_time() + _READ_SECONDS)
        budget = replace(Budget.of(BudgetedRequest(mode=Mode.RESEARCH)), deadline=deadline)
        options = replace(ReadOptions.of(fresh=self._files.fresh), is_bulk=True)
        outcome = await self._files.visitor.reader.read(target, budget, options)
        if outcome.reading and not outcome.failure:
            await take_readings(catalog, [(target, outcome.reading)])
            if not catalog.has_index and await catalog.count_under(target) >= _PAGES_OF_A_MANUAL:
                await self._look_into(target)
            return
        failure = outcome.failure or Failure(Reason.INTERNAL)
        self.failures.append(failure)
        self.was_turned_away |= failure.rule.error_class is ErrorClass.RATE_LIMITED
        may_be_a_list = failure.reason in (Reason.CATEGORY_LANDING, Reason.EMPTY_BODY, Reason.JS_SHELL)
        if may_be_a_list:
            await self._look_into(target)
        is_no_page = failure.reason is Reason.LOGIN_REQUIRED or (
            catalog.front_failure and target == catalog.home
        )
        if failure.rule.error_class in _DEAD or (is_no_page and not self.was_turned_away):
            await run_stoppable(partial(catalog.index.drop, catalog_key(target)))

    async def _look_into(self, target: Target) -> None:
        """A part of the site may be a manual with an index of its own."""
        if (key := catalog_key(target)) not in self._catalog.looked_into and not self._has_looked:
            self._has_looked = True
            await Survey(self._catalog, self._files).look_at(target.url)
            self._catalog.looked_into.add(key)
