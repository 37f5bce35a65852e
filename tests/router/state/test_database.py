"""Closing a database."""

import threading
import time

import anyio

from webstack.state.database import open_database


async def test_closing_waits_for_a_read_that_its_caller_left(tmp_path):
    started, ended = threading.Event(), threading.Event()

    def slow(_):
        started.set()
        time.sleep(0.2)
        ended.set()

    async with open_database(tmp_path / "left.db", {}) as database, anyio.create_task_group() as tasks:
        tasks.start_soon(database.read, slow)
        await anyio.to_thread.run_sync(started.wait)
        tasks.cancel_scope.cancel()
    assert ended.is_set()
    assert [path.name for path in tmp_path.iterdir()] == ["left.db"]
