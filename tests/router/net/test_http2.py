import logging
import ssl
import threading
from contextlib import contextmanager

import anyio
import pytest
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.errors import ErrorCodes
from h2.events import DataReceived, RequestReceived, StreamEnded
from hyperframe.frame import GoAwayFrame

from tests.router.net.senders import hop, open_sender
from tests.support.internet import AUTHORITY
from tests.support.site import Exchange, Site
from tests.support.stack import open_test_stack, read
from webstack.net.tls import tls_context
from webstack_common import logs


class Http2Exchange(Exchange):
    """Over HTTP/2, the site's `script` answers each request. Over HTTP/1.1, its routes do."""

    def handle(self):
        self.connection.do_handshake()
        if self.connection.selected_alpn_protocol() != "h2":
            return super().handle()
        self.h2 = H2Connection(H2Configuration(client_side=False, header_encoding="utf-8"))
        self.server.greet(self)
        try:
            while self.pump():
                pass
        finally:
            self.server.hung_up.set()
        return None

    def pump(self):
        self.flush()
        data = self.connection.recv(65536)
        for event in self.h2.receive_data(data):
            if isinstance(event, RequestReceived):
                self.id, self.asked, self.posted = event.stream_id, dict(event.headers), b""
                self.server.streams.append(self.asked)
            elif isinstance(event, DataReceived):
                self.posted += event.data
                self.h2.acknowledge_received_data(len(event.data), self.id)
            elif isinstance(event, StreamEnded):
                self.server.script(self)
        return data

    def flush(self, frame=b""):
        self.connection.sendall(self.h2.data_to_send() + frame)

    def answer(self, body=b"two", status=200, headers=(), end=True):
        self.h2.send_headers(self.id, [(":status", str(status)), ("content-type", "text/plain"), *headers])
        self.h2.send_data(self.id, body, end_stream=end)

    def go_away(self, last_stream_id):
        self.flush(GoAwayFrame(last_stream_id=last_stream_id).serialize())


@contextmanager
def http2_site(script, greet=lambda peer: peer.h2.initiate_connection()):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert("127.0.0.1").configure_cert(tls)
    AUTHORITY.configure_trust(tls_context())
    tls.set_alpn_protocols(["h2", "http/1.1"])
    site = Site(tls=tls)
    site.RequestHandlerClass, site.script, site.greet = Http2Exchange, script, greet
    site.streams, site.hung_up = [], threading.Event()
    site.serve("*", "one", content_type="text/plain")
    with site:
        yield site


async def bodies(site, count):
    async with open_sender(site.address) as sender:
        with anyio.fail_after(20):
            return [(await sender.send(hop(site.url("/a")))).body for _ in range(count)]


async def test_a_whole_read_takes_one_connection_and_logs_no_path(caplog):
    def script(peer):
        if peer.asked[":path"] == "/secret":
            return peer.answer(b"Moved", 301, [("location", "/secret/?q=secret")])
        peer.h2.send_headers(peer.id, [(":status", "103")])
        return peer.answer(status=404 if peer.asked[":path"] == "/robots.txt" else 200)

    caplog.set_level(logging.DEBUG)
    factory = logging.getLogRecordFactory()
    logging.setLogRecordFactory(logs._safe_record)
    try:
        with http2_site(script) as site:
            async with open_test_stack(site) as stack:
                assert (await read(stack, site.url("/secret"))).markdown == "two"
    finally:
        logging.setLogRecordFactory(factory)
    assert (site.connections, len(site.streams)) == (1, 3)
    assert {(asked[":authority"], "host" in asked) for asked in site.streams} == {(site.address, False)}
    assert "hpack" in caplog.text
    assert "secret" not in caplog.text


async def test_a_post_larger_than_the_window_arrives_whole():
    with http2_site(lambda peer: peer.answer(b"%d" % len(peer.posted))) as site:
        async with open_sender(site.address) as sender:
            assert (await sender.send(hop(site.url("/"), body=b"a" * 200_000))).body == b"200000"


async def test_a_304_may_name_the_length_of_the_page():
    def script(peer):
        peer.h2.send_headers(peer.id, [(":status", "304"), ("content-length", "99")], end_stream=True)

    with http2_site(script) as site:
        assert (await bodies(site, 2), site.connections) == ([b"", b""], 1)


async def test_a_response_after_goaway_is_read_and_not_asked_for_twice():
    with http2_site(lambda peer: (peer.go_away(peer.id), peer.answer())) as site:
        assert await bodies(site, 2) == [b"two"] * 2
    assert (site.connections, len(site.streams)) == (2, 2)


@pytest.mark.parametrize(
    "refuse",
    [
        lambda peer: peer.go_away(1),
        lambda peer: peer.h2.reset_stream(peer.id, ErrorCodes.REFUSED_STREAM),
        lambda peer: peer.connection.shutdown(2),
    ],
    ids=["goaway", "refused", "closed"],
)
async def test_a_request_that_a_kept_connection_refuses_goes_on_a_new_one(refuse):
    with http2_site(lambda peer: peer.answer() if peer.id == 1 else refuse(peer)) as site:
        assert await bodies(site, 3) == [b"two"] * 3


@pytest.mark.parametrize(
    "script",
    [
        lambda peer: peer.h2.reset_stream(peer.id, ErrorCodes.HTTP_1_1_REQUIRED),
        lambda peer: peer.flush(b"HTTP/1.1 400 Bad Request\r\n\r\n"),
        lambda peer: peer.go_away(0),
    ],
    ids=["required", "garbage", "goaway"],
)
async def test_a_server_whose_http2_is_broken_is_read_over_http1(script):
    with http2_site(script) as site:
        assert await bodies(site, 2) == [b"one"] * 2
    assert len(site.streams) == 1


async def test_a_server_that_offers_http2_and_says_nothing_is_read_over_http1(monkeypatch):
    monkeypatch.setattr("webstack.net.http2._GREETING_SECONDS", 0.1)
    with http2_site(None, greet=lambda peer: peer.server.closing.wait()) as site:
        assert await bodies(site, 1) == [b"one"]


@pytest.mark.parametrize("is_reset", [True, False])
async def test_a_body_that_ends_early_is_never_served(is_reset):
    def script(peer):
        peer.answer(headers=[("content-length", "99")], end=not is_reset)
        if is_reset:
            peer.h2.reset_stream(peer.id)

    with http2_site(script) as site:
        async with open_sender(site.address) as sender:
            assert (await sender.send(hop(site.url("/")))).reason == "connection_failed"
            assert (await sender.send(hop(site.url("/")))).body == b"one"


@pytest.mark.parametrize("max_bytes", [5, None], ids=["limit", "cancelled"])
async def test_an_abandoned_body_stops_and_disturbs_no_other_read(max_bytes):
    def script(peer):
        peer.answer(b"a" * 9999, end=False) if peer.asked[":path"] == "/endless" else peer.answer()

    with http2_site(script) as site:
        async with open_sender(site.address) as sender:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(sender.send, hop(site.url("/endless"), max_bytes=max_bytes))
                assert (await sender.send(hop(site.url("/a")))).body == b"two"
                while len(site.streams) < 2:  # noqa: ASYNC110 - the server's thread fills it
                    await anyio.sleep(0.01)
                if not max_bytes:
                    tasks.cancel_scope.cancel()
            assert await anyio.to_thread.run_sync(site.hung_up.wait, 10)
            assert (await sender.send(hop(site.url("/a")))).body == b"two"
