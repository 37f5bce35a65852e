import gzip
import tracemalloc
import zlib

import brotli
import pytest

from tests.support.pages import article
from tests.support.stack import open_test_stack, read
from webstack.models.extract import ExtractRequest
from webstack.net.inflate import inflater_for, zstd

MIB = 1024 * 1024
WHOLE = {"max_chars": 10_000_000}
PACKERS = [
    ("gzip", lambda body: gzip.compress(body[:9]) + gzip.compress(body[9:])),
    ("GZIP", lambda body: gzip.compress(body, 1)),
    ("br", lambda body: brotli.compress(body, quality=2)),
    ("deflate", lambda body: zlib.compress(body, 1, wbits=-15)),
    ("zstd", lambda body: zstd.compress(body[:9]) + zstd.compress(body[9:])),
    ("deflate, identity, gzip", lambda body: gzip.compress(zlib.compress(body, 1))),
]


@pytest.fixture(params=["1", "2"], ids=["tier1", "tier2"])
async def either(request, site):
    async with open_test_stack(site, tiers=request.param) as stack:
        yield stack


def endless(content_type, start=b"", chunk=b"a" * 65536):
    def handler(exchange):
        exchange.start(200, {"Content-Type": content_type, "Connection": "close"})
        exchange.wfile.write(start)
        for _ in range(2000):
            exchange.wfile.write(chunk)

    return handler


@pytest.mark.parametrize(
    "content_type", ["text/plain", "application/json", "text/x-python", "application/octet-stream", None]
)
async def test_a_text_file_comes_back_exactly(stack, site, content_type):
    text = "def é():\r\n\treturn '<b>&amp;'  \n\n\n# ☃ Loading... captcha\n"
    source = await read(stack, site.serve("/a", text, content_type=content_type))
    assert (source.markdown, source.tier, source.acceptance) == (text, "raw", "accepted")


@pytest.mark.parametrize(
    ("encoding", "label"), [("utf-16", None), ("utf-8-sig", None), ("cp1252", None), ("cp1252", "iso-8859-1")]
)
async def test_text_in_any_encoding_reads_as_its_utf8_twin(stack, site, encoding, label):
    text = "Le café où l’été dure déjà, à côté de la rivière.\n"
    content_type = f"text/plain; charset={label}" if label else "text/plain"
    assert (
        await read(stack, site.serve("/a", text.encode(encoding), content_type=content_type))
    ).markdown == text


async def test_markdown_is_asked_for_and_taken(stack, site):
    text = "---\ntitle: Tide pools\n---\n\n# Pools\n\nLimpets graze at night.\n"
    source = await read(stack, site.serve("/a", text, content_type="text/markdown"))
    assert (source.markdown, source.title) == (text, "Tide pools")
    assert site.hits("/a")[0].headers["accept"].startswith("text/markdown")
    assert site.hits("/a")[0].headers["user-agent"].startswith("webstack/")


async def test_a_github_blob_comes_back_exactly(internet):
    internet.site("raw.githubusercontent.com").serve(
        "/o/r/main/a.html", "<html>\n <p>x", content_type="text/plain"
    )
    async with open_test_stack(internet) as stack:
        source = await read(stack, "https://github.com/o/r/blob/main/a.html")
    assert (source.markdown, source.tier) == ("<html>\n <p>x", "raw")


async def test_text_is_whole_at_its_limit_and_partial_beyond(either, site):
    whole = await read(either, site.serve("/whole", b"a\n" * MIB, content_type="text/plain"), **WHOLE)
    assert (whole.acceptance, whole.total_chars) == ("accepted", 2 * MIB)
    cut = await read(
        either, site.handle("/endless", endless("text/plain", chunk="潮".encode() * 9999)), **WHOLE
    )
    assert (cut.acceptance, set(cut.markdown)) == ("partial", {"潮"})
    assert "2 MiB" in cut.warnings[0]


async def test_endless_html_is_refused(either, site):
    assert (await read(either, site.handle("/a", endless("text/html")))).error.reason == "too_large"


@pytest.mark.parametrize(("encoding", "pack"), PACKERS[1:])
async def test_a_compression_bomb_is_refused_in_bounded_memory(either, site, encoding, pack):
    url = site.serve("/a", pack(b" " * 60 * MIB), headers={"Content-Encoding": encoding})
    await read(either, site.url("/warm-up"))
    tracemalloc.start()
    source = await read(either, url)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert source.error.reason == "too_large"
    assert peak < 30 * MIB


@pytest.mark.parametrize("start", [b"\x89PNG\r\n\x1a\n", b"PK\x03\x04photos/", b"\x00\x00\x00\x18ftypmp42"])
async def test_media_and_archives_fail_without_being_downloaded(either, site, start):
    url = site.handle("/a", endless("application/octet-stream", start, bytes(range(256)) * 256))
    assert (await read(either, url)).error.reason == "unsupported_content_type"


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
async def test_a_compressed_body_is_inflated_and_a_cut_one_is_never_served(either, site, encoding, pack):
    text = "limpet\n" * 100_000
    reply = {"content_type": "text/plain", "headers": {"Content-Encoding": encoding}}
    assert (await read(either, site.serve("/a", pack(text.encode()), **reply), **WHOLE)).markdown == text
    cut = await read(either, site.serve("/cut", pack(text.encode())[:-6], **reply))
    assert cut.error.reason == "connection_failed"


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
@pytest.mark.parametrize("step", [1, 100_000])
def test_a_body_inflates_whole_wherever_it_is_split(encoding, pack, step):
    for text in (b"a" * (256 * 1024 + extra) for extra in (0, 1, 99)):
        inflater, packed = inflater_for(encoding), pack(text)
        chunks = [packed[start : start + step] for start in range(0, len(packed), step)]
        assert b"".join(piece for chunk in chunks for piece in inflater.inflate(chunk)) == text
        assert inflater.is_finished


