"""Reading the links that wait in a job, a few at a time, and storing each as it ends."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

import anyio
from anyio import to_thread

from webstack.core.read_many import Patience, read_many
from webstack.crawl.database import Transaction
from webstack.crawl.frontier import READ, Waiting
from webstack.crawl.ledger import Ledger, Visit, page_of
from webstack.crawl.pages import reading_of
from webstack.crawl.records import Progress, StoredPage
from webstack.discover.visitor import Visitor
from webstack.logins.signs import is_sign_out
from webstack.models.base import BudgetedRequest, Mode
from webstack.policy.pacing import MAX_SITE_PAUSE_SECONDS
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions, convert_options
from webstack.read.outcome import Outcome
from webstack.read.target import Target, parse_target
from webstack_common.background import background_tasks
from webstack_common.failures import Failure, Reason
from webstack_common.wire import ConvertOptions

AT_ONCE = 16
"""Reads of one job that are begun and not yet stored. A crash repeats no more than these."""
RETRY_SECONDS = (1.0, 4.0)
_LOOK_AHEAD = 128
_CONVERTING = 4  # Reads of one site that may be past their download.
_CALM_AFTER_READS = 20
_CRASHES_TO_GO_SINGLY, _CRASHES_TO_GIVE_UP = 3, 5
_QUIET_SECONDS, _GAP_BESIDE_CALLS_SECONDS = 1.0, 0.2
_PACE_READS = 50
_INLINE_CHARS = 50_000
# These are no pages, but their links are the site's own.
_HUBS = (Reason.CATEGORY_LANDING, Reason.EMPTY_BODY, Reason.JS_SHELL)
_CRASHES = Failure(Reason.INTERNAL, "The server stopped each time that it read this page.")


@dataclass
class Throttle:
    """While calls come in, all jobs together start only a few reads a second, and leave them the CPU."""

    _call_at: float = -math.inf
    _start_at: float = -math.inf
    _line: anyio.Lock = field(default_factory=anyio.Lock)

    def note_call(self) -> None:
        self._call_at = anyio.current_time()

    async def wait(self) -> None:
        if anyio.current_time() - self._call_at < _QUIET_SECONDS:
            async with self._line:
                if anyio.current_time() - self._call_at < _QUIET_SECONDS:
                    await anyio.sleep_until(self._start_at + _GAP_BESIDE_CALLS_SECONDS)
                    self._start_at = anyio.current_time()


class JobReads:
    def __init__(self, ledger: Ledger, visitor: Visitor, throttle: Throttle, start: Target | None) -> None:
        self._start = start
        self._ledger, self._visitor, self._throttle = ledger, visitor, throttle
        self._job, self._frontier = ledger.job, ledger.frontier
        request = self._request = ledger.job.request
        self.is_fresh = request.fresh or bool(ledger.job.spec.previous)
        max_age = math.inf if request.max_age_seconds is None else request.max_age_seconds
        self._options = ReadOptions(
            convert=convert_options(request),
            max_age_seconds=0 if self.is_fresh else max_age,
            store=request.store,
            for_links=bool(request.url),
            is_bulk=True,
            yields=True,
        )
        self._rested_at = -math.inf
        self._busy: dict[str, int] = {}
        """Sites that asked us to slow down, and the reads that must go well before we speed up."""
        self._paced_at = time.monotonic()

    async def drain(self, most_reads: float = math.inf) -> None:
        """Until no link waits, the limit is met, or the job has made so many reads."""
        begun, ended, ahead = dict[bytes, tuple[str, int]](), list[Visit](), list[tuple[str, int, Waiting]]()
        has_ended, self._paced_at = anyio.Event(), time.monotonic()

        async def read(item: Waiting) -> None:
            ended.append(await self.visit(item))
            has_ended.set()

        async with background_tasks() as reads:
            while True:
                if len(ahead) < _LOOK_AHEAD // 2 and self._job.progress.waiting > len(begun) + len(ahead):
                    rows = await self._ledger.read(partial(self._frontier.waiting, count=_LOOK_AHEAD))
                    ahead = [(*self._lane(item), item) for item in rows if item.key not in begun]
                for site, item in self._choose(ahead, begun, most_reads):
                    begun[item.key] = (site, item.depth)
                    reads.start_soon(read, item)
                if not begun:
                    return
                await has_ended.wait()
                visits, has_ended = ended[:], anyio.Event()
                ended.clear()
                await self._ledger.write(partial(self._record, visits=visits))
                for visit in visits:
                    del begun[visit.item.key]
                if any(map(_was_redirected, visits)):  # What it led to may be among those ahead.
                    ahead = await self._ledger.read(partial(self._still_waiting, ahead=ahead))

    async def visit(self, item: Waiting) -> Visit:
        before = None
        if previous := self._job.spec.previous:
            before = await self._ledger.read(partial(self._ledger.store.page, job_id=previous, key=item.key))
        if self._job.progress.crashes >= _CRASHES_TO_GIVE_UP:
            return Visit(item, Outcome(failure=_CRASHES), before)
        options = replace(self._options, previous=reading_of(before) if before else None)
        outcome = await self._read(item.link.url, options)
        for seconds in RETRY_SECONDS:
            if outcome.failure and outcome.failure.rule.retryable:
                await anyio.sleep(seconds)
                outcome = await self._read(item.link.url, replace(options, max_age_seconds=0))
        links = await self._links(item, outcome)
        if before or (outcome.reading and len(outcome.reading.document.markdown) > _INLINE_CHARS):
            page: StoredPage | None = await to_thread.run_sync(page_of, self._job, item, outcome, before)
        else:
            page = page_of(self._job, item, outcome, before)
        return Visit(item, outcome, before, links, page)

    async def _links(self, item: Waiting, outcome: Outcome) -> list[str]:
        if not self._request.url or self._request.sitemap == "only" or item.link.is_leaf:
            return []
        # A selector that matches nothing here must not cut off the pages behind this one.
        if outcome.failure and (
            outcome.failure.reason in _HUBS
            or (self._request.selector and outcome.failure.reason is Reason.INVALID_REQUEST)
        ):
            options = replace(self._options, convert=ConvertOptions(), links_suffice=True)
            outcome = await self._read(item.link.url, options)
        links = outcome.reading.document.links if outcome.reading else []
        return [link.url for link in links if not (self._request.login and is_sign_out(link.url, link.text))]

    async def _read(self, url: str, options: ReadOptions) -> Outcome:
        outcomes: list[Outcome] = []

        async def read(_: int, target: Target | Failure) -> Outcome:
            if isinstance(target, Failure):
                return Outcome(failure=target)
            await self._throttle.wait()
            if self._request.delay_seconds:
                await anyio.sleep_until(self._rested_at)
            budget = Budget.of(BudgetedRequest(mode=Mode.DEEP))
            pace = self._visitor.fetcher.pacer.pace(target)
            budget = replace(budget, deadline=budget.deadline + 2 * pace.gap_seconds)
            named = (self._start or target) if self._request.login else None
            outcome = await self._visitor.reader.read(target, budget, replace(options, login_of=named))
            self._rested_at = anyio.current_time() + self._request.delay_seconds
            if target.site in self._busy and (left := self._busy.pop(target.site) - 1):
                self._busy[target.site] = left
            return outcome

        async def keep(_: int, outcome: Outcome) -> None:
            outcomes.append(outcome)

        def slow_down(site: str, _: float) -> None:
            self._busy[site] = _CALM_AFTER_READS

        patience = Patience(4 * MAX_SITE_PAUSE_SECONDS, on_wait=slow_down, is_one_of_many=True)
        await read_many([url], read, keep, patience)
        return outcomes[0]

    def _lane(self, item: Waiting) -> tuple[str, int]:
        """Its site, and how many reads of that are of use at once. More would spend their time in line."""
        target, pacer = parse_target(item.link.url), self._visitor.fetcher.pacer
        if isinstance(target, Failure):
            return "", AT_ONCE
        if (scope := self._frontier.scope) and scope.robots.crawl_delay_seconds:
            return target.site, 1
        return target.site, pacer.concurrency + (0 if pacer.pace(target).gap_seconds else _CONVERTING)

    def _choose(
        self, ahead: list[tuple[str, int, Waiting]], begun: dict[bytes, tuple[str, int]], most_reads: float
    ) -> list[tuple[str, Waiting]]:
        """Takes from `ahead` those that may begin now."""
        request, progress = self._request, self._job.progress
        is_single = request.delay_seconds or progress.crashes >= _CRASHES_TO_GO_SINGLY
        room = min(
            1 if is_single else request.max_concurrency or AT_ONCE, AT_ONCE, most_reads - progress.reads
        )
        if request.url:  # A read holds a place under the limit, and gives it back if it fails.
            room = min(room, request.limit - progress.pages, self._frontier.max_reads - progress.reads)
        by_site, chosen = Counter(site for site, _ in begun.values()), list[tuple[str, Waiting]]()
        # Under `max_depth`, a level ends before the next begins, so each page is met by its shortest way.
        level = min(
            [*(depth for _, depth in begun.values()), *(item.depth for *_, item in ahead[:1])], default=0
        )
        for entry in ahead[:]:
            site, width, item = entry
            if len(begun) + len(chosen) >= room or (request.max_depth is not None and item.depth > level):
                break
            if by_site[site] < (1 if site in self._busy else width):
                by_site[site] += 1
                chosen.append((site, item))
                ahead.remove(entry)
        return chosen

    def _record(self, db: Transaction, progress: Progress, visits: list[Visit]) -> None:
        for visit in visits:
            self._ledger.record(db, progress, visit)
        now = time.monotonic()
        seconds, share = (now - self._paced_at) / len(visits), len(visits) / min(progress.reads, _PACE_READS)
        usual = seconds if progress.seconds_per_read is None else progress.seconds_per_read
        progress.seconds_per_read, self._paced_at = usual + min(share, 1) * (seconds - usual), now

    def _still_waiting(
        self, db: Transaction, ahead: list[tuple[str, int, Waiting]]
    ) -> list[tuple[str, int, Waiting]]:
        return [entry for entry in ahead if self._frontier.state(db, entry[2].key) != READ]


def _was_redirected(visit: Visit) -> bool:
    return bool(visit.outcome.reading and visit.outcome.reading.final_url != visit.item.link.url)
