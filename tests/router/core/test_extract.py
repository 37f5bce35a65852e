import asyncio

from tests.support.pages import article
from tests.support.programs import wait_until
from tests.support.stack import open_test_stack, read
from webstack.models.extract import ExtractRequest

FILLER = [f"Pool number {number} holds its own set of small creatures." for number in range(1500)]


async def test_characters_are_shared_fairly(stack, site):
    bodies = ["short\n", "a line\n" * 9000, "b line\n" * 5000]
    urls = [site.serve(f"/{index}", body, content_type="text/plain") for index, body in enumerate(bodies)]
    short, *long = (await stack.extract(ExtractRequest(urls=urls, max_chars=2006))).results
    assert (short.markdown, short.truncated) == ("short\n", False)
    assert all(source.truncated and 900 < len(source.markdown) <= 1000 for source in long)


async def test_each_url_gets_its_own_result_in_order(stack, site):
    page = site.serve("/a", article())
    urls = [site.url("/gone"), "file:///etc/hosts", page, page]
    response = await stack.extract(ExtractRequest(urls=urls, mode="LOOKUP"))
    assert [source.url for source in response.results] == urls
    reasons = [source.error and source.error.reason for source in response.results]
    assert (reasons, response.failure) == (["not_found", "invalid_url", None, "source_limit"], None)


async def test_a_fact_past_the_limit_is_announced_and_can_be_reached(stack, site):
    url = site.serve("/a", article("Long", *FILLER, "The sea hare squirts purple ink."))
    first = await read(stack, url)
    assert (first.truncated, "purple" in first.markdown) == (True, False)
    rest = await read(stack, url, cursor=first.next_cursor, max_chars=1_000_000)
    assert len(first.markdown + rest.markdown) == first.total_chars
    assert "purple ink" in (await read(stack, url, query="sea hare ink", max_chars=2000)).markdown


async def test_a_markdown_file_has_sections_and_a_source_file_has_none(stack, site):
    text = "[![build](b.svg)](b)\n\n# Install\n\nRun it.\n\n# Use\n\nRead it.\n"
    readme, script = (site.serve(path, text, content_type="text/plain") for path in ("/README.MD", "/a.py"))
    assert (await read(stack, f"{readme}#use")).markdown == "# Use\n\nRead it.\n"
    assert (await read(stack, script, metadata_only=True)).outline == []


async def test_metadata_only_fills_the_cache(stack, site):
    url = site.serve("/a", article())
    triage = await read(stack, url, metadata_only=True, links=True)
    assert (triage.markdown, triage.title, triage.outline[0].title) == ("", "Tide pools", "Tide pools")
    assert [link.url for link in triage.links] == [site.url("/")]
    assert len((await read(stack, url)).markdown) == triage.total_chars
    assert len(site.hits("/a")) == 1


async def test_one_call_too_many_is_overloaded_at_once(site):
    request = ExtractRequest(urls=[site.serve("/slow", delay=30)])
    async with open_test_stack(site, max_calls=1) as stack:
        held = asyncio.create_task(stack.extract(request))
        await asyncio.to_thread(wait_until, lambda: site.hits("/slow"))
        assert (await stack.extract(request)).reason == "overloaded"
        held.cancel()
        await asyncio.wait([held])
        assert (await read(stack, site.url("/gone"))).error.reason == "not_found"


async def test_a_batch_sits_out_a_short_pause_but_not_a_long_one(stack, site):
    def once_busy(exchange):
        is_first = len(site.hits("/a")) == 1
        exchange.reply(status=429, headers={"Retry-After": 1}) if is_first else exchange.reply({"page": "a"})

    urls = [site.handle("/a", once_busy), *(site.serve(f"/{n}", {"page": n}) for n in range(4))]
    results = (await stack.extract(ExtractRequest(urls=urls))).results
    assert [source.error for source in results] == [None] * 5
    first, again = site.hits("/a")
    assert again.at - first.at >= 1

    urls = [site.serve("/b", status=429, headers={"Retry-After": 30}), urls[0]]
    busy, cached = (await stack.extract(ExtractRequest(urls=urls))).results
    assert (busy.error.retry_after_seconds, cached.error, len(site.hits("/b"))) == (30, None, 1)
