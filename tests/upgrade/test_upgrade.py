"""What users stored with the released commit opens whole with this checkout.

The release fills a store, and stops. This checkout then serves from it, or from a backup of it.
"""

import json
import time
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import pytest

from mesh.project import ROOT
from tests.support.documents import lines, pdf
from tests.support.pages import PARAGRAPHS, SHELL, article
from tests.support.renderer import ScriptedWorker
from tests.support.site import Site
from tests.support.stack import sealed_off
from tests.support.valkey import ValkeyServer
from tests.upgrade.release import Release
from webstack_common.formats import MIB

pytestmark = pytest.mark.slow

RELEASED = "a74baa8"
NEW = Release.of_checkout(ROOT)

LONG = article("Tide tables", *(f"On day {day} the tide turned twice." for day in range(300)))
THIN = SHELL.replace('<div id="root">Loading...', f'<h1>Tides</h1><p>{PARAGRAPHS[0]}</p><div id="root">')
TEASER = (
    f"<title>Stew</title><article><h1>Stew</h1><p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1][:-20]}…</p>"
    '<p>Subscribe to continue reading. Already a subscriber? <a href="/login">Sign in</a></p></article>'
)
TEXT = {"content_type": "text/plain"}
# A path: its body, how it is served, what the caller asks, and what the release makes of it.
PAGES = {
    "/html": (article("Крабы", 'See <a href="/charts">the charts</a>.'), {}, {"links": True}, "accepted"),
    "/text": ("\n".join(PARAGRAPHS), TEXT, {}, "accepted"),
    "/pdf": (pdf(*[lines(72, 700, PARAGRAPHS, size=5)] * 2), {}, {}, "accepted"),
    "/thin": (THIN, {}, {"tier": "1"}, "thin"),
    "/teaser": (TEASER, {}, {}, "partial"),
    "/partial": ("The tide turned.\n" * (3 * MIB // 17), TEXT, {"max_chars": 2000}, "partial"),
    "/gone": ("Gone", {"status": 404}, {}, "not_found"),
    "/options": (article(), {}, {"selector": "nav, h1", "link_targets": False}, "accepted"),
    "/whole": (article(), {}, {"whole_page": True}, "accepted"),
    "/moved": ("", {"status": 301, "headers": {"Location": "/html"}}, {}, "accepted"),
    "/long": (LONG, {}, {"max_chars": 2000}, "accepted"),
}
# The release gave each pair one key. It stores the first, and this checkout must tell the two apart.
MERGED = [
    ("/docs/torch.cuda.amp.html", "/docs/torch.cuda.html"),
    ("/docs/torch.cpu.html", "/docs/torch.cpu.amp.html"),
    ("/blog/tag/amp/", "/blog/tag/"),
    ("/fuses?amp=1", "/fuses"),
    ("/map?utm_zone=33", "/map"),
    ("/grid", "/grid?utm_zone=33"),
]


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return Release.build(RELEASED, tmp_path_factory.mktemp("release"))


def fill(site):
    statuses = []

    def tagged(exchange):
        statuses.append(304 if exchange.seen.headers["If-None-Match"] == '"1"' else 200)
        exchange.reply(article() if statuses[-1] == 200 else "", statuses[-1], headers={"ETag": '"1"'})

    site.handle("/tagged", tagged)
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private\n", **TEXT)
    site.serve(
        "/search", {"results": [{"url": site.url("/html"), "title": "Crabs", "content": "Crabs hide."}]}
    )
    for path, (body, reply, _, _) in PAGES.items():
        site.serve(path, body, **reply)
    for path in chain(*MERGED):
        site.serve(path, article(path))
    for number in range(2):
        site.serve(f"/app/{number}", SHELL)
    return statuses


def figures(release, settings):
    def ask(*command):
        return json.loads(release.run(settings, *command, "--json"))

    stats = ask("stats")
    del stats["over_time"]  # Its columns move with the clock.
    return {"stats": stats, "cache": ask("cache", "list")["rows"]}


def store(old, site, settings):
    """Uses the release, and returns what it answered."""
    old.run(settings | {"cache_seconds": 1}, "extract", site.url("/tagged"))
    stale_at = time.monotonic() + 1
    token = old.run(settings, "config", "token").strip()
    with old.serve(settings, token) as api:
        pages = {path: api.read(site.url(path), **asked) for path, (_, _, asked, _) in PAGES.items()}
        second_part = api.read(site.url("/long"), max_chars=2000, cursor=pages["/long"]["next_cursor"])
        for first, second in MERGED:
            api.read(site.url(first))
            assert api.read(site.url(second))["from_cache"], "only the release has this fault"
        for number in range(2):
            api.read(site.url(f"/app/{number}"))
        hits, routes = api.post("search", query="crabs")["results"], api.get("storage")["routes"]
    time.sleep(max(stale_at - time.monotonic(), 0))
    return SimpleNamespace(
        token=token, pages=pages, second_part=second_part, hits=hits, routes=routes, **figures(old, settings)
    )


@pytest.fixture(scope="module", params=["sqlite", "valkey", "backup"])
def upgrade(request, old, tmp_path_factory):
    with ExitStack() as opened:
        site, browser = opened.enter_context(Site()), opened.enter_context(ScriptedWorker(article("App")))
        statuses = fill(site)
        settings = {"tiers": "1,3", "tier3_url": browser.url(""), "worker_token": "worker"}
        settings = opened.enter_context(sealed_off(site, searxng_url=site.url(""), **settings))
        if request.param == "valkey":
            valkey = opened.enter_context(ValkeyServer())
            settings |= {"store_url": valkey.url, "limiter_url": valkey.url}

        before = store(old, site, settings)
        assert Path(settings["data_dir"], "cache.db").exists() == (request.param != "valkey")
        before.secret = Path(settings["data_dir"], "secret").read_bytes()
        if request.param == "backup":
            folder = tmp_path_factory.mktemp("restored")
            old.run(settings, "backup", folder / "webstack.tar")
            settings |= {"data_dir": str(folder / "data")}
            NEW.run(settings, "restore", folder / "webstack.tar")

        site.requests.clear()
        statuses.clear()
        after = figures(NEW, settings)
        api = opened.enter_context(NEW.serve(settings, before.token))
        yield SimpleNamespace(
            before=before,
            site=site,
            api=api,
            statuses=statuses,
            settings=settings,
            run=partial(NEW.run, settings),
            **after,
        )


def like(old, new):
    """`new`, less the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: like(value, new.get(name)) for name, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(like, old, new))
    return new


def assert_same_source(new, old):
    # Estimates and advice are made as a page is served, and may improve.
    kept = {name: value for name, value in old.items() if name not in ("token_estimate", "warnings")}
    assert like(kept, new) == kept | {"from_cache": True}


@pytest.mark.parametrize("path", PAGES)
def test_a_page_comes_from_the_cache_as_it_was(upgrade, path):
    _, _, asked, outcome = PAGES[path]
    stored = upgrade.before.pages[path]
    assert (stored["acceptance"] or stored["error"]["reason"]) == outcome
    assert_same_source(upgrade.api.read(upgrade.site.url(path), **asked), stored)
    assert upgrade.site.hits(path) == []


def test_the_command_line_reads_the_same_rows(upgrade):
    (source,) = json.loads(upgrade.run("extract", upgrade.site.url("/pdf#page=2"), "--json"))["results"]
    assert source["from_cache"]
    assert source["markdown"].startswith("<!-- page 2 -->")


def test_an_old_cursor_goes_on_to_the_end(upgrade):
    read = partial(upgrade.api.read, upgrade.site.url("/long"))
    second = read(max_chars=2000, cursor=upgrade.before.pages["/long"]["next_cursor"])
    assert_same_source(second, upgrade.before.second_part)
    assert "On day 299" in read(cursor=second["next_cursor"])["markdown"]
    assert upgrade.site.hits("/long") == []


def test_robots_txt_is_obeyed_without_being_fetched_again(upgrade):
    assert upgrade.api.read(upgrade.site.url("/private"))["error"]["reason"] == "robots_disallow"
    assert upgrade.site.hits("/robots.txt") == upgrade.site.hits("/private") == []


def test_a_search_comes_from_the_cache(upgrade):
    hits = upgrade.before.hits
    assert like(hits, upgrade.api.post("search", query="crabs")["results"]) == hits != []
    assert upgrade.site.hits("/search") == []


def test_learned_routes_and_rendered_pages_stay(upgrade):
    routes = upgrade.before.routes
    assert [(route["segment"], route["skipped"]) for route in routes] == [("app", ["trafilatura"])]
    assert like(routes, upgrade.api.get("storage")["routes"]) == routes
    rendered = upgrade.api.read(upgrade.site.url("/app/0"))
    assert (rendered["title"], rendered["tier"], rendered["from_cache"]) == ("App", "crawl4ai", True)


def test_telemetry_and_the_list_of_rows_stay(upgrade):
    stats, rows = upgrade.before.stats, upgrade.before.cache
    assert min(stats["reads"], len(rows)) > len(PAGES)
    assert like(stats, upgrade.stats) == stats
    assert like(rows, upgrade.cache) == rows


def test_the_token_and_the_secret_stay(upgrade):
    assert upgrade.run("config", "token").strip() == upgrade.before.token
    assert Path(upgrade.settings["data_dir"], "secret").read_bytes() == upgrade.before.secret


def test_a_row_under_a_merged_key_is_never_served_as_the_other_page(upgrade):
    asked = [path for first, second in MERGED for path in (second, first)]
    assert [upgrade.api.read(upgrade.site.url(path))["title"] for path in asked] == asked


def test_a_304_renews_only_what_this_reader_converted(upgrade):
    for fresh in (False, True):
        assert upgrade.api.read(upgrade.site.url("/tagged"), fresh=fresh)["title"] == "Tide pools"
    assert upgrade.statuses == [200, 304]
