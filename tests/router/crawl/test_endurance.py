"""Jobs under crashes, full disks and outages, and on a real site."""

import resource
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise

import psutil
import pytest

from tests.support.defaults import run_default_server
from tests.support.jobs import asked, finish, serve_pages, start, state
from tests.support.manual import manual_folder, missing_from
from tests.support.nginx import Nginx
from tests.support.postgres import PostgresServer
from tests.support.programs import wait_until
from tests.support.server import run_server
from tests.support.valkey import ValkeyServer

pytestmark = pytest.mark.slow

PAGES = 120


def kill(server):
    """Gives the moment."""
    server.process.kill()
    server.process.wait()
    return time.monotonic()


def assert_each_page_once(done, site):
    assert (done.job["status"], done.errors) == ("completed", [])
    assert len(done.paths) == len(set(done.paths)) == PAGES
    assert asked(site).total() <= PAGES + 32


def note_gap(site, since):
    first = min(seen.at for seen in site.requests if seen.at > since + 0.5)
    print(f"went on after {first - since:.1f} s, and asked {asked(site).total() - PAGES} again")


@contextmanager
def two_routers(site, **settings):
    with PostgresServer() as postgres, ValkeyServer() as valkey:
        settings |= {"jobs_url": postgres.url, "limiter_url": valkey.url, "secret": "s" * 32}
        with run_server(site, **settings) as one, run_server(site, **settings) as other:
            yield one, other, postgres


def test_a_killed_server_goes_on_and_so_does_a_stopped_one(site):
    with run_server(site, cache_seconds=0) as server:
        job_id = start(server, serve_pages(site, PAGES, delay=0.05))
        wait_until(lambda: len(asked(site)) > 30, 60)
        killed_at = kill(server)
        server.start()
        wait_until(lambda: len(asked(site)) > 70, 60)
        server.stop()
        assert "Traceback" not in server.log
        server.start()
        assert_each_page_once(finish(server, job_id), site)
        note_gap(site, killed_at)


def test_a_router_takes_over_from_a_dead_one_and_outlasts_the_database(site):
    with two_routers(site, cache_seconds=0) as (one, other, postgres):
        job_id = start(one, f"{serve_pages(site, PAGES, delay=0.05)}?key=plantedsecret")
        wait_until(lambda: len(asked(site)) > 30, 60)

        def is_running_it(server):
            return any(
                link.raddr and link.raddr.port == site.port
                for link in psutil.Process(server.process.pid).net_connections()
            )

        dying, survivor = (one, other) if is_running_it(one) else (other, one)
        killed_at = kill(dying)
        wait_until(lambda: len(asked(site)) > 70, 60)
        postgres.stop()
        assert survivor.http.get("/v1/crawl").json()["error"]["reason"] == "storage_unavailable"
        postgres.start()
        done = finish(survivor, job_id)
        assert_each_page_once(done, site)
        note_gap(site, killed_at)
        stored = b"".join(path.read_bytes() for path in postgres.folder.rglob("*") if path.is_file())
        assert (job_id.encode() in stored, b"plantedsecret" in stored, b"Limpets" in stored) == (
            True,
            False,
            False,
        )


def test_two_routers_keep_one_gap_at_a_site(site):
    serve_pages(site, 9)
    with two_routers(site, site_gap_seconds=None) as (one, other, _):
        lists = ([site.url(f"/p/{number}") for number in range(first, first + 4)] for first in (1, 5))
        jobs = [start(server, urls=urls) for server, urls in zip((one, other), lists, strict=True)]
        assert [len(finish(one, job_id).pages) for job_id in jobs] == [4, 4]
    moments = [seen.at for seen in site.requests if seen.path.startswith("/p/")]
    # Each router's first read asks for robots.txt on its turn, which makes that page late.
    assert moments[-1] - moments[0] > 6.5
    assert min(later - earlier for earlier, later in pairwise(moments)) > 0.5


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_full_disk_pauses_a_job_and_says_so(site):
    with run_server(site) as server:
        job_id = start(server, serve_pages(site, PAGES, delay=0.05))
        wait_until(lambda: len(asked(site)) > 20, 60)
        router = psutil.Process(server.process.pid)
        soft, hard = router.rlimit(resource.RLIMIT_FSIZE)
        router.rlimit(resource.RLIMIT_FSIZE, (0, hard))
        wait_until(lambda: state(server, job_id)["status"] == "paused")
        assert "disk" in state(server, job_id)["message"]
        assert "A job is paused" in server.http.get("/v1/health").text
        assert server.http.post("/v1/crawl", json={"url": site.url()}).status_code == 503
        router.rlimit(resource.RLIMIT_FSIZE, (soft, hard))
        assert_each_page_once(finish(server, job_id), site)


def test_the_postgresql_manual_is_crawled_and_mapped_whole():
    names = {path.name for path in manual_folder().glob("*.html")}
    with Nginx(manual_folder()) as nginx, run_default_server(nginx, site_gaps="manual.test=0") as server:
        done = finish(server, start(server, nginx.url("/index.html", www=False)), 900)
        requests = Counter(seen.path for seen in nginx.requests if seen.status == 200)
        body = {"url": nginx.url("/index.html"), "limit": 5000, "deadline_seconds": 90}
        links = server.http.post("/v1/map", json=body).json()["data"]["links"]
    assert done.paths == sorted(f"/{name}" for name in names), done.failed
    assert {count for path, count in requests.items() if path[1:] in names} == {1}
    (select,) = [page for page in done.pages if page["url"].endswith("/sql-select.html")]
    assert missing_from(select["markdown"], "sql-select.html") == []
    assert {link["url"].rpartition("/")[2] for link in links} >= names
