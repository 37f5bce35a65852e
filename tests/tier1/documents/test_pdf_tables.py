"""Tables without rules, however they are drawn."""

import pytest

from tests.support.documents import lines, pdf, text
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.documents.marks import pipe_table
from webstack_tier1.documents.pdf import convert_pdf, pages

STATEMENT = [
    ["Date", "Details", "Out", "In", "Balance"],
    ["1 Mar", "Harbour shop", "20.00", "", "880.00"],
    ["9 Mar", "Salary", "", "1,000.00", "1,880.00"],
    ["12 Mar", "Rent", "600.00", "", "1,280.00"],
]


def body_of(page):
    document = convert_pdf(Snapshot(url="https://example.com/a.pdf", body=pdf(page)), ConvertOptions())
    return document.markdown.removeprefix("<!-- page 1 -->\n\n")


def by_column(rows, header="plain"):
    return "".join(
        text(72 + 100 * x, 700 - 16 * y, cell, font="plain" if y else header)
        for x, column in enumerate(zip(*rows, strict=True))
        for y, cell in enumerate(column)
    )


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        ([["Berth", "Fee"], ["Dinghy", "12"], ["Yacht", "30"], ["Trawler", "4"]], "plain"),
        ([["Net", "VAT", "Total"], ["100.00", "20.00", "120.00"]], "bold"),
        ([["Name", "Role", "Port"], ["Ada", "Pilot", "Leith"], ["Bo", "Clerk", "Oban"]], "bold"),
        ([["Customer:", "Ada Quill"], ["Port:", "Leith"], ["Terms:", "Cash"]], "plain"),
        (STATEMENT, "bold"),
    ],
    ids=["figures", "one row", "names", "labels", "blanks"],
)
def test_a_table_that_is_drawn_column_by_column_reads_in_rows(rows, header):
    assert body_of(by_column(rows, header)) == pipe_table(rows[0], rows[1:])


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (["Ayr", "Buckie", "Dundee", "Leith"], ["Oban", "Perth", "Troon", "Wick"]),
        (["anchor, 3", "berth, 12", "buoy, 7", "cleat, 9"], ["keel, 4", "mast, 2", "oar, 8", "sail, 1"]),
        (
            ["Ada Quill", "22 High Street", "Oban PA34 4BG"],
            ["Harbour Office", "1 Quay Road", "Leith EH6 6QQ"],
        ),
        (["Ada Quill", "Harbour Office"], ["Version 2.5", "2020/10/05"]),
    ],
    ids=["list", "index", "addresses", "author and date"],
)
def test_columns_that_are_only_level_are_read_one_after_the_other(left, right):
    assert body_of(lines(72, 700, left) + lines(300, 700, right)).split() == " ".join(left + right).split()


def test_tight_columns_with_blanks_keep_each_figure_under_its_name(monkeypatch):
    monkeypatch.setattr(pages, "find_regions", lambda *_: {})
    places = [72, 130, 207, 270, 323]
    page = "".join(
        text(x, 700 - 16 * y, cell)
        for y, row in enumerate(STATEMENT)
        for x, cell in zip(places, row, strict=True)
    )
    assert body_of(page) == pipe_table(STATEMENT[0], STATEMENT[1:])


def test_a_header_with_no_rule_under_it_is_not_joined_to_the_first_row():
    rows = [
        ["Berth", "Day", "Week"],
        *([name, "12.50", "70.00"] for name in ("Dinghy", "Yacht", "Tug", "Ferry", "Barge")),
    ]
    cells = "".join(
        text(72 + 150 * x, 700 - 26 * y, cell, font="plain" if y else "bold")
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    rules = "".join(f"66 {692 - 26 * y} 400 0.7 re f " for y in range(1, len(rows)))
    assert body_of(cells + rules) == pipe_table(rows[0], rows[1:])


def test_a_listing_with_numbered_lines_is_code():
    code = [(0, "def fee(days):"), (4, "total = 12 * days"), (0, ""), (4, "return total")]
    page = "".join(
        text(72, 700 - 14 * y, str(1001 + y), size=7) + text(102 + 6 * indent, 700 - 14 * y, line, 10, "mono")
        for y, (indent, line) in enumerate(code)
    )
    assert (
        body_of(page)
        == "```\n1001  def fee(days):\n1002      total = 12 * days\n1003\n1004      return total\n```"
    )


def test_the_dots_of_a_table_of_contents_are_no_columns(monkeypatch):
    monkeypatch.setattr(pages, "find_regions", lambda *_: {})
    page = "".join(
        text(72, 700 - 14 * y, title)
        + "".join(text(x, 700 - 14 * y, ".") for x in range(150, 230, 10))
        + text(260, 700 - 14 * y, str(y + 3))
        for y, title in enumerate(["Berths", "Fees", "Tides"])
    )
    assert body_of(page) == "Berths … 3\nFees … 4\nTides … 5"
