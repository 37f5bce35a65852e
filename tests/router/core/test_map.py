import gzip
from itertools import pairwise

import pytest

from tests.support.pages import CHALLENGE, SHELL, article
from tests.support.site import Site
from tests.support.stack import open_test_stack
from webstack.discover import site_lists, walk
from webstack.models.map import MapRequest
from webstack_common.failures import Reason
from webstack_common.wire import Snapshot, WorkerReply


def sitemap(*urls, item="url"):
    root = "urlset" if item == "url" else "sitemapindex"
    items = "".join(f"<{item}><loc>{url}</loc></{item}>" for url in urls)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def page(title, *links):
    return article(title, " ".join(f'<a href="{link}">more</a>' for link in links))


def serve_robots(site, *lines):
    site.serve("/robots.txt", "\n".join(["User-agent: *", *lines]), content_type="text/plain")


async def map_of(stack, url, **fields):
    return await stack.map(MapRequest(url=url, **fields))


def paths(response):
    return ["/" + link.url.split("/", 3)[3] for link in response.links]


@pytest.fixture
def listed(site):
    """A site with every kind of list."""
    feed_link = '<link rel="alternate" type="application/rss+xml" href="/news.rss"></head>'
    site.serve("/", page("Front", "/about").replace("</head>", feed_link))
    site.serve("/about", page("About", "/deep"))
    site.serve("/llms.txt", "# Pools\n- [Guide](/guide): on limpets\n", content_type="text/plain")
    serve_robots(site, "Disallow: /private", f"Sitemap: {site.url('/maps/index.xml')}")
    site.serve("/maps/index.xml", sitemap("/maps/a.xml.gz", "/maps/index.xml", item="sitemap"))
    urls = map(site.url, ["/guide?utm_source=x", "/docs/installing", "/tag/crabs", "/private/a", "/logo.png"])
    packed = gzip.compress(sitemap(*urls, "https://elsewhere.test/", "ftp://x/").encode())
    site.serve("/maps/a.xml.gz", packed, content_type="application/gzip")
    site.serve(
        "/news.rss",
        "<rss><channel><item><title>Spring tide</title><link>/news/1</link></item></channel></rss>",
    )
    return site


async def test_a_sites_own_lists_are_merged_without_a_crawl(stack, listed):
    response = await map_of(stack, listed.url())
    assert list(zip(paths(response), [link.source for link in response.links], strict=True)) == [
        ("/guide", "llms"),
        ("/docs/installing", "sitemap"),
        ("/tag/crabs", "sitemap"),
        ("/news/1", "feed"),
        ("/", "spider"),
        ("/about", "spider"),
    ]
    assert (response.links[0].title, response.links[3].title) == ("Guide", "Spring tide")
    assert (response.warnings, listed.hits("/about"), len(listed.hits("/maps/index.xml"))) == ([], [], 1)


async def test_source_exclude_and_limit(stack, listed):
    url = listed.url()
    assert paths(await map_of(stack, url, source="Feed")) == ["/news/1"]
    assert paths(await map_of(stack, url, source="llms, spider")) == ["/guide", "/", "/about"]
    assert paths(await map_of(stack, url, source="sitemap", exclude="/TAG/, /d*ing")) == ["/guide"]
    assert paths(await map_of(stack, listed.url("/docs/"))) == ["/docs/installing"]
    assert paths(await map_of(stack, listed.url("/news.rss"))) == ["/news/1"]
    few = await map_of(stack, url, limit=2)
    assert len(few.links) == 2
    assert "raise limit" in few.warnings[0]


async def test_a_query_ranks_the_whole_site_from_the_cache(stack, listed):
    url = listed.url()
    assert paths(await map_of(stack, url, query="how to install", limit=1)) == ["/docs/installing"]
    asked = len(listed.requests)
    assert paths(await map_of(stack, url, query="limpet", limit=1)) == ["/guide"]
    assert paths(await map_of(stack, url, query="spring news", limit=1)) == ["/news/1"]
    assert "No URL or title matches" in (await map_of(stack, url, query="zebra")).warnings[0]
    assert len(listed.requests) == asked
    await map_of(stack, url, fresh=True)
    assert len(listed.hits("/maps/a.xml.gz")) == 2


async def test_a_site_without_lists_is_crawled_within_its_rules(stack, site):
    serve_robots(site, "Disallow: /private")
    site.serve("/", page("Front", "/a#top", "/gone", "/private/x", "/paper.pdf", "/skip/me"))
    site.serve("/a", page("Page A", "/", "b", "/gone"))
    site.serve("/b", page("Page B"))
    response = await map_of(stack, site.url(), exclude="/skip/")
    assert paths(response) == ["/", "/a", "/paper.pdf", "/b"]
    assert [link.title for link in response.links] == ["Front", "Page A", "more", "Page B"]
    assert not {seen.path for seen in site.requests} & {"/private/x", "/paper.pdf", "/skip/me"}
    assert response.warnings == []


async def test_an_endless_site_is_crawled_only_so_far(stack, site, monkeypatch):
    monkeypatch.setattr(walk, "MAX_PAGES", 4)
    site.handle("*", lambda exchange: exchange.reply(page(exchange.seen.path, f"{exchange.seen.path}x")))
    response = await map_of(stack, site.url(), source="spider")
    assert len(site.requests) == 1 + 4
    assert "stopped at 4 pages" in response.warnings[0]


