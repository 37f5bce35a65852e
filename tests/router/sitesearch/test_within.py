"""A search within a site that has no index: its links, its crawls, its cached pages and its own search."""

from dataclasses import replace

import anyio
import pytest
from pydantic import ValidationError

from tests.support import pages
from tests.support.jobs import path_of, serve_pages, serve_robots
from tests.support.logins import SECRET_TEXT, carried, keep_login, members_only
from tests.support.programs import wait_until
from tests.support.stack import open_test_stack, read
from tests.support.within import found, page, search
from webstack.core import job_index
from webstack.models.acquire import AcquireRequest
from webstack.models.crawl import CrawlRequest
from webstack.models.map import MapRequest
from webstack.models.search import SearchRequest
from webstack.read.target import parse_target
from webstack.sitesearch import crawls, walk
from webstack.sitesearch.site_query import SiteQuery

VARNISH = "Varnish the mast with three thin coats."


@pytest.fixture
def manual(site):
    site.serve("/", page("Port", links={"/m/": "Guide", "/shop": "Varnish for sale"}))
    site.serve("/shop", page("Varnish for sale", VARNISH))
    site.redirect("/m", "/m/")
    site.serve(
        "/m/", page("Guide", links={"boats.html": "Boats", "dues.html": "Harbour dues", "/shop": "Varnish"})
    )
    site.serve("/m/boats.html", page("Boats", links={"masts.html": "Masts"}))
    site.serve("/m/masts.html", page("Masts", VARNISH))
    site.serve("/m/dues.html", page("Harbour dues", "Dues are paid by the metre."))
    return site.url("/m/")


async def crawled(stack, url, **fields):
    job = await stack.crawl(CrawlRequest(url=url, **fields))
    with anyio.fail_after(60):
        while not (await stack.jobs.details(job.id)).job.status.is_over:  # noqa: ASYNC110
            await anyio.sleep(0.05)
    return job


@pytest.mark.parametrize(
    "typed", ["http://{}/m", " <http://{}/m/dues.html#x> ", "{}/m/", "http://{}/latest/"]
)
async def test_a_walk_finds_a_page_two_links_away_however_the_url_is_typed(stack, site, manual, typed):
    site.redirect("/latest/", "/m/")
    response = await search(stack, typed.format(site.address), "How do I varnish?")
    assert [(path_of(hit.url), hit.title) for hit in response.results] == [("/m/masts.html", "Masts")]
    assert response.results[0].snippet.startswith(VARNISH)
    assert (response.coverage.url, response.coverage.pages_known) == (manual, 4)
    assert not site.hits("/shop")


async def test_a_page_with_no_suffix_stands_for_its_folder_unless_it_has_pages_under_it(stack, site):
    site.serve("/wiki/Main", page("Main", links={"/wiki/Masts": "Masts"}))
    site.serve("/wiki/Masts", page("Masts", VARNISH))
    response = await search(stack, site.url("/wiki/Main"), "varnish")
    assert response.results[0].title == "Masts" and "the folder that holds it" in response.warnings[0]
    site.serve("/sitemap.xml", site.url("/wiki/Main/Oars"), content_type="text/plain")
    site.serve("/wiki/Main/Oars", page("Oars", VARNISH))
    assert await found(stack, site.url("/wiki/Main"), "varnish", fresh=True) == ["/wiki/Main/Oars"]


async def test_a_small_sites_lists_are_guessed_at_only_once_its_pages_lack_the_answer(stack, site, manual):
    site.serve("/sitemap.xml", site.url("/m/oars.html"), content_type="text/plain")
    site.serve("/m/oars.html", page("Oars", "Leather collars protect the oars."))
    response = await search(stack, manual, "harbour dues")
    assert response.results[0].title == "Harbour dues" and "may have more" in response.coverage.summary
    assert not [seen for seen in site.requests if "sitemap" in seen.path or "llms" in seen.path]
    assert await found(stack, manual, "leather collars") == ["/m/oars.html"]


async def test_a_paced_crawl_is_indexed_as_it_runs(site, monkeypatch):
    monkeypatch.setattr(job_index, "FROM_PAGES", 5)
    monkeypatch.setattr(job_index, "_ROUND_SECONDS", 0.01)
    monkeypatch.setattr(crawls, "_PAGES_IN_BATCH", 4)
    url = serve_pages(site, 10)
    site.serve("/p/2", page("Masts", VARNISH))
    reached, index_ahead = [], crawls.Crawls.index_ahead

    async def noting_how_far(*arguments):
        reached.append(await index_ahead(*arguments))
        return reached[-1]

    monkeypatch.setattr(crawls.Crawls, "index_ahead", noting_how_far)
    site.handle("/llms.txt", lambda last: wait_until(lambda: 8 in reached) and last.reply("", 404))
    async with open_test_stack(site, site_gap_seconds=0.001) as stack:
        await crawled(stack, url)
        indexed, page_notes = [], crawls.page_notes
        monkeypatch.setattr(crawls, "page_notes", lambda *a, **k: indexed.append(a[0]) or page_notes(*a, **k))
        response = await search(stack, url, "varnish")
    assert (response.results[0].title, response.coverage.pages_searched, len(indexed)) == ("Masts", 10, 2)


