import asyncio
import subprocess
import threading
import time
from itertools import pairwise

import anyio
import pytest

from tests.support.logins import keep_login
from tests.support.server import WEBSTACK, environment
from tests.support.site import Site
from tests.support.stack import open_test_stack, read, sealed_off
from webstack.core.backend import Caller
from webstack.models.base import BudgetedRequest
from webstack.models.extract import ExtractRequest
from webstack.read.budget import Budget
from webstack.read.options import ReadOptions
from webstack.read.target import parse_target

TEXT = {"body": "text", "content_type": "text/plain"}
NEVER = 600  # A gap that no test outlasts.


async def test_reads_of_one_domain_are_spaced(internet):
    sites = [internet.site(name, tls=False) for name in ("a.example.com", "b.example.com")]
    async with open_test_stack(internet, site_gap_seconds=0.5) as stack:
        started = time.monotonic()
        await stack.extract(ExtractRequest(urls=[site.serve("/a", **TEXT) for site in sites]))
    assert max(site.requests[0].at for site in sites) - started >= 0.5


async def test_robots_and_redirects_ride_on_the_reads_turn(internet):
    apex, www = internet.site("pools.org"), internet.site("www.pools.org")
    apex.handle(
        "*", lambda exchange: exchange.reply(status=301, headers={"Location": www.url(exchange.seen.path)})
    )
    www.redirect("/a", "/a/")
    www.serve("/a/", **TEXT)
    async with open_test_stack(internet, site_gap_seconds=NEVER) as stack:
        assert (await read(stack, apex.url("/a"))).markdown == "text"
        assert (await read(stack, www.url("/b"), deadline_seconds=0.3)).error.reason == "deadline_exceeded"
    assert [seen.path for seen in www.requests] == ["/robots.txt", "/a", "/a/"]


async def test_a_hop_to_another_site_and_a_retry_each_take_a_turn(internet):
    short, busy, failing = (internet.site(name) for name in ("short.org", "busy.org", "failing.org"))
    async with open_test_stack(internet, site_gap_seconds=NEVER) as stack:
        await read(stack, busy.serve("/a", **TEXT))
        urls = [short.redirect("/b", busy.url("/b")), failing.serve("/a", status=500)]
        await stack.extract(ExtractRequest(urls=urls, deadline_seconds=1.5))
    assert (len(short.hits("/b")), busy.hits("/b"), len(failing.hits("/a"))) == (1, [], 1)


async def test_a_page_that_is_refused_for_following_robots_at_once_is_asked_again(site):
    def limited(exchange):
        exchange.reply(status=429) if len(site.hits("/a")) == 1 else exchange.reply(**TEXT)

    async with open_test_stack(site, site_gap_seconds=0.1) as stack:
        assert (await read(stack, site.handle("/a", limited))).markdown == "text"
        assert (await read(stack, site.serve("/b", status=429))).error.reason == "rate_limited"
    assert len(site.hits("/b")) == 1


async def test_the_operator_sets_the_gap_of_one_site(internet):
    own, rest = internet.site("docs.pools.org"), internet.site("www.pools.org")
    async with open_test_stack(internet, site_gap_seconds=NEVER, site_gaps=" Docs.Pools.org = 0") as stack:
        assert (await read(stack, rest.serve("/a", **TEXT))).error is None
        assert [(await read(stack, own.serve(f"/{n}", **TEXT))).error for n in range(3)] == [None] * 3
        assert (await read(stack, rest.url("/b"), deadline_seconds=0.2)).error.reason == "deadline_exceeded"


@pytest.mark.parametrize(
    ("wanted", "is_one_call", "has_login"),
    [
        *((wanted, is_one_call, False) for wanted in ("/other", "/19") for is_one_call in (True, False)),
        ("/other", True, True),
    ],
)
async def test_a_lookup_does_not_wait_behind_a_batch(site, wanted, is_one_call, has_login):
    site.serve("*", **TEXT)
    urls = [site.url(f"/{number}") for number in range(20)]
    async with open_test_stack(site, site_gap_seconds=0.2) as stack, anyio.create_task_group() as batch:
        if has_login:
            await keep_login(stack, site.url())
        for part in [urls] if is_one_call else [[url] for url in urls]:
            caller = Caller(client="" if is_one_call else "crawler")
            batch.start_soon(stack.extract, ExtractRequest(urls=part, mode="deep"), caller)
        while not site.hits("/1"):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        before = len(site.requests)
        assert (await read(stack, site.url(wanted))).markdown == "text"
        batch.cancel_scope.cancel()
    assert [seen.path for seen in site.requests].index(wanted) - before <= 2


