"""Names as real networks answer them."""

import socket

import dns.resolver
import pytest

from tests.support.dns import Dns
from tests.support.pages import article
from tests.support.site import Site
from tests.support.stack import open_test_stack, read
from webstack_common import guard
from webstack_common.settings import GuardSettings


class Ipv6Site(Site):
    address_family = socket.AF_INET6


@pytest.fixture
def ipv6_site():
    try:
        site = Ipv6Site("::1")
    except OSError:
        pytest.skip("This machine has no IPv6 loopback.")
    with site:
        yield site


@pytest.mark.parametrize("tier", [1, 2])
@pytest.mark.parametrize("ipv4", [[], [f"127.0.0.{n}" for n in range(2, 10)]], ids=["none", "dead"])
async def test_a_host_that_answers_over_ipv6_alone_is_read(ipv6_site, dns, tier, ipv4):
    dns.names["six.test"], dns.ipv6["six.test"] = ipv4, ["::1"]
    ipv6_site.serve("/a", article())
    allowed = [f"[::1]:{ipv6_site.port}", *(f"{address}:{ipv6_site.port}" for address in ipv4)]
    async with open_test_stack(tiers="1,2", dns_servers=[dns.address], allow_addresses=allowed) as stack:
        assert (await read(stack, ipv6_site.url("/a", "six.test"), tier=tier)).acceptance == "accepted"


async def test_the_families_take_turns_so_that_a_few_dials_try_both(dns):
    dns.names["both.test"], dns.ipv6["both.test"] = [f"127.0.0.{n}" for n in range(2, 6)], ["::1"]
    settings = GuardSettings(dns_servers=[dns.address], allow_addresses=["127.0.0.0/8", "::1/128"])
    assert (await settings.guard().resolve("both.test", 80))[1] == "::1"


async def test_a_changed_resolv_conf_is_followed_at_once(tmp_path, monkeypatch):
    file, reset = tmp_path / "resolv.conf", dns.resolver.BaseResolver.reset
    monkeypatch.setattr(guard, "_RESOLV_CONF", str(file))
    with Dns(["127.0.0.2"]) as home, Dns(["127.0.0.3"], ("127.0.0.2", home.server_address[1])) as office:

        def use_our_port(resolver):  # The file cannot name one.
            reset(resolver)
            resolver.port = office.server_address[1]

        monkeypatch.setattr(dns.resolver.BaseResolver, "reset", use_our_port)
        checked, answers = GuardSettings(allow_addresses=["127.0.0.0/8"]).guard(), []
        for text in ("# offline\n", "nameserver 127.0.0.1\n", "# VPN\nnameserver 127.0.0.2\n"):
            file.write_text(text)
            answers.append(await checked.resolve("a.test", 80))
    assert answers[0].reason == "dns_fail" and answers[1:] == [["127.0.0.2"], ["127.0.0.3"]]
