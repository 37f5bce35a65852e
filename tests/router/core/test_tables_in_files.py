"""Tables that a file merges, titles or breaks across pages."""

from pathlib import Path

import pytest

from tests.support.documents import pdf, text, workbook
from tests.support.stack import read
from webstack.digest.excerpt import PageText
from webstack.digest.tables.finder import TableFinder
from webstack.digest.tables.grid import TableRoom
from webstack_common.wire import ConvertOptions, Document, Snapshot
from webstack_tier1.convert import convert
from webstack_tier1.documents.office import xlsx

HEAD = "| Boat | Port | Fee |\n| --- | --- | --- |\n"
FIRST = f"{HEAD}| Ada | Leith | 1.50 |\n| Bo | Oban | 2.50 |"
REPEATED = f"{HEAD}| Cy | Wick | 3.50 |"
BARE = "| Cy | Wick | 3.50 |\n| --- | --- | --- |"


def tables_of(document, fragment=None):
    return TableFinder(PageText(document, fragment), TableRoom()).find()


def of_sheet(rows, merges=""):
    def cell(value, place):
        if isinstance(value, int):
            return f'<c r="{place}"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>' if value else ""

    xml = "".join(
        f'<row r="{y}">' + "".join(map(cell, row, [f"{x}{y}" for x in "ABC"])) + "</row>"
        for y, row in enumerate(rows, 1)
    )
    ranges = "".join(f'<mergeCell ref="{each}"/>' for each in merges.split())
    body = workbook(f"{xml}</sheetData><mergeCells>{ranges}</mergeCells><sheetData>")
    (table,) = tables_of(convert(Snapshot(url="http://shore.test/a.xlsx", body=body), ConvertOptions()))
    return table.caption, table.header, table.rows


@pytest.mark.parametrize("piece_bytes", [xlsx._PIECE_BYTES, 600, 1], ids=["small", "large", "row by row"])
def test_merged_cells_are_repeated_and_an_empty_one_stays_empty(monkeypatch, piece_bytes):
    monkeypatch.setattr(xlsx, "_PIECE_BYTES", piece_bytes)
    rows = [
        ["Fees"],
        [],
        ["Berth", "Price"],
        ["", "Day", "Week"],
        ["North", 1, 9],
        ["", 2, 8],
        ["South", "", 7],
    ]
    assert of_sheet(rows, "A1:C1 A3:A4 B3:C3 A5:A6") == (
        "Fees",
        ["Berth", "Price Day", "Price Week"],
        [["North", "1", "9"], ["North", "2", "8"], ["South", "", "7"]],
    )


def test_a_sheet_with_no_names_keeps_every_row():
    assert of_sheet([["North", 1, 9], ["", 2, 8]], "A1:A2") == (
        None,
        [],
        [["North", "1", "9"], ["North", "2", "8"]],
    )


@pytest.mark.parametrize("name", ["merged.xls", "merged.ods"])
def test_a_merge_over_a_hidden_column_covers_only_what_is_shown(name):
    body = (Path(__file__).parents[2] / "tier1/documents/files" / name).read_bytes()
    (table,) = tables_of(convert(Snapshot(url="http://shore.test/a", body=body), ConvertOptions()))
    assert [table.header, *table.rows] == [
        ["Share", "Price Day", "Price Week", "Note"],
        ["50%", "1", "9", ""],
        ["50%", "2", "8", "new"],
    ]


def test_a_merge_in_word_processing_is_repeated():
    def row(merge, *cells):
        edges = rf"\trowd{merge}\cellx1000\cellx2000"
        return edges + "".join(rf"\intbl {cell}\cell" for cell in cells) + r"\row"

    body = r"{\rtf1" + row("", "Berth", "Fee") + row(r"\clvmgf", "North", 1) + row(r"\clvmrg", "", 2) + "}"
    (table,) = tables_of(
        convert(Snapshot(url="http://shore.test/a.rtf", body=body.encode()), ConvertOptions())
    )
    assert table.rows == [["North", "1"], ["North", "2"]]


@pytest.mark.parametrize(
    ("first", "second", "counts"),
    [
        (FIRST, REPEATED, [3]),
        (FIRST, BARE, [3]),
        (f"{FIRST}\n\n1", f"{REPEATED}\n\n2", [3]),
        (f"# Harbour\n\n{FIRST}\n\nReport - 7", f"Harbour\n\n{BARE}\n\nReport - 8", [3]),
        (f"Table 1: Fees\n\n{FIRST}\n\nContinued on next page", f"Table 1 (continued)\n\n{REPEATED}", [3]),
        (f"Table 1\n\n{FIRST}", f"Table 2\n\n{REPEATED}", [2, 1]),
        (f"## Region 1\n\n{FIRST}", f"## Region 2\n\n{REPEATED}", [2, 1]),
        (f"## 2023\n\n{FIRST}", f"## 2024\n\n{REPEATED}", [2, 1]),
        (f"2023\n\n{FIRST}", f"2024\n\n{REPEATED}", [2, 1]),
        (f"{FIRST}\n\nThose were last year's.", REPEATED, [2, 1]),
        (FIRST, REPEATED.replace("Fee", "Length"), [2, 1]),
        (FIRST, "| Cy | 3.50 |\n| --- | --- |", [2, 1]),
    ],
)
def test_a_table_goes_on_past_a_page_break_only_if_nothing_else_parts_it(first, second, counts):
    markdown = f"<!-- page 1 -->\n\n{first}\n\n<!-- page 2 -->\n\n{second}"
    assert [len(table.rows) for table in tables_of(Document(markdown=markdown, kind="pdf"))] == counts


def test_a_link_in_a_pdfs_cell_leaves_its_text_and_a_formula_stays_whole():
    markdown = (
        FIRST
        + r"""
| New![Cy \[2\]](https://shore.test/a%28b%29) | a[i](x) | [mail](mailto:cy@shore.test) |"""
    )
    (table,) = tables_of(Document(markdown=markdown, kind="pdf"))
    assert table.rows[-1] == ["New!Cy [2]", "a[i](x)", "mail"]


def test_pages_that_do_not_follow_each_other_are_not_joined():
    markdown = f"<!-- page 1 -->\n\n{FIRST}\n\n<!-- page 9 -->\n\n{REPEATED}"
    assert len(tables_of(Document(markdown=markdown, kind="pdf"))) == 2


async def test_a_pdf_gives_one_table_and_a_later_page_gives_no_row_as_its_header(stack, site):
    rows = [["Boat", "Port", "Fee"], *([f"Boat {n}", "Leith", f"{n}.50"] for n in range(9))]
    pages = (
        "".join(
            text(72 + 150 * x, 640 - 16 * y, cell) for y, row in enumerate(part) for x, cell in enumerate(row)
        )
        for part in (rows[:5], rows[5:])
    )
    url = site.serve("/a.pdf", pdf(*pages), content_type="application/pdf")
    (whole,), (part,) = [(await read(stack, each, tables=True)).tables for each in (url, f"{url}#page=2")]
    assert ([whole.header, *whole.rows], part.header, part.rows) == (rows, [], rows[5:])


async def test_a_csv_file_with_a_long_cell_is_still_a_table(stack, site):
    url = site.serve("/a.csv", f"name,at,95%\n{'x' * 200_000},a,2.5\n", content_type="text/csv")
    (table,) = (await read(stack, url, tables=True)).tables
    assert (table.header, table.rows) == (["name", "at", "95%"], [["x" * 200_000, "a", "2.5"]])