async def test_a_books_index_leads_straight_to_the_page(stack, site):
    site.serve("/", page("Book", links={f"/{n}": f"Chapter {n}" for n in range(150)} | {"/ix": "Index"}))
    site.serve(
        "/ix", '<dl><dt>mast</dt><dd><dl><dt>varnishing, <a href="/97#a">Chapter 97</a></dt></dl></dd></dl>'
    )
    site.serve("/97", page("Varnishing a mast", VARNISH))
    response = await search(stack, site.url(), "varnish mast", limit=1)
    assert response.results[0].url == site.url("/97")
    assert response.coverage.pages_known == 152 and "The site may have more" in response.coverage.summary
    assert len(site.requests) < 10


async def test_a_walk_with_no_answer_ends(stack, site, monkeypatch):
    monkeypatch.setattr(walk, "MAX_READS", 4)
    site.handle("*", lambda exchange: exchange.reply(page("On", links={f"{exchange.seen.path}x": "on"})))
    assert await found(stack, site.url("/"), "zebra") == []
    assert 3 <= len([seen for seen in site.requests if seen.path.endswith("x")]) <= 4


async def test_dead_forbidden_and_departed_pages_are_no_results(stack, site):
    serve_robots(site, "Disallow: /m/private")
    site.serve("/m/", page("Guide", links=dict.fromkeys(["gone", "private", "away", "old"], "Varnish")))
    site.redirect("/m/away", site.serve("/shop", page("Shop", VARNISH)))
    site.redirect("/m/old", site.serve("/m/new", page("Masts", VARNISH)))
    assert await found(stack, site.url("/m/"), "varnish") == ["/m/new"]
    assert not site.hits("/m/private")


@pytest.mark.parametrize(
    ("path", "reason"),
    [("/none/", "not_found"), ("/wall/", "blocked_cloudflare"), ("/members/", "login_required")],
)
async def test_a_site_that_cannot_be_read_is_a_failure_and_not_an_empty_list(stack, site, path, reason):
    site.serve("/wall/", pages.CHALLENGE)
    members_only(site, "/members/")
    assert (await search(stack, site.url(path), "checking sign in")).reason == reason


async def test_blackouts_and_private_addresses_are_refused(site, other):
    async with open_test_stack(site, blackout_sites=["closed.test"]) as stack:
        assert (await search(stack, "closed.test/docs", "x")).reason == "domain_blackout"
        assert (await search(stack, other.url(), "x")).reason == "private_address"
        assert (await search(stack, "file:///etc", "x")).reason == "invalid_url"
    assert other.requests == []


async def test_a_cached_page_is_found_until_it_is_purged(stack, site, manual):
    assert await found(stack, manual, "regatta") == []
    await read(stack, site.serve("/m/orphan", page("News", "The regatta is in June.")))
    assert await found(stack, manual, "regatta") == ["/m/orphan"]
    await stack.cache.purge()
    assert await found(stack, manual, "regatta") == []


async def test_a_whole_crawl_answers_alone_until_it_is_deleted(stack, site, manual):
    job = await crawled(stack, site.url(), store=False)
    site.requests.clear()
    response = await search(stack, manual, "varnish")
    assert [path_of(hit.url) for hit in response.results] == ["/m/masts.html"] and site.requests == []
    assert (
        response.coverage.summary == f"Searched the text of 4 of 4 known pages under {manual}, using a crawl."
    )
    await stack.jobs.delete(job.id)
    site.serve("/m/masts.html", status=404)
    assert await found(stack, manual, "varnish") == []


async def test_a_running_crawl_gives_what_it_has(stack, site, manual):
    job = await stack.crawl(CrawlRequest(url=manual, delay_seconds=60, store=False))
    with anyio.fail_after(60):
        while not (await stack.jobs.details(job.id)).job.pages:  # noqa: ASYNC110
            await anyio.sleep(0.05)
    response = await search(stack, manual, "varnish")
    assert response.results[0].title == "Masts" and {"crawl", "pages"} <= set(response.coverage.sources)


