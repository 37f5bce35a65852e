import json
import subprocess
import sys

from tests.support.pages import article
from tests.support.server import WEBSTACK


def test_a_page_from_the_cache_loads_nothing_that_reaches_the_network(cli, env, site):
    url = site.serve("/page", article())
    first = cli("extract", url, "--json").json()["results"][0]
    command = [sys.executable, "-X", "importtime", WEBSTACK, "extract", url, "--json"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    (again,) = json.loads(done.stdout)["results"]
    assert (again["from_cache"], again["markdown"]) == (True, first["markdown"])
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "webstack.read.reader" in loaded
    heavy = {"webstack.wiring.services", "webstack.read.fetcher", "httpx", "fastapi", "rich.console", "lxml"}
    assert not loaded & heavy
    assert "webstack.digest.page_search" not in loaded
