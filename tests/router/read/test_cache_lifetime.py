"""What is kept, for how long, and what may replace it."""

import resource
from contextlib import contextmanager

import pytest

from tests.support.pages import CHALLENGE, LOGIN, SHELL, article
from tests.support.renderer import ScriptedWorker
from tests.support.stack import open_test_stack, read
from webstack.models.map import MapRequest
from webstack.read import outcome
from webstack_common.formats import MIB

LONG = article("Long", *(f"Pool number {number} holds other creatures." for number in range(200)))


async def page_rows(stack):
    return [row for row in await stack.cache.list() if row.tier]


async def test_an_amp_in_a_url_names_another_page(stack, site):
    paths = ["/docs/torch.cuda.amp.html", "/docs/torch.cuda.html", "/map?utm_zone=33", "/map?utm_zone=34"]
    assert [(await read(stack, site.serve(path, article(path)))).title for path in paths] == paths


@pytest.mark.parametrize("body", [article(), {"state": "running"}])
@pytest.mark.parametrize("header", ["no-store", "Private, NO-STORE, max-age=600"])
async def test_no_store_is_not_stored(stack, site, body, header):
    url = site.serve("/a", body, headers={"Cache-Control": header, "ETag": '"1"'})
    assert [(await read(stack, url)).from_cache for _ in range(2)] == [False, False]
    assert (await page_rows(stack), site.hits("/a")[1].headers["If-None-Match"]) == ([], None)


async def test_no_store_covers_a_page_that_is_not_there_yet(stack, site):
    url = site.serve("/job", status=404, headers={"Cache-Control": "no-store"})
    assert (await read(stack, url)).error.reason == "not_found"
    assert (await read(stack, site.serve("/job", {"state": "done"}))).error is None


async def test_no_store_is_served_to_its_own_cursor_alone(stack, site):
    headers = {"Cache-Control": "no-store"}
    first = await read(stack, site.serve("/a", LONG, headers=headers), max_chars=500)
    url = site.serve("/a", article("Changed"), headers=headers)
    assert (await read(stack, url)).title == "Changed"
    rest = await read(stack, url, cursor=first.next_cursor)
    assert (rest.title, rest.from_cache) == ("Long", True)


async def test_a_page_that_turns_no_store_takes_its_old_copy_along(stack, site):
    await read(stack, site.serve("/a", article("Old")))
    url = site.serve("/a", article("New"), headers={"Cache-Control": "no-store"})
    assert [(await read(stack, url, fresh=fresh)).title for fresh in (True, False)] == ["New", "New"]


@pytest.mark.parametrize(
    ("headers", "is_hit"),
    [
        ({}, True),
        ({"Cache-Control": "max-age=600"}, True),
        ({"Cache-Control": 'no-cache="set-cookie", max-age="600"'}, True),
        ({"Cache-Control": "no-cache"}, False),
        ({"Cache-Control": "public,Max-Age=0"}, False),
        ({"Cache-Control": "max-age=-1"}, False),
        ({"Cache-Control": "max-age=600", "Age": "600"}, False),
        ({"Expires": "0"}, False),
        ({"Expires": "Sun, 19 Jan 2020 03:25:03 GMT"}, False),
    ],
)
async def test_json_is_as_fresh_as_its_origin_says_and_html_keeps_its_hour(stack, site, headers, is_hit):
    urls = [site.serve("/job", {"state": 1}, headers=headers), site.serve("/a", article(), headers=headers)]
    hits = [(await read(stack, url)).from_cache for url in urls * 2]
    assert hits == [False, False, is_hit, True]


@pytest.mark.parametrize("wall", [{"body": CHALLENGE}, {"body": LOGIN}, {"body": SHELL}, {"status": 403}])
async def test_a_wall_does_not_replace_a_good_copy(stack, site, wall):
    await read(stack, site.serve("/a", article()))
    url = site.serve("/a", **wall)
    assert (await read(stack, url, fresh=True)).error
    again = await read(stack, url)
    assert (again.title, again.from_cache) == ("Tide pools", True)


async def test_a_wall_before_a_stale_copy_is_remembered_and_spares_the_cursor(stack, site, later):
    url = site.serve("/a", LONG)
    cursor = (await read(stack, url, max_chars=500)).next_cursor
    later(4000)
    site.serve("/a", LOGIN)
    walls = [await read(stack, url) for _ in range(2)]
    assert [(wall.error.reason, wall.from_cache) for wall in walls] == [
        ("login_required", hit) for hit in (False, True)
    ]
    assert (await read(stack, url, cursor=cursor)).title == "Long"


