"""Small pages never wait behind heavy work, and a converter gives its memory back.

Nothing here is timed. Tesseract is a script that waits to be let go, so heavy work lasts as long as needed.
"""

import asyncio
import os
import sys
from contextlib import asynccontextmanager, suppress

import httpx
import psutil
import pytest

from tests.endurance.rig import MIB, alive
from tests.support.documents import docx, lines, pdf, scan, text
from tests.support.pages import PARAGRAPHS, article
from tests.support.programs import wait_until
from tests.support.server import Process
from tests.tier1.test_hosting import converters, end_converters
from webstack.net.workers import RemoteConverter
from webstack_common.wire import ConvertOptions, PageRequest, Snapshot
from webstack_tier1.pool import ConverterPool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the pool reads /proc")

PLACES = min(os.cpu_count(), 4)


def table(rows):
    cells = "".join(f"<tr>{f'<td>{row}</td>' * 8}</tr>" for row in range(rows))
    return article("Depths").replace("</article>", f"<table>{cells}</table></article>").encode()


def sizes(parent):
    found = []
    for process in converters(parent):
        with suppress(psutil.NoSuchProcess):
            found.append(process.memory_info().rss)
    return found


def convert(converter, body):
    snapshot = Snapshot(url="http://a.test/", body=body)
    return asyncio.create_task(converter.convert(snapshot, ConvertOptions()))


async def backlog(converter, heavy):
    async with asyncio.timeout(60):
        while f": {heavy} heavy and 0 other" not in (health := await converter.health()).detail:  # noqa: ASYNC110
            await asyncio.sleep(0.03)
    return health


async def assert_small_ones_pass(converter):
    small = [article().encode(), pdf(lines(72, 700, PARAGRAPHS, size=5)), docx("Limpets graze.")]
    documents = await asyncio.wait_for(asyncio.gather(*(convert(converter, body) for body in small)), 60)
    assert ["Limpets graze" in document.markdown for document in documents] == [True] * 3


