"""How long a caller waits at default settings, with politeness on and sites that answer late."""

import re
import statistics
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

from bench.speed.client import WHOLE, post, stopwatch
from bench.speed.origins import Origin, PlainClient
from bench.speed.pages import typical_page
from bench.speed.table import Row
from tests.support.defaults import run_default_server
from tests.support.programs import wait_until
from tests.support.scripted_pages import fact
from tests.support.searx import RecordedSearxng
from tests.support.server import Process

_ROUNDS = 5
_HITS = 8
_BATCH = 20
_LOOKUPS = 3
_LOOKUP_LIMIT_SECONDS = 3
_HELD_PAGES = 4
_HELD_SECONDS = 2.5  # Long enough that the gap alone would let a third read in.
_MOST_AT_ONCE = 2
# A site notes a request after its handshake, so a read on a kept connection seems to start early.
_LEAST_GAP_SECONDS = 0.95
# The acquires, with one to warm up; first pages; redirects; the batch and the held pages.
_SITES = _HITS * (_ROUNDS + 1) + 2 * _ROUNDS + 2


def polite() -> list[Row]:
    with ExitStack() as cleanup:
        origins = [cleanup.enter_context(Origin(f"site-{number}.test")) for number in range(_SITES)]
        searxng = cleanup.enter_context(RecordedSearxng())
        server = cleanup.enter_context(run_default_server(*origins, searxng_url=searxng.url("")))
        caller = Caller(server, searxng, iter(origins), PlainClient())
        caller.acquire()  # The sites are cold, and the server is not.
        rows = [
            _median("A site's first page", "a plain GET", 2.5, [caller.first_page() for _ in range(_ROUNDS)]),
            _median(
                "Apex to www to a slash", "a plain client", 2, [caller.redirected() for _ in range(_ROUNDS)]
            ),
            _median(
                f"Acquire of {_HITS} new sites", "a plain GET", 4, [caller.acquire() for _ in range(_ROUNDS)]
            ),
            caller.lookup_behind_batch(),
        ]
        were_held_pages_read = caller.read_held_pages()
    at_once = max(origin.most_at_once for origin in origins)
    gap_seconds = min(origin.least_gap_seconds for origin in origins)
    was_polite = were_held_pages_read and at_once <= _MOST_AT_ONCE and gap_seconds >= _LEAST_GAP_SECONDS
    rows[-1] = replace(
        rows[-1],
        note=f"{rows[-1].note} In all, no site saw more than {at_once} requests at a time, "
        f"or reads under {gap_seconds:.2f} s apart.",
    )
    return [replace(row, is_correct=row.is_correct and was_polite) for row in rows]


@dataclass(frozen=True)
class Round:
    our_seconds: float
    plain_seconds: float
    is_correct: bool


def _median(measure: str, beside_name: str, at_most: float, rounds: list[Round]) -> Row:
    wrong = sum(not round_.is_correct for round_ in rounds)
    return Row(
        measure,
        "median ms",
        statistics.median(round_.our_seconds for round_ in rounds) * 1000,
        statistics.median(round_.plain_seconds for round_ in rounds) * 1000,
        beside_name,
        at_most=at_most,
        is_correct=not wrong,
        note=f"{wrong} of {len(rounds)} rounds lacked some of the text." if wrong else "",
    )


def _is_whole(source: dict[str, Any], name: str) -> bool:
    paragraphs = re.findall(r"<p>(.*?) ?</p>", typical_page(name))
    return not source["from_cache"] and all(paragraph in source["markdown"] for paragraph in paragraphs)


def _wait_for_turn_of(batch: Future[int], origin: Origin) -> None:
    """Until the worst moment for a lookup: the batch is under way, and has just started a read."""
    seen = len(origin.requests)
    wait_until(lambda: len(origin.requests) >= seen + 2 or batch.done())


@dataclass(frozen=True)
class Caller:
    server: Process
    searxng: RecordedSearxng
    new_sites: Iterator[Origin]
    plain: PlainClient

    def first_page(self) -> Round:
        return self._read_beside_plain(next(self.new_sites).page("first"), "first")

    def redirected(self) -> Round:
        return self._read_beside_plain(next(self.new_sites).page("moved").removesuffix("/"), "moved")

    def acquire(self) -> Round:
        origins = [next(self.new_sites) for _ in range(_HITS)]
        names = [origin.domain.removesuffix(".test") for origin in origins]
        urls = [origin.page(name) for origin, name in zip(origins, names, strict=True)]
        self.searxng.offer(*urls)
        with stopwatch() as seconds:
            answer = post(self.server, "/v1/acquire", query=f"redshank nests counted since {names[0]}")
        cited = {source["url"]: source["markdown"] for source in answer["sources"]}
        is_correct = all(fact(name) in cited.get(url, "") for name, url in zip(names, urls, strict=True))
        return Round(seconds(), self._time_plain(urls[0], names[0]), is_correct)

    def lookup_behind_batch(self) -> Row:
        origin = next(self.new_sites)
        times, answered = [], 0
        with ThreadPoolExecutor(1) as other_caller:
            batch = other_caller.submit(self._count_read, origin, [f"batch-{n}" for n in range(_BATCH)])
            for number in range(_LOOKUPS):
                url = origin.page(name := f"lookup-{number}")
                _wait_for_turn_of(batch, origin)
                with stopwatch() as seconds:
                    (source,) = self._extract([url], mode="lookup")
                times.append(seconds())
                answered += _is_whole(source, name)
            was_contended = not batch.done()
        return Row(
            f"A lookup during a batch of {_BATCH} on its site",
            f"slowest of {_LOOKUPS}, s",
            max(times),
            _LOOKUP_LIMIT_SECONDS,
            "the limit",
            at_most=1,
            is_correct=was_contended and (answered, batch.result()) == (_LOOKUPS, _BATCH),
            note=f"{answered} of {_LOOKUPS} lookups and {batch.result()} of the batch's pages were read.",
        )

    def read_held_pages(self) -> bool:
        """Not timed. Quick pages a second apart never overlap, so only slow ones try the limit of two."""
        names = [f"held-{number}" for number in range(_HELD_PAGES)]
        return self._count_read(next(self.new_sites), names, delay_seconds=_HELD_SECONDS) == _HELD_PAGES

    def _count_read(self, origin: Origin, names: list[str], **page: float) -> int:
        sources = self._extract([origin.page(name, **page) for name in names], mode="deep", max_chars=WHOLE)
        return sum(map(_is_whole, sources, names))

    def _extract(self, urls: list[str], **fields: Any) -> list[dict[str, Any]]:
        return post(self.server, "/v1/extract", urls=urls, **fields)["results"]

    def _read_beside_plain(self, url: str, name: str) -> Round:
        with stopwatch() as seconds:
            (source,) = self._extract([url])
        return Round(seconds(), self._time_plain(url, name), _is_whole(source, name))

    def _time_plain(self, url: str, name: str) -> float:
        with stopwatch() as seconds:
            page = self.plain.get(url)
        if page != typical_page(name):
            raise SystemExit(f"The plain client got another page from {url}")
        return seconds()
