"""Jobs through the real firecrawl-py, tavily-python and MCP client."""

import hmac
import json
import re

import pytest
from firecrawl import Firecrawl
from firecrawl.v2.types import ScrapeOptions
from firecrawl.v2.utils import error_handler as errors
from tavily import TavilyClient

from tests.support.jobs import page, path_of, serve_pages, serve_robots
from tests.support.mcp import mcp_client
from tests.support.pages import CHALLENGE
from tests.support.programs import wait_until
from tests.support.site import Site


@pytest.fixture
def firecrawl(server):
    return Firecrawl(api_key=server.token, api_url=server.url)


def events(site):
    return [json.loads(seen.body) for seen in site.hits("/hook")]


def test_firecrawl_crawls_and_no_option_loosens_policy(firecrawl, web):
    serve_robots(web, "Disallow: /private")
    web.serve("/", page("Front", "/a", "/private", "/wall", "/blog/x"))
    web.serve("/a", page("A"))
    web.serve("/wall", CHALLENGE)
    options = ScrapeOptions(formats=["markdown", "links"], skip_tls_verification=True)
    job = firecrawl.crawl(
        web.url(), exclude_paths=["blog/*"], ignore_robots_txt=True, scrape_options=options, poll_interval=0.1
    )
    assert (job.status, job.total, job.completed) == ("completed", 2, 2)
    assert [document.metadata.title for document in job.data] == ["Front", "A"]
    assert web.url("/a") in job.data[0].links
    assert all(word in job.warning for word in ("ignoreRobotsTxt", "skipTlsVerification", "robots.txt"))
    failed = firecrawl.get_crawl_errors(job.id)
    assert [(error.url, error.code) for error in failed.errors] == [(web.url("/wall"), "blocked_cloudflare")]
    assert (failed.robots_blocked, web.hits("/private")) == ([web.url("/private")], [])
    assert firecrawl.cancel_crawl(job.id) is False


def test_next_is_offered_only_when_more_is_stored_and_keeps_the_clients_origin(firecrawl, server, web):
    serve_pages(web, 5)
    web.serve("/p/4", delay=600)
    job = firecrawl.start_crawl(web.url(), sitemap="skip")
    wait_until(lambda: firecrawl.get_crawl_status(job.id).completed == 4)
    proxy = {"Host": "crawl.example", "X-Forwarded-Proto": "https"}
    first = server.http.get(f"{job.url}?limit=3", headers=proxy).json()
    assert first["next"] == f"https://crawl.example/v2/crawl/{job.id}?skip=3&limit=3"
    last = server.http.get(f"{job.url}?skip=3&limit=3").json()
    assert (last["status"], last["total"], len(last["data"]), "next" in last) == ("scraping", 5, 1, False)
    assert job.id in [crawl.id for crawl in firecrawl.get_active_crawls().crawls]
    assert firecrawl.cancel_crawl(job.id)
    assert firecrawl.get_crawl_status(job.id).status == "cancelled"


def test_events_are_signed_and_the_one_last_event_follows_the_last_page(firecrawl, server, web):
    hook = {"url": web.serve("/hook", delay=0.05), "headers": {"X-Mine": "1"}, "metadata": {"run": "7"}}
    job = firecrawl.start_crawl(serve_pages(web, 4), webhook=hook)
    wait_until(lambda: len(events(web)) == 6)
    assert [event["type"] for event in events(web)] == [
        "crawl.started",
        *["crawl.page"] * 4,
        "crawl.completed",
    ]
    assert "This is Page 0" in events(web)[1]["data"][0]["markdown"]
    for seen, event in zip(web.hits("/hook"), events(web), strict=True):
        signature = hmac.new(server.token.encode(), seen.body, "sha256").hexdigest()
        assert seen.headers["X-Firecrawl-Signature"] == f"sha256={signature}"
        assert (event["id"], event["metadata"], seen.headers["X-Mine"]) == (job.id, {"run": "7"}, "1")


def test_cancelling_is_not_failing(firecrawl, web):
    hook = {"url": web.serve("/hook"), "events": ["started", "failed", "completed"]}
    cancelled = firecrawl.start_crawl(web.serve("/slow/", delay=600), webhook=hook)
    wait_until(lambda: events(web))
    firecrawl.cancel_crawl(cancelled.id)
    failed = firecrawl.start_crawl(web.url("/dead/"), webhook=hook)
    wait_until(lambda: len(events(web)) == 3)
    assert [(event["id"], event["type"]) for event in events(web)] == [
        (cancelled.id, "crawl.started"),
        (failed.id, "crawl.started"),
        (failed.id, "crawl.failed"),
    ]


