import pytest

from tests.support.pages import CHALLENGE, LOGIN, PARAGRAPHS, SHELL, article
from tests.support.renderer import ScriptedWorker
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack_common.failures import Failure, Reason

DOWN = Failure(Reason.BROWSER_UNAVAILABLE)


@pytest.fixture
def tier3():
    with ScriptedWorker(article("Rendered")) as worker:
        yield worker


@pytest.fixture
def tier4():
    with ScriptedWorker(article("Stealthy")) as worker:
        yield worker


@pytest.fixture
def archive():
    with Site() as archive:
        archive.serve(
            "*",
            article("Archived", '<a href="/b">More</a> on pools.'),
            headers={"Memento-Datetime": "Sun, 19 Jan 2020 03:25:03 GMT"},
        )
        yield archive


@pytest.fixture
def ladder(site, tier3, tier4, archive):
    workers = {"tier3_url": tier3.url(""), "tier4_url": tier4.url(""), "worker_token": "x"}
    settings = {"tiers": "1,2,3,4", "archive_url": archive.url(""), **workers}
    return lambda **more: open_test_stack(site, archive, **settings | more)


@pytest.fixture
async def stack(ladder):
    async with ladder() as stack:
        yield stack


def story(source):
    return [f"{attempt.tier} {attempt.outcome}" for attempt in source.attempts]


async def test_a_static_page_never_reaches_a_browser(stack, site, tier3):
    source = await read(stack, site.serve("/a", article()))
    assert (story(source), tier3.asked, len(site.hits("/a"))) == (["trafilatura accepted"], [], 1)
    assert (source.title, source.language, source.origin_status) == ("Tide pools", "en", 200)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"status": 404, "body": SHELL}, "not_found"),
        ({"status": 410}, "not_found"),
        ({"status": 429, "body": "<h1>429 Too Many Requests</h1>"}, "rate_limited"),
        ({"status": 429, "body": CHALLENGE.replace("Just a moment...", "Error 1015")}, "rate_limited"),
        ({"status": 429, "body": SHELL, "headers": {"Retry-After": 9}}, "rate_limited"),
        ({"status": 401, "body": "no", "content_type": "text/plain"}, "login_required"),
        ({"status": 400, "body": article()}, "server_error"),
        ({"status": 302, "headers": {"Location": "/a"}}, "too_many_redirects"),
        ({"body": LOGIN}, "login_required"),
    ],
)
async def test_a_fact_about_the_url_stops_the_ladder(ladder, site, tier3, archive, reply, reason):
    async with ladder(archive=True) as stack:
        source = await read(stack, site.serve("/a", **reply), mode="deep")
    assert (story(source), source.markdown) == ([f"trafilatura {reason}"], "")
    assert tier3.asked == archive.requests == []


async def test_a_teaser_comes_beside_its_paywall_and_without_the_paid_text(stack, site, tier3):
    recipe = '{"@type": "Recipe", "name": "Limpet stew", "recipeInstructions": "Simmer with saffron."}'
    page = (
        f'<title>Limpet stew</title><script type="application/ld+json">{recipe}</script><article>'
        f"<h1>Limpet stew</h1><p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1][:-20]}…</p>"
        '<p>Subscribe to continue reading. Already a subscriber? <a href="/login">Sign in</a></p></article>'
    )
    source = await read(stack, site.serve("/a", page))
    assert (source.error.reason, source.acceptance, tier3.asked) == (
        "paywall_soft_with_partial",
        "partial",
        [],
    )
    assert PARAGRAPHS[0] in source.markdown
    assert source.quality.paywall
    assert "saffron" not in source.model_dump_json()


async def test_a_shell_goes_to_the_browser_and_not_to_tier_2(stack, site):
    source = await read(stack, site.serve("/a", SHELL))
    assert (story(source), source.title) == (["trafilatura js_shell", "crawl4ai accepted"], "Rendered")


@pytest.mark.parametrize("status", [200, 403, 429, 503])
async def test_a_bot_wall_gets_one_try_with_a_browsers_headers(stack, site, tier3, status):
    def wall(exchange):
        is_browser = "Chrome" in exchange.seen.headers["user-agent"]
        exchange.reply(article()) if is_browser else exchange.reply(CHALLENGE, status)

    source = await read(stack, site.handle("/a", wall))
    assert (story(source), tier3.asked) == (["trafilatura blocked_cloudflare", "impersonate accepted"], [])


@pytest.mark.parametrize(("mode", "tiers"), [("lookup", 2), ("research", 4), ("deep", 5)])
async def test_a_wall_that_survives_every_attempt_is_blocked(stack, site, tier3, tier4, mode, tiers):
    tier3.answer = tier4.answer = CHALLENGE
    source = await read(stack, site.serve("/a", CHALLENGE), mode=mode)
    assert (source.error.error_class, source.markdown) == ("blocked", "")
    assert [a.tier for a in source.attempts] == [
        "trafilatura",
        "impersonate",
        "crawl4ai",
        "camofox",
        "mobile",
    ][:tiers]


async def test_a_cached_failure_does_not_hold_back_a_deeper_read(stack, site, tier3, tier4):
    tier3.answer, tier4.answer = lambda request: article() if request["mobile"] else CHALLENGE, CHALLENGE
    url = site.serve("/a", CHALLENGE)
    modes = ["lookup", "research", "research", "deep", "lookup"]
    sources = [await read(stack, url, mode=mode) for mode in modes]
    assert [source.from_cache for source in sources] == [False, False, True, False, True]
    assert [source.tier for source in sources] == [None, None, None, "mobile", "mobile"]


