"""What must hold for any input to the parsers that we wrote, and the pieces that such input is made of."""

import gzip
import math
import zlib
from contextlib import suppress
from functools import partial

import brotli
import h11
import httpx

from webstack.digest.paging import Span, read_cursor, write_cursor
from webstack.net.body import receive
from webstack.net.hop import Hop, retry_after_seconds
from webstack.read.raw import read_text
from webstack.read.target import follow, parse_target
from webstack_common.failures import Failure
from webstack_common.proxy.requests import onward_headers, parse_authority, parse_destination
from webstack_common.robots import RobotsRules
from webstack_common.wire import Document, Snapshot

PARSERS = {}
"""By name: the check, which takes bytes, and the pieces."""

_BASE = parse_target("https://a.test/b/c?d")
_TEXT = "Limpets graze at night. " * 9
_URL_PIECES = (
    b"http:// https:// // / \\ . .. : :0 :80 @ ? & = # #/ #! % %2e %2F %00 [ ] [::1] 0x7f 1 a.test xn--"
    b" \xc3\x9f \xe3\x80\x82 \xef\xbc\x8f \t < > ( ) utm_x= amp /amp/ a-b-c"
    b" google.com/url?q= google.com/amp/s/ youtu.be/"
)


def parser(pieces):
    def register(check):
        PARSERS[check.__name__] = check, pieces.split(b" ") if isinstance(pieces, bytes) else pieces
        return check

    return register


@parser(_URL_PIECES)
def url(data):
    """The host and the port that policy judged are the ones that httpx dials."""
    text = data.decode(errors="replace")
    for target in (parse_target(text), follow(_BASE, text)):
        if isinstance(target, Failure):
            continue
        again = follow(_BASE, target.url)
        assert (again.url, again.key, again.site) == (target.url, target.key, target.site)
        with suppress(httpx.InvalidURL):
            dialled = httpx.URL(target.url)
            assert dialled.raw_host.decode().rstrip(".") == target.host.strip("[]")
            assert (dialled.port or {"http": 80, "https": 443}[dialled.scheme]) == target.port


@parser(
    [write_cursor(Document(markdown=_TEXT), Span(5, 99)).encode(), b"a" * 8, b"7", b"=", b" ", b"\xc4\xb0"]
)
def cursor(data):
    text = data.decode(errors="replace")
    if not isinstance(span := read_cursor(Document(markdown=_TEXT), text), Failure):
        assert 0 <= span.start < span.end <= len(_TEXT)
        assert write_cursor(Document(markdown=_TEXT), span) == text.strip().lower()


@parser(_URL_PIECES)
def proxy_request(data):
    """What the proxy sends on names the same place, and is one request."""
    for start in (b"CONNECT ", b"GET ", b"GET http://"):
        peer = h11.Connection(h11.SERVER)
        peer.receive_data(start + data + b" HTTP/1.1\r\nHost: a\r\n\r\n")
        try:
            request = peer.next_event()
        except h11.RemoteProtocolError:
            continue
        if isinstance(request, h11.Request) and (found := parse_destination(request)):
            assert parse_authority(found.authority, found.path or "/").host == found.host
            headers = [(b"Host", found.authority), *onward_headers(request)]
            onward = h11.Request(method="GET", target=found.path or "/", headers=headers)
            assert h11.Connection(h11.CLIENT).send(onward).count(b"\r\n\r\n") == 1


@parser(
    [b"Sun, ", b"19 Jan ", b"2020 ", b"03:25:03 ", b"GMT", b"9" * 400, *(bytes([c]) for c in b"+-_:.,0 9")]
)
def retry_after(data):
    snapshot = Snapshot(url="", status=429, headers={"retry-after": data.decode(errors="replace")})
    seconds = retry_after_seconds(snapshot)
    assert seconds is None or (math.isfinite(seconds) and 0 <= seconds <= 86_400)


@parser(
    b"User-agent: useragent webstack * $ / /a % %2 Allow: Disallow: Crawl-delay: nan # \n \r \xef\xbb\xbf"
)
def robots(data):
    rules = RobotsRules(data.decode(errors="replace"))
    assert rules.allows("https://a.test/robots.txt")
    assert rules.allows("https://a.test/a") or b"a" in data.lower()
    assert 0 <= rules.crawl_delay_seconds < math.inf


def _receive(data, step, content_type=b"", encoding=b""):
    async def chunks():
        for start in range(0, len(data), step):
            yield data[start : start + step]

    headers = [(b"Content-Type", content_type), (b"Content-Encoding", encoding)]
    try:  # Nothing here waits, so no event loop is needed.
        receive(Hop("https://a.test/a.md", "a.test", 443), 200, headers, chunks(), OSError).send(None)
    except StopIteration as finished:
        return finished.value


@parser(
    [gzip.compress(b"tide", mtime=0), zlib.compress(b"pool"), brotli.compress(b"crab" * 99), b"\x1f", b"\0"]
)
def compressed_body(data):
    """Where the network happens to split a body changes nothing that is served."""
    for encoding in (b"gzip", b"br"):
        results = map(partial(_receive, data, encoding=encoding), (1, 7, 100_000))
        assert len({result.body for result in results if isinstance(result, Snapshot)}) <= 1


@parser(
    b"| text/plain text/markdown ;charset= utf-16 utf-7 hex \xff\xfe \xef\xbb\xbf \0\xd8 --- \n title: # <!--"
)
def text_body(data):
    """Whatever is let through can be stored."""
    content_type, _, body = data.rpartition(b"|")
    if isinstance(snapshot := _receive(body, 64, content_type), Snapshot):
        assert snapshot.body == body
        for cut in (False, True):
            read_text(snapshot.model_copy(update={"cut": cut})).model_dump_json()
