"""Through the real tavily-python."""

import pytest
from tavily import TavilyClient, errors

from tests.support.shore import LAST_WORDS


@pytest.fixture
def client(server):
    with TavilyClient(api_key=server.token, api_base_url=f"{server.url}/tavily") as client:
        yield client


def test_search_lists_hits_and_passes_its_filters_on(client, web, offer):
    query = offer(*(f"https://{'ab'[n == 0]}.example/{n}" for n in range(8)))
    found = client.search(query, exclude_domains=["b.example"], time_range="m", topic="general")
    assert [hit["url"] for hit in found["results"]] == [f"https://a.example/{n}" for n in range(1, 6)]
    assert (found["results"][0]["title"], found["results"][0]["content"]) == ("Hit 2", "Snippet 2")
    assert [hit["score"] for hit in found["results"]] == [1, 0.9, 0.8, 0.7, 0.6]
    assert b"time_range=month" in web.hits("/search")[-1].body
    assert "warnings" not in found


def test_search_warns_of_what_it_ignores(client):
    found = client.search("tide pools", include_answer="basic", topic="news", include_images=False)
    assert found["answer"] is None
    assert found["warnings"] == ["Web Stack ignores include_answer.", "Web Stack ignores topic."]


def test_search_adds_the_pages_that_can_be_read(client, pages, offer):
    found = client.search(offer(pages.long, pages.teaser), include_raw_content=True, search_depth="advanced")
    page, teaser = found["results"]
    assert LAST_WORDS in page["raw_content"]
    assert teaser["raw_content"] is None
    assert "Result 2 was not read. paywall" in found["warnings"][0]


def test_extract_echoes_each_url_as_a_result_or_a_failure(client, web, pages):
    moved = web.redirect("/moved-shore", pages.rich)
    answer = client.extract([pages.wall, moved, "not a url"])
    assert [(page["url"], page["title"]) for page in answer["results"]] == [(moved, "Field guide")]
    assert [(page["url"], page["error"].partition(":")[0]) for page in answer["failed_results"]] == [
        (pages.wall, "blocked_cloudflare"),
        ("not a url", "invalid_url"),
    ]


def test_a_hanging_page_fails_alone(client, server, pages):
    client.extract(pages.rich)
    answer = server.http.post(
        "/tavily/extract", json={"urls": [pages.hanging, pages.rich], "timeout": 1}
    ).json()
    assert [page["url"] for page in answer["results"]] == [pages.rich]
    assert "deadline_exceeded" in answer["failed_results"][0]["error"]


def test_text_has_no_markup_and_keeps_code(client, pages):
    text = client.extract(pages.rich, format="text")["results"][0]["raw_content"]
    assert "See the survey and a stub for more.\n\nKit\n\nif tide < 2:\n    wade()\n\nBring boots." in text


def test_a_query_gives_passages_or_says_that_there_are_none(client, pages):
    answer = client.extract([pages.long, pages.rich], query="blenny", chunks_per_source=1)
    (page,), (failed,) = answer["results"], answer["failed_results"]
    assert LAST_WORDS in page["raw_content"] and len(page["raw_content"]) <= 500
    assert "matches the query" in failed["error"]


def test_map_lists_the_site(client, pages):
    found = client.map(pages.rich, max_depth=2)
    assert found["base_url"] == pages.rich and pages.long in found["results"]
    assert "max_depth" in found["warnings"][0]


def test_failures_are_the_sdks_own_errors(client, server, pages, site):
    cases = [
        (lambda: client.search("tide", start_date="2020-01-01"), errors.BadRequestError, "start_date"),
        (lambda: client.search("tide", language="klingon!"), errors.BadRequestError, "language"),
        (lambda: client.map(pages.rich, select_paths=["(a"]), errors.BadRequestError, "select_paths"),
        (lambda: client.map("http://unknown.test/"), errors.BadRequestError, "dns_fail"),
        (lambda: client.map(site.url()), errors.ForbiddenError, "private_address"),
        (lambda: client.crawl(site.url()), errors.ForbiddenError, "private_address"),
    ]
    for call, error, words in cases:
        with pytest.raises(error, match=words):
            call()
    with pytest.raises(errors.InvalidAPIKeyError, match="bad_token"):
        TavilyClient(api_key="wrong", api_base_url=f"{server.url}/tavily").search("tide")
