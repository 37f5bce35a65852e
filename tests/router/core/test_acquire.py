import math
import random
from contextlib import asynccontextmanager

import anyio
import pytest

from tests.support.internet import Internet
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.core import acquire as acquire_module
from webstack.core import digesting
from webstack.digest.page_search import SKIMMED
from webstack.digest.tokenizer import count_tokens
from webstack.models.acquire import AcquireRequest
from webstack_common.failures import Reason

QUERY = "lighthouse keeper wages"
WORDS = ["rope", "sail", "mast", "deck", "gull", "pier", "salt", "wind", "rain", "cove", "reef", "dune"]


def prose(seed, sentences=12):
    pick = random.Random(seed)
    return " ".join(" ".join(pick.choices(WORDS, k=9)).capitalize() + "." for _ in range(sentences))


def page(seed, fact="A lighthouse keeper earned wages of {} crowns."):
    return f"# Page {seed}\n\n{prose(seed)}\n\n{fact.format(seed)} {prose(-seed, 4)}\n"


class Web:
    """Sites, and a search engine that lists their pages in the order added."""

    def __init__(self, internet, engine):
        self.internet, self.engine, self.urls = internet, engine, []
        engine.handle("/search", self._answer)

    def _answer(self, exchange):
        exchange.reply({"results": [{"url": url, "title": f"Hit {n}"} for n, url in enumerate(self.urls)]})

    def add(self, body="", host=None, **reply):
        number = len(self.urls)
        site = self.internet.site(host or f"site{number}.org", tls=False)
        self.urls.append(site.serve(f"/{number}", body, content_type="text/markdown; charset=utf-8", **reply))
        return self.urls[-1]

    @asynccontextmanager
    async def stack(self):
        async with open_test_stack(self.internet, searxng_url=self.engine.url("")) as stack:
            yield stack

    async def acquire(self, **fields):
        async with self.stack() as stack:
            return await stack.acquire(AcquireRequest(query=QUERY, **fields))


@pytest.fixture
def web():
    with Internet() as internet, Site() as engine:
        yield Web(internet, engine)


def reasons(found):
    return {skipped.url: skipped.reason for skipped in found.skipped}


async def test_sources_are_ranked_numbered_and_verbatim(web):
    bodies = [page(1, "A lighthouse stood here."), page(2), page(3, "Nothing of the kind.")]
    weak, strong, beside = map(web.add, bodies)
    found = await web.acquire()
    assert [(source.number, source.url) for source in found.sources] == [(1, strong), (2, weak), (3, beside)]
    assert "wages of 2 crowns" in found.sources[0].markdown
    assert "Nothing here matches" in found.sources[2].warnings[0]
    for source in found.sources:
        assert source.score == pytest.approx(sum(source.score_breakdown.values()))
        assert source.passages
        assert all(p.text == bodies[web.urls.index(source.url)][p.start : p.end] for p in source.passages)


async def test_failed_hits_and_mirrors_are_replaced_and_spare_hits_are_not_read(web):
    gone = web.add(status=404)
    original = web.add(page(1), delay=0.3)
    mirror = web.add(page(1) + "\nMirrored with thanks.")
    second, third, _ = (web.add(page(seed)) for seed in (2, 3, 4))
    found = await web.acquire(mode="lookup", deadline_seconds=300)
    assert {source.url for source in found.sources} == {original, second, third}
    assert reasons(found) == {gone: "not_found", mirror: "duplicate"}
    assert web.internet.site("site5.org", tls=False).requests == []


@pytest.mark.parametrize("others", [1, 3])
async def test_one_slow_site_does_not_hold_the_answer(web, monkeypatch, others):
    monkeypatch.setattr(acquire_module, "_PATIENCE_SHARE", 0)
    slow = web.add(page(9), delay=200)
    quick = {web.add(page(seed)) for seed in range(1, others + 1)}
    found = await web.acquire(mode="lookup", deadline_seconds=100)
    assert {source.url for source in found.sources} == quick
    assert reasons(found) == {slow: "too_slow"}


async def test_when_nothing_is_read_in_time_the_answer_says_why(web):
    slow = web.add(page(1), delay=200)
    found = await web.acquire(deadline_seconds=1.5)
    assert (found.sources, reasons(found)) == ([], {slow: "deadline_exceeded"})
    assert "None of the hits" in found.warnings[0]


