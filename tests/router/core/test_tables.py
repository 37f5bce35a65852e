"""`tables: true`, through the whole stack."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import pdf, text
from tests.support.mcp import client_of
from tests.support.pages import PARAGRAPHS, article
from tests.support.stack import read
from webstack.digest.excerpt import PageText
from webstack.digest.tables import grid
from webstack.digest.tables.finder import TableFinder
from webstack.read.options import ReadOptions
from webstack.read.outcome import Outcome, Reading
from webstack.read.target import parse_target
from webstack_common.wire import Acceptance, ConvertOptions, Document, Snapshot
from webstack_tier1.convert import convert

FILES = Path(__file__).parents[2] / "tier1/documents/files"
LONG = "Closed to all vessels while the sill is repaired. " * 5 + "Ask."
FEES = "<table><caption>Fees <b>2024</b></caption><tr><th>Port<th>Fee<tr><td>Leith<td>-4.20</table>"


def page(*tables):
    return article().replace("</article>", f"{''.join(tables)}<p>That is all there is.</p></article>")


def converted(html):
    snapshot = Snapshot(url="http://shore.test/", content_type="text/html; charset=utf-8", body=html.encode())
    document = convert(snapshot, ConvertOptions(whole_page=True))
    return TableFinder(PageText(document), grid.TableRoom()).find()


@pytest.mark.parametrize(
    ("rows", "header", "body"),
    [
        ("<tr><td>Mon<td>9<tr><td>Tue<td>10", [], [["Mon", "9"], ["Tue", "10"]]),
        ("<tr><th>Mon<td>9<tr><th>Tue<td>10", [], [["Mon", "9"], ["Tue", "10"]]),
        ("<tr><td><td><th>x<tr><td>a<td>1<td>2", ["", "", "x"], [["a", "1", "2"]]),
        ("<thead><tr><td>Day<td>Hour<tbody><tr><td>Mon<td>9", ["Day", "Hour"], [["Mon", "9"]]),
        ("<tr><td> <td><tr><td><b>Day</b><td><b>Hour</b><tr><td>Mon<td>9", ["Day", "Hour"], [["Mon", "9"]]),
        ("<tr><th>Port<tr><td>Leith<tr><td>Oban", ["Port"], [["Leith"], ["Oban"]]),
        (
            "<tr><th rowspan=2>Port<th colspan=2>Tide<tr><th>Low<th>High<tr><td>Leith<td>1<td>5",
            ["Port", "Tide Low", "Tide High"],
            [["Leith", "1", "5"]],
        ),
        (
            f"<tr><th>A<th>B<th>C<tr><td>1<td rowspan=0 colspan=2>{LONG}<tr><td>2<tfoot><tr><td>3<td>x<td>y",
            ["A", "B", "C"],
            [["1", LONG, LONG], ["2", LONG, LONG], ["3", "x", "y"]],
        ),
        (
            "<tr><th>Name<th>Use<tr><td>if<td><pre>if low:\n    wade()</pre>",
            ["Name", "Use"],
            [["if", "if low:\n    wade()"]],
        ),
        (
            "<tr><th>A<th>B<tr><td><ul><li>one<li>two</ul><td><img src=/y.png width=16 alt=Yes>",
            ["A", "B"],
            [["one\ntwo", "Yes"]],
        ),
    ],
)
def test_an_html_table_has_the_shape_that_a_visitor_sees(rows, header, body):
    (table,) = converted(page(f"<table>{rows}</table>"))
    assert (table.header, table.rows, table.caption) == (header, body, None)


@pytest.mark.parametrize("span", ["", "<tr><td colspan=2>End"])
def test_a_cell_is_plain_text_whether_or_not_it_passes_through_markdown(span):
    cells = {
        "a | b": "a | b",
        r"<code>x || y \| `z`</code>": r"x || y \| `z`",
        "one<br>two": "one\ntwo",
        "<p>one</p><p>two</p>": "one\ntwo",
        "<b>bold</b> <a href=/a_(b)>link</a> <i>it</i>": "bold link it",
        r"2*3*4 _a_ C:\* [x](y) &lt;br&gt; &amp;amp; # \ ": "2*3*4 _a_ C:\\* [x](y) <br> &amp; # \\",
        "これは<b>「重要」</b>です": "これは「重要」です",
        "10<sup>6</sup><span hidden>9</span>": "10^6",
        "<del><s>$10 </s></del>$8": "~~$10~~ $8",
        r"$a_1 * b_2 \, c$": r"$a_1 * b_2 \, c$",
    }
    rows = "".join(f"<tr><td>{number}<td>{html}" for number, html in enumerate(cells))
    (table,) = converted(page(f"<table><tr><th>N<th>Text{rows}{span}</table>"))
    assert [row[1] for row in table.rows[: len(cells)]] == list(cells.values())


@given(
    st.lists(
        st.text("ab1 |\\`*_[]()<>&#!~;-", min_size=1, max_size=8).filter(str.strip), min_size=2, max_size=2
    )
)
def test_any_punctuation_comes_back_as_it_was(texts):
    cells = "".join(f"<td>{text.replace('&', '&amp;').replace('<', '&lt;')}</td>" for text in texts)
    (table,) = converted(f"<table><tr><th>A<th>B<tr>{cells}</table>")
    assert table.rows == [[" ".join(text.split()) for text in texts]]


async def test_a_page_read_without_tables_gives_them_whole_from_the_cache(stack, site):
    url = site.serve("/fees", page(FEES, "<h2>Hours</h2><table><tr><td>Mon<td>9<tr><td>Tue<td>10</table>"))
    assert (await read(stack, url)).tables is None
    source = await read(stack, url, tables=True, max_chars=40)
    fees, hours = source.tables
    assert (source.from_cache, source.truncated, len(site.hits("/fees"))) == (True, True, 1)
    assert (fees.caption, fees.header, fees.rows) == ("Fees 2024", ["Port", "Fee"], [["Leith", "-4.20"]])
    assert (hours.caption, hours.heading, hours.header, len(hours.rows)) == (None, "Hours", [], 2)
    assert (await read(stack, f"{url}#hours", tables=True)).tables == [hours]


async def test_a_table_beside_the_main_content_comes_last_and_a_consent_box_gives_none(stack, site):
    beside = "<table><tr><th>Team<th>Won<tr><td><a href=/oban>Oban</a><td>3</table>"
    other = beside.replace("3", "4")
    menu = "<table><tr><th colspan=2>Pools<tr><td><a href=/1>Prev</a><td><a href=/3>Next</a></table>"
    html = page(*(f"<p>{text}</p>" for text in PARAGRAPHS[::-1]), FEES)
    html = html.replace("<article", f"<aside class=sidebar>{beside}{menu}</aside><nav>{other}</nav><article")
    source = await read(stack, site.serve("/fees", f"{html}<div id=cookie-box>{other}</div>"), tables=True)
    assert "Oban" not in source.markdown
    assert [(table.rows, table.in_main_content) for table in source.tables] == [
        ([["Leith", "-4.20"]], True),
        ([["Oban", "3"]], False),
    ]


async def test_files_give_their_tables(stack, site):
    markdown = (
        "```\n| no | table |\n| - | - |\n```\n\nTable 1: Fees\n\nPort | Fee\n:-- | --:\n"
        "[Leith][l] `a\\|b` | **4**<br>List<T>\n\n[l]: /leith\n\n> | A | B |\n> |-|-|\n> | 1 |\n\n"
        "## Raw\n\n<table>\n<tr><th>X<th>Y\n\n<tr><td colspan=2>both\n</table>\n"
    )
    fees, quoted, raw = (
        await read(stack, site.serve("/a.md", markdown, content_type="text/markdown"), tables=True)
    ).tables
    assert (fees.caption, fees.rows) == ("Table 1: Fees", [["Leith a|b", "4\nList<T>"]])
    assert (quoted.rows, raw.heading, raw.rows) == ([["1", ""]], "Raw", [["both", "both"]])

    saved = 'Fees;;\nPort;Fee;Note\nLeith;4,2;"a\n*b*"\n'
    (sheet,) = (await read(stack, site.serve("/a.csv", saved, content_type="text/csv"), tables=True)).tables
    assert (sheet.caption, sheet.header, sheet.rows) == (
        "Fees",
        ["Port", "Fee", "Note"],
        [["Leith", "4,2", "a\n*b*"]],
    )

    for name in ("fees.xlsx", "fees.ods"):
        url = site.serve(f"/{name}", (FILES / name).read_bytes(), content_type="application/octet-stream")
        first = (await read(stack, url, tables=True)).tables[0]
        assert (first.heading, first.header[:2], first.rows[0][:2]) == (
            "Fees",
            ["Port", "Fee"],
            ["Leith", "1.5"],
        )


async def test_the_limit_is_named_and_cuts_between_rows(stack, site, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 7)
    url = site.serve("/a.md", "a|b\n-|-\n1|2\n3|4\n5|6\n\nc|d\n-|-\n7|8\n", content_type="text/markdown")
    source = await read(stack, url, tables=True)
    assert [(table.rows, table.truncated) for table in source.tables] == [([["1", "2"], ["3", "4"]], True)]
    assert "1,000,000 cells" in source.warnings[0]


@pytest.mark.parametrize(
    ("layout", "captions"),
    [("1T2T", "12"), ("T1T2", "12"), ("T2T", "-2"), ("TpT", "--"), ("1T2Tp", "12")],
)
def test_a_caption_goes_to_the_table_that_it_names(layout, captions):
    blocks = {"T": "a|b\n-|-\nx|y", "p": "Table 1 shows the fees.", "1": "**Table 1.** A", "2": "表2 B"}
    document = Document(markdown="\n\n".join(map(blocks.get, layout)), kind="text")
    found = [table.caption for table in TableFinder(PageText(document), grid.TableRoom()).find()]
    assert found == [{"1": "Table 1. A", "2": "表2 B"}.get(name) for name in captions]


def test_a_file_that_is_cut_gives_no_half_row():
    page = PageText(Document(markdown="a|b\n-|-\nx|1200\ny|12", kind="text"))
    (table,) = TableFinder(page, grid.TableRoom(), is_cut=True).find()
    assert (table.rows, table.truncated) == ([["x", "1200"]], True)


async def test_a_pdf_gives_its_table_with_its_asterisks(stack, site):
    rows = [("Berth", "Fee"), ("Dinghy", "2*3*4"), ("Yacht", "a|b"), ("Trawler", "45")]
    cells = "".join(
        text(72 + 150 * x, 640 - 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)
    )
    url = site.serve("/a.pdf", pdf(text(72, 680, "Table 1: Fees") + cells), content_type="application/pdf")
    (table,) = (await read(stack, url, tables=True)).tables
    assert (table.caption, [table.header, *table.rows]) == ("Table 1: Fees", list(map(list, rows)))


def test_a_header_that_stands_apart_from_its_scrolling_rows_joins_them():
    head, body = "<thead><tr><th>Port<th>Fee", "<tr><td>Leith<td>4<tr><td>Oban<td>5"
    (table,) = converted(page(f"<div><table>{head}</table></div><div><table>{body}</table></div>"))
    assert (table.header, len(table.rows)) == (["Port", "Fee"], 2)


def test_a_table_that_holds_a_table_gives_both():
    inner = "<table><tr><th>Part<th>Count<tr><td>Seal<td>2</table>"
    outer, held = converted(
        page(f"<table><tr><th>Item<th>Parts<tr><td>Pump<td>{inner}<tr><td>Oar<td>none</table>")
    )
    assert outer.rows == [["Pump", "Part Count\nSeal 2"], ["Oar", "none"]]
    assert held.rows == [["Seal", "2"]]


async def test_a_page_that_the_first_release_stored_is_read_again_for_its_tables(stack, site):
    url = site.serve("/fees", page(FEES))
    reading = Reading.of(Document(markdown="Old"), Snapshot(url=url), "trafilatura", Acceptance.ACCEPTED)
    old = Outcome(reading=reading.model_copy(update={"reader_version": 0}))
    await stack.extractor.reader.pages.put(parse_target(url), ReadOptions(), old)
    assert (await read(stack, url)).markdown == "Old"
    first, second = [await read(stack, url, tables=True) for _ in range(2)]
    assert (first.tables[0].caption, second.from_cache) == ("Fees 2024", True)


async def test_an_agent_can_page_through_a_long_table_or_ask_for_a_row(stack, site):
    rows = [[f"Boat {number}", str(number * 7)] for number in range(60)]
    url = site.serve("/a.csv", "\n".join(map(",".join, [["Name", "Fee"], *rows])), content_type="text/csv")
    async with client_of(stack) as client:

        async def call(**more):
            result = await client.call_tool(
                "web_extract", {"urls": [url], "tables": True, "max_tokens": 300, **more}
            )
            opening, names, *lines, closing = result.content[0].text.splitlines()
            assert json.loads(names) == {"header": ["Name", "Fee"], "rows": 60}
            return opening, list(map(json.loads, lines)), re.findall('cursor="(.+)"', closing)

        _, seen, cursors = await call()
        assert 0 < len(seen) < 60
        while cursors:
            _, more, cursors = await call(cursor=cursors[0])
            seen += more
        assert seen == rows
        assert rows[57] in (await call(query="boat 57"))[1]
        opening, again, _ = await call(cursor="rows-30-00000000")
        assert "has changed" in opening and again[0] == rows[0]


async def test_a_page_with_no_table_says_so(stack, site):
    source = await read(stack, site.serve("/a", article()), tables=True)
    assert (source.tables, source.warnings) == ([], ["No table was found."])
