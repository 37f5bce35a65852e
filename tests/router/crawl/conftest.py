from contextlib import ExitStack

import pytest

from tests.support.server import run_server
from tests.support.site import Site


@pytest.fixture(scope="session")
def spare_sites():
    """Bound, to be handed out: a server is told at its start which addresses it may read."""
    with ExitStack() as opened:
        sites = [Site() for _ in range(60)]
        for site in sites:
            opened.callback(site.server_close)
        yield sites


@pytest.fixture(scope="session")
def jobs_server(spare_sites):
    with run_server(*spare_sites) as server:
        yield server


@pytest.fixture
def server(jobs_server, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")  # The SDKs would use a proxy from the environment.
    return jobs_server


@pytest.fixture
def web(spare_sites, server):
    """A new site that `server` may read."""
    with spare_sites.pop() as site:
        yield site