@pytest.mark.parametrize(
    ("hosts", "is_dropped"), [("a.org b.org c.org", True), ("a.org www.a.org c.org", False)]
)
async def test_a_sentence_on_three_unrelated_sites_is_shown_once_unless_it_answers(web, hosts, is_dropped):
    stock, answer = "Sign up for our weekly letter today.", "The wages of a lighthouse keeper were low."
    bodies = {
        web.add(body := page(n, f"{answer} {stock}"), host): body for n, host in enumerate(hosts.split(), 1)
    }
    found = await web.acquire()
    assert len(found.sources) == 3
    for source in found.sources:
        assert answer in source.markdown
        assert (stock not in source.markdown) == (is_dropped and source.number > 1)
        assert all(p.text == bodies[source.url][p.start : p.end] for p in source.passages)


@pytest.mark.parametrize("budget", [{}, {"max_chars": 900}, {"limit": 3, "max_tokens": 300}])
@pytest.mark.parametrize(
    ("fact", "times"), [("Each was paid 40 crowns a month.", 3), ("They were paid in salted fish alone.", 1)]
)
async def test_a_fact_on_which_sources_agree_stays_without_a_word_of_the_query(web, fact, times, budget):
    for seed in (1, 2, 3):
        web.add(page(seed, f"Lighthouse keeper wages, part {{}}. {fact}"))
    found = await web.acquire(**budget)
    assert fact in found.sources[0].markdown
    if not budget:
        assert sum(fact in source.markdown for source in found.sources) == times


async def test_an_agreed_fact_stays_when_the_best_source_shows_another_passage(web):
    fact = "They were paid in salted fish alone."
    web.add(f"# Notes\n\nLighthouse keeper wages rose.\n\n# Other\n\n{prose(1, 90)} {fact}")
    for seed in (2, 3):
        web.add(page(seed, f"The keeper had company. {fact}"))
    assert [fact in source.markdown for source in (await web.acquire()).sources] == [False, True, False]


@pytest.mark.parametrize(
    "facts", [("It was 40 crowns.", "It was 60 crowns."), ("It was not paid.", "It was paid.")]
)
async def test_two_versions_of_a_page_both_come_back_and_a_mirror_does_not(web, facts):
    bodies = [page(1, f"A lighthouse keeper earned wages. {fact}") for fact in facts]
    *_, mirror = map(web.add, [*bodies, bodies[1]])
    found = await web.acquire()
    assert all(fact in source.markdown for fact, source in zip(facts, found.sources, strict=True))
    assert reasons(found) == {mirror: "duplicate"}


async def test_a_long_page_with_no_time_for_a_close_search_is_skimmed(web, monkeypatch):
    monkeypatch.setattr(digesting, "_SKIM_SECONDS", math.inf)
    web.add(f"{prose(1, 6000)}\n\n{page(7)}")
    (source,) = (await web.acquire()).sources
    assert "wages of 7 crowns" in source.markdown
    assert SKIMMED in source.warnings


async def test_a_page_that_was_read_in_time_is_delivered_though_its_search_ends_late(web, monkeypatch):
    search = digesting.Digester.search

    async def late(self, *args):
        await anyio.sleep_until(self._deadline + 0.1)
        return await search(self, *args)

    monkeypatch.setattr(digesting.Digester, "search", late)
    web.add(page(1))
    async with web.stack() as stack:
        await read(stack, web.urls[0])
        found = await stack.acquire(AcquireRequest(query=QUERY, deadline_seconds=2))
    assert "wages of 1 crowns" in found.sources[0].markdown


async def test_the_budget_is_shared_by_rank_and_never_exceeded(web):
    for seed in range(1, 5):
        web.add("\n\n".join(f"Lighthouse keeper wages: {prose(100 * seed + n, 1)}" for n in range(60)))
    async with web.stack() as stack:
        roomy, tight, by_tokens = [
            await stack.acquire(AcquireRequest(query=QUERY, **budget))
            for budget in ({"max_chars": 4000}, {"max_chars": 300}, {"max_tokens": 500})
        ]
    sizes = [len(source.markdown) for source in roomy.sources]
    assert 3000 < sum(sizes) <= 4000
    assert sizes[0] == pytest.approx(2 * sizes[3], rel=0.2)
    assert 0 < sum(len(source.markdown) for source in tight.sources) <= 300
    assert list(reasons(tight).values()) == ["over_budget"] * 3
    assert 0 < sum(count_tokens(source.markdown) for source in by_tokens.sources) <= 500


async def test_no_hits_is_an_answer_and_an_outage_is_a_failure(web):
    assert "found nothing" in (await web.acquire()).warnings[0]
    web.engine.serve("/search", status=500)
    assert (await web.acquire()).reason is Reason.SEARCH_UNAVAILABLE
