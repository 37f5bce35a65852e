"""The plugin in the real Hermes, against the real server."""

import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.hermes import Hermes, install_hermes
from tests.support.pages import article
from tests.support.programs import wait_until
from tests.support.searx import RecordedSearxng
from tests.support.server import run_server
from tests.support.shore import LAST_WORDS, serve_shore

pytestmark = pytest.mark.slow

CONFIG = """\
# My notes
model:
  default: mine  # The cheap one
security:
  allow_lazy_installs: false
plugins:
  enabled:
    - disk-cleanup
  disabled:
    - webstack
web:
  extract_backend: firecrawl
  extract_char_limit: 9000
"""
SEARCH = ("web_search", {"query": "tide pools", "limit": 3})


@pytest.fixture(scope="module")
def web():
    with RecordedSearxng() as web:
        web.pages = serve_shore(web)
        web.serve("/robots.txt", "User-agent: *\nDisallow: /private", content_type="text/plain")
        web.offer(web.pages.rich)
        yield web


@pytest.fixture(scope="module")
def server(web):
    install_hermes()
    with run_server(web, searxng_url=web.url("")) as server:
        yield server


@pytest.fixture
def hermes(tmp_path):
    return Hermes(tmp_path)


def set_up(hermes, server, name, config=""):
    folder = hermes.profile(name, config)
    done = hermes.set_up(server.token, "--profile", name, "--url", server.url)
    assert (done.returncode, done.stderr) == (0, "")
    assert server.token not in done.stdout
    return folder


def calls_of(server, client):
    with closing(sqlite3.connect(server.data_dir / "telemetry.db")) as telemetry:
        return {
            row[0] for row in telemetry.execute("SELECT operation FROM requests WHERE client = ?", [client])
        }


def test_hermes_searches_and_extracts_and_telemetry_shows_the_profile(hermes, server, web):
    pages, private = web.pages, web.serve("/private", article())
    folder = set_up(hermes, server, "coder", CONFIG)
    tools, found, read, refused = hermes.call(
        folder,
        ("list_tools", None),
        SEARCH,
        ("web_extract", {"urls": [pages.wall, "ftp://127.0.0.1/", pages.long, pages.thin, pages.teaser]}),
        ("web_extract", {"urls": [private]}),
    )

    assert tools == ["web_extract", "web_search"]
    assert [hit["url"] for hit in found["data"]["web"]] == [pages.rich]
    wall, ftp, long, thin, teaser = read["results"]
    assert (wall["url"], wall["content"]) == (pages.wall, "") and "another source" in wall["error"]
    assert ftp["error"].startswith("Blocked")
    assert long["title"] == "Survey" and not long["error"]
    (saved,) = map(Path.read_text, (folder / "cache" / "web").iterdir())
    assert all(f"Pool {n} " in saved for n in range(350)) and LAST_WORDS in saved
    assert thin["content"].startswith("[Web Stack: This page is thin")
    assert teaser["content"] == "" and "paywall" in teaser["error"]
    assert refused["results"][0]["blocked_by_policy"]["rule"] == "robots_disallow"
    wait_until(lambda: calls_of(server, "hermes/coder") == {"search", "extract"})


@pytest.mark.parametrize(
    ("prepare", "source"),
    [
        (lambda hermes: None, "user"),
        (Hermes.use_newer_launcher, "user"),
        (Hermes.install_with_pip, "entrypoint"),
    ],
    ids=["directory", "newer launcher", "pip"],
)
def test_one_command_installs_it_either_way(hermes, server, prepare, source):
    prepare(hermes)
    folder = set_up(hermes, server, "coder")
    sources, found = hermes.call(folder, ("source", None), SEARCH)
    assert (sources, found["success"]) == ([source], True)
    assert (folder / "plugins" / "webstack" / "plugin.yaml").exists() == (source == "user")


def test_without_hermes_the_command_says_so(hermes, server):
    hermes.settings["PATH"] = ""
    done = hermes.set_up(server.token)
    assert done.returncode == 1 and "Hermes was not found" in done.stderr


def test_each_call_uses_the_profile_of_its_turn(hermes, server):
    first, _, stale = (set_up(hermes, server, name) for name in ("default", "writer", "stale"))
    (stale / ".env").write_text(f"WEBSTACK_URL={server.url}\nWEBSTACK_TOKEN=old\n")
    calls = [SEARCH, ("switch_profile", "writer"), SEARCH, ("switch_profile", "stale"), SEARCH]
    *good, bad = hermes.call(first, *calls, WEBSTACK_TOKEN=server.token)
    assert [result["success"] for result in good] == [True, True]
    assert "webstack-hermes setup" in bad["error"]
    wait_until(lambda: calls_of(server, "hermes/default") and calls_of(server, "hermes/writer"))


def test_without_a_token_hermes_does_not_turn_to_another_backend(hermes, server, web):
    folder = set_up(hermes, server, "bare")
    (folder / ".env").write_text(f"SEARXNG_URL={web.url('/rival')}\n")
    (result,) = hermes.call(folder, SEARCH)
    assert "WEBSTACK_TOKEN is not set" in result["error"]
    assert web.hits("/rival/search") == []


def test_hermes_own_blocklist_holds(hermes, server, web):
    blocklist = "security: {website_blocklist: {enabled: true, domains: [127.0.0.1]}}"
    folder = set_up(hermes, server, "careful", blocklist)
    (result,) = hermes.call(folder, ("web_extract", {"urls": [web.serve("/listed", article())]}))
    assert result["results"][0]["blocked_by_policy"]["rule"] == "127.0.0.1"
    assert web.hits("/listed") == []


def test_set_up_keeps_the_rest_of_the_profile_and_can_be_repeated(hermes, server):
    folder = hermes.profile("coder", CONFIG)
    env = folder / ".env"
    env.write_text("EDITOR_THEME=dark\n")
    env.chmod(0o644)
    (hermes.home / ".hermes" / "active_profile").write_text("coder\n")
    assert hermes.set_up(server.token, "--url", server.url).returncode == 0
    assert hermes.set_up(server.token, "--url", server.url).returncode == 0

    assert (folder / "config.yaml").read_text() == (
        CONFIG.replace("  disabled:\n    - webstack", "    - webstack\n  disabled: []").replace(
            "firecrawl", "webstack"
        )
        + "  keyless_rescue: false\n  keyless_fallback: false\n  backend: webstack\n"
    )
    assert env.read_text() == f"EDITOR_THEME=dark\nWEBSTACK_URL={server.url}\nWEBSTACK_TOKEN={server.token}\n"
    assert stat.S_IMODE(env.stat().st_mode) == 0o600


def test_a_failed_set_up_names_the_cause_and_changes_nothing(hermes, server, web):
    cases = [
        (CONFIG, "wrong", "coder", server.url, "not the server's token"),
        (CONFIG, "", "coder", server.url, "No token"),
        (CONFIG, server.token, "coder", web.url(""), "does not lead to a Web Stack server"),
        (CONFIG, server.token, "nobody", server.url, "does not exist"),
        ("web: [", server.token, "coder", server.url, "config.yaml"),
    ]
    for config, token, name, url, words in cases:
        folder = hermes.profile("coder", config)
        done = hermes.set_up(token, "--profile", name, "--url", url)
        assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr
        assert (folder / "config.yaml").read_text() == config
        assert not (folder / ".env").exists()
