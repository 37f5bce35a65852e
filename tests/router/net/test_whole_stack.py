"""The network layer as a user meets it: real nginx, and the real server's memory."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest

from tests.support import documents
from tests.support.internet import AUTHORITY
from tests.support.nginx import Nginx
from tests.support.programs import wait_until
from tests.support.server import run_server
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.net.tls import tls_context

MIB = 1024 * 1024


async def test_nginx_may_end_a_connection_after_every_third_request(tmp_path, dns):
    AUTHORITY.configure_trust(tls_context())
    text = random.Random(0).randbytes(200_000).hex(" ", 4)
    (tmp_path / "a.txt").write_text(text)
    with Nginx(tmp_path, "keepalive_requests 3;") as nginx:
        dns.names[f"www.{nginx.domain}"] = ["127.0.0.1"]
        async with open_test_stack(nginx, dns_servers=[dns.address]) as stack:
            for number in range(5):
                assert (await read(stack, nginx.url(f"/a.txt?{number}"), max_chars=MIB)).markdown == text
        wait_until(lambda: len(nginx.requests) >= 6)
        assert [seen.protocol for seen in nginx.requests] == ["HTTP/2.0"] * 6
        assert len({seen.connection for seen in nginx.requests}) == 2


@pytest.mark.slow
@pytest.mark.parametrize("is_declared", [True, False], ids=["declared", "unknown length"])
def test_five_calls_of_eight_large_pdfs_stay_within_the_memory_budget(is_declared):
    page = documents.lines(
        72, 700, ["Limpets graze on the rocks at night, and return by the morning tide."] * 9
    )
    body = documents.pdf(page, "%" + "a" * 45 * MIB)
    body = body.replace(b" 6 0 R] /Count 2", b"      ] /Count 1")  # The weight is in no page, so it is quick.

    def send_pdf(exchange):
        length = len(body) if is_declared else None
        exchange.start(
            200, {"Content-Type": "application/pdf", "Content-Length": length, "Connection": "close"}
        )
        exchange.wfile.write(body)

    with ExitStack() as opened:
        sites = [opened.enter_context(Site(f"127.0.0.{number + 1}")) for number in range(20)]
        server = opened.enter_context(run_server(*sites))
        urls = [site.handle(f"/{number}.pdf", send_pdf) for number in range(2) for site in sites]
        router, peak_bytes = psutil.Process(server.process.pid), 0

        def extract(urls):
            reply = server.http.post("/v1/extract", json={"urls": urls, "deadline_seconds": 90})
            return reply.json()["data"]["results"]

        with ThreadPoolExecutor(5) as callers:
            calls = [callers.submit(extract, urls[start::5]) for start in range(5)]
            while not all(call.done() for call in calls):
                peak_bytes = max(peak_bytes, router.memory_info().rss)
                time.sleep(0.02)
        sources = [source for call in calls for source in call.result()]
        assert [source.get("error") for source in sources] == [None] * 40
        assert all("Limpets graze" in source["markdown"] for source in sources)
        assert peak_bytes < 700e6
        assert router.memory_info().rss < 300e6