async def test_nothing_that_a_login_read_is_searched(stack, site):
    site.serve("/", page("Club", links={"/minutes": "Last meeting"}))
    minutes = members_only(site)
    await keep_login(stack, minutes)
    assert SECRET_TEXT in (await read(stack, minutes)).markdown
    await crawled(stack, site.url(), login=True)
    await stack.map(MapRequest(url=site.url(), login=True, query="dues"))
    site.requests.clear()
    assert await found(stack, site.url(), "harbour dues April minutes") == []
    assert (await stack.acquire(AcquireRequest(query="harbour dues April", within=site.url()))).sources == []
    assert carried(site) == []


@pytest.fixture
def wiki(site):
    link = '<link rel="search" type="application/opensearchdescription+xml" href="/open.xml">'
    site.serve("/", page("Wiki", links={"/about": "About"}, head=link))
    template = site.url("/find?q={searchTerms}&amp;page={startPage?}")
    site.serve(
        "/open.xml",
        '<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">'
        f'<Url type="text/html" template="{template}"/></OpenSearchDescription>',
        content_type="application/xml",
    )
    site.serve("/find", page("Results", links={"/find?q=varnish+%26+oil&page=2": "Next", "/p/7": "Masts"}))
    site.serve("/p/7", page("Masts", VARNISH))
    return site.url()


async def test_the_sites_own_search_sees_the_query_and_the_reply_says_so(stack, site, wiki):
    response = await search(stack, wiki, "What is varnish & oil?")
    assert [path_of(hit.url) for hit in response.results] == ["/p/7"]
    assert response.coverage.query_sent and "sent to the site's own search" in response.warnings[0]
    assert [seen.target for seen in site.hits("/find")] == ["/find?q=varnish%20oil&page=1"]


async def test_the_sites_own_search_is_not_asked_against_robots(stack, site, wiki):
    serve_robots(site, "Disallow: /find")
    response = await search(stack, wiki, "varnish")
    assert not response.coverage.query_sent and not site.hits("/find") and response.warnings == []


async def test_acquire_cites_the_best_page_and_reads_none_twice(stack, site, manual):
    response = await stack.acquire(AcquireRequest(query="coats of varnish", within=manual, fresh=True))
    (source,) = response.sources
    assert (source.number, source.url) == (1, site.url("/m/masts.html")) and VARNISH in source.markdown
    assert response.coverage.pages_searched == 4 and len(site.hits("/m/masts.html")) == 1


async def test_acquire_answers_by_its_deadline_when_a_page_hangs(stack, site, manual):
    await search(stack, manual, "varnish")
    site.serve("/m/dues.html", page("Dues"), delay=30)
    response = await stack.acquire(
        AcquireRequest(query="varnish", within=manual, fresh=True, deadline_seconds=2)
    )
    assert [source.title for source in response.sources] == ["Masts"]


async def test_questions_that_come_together_share_one_survey(stack, site, manual):
    async with anyio.create_task_group() as group:
        for query in ("varnish", "oars", "anchors"):
            group.start_soon(found, stack, manual, query)
    assert len(site.hits("/m/llms.txt")) == len(site.hits("/m/masts.html")) == 1


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Die Masten werden mit drei dünnen Schichten lackiert.", "Wie viele Schicht sind dunn?"),
        ("Мачту покрывают лаком в три слоя.", "чем покрывать мачты"),
        ("桅杆需要涂三层清漆。", "如何涂清漆"),
        ("Call setVarnishCoats(3) first.", "set_varnish_coats"),
    ],
)
async def test_other_languages_and_identifiers(stack, site, manual, text, query):
    site.serve("/m/masts.html", page("Masts", text))
    assert (await found(stack, manual, query))[0] == "/m/masts.html"


class LikesDues:
    """Stands in for a model."""

    def score(self, query, texts):
        return [float("metre" in text) - len(text) / 1e6 for text in texts]


async def test_a_model_reorders_only_in_a_language_that_it_knows(stack, site):
    names = ["b", "c", "e", "d"]
    site.serve("/", page("Port", links=dict.fromkeys(names, "More")))
    for at, name in enumerate(names):
        site.serve(f"/{name}", page(name, "Varnish лак. " * (7 - 2 * at) + "By the metre." * (name == "d")))
        await read(stack, site.url(f"/{name}"))
    finder = stack.services.get().site_searcher.finder.get()

    async def last(finder, query):
        hits = (await finder.find(parse_target(site.url()), SiteQuery(query, 4, False, bool), 10)).hits
        return hits[-1].title

    assert await last(finder, "varnish") == "d"
    assert await last(replace(finder, reranker=LikesDues()), "varnish") != "d"
    assert await last(replace(finder, reranker=LikesDues()), "лак") == "d"
    assert await last(replace(finder, reranker=LikesDues(), is_multilingual=True), "лак") != "d"


