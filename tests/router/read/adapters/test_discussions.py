import pytest

from tests.support.sources import fell_through, page, params, steps, subject

QUESTION_URL = "https://stackoverflow.com/questions/11/how-to"
QUESTION = {"title": "Why &quot;a &lt; b&quot;?", "body": "<p>Asked.</p>", "score": 5, "tags": ["python"]}
THROTTLED = {"error_name": "throttle_violation", "error_message": "more requests available in 500 seconds"}


def answer(number, **fields):
    owner = {"display_name": "Jos&#233;"}
    return {
        "answer_id": number,
        "score": 100 - number,
        "body": f"<p>Answer {number}.</p>",
        "owner": owner,
    } | fields


@pytest.fixture
def api(internet):
    internet.site("stackoverflow.com").serve("*", page())
    api = internet.site("api.stackexchange.com")
    api.serve("/2.3/questions/11", {"items": [QUESTION]})
    api.serve("/2.3/questions/11/answers", {"items": []})
    return api


def serve_answers(api, *pages):
    api.handle(
        "/2.3/questions/11/answers",
        lambda exchange: exchange.reply(pages[int(params(exchange.seen)["page"]) - 1]),
    )


async def test_accepted_answer_is_first_whichever_page_holds_it(api, extract):
    code = '<pre class="lang-py"><code>if a &lt; b:\n    go()\n</code></pre>'
    serve_answers(
        api, {"items": [answer(1)], "has_more": True}, {"items": [answer(2, is_accepted=True, body=code)]}
    )
    api.serve("/2.3/answers/2", {"items": [{"question_id": 11}]})
    source = await extract("https://math.stackexchange.com/a/2/999")
    assert steps(source) == [("adapter:stackexchange", "accepted")]
    assert source.title == 'Why "a < b"?'
    accepted, other = source.markdown.split("### ")[1:]
    assert (
        accepted.startswith("José · score 98 · accepted\n\n```") and "\nif a < b:\n    go()\n```" in accepted
    )
    assert other == "José · score 99\n\nAnswer 1."
    assert {params(seen)["site"] for seen in api.requests} == {"math.stackexchange.com"}


async def test_unanswered_question_is_whole(api, extract):
    source = await extract(QUESTION_URL)
    assert (source.acceptance, source.warnings) == ("accepted", [])
    assert source.markdown.endswith("Asked.")


async def test_backoff_is_obeyed(api, extract):
    serve_answers(api, {"items": [answer(1)], "has_more": True, "backoff": 60})
    source = await extract(QUESTION_URL)
    assert source.acceptance == "partial" and "Answer 1." in source.markdown
    assert len(api.hits("/2.3/questions/11/answers")) == 1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"body": THROTTLED, "status": 400}, "rate_limited"),
        ({"body": {"items": []}}, "parse_failed"),
        ({"body": {"items": [{"title": "No body"}]}}, "parse_failed"),
    ],
)
async def test_failed_question_falls_through(api, extract, reply, reason):
    api.serve("/2.3/questions/11", **reply)
    assert fell_through(await extract(QUESTION_URL), "stackexchange", reason)


@pytest.mark.parametrize("form", ["/moved?{}", "/moved?next=%3F{}"])
async def test_key_in_a_query_survives_no_redirect(api, internet, reader, form):
    other = internet.site("other.example")
    other.serve("/moved", {"items": [QUESTION]})

    def echo(exchange):
        key = params(exchange.seen)["key"]
        exchange.reply(status=302, headers={"Location": other.url(form.format(f"key={key}"))})

    api.handle("/2.3/questions/11", echo)
    source = await (await reader(stackexchange_key="s3cret"))(QUESTION_URL)
    assert {params(seen)["key"] for seen in api.requests} == {"s3cret"}
    assert not source.error and "s3cret" not in source.model_dump_json()
    assert not any("s3cret" in seen.target for seen in other.requests)


THREAD_URL = "https://news.ycombinator.com/item?id=5"
STORY = {
    "type": "story",
    "title": "Show HN: A thing",
    "url": "https://thing.example/",
    "author": "pg",
    "children": [],
}


def comment(author, *children):
    return {"author": author, "text": author and f"I&#x27;m {author}.<p>More.", "children": list(children)}


@pytest.fixture
def algolia(internet):
    internet.site("news.ycombinator.com").serve("*", page())
    return internet.site("hn.algolia.com")


async def test_thread_keeps_its_tree(algolia, extract):
    children = [comment("a", comment(None, comment("b"))), comment(None), comment("c")]
    algolia.serve("/api/v1/items/5", STORY | {"children": children})
    source = await extract(THREAD_URL)
    assert source.markdown.endswith(
        "[The linked page](https://thing.example/)\n\n## Comments\n\n### #1 a\n\nI'm a.\n\nMore.\n\n"
        "**#2 deleted · reply to #1**\n\n**#3 b · reply to #2**\n\nI'm b.\n\nMore.\n\n"
        "### #4 c\n\nI'm c.\n\nMore."
    )


async def test_thread_without_comments(algolia, extract):
    algolia.serve("/api/v1/items/5", STORY)
    assert subject(await extract(THREAD_URL))["comments"] == 0


@pytest.mark.parametrize(
    ("reply", "reason"),
    [({"status": 429}, "rate_limited"), ({"body": {"title": "T", "kids": []}}, "parse_failed")],
)
async def test_failed_thread_falls_through(algolia, extract, reply, reason):
    algolia.serve("/api/v1/items/5", **reply)
    assert fell_through(await extract(THREAD_URL), "hackernews", reason)


async def test_reddit_is_refused_by_its_robots_txt(internet, extract):
    reddit = internet.site("www.reddit.com")
    reddit.serve("/robots.txt", "User-agent: *\nDisallow: /", content_type="text/plain")
    assert (await extract(reddit.url("/r/python/comments/abc/title/"))).error.reason == "robots_disallow"
    assert len(reddit.requests) == 1


async def test_a_robots_txt_that_answers_418_forbids_nothing(internet, extract):
    """As Stack Overflow's can. RFC 9309 takes any 4xx for no file, whatever its body says."""
    site = internet.site("stackoverflow.com")
    site.serve("/robots.txt", "User-agent: *\nDisallow: /", status=418, content_type="text/plain")
    for path in ("/help/how-to-ask", "/tags"):
        assert steps(await extract(site.serve(path, page()))) == [("trafilatura", "accepted")]
    assert len(site.hits("/robots.txt")) == 1
