"""Where a login goes, and where it never does."""

import itertools
import json

import anyio
import pytest

from tests.support import pages
from tests.support.logins import (
    BROWSER,
    SECRET_TEXT,
    SESSION,
    SIGN_IN,
    SIGN_OUT,
    carried,
    keep_login,
    members_only,
    private_page,
)
from tests.support.renderer import ScriptedWorker
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.models.extract import ExtractRequest
from webstack.models.logins import ForgetLoginsRequest
from webstack.models.map import MapRequest
from webstack_common.site_state import Cookie, SiteState


@pytest.fixture
def other():
    """The same host on another port, which a browser's jar would not tell apart."""
    with Site() as other:
        yield other


@pytest.fixture
async def stack(site, other):
    async with open_test_stack(site, other) as stack:
        await keep_login(stack, site.url())
        yield stack


async def forget(stack, site="*"):
    return await stack.logins.forget(ForgetLoginsRequest(site=site))


async def test_a_named_page_is_read_at_tier_1_as_the_persons_browser(stack, site):
    source = await read(stack, members_only(site))
    assert SECRET_TEXT in source.markdown
    assert (source.tier, source.used_login, source.warnings) == ("trafilatura", True, [])
    assert carried(site) == ["/minutes"]
    assert site.hits("/minutes")[0].headers["User-Agent"] == BROWSER
    assert site.hits("/robots.txt")[0].headers["User-Agent"].startswith("webstack/")


