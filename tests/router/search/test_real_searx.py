"""Against Debian's searx, whose engines are on loopback."""

from urllib.parse import parse_qs

import pytest

from tests.support.searx import real_searx
from tests.support.site import Site
from tests.support.stack import open_test_stack
from webstack.models.search import SearchRequest
from webstack_common.failures import Reason


@pytest.fixture(scope="module")
def peer(tmp_path_factory):
    def engine(exchange):
        form = parse_qs(exchange.seen.target.partition("?")[2])
        query, name = form["q"][0], form["name"][0]
        asked.append(query)
        items = [{"url": f"https://a.test/{n}", "title": f"Pool {n}", "snippet": "Crabs"} for n in (1, 2)]
        is_down = query == "boom" or (query.startswith("nothing") and name in query)
        exchange.reply({"items": [] if query.startswith("nothing") else items}, 500 if is_down else 200)

    asked, names, folder = [], ("alpha", "beta", "google cse"), tmp_path_factory.mktemp("searx")
    with Site() as site, real_searx(folder, site.handle("/engine", engine), names) as url:
        yield url, asked


@pytest.fixture
async def stack(peer):
    async with open_test_stack(searxng_url=peer[0]) as stack:
        yield stack


async def test_results_with_every_filter(stack):
    request = SearchRequest(query="tide", sites="a.test", recency="year", language="zh-Hant", region="hk")
    response = await stack.search(request)
    assert [(hit.title, hit.url) for hit in response.results] == [
        ("Pool 1", "https://a.test/1"),
        ("Pool 2", "https://a.test/2"),
    ]


@pytest.mark.parametrize("word", ["!al", "!!g", ":fr", "<3", "?general", "!general", "潮汐&a=b"])
async def test_a_command_word_is_searched_as_text(stack, peer, word):
    assert (await stack.search(SearchRequest(query=f"{word} tide {word}"))).results
    assert peer[1][-1].replace("'", "") == f"{word} tide {word}"


async def test_no_match_and_an_outage_differ(stack):
    assert (await stack.search(SearchRequest(query="nothing"))).results == []
    assert (await stack.search(SearchRequest(query="boom"))).reason is Reason.SEARCH_UNAVAILABLE


async def test_no_match_needs_enough_engines_to_say_so(stack):
    response = await stack.search(SearchRequest(query="nothing from beta"))
    assert response.results == [] and "beta" in response.warnings[0]
    failure = await stack.search(SearchRequest(query="nothing from alpha or beta"))
    assert failure.reason is Reason.SEARCH_UNAVAILABLE


async def test_health_reaches_no_engine(stack, peer):
    before = len(peer[1])
    assert [part.state for part in await stack.searcher.health()] == ["ok"]
    assert len(peer[1]) == before
