"""Servers that a browser reads without trouble."""

import gzip
import socket
import struct

import pytest

from tests.support.pages import CHALLENGE, PARAGRAPHS, article
from tests.support.renderer import ScriptedWorker
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.models.map import MapRequest
from webstack.read import sending

RULES = "User-agent: *\nDisallow: /private"


def cookie_gate(location, status=302, body=""):
    def gate(exchange):
        if "seen=1" in exchange.seen.headers.get("Cookie", ""):
            return exchange.reply(article())
        return exchange.reply(body, status, headers={"Set-Cookie": "seen=1; Path=/", "Location": location})

    return gate


@pytest.mark.parametrize("tier", [1, 2])
@pytest.mark.parametrize(
    "gate",
    [cookie_gate("/a"), cookie_gate("/b"), cookie_gate(None, 200, '<meta http-equiv="refresh" content="0">')],
)
async def test_a_cookie_is_sent_back_and_does_not_outlive_its_read(site, gate, tier):
    site.redirect("/b", "/a")
    async with open_test_stack(site, tiers="1,2") as stack:
        assert (await read(stack, site.handle("/a", gate), tier=tier)).title == "Tide pools"
        await read(stack, site.serve("/next", article()), tier=tier)
    assert site.hits("/next")[0].headers["Cookie"] is None


async def test_a_cookie_goes_only_where_a_browser_would_send_it(internet):
    first, sister, stranger = (
        internet.site(name) for name in ("a.pools.co.uk", "b.pools.co.uk", "other.co.uk")
    )

    def give(exchange):
        exchange.send_response(302)
        for cookie in (
            "site=é; Domain=pools.co.uk",
            "own=1",
            "all=1; Domain=co.uk",
            "old=1; Domain=pools.co.uk; Max-Age=0",
        ):
            exchange.send_header("Set-Cookie", cookie.encode().decode("latin-1"))
        exchange.send_header("Location", sister.redirect("/a", stranger.serve("/a", article())))
        exchange.send_header("Content-Length", "0")
        exchange.end_headers()

    async with open_test_stack(internet) as stack:
        assert (await read(stack, first.handle("/a", give))).error is None
    sent = sister.hits("/a")[0].headers["Cookie"].encode("latin-1").decode()
    assert ("site=é" in sent, "own" in sent, "old" in sent) == (True, False, False)
    assert stranger.hits("/a")[0].headers["Cookie"] is None


async def test_a_loop_that_changes_its_cookie_ends(stack, site):
    site.handle(
        "/a",
        lambda exchange: exchange.reply(
            status=302, headers={"Location": "/a", "Set-Cookie": f"n={len(site.requests)}"}
        ),
    )
    assert ((await read(stack, site.url("/a"))).error.reason, len(site.hits("/a"))) == (
        "too_many_redirects",
        3,
    )


@pytest.mark.parametrize(
    "reply",
    [
        {"body": '<meta http-equiv="refresh" content="0; url=/new">'},
        {"body": "<HTML><META CONTENT='0;URL=new' HTTP-EQUIV=Refresh>"},
        {"body": "<meta http-equiv=refresh content=\"0.5, '/new'\">"},
        {"body": '<meta http-equiv=refresh content="5;/new?a=1&amp;b=2"><p>This page has moved.'},
        {"body": article("Old").replace("<title>", '<meta http-equiv=refresh content="0;url=/new"><title>')},
        {"headers": {"Refresh": "0; url=/new"}},
    ],
)
async def test_a_refresh_is_followed_with_no_browser(stack, site, reply):
    site.serve("/new", article("New"))
    source = await read(stack, site.serve("/old", **reply))
    assert (source.title, source.final_url.partition("?")[0]) == ("New", site.url("/new"))


@pytest.mark.parametrize(
    "markup",
    [
        '<meta http-equiv="refresh" content="900; url=/new">',
        '<meta http-equiv="refresh" content="10; url=/new">',
        '<meta http-equiv="refresh" content="0">',
        '<meta http-equiv="refresh" content="0; url=app://open">',
        '<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>',
        '<!-- <meta http-equiv="refresh" content="0; url=/new"> -->',
        """<script>x = '<meta http-equiv="refresh" content="0; url=/new">'</script>""",
    ],
)
async def test_a_page_that_a_visitor_gets_to_read_is_not_left(stack, site, markup):
    page = article("Old", *PARAGRAPHS * 3).replace("<title>", f"{markup}<title>")
    assert (await read(stack, site.serve("/old", page))).title == "Old"
    assert [seen.path for seen in site.requests] == ["/robots.txt", "/old"]


async def test_a_refresh_meets_policy(stack, site):
    site.serve("/robots.txt", RULES, content_type="text/plain")
    with Site() as unlisted:
        for place, reason in [("/private", "robots_disallow"), (unlisted.url(), "private_address")]:
            site.serve("/stub", f'<meta http-equiv="refresh" content="0; url={place}">')
            assert (await read(stack, site.url("/stub"))).error.reason == reason
    assert (site.hits("/private"), unlisted.connections) == ([], 0)


