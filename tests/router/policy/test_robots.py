import tracemalloc

import pytest

from tests.support.stack import open_test_stack, read
from webstack.models.extract import ExtractRequest
from webstack_common.robots import MAX_ROBOTS_BYTES, RobotsRules

TEXT = {"body": "text", "content_type": "text/plain"}


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("User-agent: *\nDisallow: /a", "robots_disallow"),
        ("\ufeffuser-agent: WebStack\r\ndisallow: /*?x=\r\n", "robots_disallow"),
        ("User-agent: *\nDisallow: /\nAllow: /a", None),
        ("User-agent: other\nDisallow: /", None),
        ("User-agent: *\nDisallow: /\n\nUser-agent: webstack\nDisallow:", None),
        ("User-agent: web\nDisallow: /", None),
        ("User-agent: webstack/0.1\nUser-agent: other\nDisallow: /a", "robots_disallow"),
        ("User agent other\nUseragent: * # all\nDisallow: /a", "robots_disallow"),
        ("User-agent: *\nDisallow: /b\nUser-agent: other\nDisallow: /a", None),
    ],
)
async def test_robots_rules_are_obeyed(stack, site, rules, reason):
    site.serve("/robots.txt", rules, content_type="text/plain")
    source = await read(stack, site.serve("/a?x=1", **TEXT))
    assert (source.error and source.error.reason) == reason
    assert len(site.hits("/a")) == (0 if reason else 1)


def test_rules_are_not_multiplied_by_the_agents_of_their_group():
    agents = "".join(f"User-agent: bot{number}\n" for number in range(400))
    tracemalloc.start()
    rules = RobotsRules(f"{agents}User-agent: *\n" + "Disallow: /a\n" * 400)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (rules.allows("http://a.test/a"), peak < 1_000_000) == (False, True)


async def test_a_rule_that_the_size_limit_cuts_is_not_obeyed_as_a_shorter_one(stack, site):
    start, end = "User-agent: *\nDisallow: /b\n", "\nDisallow: /"
    rules = start.ljust(MAX_ROBOTS_BYTES - len(end), "#") + end + "private\n"
    site.serve("/robots.txt", rules, content_type="text/plain")
    assert (await read(stack, site.serve("/a", **TEXT))).error is None
    assert (await read(stack, site.serve("/b", **TEXT))).error.reason == "robots_disallow"


@pytest.mark.parametrize(("status", "reason"), [(403, None), (404, None), (503, "robots_unavailable")])
async def test_a_missing_robots_file_allows_and_a_failing_one_refuses(stack, site, status, reason):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", status=status)
    source = await read(stack, site.serve("/a", **TEXT))
    assert (source.error and source.error.reason) == reason


async def test_a_site_that_is_down_is_not_called_a_refusal(stack, site):
    site.serve("*", status=502)
    assert (await read(stack, site.url("/a"))).error.error_class == "upstream_error"
    assert site.hits("/a") == []


async def test_a_host_that_drops_connections_is_reported_as_that(stack, site):
    site.handle("*", lambda exchange: setattr(exchange, "close_connection", True))
    assert (await read(stack, site.url("/a"))).error.reason == "connection_failed"


async def test_robots_is_asked_once_and_applies_to_redirects(stack, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", content_type="text/plain")
    urls = [site.redirect("/a", "/private"), site.serve("/b", **TEXT), site.serve("/c", **TEXT)]
    refused, *others = (await stack.extract(ExtractRequest(urls=urls))).results
    assert (refused.error.reason, [other.markdown for other in others]) == (
        "robots_disallow",
        ["text", "text"],
    )
    assert (len(site.hits("/robots.txt")), site.hits("/private")) == (1, [])


async def test_the_operator_can_exempt_a_site(site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    async with open_test_stack(site, robots_exempt_sites=site.host) as stack:
        assert (await read(stack, site.serve("/a", **TEXT))).markdown == "text"
