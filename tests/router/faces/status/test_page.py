"""The status page in real Chromium, against a real server."""

import html
import re

import httpx
import pytest
from playwright.async_api import expect

from tests.support.jobs import start
from tests.support.pages import SHELL, article
from tests.support.renderer import ScriptedWorker
from tests.support.searx import RecordedSearxng
from tests.support.server import run_server
from tests.support.site import Site
from tests.support.status_page import open_chromium, sign_in, try_out

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def searxng():
    with RecordedSearxng() as searxng:
        yield searxng


@pytest.fixture(scope="module")
def server(web, searxng):
    """Its browser tier renders any page, but fails its health check."""
    with ScriptedWorker(article("Rendered")) as worker:
        settings = {"tiers": "1,3", "tier3_url": worker.url(""), "worker_token": "worker-token"}
        with run_server(web, searxng_url=searxng.url(""), **settings) as server:
            yield server


@pytest.fixture(scope="module")
async def browser():
    async with open_chromium() as browser:
        yield browser


@pytest.fixture
async def page(browser, server):
    """On a phone, at the token form. Every test also shows that nothing crashed or left the origin."""
    async with await browser.new_context(viewport={"width": 360, "height": 740}, locale="en-US") as context:
        page, requests, faults = await context.new_page(), [], []
        context.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        await page.goto(f"{server.url}/ui")
        yield page
    assert faults == []
    assert [url for url in requests if not url.startswith(f"{server.url}/") or server.token in url] == []


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


async def fits_the_phone(page):
    return await page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_shell_is_open_and_locked_down(server):
    with httpx.Client(base_url=server.url, trust_env=False, follow_redirects=True) as anyone:
        shell = anyone.get("/ui/")
        assert (shell.status_code, shell.url.path) == (200, "/ui")
        assert "default-src 'none'" in shell.headers["content-security-policy"]
        assert shell.headers["referrer-policy"] == "no-referrer"
        assert anyone.get("/ui/..%2Fpage.py").status_code == 404


async def test_the_token_is_asked_for_once_and_can_be_forgotten(page, server):
    for wrong in ("wrong", "жетон"):
        await sign_in(page, wrong)
        await expect(page.get_by_role("alert")).to_have_text("The server refused this token.")
    await sign_in(page, f" Bearer {server.token} ")
    await expect(page.locator("#components")).to_contain_text("tier1")
    assert await page.evaluate("localStorage.length") == 0
    await page.reload()
    await expect(page.locator("#components")).to_contain_text("tier1")
    await page.get_by_role("button", name="Forget token").click()
    await expect(page.get_by_label("Token", exact=True)).to_be_focused()
    assert "tier1" not in await page.content()
    assert await page.evaluate("sessionStorage.length") == 0


async def test_a_remembered_token_is_dropped_once_the_server_refuses_it(page, server):
    await page.get_by_label("Remember on this device").check()
    await sign_in(page, server.token)
    await expect(page.locator("#components")).to_contain_text("tier1")
    await page.evaluate("localStorage[localStorage.key(0)] = 'outdated'")
    await page.reload()
    await expect(page.get_by_role("alert")).to_have_text("The server refused this token.")
    assert await page.evaluate("localStorage.length") == 0


async def test_the_figures_are_the_servers(page, server, web):
    urls = [web.serve(f"/notes/{number}", SHELL) for number in (1, 2, 2)] + [web.url("/lost")]
    for url in urls:
        server.http.post("/v1/extract", json={"urls": [url]}, headers={"X-Webstack-Client": "hermes/tester"})
    stats = server.http.get("/v1/stats?days=1").json()["data"]
    await sign_in(page, server.token)
    await expect(page.locator("#totals .value").first).to_have_text(str(stats["requests"]))
    for title, words in {
        "Calls by client": "hermes/tester 4",
        "Reads by tier": f"crawl4ai {next(t['reads'] for t in stats['tiers'] if t['tier'] == 'crawl4ai')}",
        "Failures by reason": f"not_found {stats['failures']['not_found']}",
        "Cache": f"Hits {stats['cache_hits']}",
        "Latency": re.compile(r"extract, \d+ calls p50 [\d.]+ m?s p95"),
        "Learned routes": re.compile(r"127.0.0.1/notes.*trafilatura.*crawl4ai"),
    }.items():
        await expect(card(page, title)).to_contain_text(words)
    parts = server.http.get("/v1/health").json()["data"]["components"]
    fix = next(part["fix"] for part in parts if part["name"] == "tier3").replace("`", "")
    await expect(page.locator(".component", has_text="tier3")).to_contain_text(fix)
    await expect(page.locator("#verdict")).to_contain_text("attention")
    assert await fits_the_phone(page)

    for period, words in {"1 hour": "per minute", "7 days": "per 3 hours", "30 days": "per day"}.items():
        await page.get_by_label(period).check()
        await expect(card(page, "Requests over time")).to_contain_text(words)
    await page.get_by_role("slider").press("Home")
    await expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", "0")
    await expect(page.locator(".readout")).to_contain_text("0 succeeded, 0 failed")