async def test_a_page_that_is_gone_does_replace_it(stack, site):
    await read(stack, site.serve("/a", article()))
    url = site.serve("/a", status=410)
    assert [(await read(stack, url, fresh=fresh)).error.reason for fresh in (True, False)] == [
        "not_found"
    ] * 2


@contextmanager
def no_file_may_grow():
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


@pytest.mark.usefixtures("capsys")  # Keeps the log in memory.
async def test_after_a_fresh_read_on_a_full_disk_no_process_gets_the_older_copy(site, tmp_path):
    url, other = site.serve("/a", {"version": 1}), site.serve("/b", {})
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        await read(stack, url), await read(stack, other)
        site.serve("/a", {"version": 2})
        with no_file_may_grow():
            sources = [await read(stack, url, fresh=True), await read(stack, url), await read(stack, other)]
    assert [source.markdown for source in sources[:2]] == ['{"version": 2}'] * 2
    assert sources[2].from_cache
    async with open_test_stack(site, data_dir=tmp_path) as stack:
        sources = [await read(stack, url) for _ in range(2)]
    assert [(source.markdown, source.from_cache) for source in sources] == [
        ('{"version": 2}', hit) for hit in (False, True)
    ]


async def test_a_304_renews_neither_a_part_nor_an_older_readers_work(site, monkeypatch):
    reply = {"content_type": "text/plain", "headers": {"ETag": '"1"'}}
    part, whole = site.serve("/part", "a line\n" * (MIB // 3), **reply), site.serve("/whole", "text", **reply)
    async with open_test_stack(site, cache_seconds=0) as stack:
        for url in (part, part, whole, whole):
            await read(stack, url)
        monkeypatch.setattr(outcome, "READER_VERSION", outcome.READER_VERSION + 1)
        await read(stack, whole)
    assert [seen.headers["If-None-Match"] for seen in site.requests[1:]] == [None, None, None, '"1"', None]


async def test_a_page_served_as_markdown_has_its_links(stack, site):
    text = (
        "# Pools\n\nSee [crabs](crabs), ![a picture](/a.png), [tides][t] and <https://a.test/>.\n\n"
        "```\n[code](/not)\n```\n\n[t]: /tides\n"
    )
    source = await read(stack, site.serve("/docs/a", text, content_type="text/markdown"), links=True)
    assert [link.url for link in source.links] == [
        site.url("/docs/crabs"),
        "https://a.test/",
        site.url("/tides"),
    ]
    assert source.markdown == text


async def test_a_mapped_page_is_a_hit_for_extract_but_a_login_page_is_not(stack, site):
    site.serve("/", article("Front", '<a href="/a">Crabs</a> and <a href="/login">more</a> live here.'))
    site.serve("/a", article("Crabs"))
    site.serve("/login", LOGIN)
    await stack.map(MapRequest(url=site.url(), source="spider"))
    assert (await read(stack, site.url("/a"))).from_cache
    assert (await read(stack, site.url("/login"))).error.reason == "login_required"


async def test_a_redirect_with_no_store_is_asked_again(stack, site):
    for name in ("one", "two"):
        headers = {"Location": site.serve(f"/{name}", article(name)), "Cache-Control": "no-store"}
        assert (await read(stack, site.serve("/latest", status=302, headers=headers))).title == name


@pytest.mark.parametrize(("headers", "is_cached"), [({}, False), ({"cache-control": ""}, True)])
async def test_tier_4s_page_is_stored_only_if_it_saw_that_it_may_be(site, headers, is_cached):
    url = site.serve("/guarded", CHALLENGE, status=403)
    with ScriptedWorker({"body": article(), "headers": headers}) as browser:
        async with open_test_stack(site, tiers="1,4", tier4_url=browser.url(""), worker_token="x") as stack:
            sources = [await read(stack, url) for _ in range(2)]
    assert [(each.tier, each.from_cache) for each in sources] == [("camofox", False), ("camofox", is_cached)]


async def test_a_browser_that_sees_no_headers_obeys_those_of_the_shell(site):
    url = site.serve("/app", SHELL, headers={"Cache-Control": "no-store"})
    with ScriptedWorker(article()) as browser:
        async with open_test_stack(site, tiers="1,4", tier4_url=browser.url(""), worker_token="x") as stack:
            sources = [await read(stack, url) for _ in range(2)]
    assert [(source.tier, source.from_cache) for source in sources] == [("camofox", False)] * 2
