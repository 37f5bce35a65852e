"""The official MCP client, pointed at a running server or at a core in this process."""

from contextlib import asynccontextmanager

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from webstack.faces.mcp.server import create_server
from webstack.faces.mcp.tools import create_tools


def client_of(core, can_answer=False):
    return mcp.Client(create_server(create_tools(lambda: core, can_answer=can_answer)))


@asynccontextmanager
async def mcp_client(url, token, mode="auto", **headers):
    """`mode` is `auto` for the newest protocol, or `legacy` for the one with a handshake."""
    headers["Authorization"] = f"Bearer {token}"
    async with (
        httpx2.AsyncClient(headers=headers, timeout=100, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client
