import anyio
import pytest

from tests.support.programs import free_port
from webstack.models.search import SearchRequest
from webstack.search import searcher
from webstack_common.failures import Failure, Reason


async def search(stack, query="tide", **fields):
    return await stack.search(SearchRequest(query=query, **fields))


def urls(response):
    return [hit.url for hit in response.results]


async def test_searxng_answers_and_brave_is_spared(open_search, searxng, brave):
    async with open_search() as stack:
        response = await search(stack)
    assert (response.engine, response.warnings, brave.requests) == ("searxng", [], [])
    assert [(hit.title, hit.url.partition("18080")[2]) for hit in response.results] == [
        ("Tide pools", "/article"),
        ("Rendered page a", "/js?from=a"),
        ("Rendered page b", "/js?from=b"),
    ]
    assert response.results[0].snippet == "Anemones, limpets & crabs."
    assert [(seen.method, seen.target) for seen in searxng.requests] == [("POST", "/search")]


async def test_hits_are_ranked_and_each_page_stands_once(open_search, searxng):
    searxng.offer(
        {"url": "https://b.test/", "score": 0.1},
        {"url": "https://a.test/x?b=2&a=1", "score": 9, "content": None},
        {"url": "http://www.a.test/x?a=1&b=2&utm_source=feed#top", "publishedDate": "2026-05-01T00:00:00"},
        "javascript:alert(1)",
        "mailto:someone@a.test",
        {"url": None},
    )
    async with open_search() as stack:
        response = await search(stack)
    assert urls(response) == ["https://a.test/x?b=2&a=1", "https://b.test/"]
    assert (response.results[0].snippet, response.results[0].published) == (
        "Snippet 3",
        "2026-05-01T00:00:00",
    )


async def test_one_odd_result_does_not_spoil_the_list(open_search, searxng):
    searxng.offer({"url": "https://a.test/", "content": "Cut \ud83d"}, {"url": ["odd"]}, "https://b.test/")
    async with open_search("searxng") as stack:
        assert [hit.snippet for hit in (await search(stack)).results] == ["Cut", "Snippet 3"]


async def test_snippets_lose_markup_and_keep_code(open_search, searxng):
    content = 'A <span class="hit">std::vector<int></span> if a < b,<br>or &lt;div&gt; <img src=x>'
    searxng.offer({"url": "https://a.test/", "content": content})
    async with open_search() as stack:
        assert (await search(stack)).results[0].snippet == "A std::vector<int> if a < b, or <div>"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("all-engines-down", "HTTP error"),
        ("suspended", "Suspended"),
        ("timeout", "timeout"),
        ("engine-429", "too many requests"),
        ("json-format-off", "search.formats"),
        ("limiter-plain-client", "server.limiter"),
        ("bad-param", "HTTP 400"),
    ],
)
async def test_an_outage_is_named_and_never_cached(open_search, searxng, name, cause):
    searxng.replay(name)
    async with open_search("searxng") as stack:
        failure = await search(stack)
        searxng.replay("results")
        assert (await search(stack)).results
    assert failure.reason is Reason.SEARCH_UNAVAILABLE
    assert cause in failure.message


@pytest.mark.parametrize(("name", "warnings"), [("all-engines-down", 1), ("empty", 0)])
async def test_brave_steps_in_when_searxng_is_down_or_empty(open_search, searxng, name, warnings):
    searxng.replay(name)
    async with open_search() as stack:
        response = await search(stack)
    assert (response.engine, urls(response)) == ("brave", ["https://brave.test/one"])
    assert len(response.warnings) == warnings


async def test_an_empty_answer_is_no_error_and_is_not_cached(open_search, searxng):
    searxng.replay("empty")
    async with open_search("searxng") as stack:
        responses = [await search(stack), await search(stack)]
    assert [(r.results, r.from_cache) for r in responses] == [([], False)] * 2
    assert len(searxng.forms) == 2


async def test_some_failed_engines_give_a_warning(open_search, searxng):
    searxng.replay("one-engine-down")
    async with open_search() as stack:
        response = await search(stack)
    assert len(response.results) == 2
    assert "beta: HTTP error" in response.warnings[0]


@pytest.mark.parametrize(
    ("answered", "hit_by", "is_outage"),
    [
        (["google cse", "mojeek"], None, False),
        (["mojeek"], None, True),
        (["wikipedia", "wikidata"], None, True),
        (["wikipedia"], "wikipedia", True),
        (["mojeek"], "mojeek", False),
    ],
)
async def test_only_web_engines_outweigh_suspended_ones(open_search, searxng, answered, hit_by, is_outage):
    answer = searxng.found(*[{"url": "https://a.test/", "engines": [hit_by]}] if hit_by else [])
    answer["body"]["unresponsive_engines"] = [[name, "Suspended: CAPTCHA"] for name in ("brave", "startpage")]
    searxng.answer_with(lambda form: answer | {"answered": answered})
    async with open_search("searxng") as stack:
        outcome = await search(stack)
    assert isinstance(outcome, Failure) == is_outage
    assert "brave: Suspended" in (outcome.message if is_outage else outcome.warnings[0])


async def test_an_engine_that_hangs_leaves_time_for_the_fallback(open_search, searxng):
    searxng.replay("results", delay=60)
    async with open_search() as stack:
        with anyio.fail_after(3):
            response = await search(stack)
    assert response.engine == "brave"
    assert "in time" in response.warnings[0]


