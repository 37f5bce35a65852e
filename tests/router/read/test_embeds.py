"""Frames, embedded files and growing lists, as tier 1 meets them."""

import json

import pytest

from tests.support.documents import lines, pdf
from tests.support.renderer import ScriptedWorker
from tests.support.scripted_pages import PARAGRAPHS, article, fact, page
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.models.crawl import CrawlRequest
from webstack.models.map import MapRequest

REPORT = "The harbour report counts 412 vessels and says the north quay needs new piles by the spring."
ROWS = "".join(
    f"<li>Plot {number} lies east of the creek, and was last mown in June.</li>" for number in range(20)
)


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.serve("/robots.txt", "User-agent: *\nDisallow: /closed", content_type="text/plain")
        site.serve("/inner", page(article("inner") + '<p><a href="deeper">Deeper</a></p>'))
        site.serve("/menu", page('<a href="/inner">Marshes</a>'))
        site.serve(
            "/files/report.pdf",
            pdf(lines(40, 700, [REPORT[:50], REPORT[51:]])),
            content_type="application/pdf",
        )
        yield site


@pytest.fixture(scope="module")
async def stack(site):
    async with open_test_stack(site) as stack:
        yield stack


async def read_html(stack, site, html, query=""):
    return await read(stack, site.serve(f"/viewer-{len(site.routes)}", html) + query)


@pytest.mark.parametrize(
    ("html", "content"),
    [
        ('<frameset cols="20%,*"><frame src="/menu"><frame src="/inner"></frameset>', fact("inner")),
        (page('<h1>Survey</h1><iframe src="/inner" width="100%" height="900"></iframe>'), fact("inner")),
        (page('<embed src="/files/report.pdf" type="application/pdf">'), REPORT),
        (
            page('<h1>Report</h1><object data="/files/report.pdf"><embed src="/files/report.pdf"></object>'),
            REPORT,
        ),
        (page('<iframe src="/pdfjs/web/viewer.html?file=%2Ffiles%2Freport.pdf"></iframe>'), REPORT),
        (
            page(
                '<canvas></canvas><script src="/pdf.js"></script>',
                "pdfjsLib.getDocument('/files/report.pdf')",
            ),
            REPORT,
        ),
        (
            page('<div id="viewerContainer"><div class="pdfViewer"></div></div><script src="v.js"></script>'),
            REPORT,
        ),
    ],
)
async def test_a_wrapper_gives_its_content_with_no_browser(stack, site, html, content):
    source = await read_html(stack, site, html, "?file=/files/report.pdf")
    assert content in " ".join(source.markdown.split())
    assert (source.acceptance, source.warnings) == ("accepted", [])


async def test_a_wrapper_leads_nowhere_that_policy_forbids(stack, site):
    with Site() as unlisted:
        for url, reason in {
            site.url("/closed"): "robots_disallow",
            unlisted.url(): "private_address",
        }.items():
            source = await read_html(stack, site, f'<frameset><frame src="{url}"></frameset>')
            assert (source.error.reason, url in source.error.message) == (reason, True)
        assert (unlisted.connections, site.hits("/closed")) == (0, [])


async def test_frames_that_hold_each_other_come_to_an_end(stack, site):
    site.serve("/ping", '<frameset><frame src="/pong"></frameset>')
    source = await read(stack, site.serve("/pong", '<frameset><frame src="/ping"></frameset>'))
    assert source.error.reason == "empty_body"
    assert len(site.hits("/ping") + site.hits("/pong")) == 3


@pytest.mark.parametrize(
    ("inside", "acceptance", "named"),
    [
        ('<iframe src="/inner"></iframe>', "thin", "/inner"),
        ('<iframe src="https://www.youtube.com/embed/abc"></iframe>', "accepted", "youtube.com/embed/abc"),
        ('<video controls><source src="/tide.webm"></video>', "accepted", "/tide.webm"),
        ('<iframe src="/inner" width="300" height="250"></iframe>', "accepted", None),
        ('<iframe src="/inner" style="width: 0; height: 0"></iframe>', "accepted", None),
        ('<aside><iframe src="/inner"></iframe></aside>', "accepted", None),
        ('<iframe src="https://disqus.com/embed/comments/"></iframe>', "accepted", None),
    ],
)
async def test_what_an_article_embeds_is_named_unless_it_is_an_advert_or_a_widget(
    stack, site, inside, acceptance, named
):
    source = await read_html(stack, site, page(f"<main>{article('outer')}{inside}</main>"))
    assert (fact("outer") in source.markdown, source.acceptance) == (True, acceptance)
    assert [named in warning for warning in source.warnings] == ([True] if named else [])


