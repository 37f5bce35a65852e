"""The vault that several routers share. It is one hash with no expiry, outside the cache's size limit."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import anyio

from webstack.state.valkey_link import ValkeyFault, ValkeyLink, open_link
from webstack.state.vault import Change, VaultError

_KEY = "webstack:logins.1"
_SWAP = """if redis.call('HGET', KEYS[1], ARGV[1]) == ARGV[3] then
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
end"""


class ValkeyRows:
    def __init__(self, link: ValkeyLink) -> None:
        self._link = link

    async def get(self, row_id: str) -> str | None:
        sealed = await self._call("HGET", _KEY, row_id)
        return _text(sealed) if sealed else None

    async def all(self) -> Mapping[str, str]:
        return {
            _text(row_id): _text(sealed) for row_id, sealed in (await self._call("HGETALL", _KEY)).items()
        }

    async def put(self, row_id: str, sealed: str, *, over: str | None = None) -> None:
        if over is None:
            await self._call("HSET", _KEY, row_id, sealed)
        else:
            await self._call("EVAL", _SWAP, 1, _KEY, row_id, sealed, over)

    async def delete(self, row_id: str) -> None:
        await self._call("HDEL", _KEY, row_id)

    async def _call(self, *command: object) -> Any:
        try:
            return await self._link.call(*command)
        except ValkeyFault as fault:
            raise VaultError(f"The Valkey at WEBSTACK_STORE_URL, which holds the logins, {fault}.") from None


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


@asynccontextmanager
async def open_valkey_rows(url: str) -> AsyncIterator[ValkeyRows]:
    async with open_link(url) as link:
        yield ValkeyRows(link)


def change_valkey_rows(url: str, change: Change) -> None:
    """For a backup and its restoring, which run outside the event loop."""

    async def run() -> None:
        async with open_valkey_rows(url) as store:
            before = await store.all()
            change(rows := dict(before))
            for row_id, sealed in rows.items() - before.items():
                await store.put(row_id, sealed)
            for row_id in before.keys() - rows.keys():
                await store.delete(row_id)

    anyio.run(run)
