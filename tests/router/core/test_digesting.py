"""The deadline and `max_tokens` over passages and paging, through extract."""

import math
import threading

import anyio
import pytest
from anyio import to_thread

from tests.support.stack import read
from tests.support.tokenizers import real_tokens
from webstack.core import digesting
from webstack.digest import page_search
from webstack.digest.page_search import SKIMMED
from webstack.models.extract import ExtractRequest

FACT = "The zeppelin burned at noon."
BOOK = "The tide came in and went out again.\n\n" * 8000 + FACT
TEXT = {"content_type": "text/plain; charset=utf-8"}


@pytest.fixture
def endless_search(monkeypatch):
    """A search that goes on until it is stopped, and tells when it started and ended."""
    started, ended = threading.Event(), threading.Event()
    rank_pieces = page_search.rank_pieces

    def endless(layout, pieces, *args):
        if len(pieces) < 8000:
            return rank_pieces(layout, pieces, *args)
        started.set()
        try:
            while True:
                rank_pieces(layout, pieces, *args)
        finally:
            ended.set()

    monkeypatch.setattr(page_search, "rank_pieces", endless)
    return started, ended


async def test_at_the_deadline_the_search_stops_and_the_page_is_skimmed(
    stack, site, endless_search, monkeypatch
):
    monkeypatch.setattr(digesting, "_GRACE_SECONDS", 60)
    url = site.serve("/book", BOOK, **TEXT)
    await read(stack, url)
    source = await read(stack, url, query="zeppelin", deadline_seconds=1)
    started, ended = endless_search
    assert started.is_set() == ended.is_set()
    assert (source.markdown, source.warnings[-1]) == (FACT, SKIMMED)


async def test_the_search_stops_when_the_caller_leaves(stack, site, endless_search):
    started, ended = endless_search
    async with anyio.create_task_group() as calls:
        calls.start_soon(
            lambda: read(stack, site.serve("/book", BOOK, **TEXT), query="zeppelin", deadline_seconds=300)
        )
        assert await to_thread.run_sync(started.wait, 60)
        calls.cancel_scope.cancel()
    assert await to_thread.run_sync(ended.wait, 60)


async def test_a_skim_that_finds_nothing_does_not_say_that_there_is_nothing(stack, site, monkeypatch):
    monkeypatch.setattr(digesting, "_SKIM_SECONDS", math.inf)
    source = await read(stack, site.serve("/book", BOOK, **TEXT), query="submarine")
    assert source.error.reason == "deadline_exceeded"


@pytest.mark.parametrize("fields", [{"query": "zeppelin"}, {}, {"metadata_only": True}])
async def test_with_no_time_left_only_the_long_page_fails(stack, site, monkeypatch, fields):
    monkeypatch.setattr(digesting, "_GRACE_SECONDS", -math.inf)
    urls = [site.serve("/book", BOOK, **TEXT), site.serve("/note", BOOK[-50_000:], **TEXT)]
    book, note = (await stack.extract(ExtractRequest(urls=urls, **fields))).results
    assert (book.error.reason, book.markdown, note.error) == ("deadline_exceeded", "", None)


async def test_pages_that_were_read_are_delivered_when_another_takes_all_the_time(stack, site):
    urls = [site.serve("/book", BOOK, **TEXT), site.serve("/note", BOOK[-500:], **TEXT)]
    await stack.extract(ExtractRequest(urls=urls))
    urls.append(site.serve("/slow", delay=200))
    *pages, slow = (
        await stack.extract(ExtractRequest(urls=urls, query="zeppelin", deadline_seconds=1.5))
    ).results
    assert [page.markdown for page in pages] == [FACT, FACT]
    assert slow.error.reason == "deadline_exceeded"


@pytest.mark.parametrize("query", [None, "veerboot"])
async def test_max_tokens_bounds_all_sources_together_and_their_counts_are_true(stack, site, query):
    line = "De veerboot vertrekt bij het ochtendgloren, hoewel de scheepsbemanning nog slaapt.\n\n"
    urls = [site.serve(f"/{lines}", line * lines, **TEXT) for lines in (3, 200, 4000)]
    sources = (await stack.extract(ExtractRequest(urls=urls, query=query, max_tokens=900))).results
    counts = [real_tokens(source.markdown) for source in sources]
    assert 750 < sum(counts) <= 900
    assert [source.token_estimate for source in sources] == counts
