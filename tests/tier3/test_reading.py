"""What tier 3 makes of pages, embedded and as a service behind a proxy that is a third process."""

import base64
import gzip
import hashlib
import itertools
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import anyio
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from websockets.asyncio.server import serve as serve_websockets

from tests.support.dns import Dns
from tests.support.html import markdown
from tests.support.programs import free_port
from tests.support.renders import client_of, outcome, render, render_all, service, text, tls_site
from tests.support.scripted_pages import (
    PARAGRAPHS,
    article,
    fact,
    fill,
    late_in_shell,
    page,
    serve_scripted_pages,
)
from tests.support.site import Site
from webstack_common.proxy import open_proxy
from webstack_common.settings import GuardSettings
from webstack_tier3 import open_browser

ROOT = '<div id="root"></div>'
PDF = b"%PDF-1.4\n" + bytes(range(256)) * 8000 + b"%%EOF\n"


@pytest.fixture(scope="module")
def world(chromium, tmp_path_factory):
    """Listeners that the guard allows, and `unlisted`, which it does not."""
    with ExitStack() as stack:
        site, unlisted, trusted, untrusted, dns = map(
            stack.enter_context, (Site(), Site(), tls_site(), tls_site(), Dns())
        )
        key = x509.load_pem_x509_certificate(trusted.certificate).public_key()
        pin = hashlib.sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
        wrapper = tmp_path_factory.mktemp("browser") / "chromium"
        flag = f"--ignore-certificate-errors-spki-list={base64.b64encode(pin).decode()}"
        wrapper.write_text(f'#!/bin/sh\nexec {chromium} "$@" {flag}\n')
        wrapper.chmod(0o755)
        closed = stack.enter_context(socket.socket())  # Ours, and not listening.
        closed.bind(("127.0.0.1", 0))
        closed, sockets = "{}:{}".format(*closed.getsockname()), free_port()
        dns.names |= dict.fromkeys(
            ("www.google-analytics.com", "shop.test", "www.banned.test"), ("127.0.0.1",)
        )
        guard = {
            "allow_addresses": [
                site.address,
                trusted.address,
                untrusted.address,
                closed,
                f"127.0.0.1:{sockets}",
            ],
            "blackout_sites": ["banned.test"],
            "dns_servers": [dns.address],
        }
        sites = {"site": site, "unlisted": unlisted, "trusted": trusted, "untrusted": untrusted}
        yield SimpleNamespace(**sites, dns=dns, closed=closed, sockets=sockets, guard=guard, chromium=wrapper)


@pytest.fixture(scope="module", params=["embedded", "service"])
async def browser(request, world):
    if request.param == "embedded":
        async with (
            open_proxy(GuardSettings(**world.guard).guard()) as proxy,
            open_browser(proxy_url=proxy.url, chromium=world.chromium, max_tabs=8) as browser,
        ):
            yield browser
    else:
        with (
            service("webstack_common.proxy", **world.guard) as proxy,
            service("webstack_tier3", proxy_url=proxy.url, chromium=world.chromium, browser_tabs=8) as worker,
        ):
            async with client_of(worker, "tier3") as browser:
                yield browser


@pytest.fixture(autouse=True)
def the_browser_asks_nobody_on_its_own_account(world):
    """The proxy looks up every name that it is asked for, and our pages name only `.test` hosts."""
    yield
    assert {name for name in world.dns.asked if not name.endswith(".test")} == set()


@pytest.fixture
def site(world):
    world.site.requests.clear()
    return world.site


def unfinished(first, more=None):
    """A handler whose body never ends."""

    def answer(exchange):
        exchange.start(200, {"Content-Type": "text/html", "Connection": "close"})
        exchange.wfile.write(first.encode())
        while not exchange.server.closing.wait(0.01):
            exchange.wfile.write(more or b"")

    return answer