def test_commands_on_one_data_folder_keep_one_gap_and_one_pause(site):
    site.serve("*", **TEXT)
    site.serve("/busy", status=429, headers={"Retry-After": 100})
    with sealed_off(site, site_gap_seconds=0.6) as settings:

        def start(path):
            command = [WEBSTACK, "extract", site.url(path)]
            return subprocess.Popen(command, env=environment(settings), stdout=subprocess.DEVNULL)

        assert [command.wait(60) for command in [start(f"/{number}") for number in range(3)]] == [0] * 3
        times = [seen.at for seen in site.requests if seen.path != "/robots.txt"]
        assert [start(path).wait(60) for path in ("/busy", "/after")] == [1, 1]
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.2
    assert (len(site.hits("/robots.txt")), site.hits("/after")) == (1, [])


async def test_one_site_gets_two_requests_at_a_time_and_others_do_not_wait(internet):
    busy, other = internet.site("busy.test"), internet.site("other.test")
    two_waiting, release, seen_at_release = threading.Semaphore(0), threading.Event(), []

    def hold(exchange):
        two_waiting.release()
        release.wait(20)
        exchange.reply(**TEXT)

    def let_go(exchange):
        assert two_waiting.acquire(timeout=20) and two_waiting.acquire(timeout=20)
        seen_at_release.append(two_waiting.acquire(timeout=0.3))
        release.set()
        exchange.reply(**TEXT)

    urls = [*(busy.handle(f"/{number}", hold) for number in range(4)), other.handle("/a", let_go)]
    async with open_test_stack(internet) as stack:
        results = (await stack.extract(ExtractRequest(urls=urls))).results
    assert seen_at_release == [False]
    assert [source.markdown for source in results] == ["text"] * 5


async def test_waiting_for_a_turn_does_not_count_against_the_download(site):
    async with open_test_stack(site, site_gap_seconds=1.5, download_seconds=1.2) as stack:
        assert (await read(stack, site.serve("/a", **TEXT))).markdown == "text"


async def test_retry_after_is_passed_on_and_pauses_the_site(stack, site):
    limited = await read(stack, site.serve("/a", status=429, headers={"Retry-After": "120"}))
    assert (limited.error.reason, limited.error.retry_after_seconds) == ("rate_limited", 120)
    paused = await read(stack, site.serve("/b", **TEXT))
    assert paused.error.reason == "rate_limited"
    assert 0 < paused.error.retry_after_seconds <= 120
    assert site.hits("/b") == []


async def test_of_many_urls_that_each_redirect_one_is_read_in_each_turn(site):
    urls = [site.redirect(f"/{number}", site.serve(f"/{number}/", **TEXT)) for number in range(14)]
    async with open_test_stack(site, site_gap_seconds=NEVER) as stack:
        results = (await stack.extract(ExtractRequest(urls=urls, mode="deep", deadline_seconds=1))).results
    assert sorted(source.markdown for source in results) == [""] * 13 + ["text"]


async def test_a_jobs_reads_wait_for_every_call(site):
    async def read_for_a_job(path):
        options = ReadOptions(yields=True)
        await stack.extractor.reader.read(parse_target(site.url(path)), Budget.of(BudgetedRequest()), options)

    site.serve("*", **TEXT)
    async with open_test_stack(site, site_gap_seconds=0.25) as stack, anyio.create_task_group() as reads:
        for number in range(4):
            reads.start_soon(read_for_a_job, f"/job/{number}")
        while len(site.requests) < 2:  # noqa: ASYNC110
            await anyio.sleep(0.01)
        await stack.extract(ExtractRequest(urls=[site.url(f"/call/{number}") for number in range(3)]))
    order = "".join(seen.path[1] for seen in site.requests[1:])
    assert ("ccc" in order, order[-1]) == (True, "j")


async def test_a_lookup_of_a_page_that_waits_for_robots_in_a_batch_blocks_nobody(site):
    with Site() as sister:
        urls = [
            *(site.serve(f"/{n}", **TEXT) for n in range(3)),
            *(sister.serve(f"/{n}", **TEXT) for n in range(2)),
        ]
        async with open_test_stack(site, sister, site_gap_seconds=0.2) as stack:
            batch = asyncio.create_task(stack.extract(ExtractRequest(urls=urls, deadline_seconds=10)))
            await asyncio.sleep(0.1)
            lookup = await read(stack, urls[-1], deadline_seconds=10)
            assert [source.error for source in (lookup, *(await batch).results)] == [None] * 6


async def test_a_lookup_does_not_wait_out_a_crawls_delay(stack, site):
    site.serve("*", **TEXT)
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 60", content_type="text/plain")

    def crawl(path):
        budget = Budget.of(BudgetedRequest(mode="deep"))
        return stack.extractor.reader.read(parse_target(site.url(path)), budget, ReadOptions(is_bulk=True))

    await crawl("/0")
    resting = asyncio.create_task(crawl("/1"))
    await asyncio.sleep(0.1)
    assert (await read(stack, site.url("/1"), deadline_seconds=10)).markdown == "text"
    assert resting.cancel()
