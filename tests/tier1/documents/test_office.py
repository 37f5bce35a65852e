import string
import struct
from pathlib import Path

import olefile
import pytest

from tests.support.documents import archive, docx, epub, odt, pptx, rtf, workbook, xlsx
from webstack_common.failures import Reason
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.convert import convert
from webstack_tier1.documents import limits, office
from webstack_tier1.documents.office.binary.compound import pack

FILES = Path(__file__).parent / "files"


def read(body):
    snapshot = Snapshot(url="https://example.com/get", content_type="application/octet-stream", body=body)
    return convert(snapshot, ConvertOptions())


@pytest.mark.parametrize("make", [docx, xlsx, pptx, odt, epub, rtf])
def test_each_format_is_found_by_its_bytes(make):
    document = read(make("High water at noon"))
    assert document.kind == "office"
    assert "High water at noon" in document.markdown
    if make is not rtf:
        assert (document.title, document.author) == ("Tide tables", "Harbour Office")


def test_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(office, "MAX_UNPACKED_BYTES", 100_000)
    assert read(docx("a" * 100_000)).reason is Reason.TOO_LARGE


def test_text_past_the_limit_is_marked_as_cut(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARS", 10)
    document = read(docx("High water at noon"))
    assert (document.markdown, document.cut) == ("High water", True)


@pytest.mark.parametrize("body", [docx("High water")[:-40], docx("")], ids=["cut", "empty"])
def test_file_without_text_is_never_a_success(body):
    assert read(body).reason is Reason.PARSE_FAILED


@pytest.mark.parametrize("name", ["notes.txt", "word/notes.txt"])
def test_other_archives_are_unsupported(name):
    assert read(archive({name: "High water"})).reason is Reason.UNSUPPORTED_CONTENT_TYPE


def saved(name):
    return read((FILES / name).read_bytes())


@pytest.mark.parametrize("name", ["letter.docx", "letter.odt", "letter.rtf", "letter.doc", "letter.pdf"])
def test_raised_text_is_marked_and_hidden_text_left_out(name):
    assert "\n\nAbout 10^6 cells, 10^-3 H2O ~~old~~\n\n" in saved(name).markdown


@pytest.mark.parametrize("name", ["letter.docx", "letter.odt", "letter.rtf", "letter.doc"])
def test_a_deletion_is_not_current_text(name):
    assert "gone" not in saved(name).markdown


@pytest.mark.parametrize("name", ["letter.docx", "letter.odt", "letter.doc"])
def test_headers_comments_and_boxes_are_kept(name):
    document = saved(name)
    assert document.markdown.startswith("Header: DRAFT\n\n# Tides\n\n")
    assert document.markdown.endswith("\n\nFooter: Footer words")
    assert "(Comment by Ada: Check this fee)" in document.markdown
    assert "☒ modern\n\n☒ legacy\n\n☐ modern\n\n☐ legacy" in document.markdown
    assert document.title == "Tides"


@pytest.mark.parametrize("name", ["letter.docx", "letter.pdf"])
def test_monospaced_paragraphs_are_code(name):
    assert "```\ndef f(a_b):\n    return a_b * 2  # <x>\n\nf(1)\n```" in saved(name).markdown


def test_monospaced_words_are_code_and_a_symbol_font_has_boxes():
    assert "Call `f(x)` now" in saved("letter.docx").markdown
    assert "☒ sym" in saved("letter.docx").markdown


@pytest.mark.parametrize("name", ["guide.docx", "guide.doc", "guide.odt", "guide.rtf"])
def test_symbols_styles_and_chosen_entries_read_as_they_are_shown(name):
    markdown = saved(name).markdown
    assert "**Count 10^6** per ml 😀 and 5 μg, at most ≤ 7. ~~twice~~\n\nArea m^2\n\n" in markdown
    assert "Port: Oban\n\n1. One\n2. Two" in markdown
    assert "| A | 1.5 | m^3 |" in markdown
    assert "shifted 10^9" in markdown


@pytest.mark.parametrize("name", ["guide.docx", "guide.doc", "guide.odt"])
def test_a_text_box_follows_its_paragraph(name):
    document = saved(name)
    assert "\n\nAnchor\n\nBoxed warning: 20 mg\n\n" in document.markdown
    assert (document.title, document.warnings) == ("Dosing guide é", [])


def test_notes_and_links_keep_their_places_in_an_old_document():
    assert saved("notes.doc").markdown.split("\n\n") == [
        "Some 10^12 fish[^1] swim[^2] in [the bay](https://example.com/bay)[^3].[^3](https://example.com/3)",
        "[^1]: In 4 km^2.",
        "[^2]: At night.",
        r"[^3]: \* Not the port.",
    ]


def test_an_old_file_with_damaged_formatting_gives_its_text_and_says_so():
    file = olefile.OleFileIO(FILES / "letter.doc")
    main, table = (file.openstream(name).read() for name in ("WordDocument", "1Table"))
    at = sum(struct.unpack_from("<II", main, 0xFA)) - 4  # The number of the last page of runs.
    document = read(pack({"WordDocument": main, "1Table": table[:at] + b"\xff\xff" + table[at + 2 :]}))
    assert "Fee is 40 euros" in document.markdown
    assert document.cut
    assert "is damaged" in document.warnings[0]


def test_a_word_95_file_is_not_called_damaged():
    body = pack({"WordDocument": struct.pack("<HH", 0xA5DC, 104)})
    assert read(body).reason is Reason.UNSUPPORTED_CONTENT_TYPE


def test_a_summary_that_claims_an_endless_list_still_gives_its_title():
    file = olefile.OleFileIO(FILES / "letter.doc")
    streams = {name: file.openstream(name).read() for name in ("WordDocument", "1Table")}
    section = struct.pack("<10I", 0, 2, 4, 24, 2, 32, 0x1002, 0xFFFFFFFF, 30, 5) + b"Fees\0"
    summary = struct.pack("<44xI", 48) + section
    assert read(pack(streams | {"\x05SummaryInformation": summary})).title == "Fees"


def test_an_rtf_file_that_ends_early_says_so():
    body = rtf(r"\{ {\b High\\} water at noon")
    assert (read(body).warnings, read(body[:-10]).warnings) == ([], [limits.ENDS_EARLY])


@pytest.mark.parametrize("name", ["deck.ppt", "deck.odp"])
def test_a_slide_keeps_its_table_links_and_notes_but_no_hidden_shape(name):
    document = saved(name)
    assert "- See [the site](https://example.com/a_b?x=1)\n\n> Speak slowly\n\n<!--" in document.markdown
    assert "| Leith |  | 2.5 |\n| Oban | 3 | 4 |\n\n<!-- slide 3 -->" in document.markdown
    assert document.title == "Results *2024*"


def test_a_chart_gives_its_figures_or_is_named():
    assert saved("deck.odp").markdown.endswith("| N | 0.255 |\n| S | 0.745 |")
    assert saved("deck.ppt").warnings == ["Embedded objects, such as charts, were not read: slide 3."]


@pytest.mark.parametrize("name", ["ledger.xlsx", "ledger.xls", "ledger.ods"])
def test_cells_keep_their_formats_marks_and_links(name):
    markdown = saved(name).markdown
    assert "| pct | 12.3% |\n| eur | -1,234.50 € |\n| acct | $(1,234.50) |\n| zip | 01234 |" in markdown
    assert "| rich | 10^6 and ~~old~~ |\n| struck | ~~2024-05-06~~ |" in markdown
    assert "| link | [Report](https://example.com/r) |" in markdown


@pytest.mark.parametrize("name", ["fees.xls", "fees.ods"])
def test_other_workbooks_too_keep_filtered_rows_and_leave_hidden_columns_out(name):
    document = saved(name)
    rows = "| Leith | 1.5 | 2024-01-02 |\n| Oban | 2 |  |\n| ~~Wick~~ | ~~300.00%~~ |  |"
    assert rows in document.markdown
    assert "Hidden columns were left out: Fees!C." in document.warnings


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"a {\v b}c \v d\v0 e", "a c e"),
        (r"10\super 6\nosupersub  m\up6 2\up0  and \super 1\plain .", "10^6 m^2 and ^1."),
        (r"\uc1 x{\super \u8722?3} {\v \'e4\u228?}y", "x^−3 y"),
        (r"{\fonttbl{\f0 Arial;}{\f3\fcharset2 Symbol;}}5 {\f3 m}g {\f3\'b1\u-3933?}1", "5 μg ±≤1"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f3\fs24}}g', "5 μg"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt }} a", "☒ a"),
        (r"{\v secret {\b bold}\par}shown", "shown"),
    ],
)
def test_rtf_states_end_where_the_format_says(source, expected):
    assert read(rtf(source)).markdown == expected


