"""Through the real firecrawl-py."""

import time

import pytest
from firecrawl import Firecrawl
from firecrawl.v2.utils import error_handler as errors

from tests.support.pages import article


@pytest.fixture
def client(server):
    return Firecrawl(api_key=server.token, api_url=server.url)


def test_scrape_gives_the_page_and_its_metadata(client, web, pages):
    url = web.redirect("/to-shore", pages.rich)
    page = client.scrape(url, formats=["markdown", {"type": "links"}])
    assert "if tide < 2:\n    wade()" in page.markdown
    assert pages.long in page.links
    assert page.warning is None
    facts = page.metadata
    assert (facts.title, facts.source_url, facts.url, facts.status_code) == (
        "Field guide",
        url,
        pages.rich,
        200,
    )


def test_html_is_rebuilt_and_raw_html_is_left_out_with_a_warning(client, pages):
    page = client.scrape(pages.rich, formats=["html", "rawHtml"])
    assert "<strong>more</strong>" in page.html and "tide &lt; 2" in page.html
    assert (page.markdown, page.raw_html) == (None, None)
    assert "rebuilt" in page.warning and "rawHtml" in page.warning


def test_a_markdown_files_script_stays_text_in_html(client, web):
    url = web.serve("/notes.md", "# Notes\n\n<script>alert(1)</script>\n", content_type="text/markdown")
    assert "&lt;script&gt;" in client.scrape(url, formats=["html"]).html


def test_tags_choose_the_content(client, pages):
    assert client.scrape(pages.rich, include_tags=[".aside", "h2"]).markdown == "## Kit\n\nBring boots."
    assert "boots" not in client.scrape(pages.rich, exclude_tags=[".aside"]).markdown
    assert "Home" in client.scrape(pages.rich, only_main_content=False).markdown


def test_max_age_decides_whether_the_cache_will_do(client, web):
    url = web.serve("/aging", article("First"))
    assert client.scrape(url).metadata.cache_state == "miss"
    web.serve("/aging", article("Second"))
    assert client.scrape(url, max_age=3_600_000).metadata.title == "First"
    time.sleep(0.01)
    assert client.scrape(url, max_age=1).metadata.title == "Second"
    web.serve("/aging", article("Third"))
    assert client.scrape(url, max_age=0).metadata.title == "Third"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"formats": ["markdown", "summary"]}, "summary"),
        ({"formats": [{"type": "json", "prompt": "prices"}]}, "json"),
        ({"formats": ["rawHtml"]}, "rawHtml"),
        ({"headers": {"Cookie": "a=b"}}, "headers"),
        ({"lockdown": True}, "lockdown"),
    ],
)
def test_a_feature_that_we_lack_is_refused_by_name(client, pages, options, named):
    with pytest.raises(errors.BadRequestError, match=named):
        client.scrape(pages.rich, **options)


def test_an_ignored_option_is_named_in_the_warning(client, pages):
    warning = client.scrape(pages.rich, mobile=True, wait_for=500).warning
    assert all(name in warning for name in ("mobile", "waitFor"))


def test_a_page_is_kept_out_of_the_cache_on_request(client, web):
    url = web.serve("/unstored.txt", "Pools", content_type="text/plain")
    pages = [client.scrape(url, store_in_cache=store) for store in (False, True, True)]
    assert [(page.metadata.cache_state, page.warning) for page in pages] == [
        ("miss", None),
        ("miss", None),
        ("hit", None),
    ]


def test_failures_are_the_sdks_own_errors(client, server, pages, site):
    cases = [
        (pages.wall, errors.InternalServerError, "blocked_cloudflare"),
        (pages.teaser, errors.InternalServerError, "paywall"),
        (pages.gone, errors.FirecrawlError, "does not exist"),
        (site.url(), errors.WebsiteNotSupportedError, "private_address"),
        ("http://unknown.test/", errors.DNSResolutionError, "dns_fail"),
        ("ftp://unknown.test/", errors.BadRequestError, "invalid_url"),
    ]
    for url, error, words in cases:
        with pytest.raises(error, match=words):
            client.scrape(url)
    with pytest.raises(errors.RequestTimeoutError, match="longer timeout"):
        client.scrape(pages.hanging, timeout=300)
    with pytest.raises(errors.UnauthorizedError):
        Firecrawl(api_key="wrong", api_url=server.url).scrape(pages.rich)
    with pytest.raises(errors.BadRequestError, match="prompt"):
        client.start_crawl(pages.rich, prompt="only the docs")


def test_search_lists_hits_and_passes_its_filters_on(client, web, offer):
    query = offer("https://a.example/1", "https://b.example/2", "https://a.example/3", "https://a.example/4")
    found = client.search(query, limit=2, tbs="qdr:w", include_domains=["a.example"], sources=["web", "news"])
    assert [(hit.url, hit.title, hit.description) for hit in found.web] == [
        ("https://a.example/1", "Hit 1", "Snippet 1"),
        ("https://a.example/3", "Hit 3", "Snippet 3"),
    ]
    assert b"time_range=week" in web.hits("/search")[-1].body
    assert "news" in found.warning


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"sources": ["images"]}, "images"),
        ({"tbs": "cdr:1,cd_min:1/1/2020"}, "tbs"),
        ({"categories": ["pdf"]}, "categories"),
    ],
)
def test_a_search_that_we_cannot_filter_is_refused(client, options, named):
    with pytest.raises(errors.BadRequestError, match=named):
        client.search("tide", **options)


def test_search_reads_its_hits_and_a_wall_stays_a_bare_hit(client, pages, offer):
    found = client.search(offer(pages.rich, pages.wall), scrape_options={"formats": ["markdown"]})
    page, walled = found.web
    assert "Bring boots" in page.markdown
    assert (page.metadata.source_url, page.metadata.description) == (pages.rich, "Snippet 1")
    assert (walled.url, hasattr(walled, "markdown")) == (pages.wall, False)
    assert "Result 2 was not read. blocked_cloudflare" in found.warning


def test_a_hanging_engine_is_given_up_at_the_timeout(client, offer):
    with pytest.raises(errors.FirecrawlError, match="time"):
        client.search(offer("https://a.example/", delay=5), timeout=300)


def test_map_lists_the_site(client, pages):
    def urls(**options):
        return [link.url for link in client.map(pages.rich, **options).links]

    assert {pages.long, f"{pages.thin}?sort=1"} <= set(urls())
    assert f"{pages.thin}?sort=1" not in urls(ignore_query_parameters=True, sitemap="skip")
    assert urls(search="survey", limit=1) == [pages.long]
    assert urls(sitemap="only") == []