async def test_robots_txt_still_binds(stack, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /minutes", content_type="text/plain")
    assert (await read(stack, members_only(site))).error.reason == "robots_disallow"


async def test_it_follows_a_redirect_within_the_origin(stack, site):
    assert SECRET_TEXT in (await read(stack, site.redirect("/latest", members_only(site)))).markdown


async def test_another_sites_redirect_does_not_get_it(stack, site, other):
    source = await read(stack, other.redirect("/go", members_only(site)))
    assert (source.error.reason, source.used_login) == ("login_required", False)
    assert carried(site) == carried(other) == []


async def test_it_does_not_come_back_through_another_origin(stack, site, other):
    source = await read(stack, site.redirect("/out", other.redirect("/back", members_only(site))))
    assert SECRET_TEXT not in source.markdown
    assert (carried(site), carried(other)) == (["/out"], [])


async def test_a_cookie_that_the_site_widens_stays_on_its_origin(internet):
    app, sibling = internet.site("app.example.org"), internet.site("files.example.org")
    plain = internet.site("app.example.org", tls=False)
    async with open_test_stack(internet) as stack:
        await keep_login(stack, app.url())
        for name, elsewhere in {"/sibling": sibling, "/plain": plain}.items():
            headers = {"Set-Cookie": f"sid={SESSION}; Domain=example.org; Path=/"}
            headers["Location"] = elsewhere.serve("/page", pages.article())
            assert not (await read(stack, app.serve(name, status=302, headers=headers))).error
            assert carried(elsewhere) == []


async def test_robots_txt_and_its_redirects_are_anonymous(stack, site, other):
    site.serve("/robots.txt", status=302, headers={"Location": other.url("/r"), "Set-Cookie": "sid=guest"})
    await read(stack, members_only(site))
    assert other.hits("/r")
    assert carried(other) == []
    assert site.hits("/minutes")[0].headers["Cookie"] == f"sid={SESSION}"


async def test_no_adapter_archive_or_tier_4_hears_of_a_private_url(internet):
    forge, api = internet.site("github.com"), internet.site("api.github.com")
    raw, archive = internet.site("raw.githubusercontent.com"), internet.site("web.archive.org")
    with ScriptedWorker(pages.article()) as camofox:
        settings = {"archive": True, "tiers": "1,4", "tier4_url": camofox.url(""), "worker_token": "t"}
        async with open_test_stack(internet, **settings) as stack:
            await keep_login(stack, forge.url())
            for path in ("/keeper/logbook/issues/1", "/keeper/logbook/blob/main/notes.md"):
                assert SECRET_TEXT in (await read(stack, members_only(forge, path))).markdown
            assert (await read(stack, forge.serve("/app", pages.SHELL), mode="deep")).error
    assert api.requests == raw.requests == archive.requests == camofox.requests == []


async def test_an_adapter_reads_the_page_with_it_and_calls_its_api_without(internet):
    youtube = internet.site("www.youtube.com")
    player = {"videoDetails": {"videoId": "dQw4w9WgXcQ", "title": "Our harbour", "author": "Ana"}}
    script = f"<script>var ytInitialPlayerResponse = {json.dumps(player)};"
    script += 'set({"INNERTUBE_API_KEY":"k"})</script>'
    members_only(youtube, "/watch", pages.article() + script, headers={"Set-Cookie": f"again={SESSION}"})
    async with open_test_stack(internet, robots_exempt_sites="youtube.com") as stack:
        await keep_login(stack, youtube.url())
        source = await read(stack, youtube.url("/watch?v=dQw4w9WgXcQ"))
    assert (source.tier, source.title) == ("adapter:youtube", "Our harbour")
    assert youtube.hits("/youtubei/v1/player")
    assert carried(youtube) == ["/watch"]


async def test_actions_never_get_it(site):
    with ScriptedWorker(pages.article()) as worker:
        async with open_test_stack(site, tiers="1,3", tier3_url=worker.url(""), worker_token="t") as stack:
            await keep_login(stack, site.url())
            source = await read(stack, site.url(), actions=[{"type": "click", "selector": "button"}])
    assert ([asked["site_state"] for asked in worker.asked], source.used_login) == ([None], False)


async def test_pages_are_cached_apart_in_both_directions(stack, site):
    url = members_only(site)
    assert (await read(stack, url, login=False)).error.reason == "login_required"
    assert SECRET_TEXT in (await read(stack, url)).markdown
    again = await read(stack, url)
    assert (again.from_cache, again.used_login) == (True, True)
    assert SECRET_TEXT not in (await read(stack, url, login=False)).markdown


async def test_forgetting_removes_its_pages_and_no_others(stack, site):
    url, public = members_only(site), site.serve("/public", pages.article())
    await read(stack, public, login=False)
    before = (await stack.cache.stats()).rows
    await read(stack, url)
    await read(stack, url, compare_to="last")
    assert (await forget(stack, site.url())).cached_rows == 2
    assert (await stack.cache.stats()).rows == before
    assert (await read(stack, url)).error.reason == "login_required"
    assert (await read(stack, public)).from_cache


async def test_a_read_under_way_leaves_nothing_after_forgetting(stack, site):
    await read(stack, site.serve("/public", pages.article()), login=False)
    before = (await stack.cache.stats()).rows
    url = site.serve("/slow", private_page(), delay=0.3, headers={"Set-Cookie": "sid=next"})
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(read, stack, url)
        while not site.hits("/slow"):  # noqa: ASYNC110
            await anyio.sleep(0.01)
        await forget(stack)
    assert (await stack.logins.list()).logins == []
    assert (await stack.cache.stats()).rows == before


async def test_a_no_store_pages_cursor_is_kept_apart(stack, site):
    url = members_only(site, headers={"Cache-Control": "no-store"})
    first = await read(stack, url, max_chars=200)
    assert (await read(stack, url, cursor=first.next_cursor)).from_cache
    assert (await read(stack, url, cursor=first.next_cursor, login=False)).error


async def test_tracked_copies_are_apart(stack, site):
    def answer(exchange):
        exchange.reply(private_page() if exchange.seen.headers["Cookie"] else pages.article())

    url = site.handle("/", answer)
    await read(stack, url, compare_to="last")
    assert (await read(stack, url, compare_to="last", login=False)).change.status == "new"
    assert (await read(stack, url, compare_to="last")).change.status == "same"


async def test_purging_the_cache_takes_its_pages_and_leaves_the_login(stack, site):
    await read(stack, url := members_only(site))
    await stack.cache.purge(site.host)
    source = await read(stack, url)
    assert (source.from_cache, SECRET_TEXT in source.markdown) == (False, True)


async def test_a_cookie_that_is_good_once_survives_a_batch(stack, site):
    numbers, valid = itertools.count(), [SESSION]

    def answer(exchange):
        if exchange.seen.headers["Cookie"] != f"sid={valid[-1]}":
            return exchange.reply(status=401)
        valid.append(f"next-{next(numbers)}")
        return exchange.reply(private_page(), headers={"Set-Cookie": f"sid={valid[-1]}; Path=/; HttpOnly"})

    urls = [site.handle(f"/minutes/{number}", answer) for number in range(6)]
    assert [source.error for source in (await stack.extract(ExtractRequest(urls=urls))).results] == [None] * 6
    assert (await stack.logins.kept.find(site.url(""))).state.cookies[0].value == valid[-1]


async def test_paths_dates_and_any_characters_are_respected(stack, site):
    cookies = [
        Cookie(name="old", value="1", expires_at=1),
        Cookie(name="name", value='"Zoë, 2"'),
        Cookie(name="near", value="1", path="/minutes"),
        Cookie(name="far", value="1", path="/min"),
    ]
    await keep_login(stack, site.url(), cookies)
    await read(stack, site.serve("/minutes/1", private_page()))
    assert site.requests[-1].headers["Cookie"].encode("latin-1").decode() == 'near=1; name="Zoë, 2"'


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"status": 302, "headers": {"Location": "/account/login"}}, "login_required"),
        ({"status": 401}, "login_required"),
        ({"status": 404, "body": SIGN_IN}, "login_required"),
        ({"status": 404}, "not_found"),
        ({"status": 403, "body": pages.CHALLENGE}, "blocked_cloudflare"),
    ],
)
async def test_an_expired_login_says_to_run_the_command_again(stack, site, reply, reason):
    site.serve("/account/login", pages.LOGIN)
    error = (await read(stack, site.serve("/minutes", **reply))).error
    assert error.reason == reason
    assert f"`webstack login {site.url('')}` again" in error.message
    assert SECRET_TEXT in (await read(stack, members_only(site))).markdown  # The failure was not cached.


