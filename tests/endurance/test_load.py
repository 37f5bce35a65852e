"""200 clients send 20,000 mixed requests to one server. `-s` shows the figures."""

import http.client
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from tests.endurance.rig import MIB, alive, crashes, process_of
from tests.support.pages import CHALLENGE, article
from tests.support.programs import wait_until
from tests.support.server import run_server

pytestmark = pytest.mark.slow

CLIENTS, ROUNDS, REQUESTS_EACH = 200, 10, 10
WARM_ROUNDS = 5  # By then the cache is full, and so is SQLite's own.


def kinds(web, name):
    """Each kind's weight, route and body, and the status and words of its right answer. `name` is new."""

    def read(*paths, **fields):
        return {"urls": [web.url(path) for path in paths], "deadline_seconds": 300, **fields}

    call = {"name": "web_extract", "arguments": {"urls": [web.url("/pools")]}}
    mcp = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    return {
        "cached": (40, "/v1/extract", read("/pools"), 200, "Limpets graze"),
        "passages": (8, "/extract", read("/long", query="pool 77", max_chars=300), 200, "Pool 77 "),
        "part": (5, "/v1/extract", read("/long", max_chars=500), 200, '"truncated":true'),
        "new text": (6, "/v1/extract", read(f"/text?{name}", max_chars=99), 200, f"text {name}."),
        "new page": (3, "/v1/extract", read(f"/page?{name}"), 200, f"page {name}."),
        "batch": (4, "/v1/extract", read("/pools", "/gone", "/long"), 200, '"not_found"'),
        "dead link": (3, "/v1/extract", read(f"/gone?{name}"), 404, '"not_found"'),
        "wall": (2, "/v1/extract", read("/wall"), 502, '"blocked_cloudflare"'),
        "too slow": (2, "/v1/extract", read(f"/hang?{name}", deadline_seconds=0.5), 504, "deadline_exceeded"),
        "hang-up": (2, "/v1/extract", read(f"/hang?{name}"), None, ""),
        "search": (8, "/v1/search", {"query": "limpets"}, 200, "Tide pools"),
        "acquire": (3, "/v1/acquire", {"query": "limpets", "deadline_seconds": 300}, 200, "Limpets graze"),
        "map": (1, "/v1/map", {"url": web.url("/pools")}, 200, "/pools"),
        "mcp": (3, "/mcp", mcp, 200, "Limpets graze"),
        "bad url": (3, "/v1/extract", {"urls": [f"file:///{name}"]}, 400, '"invalid_url"'),
        "bad field": (4, "/v1/extract", {"urls": [], name: 1}, 400, '"invalid_request"'),
        "bad token": (3, "/v1/search", {"query": name}, 401, '"bad_token"'),
    }


def fill(web):
    def name(exchange):
        return exchange.seen.target.partition("?")[2]

    def hang(exchange):
        exchange.rfile.read(1)  # Until the server hangs up.
        exchange.close_connection = True

    web.serve("/long", article("Long", *(f"Pool {number} holds its own creatures." for number in range(200))))
    web.serve("/wall", CHALLENGE, status=403)
    web.handle("/text", lambda asked: asked.reply(f"text {name(asked)}.\n" * 2000, 200, "text/plain"))
    web.handle("/page", lambda asked: asked.reply(article("New", f"This is page {name(asked)}.")))
    web.handle("/hang", hang)


def client(server, web, seed):
    """Counts each kind that was answered rightly, and each wrong answer."""
    chance, tally = random.Random(seed), Counter()
    with closing(http.client.HTTPConnection("127.0.0.1", server.settings["port"], timeout=400)) as connection:
        for number in range(REQUESTS_EACH):
            table = kinds(web, f"n{seed}x{number}")
            (kind,) = chance.choices(list(table), [row[0] for row in table.values()])
            _, route, body, status, words = table[kind]
            headers = {
                "Authorization": f"Bearer {'wrong' if kind == 'bad token' else server.token}",
                "Accept": "application/json, text/event-stream",
            }
            connection.request("POST", route, json.dumps(body).encode(), headers)
            if kind == "hang-up":
                time.sleep(chance.random())
                connection.close()
            else:
                response = connection.getresponse()
                text = response.read().decode()
                if response.status != status or words not in text:
                    kind = f"wrong: {kind} gave {response.status} {text[-300:]}"
            tally[kind] += 1
    return tally


def test_every_answer_is_right_and_memory_is_flat(web):
    fill(web)
    settings = {"searxng_url": web.url(""), "site_concurrency": 64, "cache_max_mb": 16}
    tally, router_mib, converters_mib = Counter(), [], []
    with run_server(web, download_seconds=300, **settings) as server, ThreadPoolExecutor(CLIENTS) as clients:
        router, started = process_of(server), time.monotonic()
        files_at_start = router.num_fds()
        for first in range(0, ROUNDS * CLIENTS, CLIENTS):
            tally = sum(clients.map(partial(client, server, web), range(first, first + CLIENTS)), tally)
            router_mib.append(router.memory_info().rss // MIB)
            converters_mib.append(max(child.memory_info().rss for child in alive(router.children())) // MIB)
        seconds, cpu_seconds = time.monotonic() - started, sum(router.cpu_times()[:2])
        print(f"\n{seconds=:.0f} {cpu_seconds=:.0f} {router_mib=} {converters_mib=}\n{dict(tally)}")

        assert set(tally) == set(kinds(web, ""))
        assert tally.total() == 20_000
        assert crashes(server) == []
        # A leak of 1 KiB a request would be over these 8 MiB.
        assert router_mib[-1] - max(router_mib[:WARM_ROUNDS]) < 8
        assert converters_mib[-1] - max(converters_mib[:WARM_ROUNDS]) < 8
        assert len(router.children()) <= 5
        wait_until(lambda: router.num_fds() < files_at_start + 64)  # Kept connections, pipes and databases.
        assert sum(file.stat().st_size for file in server.data_dir.glob("cache.db*")) < 32 * MIB
