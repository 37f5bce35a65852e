import json
import re
import subprocess

import pytest

from tests.support.pages import article
from tests.support.programs import free_port, require, wait_until
from tests.support.server import WEBSTACK, Process, run_server
from tests.support.site import Site
from tests.support.stack import OnlyThese
from webstack.faces.cli.session import token_to_send
from webstack.models.stats import Stats


@pytest.fixture(scope="module")
def server():
    with Site() as site, run_server(site, token=None) as server:
        server.site = site
        server.http.headers["Authorization"] = f"Bearer {(server.data_dir / 'token').read_text().strip()}"
        yield server


def test_one_request_gives_one_result_on_every_face(cli, server):
    page, gone = server.site.serve("/pools", article()), server.site.url("/gone")
    server.http.post("/extract", json={"urls": [page, gone]})
    for urls in ([page, gone], [gone]):
        body = {"urls": urls, "query": "limpets", "max_chars": 200}
        rest = server.http.post("/extract", json=body).json()
        assert server.http.post("/v1/extract", json=body).json()["data"]["results"] == rest["results"]
        args = ["extract", *urls, "-q", "limpets", "--max-chars", 200]
        assert cli(*args, url=server.url, data_dir=server.data_dir).json() == rest
        assert cli(*args, **server.settings).json() == rest
    assert (
        cli("search", "a", "-n", 0).json()
        == server.http.post("/search", json={"query": "a", "limit": 0}).json()
    )


def test_the_server_sees_who_calls_and_what_is_asked(cli, site):
    site.serve("/v1/stats", {"request_id": "1", "data": Stats(days=2, reads=5).model_dump(), "error": None})
    assert cli("stats", "--days", 2, url=site.url("/v1"), token="mine").json()["reads"] == 5
    (seen,) = site.requests
    assert float(seen.target.partition("days=")[2]) == 2
    assert (seen.headers["X-Webstack-Client"], seen.headers["Authorization"]) == ("cli", "Bearer mine")


def test_each_way_of_missing_the_server_is_named(cli, server, site):
    for changes, reason, advice in [
        ({"url": server.url, "token": "wrong"}, "bad_token", "WEBSTACK_TOKEN"),
        ({"url": server.url}, "bad_token", "WEBSTACK_TOKEN"),
        ({"url": f"http://127.0.0.1:{free_port()}"}, "connection_failed", "webstack serve"),
        ({"url": server.url.replace("http:", "https:")}, "tls_error", "https or http"),
        ({"url": site.url("")}, "server_error", "HTTP 404"),
    ]:
        result = cli("search", "limpets", **changes)
        assert (result.exit_code, result.json()["error"]["reason"]) == (1, reason)
        assert advice in result.stderr
        assert cli("doctor", **changes).exit_code == 1


@pytest.mark.parametrize(
    ("host", "token"), [("127.0.0.1", "mine"), ("[::1]", "mine"), ("127.0.0.1.test", "")]
)
def test_the_data_folders_token_is_for_this_machine_alone(tmp_path, host, token):
    (tmp_path / "token").write_text("mine")
    assert token_to_send(OnlyThese(url=f"http://{host}:8787", data_dir=tmp_path)) == token


def test_doctor_reports_the_parts_of_the_server(cli, server):
    result = cli("doctor", url=server.url, data_dir=server.data_dir)
    assert {"server", "searxng", "store"} <= {part["name"] for part in result.json()["components"]}


def paste_health_line(server):
    """In another shell, which has none of the server's environment and another folder."""
    require("curl")
    (line,) = wait_until(lambda: re.findall(r"curl .*/v1/health", server.log))
    pasted = subprocess.run(
        ["/bin/sh", "-c", line], env={"PATH": "/usr/bin:/bin"}, cwd="/", capture_output=True
    )
    return json.loads(pasted.stdout)


def test_the_printed_curl_line_works_with_a_generated_token(server):
    assert paste_health_line(server)["error"] is None
    assert (server.data_dir / "token").read_text().strip() not in server.log


@pytest.mark.parametrize(
    "start",
    [
        "echo WEBSTACK_TOKEN=hunter2 > .env; export WEBSTACK_ENV_FILE=.env",
        pytest.param(
            "echo \"token = 'hunter2'\" > 'a b'; export WEBSTACK_CONFIG='a b'", marks=pytest.mark.slow
        ),
    ],
)
def test_the_printed_curl_line_works_with_a_token_from_a_file(settings, start):
    with Process(["/bin/sh", "-c", f"{start}; exec {WEBSTACK} serve"], settings) as server:
        assert paste_health_line(server)["error"] is None
        assert "hunter2" not in server.log
