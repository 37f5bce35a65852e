"""Tier 1 behaves the same embedded and as its own service."""

import asyncio
import sys
from contextlib import suppress

import anyio
import httpx
import psutil
import pytest

from tests.endurance.rig import alive
from tests.support.pages import SHELL, article
from tests.support.programs import wait_until
from tests.support.server import Process
from tests.support.stack import open_test_stack, read
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.pool import ConverterPool, _idle


@pytest.fixture(scope="module")
def worker():
    with Process([sys.executable, "-m", "webstack_tier1"], {"worker_token": "worker"}) as worker:
        yield worker


@pytest.fixture(params=["embedded", "service"])
async def tier1(request, site):
    """A stack, and the process whose children convert."""
    settings, parent = {}, psutil.Process()
    if request.param == "service":
        worker = request.getfixturevalue("worker")
        settings, parent = (
            {"tier1_url": worker.url, "worker_token": "worker"},
            psutil.Process(worker.process.pid),
        )
    async with open_test_stack(site, **settings) as stack:
        yield stack, parent


def converters(parent):
    def is_converter(child):
        with suppress(psutil.NoSuchProcess):  # A zombie too.
            return "webstack_tier1.child" in child.cmdline()

    return list(filter(is_converter, alive(parent.children())))


def end_converters():
    for child in list(_idle):
        child.process.kill()
        child.process.wait()  # It shows as a zombie a moment before the pool can learn of its end.
    wait_until(lambda: not converters(psutil.Process()))


async def test_pages_and_failures_come_through(tier1, site):
    stack, _ = tier1
    page = article(
        "Маленькие крабы", "Крабы прячутся под водорослями, где вода остаётся прохладной весь день."
    )
    twin = await read(stack, site.serve("/utf8", page))
    legacy = await read(
        stack, site.serve("/1251", page.encode("cp1251"), content_type="text/html; charset=windows-1251")
    )
    assert (legacy.markdown, legacy.title) == (twin.markdown, "Маленькие крабы")
    assert (await read(stack, site.serve("/shell", SHELL))).error.reason == "js_shell"
    assert (await read(stack, site.serve("/broken", b"%PDF-1.7 and no more"))).error.reason == "parse_failed"


async def test_a_hung_converter_is_killed_at_the_deadline(tier1, site):
    stack, parent = tier1
    await read(stack, site.serve("/a", article()))
    hung = converters(parent)
    for process in hung:
        process.suspend()
    source = await read(stack, site.serve("/b", article()), deadline_seconds=0.7)
    await asyncio.to_thread(wait_until, lambda: len(alive(hung)) < len(hung))
    for process in converters(parent):
        process.resume()
    assert source.error.reason == "deadline_exceeded"
    assert (await read(stack, source.url)).error is None


async def test_a_converter_that_dies_gives_a_typed_error_and_is_replaced(tier1, site):
    stack, parent = tier1
    await read(stack, site.serve("/a", article()))
    doomed = converters(parent)
    for process in doomed:
        process.suspend()
    reading = asyncio.create_task(read(stack, site.serve("/b", article())))
    await asyncio.to_thread(wait_until, lambda: site.hits("/b"))
    await asyncio.sleep(0.5)
    for process in doomed:
        process.kill()
    assert (await reading).error.reason == "converter_unavailable"
    await asyncio.sleep(0.1)
    assert (await read(stack, site.url("/b"))).error is None


async def test_a_converter_starts_cleanly_after_cancelled_starts_and_in_any_folder(tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    end_converters()
    pool, page = ConverterPool(), Snapshot(url="http://a.test/", body=article().encode())
    for seconds in (0, 0.001, 0.01, 0.03):
        with anyio.move_on_after(seconds):
            await pool.convert(page, ConvertOptions())
    assert (await pool.convert(page, ConvertOptions())).title == "Tide pools"
    assert len(converters(psutil.Process())) == 1


async def test_prepare_starts_one_converter_and_the_first_page_uses_it():
    end_converters()
    pool = ConverterPool()
    assert converters(psutil.Process()) == []
    for _ in range(8):
        pool.prepare()
    (prepared,) = wait_until(lambda: converters(psutil.Process()))
    page = Snapshot(url="http://a.test/", body=article().encode())
    assert (await pool.convert(page, ConvertOptions())).title == "Tide pools"
    assert converters(psutil.Process()) == [prepared]


async def test_a_converter_that_cannot_start_gives_a_typed_error_and_a_log_line(tmp_path, monkeypatch, capfd):
    (tmp_path / "turbohtml.py").write_text("raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    end_converters()
    failure = await ConverterPool().convert(Snapshot(url="http://a.test/"), ConvertOptions())
    assert failure.reason == "converter_unavailable"
    assert "ImportError" in capfd.readouterr().err


async def test_spare_converters_end_after_a_burst_and_one_stays(monkeypatch):
    monkeypatch.setattr("webstack_tier1.pool._SPARE_SECONDS", 0.2)
    pool, page = ConverterPool(3), Snapshot(url="http://a.test/", body=article().encode())
    end_converters()
    while len(converters(psutil.Process())) < 2:
        await asyncio.gather(*(pool.convert(page, ConvertOptions()) for _ in range(30)))
    await asyncio.to_thread(wait_until, lambda: len(converters(psutil.Process())) <= 1)
    await asyncio.sleep(0.5)
    (kept,) = converters(psutil.Process())
    assert (await pool.convert(page, ConvertOptions())).title == "Tide pools"
    assert converters(psutil.Process()) == [kept]


async def test_the_worker_needs_its_own_token(worker, site):
    async with httpx.AsyncClient(trust_env=False) as http:
        assert (await http.post(f"{worker.url}/convert", json={})).status_code == 401
    async with open_test_stack(site, tier1_url=worker.url, worker_token="wrong") as stack:
        assert (await read(stack, site.serve("/a", article()))).error.reason == "converter_unavailable"
        (tier1,) = (part for part in (await stack.health()).components if part.name == "tier1")
    assert (tier1.state, "WORKER_TOKEN" in tier1.fix) == ("down", True)