def test_a_superscript_in_a_book():
    assert read(epub("10<sup>6</sup> cells")).markdown.endswith("10^6 cells")


@pytest.mark.parametrize("name", ["talk.pptx", "talk.odp", "talk.ppt"])
def test_slides_have_markers_and_hidden_ones_are_named(name):
    document = saved(name)
    third = document.markdown[document.anchors["page=3"] : document.anchors["page=4"]]
    assert third == "<!-- slide 3 -->\n\n- Body 3 10^6\n\n"
    assert document.markdown.startswith("<!-- slide 1 -->\n\n## Title 1")
    assert "Body 2" not in document.markdown
    assert document.warnings == ["Hidden slides were left out: 2."]


def test_a_workbook_keeps_filtered_rows_and_formulas_and_marks_struck_cells():
    document = saved("fees.xlsx")
    rows = "| Oban | 2 |  |\n| ~~Wick~~ | ~~300.00%~~ |  |\n| Sum | =SUM(B2:B4) |  |"
    assert (
        f"| Port | Fee | Day |\n| --- | --- | --- |\n| Leith | 1.5 | 2024-01-02 |\n{rows}"
        in document.markdown
    )
    assert document.warnings == [
        "Hidden sheets were left out: Secret.",
        "Hidden columns were left out: Fees!C.",
    ]


