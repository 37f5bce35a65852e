"""Actions on each face. The browser is scripted, so that what it is asked can be seen."""

import base64
import json
import subprocess

import httpx
import pytest
from firecrawl import Firecrawl

from tests.support.mcp import mcp_client
from tests.support.pages import LOGIN, article
from tests.support.renderer import ScriptedWorker
from tests.support.server import WEBSTACK, environment, run_server
from webstack_common.actions import ActionResults, Capture, Control, ScriptReturn
from webstack_common.failures import Failure, Reason

PICTURE = Capture(content_type="image/png", body=b"\x89PNG planted pixels")
CONTROLS = [Control(kind="password", label="Password", selector="input[name=password]")]
TYPED = "plantedpassword"
SIGN_IN = [{"type": "write", "text": TYPED}, {"type": "click", "selector": "#go"}]


def acted(asked):
    results = ActionResults(screenshots=[PICTURE], script_returns=[ScriptReturn(type="number", value=3)])
    return {
        "body": LOGIN if "login" in asked["url"] else article("Signed in"),
        "screenshot": PICTURE if asked["screenshot"] else None,
        "actions": results if asked["actions"] else None,
        "controls": CONTROLS if asked["list_controls"] else [],
    }


@pytest.fixture(scope="module")
def workers():
    with ScriptedWorker() as tier3, ScriptedWorker(article()) as tier4:
        yield tier3, tier4


@pytest.fixture
def browser(workers):
    workers[0].answer = acted
    workers[0].asked.clear()
    return workers[0]


@pytest.fixture(scope="module")
def server(web, workers):
    urls = {"tier3_url": workers[0].url(""), "tier4_url": workers[1].url(""), "worker_token": "x"}
    with run_server(web, tiers="1,3,4", log_level="debug", accept_language="de", **urls) as server:
        yield server


@pytest.fixture
def firecrawl(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    return Firecrawl(api_key=server.token, api_url=server.url)


def extract(server, *urls, **fields):
    return server.http.post("/extract", json={"urls": urls, **fields}).json()


def test_what_was_acted_on_is_not_cached_learned_from_or_logged(server, web, browser):
    url = web.url("/pools")
    for _ in range(3):
        (source,) = extract(server, url, actions=SIGN_IN, screenshot=True, max_chars=100)["results"]
    assert (source["title"], source["from_cache"], source["next_cursor"]) == ("Signed in", False, None)
    assert base64.b64decode(source["screenshot"].removeprefix("data:image/png;base64,")) == PICTURE.body
    assert source["actions"]["javascriptReturns"] == [{"type": "number", "value": 3}]
    assert [(asked["actions"][0]["text"], asked["language"]) for asked in browser.asked] == [
        (TYPED, "de")
    ] * 3
    (plain,) = extract(server, url)["results"]
    assert (plain["title"], plain["tier"]) == ("Tide pools", "trafilatura")
    assert TYPED not in server.log


@pytest.mark.parametrize(
    "answer",
    [Failure(Reason.BROWSER_UNAVAILABLE), {"status": 429, "headers": {"retry-after": "0"}}, {"status": 403}],
)
def test_actions_are_never_done_twice(server, web, workers, browser, answer):
    browser.answer = answer
    results = extract(server, web.url("/1"), web.url("/2"), actions=SIGN_IN, mode="deep")["results"]
    assert (all(source["error"] for source in results), len(browser.asked), workers[1].asked) == (True, 2, [])


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"actions": [{"type": "write", "text": TYPED, "speed": 1}]}, "speed"),
        ({"actions": [{"type": "wait", "milliseconds": 40_000}] * 2}, "60 seconds"),
        ({"actions": SIGN_IN, "tier": 1}, "browser"),
        ({"actions": SIGN_IN, "cursor": "x"}, "cursor"),
    ],
)
def test_a_bad_request_is_named_without_its_typed_text(server, web, browser, fields, named):
    message = extract(server, web.url("/pools"), **fields)["error"]["message"]
    assert (named in message, TYPED in message, browser.asked) == (True, False, [])


def test_firecrawls_pictures_are_sealed_and_open_by_their_url_alone(server, web, browser, firecrawl):
    page = firecrawl.scrape(
        web.url("/pools"),
        formats=["markdown", {"type": "screenshot", "full_page": True}],
        actions=SIGN_IN,
        wait_for=500,
        mobile=True,
    )
    (asked,) = browser.asked
    assert (asked["screenshot"]["full_page"], asked["wait_ms"], asked["mobile"], page.warning) == (
        True,
        500,
        True,
        None,
    )
    for url in (page.screenshot, *page.actions["screenshots"]):
        picture = httpx.get(url, trust_env=False)
        assert (picture.headers["content-type"], picture.content) == ("image/png", PICTURE.body)
        assert httpx.get(url.replace("/captures/", "/captures/x"), trust_env=False).status_code == 404
    assert not any(b"planted" in path.read_bytes() for path in server.data_dir.glob("*.db*"))


def test_a_pictured_login_page_is_still_called_one(web, browser, firecrawl):
    page = firecrawl.scrape(web.url("/login"), formats=["markdown", "screenshot"])
    assert page.screenshot and page.markdown.startswith("[Web Stack:") and "login_required" in page.warning


def test_a_wait_that_cannot_be_honoured_gives_the_ordinary_read(server, web, browser, firecrawl):
    jina = {"X-Wait-For-Selector": "#late"}
    assert "Signed in" in server.http.get(f"/r/{web.url('/pools')}", headers=jina).text
    assert browser.asked[0]["actions"][0]["selector"] == "#late"
    browser.answer = Failure(Reason.BROWSER_UNAVAILABLE)
    page = firecrawl.scrape(web.url("/pools"), wait_for=100)
    assert "Limpets" in page.markdown and "waitFor" in page.warning


async def test_an_agent_gets_a_picture_and_the_controls_but_runs_no_script(server, web, browser):
    async with mcp_client(server.url, server.token) as client:
        filled = json.dumps([{"type": "Click", "selector": "#go", "text": "", "key": "", "milliseconds": 0}])
        reply = await client.call_tool(
            "web_browse", {"url": web.url("/login"), "actions": filled, "screenshot": "true"}
        )
        script = [{"type": "executeJavascript", "script": "1"}]
        refused = await client.call_tool("web_browse", {"url": web.url("/pools"), "actions": script})
        await client.call_tool("web_extract", {"urls": [web.url("/pools")], "actions": script})
    text, image = reply.content
    assert "login_required" in text.text and 'password "Password": input[name=password]' in text.text
    assert (reply.is_error, base64.b64decode(image.data)) == (False, PICTURE.body)
    assert (refused.is_error, [asked["actions"][0]["type"] for asked in browser.asked]) == (True, ["click"])


def test_the_command_takes_actions_from_a_file_and_saves_the_picture(server, web, browser, tmp_path):
    (tmp_path / "steps.json").write_text(json.dumps(SIGN_IN), "utf-16")
    command = [
        WEBSTACK,
        "extract",
        web.url("/pools"),
        "--actions",
        "steps.json",
        "--screenshot",
        "a.png",
        "--json",
    ]
    env = environment({"url": server.url, "token": server.token})
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, check=True)
    assert (json.loads(done.stdout)["results"][0]["screenshot"], (tmp_path / "a.png").read_bytes()) == (
        "a.png",
        PICTURE.body,
    )
    assert browser.asked[0]["actions"][0]["text"] == TYPED