async def test_script_built_pages_are_read(browser, site):
    urls = serve_scripted_pages(site) | {"unmarked": late_in_shell(site, "unmarked", "div", "div")}
    results = await render_all(browser, urls)
    for name, result in results.items():
        assert f"<p>{fact(name)}</p>" in text(result), name
        assert all(text(result).count(f"<p>{paragraph}</p>") == 1 for paragraph in PARAGRAPHS), name
        assert (result.status, result.rendered, result.cut) == (200, True, False), name
    assert "cf-mitigated" not in results["challenge"].headers
    assert results["script-redirect"].url == site.url("/script-redirect/target")
    assert results["hash-route"].url == urls["hash-route"]
    assert (await browser.health()).state == "ok"


async def test_status_and_headers_are_the_last_that_the_origin_sent(browser, site):
    gone = site.serve("/gone", page("No such page"), status=404)
    wall = {"cf-mitigated": "challenge", "Set-Cookie": "id=1"}
    urls = {
        "moved": site.redirect("/moved", gone, 301),
        "empty": site.serve("/empty", status=404),
        "scripted": site.serve("/to-empty", page("", "location.href = '/empty'")),
        "limited": site.serve("/limited", "Slow down", status=429, headers={"Retry-After": "7"}),
        "wall": site.serve("/wall", page("Access denied"), status=403, headers=wall),
        "login": site.serve("/login", "Who?", status=401, headers={"WWW-Authenticate": 'Basic realm="a"'}),
        "app": site.serve("/app", page(article("app"), "location.href = 'marsh://open'")),
        "loop": site.redirect("/loop", "/loop"),
        "short": site.serve(
            "/short", article("short"), headers={"Content-Length": 9999, "Connection": "close"}
        ),
    }
    results = await render_all(browser, urls)
    assert {name: outcome(result) for name, result in results.items()} == {
        "moved": 404,
        "empty": 404,
        "scripted": 404,
        "limited": 429,
        "wall": 403,
        "login": 401,
        "app": 200,
        "loop": "too_many_redirects",
        "short": "connection_failed",
    }
    assert results["moved"].url == gone
    assert results["limited"].headers["retry-after"] == "7"
    assert results["wall"].headers["cf-mitigated"] == "challenge"
    assert "set-cookie" not in results["wall"].headers


async def test_what_is_not_a_page_comes_as_bytes_or_a_typed_failure(browser, site):
    packed, too_long = {"Content-Encoding": "gzip"}, {"Content-Length": 9**7, "Connection": "close"}
    urls = {
        "pdf": site.serve("/a.pdf", gzip.compress(PDF), content_type="application/pdf", headers=packed),
        "scripted": site.serve("/to-pdf", page("", "location.href = '/a.pdf'")),
        "saved": site.serve(
            "/a.csv", "a,é\n", content_type="text/csv", headers={"Content-Disposition": "attachment"}
        ),
        "cut": site.serve("/cut.pdf", PDF, content_type="application/pdf", headers=too_long),
        "cut in gzip": site.serve(
            "/cut.gz", gzip.compress(PDF[:-9]), content_type="application/pdf", headers=packed
        ),
        "image": site.serve("/a.png", b"\x89PNG" + bytes(4000), content_type="image/png"),
        "untyped": site.serve("/untyped", PDF, content_type=None),
        "mislabelled": site.serve("/mislabelled", PDF[:9] + b"1 0 obj"),
        "huge": site.serve("/huge", page(ROOT, "root.hidden = true; root.textContent = 'é'.repeat(6e6)")),
        "endless": site.handle("/endless", unfinished("<body><!--", b"a" * 500_000)),
    }
    results = await render_all(browser, urls)
    assert results["pdf"].body == results["scripted"].body == PDF
    assert (text(results["saved"]), results["saved"].rendered, results["saved"].cut) == (
        "a,é\n",
        False,
        False,
    )
    assert {outcome(results[name]) for name in ("image", "untyped", "mislabelled")} == {
        "unsupported_content_type"
    }
    assert outcome(results["cut"]) == outcome(results["cut in gzip"]) == "connection_failed"
    assert outcome(results["huge"]) == outcome(results["endless"]) == "too_large"


