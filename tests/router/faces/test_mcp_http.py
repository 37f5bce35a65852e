"""The wire of /mcp. A sound call skips the SDK's transport, and must not differ from it."""

import json
from contextlib import asynccontextmanager

import anyio
import httpx
import pytest
from mcp_types import CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from webstack.core.backend import Caller
from webstack.faces.mcp import over_http
from webstack.faces.mcp.tools import create_tools
from webstack.models.map import MapResponse

ACCEPT = {"Accept": "application/json, text/event-stream"}
VERSIONS = [None, *HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS]


class Core:
    seconds = 0

    async def map(self, request, caller):
        await anyio.sleep(self.seconds)
        return MapResponse(links=[], total=0, warnings=[f"{caller.client} asked for {request.url}"])


@asynccontextmanager
async def open_app(core):
    app = over_http.McpApp(create_tools(lambda: core, can_answer=False))

    async def route(scope, receive, send):
        handle = app.sdk.handle_request if scope["path"] == "/sdk" else app
        await handle(scope | {"caller": Caller("rest", "tester")}, receive, send)

    async with (
        app.sdk.run(),
        httpx.AsyncClient(transport=httpx.ASGITransport(route), base_url="http://mcp.test") as http,
    ):
        yield http


def call(version, **changes):
    params = {"name": "web_map", "arguments": {"url": "https://a.test/é\u2028"}} | changes
    headers = ACCEPT | ({"MCP-Protocol-Version": version} if version else {})
    if version in MODERN_PROTOCOL_VERSIONS:
        params["_meta"] = {PROTOCOL_VERSION_META_KEY: version, CLIENT_CAPABILITIES_META_KEY: {}}
        headers |= {"Mcp-Method": "tools/call", "Mcp-Name": str(params["name"])}
    return {
        "json": {"jsonrpc": "2.0", "id": "7", "method": "tools/call", "params": params},
        "headers": headers,
    }


def message(response):
    is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
    body = response.content.partition(b"\ndata: ")[2] if is_stream else response.content
    return response.status_code, body and json.loads(body)


@pytest.mark.parametrize("version", VERSIONS)
async def test_each_call_is_answered_as_the_sdk_would(version):
    sound = call(version)
    calls = [
        sound,
        *(call(version, arguments=arguments) for arguments in ({}, None, [], "url")),
        *(call(version, name=name) for name in ("web_fetch", 7)),
        *(sound | {"json": sound["json"] | change} for change in ({"id": 0}, {"id": 1.5}, {"jsonrpc": "1"})),
        *(sound | {"json": sound["json"] | {"params": params}} for params in (None, {}, [])),
        sound | {"json": [sound["json"]]},
        sound | {"json": sound["json"] | {"method": "prompts/get"}},
        *(
            sound | {"headers": sound["headers"] | change}
            for change in ({"Accept": "text/html"}, {"Mcp-Name": "web_search"}, {"MCP-Protocol-Version": "1"})
        ),
    ]
    async with open_app(Core()) as http:
        answer = await http.post("/mcp", **sound)
        assert "tester asked for https://a.test/é" in answer.json()["result"]["content"][0]["text"]
        for each in calls:
            assert message(await http.post("/mcp", **each)) == message(await http.post("/sdk", **each)), each
        assert (await http.request("PUT", "/mcp", **sound)).status_code == 405


async def test_a_long_call_keeps_its_connection_alive(monkeypatch):
    monkeypatch.setattr(over_http, "PING_SECONDS", 0.01)
    core = Core()
    async with open_app(core) as http:
        expected = message(await http.post("/sdk", **call(None)))
        core.seconds = 0.1
        answer = await http.post("/mcp", **call(None))
    assert answer.text.startswith(": ping\r\n\r\n")
    assert message(answer) == expected


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "WebStack.tail1234.ts.net"}, 200),
        ({"Host": "100.101.102.103:8787"}, 200),
        ({"Host": "[fd7a:115c:a1e0::1]:8787"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "rebound.test"}, 421),
        ({"Host": "100.64.rebound.test"}, 421),
        ({"Host": "localhost.rebound.test"}, 421),
        ({"Origin": "http://localhost:6274"}, 200),
        ({"Host": "webstack:8787", "Origin": "http://webstack:8787"}, 200),
        ({"Host": "webstack:8787", "Origin": "http://localhost:6274"}, 403),
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_tailnet_and_local_names_are_served(server, headers, status):
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert server.http.post("/mcp", json=listing, headers=ACCEPT | headers).status_code == status
