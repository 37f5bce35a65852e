"""Where sealed rows are kept. A store sees their labels, and never a key or a payload."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from webstack_common.wire import Component

Namespace = Literal["cache", "routes", "tracked"]

SWEEP_SECONDS = 60.0


class Label(NamedTuple):
    """All that is stored in clear. Times are seconds since the epoch."""

    shelf: Namespace
    site: str
    tier: str
    stored_at: float
    fresh_until: float
    keep_until: float
    size: int


class Row(NamedTuple):
    id: bytes
    label: Label
    sealed: bytes


class Tally(NamedTuple):
    site: str
    tier: str
    rows: int
    fresh_rows: int
    size: int


class Store(Protocol):
    """No method raises. A fault is a miss or a dropped write, and `health` reports it.

    Rows past `keep_until` are never returned. Past `max_bytes`, the oldest rows make room, and
    tracked copies last of all, since they cannot be read again.
    """

    max_bytes: int

    async def get(self, row_id: bytes) -> Row | None: ...

    async def put(self, row: Row) -> None: ...

    async def delete(self, row_id: bytes) -> None: ...

    async def labels(self, shelf: Namespace, site: str | None, limit: int) -> Sequence[tuple[bytes, Label]]:
        """Ids and labels, newest first. Here and in `purge`, a site takes in its subdomains."""

    async def tally(self, shelf: Namespace) -> Sequence[Tally]: ...

    async def purge(self, shelf: Namespace, site: str | None, expired_only: bool) -> int: ...

    async def health(self) -> Component: ...