async def test_a_tier_that_is_down_costs_no_attempt(stack, site, tier3):
    tier3.answer = DOWN
    source = await read(stack, site.serve("/a", SHELL), mode="lookup")
    assert story(source) == ["trafilatura js_shell", "crawl4ai browser_unavailable", "camofox accepted"]


async def test_an_outage_neither_hides_the_pages_failure_nor_is_cached(stack, site, tier3, tier4):
    tier3.answer = tier4.answer = DOWN
    source = await read(stack, site.serve("/a", SHELL))
    assert source.error.reason == "js_shell"
    assert "doctor" in source.warnings[0]
    tier3.answer = article()
    assert (await read(stack, source.url)).tier == "crawl4ai"


async def test_the_origins_status_is_recovered_from_a_browser(stack, site, tier3, tier4):
    tier3.answer = {"status": 404, "body": article("Nothing here, but much to read")}
    source = await read(stack, site.serve("/a", CHALLENGE, status=403))
    assert (source.error.reason, source.origin_status, tier4.asked) == ("not_found", 404, [])


async def test_a_navigation_that_ends_where_robots_forbids_is_refused(stack, site, tier3):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", content_type="text/plain")
    tier3.answer = {"url": site.url("/private"), "body": article()}
    assert (await read(stack, site.serve("/a", SHELL))).error.reason == "robots_disallow"
    assert (await read(stack, site.url("/private"), tier=3)).error.reason == "robots_disallow"
    assert len(tier3.asked) == 1


async def test_a_selector_does_not_carry_a_wall_past_the_gate(stack, site):
    assert (
        await read(stack, site.serve("/a", CHALLENGE), selector="h1", tier=1)
    ).error.error_class == "blocked"
    url = site.serve("/b", article())
    assert (await read(stack, url, selector="h1")).markdown.strip() == "# Tide pools"
    assert "Limpets" in (await read(stack, url)).markdown


async def test_a_login_wall_in_a_kept_profile_clears_it_and_retries_once(stack, site, tier4):
    tier4.answer = {"body": LOGIN, "profile_used": True}
    assert (await read(stack, site.url("/a"), tier=4)).error.reason == "login_required"
    assert [request["reset_profile"] for request in tier4.asked] == [False, True]


async def test_a_pin_or_a_caller_chooses_the_tier(ladder, site):
    url = site.serve("/a", article())
    async with ladder(site_tiers=f"{site.host}=4") as stack:
        assert story(await read(stack, url)) == ["camofox accepted"]
        assert story(await read(stack, url, tier="Crawl4AI")) == ["crawl4ai accepted"]
        assert "is off" in (await read(stack, url, tier="archive")).error.message
    assert site.hits("/a") == []


async def test_a_route_is_learned_for_its_section_alone_and_rechecked(stack, site, tier3):
    site.serve("*", SHELL)
    site.serve("/robots.txt", status=404)
    firsts = [(await read(stack, site.url(f"/app/{number}"))).attempts[0].tier for number in range(30)]
    assert firsts[0] == "trafilatura"
    assert firsts.count("crawl4ai") > 20
    assert "trafilatura" in firsts[5:]
    assert (await read(stack, site.serve("/docs/a", article()))).tier == "trafilatura"
    assert (await read(stack, site.serve("/app/a.txt", "text", content_type="text/plain"))).tier == "raw"


async def test_a_learned_route_falls_back_when_its_tier_is_down(stack, site, tier3, tier4):
    for number in range(4):
        await read(stack, site.serve(f"/app/{number}", SHELL))
    tier3.answer = tier4.answer = DOWN
    source = await read(stack, site.serve("/app/static", article()))
    assert (source.attempts[0].tier, source.tier) == ("crawl4ai", "trafilatura")


async def test_json_in_a_section_that_learned_the_browser_is_downloaded_whole(stack, site, tier3, tier4):
    for number in range(4):
        await read(stack, site.serve(f"/app/{number}", SHELL))
    tier3.answer = tier4.answer = {
        "content_type": "application/json",
        "body": "[1,",
        "cut": True,
        "rendered": False,
    }
    source = await read(stack, site.serve("/app/items", [1, 2]))
    assert (source.markdown, source.acceptance) == ("[1, 2]", "accepted")


async def test_a_browser_that_lacks_our_authority_does_not_hide_the_wall(stack, site, tier3, tier4):
    tier3.answer = tier4.answer = Failure(Reason.TLS_ERROR)
    assert (await read(stack, site.serve("/a", CHALLENGE))).error.reason == "blocked_cloudflare"


async def test_the_archive_is_off_by_default(ladder, site, archive):
    async with ladder(tiers="1") as stack:
        assert (await read(stack, site.serve("/a", CHALLENGE), mode="deep")).error.error_class == "blocked"
    assert archive.requests == []


async def test_an_archived_copy_is_dated_and_cached_apart(ladder, site):
    url = site.serve("/a", CHALLENGE)
    async with ladder(tiers="1", archive=True) as stack:
        source = await read(stack, url)
        assert (source.tier, source.fetched_at.year) == ("archive", 2020)
        assert "2020-01-19" in source.warnings[0]
        assert site.url("/b") in source.markdown
        assert (await read(stack, url)).from_cache
        site.serve("/a", article("Live"))
        assert (await read(stack, url, fresh=True)).title == (await read(stack, url)).title == "Live"


async def test_the_archive_never_hears_a_query_or_hides_the_pages_failure(ladder, site, archive):
    site.serve("/a", CHALLENGE)
    archive.serve("*", article("The archive's own error page"))
    async with ladder(tiers="1", archive=True) as stack:
        await read(stack, site.url("/a?key=1"))
        assert archive.requests == []
        assert (await read(stack, site.url("/a"))).error.error_class == "blocked"