async def test_filters_apply_or_are_said_not_to(stack, site, manual):
    response = await search(stack, site.url(), "varnish", exclude_sites="127.0.0.1/shop", recency="day")
    assert [path_of(hit.url) for hit in response.results] == ["/m/masts.html"]
    assert response.warnings == ["A search within a site ignores recency."]


def test_within_can_stand_in_the_query():
    request = SearchRequest(query="task within:docs.python.org/3/ groups")
    assert (request.query, request.within) == ("task groups", "docs.python.org/3/")
    assert SearchRequest(query="css within:hover", within=" ").within is None
    with pytest.raises(ValidationError, match="takes no engines"):
        SearchRequest(query="x", within="example.com", engines="brave")


@pytest.mark.parametrize(
    "fields",
    [
        {"query": "oars", "within": "example.com/m/*"},
        {"query": "oars", "within": " site:example.com/m/** "},
        {"query": "oars (within:example.com/m/)"},
        {"query": 'within:"example.com/m/", oars'},
        {"query": "oars within:example.com/m/*?"},
    ],
)
def test_patterns_and_punctuation_are_no_part_of_the_folder(fields):
    request = SearchRequest(**fields)
    assert request.within == "example.com/m/" and "oars" in request.query and "example" not in request.query


async def test_pages_that_the_site_withholds_are_owned_up_to(stack, site, manual):
    site.serve("/m/dues.html", "Broken", status=500)
    site.serve("/m/masts.html", "Gone", status=404)
    response = await search(stack, manual, "harbour dues")
    assert response.warnings == ["1 of the likeliest pages could not be read (server_error)."]


async def test_a_crawls_failed_pages_count_as_known_but_its_dead_links_do_not(stack, site, manual):
    site.serve("/m/dues.html", "Forbidden", status=403)
    site.serve("/m/masts.html", "Gone", status=404)
    await crawled(stack, manual)
    coverage = (await search(stack, manual, "harbour dues")).coverage
    assert (coverage.pages_searched, coverage.pages_known) == (2, 3) and "could not read" in coverage.summary


async def test_a_page_that_needs_a_browser_is_not_passed_over_in_silence(stack, site, manual):
    site.serve("/m/dues.html", pages.SHELL)
    assert "could not be read (js_shell)" in (await search(stack, manual, "harbour dues")).warnings[0]
    await crawled(stack, manual)
    await stack.cache.purge()
    coverage = (await search(stack, manual, "harbour dues")).coverage
    assert (coverage.pages_searched, coverage.pages_known) == (3, 4)


@pytest.mark.parametrize("fields", [None, {}, {"sitemap": "skip"}], ids=["walk", "crawl", "skipped"])
async def test_a_sitemap_that_went_unread_is_asked_for_again(stack, site, manual, fields):
    serve_robots(site, f"Sitemap: {site.serve('/pages.xml', status=503)}")
    site.serve("/m/oars.html", page("Oars", "Leather collars protect the oars."))
    if fields is None:
        assert "sitemap file could not be read" in (await search(stack, manual, "oars")).warnings[0]
    else:
        await crawled(stack, manual, **fields)
    site.serve("/pages.xml", site.url("/m/oars.html"), content_type="text/plain")
    response = await search(stack, manual, "leather collars")
    assert ([hit.title for hit in response.results], response.warnings) == (["Oars"], [])


@pytest.mark.parametrize("path", ["/m/", "/llms.txt"])
async def test_links_that_must_not_be_stored_are_asked_for_again(stack, site, path):
    url = site.serve("/m/", page("Guide"))
    for name in ("oars", "masts"):
        link = site.serve(f"/m/{name}", page(name))
        body = f'<a href="{link}">{name}</a>' if path == "/m/" else f"# Port\n\n- [{name}]({link})"
        kind = "text/html" if path == "/m/" else "text/plain"
        site.serve(path, body, content_type=kind, headers={"Cache-Control": "no-store"})
        assert await found(stack, url, name) == [f"/m/{name}"]


async def test_a_question_on_another_subject_is_told_so(stack, manual):
    (warning,) = (await search(stack, manual, "varnish banana bread")).warnings
    assert "may not answer it" in warning


async def test_the_contents_of_other_languages_are_not_read(stack, site):
    site.serve("/en/", page("Guide", links={"toc": "Contents"}))
    site.serve("/en/toc", page("Contents", links={"masts": "Varnish", "/de/toc": "de"}))
    site.serve("/en/masts", page("Masts", VARNISH))
    assert (await found(stack, site.url("/en/"), "varnish"))[0] == "/en/masts" and not site.hits("/de/toc")
