"""Walls as their vendors are reported to send them."""

import pytest

from tests.support.pages import article
from tests.support.sources import page, steps
from tests.support.stack import open_test_stack, read

CHALLENGES = {
    "vercel": {
        "body": page(
            "<p>We're verifying your browser</p><script></script>", title="Vercel Security Checkpoint"
        ),
        "headers": {"x-vercel-mitigated": "challenge"},
    },
    "shopify": {
        "body": page("<h1>Your connection needs to be verified before you can proceed</h1><script></script>"),
        "headers": {"cf-mitigated": "challenge", "powered-by": "Shopify"},
    },
}


@pytest.mark.parametrize("path", ["/about", "/products/coat"])
@pytest.mark.parametrize("vendor", CHALLENGES)
async def test_a_challenge_sent_as_429_climbs(site, vendor, path):
    def wall(exchange):
        is_browser = "Chrome" in exchange.seen.headers["User-Agent"]
        exchange.reply(article()) if is_browser else exchange.reply(status=429, **CHALLENGES[vendor])

    site.handle("*", wall)
    async with open_test_stack(site, tiers="1,2") as stack:
        assert steps(await read(stack, site.url(path)))[-1] == ("impersonate", "accepted")


@pytest.mark.parametrize(("status", "reason"), [(429, "rate_limited"), (503, "server_error")])
async def test_a_true_limit_or_outage_stops(site, status, reason):
    url = site.serve("/a", "<h1>Try again later</h1>", status=status, headers={"Retry-After": 120})
    async with open_test_stack(site, tiers="1,2") as stack:
        assert steps(await read(stack, url)) == [("trafilatura", reason)]


async def test_tier_2_offers_chromes_encodings(site):
    async with open_test_stack(site, tiers="2") as stack:
        await read(stack, site.serve("/a", article()))
    assert site.hits("/a")[0].headers["Accept-Encoding"] == "gzip, deflate, br, zstd"