def test_a_webhook_cannot_be_redirected_past_the_guard(firecrawl, web):
    with Site() as unlisted:
        firecrawl.crawl(
            serve_pages(web, 1), webhook=web.redirect("/hook", unlisted.url(), 307), poll_interval=0.1
        )
        wait_until(lambda: web.hits("/hook"))
    assert unlisted.connections == 0


def test_firecrawl_scrapes_a_batch(firecrawl, web):
    serve_pages(web, 3)
    urls = [web.url("/p/1"), web.url("/p/2"), web.url("/dead")]
    started = firecrawl.start_batch_scrape([*urls, "https://"], idempotency_key=web.address)
    assert started.invalid_urls == ["https://"]
    assert firecrawl.start_batch_scrape(urls, idempotency_key=web.address).id == started.id
    job = firecrawl.batch_scrape(urls, formats=["html"], poll_interval=0.1)
    assert sorted(document.metadata.source_url for document in job.data) == urls[:2]
    assert "<h1>Page" in job.data[0].html
    wait_until(lambda: firecrawl.get_batch_scrape_status(started.id).status == "completed")
    assert [error.url for error in firecrawl.get_batch_scrape_errors(started.id).errors] == urls[2:]
    with pytest.raises(errors.BadRequestError, match="appendToId"):
        firecrawl.start_batch_scrape(urls, append_to_id=started.id)


def test_firecrawl_tracks_the_changes_of_a_crawl(firecrawl, web):
    options = ScrapeOptions(formats=["markdown", {"type": "changeTracking", "modes": ["git-diff"]}])

    def changes():
        job = firecrawl.crawl(web.url(), scrape_options=options, poll_interval=0.1)
        return [document.change_tracking for document in job.data]

    serve_pages(web, 2)
    assert [change["changeStatus"] for change in changes()] == ["new", "new"]
    web.serve("/p/1", page("Page 1", text="Now with crabs."))
    front, edited = changes()
    assert (front["changeStatus"], edited["changeStatus"]) == ("same", "changed")
    assert "+This is Page 1. Now with crabs." in edited["diff"]["text"]


def test_tavily_crawls_and_leaves_no_job(server, web):
    before = server.http.get("/v1/crawl").json()["data"]["jobs"]
    with TavilyClient(api_key=server.token, api_base_url=f"{server.url}/tavily") as tavily:
        found = tavily.crawl(serve_pages(web, 30), max_depth=2, max_breadth=2, exclude_paths=["/p/1$"])
    paths = sorted(path_of(result["url"]) for result in found["results"])
    assert paths == ["/", "/p/11", "/p/12", "/p/16", "/p/17", "/p/2", "/p/3"]
    assert "This is Page 0" in found["results"][0]["raw_content"]
    assert "max_breadth" in found["warnings"][0]
    assert len(server.http.get("/v1/crawl").json()["data"]["jobs"]) == len(before)


@pytest.mark.slow
def test_tavily_is_told_the_jobs_warnings(server, web):
    url = web.serve("/", page("Front", *(f"/dead/{number}" for number in range(1100))))
    with TavilyClient(api_key=server.token, api_base_url=f"{server.url}/tavily") as tavily:
        found = tavily.crawl(url, limit=2, max_breadth=1200)
    assert "The crawl stopped after" in " ".join(found["warnings"])


async def test_an_agent_crawls_reads_and_sees_what_changed(server, web):
    async def call(**arguments):
        return (await client.call_tool("web_crawl", arguments)).content[0].text

    async with mcp_client(server.url, server.token) as client:
        (tool,) = [tool for tool in (await client.list_tools()).tools if tool.name == "web_crawl"]
        assert len(json.dumps(tool.model_dump(by_alias=True, exclude_none=True))) <= 950
        listed = await call(url=serve_pages(web, 4), limit="3")
        assert "completed | 3 pages" in listed
        assert "1 past the limit (see limit)" in listed
        assert f"{web.url('/p/1')} | Page 1" in listed
        job = re.match(r"job (\S+)", listed)[1]
        assert "This is Page 2" in await call(job=job, text=True)
        web.serve("/p/1", page("Page 1", text="Now with crabs."))
        again = await call(url=web.url(), limit=3, text=True)
        assert ("+This is Page 1. Now with crabs." in again, "This is Page 2" in again) == (True, False)
        assert "not_found" in await call(job="nothing")
        assert "Give url" in await call()