@pytest.mark.parametrize(
    ("body", "script", "climbs"),
    [
        (f'<ul id="plots">{ROWS}</ul>', "onscroll = async () => plots.append(await more())", True),
        (f'<ul>{ROWS}</ul><div class="scroll-sentinel"></div>', "watch()", True),
        (f'{article("a")}<iframe src="/inner"></iframe>', "", True),
        (f'<ul id="plots">{ROWS}</ul>', "onscroll = () => bar.style.width = scrollY", False),
        (
            f'{article("a")}<aside><ul id="plots">{ROWS}</ul></aside>',
            "onscroll = () => plots.append(more())",
            False,
        ),
    ],
)
async def test_a_page_with_more_to_it_climbs_to_the_browser(site, body, script, climbs):
    with ScriptedWorker(page(article("rendered"))) as worker:
        async with open_test_stack(
            site, tiers="1,3", tier3_url=worker.url(""), worker_token="token"
        ) as stack:
            source = await read_html(stack, site, page(f"<main><h1>Plots</h1>{body}</main>", script))
    assert (fact("rendered") in source.markdown, source.warnings) == (climbs, [])


CARDS = "".join(
    f'<div class="card n{n} post-{n}"><b>Lot {n}</b> An oak chest, no. {n}</div>' for n in range(12)
)
ROW_DATA = json.dumps([f"An oak chest, no. {n}" for n in range(12)])
PADDING = "step();" * 9000
GROWS = "addEventListener('scroll', async () => document.querySelector('#lots').append(await more()))"


@pytest.mark.parametrize(
    ("after", "script", "goes_on"),
    [
        ("<div><button>Load more</button></div>", "", True),
        ('<p>12 of 80</p><a href="?page=2">Weitere Artikel laden</a>', "", True),
        ("<button>もっと見る</button>", "", True),
        ('<div class="lds-spinner" hidden></div>', "", True),
        ("<p>Loading…</p>", "", True),
        ('<div data-next-page="2"></div>', "", True),
        ("", GROWS, True),
        ('<svg class="animate-spin"></svg>', "", True),
        ('<button id="btn-more">Rādīt vairāk</button>', "", True),
        ("<button>Rādīt vairāk</button>", "go.onclick = async () => $('#lots').append(await fetch(2))", True),
        ("<p>Showing 1–12 of 1,310</p>", "", True),
        ("<p>Sie haben 12 von 80 Artikeln gesehen</p>", "", True),
        ("<p>全80件中 1〜12件</p>", "", True),
        ("<p>80 results</p>", "", True),
        (f"<script>data = {{rows: {ROW_DATA}, pageInfo: {{hasNextPage: true}}}}</script>", "", True),
        (f'<script type="application/json">{{"total": 80, "rows": {ROW_DATA}}}</script>', "", True),
        ('<div style="height:1px"></div>', "", True),
        pytest.param("", f"{PADDING}{GROWS};{PADDING}", True, id="bundle"),
        pytest.param("", f"$('#lots').show();{PADDING}{GROWS.replace('#lots', '#x')}", False, id="other"),
        ("<p>12 of 12 lots. Rated 4 of 5.</p>", "", False),
        (f'<script type="application/json">{{"total": 12, "rows": {ROW_DATA}}}</script>', "", False),
        ("<script>menu = {hasNextPage: true}</script>", "", False),
        ("", GROWS.replace("#lots", "#toasts"), False),
        ("", "lots.onclick = sort", False),
        ("<button disabled>Load more</button>", "", False),
        ('<a href="/about">See more</a><button>More info</button>', "", False),
        ('<div data-next-page=""></div>', "", False),
    ],
)
async def test_a_list_that_a_linked_script_grows_is_not_taken_for_whole(stack, site, after, script, goes_on):
    linked = site.serve("/app.js", script, content_type="text/javascript")
    body = f'<main><h1>Lots</h1><p>{PARAGRAPHS[0]}</p><div id="lots">{CARDS}</div>{after}</main>'
    source = await read_html(stack, site, page(f'{body}<script src="{linked}"></script>'))
    assert "no. 11" in source.markdown
    assert any(warning.startswith("A list") for warning in source.warnings) == goes_on


def growing_list(site, name, after=""):
    script = site.serve("/grow.js", GROWS, content_type="text/javascript")
    body = f'<main><h1>Lots {name}</h1><p>{PARAGRAPHS[0]}</p><div id="lots">{CARDS}</div>{after}</main>'
    return site.serve(f"/{name}", page(f'{body}<script src="{script}"></script>'))


async def crawled(stack, url):
    job = await stack.crawl(CrawlRequest(url=url, sitemap="skip"))
    return (await stack.jobs.collect(job.id, 60)).pages


@pytest.mark.parametrize(
    "visit", [lambda stack, url: stack.map(MapRequest(url=url, source="spider")), crawled]
)
async def test_a_map_or_crawl_leaves_no_first_rows_in_the_cache_to_stand_for_a_list(visit):
    with Site() as site, ScriptedWorker(page(article("whole"))) as browser:
        url = growing_list(site, "")
        async with open_test_stack(site, tiers="1,3", tier3_url=browser.url(""), worker_token="x") as stack:
            await visit(stack, url)
            assert (await read(stack, url)).tier == "crawl4ai"


async def test_a_crawl_marks_a_growing_list_as_a_part_and_gets_its_script_once():
    with Site() as site:
        url, _ = growing_list(site, "", '<a href="/b">North</a>'), growing_list(site, "b")
        async with open_test_stack(site) as stack:
            pages = await crawled(stack, url)
    assert ([each.acceptance for each in pages], len(site.hits("/grow.js"))) == (["partial"] * 2, 1)