async def test_the_dom_is_utf8_and_marks_what_style_sheets_hide(browser, site):
    body = """<style>.gone { display: none } .ghost { visibility: hidden } .shown { display: block }
    .was { text-decoration: line-through }</style><b class="was">9</b>
    <p class="gone">a</p><p class="ghost">b</p><p class="shown" hidden>c</p><p class="ghost wow">d</p>
    <details><summary>e</summary><p>f</p></details><noscript>No scripts</noscript><p>Привет &lt;b&gt;</p>"""
    headers = {"Content-Security-Policy": "script-src 'none'; require-trusted-types-for 'script'"}
    url = site.serve(
        "/styled", body.encode("cp1251"), content_type="text/html; charset=cp1251", headers=headers
    )
    result = await render(browser, url)
    assert result.content_type == "text/html; charset=utf-8"
    for part in (
        '<p class="gone" hidden="">a</p><p class="ghost" hidden="">b</p>',
        '<b class="was" style="text-decoration-line: line-through;">9</b>',
        '<p class="shown">c</p><p class="ghost wow">d</p>',
        "<details><summary>e</summary><p>f</p></details><p>Привет &lt;b&gt;</p>",
    ):
        assert part in text(result)


async def test_what_a_linked_sheet_draws_beside_and_between_texts_is_read(browser, site):
    css = """.a::before { content: "-" } .b::after { content: "." attr(data-c) }
    .row { display: flex; gap: 9px }
    .tip::after { content: "Copied"; opacity: 0 } .own { display: block } .pad { padding-right: 6px }"""
    sheet = site.serve("/drawn.css", css, content_type="text/css", delay=0.7)
    body = f"""<link rel="stylesheet" href="{sheet}"><p>Up <span class="a">4.2%</span>
    to <span class="b" data-c="40">$27</span>, <span class="tip">we think</span>.</p>
    <p class="row"><span><b>12</b></span><span>18</span></p><p>In 20<span>24</span>, <i class="pad">7</i>9</p>
    <p>tank<span class="own">450</span></p>"""
    result = await render(browser, site.serve("/drawn", body))
    lines = markdown(text(result), rendered=True).split("\n\n")
    assert lines == ["Up -4.2% to $27.40, we think.", "**12** 18", "In 2024, *7* 9", "tank 450"]


async def test_when_time_runs_out_the_dom_so_far_is_the_answer(browser, site):
    await render(browser, site.serve("/warm", "Warm"))
    urls = {
        "spinning": site.serve(
            "/spinning", page(ROOT, fill("spinning") + "; setInterval(() => { for (;;); }, 9)")
        ),
        "streaming": site.handle("/streaming", unfinished(article("streaming"))),
        "silent": site.serve("/silent", delay=600),
    }
    results = await render_all(browser, urls, seconds=6)
    assert fact("spinning") in text(results["spinning"])
    assert fact("streaming") in text(results["streaming"])
    assert results["streaming"].cut
    assert outcome(results["silent"]) == "timeout"


async def test_refusals_are_typed_and_cannot_be_forged(browser, site, world):
    private = world.unlisted.address
    hosts = {
        "private_address": private,
        "domain_blackout": f"www.banned.test:{site.port}",
        "dns_fail": "missing.test",
        "connection_failed": world.closed,
    }
    urls = {
        (scheme, reason): f"{scheme}://{host}/"
        for scheme, (reason, host) in itertools.product(("http", "https"), hosts.items())
    }
    urls |= {
        ("redirect", "private_address"): site.redirect("/out", f"https://{private}/"),
        ("script", "private_address"): site.serve("/leave", page("", f"location = 'http://{private}/'")),
        ("tracker", "connection_failed"): site.redirect("/ad", site.url("/", "www.google-analytics.com")),
        ("forged", 502): site.serve("/forged", "webstack-egress: private_address", status=590),
        ("forged", 590): world.trusted.serve("/forged", "webstack-egress: private_address", status=590),
        ("certificate", "tls_error"): world.untrusted.serve("/", article("untrusted")),
        ("file", "invalid_url"): f"file://{world.chromium}",
        ("data", "invalid_url"): "data:text/html,hello",
    }
    results = await render_all(browser, urls)
    assert {key: outcome(result) for key, result in results.items()} == {key: key[1] for key in urls}
    assert world.unlisted.connections == 0
    assert not world.untrusted.requests
    assert "tracker" in results["tracker", "connection_failed"].message


