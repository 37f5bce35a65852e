import base64
import time

import pytest

from tests.support.sources import fell_through, is_empty_list, page, serve_pages, steps, subject

ISSUE_URL = "https://github.com/acme/rocket/issues/7"
ISSUE = {
    "title": "Crash on *launch*",
    "number": 7,
    "state": "open",
    "user": {"login": "ana"},
    "labels": [{"name": "bug"}],
    "created_at": "2024-03-01T10:00:00Z",
    "body": "<!-- Fill this in -->\r\nIt fails:\r\n```py\r\nif a:\r\n    launch()\r\n```",
}
REPO = {
    "full_name": "acme/rocket",
    "stargazers_count": 12,
    "license": {"spdx_id": "MIT"},
    "default_branch": "main",
}


def comment(number, **fields):
    date = f"2024-03-{number + 1:02}T00:00:00Z"
    return {
        "id": number,
        "user": {"login": f"user{number}"},
        "created_at": date,
        "body": f"Remark {number}.",
    } | fields


def spent():
    return {
        "status": 403,
        "headers": {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 900},
    }


@pytest.fixture
def api(internet):
    internet.site("github.com").serve("*", page())
    api = internet.site("api.github.com")
    api.serve("/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    api.serve("/repos/acme/rocket/issues/7", ISSUE)
    return api


async def test_issue_comes_with_every_page_of_comments(api, extract):
    serve_pages(api, "/repos/acme/rocket/issues/7/comments", [comment(1)], [comment(2, user=None)])
    source = await extract(ISSUE_URL)
    assert steps(source) == [("adapter:github", "accepted")]
    assert source.markdown == (
        "# Crash on \\*launch\\*\n\n- Number: 7\n- State: open\n- Author: ana\n- Labels: bug\n"
        "- Published: 2024-03-01T10:00:00Z\n\nIt fails:\n```py\nif a:\n    launch()\n```\n\n## Comments\n\n"
        "### user1 · 2024-03-02\n\nRemark 1.\n\n### ghost · 2024-03-03\n\nRemark 2."
    )
    assert (source.title, source.author, source.final_url) == ("Crash on *launch*", "ana", ISSUE_URL)
    linked = await extract(f"{ISSUE_URL}#issuecomment-2")
    assert linked.from_cache and linked.markdown.startswith("### ghost")


async def test_issue_without_comments_takes_one_request(api, extract):
    api.serve("/repos/acme/rocket/issues/7", ISSUE | {"comments": 0, "body": None})
    source = await extract(ISSUE_URL)
    assert (source.acceptance, source.warnings, len(api.requests)) == ("accepted", [], 1)


async def test_pull_request_joins_its_reviews_in_order(api, extract):
    api.serve("/repos/acme/rocket/issues/7/comments", [comment(3)])
    branches = {"merged": True, "head": {"ref": "fix"}, "base": {"ref": "main"}, "review_comments": 1}
    api.serve("/repos/acme/rocket/pulls/7", branches)
    api.serve("/repos/acme/rocket/pulls/7/comments", [comment(1, path="a.py", diff_hunk="@@\n+x = 1")])
    api.serve("/repos/acme/rocket/pulls/7/reviews", [comment(2, state="APPROVED"), comment(4, body="")])
    source = await extract("https://github.com/acme/rocket/pull/7")
    assert (
        subject(source).items() >= {"type": "pull_request", "state": "merged", "source_branch": "fix"}.items()
    )
    assert [line for line in source.markdown.splitlines() if line.startswith("###")] == [
        "### user1 · 2024-03-02 · on a.py",
        "### user2 · 2024-03-03 · approved",
        "### user3 · 2024-03-04",
    ]
    assert "```diff\n@@\n+x = 1\n```" in source.markdown


async def test_quota_spent_midway_is_partial_and_not_kept(api, extract):
    serve_pages(api, "/repos/acme/rocket/issues/7/comments", [comment(1)], spent())
    source = await extract(ISSUE_URL)
    assert source.acceptance == "partial" and "Remark 1." in source.markdown
    assert source.warnings == ["The comments could not be read in full (rate_limited)."]
    assert not (await extract(ISSUE_URL)).from_cache


async def test_endless_comments_stop_at_a_bound(api, extract):
    serve_pages(api, "/repos/acme/rocket/issues/7/comments", *([comment(n)] for n in range(12)))
    source = await extract(ISSUE_URL)
    assert source.acceptance == "partial" and "first 10 pages" in source.warnings[0]


async def test_spent_quota_is_not_asked_again(api, extract):
    api.serve("/repos/acme/rocket/issues/7", **spent())
    assert fell_through(await extract(ISSUE_URL), "github", "rate_limited")
    assert fell_through(await extract("https://github.com/acme/rocket/issues/8"), "github", "rate_limited")
    assert len(api.requests) == 1


@pytest.mark.parametrize(
    "answer", [{"headline": "renamed"}, [], ISSUE | {"title": None}, "<html>Unicorn</html>"]
)
async def test_changed_answer_falls_through(api, extract, answer):
    api.serve("/repos/acme/rocket/issues/7", answer)
    assert fell_through(await extract(ISSUE_URL), "github", "parse_failed")


async def test_repository_has_its_readme_with_absolute_links(api, extract):
    api.serve("/repos/acme/rocket", REPO)
    text = base64.encodebytes(b"See [the guide](guide.md) and [this](/LICENSE).").decode()
    api.serve("/repos/acme/rocket/readme", {"content": text, "path": "docs/README.md"})
    source = await extract("http://www.github.com/acme/rocket.git")
    root = "https://github.com/acme/rocket/blob/main"
    assert source.markdown.endswith(f"See [the guide]({root}/docs/guide.md) and [this]({root}/LICENSE).")
    assert subject(source).items() >= {"stars": 12, "license": "MIT"}.items()


async def test_repository_without_a_readme_is_whole(api, extract):
    api.serve("/repos/acme/rocket", REPO)
    assert steps(await extract("https://github.com/acme/rocket")) == [("adapter:github", "accepted")]


async def test_look_alikes_are_ordinary_pages(api, extract):
    for path in ("features/actions", "new-landing/page", "acme/rocket/wiki"):
        assert steps(await extract(f"https://github.com/{path}")) == [("trafilatura", "accepted")]


async def test_folder_on_a_branch_with_a_slash(api, extract):
    entries = [
        {"type": "dir", "name": "lib", "html_url": "https://github.com/acme/rocket/tree/fix/a/src/lib"}
    ]
    api.serve("/repos/acme/rocket/contents/src?ref=fix/a", entries)
    source = await extract("https://github.com/acme/rocket/tree/fix/a/src")
    assert source.markdown.endswith("- [lib/](https://github.com/acme/rocket/tree/fix/a/src/lib)")


async def test_releases(api, extract):
    asset = {"name": "r.zip", "browser_download_url": "https://github.com/r.zip"}
    api.serve("/repos/acme/rocket/releases/tags/v1", {"tag_name": "v1", "body": "Notes.", "assets": [asset]})
    source = await extract("https://github.com/acme/rocket/releases/tag/v1")
    assert (
        source.markdown == "# v1\n\n- Tag: v1\n\nNotes.\n\n## Assets\n\n- [r.zip](https://github.com/r.zip)"
    )
    api.serve("/repos/acme/rocket/releases", [])
    assert is_empty_list(await extract("https://github.com/acme/rocket/releases"))


async def test_token_reaches_the_api_alone(api, internet, reader):
    other = internet.site("other.example")
    other.serve("/moved", ISSUE)
    api.redirect("/repos/acme/rocket/issues/7", other.url("/moved"))
    onward = {"Link": f'<{other.url("/more")}?page=2>; rel="next"'}
    api.serve("/repos/acme/rocket/issues/7/comments?per_page=100", [comment(1)], headers=onward)
    api.serve("/repos/acme/rocket/issues/7/comments?page=2", [comment(2)])
    source = await (await reader(github_token="ghp_secret"))(ISSUE_URL)
    assert "Remark 2." in source.markdown and "ghp_secret" not in source.model_dump_json()
    assert {seen.headers["authorization"] for seen in api.requests} == {"Bearer ghp_secret"}
    assert other.hits("/moved") and not any(seen.headers["authorization"] for seen in other.requests)


async def test_enterprise_server_is_read_without_the_public_token(internet, reader):
    server = internet.site("github.corp.example")
    file = {"content": base64.b64encode(b"x  = 1\n").decode(), "encoding": "base64"}
    server.serve("/api/v3/repos/acme/rocket/contents/a.py?ref=main", file)
    source = await (await reader(github_token="ghp_secret"))(server.url("/acme/rocket/blob/main/a.py"))
    assert (source.tier, source.markdown) == ("raw", "x  = 1\n")
    assert not any(seen.headers["authorization"] for seen in server.requests)


GIST_URL = "https://gist.github.com/ana/abc123"
CODE = "def f():\r\n\treturn '```'  \n\n"


async def test_lone_gist_file_is_exact(api, extract):
    api.serve("/gists/abc123", {"files": {"f.py": {"content": CODE}}})
    source = await extract(GIST_URL)
    assert (source.tier, source.acceptance, source.markdown) == ("raw", "accepted", CODE)


async def test_gist_gives_every_file_whole(api, internet, extract):
    raw_url = internet.site("gist.githubusercontent.com").serve(
        "/big.txt", "all of it", content_type="text/plain"
    )
    big = {"content": "all", "truncated": True, "raw_url": raw_url}
    api.serve("/gists/abc123", {"files": {"f.py": {"content": CODE, "language": "Python"}, "big.txt": big}})
    source = await extract(GIST_URL)
    assert source.tier == "adapter:gist"
    assert source.markdown.endswith(f"## f.py\n\n````python\n{CODE}````\n\n## big.txt\n\n```\nall of it\n```")


@pytest.mark.parametrize("answer", [spent(), {"body": {"renamed": {}}}])
async def test_gist_falls_back_to_its_first_file(api, internet, extract, answer):
    api.serve("/gists/abc123", **answer)
    internet.site("gist.githubusercontent.com").serve("/ana/abc123/raw", CODE, content_type="text/plain")
    source = await extract(GIST_URL)
    assert (source.tier, source.acceptance, source.markdown) == ("raw", "partial", CODE)
    assert "first file" in source.warnings[0]


async def test_gist_without_files_is_not_a_success(api, internet, extract):
    api.serve("/gists/abc123", {"files": {}})
    internet.site("gist.github.com").serve("*", page())
    assert fell_through(await extract(GIST_URL), "gist", "parse_failed")


@pytest.fixture
def raw_host(internet, api):
    rules = "User-agent: *\nDisallow: /*/tree/"
    internet.site("github.com").serve("/robots.txt", rules, content_type="text/plain")
    return internet.site("raw.githubusercontent.com")


async def test_blob_link_to_a_folder_gives_the_folder(api, raw_host, extract):
    api.serve("/repos/acme/rocket/contents/docs?ref=main", [{"name": "a.md", "type": "file"}])
    source = await extract("https://github.com/acme/rocket/blob/main/docs")
    assert source.markdown == "# acme/rocket: main/docs\n\n- a.md"
    assert (await extract("https://github.com/acme/rocket/blob/main/gone")).error.reason == "not_found"


async def test_public_file_costs_no_quota(api, raw_host, extract):
    raw_host.serve("/acme/rocket/main/a.py", CODE, content_type="text/plain")
    assert (await extract("https://github.com/acme/rocket/blob/main/a.py")).markdown == CODE
    assert (api.requests, len(raw_host.hits("/acme/rocket/main/a.py"))) == ([], 1)


@pytest.mark.parametrize("is_large", [False, True])
async def test_private_file_is_read_with_the_token(api, raw_host, reader, is_large):
    def contents(exchange):
        if exchange.seen.headers["Authorization"] != "Bearer ghp_secret":
            return exchange.reply({"message": "Not Found"}, 404)
        if "raw" in exchange.seen.headers["Accept"]:
            return exchange.reply(CODE, content_type="application/vnd.github.raw+json")
        small = {"encoding": "base64", "content": base64.b64encode(CODE.encode()).decode()}
        return exchange.reply({"encoding": "none", "content": ""} if is_large else small)

    api.handle("/repos/acme/rocket/contents/a.py?ref=main", contents)
    source = await (await reader(github_token="ghp_secret"))("https://github.com/acme/rocket/blob/main/a.py")
    assert (source.tier, source.acceptance, source.markdown) == ("raw", "accepted", CODE)
    assert not any(seen.headers["Authorization"] for seen in raw_host.requests)


@pytest.mark.parametrize("view", ["tree", "blob"])
async def test_spent_quota_is_the_reason_and_has_its_reset_time(api, raw_host, extract, view):
    api.serve("/repos/acme/rocket/contents/docs", **spent())
    error = (await extract(f"https://github.com/acme/rocket/{view}/main/docs")).error
    assert error.reason == "rate_limited" and 800 < error.retry_after_seconds <= 901
    assert " until 20" in error.message and "WEBSTACK_GITHUB_TOKEN" in error.message
