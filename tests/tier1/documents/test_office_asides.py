"""Comments, text boxes, margins and symbols, which stand outside the plain text of an office file."""

import io
import struct
import zipfile

import olefile
import pytest

from tests.support.documents import archive, odt, pptx, rtf, xlsx
from tests.tier1.documents.test_office import FILES, read, saved
from webstack_tier1.documents.office.amendments import Amendments
from webstack_tier1.documents.office.binary import ppt_text
from webstack_tier1.documents.office.binary.compound import pack


def changed(body, edits=(), additions=None):
    """Each edit is a part, and what replaces what in it."""
    with zipfile.ZipFile(io.BytesIO(body)) as packed:
        parts = {name: packed.read(name) for name in packed.namelist()}
    for name, old, new in edits:
        assert old.encode() in parts[name]
        parts[name] = parts[name].replace(old.encode(), new.encode(), 1)
    return archive(parts | (additions or {}))


def relations(**targets):
    links = (f'<Relationship Id="{kind}" Type="/{kind}" Target="{name}"/>' for kind, name in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"


def streams(name):
    with olefile.OleFileIO(FILES / name) as file:
        return {path[0]: file.openstream(path).read() for path in file.listdir() if len(path) == 1}


def record(kind, data):
    return struct.pack("<HH", kind, len(data)) + data


def test_an_rtf_file_keeps_its_margins_and_comments():
    markdown = saved("letter.rtf").markdown
    assert markdown.startswith("Header: DRAFT\n\n")
    assert markdown.endswith("\n\nFooter: Footer words")
    assert "(Comment by Ada: Check this fee)" in markdown


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\ansicpg1251{\header\b \'c4\'e0\b0\par a_b\tab \{c\}}x", "Header: Да a_b {c}\n\nx"),
        (r"{\headerf First}{\headerl Left}{\footer Page 3}x", "x"),
        (
            r"\titlepg{\headerf First}{\footer\trowd\cellx9\intbl a\cell\row}x",
            "Header: First\n\nx\n\nFooter: a",
        ),
        (r"x{\*\annotation one\par two {\v secret}} y", "x (Comment: one two) y"),
    ],
    ids=["code page", "unused", "first page", "comment"],
)
def test_rtf_margins_read_as_they_are_shown(source, expected):
    assert read(rtf(source)).markdown == expected


def test_comments_and_text_boxes_follow_the_cells_of_an_xlsx_sheet():
    note = '<comment ref="{}" authorId="0"><text><r><t>Ada:</t></r><r><t>\n{}</t></r></text></comment>'.format
    box = (
        '<sp><nv><cNvPr hidden="{}"/></nv><txBody><p><t>Fees in</t></p><p><t>{}</t></p></txBody></sp>'.format
    )
    additions = {
        "xl/worksheets/_rels/sheet1.xml.rels": relations(
            comments="../notes.xml", threadedComment="../threads.xml", drawing="../boxes.xml"
        ),
        "xl/notes.xml": f"<a><author>Ada</author>{note('B1', 'A guess')}{note('A1', 'Upgrade')}</a>",
        "xl/threads.xml": '<a><threadedComment ref="A1"><text>Agreed</text></threadedComment></a>',
        "xl/boxes.xml": f"<a>{box(0, 'euros')}{box(1, 'secret')}</a>",
    }
    assert read(changed(xlsx("Fee"), additions=additions)).markdown.split("\n\n")[-3:] == [
        "Tides!B1 (Comment by Ada: A guess)",
        "Tides!A1 (Comment: Agreed)",
        "Text box on Tides: Fees in euros",
    ]


def test_comments_and_text_boxes_follow_the_cells_of_an_ods_sheet():
    note = "<office:annotation><dc:creator>Ada</dc:creator><text:p>A guess</text:p></office:annotation>"
    box = "<draw:frame><draw:text-box><text:p>In euros</text:p></draw:text-box></draw:frame>"
    edit = "content.xml", "<text:p>1.5<", f"{note}{box}<text:p>1.5<"
    markdown = read(changed((FILES / "fees.ods").read_bytes(), [edit])).markdown
    assert "| Leith | 1.5 |" in markdown
    assert markdown.endswith("\n\nFees!B2 (Comment by Ada: A guess)\n\nText box on Fees: In euros")


