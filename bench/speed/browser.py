"""What a render costs at tier 3, with the browser that a user gets by default."""

import statistics
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import anyio
import psutil

from bench.speed.table import Row
from tests.support import scripted_pages
from tests.support.renders import render, text
from tests.support.scripted_pages import article, fact, page
from tests.support.site import Site
from webstack_common.proxy import open_proxy
from webstack_common.settings import GuardSettings
from webstack_tier3 import Browser, open_browser

_STARTS = 5
_ROUNDS = 7
_RENDERS = 30
_RESTLESS = (
    "setInterval(() => fetch('/poll'), 500)",
    "setInterval(() => {}, 1000)",
    "setTimeout(() => {}, 9000)",
)


def browser() -> list[Row]:
    with Site() as site:
        scripted_pages.serve_libraries(site)
        return anyio.run(_measure, site)


async def _measure(site: Site) -> list[Row]:
    site.serve("/poll", {})
    tall = article("done") + '<div style="height: 3000px"></div>'
    still, *restless = (site.serve(f"/done/{n}", page(tall, js)) for n, js in enumerate(("0", *_RESTLESS)))
    built = scripted_pages.react(site, "done")
    guard = GuardSettings(allow_addresses=[site.address]).guard()
    async with open_proxy(guard) as proxy:
        starts = []
        for _ in range(1 + _STARTS):  # The first writes the bytecode.
            async with open_browser(proxy_url=proxy.url) as cold:
                starts.append(await _seconds(cold, still) - await _seconds(cold, still))
        async with open_browser(proxy_url=proxy.url) as warm:
            await _seconds(warm, built)
            cpu_seconds = await _cpu_seconds(partial(_seconds, warm, built))
            rounds = [[await _seconds(warm, url) for url in (still, *restless)] for _ in range(_ROUNDS)]
            late = await render(warm, scripted_pages.late_in_shell(site, "late", "div", "div"))
            name = (await warm.health()).detail.partition(",")[0]
    plain, *waited = map(statistics.median, zip(*rounds, strict=True))
    row = partial(Row, unit="s", beside_name="the target", at_most=1)
    return [
        row(
            "Extra wait on a finished page that polls or has a timer",
            ours=max(waited) - plain,
            beside=1,
            is_correct=fact("late") in text(late),
        ),
        row("Chromium's CPU for each render", ours=cpu_seconds, beside=0.2, note=f"{name}."),
        row("A cold start", ours=statistics.median(starts[1:]), beside=1.5),
    ]


async def _seconds(renderer: Browser, url: str) -> float:
    started = time.perf_counter()
    if fact("done") not in text(await render(renderer, url)):
        raise SystemExit("A page was rendered without its content.")
    return time.perf_counter() - started


async def _cpu_seconds(one_render: Callable[[], Awaitable[float]]) -> float:
    async def so_far() -> float:
        await anyio.sleep(1)  # A tab's process counts as its parent's once it has ended.
        total = 0.0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4]) if "chrom" in process.name().lower() else 0
        return total

    before = await so_far()
    for _ in range(_RENDERS):
        await one_render()
    return (await so_far() - before) / _RENDERS