async def test_a_language_is_asked_for_and_can_be_set(site, tmp_path):
    url = site.handle("/a", lambda exchange: exchange.reply([exchange.seen.headers["Accept-Language"]]))
    for settings, sent in [({}, "en-US,en;q=0.9"), ({"accept_language": " de, en;q=0.5"}, "de, en;q=0.5")]:
        async with open_test_stack(site, data_dir=tmp_path, **settings) as stack:
            assert (await read(stack, url)).markdown == f'["{sent}"]'


@pytest.mark.parametrize("path", ["/sitemap.xml.gz", "/maps/products-1.xml.gz", "/export?id=7"])
async def test_map_takes_a_packed_sitemap_of_any_name(stack, site, path):
    packed = gzip.compress(f"<urlset><url><loc>{site.url('/a')}</loc></url></urlset>".encode())
    found = await stack.map(MapRequest(url=site.serve(path, packed, content_type="application/gzip")))
    assert ([link.url for link in found.links], found.warnings) == ([site.url("/a")], [])


def reset(exchange):
    exchange.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    exchange.close_connection = True


def stall(exchange):
    exchange.server.closing.wait(60)


TURNING_AWAY = {
    "reset": reset,
    "stall": stall,
    "403": lambda exchange: exchange.reply("Forbidden", 403),
    "429 challenge": lambda exchange: exchange.reply(CHALLENGE, 429, headers={"Retry-After": 1}),
    "503 challenge": lambda exchange: exchange.reply(CHALLENGE, 503),
    "200 challenge": lambda exchange: exchange.reply(CHALLENGE),
}


@pytest.fixture(params=TURNING_AWAY)
def turn_away(request):
    return TURNING_AWAY[request.param]


async def test_a_site_for_browsers_only_is_read_under_its_rules(site, turn_away):
    def for_browsers(exchange):
        if "Chrome" not in exchange.seen.headers["User-Agent"]:
            return turn_away(exchange)
        is_robots = exchange.seen.path == "/robots.txt"
        return exchange.reply(RULES, content_type="text/plain") if is_robots else exchange.reply(article())

    site.handle("*", for_browsers)
    async with open_test_stack(site, tiers="1,2", download_seconds=1) as stack:
        source, private = await read(stack, site.url("/a")), await read(stack, site.url("/private"))
    assert (source.tier, private.error.reason, site.hits("/private")) == (
        "impersonate",
        "robots_disallow",
        [],
    )


async def test_a_browser_reads_the_rules_that_are_kept_from_the_other_tiers(site, turn_away):
    rules = {"body": RULES, "content_type": "text/plain", "cut": True, "rendered": False}
    site.handle("*", turn_away)
    with ScriptedWorker(
        lambda asked: rules if asked["url"].endswith("/robots.txt") else article()
    ) as browser:
        settings = {
            "tiers": "1,3",
            "tier3_url": browser.url(""),
            "worker_token": "x",
            "download_seconds": 0.5,
        }
        async with open_test_stack(site, **settings) as stack:
            private = await read(stack, site.url("/private"))
    assert (private.error.reason, [asked["url"] for asked in browser.asked]) == (
        "robots_disallow",
        [site.url("/robots.txt")],
    )


async def test_a_stall_is_given_up_in_time_but_a_slow_body_is_not(site, monkeypatch):
    monkeypatch.setattr(sending, "_LEAST_STALL_SECONDS", 0.1)

    def slow_body(exchange):
        exchange.start(200, {"Content-Type": "text/plain", "Content-Length": 4})
        exchange.server.closing.wait(1.3)
        exchange.wfile.write(b"text")

    site.handle(
        "/a",
        lambda exchange: (
            exchange.reply([1]) if "Chrome" in exchange.seen.headers["User-Agent"] else stall(exchange)
        ),
    )
    async with open_test_stack(site, tiers="1,2", robots_exempt_sites=site.host) as stack:
        sources = [
            await read(stack, url, deadline_seconds=3)
            for url in (site.url("/a"), site.handle("/b", slow_body))
        ]
    assert [[attempt.outcome for attempt in source.attempts] for source in sources] == [
        ["timeout", "accepted"],
        ["accepted"],
    ]


async def test_a_site_that_takes_no_connections_costs_no_browser(site, monkeypatch):
    monkeypatch.setattr(sending, "_RETRY_WAITS_SECONDS", ())
    with Site() as closed:
        pass
    async with open_test_stack(closed, tiers="1,2") as stack:
        source = await read(stack, closed.url("/a"))
    assert (source.error.reason, len(source.attempts)) == ("connection_failed", 1)