async def test_a_search_has_its_own_deadline(open_search, searxng, monkeypatch):
    monkeypatch.setattr(searcher, "DEADLINE_SECONDS", 0.2)
    searxng.replay("results", delay=60)
    async with open_search("searxng") as stack:
        assert (await search(stack)).reason is Reason.SEARCH_UNAVAILABLE


async def test_a_redirect_is_not_followed(open_search, searxng, site):
    searxng.redirect("/search", site.url("/elsewhere"))
    async with open_search("searxng") as stack:
        assert (await search(stack)).reason is Reason.SEARCH_UNAVAILABLE
    assert site.connections == 0


async def test_the_cache_serves_any_limit_but_no_other_filter(open_search, searxng):
    async with open_search() as stack:
        first, second = await search(stack, limit=1), await search(stack, limit=3)
        others = [await search(stack, fresh=True), await search(stack, language="fr")]
    assert (len(first.results), len(second.results), second.from_cache) == (1, 3, True)
    assert [response.from_cache for response in (first, *others)] == [False] * 3
    assert len(searxng.forms) == 3


async def test_equal_searches_at_once_ask_once(open_search, searxng):
    searxng.replay("results", delay=0.1)
    async with open_search() as stack, anyio.create_task_group() as group:
        for _ in range(5):
            group.start_soon(search, stack)
    assert len(searxng.forms) == 1


async def test_site_filters_hold_even_if_the_engine_ignores_them(open_search, searxng):
    wanted = ["https://docs.a.test/x", "https://b.test/docs", "https://b.test/docs/y"]
    unwanted = ["https://nota.test/", "https://old.a.test/", "https://b.test/docs2", "https://dark.a.test/"]
    searxng.offer(*unwanted, *wanted)
    async with open_search("searxng", blackout_sites="dark.a.test") as stack:
        response = await search(stack, sites="a.test, b.test/docs", exclude_sites="old.a.test")
        nothing = await search(stack, sites="c.test")
    assert urls(response) == wanted
    assert searxng.forms[0]["q"] == "tide site:a.test OR site:b.test/docs -site:old.a.test"
    assert nothing.results == []
    assert "removed every result" in nothing.warnings[0]


async def test_filters_reach_searxng_or_give_a_warning(open_search, searxng):
    async with open_search() as stack:
        assert (await search(stack, recency="week", language="pt", region="br")).warnings == []
        assert "region was ignored" in (await search(stack, region="br")).warnings[0]
    sent = [(form["language"], form.get("time_range")) for form in searxng.forms]
    assert sent == [("pt-BR", "week"), ("all", None)]


async def test_a_query_that_an_answerer_swallows_is_searched(open_search, searxng):
    def answer(form):
        if form["q"].startswith("min "):
            swallowed = searxng.found()
            swallowed["body"]["answers"] = [{"answer": "min(1, 2) = 1"}]
            return swallowed
        return searxng.found("https://a.test/")

    searxng.answer_with(answer)
    async with open_search("searxng") as stack:
        assert urls(await search(stack, "min 1 2")) == ["https://a.test/"]


async def test_a_large_limit_reads_later_pages_and_tells_when_one_fails(open_search, searxng):
    def answer(form):
        page = int(form["pageno"])
        found = searxng.found(*(f"https://a.test/{page}-{n}" for n in range(20)))
        return found if page < 3 else found | {"status": 500}

    searxng.answer_with(answer)
    async with open_search() as stack:
        whole, short = await search(stack, limit=30), await search(stack, limit=60)
    assert (len(whole.results), whole.warnings) == (30, [])
    assert len(short.results) == 40
    assert "later pages" in short.warnings[0]


async def test_several_engines_are_interleaved(open_search, searxng, brave):
    searxng.offer("https://a.test/1", "https://both.test/", "https://a.test/3")
    brave.offer("https://both.test/", "https://b.test/2")
    async with open_search() as stack:
        response = await search(stack, engines="searxng,brave")
        refusal = await search(stack, engines="keyless")
    assert response.engine == "searxng+brave"
    assert urls(response) == [
        "https://a.test/1",
        "https://both.test/",
        "https://b.test/2",
        "https://a.test/3",
    ]
    assert refusal.reason is Reason.INVALID_REQUEST


async def test_a_list_that_lacks_a_chosen_engine_warns_and_is_not_cached(open_search, brave, monkeypatch):
    monkeypatch.setattr("webstack.search.brave.GAP_SECONDS", 0)
    brave.script(brave.error(500, "INTERNAL"))
    async with open_search() as stack:
        responses = [await search(stack, engines="searxng,brave") for _ in range(2)]
    assert [(r.engine, len(r.warnings), r.from_cache) for r in responses] == [("searxng", 1, False)] * 2


async def test_health_names_the_fix_and_sends_no_query(open_search, searxng, brave):
    async with open_search() as stack:
        assert [part.state for part in await stack.searcher.health()] == ["ok", "idle"]
        searxng.replay("json-format-off")
        assert "search.formats" in (await stack.searcher.health())[0].fix
        assert (searxng.forms, brave.requests) == ([], [])
        searxng.replay("suspended")
        await search(stack)
        assert [part.state for part in await stack.searcher.health()] == ["degraded", "ok"]
    async with open_search(searxng_url=f"http://127.0.0.1:{free_port()}") as stack:
        assert "WEBSTACK_SEARXNG_URL" in (await stack.searcher.health())[0].fix
