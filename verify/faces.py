"""One request, put to a deployment through each of its faces."""

import asyncio
import json
import subprocess
import tempfile
from collections.abc import Callable

from integrations.hermes.webstack_hermes.client import Client
from tests.support.dialects import firecrawl, jina, open_webui, tavily
from tests.support.mcp import mcp_client
from tests.support.server import WEBSTACK, environment
from verify.deployment import NOWHERE, Deployment, Json
from verify.verdict import Failed, expect

_DROP_INS: tuple[Callable[..., str | None], ...] = (firecrawl, tavily, open_webui, jina)


def same_refusal(deployment: Deployment) -> str:
    (source,) = deployment.extract(NOWHERE)
    error = source["error"]
    for face, other in _native_sources(deployment, NOWHERE).items():
        expect(other["error"] == error, f"{face} and /v1 refuse a URL differently.")
    text, is_error = _mcp_reply(deployment, NOWHERE)
    expect(is_error and error["reason"] in text, "MCP and /v1 refuse a URL differently.")
    for read in _DROP_INS:
        expect(not read(deployment.http, NOWHERE), f"The {read.__name__} API gives text for a refused URL.")
    return f"/v1, REST, the CLI, MCP and {len(_DROP_INS)} drop-in APIs refuse a URL alike."


def same_page(deployment: Deployment) -> str:
    page, whole = deployment.require_page(), deployment.read_page()["markdown"]
    part = deployment.read_page(max_chars=None, mode="lookup")["markdown"]
    for face, source in _native_sources(deployment, page).items():
        expect(source["markdown"] == part, f"{face} and /v1 give different text.")
    text, is_error = _mcp_reply(deployment, page)
    expect(part in text and not is_error, "MCP and /v1 give different text.")
    for read in _DROP_INS:
        expect(
            whole in (read(deployment.http, page) or ""), f"The {read.__name__} API lacks some of the text."
        )
    return f"/v1, REST, the CLI, MCP and {len(_DROP_INS)} drop-in APIs give the same text."


def hermes(deployment: Deployment) -> str:
    client = Client(deployment.url, deployment.token, "verify")
    (refused,) = client.extract([NOWHERE])
    expect("invalid_url" in refused.get("error", ""), "The plugin does not pass a refusal on.")
    if not deployment.page:
        return "The plugin's client is let in, and passes a refusal on. It read no page."
    whole = deployment.read_page()["markdown"]
    (entry,) = client.extract([deployment.page])
    expect(entry["content"].endswith(whole), "The plugin does not hand over the whole page.")
    return "The plugin's client passes a refusal on, and hands over the whole page."


def _native_sources(deployment: Deployment, url: str) -> dict[str, Json]:
    rest = deployment.http.post("/extract", json={"urls": [url], "mode": "lookup"}).json()
    with tempfile.TemporaryDirectory() as folder:  # The checkout's `.env` would stop the command.
        printed = subprocess.run(
            [WEBSTACK, "extract", "--json", "--mode", "lookup", url],
            env=environment({"url": deployment.url, "token": deployment.token}),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    return {"REST": rest["results"][0], "The CLI": json.loads(printed.stdout)["results"][0]}


def _mcp_reply(deployment: Deployment, url: str) -> tuple[str, bool]:
    async def call() -> tuple[str, bool]:
        async with mcp_client(deployment.url, deployment.token, **{"X-Webstack-Client": "verify"}) as client:
            result = await client.call_tool("web_extract", {"urls": [url], "mode": "lookup"})
        return result.content[0].text, result.is_error

    try:
        return asyncio.run(call())
    except ExceptionGroup:
        raise Failed("The MCP client got no reply. Is this host name in WEBSTACK_ALLOWED_HOSTS?") from None
