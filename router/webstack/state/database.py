"""One SQLite file that several processes share, and that mends itself instead of raising."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import anyio
import structlog

from webstack.state.sqlite_file import (
    LOCK_WAIT_SECONDS,
    Migrations,
    connect,
    create_database,
    error_code,
    inode,
    is_damage,
    remove_database,
    set_up,
)
from webstack_common.wire import Component

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

log = structlog.get_logger()

_FAULT_SHOWN_SECONDS = 10.0
_READS_AT_ONCE = 40
_FOUND_ROWS = 20_000
_BATCH_SECONDS = 0.02
_BATCH_PAGES = 1000

_LOCKED = ("is locked by another program", "Close the program that holds it.")
_FULL = ("cannot be written: the disk is full or failing", "Free some space on its disk.")
_DAMAGED = ("was damaged, and starts again empty", "If this repeats, check the disk.")
_UNUSABLE = (
    "cannot be used",
    "Check that WEBSTACK_DATA_DIR is writable and has free space. If so, delete the file.",
)
_FAULTS = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: _FULL,
}


class Database:
    """Writes run in order on one thread. `read` and `write` give None on a fault, and `health` names it."""

    def __init__(self, path: Path, migrations: Migrations, keep_damaged: bool) -> None:
        self._path = path
        self._migrations = migrations
        self._keep_damaged = keep_damaged
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=path.name)
        self._readers = ThreadPoolExecutor(_READS_AT_ONCE, thread_name_prefix=path.name)
        self._writer: sqlite3.Connection | None = None
        self._peeker: sqlite3.Connection | None = None
        self._peeking = threading.Lock()
        self._inode: int | None = None
        self._fault: tuple[str, str] | None = None
        self._fault_at = 0.0
        self._closed = False

    def peek(self, query: str, values: Mapping[str, object]) -> list[Any] | None:
        """Runs a small indexed query on the caller's thread, never waiting. None means: use `read`."""
        if not self._peeking.acquire(blocking=False):
            return None
        try:
            return self._peeker.execute(query, values).fetchall() if self._peeker else None
        except Exception:
            return None
        finally:
            self._peeking.release()

    async def read(self, work: Work[T]) -> T | None:
        """Runs on a connection of its own, so that a long report holds up no write."""

        def run() -> T:
            with closing(connect(self._path)) as connection:
                connection.execute("BEGIN")
                return work(connection)

        if self._writer is not None:
            with suppress(Exception):
                return await asyncio.wrap_future(self._readers.submit(run))
        # Only the writer's thread opens, mends and reports.
        return await self.run(work)

    async def write(self, work: Work[T]) -> T | None:
        def transact(connection: sqlite3.Connection) -> T:
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                return work(connection)

        return await self.run(transact)

    async def delete(self, table: str, condition: str, values: Mapping[str, object]) -> int:
        """Deletes in batches, so that no other write waits long for the lock. Gives the number of rows."""
        find = f"SELECT rowid FROM {table} WHERE {condition} LIMIT {_FOUND_ROWS}"
        delete = f"DELETE FROM {table} WHERE rowid = :rowid AND {condition}"

        def delete_some(rowids: list[int], connection: sqlite3.Connection) -> int:
            deadline, count = time.monotonic() + _BATCH_SECONDS, 0
            while rowids and time.monotonic() < deadline:
                count += connection.execute(delete, {**values, "rowid": rowids.pop()}).rowcount
            return count

        deleted = 0
        while rowids := await self.read(lambda db: [rowid for (rowid,) in db.execute(find, values)]):
            while rowids:
                count = await self.write(partial(delete_some, rowids))
                if count is None:
                    return deleted
                deleted += count
        return deleted

    async def shrink(self) -> None:
        """Hands free pages back to the disk, and empties the log of what was deleted."""
        while await self.run(_free_some_pages):
            pass
        await self.run(lambda connection: connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())

    async def run(self, work: Work[T]) -> T | None:
        if self._closed:
            return None
        # Shielded, so that a write that was asked for happens even if its caller leaves.
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(self._attempt, work)))

    async def health(self, name: str) -> Component:
        # A tiny write can succeed on a disk too full for a page, so it does not clear a recent fault.
        if self._fault is None or time.monotonic() - self._fault_at > _FAULT_SHOWN_SECONDS:
            await self.write(_write_something)
        if fault := self._fault:
            return Component(name=name, state="degraded", detail=f"{self._path} {fault[0]}.", fix=fault[1])
        return Component(name=name, state="ok", detail="SQLite")

    async def close(self) -> None:
        self._closed = True
        with anyio.CancelScope(shield=True):
            # A read outlives a caller who left, and would make the log's files anew.
            await asyncio.wrap_future(self._thread.submit(self._readers.shutdown))
            await asyncio.wrap_future(self._thread.submit(self._disconnect))
        self._thread.shutdown()

    def _attempt(self, work: Work[T]) -> T | None:
        try:
            writer = self._current_writer()
            # Once a lock has outlasted one wait, the writes queued behind must not each wait again.
            wait_seconds = 0 if self._fault is _LOCKED else LOCK_WAIT_SECONDS
            writer.execute(f"PRAGMA busy_timeout = {wait_seconds * 1000:.0f}")
            changes = writer.total_changes
            result = work(writer)
        except Exception as error:  # A damaged file also raises UnicodeDecodeError, MemoryError and more.
            self._recover(error)
            return None
        if self._fault and writer.total_changes > changes:
            self._fault = None
            log.info("database_recovered", file=self._path.name)
        return result

    def _recover(self, error: Exception) -> None:
        fault = _DAMAGED if is_damage(error) else _FAULTS.get(error_code(error), _UNUSABLE)
        if fault is not self._fault:
            log.warning("database_fault", file=self._path.name, fault=fault[0], error=type(error).__name__)
        self._fault, self._fault_at = fault, time.monotonic()
        if fault in (_LOCKED, _FULL):
            return  # The connections are sound, and reads go on through them.
        # If the file at the path is no longer ours, another process has already replaced it.
        discard = fault is _DAMAGED and self._inode == inode(self._path)
        self._disconnect()
        if discard:
            with suppress(OSError):
                if self._keep_damaged:
                    self._path.replace(f"{self._path}.damaged")
                remove_database(self._path)

    def _current_writer(self) -> sqlite3.Connection:
        if self._writer is not None and self._inode == inode(self._path):
            return self._writer
        self._disconnect()
        create_database(self._path)
        self._inode = inode(self._path)
        writer = connect(self._path)
        try:
            self._prepare(writer)
            self._peeker = connect(self._path, wait_seconds=0)
        except Exception:
            writer.close()
            raise
        self._writer = writer
        return writer

    def _prepare(self, writer: sqlite3.Connection) -> None:
        patience = 0 if self._fault is _LOCKED else 3 * LOCK_WAIT_SECONDS
        deadline = time.monotonic() + patience
        writer.execute("PRAGMA busy_timeout = 0")
        while True:
            try:
                set_up(writer, self._migrations)
                return
            except sqlite3.OperationalError as error:
                # Two processes may start at once, and SQLite's own wait does not cover the switch to WAL.
                if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _disconnect(self) -> None:
        with self._peeking:
            peeker, self._peeker = self._peeker, None
        writer, self._writer = self._writer, None
        for connection in filter(None, (peeker, writer)):
            connection.close()


@asynccontextmanager
async def open_database(
    path: Path, migrations: Migrations, *, keep_damaged: bool = False
) -> AsyncIterator[Database]:
    database = Database(path, migrations, keep_damaged)
    try:
        await database.run(lambda _: None)
        yield database
    finally:
        await database.close()


def _free_some_pages(connection: sqlite3.Connection) -> bool:
    before = connection.execute("PRAGMA page_count").fetchone()
    connection.executescript(f"PRAGMA incremental_vacuum({_BATCH_PAGES})")
    return bool(connection.execute("PRAGMA page_count").fetchone() < before)


def _write_something(connection: sqlite3.Connection) -> None:
    connection.execute("REPLACE INTO migrations (name) SELECT min(name) FROM migrations")
