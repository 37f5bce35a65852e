import sqlite3
from contextlib import closing

from tests.support.jobs import crawl
from tests.support.mcp import mcp_client
from tests.support.pages import article
from tests.support.server import run_server
from tests.support.site import Site

SECRET = "plantedsecret"


async def test_a_secret_reaches_no_log_metric_or_file(site):
    site.serve("*", article(f"Results for {SECRET}", f'<a href="/next?key={SECRET}">Next</a> page.'))
    site.serve("/robots.txt", status=404)
    site.serve("/broken", f"%PDF-1.7 {SECRET}", content_type="application/pdf")
    site.redirect("/moved", f"/{SECRET}?key={SECRET}")
    urls = [site.url(f"{path}?key={SECRET}") for path in (f"/{SECRET}/a", "/broken", "/moved")]
    urls += [f"http://me:{SECRET}@{site.address}/", f"http://unknown.test/?key={SECRET}"]
    with Site() as searxng, run_server(site, searxng_url=searxng.url(""), log_level="debug") as server:
        searxng.serve("/search", {"results": [{"url": urls[0], "title": SECRET, "content": SECRET}]})
        read = server.http.post(f"/v1/extract?key={SECRET}", json={"urls": urls, "query": SECRET})
        for operation in ("search", "acquire"):
            server.http.post(f"/v1/{operation}", json={"query": f"find {SECRET}"}).raise_for_status()
        server.http.post("/v1/map", json={"url": urls[0], "query": SECRET, "deadline_seconds": 2})
        hook = {"url": urls[0], "headers": {"X-Key": SECRET}, "metadata": {"key": SECRET}}
        crawled = crawl(server, urls[0], whole_site=True, limit=3, exclude=f"{SECRET}x", webhook=hook)
        crawl(server, urls=urls)
        server.http.post("/v1/search", json={"query": [SECRET], SECRET: 1})
        server.http.get(f"/{SECRET}", headers={"Authorization": f"Bearer {SECRET}"})
        server.http.post(
            "/mcp",
            json={"jsonrpc": SECRET, "method": SECRET},
            headers={"Accept": "application/json, text/event-stream"},
        )
        async with mcp_client(server.url, server.token, **{"X-Webstack-Client": "hermes/coder"}) as client:
            await client.call_tool("web_search", {"query": SECRET})
            await client.call_tool("web_search", {"query": SECRET, "limit": SECRET})
            await client.call_tool(SECRET, {})
        kept = [
            server.http.get("/metrics").content,
            *(path.read_bytes() for path in server.data_dir.glob("*.db*")),
        ]
        server.stop()
        kept += [
            server.log.encode(),
            *(path.read_bytes() for path in server.data_dir.rglob("*") if path.is_file()),
        ]
        with closing(sqlite3.connect(server.data_dir / "telemetry.db")) as telemetry:
            rows = "\n".join(telemetry.iterdump())

    everything = b"\n".join(kept)
    # The controls: the secret did pass through, and this search does see what is stored and logged.
    assert SECRET in read.json()["data"]["results"][0]["markdown"]
    assert all(SECRET not in str(source["error"]) for source in read.json()["data"]["results"])
    assert everything.count(read.headers["x-request-id"].encode()) >= 2
    assert "hermes/coder" in rows
    assert SECRET in crawled.pages[0]["markdown"]
    assert crawled.job["id"].encode() in everything
    assert SECRET.encode() not in everything
    assert server.token not in everything.decode(errors="replace")
