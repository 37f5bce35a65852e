import gzip
from contextlib import asynccontextmanager

import anyio
import pytest

from tests.router.net.senders import hop, open_sender
from webstack.net.download import Downloader
from webstack.net.impersonate import Impersonator
from webstack.net.memory import MemoryBudget, site_timeout

MIB = 1024 * 1024
PDF = b"%PDF-1.4\n".ljust(5 * MIB)


@asynccontextmanager
async def open_tasks(site, kind=Downloader):
    with anyio.fail_after(30):  # A deadlock must fail the test.
        async with open_sender(site.address, kind=kind) as sender, anyio.create_task_group() as tasks:
            yield sender, tasks


def without_length(exchange):
    exchange.start(200, {"Connection": "close"})
    exchange.wfile.write(PDF)


@pytest.mark.parametrize("kind", [Downloader, Impersonator])
@pytest.mark.parametrize("path", ["/declared", "/unknown", "/packed"])
async def test_heavy_bodies_take_turns_and_all_arrive(site, kind, path):
    site.serve("/declared", PDF)
    site.handle("/unknown", without_length)
    site.serve("/packed", gzip.compress(PDF, 1), headers={"Content-Encoding": "gzip"})
    budget, held, peaks = MemoryBudget(12 * MIB), [], []

    async def read():
        with budget.reservation() as memory:
            held.append((await sender.send(hop(site.url(path), memory=memory, max_bytes=6 * MIB))).body)
            peaks.append(len(held))
            await anyio.sleep(0.03)
            assert held.pop() == PDF

    async with open_tasks(site, kind) as (sender, tasks):
        for _ in range(6):
            tasks.start_soon(read)
    assert len(peaks) == 6
    assert max(peaks) <= 2


async def test_a_small_page_passes_a_full_budget_and_a_wait_is_no_timeout(site):
    budget, pages = MemoryBudget(6 * MIB), []
    url = site.serve("/pdf", PDF)

    async def wait():
        with budget.reservation() as memory, site_timeout(60) as clock:
            clocks.append(clock)
            pages.append(await sender.send(hop(url, memory=memory)))
            assert clock.deadline < anyio.current_time() + 60

    clocks = []
    async with open_tasks(site) as (sender, tasks):
        with budget.reservation() as first, budget.reservation() as small:
            await sender.send(hop(url, memory=first))
            tasks.start_soon(wait)
            while not clocks or clocks[0].deadline != float("inf"):  # noqa: ASYNC110
                await anyio.sleep(0.01)
            assert (await sender.send(hop(site.serve("/a", "text"), memory=small))).body == b"text"
            assert pages == []
    assert pages[0].body == PDF


async def test_a_server_that_declares_much_and_drips_holds_nobody_up(site, monkeypatch):
    monkeypatch.setattr("webstack.net.memory._PACE_SECONDS", 0.1)
    budget = MemoryBudget(52 * MIB)

    def drip(exchange):
        exchange.start(200, {"Content-Length": 50 * MIB})
        while not site.closing.wait(0.01):
            exchange.wfile.write(PDF[:4096])

    async with open_tasks(site) as (sender, tasks):
        with budget.reservation() as slow, budget.reservation() as quick:
            tasks.start_soon(sender.send, hop(site.handle("/drip", drip), memory=slow))
            await anyio.sleep(0.1)
            with anyio.fail_after(5):
                assert (await sender.send(hop(site.serve("/pdf", PDF), memory=quick))).body == PDF
            tasks.cancel_scope.cancel()


async def test_reads_that_each_want_a_second_body_do_not_wait_for_each_other(site):
    budget, url, pages = MemoryBudget(11 * MIB), site.serve("/pdf", PDF), []

    async def read(memory):
        with memory:
            pages.append(await sender.send(hop(url, memory=memory)))

    async with open_tasks(site) as (sender, tasks):
        reservations = [budget.reservation(), budget.reservation()]
        for memory in reservations:
            await sender.send(hop(url, memory=memory))
        for memory in reservations:
            tasks.start_soon(read, memory)
    assert [page.body == PDF for page in pages] == [True, True]


async def test_a_failed_download_frees_its_room_at_once(site):
    def short(exchange):
        exchange.start(200, {"Content-Length": len(PDF) + 1, "Connection": "close"})
        exchange.wfile.write(PDF)

    budget = MemoryBudget(6 * MIB)
    async with open_tasks(site) as (sender, _):
        with budget.reservation() as failed, budget.reservation() as other:
            assert (
                await sender.send(hop(site.handle("/a", short), memory=failed))
            ).reason == "connection_failed"
            assert (await sender.send(hop(site.serve("/b", PDF), memory=other))).body == PDF
