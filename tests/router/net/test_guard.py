"""Each test allows one listener, and shows that a second one gets no connection."""

import itertools

import pytest

from tests.support.dns import SERVFAIL, STALL
from tests.support.internet import server_tls
from tests.support.pages import CHALLENGE, article
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack.models.extract import ExtractRequest


@pytest.fixture
def unlisted():
    with Site() as unlisted:
        unlisted.serve("*", article())
        yield unlisted
    assert unlisted.connections == 0


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "localhost",
        "a.LOCALHOST.",
        "2130706433",
        "0x7f.1",
        "0177.0.0.1",
        "127.1",
        "[::ffff:7f00:1]",
        "①②⑦.0.0.1",
    ],
)
async def test_a_private_address_is_refused_in_any_spelling(stack, unlisted, host):
    source = await read(stack, unlisted.url("/", host), mode="deep")
    assert source.error.reason == "private_address"
    assert "ALLOW_ADDRESSES" in source.error.message
    assert len(source.attempts) == 1


@pytest.mark.parametrize("tier", [1, 2])
@pytest.mark.parametrize("path", ["/page", "/robots.txt"])
async def test_a_redirect_to_a_private_address_is_refused(site, unlisted, path, tier):
    site.redirect(path, unlisted.url("/"))
    async with open_test_stack(site, tiers="1,2") as stack:
        assert (await read(stack, site.url("/page"), tier=tier)).error.reason == "private_address"


async def test_a_redirect_to_another_scheme_is_refused(stack, site):
    assert (await read(stack, site.redirect("/a", "file:///etc/hosts"))).error.reason == "invalid_url"


async def test_an_answer_that_mixes_addresses_is_refused(site, dns):
    dns.names["mixed.test"] = ["127.0.0.1", "127.0.0.2"]
    async with open_test_stack(site, dns_servers=[dns.address]) as stack:
        assert (await read(stack, site.url("/", "mixed.test"))).error.reason == "private_address"
    assert site.connections == 0


@pytest.mark.parametrize("tier", [1, 2])
@pytest.mark.parametrize("is_remembered", [True, False])
async def test_an_answer_that_changes_after_the_check_is_never_dialled(
    site, dns, tier, is_remembered, monkeypatch
):
    if not is_remembered:
        monkeypatch.setattr("webstack_common.guard._MIN_TTL_SECONDS", 0)
    site.serve("/", article())
    answers = itertools.chain([["127.0.0.1"]], itertools.repeat(["127.0.0.2"]))
    dns.names["moving.test"] = lambda: next(answers)
    settings = {"dns_servers": [dns.address], "robots_exempt_sites": "moving.test", "tiers": "1,2"}
    with Site("127.0.0.2", site.port) as unlisted:
        async with open_test_stack(site, **settings) as stack:
            source = await read(stack, site.url("/", "moving.test"), tier=tier)
    assert (source.error and source.error.reason) == (None if is_remembered else "private_address")
    assert unlisted.connections == 0


@pytest.mark.parametrize("aaaa", [SERVFAIL, STALL, None], ids=["servfail", "silence", "nxdomain"])
async def test_a_good_a_record_is_enough_and_is_asked_for_once(site, dns, aaaa):
    questions = []
    dns.names["half.test"], dns.ipv6["half.test"] = lambda: questions.append("A") or [site.host], aaaa
    site.redirect("/a", "/b")
    site.serve("/b", "text", content_type="text/plain")
    async with open_test_stack(site, dns_servers=[dns.address]) as stack:
        source = await read(stack, site.url("/a", "half.test"), deadline_seconds=4)
    assert (source.markdown, questions) == ("text", ["A"])


async def test_a_private_aaaa_record_is_refused(site, dns, monkeypatch):
    monkeypatch.setattr("webstack_common.guard._WAIT_FOR_AAAA_SECONDS", 5)  # For a busy machine.
    dns.names["mixed.test"], dns.ipv6["mixed.test"] = [site.host], ["::1"]
    async with open_test_stack(site, dns_servers=[dns.address]) as stack:
        assert (await read(stack, site.url("/", "mixed.test"))).error.reason == "private_address"
    assert site.connections == 0


async def test_proxy_variables_are_ignored(site, unlisted, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, unlisted.url(""))
    url = site.serve("/a", CHALLENGE)
    async with open_test_stack(site, tiers="1,2") as stack:
        await read(stack, url)
    assert len(site.hits("/a")) == 2


async def test_a_stalled_name_does_not_hold_its_batch(site, dns):
    dns.names["stalled.test"] = STALL
    urls = [
        "http://stalled.test/",
        "http://unknown.test/",
        site.serve("/a.txt", "text", content_type="text/plain"),
    ]
    async with open_test_stack(site, dns_servers=[dns.address]) as stack:
        stalled, unknown, fine = (await stack.extract(ExtractRequest(urls=urls, deadline_seconds=2))).results
    assert (stalled.error.error_class, unknown.error.reason, fine.markdown) == ("timeout", "dns_fail", "text")


async def test_a_blackout_covers_subdomains_and_redirects_and_asks_no_dns(site, dns):
    async with open_test_stack(site, dns_servers=[dns.address], blackout_sites="Banned.test") as stack:
        for url in ("https://www.BANNED.test./a", site.redirect("/a", "http://banned.test/")):
            assert (await read(stack, url)).error.reason == "domain_blackout"
    assert dns.asked == []


async def test_a_certificate_is_checked_for_each_name_on_one_address(internet):
    with Site(tls=server_tls("right.test")) as site:
        site.serve("/a", "text", content_type="text/plain")
        internet.dns.names.update({"right.test": [site.host], "wrong.test": [site.host]})
        async with open_test_stack(internet, site) as stack:
            assert (await read(stack, site.url("/a", "right.test"))).markdown == "text"
            assert (await read(stack, site.url("/a", "wrong.test"))).error.reason == "tls_error"


async def test_tier_2_checks_certificates_too():
    with Site(tls=server_tls("127.0.0.1")) as site:
        async with open_test_stack(site, tiers="2", robots_exempt_sites=site.host) as stack:
            assert (await read(stack, site.serve("/a", article()))).error.reason == "tls_error"


async def test_tier_2_dials_the_checked_address_without_asking_the_system(site, dns):
    dns.names["only-ours.localdomain"] = [site.host]
    site.serve("/a", article())
    async with open_test_stack(site, tiers="2", dns_servers=[dns.address]) as stack:
        assert (await read(stack, site.url("/a", "only-ours.localdomain"))).tier == "impersonate"
