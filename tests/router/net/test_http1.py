import socket
import threading
from contextlib import ExitStack

import anyio
import pytest

from tests.router.net.senders import hop, open_sender
from tests.support.stack import open_test_stack, read
from webstack.net.download import Downloader
from webstack.net.impersonate import Impersonator

either_sender = pytest.mark.parametrize("kind", [Downloader, Impersonator])
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


def raw(answer):
    def handler(exchange):
        exchange.wfile.write(answer)
        exchange.close_connection = True

    return handler


@pytest.mark.parametrize("tiers", ["1", "2"])
async def test_robots_redirects_errors_and_later_reads_share_a_connection(site, tiers):
    site.serve("/a", "Moved " * 999, status=301, headers={"Location": "/b"})
    site.serve("/b", "text", content_type="text/plain")
    async with open_test_stack(site, tiers=tiers) as stack:
        assert (await read(stack, site.url("/a"))).markdown == "text"
        assert (await read(stack, site.url("/gone"))).error.reason == "not_found"
        assert (await read(stack, site.url("/b?again"))).markdown == "text"
    assert site.connections <= int(tiers)  # Tier 1 may have fetched robots.txt for tier 2.


@pytest.mark.parametrize(
    ("kind", "farewell"), [(Downloader, b""), (Impersonator, b""), (Downloader, b"HTTP/1.1 408 Late\r\n\r\n")]
)
async def test_a_kept_connection_that_dies_as_it_is_used_costs_no_failure(site, kind, farewell):
    def once(exchange):
        if hasattr(exchange, "is_used"):
            return raw(farewell)(exchange)
        exchange.is_used = True
        return exchange.reply("text")

    async with open_sender(site.address, kind=kind) as sender:
        for _ in range(3):
            assert (await sender.send(hop(site.handle("/a", once)))).body == b"text"
    assert site.connections == 3


@either_sender
async def test_an_idle_connection_is_closed(site, kind, monkeypatch):
    monkeypatch.setattr("webstack.net.idle._IDLE_SECONDS", 0.05)
    closed = threading.Event()

    def answer_and_watch(exchange):
        exchange.reply("text")
        if not exchange.rfile.read(1):
            closed.set()

    async with open_sender(site.address, kind=kind) as sender:
        await sender.send(hop(site.handle("/a", answer_and_watch)))
        assert await anyio.to_thread.run_sync(closed.wait, 10)


async def test_bytes_past_a_body_are_never_the_next_page(site):
    page = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n"
    first = site.handle("/a", lambda exchange: exchange.wfile.write(page + b"text" + page + b"evil"))
    async with open_sender(site.address) as sender:
        assert (await sender.send(hop(first))).body == b"text"
        assert (await sender.send(hop(site.serve("/b", "next")))).body == b"next"


async def test_chunked_bodies_keep_their_connection(site):
    url = site.handle("/a", lambda exchange: exchange.wfile.write(CHUNKED + b"4\r\ntext\r\n0\r\n\r\n"))
    async with open_sender(site.address) as sender:
        assert [(await sender.send(hop(url))).body for _ in range(2)] == [b"text"] * 2
    assert site.connections == 1


@either_sender
async def test_a_redirect_whose_body_never_ends_is_followed(site, kind):
    def stall(exchange):
        exchange.start(302, {"Location": "/b", "Content-Length": 99})
        exchange.wfile.write(b"Moved")
        site.closing.wait()

    async with open_sender(site.address, kind=kind) as sender:
        with anyio.fail_after(10):
            assert (await sender.send(hop(site.handle("/a", stall)))).headers["location"] == "/b"


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 200\nContent-Length: 4\n\ntext",
        b"\r\nhttp/1.1  200  OK\r\n\r\ntext",
        b"HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\ntext",
        b"HTTP/2 200\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nColon\r\nBad Name: 1\r\n: empty\r\n\xe9: 1\r\nContent-Length : 4\r\n\r\ntext!",
        b"HTTP/1.1 200 OK\r\nA: folded\r\n  line\r\nB: \x01\x7f\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nContent-Length: many\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nContent-Length: 4, 4\r\nContent-Length: 4\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: identity\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n"
        + b"Transfer-Encoding: chunked\r\n" * 2
        + b"\r\n4\r\ntext\r\n0\r\n\r\n",
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nPolicy: " + b"a" * 200_000 + b"\r\n\r\ntext",
        CHUNKED + b"2  \r\nte\r\n2;a=b\nxt\n0\nTrailer: 1\n\n",
        CHUNKED + b"4\r\ntext\r\n0\r\n\r\njunk",
    ],
    ids=lambda answer: repr(answer[:60]),
)
async def test_an_untidy_answer_is_read(site, answer):
    async with open_sender(site.address) as sender:
        page = await sender.send(hop(site.handle("/a", raw(answer))))
    assert (page.status, page.body) == (200, b"text")


@pytest.mark.parametrize(
    "answer",
    [
        b"SSH-2.0-OpenSSH\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 4\r\n\r\ntext",
        b"HTTP/1.1 200 OK\r\nContent-Le",
        b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 99_999 + b"\r\ntext",
        CHUNKED + b"4\r\ntext\r\n",
        CHUNKED + b"text",
    ],
    ids=lambda answer: repr(answer[:60]),
)
async def test_an_answer_with_no_sure_end_is_refused(site, answer):
    async with open_sender(site.address) as sender:
        assert (await sender.send(hop(site.handle("/a", raw(answer))))).reason == "connection_failed"


async def test_a_header_cannot_add_lines_to_a_request(site):
    async with open_sender(site.address) as sender:
        refusal = await sender.send(hop(site.url("/a"), headers={"cookie": "a\r\nEvil: 1"}))
    assert (refusal.reason, site.connections) == ("invalid_url", 0)


@either_sender
async def test_cookies_and_the_language_pass_through_the_hop_alone(site, kind):
    url = site.handle("/a", raw(b"HTTP/1.1 200 OK\r\nSet-Cookie: a=1; Path=/\r\nSet-Cookie: b=2\r\n\r\ntext"))
    cookies, headers = [], {"cookie": "c=3", "accept-language": "nl"}
    async with open_sender(site.address, kind=kind) as sender:
        page = await sender.send(hop(url, headers=headers, on_cookie=cookies.append))
        await sender.send(hop(url))
    assert (cookies, "set-cookie" in page.headers) == (["a=1; Path=/", "b=2"], False)
    first, second = (seen.headers for seen in site.requests)
    assert (first.get_all("accept-language"), first["cookie"], second["cookie"]) == (["nl"], "c=3", None)
    assert first.get_all("accept-encoding") == ["gzip, deflate, br, zstd"]
    assert ("Chrome" in first["user-agent"]) == (kind is Impersonator)


async def test_addresses_that_never_answer_do_not_use_up_the_time(site, dns):
    dead = ["127.0.0.2", "127.0.0.3", "127.0.0.4"]
    with ExitStack() as sockets:
        for host in dead:  # A listener whose queue is full ignores a new connection.
            sockets.enter_context(socket.create_server((host, site.port), backlog=0))
            sockets.enter_context(socket.create_connection((host, site.port)))
        dns.names["many.test"] = [*dead, site.host]
        site.serve("/a", "text")
        allowed = [f"{host}:{site.port}" for host in dns.names["many.test"]]
        async with open_sender(*allowed, dns=dns) as sender:
            assert (await sender.send(hop(site.url("/a", "many.test")))).body == b"text"
