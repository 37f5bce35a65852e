"""Pages whose meaning hangs on a linked style sheet."""

import pytest

from tests.support.logins import keep_login
from tests.support.renderer import ScriptedWorker
from tests.support.scripted_pages import article, fact, page
from tests.support.site import Site
from tests.support.stack import open_test_stack, read

PRICES = '<p><span class="k1">€ 48,00</span> <span class="k2">€ 39,00</span></p>'
STRIKES = ".k1 { text-decoration: line-through }"


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.serve("/robots.txt", "User-agent: *\nDisallow: /closed", content_type="text/plain")
        yield site


@pytest.fixture(scope="module")
async def stack(site):
    async with open_test_stack(site) as stack:
        yield stack


def sheet(site, css, **answer):
    return site.serve(f"/{len(site.routes)}.css", css, content_type="text/css", **answer)


def linking(site, url, inside):
    link = f'<link rel="stylesheet" href="{url}">'
    return site.serve(
        f"/{len(site.routes)}", page(f"{link}<main><h1>Chest</h1>{inside}{article('a')}</main>")
    )


@pytest.mark.parametrize(
    ("inside", "css", "shown", "unseen"),
    [
        (PRICES, STRIKES, "~~€ 48,00~~ € 39,00", "~~€ 39"),
        (
            "<p><b class='p q'>1 299 kr</b> <b class=p>1 499 kr</b></p>",
            ".p{text-decoration:line-through}.p.q{text-decoration:none}",
            "~~1 499 kr~~",
            "~~1 299",
        ),
        ("<p><span class=k1>$49</span> a head <span class=k2>Free</span>", STRIKES, "~~$49~~", "~~Free"),
        ("<p>It held 10<span class=u>8</span> cells.", ".u{vertical-align:super}", "10^8", "108"),
        ("<p>Sets: <span class=s>21</span><span class=s>15</span>", ".s{margin:0 4px}", "21 15", "2115"),
        ("<p class=a>In stock</p><p class=b>Sold out</p>", ".b{display:none}", "In stock", "Sold out"),
        (
            "<div data-open=no><p class=door-open>Walk in</p><p class=door-closed>Ring first</p></div>",
            "[data-open=no] .door-open{display:none}",
            "Ring first",
            "Walk in",
        ),
        (
            "<p class=s>Ships in 5 days</p><p class=w>Ships in 2 days</p>",
            ".s{display:block}.w{display:none}@media (min-width:48em){.s{display:none}.w{display:block}}",
            "2 days",
            "5 days",
        ),
        (
            "<ol><li>Oil the hinges every year<li>Wax the lid twice</ol><p>Do item (b) in spring.</p>",
            "main ol{list-style:lower-alpha}",
            "b. Wax",
            "2. Wax",
        ),
    ],
)
async def test_a_sheet_is_applied_where_the_text_gives_cause(stack, site, inside, css, shown, unseen):
    source = await read(stack, linking(site, sheet(site, css), inside))
    assert (shown in source.markdown, unseen in source.markdown) == (True, False)
    assert (source.acceptance, source.warnings) == ("accepted", [])


async def test_an_ordinary_page_costs_no_download_and_a_sites_pages_share_one(stack, site):
    url = sheet(site, f'@import url("{sheet(site, STRIKES)}");')
    path = url.removeprefix(site.url(""))
    await read(stack, linking(site, url, "<p>From $5 to $9, or <s>$12</s> $10.</p>"))
    assert site.hits(path) == []
    for _ in range(2):
        assert "~~€ 48,00~~" in (await read(stack, linking(site, url, PRICES))).markdown
    assert len(site.hits(path)) == 1
    await read(stack, linking(site, url, PRICES), fresh=True)
    assert len(site.hits(path)) == 2


async def test_a_sheet_that_cannot_be_had_leaves_the_page_with_a_warning(stack, site):
    with Site() as unlisted:
        for url in (site.url("/closed/a.css"), unlisted.url("/a.css"), sheet(site, "", status=403)):
            source = await read(stack, linking(site, url, PRICES))
            assert fact("a") in source.markdown
            assert ["two prices" in warning for warning in source.warnings] == [True]
        assert (unlisted.connections, site.hits("/closed/a.css")) == (0, [])


async def test_a_redirect_an_import_or_a_size_gets_no_sheet_past_policy(stack, site):
    with Site() as unlisted:
        for url in (
            site.redirect("/moved.css", unlisted.url("/a.css")),
            site.redirect("/shut.css", "/closed/b.css"),
            sheet(site, f'@import "{unlisted.url("/a.css")}";{STRIKES}'),
            sheet(site, STRIKES + " " * 2**20),
        ):
            source = await read(stack, linking(site, url, PRICES))
            assert ["two prices" in warning for warning in source.warnings] == [True]
        assert (unlisted.connections, site.hits("/closed/b.css")) == (0, [])


async def test_a_sheet_that_stalls_does_not_cost_the_page(stack, site):
    source = await read(stack, linking(site, sheet(site, STRIKES, delay=60), PRICES), deadline_seconds=3)
    assert (fact("a") in source.markdown, len(source.warnings)) == (True, 1)


async def test_no_login_goes_to_a_sheet(site):
    with Site() as other:
        async with open_test_stack(site, other) as stack:
            await keep_login(stack, site.url())
            source = await read(stack, linking(site, sheet(other, STRIKES), PRICES))
        assert (source.used_login, "~~€ 48,00~~" in source.markdown) == (True, True)
        assert [seen.headers["Cookie"] for seen in other.requests] == [None, None]


async def test_a_sheet_that_does_not_exist_changes_nothing(stack, site):
    source = await read(stack, linking(site, sheet(site, STRIKES, status=404), PRICES))
    assert ("€ 48,00 € 39,00" in source.markdown, source.warnings) == (True, [])


async def test_a_sheet_that_hides_the_page_until_it_has_loaded_does_not_lose_it(stack, site):
    url = sheet(site, ".late{display:none}")
    inside = f"<link rel=stylesheet href={url}><h1>Chest</h1>{PRICES}<div class=late>{article('a')}</div>"
    assert fact("a") in (await read(stack, site.serve("/late", page(inside)))).markdown


async def test_a_browser_is_asked_when_the_sheet_is_refused(site):
    with ScriptedWorker(page(article("rendered"))) as worker:
        settings = {"tiers": "1,3", "tier3_url": worker.url(""), "worker_token": "token"}
        async with open_test_stack(site, **settings) as stack:
            source = await read(stack, linking(site, sheet(site, "", status=403), PRICES))
    assert (fact("rendered") in source.markdown, source.warnings) == (True, [])
