"""MCP over HTTP, with no sessions."""

import asyncio
from collections.abc import Awaitable, Mapping
from typing import Any, NamedTuple

from mcp.server.streamable_http import check_accept_headers
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.inbound import MCP_PROTOCOL_VERSION_HEADER, InboundModernRoute, classify_inbound_request
from mcp_types import DEFAULT_NEGOTIATED_VERSION, SERVER_INFO_META_KEY, JSONRPCRequest, RequestId
from mcp_types.methods import serialize_server_result, validate_client_request
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from webstack.faces.mcp.server import create_server
from webstack.faces.mcp.tool import WebTool
from webstack_common.asgi import call_until_disconnect

PING_SECONDS = 15.0  # Clients and proxies give up on a response that is silent for a minute.
_CALL = "tools/call"
_STREAM_HEADERS = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache, no-transform"),
    (b"x-accel-buffering", b"no"),
]


class _Call(NamedTuple):
    id: RequestId
    version: str
    tool: WebTool
    arguments: dict[str, Any]


class McpApp:
    """Hands a sound call straight to its tool.

    The SDK opens a session's streams and tasks for each request, which takes twice as long as a read from
    the cache. It still answers every other message, and words what is wrong with a call.
    """

    def __init__(self, tools: Mapping[str, WebTool]) -> None:
        server = create_server(tools)
        self.sdk = StreamableHTTPSessionManager(server, stateless=True)
        self._tools, self._meta = tools, {SERVER_INFO_META_KEY: server.server_info_stamp}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        http = Request(scope, receive)
        body = await http.body()
        if call := self._sound_call(http, body):
            await _answer(self._reply(call, scope["caller"].client), http, send)
        else:
            await call_until_disconnect(self.sdk.handle_request, scope, body, receive, send)

    def _sound_call(self, http: Request, body: bytes) -> _Call | None:
        version = http.headers.get(MCP_PROTOCOL_VERSION_HEADER, DEFAULT_NEGOTIATED_VERSION)
        try:
            request = JSONRPCRequest.model_validate_json(body)
            validate_client_request(_CALL, version, params := request.params or {})
        except ValueError:
            return None
        is_sound = (http.method, request.method) == ("POST", _CALL) and all(check_accept_headers(http))
        if is_sound and version not in HANDSHAKE_PROTOCOL_VERSIONS:
            route = classify_inbound_request({"method": _CALL, "params": params}, headers=http.headers)
            is_sound = isinstance(route, InboundModernRoute)
        tool = self._tools.get(params["name"]) if is_sound else None
        return _Call(request.id, version, tool, params.get("arguments") or {}) if tool else None

    async def _reply(self, call: _Call, client: str) -> bytes:
        result = (await call.tool.run(call.arguments, client)).model_dump(by_alias=True, exclude_none=True)
        if call.version not in HANDSHAKE_PROTOCOL_VERSIONS:
            result["_meta"] = self._meta
        result = serialize_server_result(_CALL, call.version, result)
        return to_json({"jsonrpc": "2.0", "id": call.id, "result": result})


async def _answer(reply: Awaitable[bytes], http: Request, send: Send) -> None:
    """As JSON, or as the one event of a stream if it takes long."""
    pings: list[asyncio.Task[None]] = []
    is_stream = False

    async def ping() -> None:
        nonlocal is_stream
        is_stream = True
        await send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        while True:
            await send({"type": "http.response.body", "body": b": ping\r\n\r\n", "more_body": True})
            await asyncio.sleep(PING_SECONDS)

    loop = asyncio.get_running_loop()
    timer = loop.call_later(PING_SECONDS, lambda: pings.append(loop.create_task(ping())))
    try:
        body = await reply
    finally:
        timer.cancel()
        for task in pings:
            task.cancel()
    if is_stream:
        await send({"type": "http.response.body", "body": b"event: message\r\ndata: %b\r\n\r\n" % body})
    else:
        await Response(body, media_type="application/json")(http.scope, http.receive, send)
