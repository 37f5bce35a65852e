import time

import pytest
from hypothesis import settings

from tests.support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
async def stack(site):
    from tests.support.stack import open_test_stack

    async with open_test_stack(site) as stack:
        yield stack


@pytest.fixture
def internet():
    from tests.support.internet import Internet

    with Internet() as internet:
        yield internet


@pytest.fixture
def later(monkeypatch):
    """Moves the wall clock on by so many seconds."""

    def move(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return move
