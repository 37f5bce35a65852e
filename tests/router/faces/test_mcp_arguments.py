"""The official client sends what other clients and their models really send."""

import json
import re
from contextlib import asynccontextmanager

import mcp
import pytest

from tests.support.mcp import mcp_client
from tests.support.pages import article
from tests.support.server import WEBSTACK, environment

N8N = {"toolCallId": "call_1", "sessionId": "s", "action": "sendMessage", "chatInput": "Hello", "tool": "t"}
OPTIONAL = (
    "query",
    "cursor",
    "mode",
    "max_tokens",
    "fresh",
    "whole_page",
    "selector",
    "links",
    "link_targets",
    "tier",
)


@asynccontextmanager
async def connected(client):
    async with client as session:

        async def call(tool, /, **arguments):
            result = await session.call_tool(tool, arguments)
            return re.sub(r"source-\w+|(cached, )?read (now|\d+ \w+ ago)", "", result.content[0].text)

        yield call


@pytest.fixture
async def call(server):
    async with connected(mcp_client(server.url, server.token)) as call:
        yield call


@pytest.mark.parametrize("transport", ["auto", "legacy", "stdio"])
async def test_loose_arguments_give_the_clean_result(server, web, transport, tmp_path):
    env = environment({"url": server.url, "token": server.token})
    client = (
        mcp.Client(mcp.StdioServerParameters(command=WEBSTACK, args=["mcp"], env=env, cwd=tmp_path))
        if transport == "stdio"
        else mcp_client(server.url, server.token, transport)
    )
    one, two = web.url("/pools"), web.serve("/a,b.md", "Limpets.", content_type="text/markdown")
    async with connected(client) as call:
        clean = await call("web_extract", urls=[one, two])
        assert clean.count(" chars") == 2
        for arguments in [
            {"urls": json.dumps([one, two])},
            {"urls": str([one, two])},
            {"urls": [json.dumps([one, two]), "", None]},
            *({"urls": gap.join([one, two])} for gap in (",", ", ", " ", "\r\n")),
            {"url": [one, two], "urls": ""},
            {"urls": [one, two], **N8N},
            {"urls": [one, two], "max_tokens": "9000", "links": "False", "link_targets": "true", "tier": 1},
            *({"urls": [one, two]} | dict.fromkeys(OPTIONAL, unset) for unset in ("", None, "null", 0)),
        ]:
            assert await call("web_extract", **arguments) == clean, arguments
        assert await call("web_extract", url=one) == await call("web_extract", urls=[one])
        assert await call("web_map", urls=[one], url="null", limit="0", query="null") == await call(
            "web_map", url=one
        )
        for unset in ("", None, "null", 0, "[]"):
            assert one in await call("web_search", query="null", limit=unset, sites=unset, recency=unset)
        assert "Limpets graze" in await call("web_acquire", query="limpets", mode="", sites="[]", **N8N)
        assert "tier1: ok" in await call("web_health", **N8N)


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("web_extract", {}, "urls: required"),
        ("web_extract", {"urls": {"a": 1}}, "urls.0: expected text"),
        ("web_extract", {"urls": "a.test", "mode": "quick"}, "mode: expected 'lookup', 'research' or 'deep'"),
        ("web_extract", {"urls": "a.test", "links": "maybe"}, "links: expected true or false"),
        ("web_acquire", {"query": "a", "max_tokens": "lots"}, "max_tokens: expected a whole number"),
        ("web_search", {"query": "a", "limit": "500"}, "limit: expected at most 100"),
        ("web_search", {"query": None}, "query: required"),
        ("web_map", {"url": ["a.test", "b.test"]}, "url: expected text"),
    ],
)
async def test_a_bad_argument_is_named_in_our_words(call, tool, arguments, words):
    assert await call(tool, **arguments) == f"invalid_request/invalid_request: {words}."


async def test_an_argument_that_was_meant_but_is_lacking_is_named(call):
    text = await call("web_search", query="limpets", excludeSites=["a.test"], recncy="day", fresh=False)
    assert text.endswith("no such argument: exclude_sites, recncy.")


async def test_an_agent_can_ask_for_more_or_less_of_a_page(call, web):
    footer = '<footer id="end"><p>Ask <a href="/warden">the warden</a> first.</p></footer></body>'
    url = web.serve("/footed", article().replace("</body>", footer))
    assert "warden" not in await call("web_extract", url=url)
    assert f"[the warden]({web.url('/warden')})" in await call("web_extract", url=url, whole_page=True)
    assert f"\n{web.url('/warden')} the warden\n" in await call("web_extract", url=url, links=True)
    assert ">\nAsk the warden first." in await call(
        "web_extract", url=url, selector="#end", link_targets=False
    )
    assert "crawl4ai tier is off" in await call("web_extract", url=url, tier="3")


async def test_links_share_the_reply_with_the_text(call, web):
    links = "".join(f'<a href="/pools/{"deep/" * 9}{n}">Pool {n}</a> ' for n in range(900))
    url = web.serve("/linked", article().replace("</body>", f"<footer>{links}</footer></body>"))
    text = await call("web_extract", urls=[url, web.url("/pools")], links=True, whole_page=True, mode="deep")
    assert 40_000 < len(text) < 50_000
    assert (text.count("\nLinks ("), bool(re.search(r"\n\(\d+ more\)\n", text))) == (2, True)