async def test_a_trial_shows_the_result_beside_the_attempts(page, server, web):
    await sign_in(page, server.token)
    await try_out(page, web.serve("/app", SHELL))
    await expect(page.get_by_role("group", name="Markdown")).to_contain_text("Limpets graze")
    await expect(page.locator(".ladder li")).to_contain_text(["trafilaturajs_shell", "crawl4aiaccepted"])
    await try_out(page, web.url("/nowhere"))
    await expect(page.locator("#results")).to_contain_text("not_found: The page does not exist.")
    await try_out(page, "word " * 300)
    await expect(page.get_by_role("status")).to_contain_text("query: expected at most")


async def test_page_text_neither_runs_nor_loads(page, server, web, searxng):
    with Site() as trap:
        markup = f'<img src="{trap.url()}" onerror="window.ran=1"><script>window.ran=1</script>'
        body = (html.escape(markup), f'<img src="{trap.url()}" alt="Crab"><a href="{trap.url()}">More</a>')
        url = web.serve("/hostile", article(html.escape(markup), *body, "w" * 300))
        web.redirect("/moved", f"{url}?q=%22%3E{'w' * 300}'onclick='window.ran=1")
        searxng.offer(web.url("/moved"), web.url(f"/missing?{markup}"))
        await sign_in(page, server.token)
        for wanted, summary in {
            f"{url}?{markup}": "Read in",
            f"limpets {markup}": "1 source through",
        }.items():
            await try_out(page, wanted)
            await expect(page.get_by_role("status")).to_contain_text(summary)
            await expect(page.locator("#results article h3")).to_contain_text("window.ran=1")
            await expect(page.get_by_role("group", name="Markdown")).to_contain_text('onerror="window.ran=1"')
            await expect(page.locator("#results").locator("img, script, a, [onclick]")).to_have_count(0)
            assert await fits_the_phone(page)
        assert (await page.evaluate("window.ran"), trap.connections) == (None, 0)
    # The second line of defence: a slip in our own scripts could not turn text into HTML either.
    assert (
        await page.evaluate("try { results.innerHTML = '<b>' } catch (error) { error.name }") == "TypeError"
    )


async def test_a_quiet_period_and_an_outage_are_told_apart(page, server):
    await page.clock.install()
    # The period shrinks to one in which this shared server has had no call.
    await page.route("**/v1/stats?*", lambda route: route.continue_(url=f"{server.url}/v1/stats?days=1e-9"))
    await sign_in(page, server.token)
    await expect(card(page, "Requests over time")).to_contain_text("No requests in this period")
    assert not re.search("NaN|null|undefined", await page.locator("#traffic").inner_text())
    await expect(page.locator("#updated")).to_contain_text("Updated")
    await page.context.set_offline(True)
    await page.get_by_role("button", name="Refresh").click()
    await expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    await page.context.set_offline(False)
    await page.clock.fast_forward(31_000)
    await expect(page.locator("#outage")).to_be_empty()


async def test_a_job_shows_its_progress_until_it_ends(page, server, web):
    job_id = start(server, urls=[web.url("/pools"), web.serve("/job/hangs", delay=600)])
    await sign_in(page, server.token)
    await expect(page.locator("#jobs")).to_contain_text("1 of 2 pages")
    assert await fits_the_phone(page)
    server.http.post(f"/v1/crawl/{job_id}/cancel").raise_for_status()
    await expect(page.locator("#jobs")).to_contain_text("cancelled")