@pytest.mark.parametrize("name", ["fees.xlsx", "fees.ods", "fees.xls"])
def test_a_hidden_sheet_is_named_and_not_read(name):
    document = saved(name)
    assert "hush" not in document.markdown
    assert "Hidden sheets were left out: Secret." in document.warnings


def test_a_filled_down_formula_names_its_source_and_an_empty_result_stays_empty():
    rows = (
        '<row r="1"><c r="A1"><f t="shared" ref="A1:A2" si="0">B1+1</f></c><c r="B1"><v>1</v></c></row>'
        '<row r="2"><c r="A2"><f t="shared" si="0"/></c><c r="B2" t="str"><f>""</f><v></v></c></row>'
    )
    assert read(workbook(rows)).markdown.endswith(
        "| =B1+1 | 1 |\n| --- | --- |\n| =B1+1, filled from A1 |  |"
    )


def numbered_rows(count, columns="ABC"):
    """Some rows lack their first or last cell."""

    def cells(row):
        used = columns[1:] if 20 < row < 60 else columns[:-1] if row > 80 else columns
        return "".join(f'<c r="{column}{row}"><v>{row}</v></c>' for column in used)

    return "".join(f'<row r="{row}">{cells(row)}</row>' for row in range(1, count + 1))


def test_a_sheet_reads_the_same_in_pieces(monkeypatch):
    body = workbook(numbered_rows(120))
    whole = read(body).markdown
    monkeypatch.setattr(office.xlsx, "_PIECE_BYTES", 900)
    assert read(body).markdown == f"## Tides\n\n{whole}"


def test_the_limit_on_cells_is_named(monkeypatch):
    monkeypatch.setattr(office.xlsx, "_PIECE_BYTES", 900)
    monkeypatch.setattr(office.xlsx, "MAX_CELLS", 100)
    document = read(workbook(numbered_rows(120)))
    assert document.cut
    assert document.warnings == ["Reading stopped in sheet Tides, at the limit of 100 cells."]


@pytest.mark.slow
def test_a_workbook_of_forty_thousand_rows_is_read():
    document = read(workbook(numbered_rows(40_000, string.ascii_uppercase)))
    assert document.markdown.endswith("| 40000 " * 25 + "|  |")
    assert (document.markdown.count("\n| "), document.cut) == (40_002, False)