async def test_a_redirect_to_single_sign_on_says_so_too(stack, site, other):
    error = (await read(stack, site.redirect("/minutes", other.serve("/sso", pages.LOGIN)))).error
    assert f"`webstack login {site.url('')}` again" in error.message


async def test_a_dead_link_is_a_404_while_the_login_works(stack, site):
    error = (await read(stack, site.serve("/gone", SIGN_OUT, status=404))).error
    assert (error.reason, "login" in error.message) == ("not_found", False)


async def test_the_visitors_version_of_a_page_is_not_passed_off_as_the_members(stack, site):
    url = site.serve("/", pages.article() + SIGN_IN)
    assert "may have expired" in (await read(stack, url)).warnings[0]
    await keep_login(stack, site.url(), is_account=False)  # Only a solved challenge.
    assert (await read(stack, url)).warnings == []


async def test_a_render_gets_the_state_returns_it_and_teaches_no_route(site):
    rotated = SiteState(origin=site.url(""), cookies=[Cookie(name="sid", value="next")])
    with ScriptedWorker({"body": private_page(), "site_state": rotated}) as worker:
        async with open_test_stack(site, tiers="1,3", tier3_url=worker.url(""), worker_token="t") as stack:
            await keep_login(stack, site.url())
            for number in range(4):
                assert (await read(stack, site.serve(f"/app/{number}", pages.SHELL))).tier == "crawl4ai"
            assert await stack.routes.list() == []
            await read(stack, site.url("/app/0"), login=False)
    lent = [asked["site_state"] and asked["site_state"]["cookies"][0]["value"] for asked in worker.asked]
    assert lent == [SESSION, "next", "next", "next", None]


async def test_a_form_that_a_script_replaces_from_local_storage_is_rendered(site):
    url = site.serve("/app", pages.LOGIN)
    with ScriptedWorker(private_page()) as worker:
        async with open_test_stack(site, tiers="1,3", tier3_url=worker.url(""), worker_token="t") as stack:
            await keep_login(stack, site.url())
            assert (await read(stack, url)).error.reason == "login_required"
            await keep_login(stack, site.url(), storage={"token": SESSION})
            assert SECRET_TEXT in (await read(stack, url)).markdown


async def test_map_uses_it_only_when_asked_and_follows_no_sign_out_link(stack, site):
    links = (
        '<a href="/minutes">Minutes</a> <a href="/bye?x=1">Log out</a> <a href="/leave">Leave</a>'
        '<a href="/index.php?title=Special:UserLogout">Goodbye</a>'
    )
    members_only(site), members_only(site, "/", private_page(links + SIGN_OUT))
    site.redirect("/leave", "/session/logout")

    async def paths(**fields):
        found = await stack.map(MapRequest(url=site.url(), source=["spider"], **fields))
        return {link.url.removeprefix(site.url("")) for link in found.links}

    assert "/minutes" not in await paths()
    assert carried(site) == []
    assert await paths(login=True) == {"/", "/minutes"}
    assert sorted(carried(site)) == ["/", "/leave", "/minutes"]
    assert site.hits("/bye") == site.hits("/index.php") == site.hits("/account/logout") == []
    assert "/minutes" not in await paths()


async def test_map_says_when_the_login_is_missing_or_expired(stack, site):
    request = MapRequest(url=members_only(site, "/"), source=["spider"], login=True)
    await keep_login(stack, site.url(), {"sid": "stale"})
    assert "has expired" in (await stack.map(request)).message
    await forget(stack)
    assert "No login is kept" in (await stack.map(request)).message
