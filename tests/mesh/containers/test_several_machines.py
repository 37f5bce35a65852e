"""Two routers, replicas of a worker, and tier 4 on its own."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.mesh.containers.harness import Mesh, Router, eventually, unique
from tests.mesh.containers.machine import run

_RENDER = """
import asyncio, sys, httpx
from webstack.net.workers import RemoteRenderer
from webstack_common.wire import RenderRequest
async def render(url, token):
    worker = RemoteRenderer(httpx.AsyncClient(), "tier4", "http://relay:8794", token)
    while (await worker.health()).state == "down":
        await asyncio.sleep(1)
    print((await worker.render(RenderRequest(url=url, timeout_seconds=60))).body.decode())
asyncio.run(asyncio.wait_for(render(*sys.argv[1:]), 180))
"""


def test_two_routers_keep_one_gap_and_share_the_cache(mesh, shared_store):
    # A data folder of its own, as on another machine: only Valkey joins the two.
    options = ("--detach", "--no-deps", "--env=WEBSTACK_DATA_DIR=/tmp/data")
    container = mesh.compose("run", *options, "router", capture_output=True).stdout.decode().strip()
    try:

        def inspect():
            return json.loads(run("docker", "inspect", container))[0]

        eventually(lambda: inspect()["State"]["Health"]["Status"] == "healthy")
        address = inspect()["NetworkSettings"]["Networks"][f"{mesh.name}_outside"]["IPAddress"]
        routers = [mesh.router(), Router(address, mesh.variables["MESH_TOKEN"]).wait_until_well()]
        mark = unique()
        urls = [f"http://polite.example/static?q={mark}-{number}" for number in range(16)]
        with ThreadPoolExecutor(len(urls)) as pool:
            list(pool.map(Router.read, routers * 8, urls))
        visits = mesh.visits(mark)
        # One gap of a second makes 15 s, and one each 7 s. The margin is for a visit that is noted late.
        assert len(visits) == len(urls) and max(visits) - min(visits) > 12
        assert routers[1].read(urls[0])["from_cache"] and routers[0].read(urls[1])["from_cache"]
    finally:
        run("docker", "rm", "--force", container)


def test_either_replica_of_a_worker_serves_alone(mesh):
    with mesh.changed(mesh.variables, MESH_TIER1_REPLICAS="2"):
        router, (first, second) = mesh.router(), mesh.ids("tier1")
        for stopped, running in ((first, second), (second, first)):
            run("docker", "start", running)
            run("docker", "stop", stopped)
            eventually(
                lambda: (
                    router.call("/v1/extract", urls=[f"http://static.example/static?q={unique()}"]).is_success
                )
            )
        router.wait_until_well()
    assert len(mesh.ids("tier1")) == 1


def test_tier4_runs_alone_and_serves_the_router(mesh, tmp_path):
    with Mesh(tmp_path, f"{mesh.name}-tier4", "tier4.override.yaml") as other:
        assert "MESH_WORKER_TOKEN" in other.make("up-tier4", succeeds=False)
        copied = ("MESH_WORKER_TOKEN", "MESH_IMAGES")
        other.variables.update(**{name: mesh.variables[name] for name in copied})
        other.settings.write(mesh.settings.text)
        other.make("up-tier4", f"TAG={mesh.variables['MESH_TAG']}")

        # From where its Tailscale sidecar would be, with the router's own client.
        mark, image = unique(), mesh.inspect("router")["Config"]["Image"]
        page, token = f"http://stealth.example/static?q={mark}", mesh.variables["MESH_WORKER_TOKEN"]
        place = (f"--network={other.name}_core", "--dns=127.0.0.1")
        assert mark in run("docker", "run", "--rm", *place, image, "python", "-c", _RENDER, page, token)