def test_comments_and_text_boxes_follow_the_cells_of_an_xls_sheet():
    def shape(kind, key, *parts):
        head = record(0x5D, struct.pack("<4H", 0x15, 18, kind, key))
        return (
            head + record(0x1B6, struct.pack("<10xH6x", 7)) + b"".join(record(0x3C, part) for part in parts)
        )

    book = streams("ledger.xls")["Workbook"]
    end = book.rindex(record(0xA, b""))
    drawn = shape(0x19, 1, b"\0A gu", b"\1e\0s\0s\0") + shape(6, 2, b"\0In euro") + shape(7, 3, b"\0Button!")
    note = record(0x1C, struct.pack("<5H", 1, 1, 0, 1, 3) + b"\0Ada\0")
    box, comment = read(pack({"Workbook": book[:end] + drawn + note + book[end:]})).markdown.split("\n\n")[
        -2:
    ]
    assert box.endswith(": In euro")
    assert comment.endswith("!B2 (Comment by Ada: A guess)")


def test_a_name_that_xlrd_cannot_work_out_does_no_harm():
    book = streams("ledger.xls")["Workbook"]
    at = book.index(struct.pack("<HH", 0x5C, 112))  # Who saved it.
    name = record(0x18, (struct.pack("<3xBH8x", 1, 9) + b"\0x\x2d").ljust(112, b"\0"))
    document = read(pack({"Workbook": book[:at] + name + book[at + len(name) :]}))
    assert (document.markdown, document.warnings) == (saved("ledger.xls").markdown, [])


def test_a_slide_keeps_its_comments_and_symbols():
    run = '<a:r><a:rPr><a:sym typeface="{}"/></a:rPr><a:t>{}</a:t></a:r>'.format
    runs = run("Symbol", " \uf06dg ") + run("Wingdings", "\uf0e0 go")
    additions = {
        "ppt/slides/_rels/slide1.xml.rels": relations(comments="../notes.xml"),
        "ppt/notes.xml": "<a><cm><text>Too much</text></cm></a>",
    }
    body = changed(pptx("5"), [("ppt/slides/slide1.xml", "</a:p>", f"{runs}</a:p>")], additions)
    assert read(body).markdown.endswith("\n\n5 μg → go\n\n(Comment: Too much)")


def test_a_cell_keeps_its_symbols():
    runs = '<r><t>5 </t></r><r><rPr><rFont val="Symbol"/></rPr><t>m&lt;</t></r><r><t> g</t></r>'
    assert "| 5 μ< g |" in read(changed(xlsx("x"), [("xl/worksheets/sheet1.xml", "<t>x</t>", runs)])).markdown


def test_an_old_slides_bold_text_runs_on_through_its_symbols_and_exponents():
    def record_of(kind, data):
        return ppt_text.Record(kind, 0, memoryview(data))

    runs = [
        struct.pack("<IIH", 2, 1, 1),
        struct.pack("<IIHH", 1, 1 | 1 << 23, 1, 4),
        struct.pack("<IIH", 1, 1, 1),
        struct.pack("<IIHH", 2, 1 | 1 << 19, 1, 30),
    ]
    records = [
        record_of(ppt_text.TEXT_HEADER, b"\4"),
        record_of(0xFA0, "5 \uf06dm2".encode("utf-16-le")),
        record_of(0xFA1, struct.pack("<IHI", 6, 0, 0) + b"".join(runs)),
    ]
    (paragraph,) = ppt_text.read_paragraphs(records, {}, {4: "Symbol"}, with_emphasis=True)
    assert Amendments().resolve(paragraph.markdown) == "**5 μm^2**"


def test_a_table_within_a_shape_is_kept():
    names = 'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:loext="urn:libreoffice"'
    row = "<loext:table-row><loext:table-cell><text:p>Leith</text:p></loext:table-cell></loext:table-row>"
    shape = f"<draw:rect {names}><text:p>Ports</text:p><loext:table>{row}</loext:table></draw:rect>"
    assert "| Leith |" in read(odt(shape)).markdown