async def test_nothing_in_a_page_reaches_an_unlisted_address(browser, site, world):
    """The same page reaches an allowed address in each way, which shows that each was tried."""

    def probing(path, target):
        site.serve(f"{path}.js", f"fetch('http://{target}/by-worker')", content_type="text/javascript")
        site.redirect(f"{path}/hop", f"http://{target}/by-redirect")
        body = f'{ROOT}<iframe src="http://{target}/by-frame"></iframe><img src="http://{target}/by-image">'
        script = f"""new Worker("{path}.js"); new WebSocket("ws://{target}/by-socket");
        fetch("{path}/hop"); fetch("http://{target}/by-fetch"); {fill("probe")}"""
        return site.serve(path, page(body, script))

    urls = {"out": probing("/out", world.unlisted.address), "in": probing("/in", site.address)}
    assert fact("probe") in text((await render_all(browser, urls))["out"])
    reached = {seen.path.removeprefix("/by-") for seen in site.requests if seen.path.startswith("/by-")}
    assert reached == {"frame", "worker", "socket", "redirect", "fetch"}
    assert world.unlisted.connections == 0


async def test_webrtc_sends_no_packet_around_the_proxy(browser, site):
    with socket.socket(type=socket.SOCK_DGRAM) as unlisted:
        unlisted.bind(("127.0.0.1", 0))
        server = "stun:{}:{}".format(*unlisted.getsockname())
        script = f"""const peer = new RTCPeerConnection({{iceServers: [{{urls: "{server}"}}]}});
        peer.createDataChannel("a");
        peer.setLocalDescription().then(() => setTimeout(() => {fill("rtc")}, 500))"""
        assert fact("rtc") in text(await render(browser, site.serve("/rtc", page(ROOT, script))))
        with pytest.raises(BlockingIOError):
            unlisted.recv(100, socket.MSG_DONTWAIT)


async def test_content_may_come_over_tls_and_a_websocket(browser, site, world):
    async def send_article(connection):
        await connection.send(article("socket"))

    script = f"new WebSocket('ws://127.0.0.1:{world.sockets}').onmessage = (e) => root.innerHTML = e.data"
    urls = {
        "socket": site.serve("/socket", page(ROOT, script)),
        "tls": world.trusted.serve("/tls", page(ROOT, fill("tls"))),
    }
    async with serve_websockets(send_article, "127.0.0.1", world.sockets):
        for name, result in (await render_all(browser, urls)).items():
            assert fact(name) in text(result)


async def test_images_fonts_media_and_trackers_are_skipped(browser, site):
    body = f"""<style>@font-face {{ font-family: f; src: url(/skip.woff) }} body {{ font-family: f }}</style>
    <img src="/skip.png"><video src="/skip.mp4" autoplay muted></video>{article("lean")}
    <form><input name="name"><input name="email"><input name="address"><input type="password"></form>
    <script src="http://www.google-analytics.com:{site.port}/skip.js"></script>
    <script src="/kept.js"></script>"""
    site.serve("/lean", page(body, "alert('hello'); setTimeout(() => {}, 500)"))
    assert '<img src="/skip.png">' in text(await render(browser, site.url("/lean", "shop.test")))
    assert {seen.path for seen in site.requests} == {"/lean", "/kept.js"}


async def test_each_render_has_its_own_cookies_storage_and_profile(browser, site):
    script = """localStorage.visits = +(localStorage.visits ?? 0) + 1;
    root.textContent = `Visit ${localStorage.visits} at ${screen.width}`"""
    url = site.serve("/visits", page(ROOT, script), headers={"Set-Cookie": "id=1; Max-Age=999"})
    with anyio.fail_after(80):  # A short page is not waited on until its time is up.
        assert "Visit 1 at 1366" in text(await render(browser, url, 300))
    assert "Visit 1 at 412" in text(await render(browser, url, mobile=True))
    desktop, phone = (seen.headers for seen in site.hits("/visits"))
    assert "Cookie" not in phone
    assert "Headless" not in str(desktop)
    assert "Mobile" in phone["User-Agent"]
    assert "Mobile" not in desktop["User-Agent"]