async def test_a_bomb_of_padding_between_two_encodings_is_refused(stack, site):
    body = zstd.compress(gzip.compress(b"text") + bytes(60 * MIB))
    url = site.serve("/a", body, headers={"Content-Encoding": "gzip, zstd"})
    assert (await read(stack, url)).error.reason == "parse_failed"


async def test_a_body_shorter_than_its_length_is_never_served(either, site):
    def short(exchange):
        exchange.start(200, {"Content-Type": "text/html", "Content-Length": 99_999, "Connection": "close"})
        exchange.wfile.write(article().encode())

    assert (await read(either, site.handle("/a", short))).error.reason == "connection_failed"


async def test_a_passing_fault_is_retried_a_bounded_number_of_times(stack, site):
    statuses = iter([502, 200])
    flaky = site.handle("/flaky", lambda exchange: exchange.reply(article(), next(statuses)))
    assert (await read(stack, flaky)).error is None
    source = await read(stack, site.serve("/down", "down", status=500))
    assert (source.error.reason, source.origin_status, len(site.hits("/down"))) == ("server_error", 500, 3)


async def test_a_page_that_drips_times_out_alone(either, site):
    def drip(exchange):
        exchange.start(200, {"Content-Type": "text/html", "Content-Length": 99_999})
        while not site.closing.wait(0.05):
            exchange.wfile.write(b" ")

    urls = [site.handle("/drip", drip), site.serve("/a", "text", content_type="text/plain")]
    slow, fine = (await either.extract(ExtractRequest(urls=urls, deadline_seconds=1.5))).results
    assert (slow.error.reason, fine.markdown) == ("deadline_exceeded", "text")
    assert [attempt.outcome for attempt in slow.attempts] == ["deadline_exceeded"]


async def test_cookies_do_not_outlive_their_read(either, site):
    await read(either, site.serve("/a", "text", content_type="text/plain", headers={"Set-Cookie": "id=1"}))
    await read(either, site.serve("/b", "text", content_type="text/plain"))
    assert site.hits("/b")[0].headers["cookie"] is None


async def test_a_sites_headers_go_to_that_site_alone(internet):
    ours, other = internet.site("docs.ours.test"), internet.site("other.test")
    url = ours.redirect("/a", other.serve("/b", "text", content_type="text/plain"))
    async with open_test_stack(internet, site_headers={"Ours.test": {"User-Agent": "mine"}}) as stack:
        assert (await read(stack, url)).final_url == "https://other.test/b"
    assert ours.hits("/a")[0].headers.get_all("user-agent") == ["mine"]
    assert other.hits("/b")[0].headers["user-agent"].startswith("webstack/")


def verbatim(head, body=b""):
    def handler(exchange):
        exchange.wfile.write(b"HTTP/1.1 %s\r\nConnection: close\r\n\r\n%s" % (head, body))
        exchange.close_connection = True

    return handler


async def test_odd_heads_are_read_as_a_browser_reads_them(either, site):
    site.serve("*", "text", content_type="text/plain")
    redirects = {
        b"Location: /b\r\nLocation: /b": "/b",
        b"Location: /caf\xe9": "/caf%E9",
        b"Server: \xe9\r\nLocation: /caf\xc3\xa9 noir?a=%2F": "/caf%C3%A9%20noir?a=%2F",
    }
    for number, (head, path) in enumerate(redirects.items()):
        source = await read(either, site.handle(f"/{number}", verbatim(b"302 Found\r\n" + head)))
        assert (source.final_url, site.requests[-1].target) == (site.url(path), path)
    twice = verbatim(
        b"200 OK" + b"\r\nContent-Type: text/html" * 2, article().partition("<body>")[2].encode()
    )
    assert "<p>" not in (await read(either, site.handle("/twice", twice))).markdown
    busy = verbatim(b"429 Busy" + b"\r\nRetry-After: 7" * 2)
    assert (await read(either, site.handle("/busy", busy))).error.retry_after_seconds == 7


async def test_a_broken_body_does_not_hide_a_redirect_or_an_error(stack, site):
    site.handle("/b", verbatim(b"404 Gone\r\nContent-Length: 99", b"Not"))
    url = site.handle("/a", verbatim(b"302 Found\r\nLocation: /b\r\nContent-Length: 99"))
    assert (await read(stack, url)).error.reason == "not_found"


async def test_a_host_that_only_browsers_accept_is_read(internet):
    internet.site("xn--i-7iq.test", tls=False).serve("/a", "text", content_type="text/plain")
    internet.site("dot.test").serve("/a", "text", content_type="text/plain")
    async with open_test_stack(internet) as stack:
        for url in ("http://i❤.test/a", "https://dot.test./a"):
            assert (await read(stack, url)).markdown == "text"
