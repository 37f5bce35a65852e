from contextlib import AsyncExitStack

import anyio
import pytest

from tests.support.valkey import ValkeyServer
from webstack.state.cache import SealedCache
from webstack.state.sqlite_store import open_sqlite_store
from webstack.state.valkey_store import open_valkey_store


@pytest.fixture(scope="module")
def running_valkey():
    with ValkeyServer() as server:
        yield server


@pytest.fixture
def valkey(running_valkey):
    running_valkey.client.flushall()
    return running_valkey


@pytest.fixture
def own_valkey():
    """For a test that breaks it."""
    with ValkeyServer() as server:
        yield server


@pytest.fixture
async def opened():
    async with AsyncExitStack() as stack:
        yield stack.enter_async_context


@pytest.fixture(params=["sqlite", "valkey"])
def backend(request, tmp_path):
    """Opens stores on one place, and shows all the bytes that they keep there."""

    class Sqlite:
        def open(self, max_bytes=50_000_000):
            return open_sqlite_store(tmp_path / "cache.db", max_bytes)

        def contents(self):
            return b"".join(path.read_bytes() for path in tmp_path.iterdir())

    class Valkey:
        def open(self, max_bytes=50_000_000):
            return open_valkey_store(server.url, max_bytes)

        def contents(self):
            return server.contents()

    if request.param == "sqlite":
        return Sqlite()
    server = request.getfixturevalue("valkey")
    return Valkey()


@pytest.fixture
async def store(backend, opened):
    return await opened(backend.open())


@pytest.fixture
def cache(store):
    return SealedCache(store, "secret")


@pytest.fixture
def eventually():
    async def wait(condition):
        with anyio.fail_after(30):
            while not await condition():  # noqa: ASYNC110
                await anyio.sleep(0.02)

    return wait
