"""The store that several routers share."""

import heapq
import math
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from pydantic import TypeAdapter, ValidationError

from webstack.state.chores import every
from webstack.state.store import SWEEP_SECONDS, Label, Namespace, Row, Store, Tally
from webstack.state.valkey_link import ValkeyFault, ValkeyLink, open_link
from webstack_common.sites import parents
from webstack_common.wire import Component

# A release that changes this layout takes a new number, so that an older one misses and never misreads.
_PREFIX = "webstack:store.1:"
_ROW = f"{_PREFIX}row:"
_LABELS = f"{_PREFIX}labels"
_INDEX = [_LABELS, *(_PREFIX + name for name in ("costs", "by_age", "by_expiry", "bytes"))]

_ROW_OVERHEAD_BYTES = 600  # A row's key and its entries in the index.
_BATCH_ROWS = 500  # Valkey serves nobody else while a script runs.
_LABEL = TypeAdapter(Label)

_PRELUDE = f"""
local labels, costs, by_age, by_expiry, bytes = unpack(KEYS)
local function drop(id)
  redis.call('UNLINK', '{_ROW}' .. id)
  redis.call('ZREM', by_age, id)
  redis.call('ZREM', by_expiry, id)
  redis.call('DECRBY', bytes, redis.call('HGET', costs, id) or 0)
  redis.call('HDEL', costs, id)
  return redis.call('HDEL', labels, id)
end
local function expired(now, most)
  return redis.call('ZRANGEBYSCORE', by_expiry, '-inf', now, 'LIMIT', 0, most)
end
"""
_GET = f"return {{redis.call('HGET', KEYS[1], ARGV[1]), redis.call('GET', '{_ROW}' .. ARGV[1])}}"
# SET comes first: Valkey refuses a script for want of memory only if it has written nothing yet.
_PUT = f"""{_PRELUDE}
local id, label, sealed, cost, now, keep_until, keep_ms, max_bytes, age = unpack(ARGV)
redis.call('SET', '{_ROW}' .. id, sealed, 'PX', keep_ms)
redis.call('ZREM', by_age, id)
redis.call('ZREM', by_expiry, id)
redis.call('INCRBY', bytes, cost - (redis.call('HGET', costs, id) or 0))
while tonumber(redis.call('GET', bytes)) > tonumber(max_bytes) do
  local oldest = expired(now, 1)[1] or redis.call('ZRANGE', by_age, 0, 0)[1]
  if oldest then drop(oldest) else redis.call('SET', bytes, cost) end
end
redis.call('HSET', labels, id, label)
redis.call('HSET', costs, id, cost)
redis.call('ZADD', by_age, age, id)
redis.call('ZADD', by_expiry, keep_until, id)
"""
_DELETE = f"""{_PRELUDE}
local count = 0
for _, id in ipairs(ARGV) do count = count + drop(id) end
return count
"""
_SWEEP = f"""{_PRELUDE}
local ids = expired(ARGV[1], ARGV[2])
for _, id in ipairs(ids) do drop(id) end
return #ids
"""


class ValkeyStore:
    def __init__(self, link: ValkeyLink, max_bytes: int) -> None:
        self._link = link
        self.max_bytes = max_bytes

    async def get(self, row_id: bytes) -> Row | None:
        with suppress(ValkeyFault):
            encoded, sealed = await self._link.script(_GET, [_LABELS], row_id.hex())
            if sealed and (label := _decode(encoded)) and label.keep_until > time.time():
                return Row(row_id, label, sealed)
        return None

    async def put(self, row: Row) -> None:
        label, now = row.label, time.time()
        cost = label.size + _ROW_OVERHEAD_BYTES
        keep_ms = math.ceil((label.keep_until - now) * 1000)
        if cost > self.max_bytes or keep_ms <= 0:
            await self.delete(row.id)  # The version before it is out of date.
            return
        arguments = (
            _LABEL.dump_json(label),
            row.sealed,
            cost,
            now,
            label.keep_until,
            keep_ms,
            self.max_bytes,
            now if label.shelf == "cache" else label.keep_until,  # The others are evicted last.
        )
        try:
            await self._link.script(_PUT, _INDEX, row.id.hex(), *arguments)
        except ValkeyFault:
            await self.delete(row.id)  # A server with no room still deletes the version before it.

    async def delete(self, row_id: bytes) -> None:
        await self._delete([row_id])

    async def labels(self, shelf: Namespace, site: str | None, limit: int) -> Sequence[tuple[bytes, Label]]:
        found = await self._scan(shelf, site)
        return heapq.nlargest(limit, found.items(), key=lambda item: item[1].stored_at)

    async def tally(self, shelf: Namespace) -> Sequence[Tally]:
        now = time.time()
        return [
            Tally(label.site, label.tier, 1, label.fresh_until > now, label.size)
            for label in (await self._scan(shelf, None)).values()
        ]

    async def purge(self, shelf: Namespace, site: str | None, expired_only: bool) -> int:
        now = time.time()
        found = await self._scan(shelf, site, with_expired=True)
        ids = [row_id for row_id, label in found.items() if not expired_only or label.fresh_until <= now]
        return sum([await self._delete(ids[at : at + _BATCH_ROWS]) for at in range(0, len(ids), _BATCH_ROWS)])

    async def sweep(self) -> None:
        """Valkey expires a row's own key. This clears its entries in the index."""
        with suppress(ValkeyFault):
            while await self._link.script(_SWEEP, _INDEX, time.time(), _BATCH_ROWS) == _BATCH_ROWS:
                pass

    async def health(self) -> Component:
        if fault := await self._link.fault():
            detail = f"Valkey {fault}. Reads go on, and nothing is cached."
            return Component(
                name="store", state="degraded", detail=detail, fix="Check the Valkey at WEBSTACK_STORE_URL."
            )
        return Component(name="store", state="ok", detail="Valkey")

    async def _delete(self, ids: list[bytes]) -> int:
        with suppress(ValkeyFault):
            return int(await self._link.script(_DELETE, _INDEX, *(row_id.hex() for row_id in ids)))
        return 0

    async def _scan(
        self, shelf: Namespace, site: str | None, with_expired: bool = False
    ) -> dict[bytes, Label]:
        found: dict[bytes, Label] = {}
        cursor, oldest = 0, -math.inf if with_expired else time.time()
        with suppress(ValkeyFault):
            while True:
                cursor, page = await self._link.call("HSCAN", _LABELS, cursor, "COUNT", _BATCH_ROWS)
                for name, encoded in page.items():
                    label = _decode(encoded)
                    is_live = label and label.shelf == shelf and label.keep_until > oldest
                    if label and is_live and (site is None or site in parents(label.site)):
                        found[bytes.fromhex(name.decode())] = label
                if not cursor:
                    break
        return found


def _decode(encoded: bytes | None) -> Label | None:
    try:
        return _LABEL.validate_json(encoded or b"")
    except ValidationError:
        return None


@asynccontextmanager
async def open_valkey_store(url: str, max_bytes: int) -> AsyncIterator[Store]:
    async with open_link(url) as link:
        store = ValkeyStore(link, max_bytes)
        with every(SWEEP_SECONDS, store.sweep):
            yield store
