"""Jobs over /v1. The first ones are what users of other crawlers complain of most."""

from itertools import pairwise

import pytest

from tests.support.jobs import asked, crawl, finish, page, path_of, serve_pages, serve_robots, start, state
from tests.support.pages import CHALLENGE, LOGIN
from tests.support.programs import wait_until
from tests.support.site import Site


@pytest.mark.slow
def test_a_job_ends_though_a_page_never_does(server, web):
    web.serve("/", page("Front", "/a", "/hangs"))
    web.serve("/a", page("A"))
    web.serve("/hangs", delay=600)
    job_id = start(server, web.url(), deadline_seconds=6)
    done = finish(server, job_id)
    assert (done.job["status"], done.job["error"]["reason"]) == ("failed", "deadline_exceeded")
    assert done.paths == ["/", "/a"]


def test_a_crawl_of_one_page_says_why_and_which_option_would_help(server, web):
    serve_robots(web, "Disallow: /docs/private")
    links = (
        "/blog/a",
        "/blog/b",
        "/blog/a#top",
        "https://elsewhere.test/x",
        "private",
        "logo.png",
        "all.zip",
    )
    web.serve("/docs/", page("Docs", *links))
    done = crawl(server, web.url("/docs/"))
    assert done.paths == ["/docs/"]
    assert {skip["reason"]: (skip["count"], skip["option"]) for skip in done.job["skipped"]} == {
        "outside_folder": (3, "whole_site"),
        "other_site": (1, "include_external"),
        "robots": (1, None),
        "not_a_page": (2, None),
    }
    assert not web.hits("/docs/private")


def test_the_limit_is_exact_and_is_not_spent_on_what_is_left_out(server, web):
    web.serve("/", page("Front", *(f"/{kind}/{n}" for kind in ("tag", "dead", "p") for n in range(12))))
    for number in range(12):
        web.serve(f"/p/{number}", page(f"Page {number}"))
    done = crawl(server, web.url(), limit=6, exclude_paths=["^/tag/"])
    assert (len(done.pages), len(done.errors), asked(web).total()) == (6, 12, 6)
    assert done.skipped == {"excluded": 12, "limit": 7}


def test_one_rule_holds_for_the_start_links_sitemaps_redirects_and_cached_pages(server, web):
    web.serve("/", page("Front", "/docs/a", "/docs/a?print=1", "/blog/cached", "/docs/moved"))
    web.redirect("/docs/moved", "/blog/target")
    for path in ("/docs/a", "/docs/listed", "/blog/listed", "/blog/cached", "/blog/target"):
        web.serve(path, page(path))
    web.serve("/sitemap.xml", f"{web.url('/docs/listed')}\n{web.url('/blog/listed')}\n")
    server.http.post("/v1/extract", json={"urls": web.url("/blog/cached")}).raise_for_status()
    done = crawl(server, web.url(), include_paths="^/docs/", exclude_paths="print=")
    assert done.paths == ["/docs/a", "/docs/listed"]
    assert done.skipped == {"not_included": 4, "excluded": 1}


def test_duplicates_are_dropped_before_and_after_redirects(server, web):
    same = ("/a", "/a/", "/a/index.html", "/a?utm_source=x", "/a#part", "/a?PHPSESSID=1", "/old", "/older")
    web.serve("/", page("Front", *same, "/loop"))
    web.serve("/a", page("A"))
    for path, location in (("/old", "/a"), ("/older", "/a"), ("/loop", "/loop")):
        web.redirect(path, location)
    done = crawl(server, web.url())
    assert (done.paths, done.failed) == (["/", "/a"], {"/loop": "too_many_redirects"})


def test_links_and_the_folder_follow_a_redirect_of_the_start(server, web):
    web.redirect("/docs/", "/manual/v2/")
    web.serve("/manual/v2/", page("Manual", "intro", "../v1/intro", "moved"))
    web.redirect("/manual/v2/moved", "/manual/v2/deep/")
    web.serve("/manual/v2/deep/", page("Deep", "leaf"))
    for path in ("/manual/v2/intro", "/manual/v2/deep/leaf", "/manual/v1/intro"):
        web.serve(path, page(path))
    paths = crawl(server, web.url("/docs/")).paths
    assert paths == ["/manual/v2/", "/manual/v2/deep/", "/manual/v2/deep/leaf", "/manual/v2/intro"]