@pytest.fixture
def let_go(tmp_path, monkeypatch):
    program, sign = tmp_path / "tesseract", tmp_path / "go"
    program.write_text(
        f"""#!/bin/sh
[ "$1" = --list-langs ] && printf 'Languages\\neng\\n' && exit
cat >/dev/null
until [ -e {sign} ]; do sleep 0.05; done
printf 'header\\n5\\t1\\t1\\t1\\t1\\t1\\t0\\t0\\t9\\t9\\t95\\tTides\\n'
"""
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    end_converters()
    yield sign.touch
    end_converters()


@asynccontextmanager
async def hosted(how):
    """A converter, and the process whose children do its work."""
    if how == "embedded":
        yield ConverterPool(), psutil.Process()
        return
    with Process([sys.executable, "-m", "webstack_tier1"], {"worker_token": "worker"}) as worker:
        async with httpx.AsyncClient(trust_env=False) as client:
            yield RemoteConverter(client, "tier1", worker.url, "worker"), psutil.Process(worker.process.pid)


@pytest.mark.parametrize("how", ["embedded", pytest.param("service", marks=pytest.mark.slow)])
async def test_small_pages_pass_scans_and_all_other_heavy_work_and_health_names_the_backlog(how, let_go):
    scanned = pdf(scan(text(72, 700, "Tides")))
    others = [pdf(*[text(72, 700, "Tides")] * 300), docx("Tides " * 3_000_000), table(8000)]
    async with hosted(how) as (converter, _):
        scans = [convert(converter, scanned) for _ in range(PLACES + 1)]
        await backlog(converter, heavy=1)
        waiting = [convert(converter, body) for body in others]
        assert (await backlog(converter, heavy=4)).state == "degraded"

        await assert_small_ones_pass(converter)
        assert not any(task.done() for task in scans + waiting)

        for task in waiting:
            task.cancel()
        await backlog(converter, heavy=1)
        let_go()
        assert all("Tides" in document.markdown for document in await asyncio.gather(*scans))
        assert (await converter.health()).state == "ok"


@pytest.mark.slow
async def test_one_page_of_a_scan_does_not_wait_for_whole_scans(let_go):
    def tesseracts():
        return sum(bool(converter.children()) for converter in converters(psutil.Process()))

    pool, scanned = ConverterPool(1), pdf(*[scan(text(72, 700, "Tides"), scale=0.5)] * 5)
    wholes = [convert(pool, scanned) for _ in range(2)]
    await backlog(pool, heavy=1)
    third = ConvertOptions(pages=PageRequest(first=3, last=3))
    page = asyncio.create_task(pool.convert(Snapshot(url="http://a.test/", body=scanned), third))
    await asyncio.to_thread(wait_until, lambda: tesseracts() == 2)
    await backlog(pool, heavy=1)
    let_go()
    assert (await page).markdown == "<!-- page 3 -->\n\nTides"
    await asyncio.gather(*wholes)


@pytest.mark.parametrize(("limit", "value"), [("_LIGHT_CPU_SECONDS", 0.06), ("_LIGHT_BYTES", 85 * MIB)])
@pytest.mark.slow
async def test_work_that_turns_out_heavy_leaves_the_light_lane_and_is_still_done(
    limit, value, let_go, monkeypatch
):
    monkeypatch.setattr("webstack_tier1.pool._LIGHT_CPU_SECONDS", 60)
    monkeypatch.setattr(f"webstack_tier1.pool.{limit}", value)
    pool = ConverterPool(1)
    scanning = convert(pool, pdf(scan(text(72, 700, "Tides"))))
    await asyncio.to_thread(wait_until, lambda: len(converters(psutil.Process())) == 2)
    surprise = convert(pool, table(5000))  # Too few tags to be known beforehand.
    await backlog(pool, heavy=1)
    assert (await convert(pool, article().encode())).title == "Tide pools"
    let_go()
    assert "| 4999 |" in (await surprise).markdown
    await scanning


async def test_large_bodies_that_are_not_yet_known_to_be_heavy_leave_a_place_for_small_pages():
    end_converters()
    pool = ConverterPool(1)
    await convert(pool, article().encode())
    (busy,) = converters(psutil.Process())
    busy.suspend()  # It uses no CPU, so its job stays in the light lane.
    large = [convert(pool, table(3000)) for _ in range(3)]
    assert (await asyncio.wait_for(convert(pool, article().encode()), 60)).title == "Tide pools"
    assert not any(task.done() for task in large)
    for task in large:
        task.cancel()
    await asyncio.wait(large)
    assert "| 2999 |" in (await asyncio.wait_for(convert(pool, table(3000)), 60)).markdown


async def test_work_that_turns_out_heavy_goes_on_if_there_is_room_and_its_process_is_replaced(monkeypatch):
    monkeypatch.setattr("webstack_tier1.pool._LIGHT_CPU_SECONDS", 0.02)
    end_converters()
    pool = ConverterPool(1)
    pool.prepare()
    (first,) = wait_until(lambda: converters(psutil.Process()))
    surprise = convert(pool, table(5000))
    await asyncio.to_thread(wait_until, lambda: first.nice() == 19)
    assert "| 4999 |" in (await surprise).markdown
    await asyncio.to_thread(wait_until, lambda: not alive([first]))
    assert len(converters(psutil.Process())) == 1


async def test_a_converter_shrinks_after_large_pages_and_is_kept(monkeypatch):
    monkeypatch.setattr("webstack_tier1.pool._IDLE_BYTES", 85 * MIB)
    end_converters()
    pool = ConverterPool(1)
    await convert(pool, article().encode())
    (warm,) = converters(psutil.Process())
    scripts = f"<script>state = '{'€' + 'x' * 20_000}'</script>" * 150
    for page in range(3):
        # What is remembered of new names lies above the page's memory, and pins it.
        boxes = "".join(
            f"<div class='tide high low neap spring p{page}-{box}'>Tide</div>" for box in range(500)
        )
        assert (await convert(pool, (article() + scripts + boxes).encode())).title == "Tide pools"
    assert warm in converters(psutil.Process())
    assert warm.memory_info().rss < 85 * MIB


@pytest.mark.slow
async def test_jobs_that_need_much_memory_run_one_at_a_time(monkeypatch):
    monkeypatch.setattr("webstack_tier1.pool._HEAVY_LANE_BYTES", 200 * MIB)
    end_converters()
    pool, most_at_once = ConverterPool(2), 0
    tables = asyncio.gather(*(convert(pool, table(14_000)) for _ in range(2)))
    while not tables.done():
        most_at_once = max(most_at_once, sum(size > 170 * MIB for size in sizes(psutil.Process())))
        await asyncio.sleep(0.02)
    assert all("| 13999 |" in document.markdown for document in await tables)
    assert most_at_once == 1


@pytest.mark.slow
@pytest.mark.parametrize("how", ["embedded", "service"])
async def test_the_memory_of_a_9_mb_table_is_given_back_and_a_warm_converter_remains(how):
    end_converters()
    async with hosted(how) as (converter, parent):
        await convert(converter, article().encode())
        warm = converters(parent)
        assert "| 74999 |" in (await convert(converter, table(75_000))).markdown
        await asyncio.to_thread(wait_until, lambda: converters(parent) == warm)
        assert sum(sizes(parent)) < 128 * MIB
        assert (await convert(converter, article().encode())).title == "Tide pools"
        assert converters(parent) == warm
