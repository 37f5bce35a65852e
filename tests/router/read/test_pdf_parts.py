"""Long PDFs are converted on demand."""

import re

import anyio
import pytest

from tests.support.documents import lines, pdf, scan, text
from tests.support.programs import require
from tests.support.stack import read
from webstack.models.base import MAX_BUDGET
from webstack.read.options import ReadOptions
from webstack.read.outcome import Outcome, Reading
from webstack.read.target import parse_target
from webstack_common.wire import Acceptance, Document, Snapshot

PAGES = 130


def manual(pages=PAGES, word="berth"):
    return pdf(
        *(
            lines(72, 700, [f"Sheet {number} gives the depth at {word} {number * 7} in metres."] * 3)
            for number in range(1, pages + 1)
        )
    )


def serve(site, body, **headers):
    return site.serve("/manual.pdf", body, content_type="application/pdf", headers=headers)


def downloads(site):
    return len(site.hits("/manual.pdf"))


def markers(markdown):
    return [int(number) for number in re.findall(r"<!-- page (\d+) -->", markdown)]


async def parts_of(stack, url, **fields):
    parts = [await read(stack, url, **fields)]
    while parts[-1].next_cursor:
        parts.append(await read(stack, url, cursor=parts[-1].next_cursor, **fields))
        assert not parts[-1].error
    return parts


async def test_any_page_comes_alone_from_one_download(stack, site):
    url = serve(site, manual())
    for number in (125, 3, 125):
        source = await read(stack, f"{url}#page={number}")
        assert markers(source.markdown) == [number]
        assert f"berth {number * 7} " in source.markdown
        assert (source.acceptance, source.next_cursor) == ("partial", None)
        assert source.warnings == [f"This is page {number} of 130. Add #page=N to the URL for any other."]
    assert downloads(site) == 1


@pytest.mark.slow
async def test_callers_who_want_different_pages_at_once_share_the_download(stack, site):
    url, found = serve(site, manual()), {}

    async def get(number):
        found[number] = markers((await read(stack, f"{url}#page={number}")).markdown)

    async with anyio.create_task_group() as calls:
        for number in (1, 60, 130):
            calls.start_soon(get, number)
    assert found == {1: [1], 60: [60], 130: [130]}
    assert downloads(site) == 1


@pytest.mark.parametrize("caching", [{}, {"Cache-Control": "no-store"}], ids=["stored", "no-store"])
async def test_a_cursor_goes_through_every_page_once(stack, site, caching):
    url = serve(site, manual(), **caching)
    parts = await parts_of(stack, url, max_chars=2500)
    assert downloads(site) == 1
    assert [part.truncated for part in parts] == [True] * (len(parts) - 1) + [False]
    whole = await read(stack, url, max_chars=MAX_BUDGET)
    assert (whole.acceptance, markers(whole.markdown)) == ("accepted", list(range(1, PAGES + 1)))
    assert " ".join(part.markdown for part in parts).split() == whole.markdown.split()
    assert downloads(site) == 1 + bool(caching)


async def test_a_query_after_a_page_searches_all_pages(stack, site):
    url = serve(site, manual())
    await read(stack, f"{url}#page=2")
    source = await read(stack, url, query="berth 896", max_chars=600)
    assert "Sheet 128 " in source.markdown
    assert (source.acceptance, source.warnings, downloads(site)) == ("accepted", [], 1)


@pytest.mark.slow
async def test_a_cursor_outlives_a_read_of_the_whole_but_not_a_change_of_the_file(stack, site):
    url = serve(site, manual())
    first = await read(stack, url, max_chars=600)
    await read(stack, url, query="berth", fresh=True)
    assert "Sheet 5 " in (await read(stack, url, max_chars=600, cursor=first.next_cursor)).markdown
    serve(site, manual(word="quay"))
    assert "quay" in (await read(stack, f"{url}#page=9", fresh=True)).markdown
    assert "quay" in (await read(stack, f"{url}#page=2")).markdown
    assert (await read(stack, url, cursor=first.next_cursor)).error.reason == "stale_cursor"


@pytest.mark.slow
async def test_a_file_that_is_gone_is_not_served_and_one_behind_a_wall_is(stack, site):
    url = serve(site, manual())
    await read(stack, f"{url}#page=2")
    site.serve("/manual.pdf", status=403)
    assert (await read(stack, url, fresh=True)).error
    assert markers((await read(stack, f"{url}#page=50")).markdown) == [50]
    site.serve("/manual.pdf", status=404)
    await read(stack, url, fresh=True)
    assert (await read(stack, f"{url}#page=2")).error.reason == "not_found"


async def test_a_page_past_the_end_says_how_many_there_are(stack, site):
    source = await read(stack, serve(site, manual()) + "#page=999")
    assert "of 130" in source.warnings[0]
    assert "no page by the URL's fragment" in source.warnings[1]


async def test_a_short_file_is_still_read_whole(stack, site):
    url = serve(site, manual(pages=5))
    source = await read(stack, f"{url}#page=4")
    assert (source.acceptance, markers(source.markdown), source.warnings) == ("accepted", [4], [])
    assert markers((await read(stack, url)).markdown) == [1, 2, 3, 4, 5]


async def test_the_start_that_the_first_release_stored_does_not_hide_later_pages(stack, site):
    url = serve(site, manual())
    start = Document(markdown="<!-- page 1 -->\n\nOld", kind="pdf", anchors={"page=1": 0}, cut=True)
    reading = Reading.of(start, Snapshot(url=url), "trafilatura", Acceptance.PARTIAL)
    old = Outcome(reading=reading.model_copy(update={"reader_version": 0}))
    await stack.extractor.reader.pages.put(parse_target(url), ReadOptions(), old)
    assert markers((await read(stack, f"{url}#page=99")).markdown) == [99]


@pytest.mark.slow
async def test_a_page_of_a_long_scan_comes_at_once_and_its_cursor_reads_on(stack, site):
    require("tesseract")
    pages = [
        scan(text(72, 600, f"The harbour closes on day {number}", size=20), scale=1)
        for number in range(1, 41)
    ]
    url = serve(site, pdf(*pages))
    first = await read(stack, f"{url}#page=1", mode="research")
    assert markers(first.markdown) == [1]
    assert "closes on day 1" in first.markdown
    late = await read(stack, f"{url}#page=38", mode="research")
    rest = await read(stack, f"{url}#page=38", mode="research", cursor=late.next_cursor)
    assert (markers(late.markdown), markers(rest.markdown), rest.next_cursor) == ([38], [39, 40], None)
    assert "closes on day 40" in rest.markdown
    assert downloads(site) == 1