def test_a_wall_or_a_dead_link_is_an_error_and_never_a_page(server, web):
    web.serve("/", page("Front", "/wall", "/members", "/dead", "/stumbles"))
    web.serve("/wall", CHALLENGE)
    web.serve("/members", LOGIN)
    web.handle("/stumbles", lambda ask: ask.reply(page("Up"), 200 if web.hits("/stumbles")[1:] else 500))
    done = crawl(server, web.url())
    assert done.paths == ["/", "/stumbles"]
    assert done.failed == {"/wall": "blocked_cloudflare", "/members": "login_required", "/dead": "not_found"}
    assert crawl(server, web.url("/wall")).job["error"]["reason"] == "blocked_cloudflare"


def test_calendars_sessions_and_growing_paths_end(server, web):
    def calendar(ask):
        month = int(ask.seen.target.rpartition("=")[2])
        ask.reply(page(f"Month {month}", f"?month={month + 1}", f"?month={month - 1}"))

    web.serve("/", page("Front", "/events?month=500", "/shop?visit=0", "/deep/"))
    web.handle("/events", calendar)
    web.handle("/shop", lambda ask: ask.reply(page("Shop", f"/shop?visit={len(web.requests)}")))
    web.handle("*", lambda ask: ask.reply(page(ask.seen.path, "again/")))
    done = crawl(server, web.url(), sitemap="skip")
    kinds = [path[:5] for path in done.paths]
    assert (kinds.count("/even"), kinds.count("/shop"), kinds.count("/deep")) == (61, 1, 4)
    assert done.job["status"] == "completed"
    assert done.skipped["endless"] == 3


def test_depth_counts_the_shortest_way(server, web):
    web.serve("/", page("Front", "/slow", "/quick"))
    web.serve("/slow", page("Slow", "/both"), delay=0.4)
    for path, link in (("/quick", "/next"), ("/next", "/both"), ("/both", "/last"), ("/last", "/beyond")):
        web.serve(path, page(path, link))
    done = crawl(server, web.url(), max_depth=3)
    assert {path_of(page["url"]): page["depth"] for page in done.pages}["/last"] == 3
    assert done.skipped == {"too_deep": 1}


def test_a_crawled_page_is_cached_though_its_path_could_be_a_gitlab_project(server, web):
    url = web.serve("/docs/intro", page("Intro"))
    assert crawl(server, url).paths == ["/docs/intro"]
    (source,) = server.http.post("/v1/extract", json={"urls": url}).json()["data"]["results"]
    assert (source["from_cache"], len(web.hits("/docs/intro"))) == (True, 1)


def test_llms_txt_adds_pages_but_not_their_markdown_twins(server, web):
    web.serve("/", page("Front", "/a"))
    web.serve("/a", page("A"))
    web.serve("/llms.txt", "- [A](/a.md)\n- [B](/b.md)\n", content_type="text/plain")
    web.serve("/b.md", "# B\n\nOnly listed.", content_type="text/markdown")
    assert crawl(server, web.url()).paths == ["/", "/a", "/b.md"]
    assert crawl(server, web.url("/llms.txt")).failed == {"/a.md": "not_found"}


def test_linked_pages_come_before_guesses_and_a_met_limit_spares_them(server, web):
    done = crawl(server, serve_pages(web, 3), limit=3)
    assert sorted(seen.path for seen in web.requests) == ["/", "/p/1", "/p/2", "/robots.txt"]
    assert "may have more pages" in done.job["warnings"][0]


def test_a_site_with_no_end_of_links_does_not_crowd_out_a_guessed_sitemap(server, web):
    web.serve("/", page("Front", "/p/1"))
    for number in range(1, 14):
        web.serve(f"/p/{number}", page(f"Page {number}", f"/p/{number + 1}"))
    web.serve("/sitemap.xml.gz", web.serve("/unlinked", page("Unlinked")), content_type="text/plain")
    assert "/unlinked" in crawl(server, web.url(), limit=12).paths


def test_a_second_crawl_guesses_the_rare_names_again_only_if_fresh(server, web):
    url = serve_pages(web, 2)
    crawl(server, url)
    web.serve("/sitemap_index.xml", web.serve("/unlinked", page("Unlinked")), content_type="text/plain")
    crawl(server, url)
    assert (len(web.hits("/sitemap.xml")), len(web.hits("/sitemap_index.xml"))) == (2, 1)
    assert "/unlinked" in crawl(server, url, fresh=True).paths
    assert len(web.hits("/sitemap_index.xml")) == 2