async def test_endless_indexes_are_read_only_so_far(stack, site, monkeypatch):
    monkeypatch.setattr(site_lists, "MAX_SITEMAPS", 3)
    site.handle("*", lambda exchange: exchange.reply(sitemap(f"{exchange.seen.path}x", item="sitemap")))
    response = await map_of(stack, site.url("/sitemap.xml"))
    assert len(site.requests) == 1 + 3
    assert "Only 3 sitemaps" in response.warnings[0]


async def test_the_crawl_keeps_the_crawl_delay(stack, site):
    serve_robots(site, "Crawl-delay: 0.3")
    site.serve("/", page("Front", "/a", "/b"))
    await map_of(stack, site.url(), source="spider")
    times = [seen.at for seen in site.requests if seen.path != "/robots.txt"]
    assert [later - earlier >= 0.3 for earlier, later in pairwise(times)] == [True, True]


async def test_a_long_crawl_delay_ends_the_crawl_at_once(stack, site):
    serve_robots(site, "Crawl-delay: 900")
    site.serve("/", page("Front", "/a"))
    response = await map_of(stack, site.url(), deadline_seconds=600)
    assert (paths(response), site.hits("/a")) == (["/", "/a"], [])
    assert "Crawl-delay" in response.warnings[0]


async def test_the_deadline_gives_what_was_found(stack, site):
    site.serve("/sitemap.xml", sitemap("/quick.xml", "/slow.xml", item="sitemap"))
    site.serve("/quick.xml", sitemap("/one"))
    site.serve("/slow.xml", sitemap("/two"), delay=60)
    response = await map_of(stack, site.url("/sitemap.xml"), deadline_seconds=1.5)
    assert paths(response) == ["/one"]
    assert "Time ran out" in response.warnings[0]
    assert (
        await map_of(stack, site.url("/slow.xml"), deadline_seconds=0.1)
    ).reason is Reason.DEADLINE_EXCEEDED


async def test_no_list_leads_to_an_address_that_is_not_allowed(stack, site):
    with Site() as unlisted:
        serve_robots(site, f"Sitemap: {unlisted.url('/a.xml')}")
        site.redirect("/llms.txt", unlisted.url("/llms.txt"))
        site.serve("/sitemap.xml", sitemap(unlisted.url("/b.xml"), "/own.xml", item="sitemap"))
        site.serve("/own.xml", sitemap("/one", unlisted.url("/two")))
        response = await map_of(stack, site.url())
        assert (await map_of(stack, unlisted.url())).reason is Reason.PRIVATE_ADDRESS
    assert (paths(response), unlisted.connections) == (["/one"], 0)
    assert any("private_address" in warning for warning in response.warnings)


async def test_a_map_with_nothing_gives_the_true_cause(stack, site):
    assert (await map_of(stack, site.url("/gone"))).reason is Reason.NOT_FOUND
    assert (await map_of(stack, "file:///etc/hosts")).reason is Reason.INVALID_URL
    site.serve("*", CHALLENGE)
    assert (await map_of(stack, site.url())).reason is Reason.BLOCKED_CLOUDFLARE


async def test_a_site_is_followed_to_its_new_name_and_subdomains_are_a_choice(internet):
    old, new = internet.site("old-pools.org"), internet.site("www.pools.org")
    old.redirect("/", new.url("/en/home"))
    new.serve("/en/home", page("Front"))
    hosts = ["pools.org", "docs.pools.org", "dark.pools.org", "notpools.org"]
    new.serve("/sitemap.xml", sitemap(*(f"http://{host}/x" for host in hosts)))
    async with open_test_stack(internet, blackout_sites="dark.pools.org") as stack:
        own = await map_of(stack, "Old-Pools.org", source="sitemap")
        wide = await map_of(stack, "old-pools.org", source="sitemap", include_subdomains=True)
        assert (await map_of(stack, "dark.pools.org")).reason is Reason.DOMAIN_BLACKOUT
    assert [link.url for link in own.links] == ["http://pools.org/x"]
    assert [link.url for link in wide.links] == ["http://pools.org/x", "http://docs.pools.org/x"]


@pytest.mark.parametrize("path", ["/", "/sitemap.xml"])
async def test_links_that_must_not_be_stored_are_asked_for_again(stack, site, path):
    for link in ("/old", "/new"):
        site.serve(link, article("Pools"))
        body = f'<a href="{link}">Pools</a>' if path == "/" else sitemap(link)
        url = site.serve(path, body, headers={"Cache-Control": "no-store"})
        assert link in paths(await map_of(stack, url))


async def test_an_llms_txt_that_hangs_leaves_time_for_the_sitemap(stack, site):
    site.serve("/llms.txt", delay=60)
    site.serve("/sitemap.xml", sitemap("/one"))
    response = await map_of(stack, site.url(), deadline_seconds=3)
    assert paths(response) == ["/one"]
    assert "llms file could not be read (timeout)" in response.warnings[0]


async def test_a_site_built_by_scripts_is_mapped_through_the_browser(site):
    site.serve("/", SHELL)
    site.serve("/a", page("Page A"))
    dom = Snapshot(url=site.url(), content_type="text/html", body=page("App", "/a").encode(), rendered=True)
    with Site() as browser:
        browser.serve("/render", WorkerReply(snapshot=dom).model_dump_json())
        worker = {"tiers": "1,3", "tier3_url": browser.url(""), "worker_token": "t" * 32}
        async with open_test_stack(site, **worker) as stack:
            assert paths(await map_of(stack, site.url())) == ["/", "/a"]
