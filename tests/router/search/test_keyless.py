"""The real ddgs, with its sites' answers given in place of its HTTP client's."""

import threading
from types import SimpleNamespace
from urllib.parse import urlsplit

import anyio
import pytest
from ddgs.engines import ENGINES
from ddgs.exceptions import TimeoutException
from ddgs.http_client import HttpClient

from webstack.models.search import SearchRequest
from webstack_common.failures import Reason

DUCKDUCKGO, STARTPAGE, YAHOO = "html.duckduckgo.com", "www.startpage.com", "search.yahoo.com"
RESULTS = '<div class="body"><h2>Tide pools</h2><a href="https://a.test/?utm_source=x">Limpets</a></div>'
ARTICLE = '["tide", ["Tide"], [""], ["https://en.wikipedia.org/wiki/Tide"]]'
EXTRACT = '{"query": {"pages": {"1": {"extract": "Tides are the rise and fall of the sea."}}}}'


class Sites:
    """The search sites refuse, but for DuckDuckGo. Wikipedia always has an article."""

    def __init__(self):
        self.asked = {}
        self.duckduckgo = lambda: (200, RESULTS)

    def request(self, method, url, params=None, **_):
        host = urlsplit(url).hostname
        self.asked[host] = params
        if host.endswith("wikipedia.org"):
            status, text = 200, ARTICLE if "opensearch" in url else EXTRACT
        else:
            status, text = self.duckduckgo() if host == DUCKDUCKGO else (403, "<p>Refused</p>")
        return SimpleNamespace(status_code=status, text=text)


@pytest.fixture(autouse=True)
def sites(monkeypatch):
    sites = Sites()
    monkeypatch.setattr(HttpClient, "request", sites.request)
    return sites


async def test_it_finds_pages_and_health_asks_no_site(open_search, sites):
    async with open_search("keyless") as stack:
        assert [part.state for part in await stack.searcher.health()] == ["idle"]
        assert not sites.asked
        response = await stack.search(SearchRequest(query="!w tide"))
    assert [(hit.url, hit.snippet) for hit in response.results] == [("https://a.test/", "Limpets")]
    assert sites.asked[DUCKDUCKGO]["q"] == "'!w' tide"


@pytest.mark.parametrize(
    ("filters", "region", "timelimit", "warnings"),
    [
        ({"language": "de"}, "de-de", None, 0),
        ({"language": "uk"}, "ua-uk", None, 0),
        ({"region": "GB"}, "uk-en", None, 0),
        ({"language": "fr_CA"}, "ca-fr", None, 0),
        ({"recency": "day"}, "us-en", "d", 0),
        ({"language": "eo"}, "us-en", None, 1),
    ],
)
async def test_filters_go_only_to_sites_that_honour_them(
    open_search, sites, filters, region, timelimit, warnings
):
    async with open_search("keyless") as stack:
        response = await stack.search(SearchRequest(query="tide", **filters))
    sent = sites.asked[DUCKDUCKGO]
    assert (sent["l"], sent.get("df"), len(response.warnings)) == (region, timelimit, warnings)
    assert timelimit or YAHOO not in sites.asked


def time_out():
    raise TimeoutException("https://x.test/?q=tide timed out")


@pytest.mark.parametrize("answer", [lambda: (202, "<p>Prove that you are human</p>"), time_out])
async def test_a_block_is_an_outage_and_no_encyclopedia_hides_it(open_search, sites, answer):
    sites.duckduckgo = answer
    async with open_search("keyless") as stack:
        failure = await stack.search(SearchRequest(query="tide"))
    assert failure.reason is Reason.SEARCH_UNAVAILABLE
    assert "WEBSTACK_SEARXNG_URL" in failure.message
    assert "tide" not in failure.message
    assert sites.asked.keys() == {DUCKDUCKGO, STARTPAGE, YAHOO}


async def test_a_ddgs_without_our_engines_is_not_left_to_choose(open_search, sites, monkeypatch):
    for name in ("duckduckgo", "startpage", "yahoo"):
        monkeypatch.delitem(ENGINES["text"], name)
    async with open_search("keyless") as stack:
        failure = await stack.search(SearchRequest(query="tide"))
    assert (failure.reason, sites.asked) == (Reason.SEARCH_UNAVAILABLE, {})


async def test_a_call_that_hangs_is_left_behind(open_search, sites):
    done = threading.Event()
    sites.duckduckgo = lambda: done.wait(60) and (403, "")
    try:
        async with open_search("keyless,brave") as stack:
            with anyio.fail_after(2):
                assert (await stack.search(SearchRequest(query="tide"))).engine == "brave"
    finally:
        done.set()
        # ddgs's threads must end while its client is still replaced.
        for thread in threading.enumerate():
            if thread.name.startswith("DDGS"):
                thread.join(60)