def test_crawl_delay_and_retry_after_are_kept(server, web):
    serve_robots(web, "Crawl-delay: 0.3")
    serve_pages(web, 3)
    busy = {"status": 429, "headers": {"Retry-After": "1"}}
    web.handle("/p/1", lambda ask: ask.reply(page("One"), **({} if web.hits("/p/1")[1:] else busy)))
    assert len(crawl(server, web.url(), sitemap="skip", max_concurrency=50).pages) == 3
    gaps = [later.at - earlier.at for earlier, later in pairwise(web.requests[1:])]
    assert (len(gaps), min(gaps) >= 0.3, gaps[1] >= 1) == (3, True, True)


def test_a_job_is_read_while_it_runs_and_then_cancelled_and_deleted(server, web):
    job_id = start(server, serve_pages(web, 200), delay_seconds=0.1)
    wait_until(lambda: state(server, job_id)["pages"] >= 3)
    part = server.http.get(f"/v1/crawl/{job_id}", params={"limit": 2}).json()["data"]
    assert (len(part["pages"]), part["has_more"], part["job"]["status"]) == (2, True, "running")
    assert part["job"]["seconds_left"] > 0
    assert server.http.get("/v1/crawl").json()["data"]["jobs"][0]["id"] == job_id
    cancelled = server.http.post(f"/v1/crawl/{job_id}/cancel").json()["data"]
    assert (cancelled["status"], len(finish(server, job_id).pages)) == ("cancelled", cancelled["pages"])
    server.http.delete(f"/v1/crawl/{job_id}").raise_for_status()
    assert server.http.get(f"/v1/crawl/{job_id}").status_code == 404


def test_a_list_is_read_whole_and_each_url_once(server, web):
    serve_pages(web, 4)
    done = crawl(server, urls=[web.url("/p/1"), web.url("/p/1#x"), web.url(), web.url("/no"), "ftp://x/y"])
    assert (done.paths, done.skipped) == (["/", "/p/1"], {"duplicate": 1})
    assert done.failed == {"/no": "not_found", "/y": "invalid_url"}


def test_what_cannot_run_is_refused_at_once(server, web):
    with Site() as unlisted:
        cases = [
            ({"url": unlisted.url()}, "private_address"),
            ({"url": web.url(), "webhook": {"url": unlisted.url()}}, "private_address"),
            ({"url": web.url(), "include_paths": "("}, "invalid_request"),
            ({"urls": [web.url()], "max_depth": 1}, "invalid_request"),
            ({"urls": [web.url()] * 100_001}, "invalid_request"),
            ({}, "invalid_request"),
        ]
        for body, reason in cases:
            assert server.http.post("/v1/crawl", json=body).json()["error"]["reason"] == reason
    assert (unlisted.connections, web.requests) == (0, [])


def test_a_second_run_asks_conditionally_and_says_what_changed(server, web):
    def serve(path, body):
        def answer(ask):
            etag = f'"{hash(body)}"'
            is_same = ask.seen.headers.get("If-None-Match") == etag
            statuses[path] = 304 if is_same else 200
            ask.reply(b"" if is_same else body, statuses[path], headers={"ETag": etag})

        web.handle(path, answer)

    statuses, kept = {}, ("/same", "/edited", "/walled")
    serve("/", page("Front", *kept, "/removed", "/unlinked"))
    for path in (*kept, "/removed", "/unlinked"):
        serve(path, page(path, *(["/child"] if path == "/same" else []), text="The fee is 5."))
    serve("/child", page("Child"))
    first = crawl(server, web.url(), store=False)  # So only the job can know the validators.
    assert first.job["changes"] is None

    serve("/", page("Front", *kept, "/added"))
    serve("/edited", page("/edited", text="The fee is 7."))
    serve("/added", page("Added"))
    web.serve("/removed", status=404)
    web.serve("/walled", CHALLENGE)
    second = crawl(server, web.url(), store=False)
    pages = {path_of(page["url"]): page for page in second.pages}
    assert second.job["changes"] == {"new": 1, "changed": 2, "same": 3, "gone": 1}
    assert (second.gone, second.failed) == ([web.url("/removed")], {"/walled": "blocked_cloudflare"})
    assert (statuses["/same"], statuses["/child"], pages["/unlinked"]["unlinked"]) == (304, 304, True)
    assert "The fee is 5." in pages["/same"]["markdown"]
    assert "-This is /edited. The fee is 5.\n+This is /edited. The fee is 7." in pages["/edited"]["diff"]
    assert finish(server, second.job["id"], only="changes").paths == ["/", "/added", "/edited"]

    serve("/walled", page("/walled", text="The fee is 5."))
    assert crawl(server, web.url(), store=False).job["changes"] == {
        "new": 0,
        "changed": 0,
        "same": 7,
        "gone": 0,
    }
