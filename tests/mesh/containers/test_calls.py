"""What callers get from the mesh."""

import pytest

from tests.mesh.containers.harness import Router, unique


@pytest.mark.parametrize(
    ("page", "options", "tier"),
    [
        ("static.example/static", {}, "trafilatura"),
        ("scripted.example/scripted", {}, "crawl4ai"),
        ("stealth.example/static", {"tier": 4}, "camofox"),
    ],
)
def test_each_tier_reads_a_page(router, page, options, tier):
    mark = unique()
    source = router.wait_for_browser().read(f"http://{page}?q={mark}", **options)
    assert source["tier"] == tier
    assert f"You asked for {mark}." in source["markdown"]


def test_tier_1_reads_a_pdf(router):
    assert "| Leith | 5.6 | 0.8 |" in router.read("http://static.example/tides.pdf")["markdown"]


def test_a_search_finds_a_page_and_reads_it(router):
    mark = unique()
    found = router.call("/v1/search", query=mark).json()["data"]
    assert (found["engine"], [hit["title"] for hit in found["results"]]) == ("searxng", [mark])
    (source,) = router.call("/v1/acquire", query=mark).json()["data"]["sources"]
    assert f"You asked for {mark}." in source["markdown"]


def test_only_the_printed_token_is_let_in(mesh):
    address = mesh.addresses("router")["outside"]
    assert Router(address, mesh.make("token").strip()).call("/v1/health").status_code == 200
    assert Router(address, mesh.variables["MESH_WORKER_TOKEN"]).call("/v1/health").status_code == 401


@pytest.mark.parametrize(
    ("host", "is_accepted"), [("webstack.tail1234.ts.net", True), ("other.example", False)]
)
def test_mcp_accepts_a_tailnet_name(router, host, is_accepted):
    headers = {"Host": host, "Accept": "application/json, text/event-stream"}
    answer = router.call("/mcp", headers, jsonrpc="2.0", id=1, method="tools/list")
    assert ("web_extract" in answer.text) == is_accepted


def test_the_command_line_works_in_the_router(mesh, router):
    router.read(f"http://static.example/static?q={unique()}")
    listed = mesh.compose("exec", "-T", "router", "webstack", "cache", "list", capture_output=True)
    assert b"static.example" in listed.stdout
