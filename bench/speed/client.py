"""A server to measure, and a client that adds little time of its own."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from http.client import HTTPConnection
from typing import Any, NamedTuple

from tests.support.server import TOKEN, Process, run_server
from tests.support.site import Site

WHOLE = 10_000_000
"""A `max_chars` that trims nothing, since the peers trim nothing."""


def open_server(site: Site, **settings: Any) -> AbstractContextManager[Process]:
    """`webstack serve` with politeness off. It can reach `site` alone, and has no browser unless asked."""
    return run_server(site, site_concurrency=64, **settings)


class Call(NamedTuple):
    port: int
    method: str
    path: str
    body: bytes | None = None

    def send(self, connection: HTTPConnection) -> bytes:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        connection.request(self.method, self.path, self.body, headers)
        return connection.getresponse().read()


def healthz(server: Process) -> Call:
    return Call(server.settings["port"], "GET", "/healthz")


def extract(server: Process, url: str, **fields: Any) -> Call:
    body = json.dumps({"urls": [url], **fields}).encode()
    return Call(server.settings["port"], "POST", "/v1/extract", body)


def source_of(answer: bytes) -> dict[str, Any]:
    return json.loads(answer)["data"]["results"][0]


def read(call: Call) -> dict[str, Any]:
    with closing(HTTPConnection("127.0.0.1", call.port)) as connection:
        return source_of(call.send(connection))


def post(server: Process, path: str, **fields: Any) -> dict[str, Any]:
    """The answer's `data`, over a new connection."""
    call = Call(server.settings["port"], "POST", path, json.dumps(fields).encode())
    with closing(HTTPConnection("127.0.0.1", call.port)) as connection:
        answer = json.loads(call.send(connection))
    if answer["data"] is None:
        raise SystemExit(f"{path} failed: {answer['error']}")
    return answer["data"]


def read_all(calls: Sequence[Call], clients: int) -> list[dict[str, Any]]:
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(read, calls))


def time_calls(calls: Sequence[Call], pause_seconds: float = 0) -> list[float]:
    """Milliseconds for each, over connections that are kept open. Every extract must be a cache hit."""
    connections = {port: HTTPConnection("127.0.0.1", port) for port in {call.port for call in calls}}
    times = []
    for call in calls:
        with stopwatch() as seconds:
            answer = call.send(connections[call.port])
        times.append(seconds() * 1000)
        if call.body and (b'"from_cache":true' not in answer or not answer.endswith(b'"error":null}')):
            raise SystemExit(f"Expected a cache hit, and got {answer[-300:]!r}")
        if pause_seconds:
            time.sleep(pause_seconds)
    for connection in connections.values():
        connection.close()
    return times


@contextmanager
def stopwatch() -> Iterator[Callable[[], float]]:
    """Call what it yields after the block, for the block's seconds."""
    started = time.perf_counter()
    yield lambda: ended - started
    ended = time.perf_counter()
