"""The disk that holds the data folder and the log fills up under a real server, and is then cleared."""

import errno
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.endurance.rig import MIB, extract, process_of
from tests.support.pages import article
from tests.support.programs import require, wait_until
from tests.support.server import TOKEN, WEBSTACK, Process, run_server
from tests.support.stack import sealed_off

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]


def is_healthy(server):
    parts = server.http.get("/v1/health").json()["data"]["components"]
    return not any("disk" in part["detail"] for part in parts)


def survives(server, web, full_disk, log):
    web.serve("/page", article("New", "A crab. " * 5000))
    extract(server, web.url("/pools"))
    with full_disk:
        for number in range(60):
            assert extract(server, web.url(f"/page?{number}"))["title"] == "New"
        assert extract(server, web.url("/pools"))["from_cache"]
        assert not extract(server, web.url("/page?59"))["from_cache"]
        assert server.http.post("/v1/search", json={"query": "limpets"}).status_code == 200
        refused = server.http.post("/v1/extract", json={})
        assert refused.json()["error"]["reason"] == "invalid_request"
        assert refused.headers["x-request-id"] not in log()
        assert not is_healthy(server)
    assert [extract(server, web.url("/page?after"))["from_cache"] for _ in range(2)] == [False, True]
    request_id = server.http.post("/v1/extract", json={}).headers["x-request-id"]
    wait_until(lambda: request_id in log())  # The answer goes out before its line is logged.
    wait_until(lambda: is_healthy(server))


def test_no_file_may_grow(web):
    @contextmanager
    def full_disk():
        soft, hard = process_of(server).rlimit(resource.RLIMIT_FSIZE)
        process_of(server).rlimit(resource.RLIMIT_FSIZE, (0, hard))
        yield
        process_of(server).rlimit(resource.RLIMIT_FSIZE, (soft, hard))

    with run_server(web, searxng_url=web.url("")) as server:
        survives(server, web, full_disk(), lambda: server.log)


def test_a_real_file_system_fills(web, tmp_path):
    """The server gets a small tmpfs, in a mount namespace of its own."""
    apart = [require("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=8m tmpfs "$0"'
    if subprocess.run([*apart, mount, tmp_path], capture_output=True).returncode:
        pytest.skip("this machine allows no mount namespace")

    @contextmanager
    def full_disk():
        with pytest.raises(OSError) as refusal:
            (disk / "filler").write_bytes(bytes(8 * MIB))
        assert refusal.value.errno == errno.ENOSPC
        yield
        (disk / "filler").unlink()

    command = [*apart, f'{mount} && exec "$1" serve 2>>"$0/log"', tmp_path, WEBSTACK]
    with (
        sealed_off(web, searxng_url=web.url(""), token=TOKEN, data_dir=tmp_path / "data") as settings,
        Process(command, settings) as server,
        httpx.Client(
            base_url=server.url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=100, trust_env=False
        ) as server.http,
    ):
        disk = Path(f"/proc/{server.process.pid}/root{tmp_path}")
        survives(server, web, full_disk(), (disk / "log").read_text)
