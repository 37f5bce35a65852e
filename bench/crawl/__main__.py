"""`python -m bench.crawl [peers] [hits] [scale]`, with politeness off, against nginx on loopback."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from bench.speed.table import Row, report
from tests.support.jobs import page, start, state
from tests.support.manual import manual_folder
from tests.support.nginx import Nginx
from tests.support.programs import free_port, wait_until
from tests.support.server import run_server

_CRAWL4AI_PAGES = 150
_HIT_GAP_SECONDS = 0.01


class Run(NamedTuple):
    pages: int
    seconds: float
    cpu_seconds: float
    peak_mb: float = 0

    @property
    def rate(self) -> float:
        return self.pages / self.seconds

    @property
    def cpu_ms(self) -> float:
        return 1000 * self.cpu_seconds / self.pages


class Plain(NamedTuple):
    address: str


@contextmanager
def serving(folder):
    address = f"127.0.0.1:{free_port()}"
    with Nginx(folder, f"listen {address};"):
        yield Plain(address)


@contextmanager
def warm_server(site):
    """Its engine and its converters are loaded, as the peers' imports are left out of their times."""
    with run_server(site, site_concurrency=8) as server:
        job_id = start(server, f"http://{site.address}/", limit=8, store=False, tag="warm-up")
        wait_until(lambda: state(server, job_id)["status"] == "completed", 120)
        yield server


def ours(site, limit) -> Run:
    with warm_server(site) as server:
        router = psutil.Process(server.process.pid)

        def cpu_seconds():
            return sum(sum(part.cpu_times()[:4]) for part in (router, *router.children(recursive=True)))

        cpu_before, started, peak = cpu_seconds(), time.perf_counter(), 0
        job_id = start(server, f"http://{site.address}/", limit=limit)
        while (job := state(server, job_id))["status"] == "running":
            peak = max(peak, router.memory_info().rss)
            time.sleep(0.25)
        run = Run(job["pages"], time.perf_counter() - started, cpu_seconds() - cpu_before, peak / 2**20)
    print(run, file=sys.stderr)
    return run


def peer(*command) -> Run:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    pages, seconds = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-2:]
    run = Run(int(pages), float(seconds), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    print(run, file=sys.stderr)
    return run


def peers(arguments) -> list[Row]:
    rows, total = [], len(list(manual_folder().glob("*.html")))
    with serving(manual_folder()) as site:
        url, run = f"http://{site.address}/", ours(site, 10_000)
        if arguments.scrapy:
            other = peer(arguments.scrapy, Path(__file__).with_name("scrapy_peer.py"), url)
            note = (
                f"{run.pages} pages of {total}. CPU a page: {run.cpu_ms:.0f} ms beside {other.cpu_ms:.0f} ms."
            )
            rows.append(Row("The manual", "pages/s", run.rate, other.rate, "Scrapy", 2, note=note))
        other = peer(sys.executable, "-m", "bench.crawl.crawl4ai_peer", url, str(_CRAWL4AI_PAGES))
        rows.append(Row("The manual", "pages/s", run.rate, other.rate, f"Crawl4AI, {other.pages} pages", 5))
    return [replace(row, is_correct=run.pages == total) for row in rows]


def hits(_) -> list[Row]:
    """Idle and busy spells alternate, so that the machine's other work falls on both."""
    times = {False: [], True: []}
    with serving(manual_folder()) as site, warm_server(site) as server:
        url = f"http://{site.address}/"
        for is_busy in (False, True) * 3:
            job_id = (
                start(server, url, fresh=True, compare=False, store=False, exclude="sql-select.")
                if is_busy
                else None
            )
            if job_id:
                wait_until(lambda job_id=job_id: state(server, job_id)["pages"] > 10, 120)
            for _ in range(300):
                started = time.perf_counter()
                answer = server.http.post("/v1/extract", json={"urls": f"{url}sql-select.html"})
                if answer.json()["data"]["results"][0]["from_cache"]:
                    times[is_busy].append(1000 * (time.perf_counter() - started))
                time.sleep(_HIT_GAP_SECONDS)
            if job_id:
                assert server.http.delete(f"/v1/crawl/{job_id}").json()["data"]["status"] == "running"
    busy, idle = (statistics.quantiles(times[is_busy], n=20)[-1] for is_busy in (True, False))
    return [Row("A cache hit's p95 in a crawl", "ms", busy, idle, "idle", at_most=3)]


def scale(arguments) -> list[Row]:
    runs = []
    for count in (arguments.pages // 10, arguments.pages):
        with tempfile.TemporaryDirectory() as folder:
            for number in range(count):
                links = (f"/{child}.html" for child in range(10 * number + 1, min(10 * number + 11, count)))
                Path(folder, f"{number or 'index'}.html").write_text(page(f"Page {number}", *links))
            with serving(folder) as site:
                runs.append(ours(site, count))
            assert runs[-1].pages == count
    small, large = runs
    name, beside = f"{large.pages:,} pages", f"{small.pages:,} pages"
    return [
        Row(name, "pages/s", large.rate, small.rate, beside, at_least=0.8),
        Row(name, "CPU ms a page", large.cpu_ms, small.cpu_ms, beside, at_most=1.2),
        Row(name, "the router's peak MiB", large.peak_mb, small.peak_mb, beside, at_most=1.2),
    ]


def main() -> int:
    measures = {"peers": peers, "hits": hits, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"Of {', '.join(measures)}. Default: all.")
    parser.add_argument("--scrapy", metavar="PYTHON", help="A Python that has scrapy and trafilatura.")
    parser.add_argument("--pages", type=int, default=50_000, help="For scale.")
    arguments = parser.parse_args()
    rows = [row for name in arguments.measures or measures for row in measures[name](arguments)]
    print(report(rows))
    return int(not all(row.holds for row in rows))


if __name__ == "__main__":
    sys.exit(main())
