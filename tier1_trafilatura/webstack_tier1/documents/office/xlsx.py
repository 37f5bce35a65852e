"""What anydoc misses in a workbook: filtered rows, bare formulas, struck cells, links and long sheets.

A sheet's XML may be a hundred megabytes, so it is amended by pattern and never held as a tree.
"""

import re
from collections.abc import Iterator
from copy import deepcopy
from html import escape, unescape
from itertools import groupby

from webstack_tier1.documents.office.amendments import (
    END_STRIKE,
    STRIKE,
    Amendments,
    Convert,
    marked,
)
from webstack_tier1.documents.office.columns import HiddenColumns, column_of
from webstack_tier1.documents.office.merges import span_mark
from webstack_tier1.documents.office.package import Element, Package, attribute, relation_id, relations_name
from webstack_tier1.documents.office.xlsx_asides import read_asides
from webstack_tier1.documents.symbols import spelt_out

MAX_CELLS = 2_000_000
"""About ten million characters, and over a gigabyte in anydoc."""
_PIECE_BYTES = 4 * 1024 * 1024
"""anydoc refuses a part with two million nodes, and takes thirty times a part's size in memory."""
_TRIAL_CELLS = 100_000
_SEAM = "\ufdd6"

_PREFIX = re.compile(r"<(\w+):(?:worksheet|sst)\b")
_HIDDEN_ROW = re.compile(r"""(<row\b[^<>]*?)\shidden=["'](?:1|true)["']""")
_COLUMNS = re.compile(r"<col\s[^<>]*>")
_LINK = re.compile(r"<hyperlink\s[^<>]*>")
_MERGE = re.compile(r"""<mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})["']""")
_CELL = re.compile(
    r"""<c\b(?P<attributes>(?:\s++(?>r=["'](?P<name>\w+)["']|s=["'](?P<style>\d+)["']|[^\s<>/]+))*)\s*>"""
    r"(?:[^<]++|<(?!/?c[\s>]))*+</c>"
)
_ATTRIBUTE = re.compile(r"""(\w+)=["']([^"']*)["']""")
_NO_VALUE = re.compile(r"<c\b([^<>]*)><f\b([^<>]*?)(?:/>|>([^<]*)</f>)(<v\s*/>|<v></v>)?</c>")
_SHARED_FORMULA = re.compile(r"<f\b([^<>]*\bref=[^<>]*)>([^<]+)</f>")
_RUN = re.compile(r"(<r>\s*<rPr>((?:\s*<[^<>]*/>)*+)\s*</rPr>\s*<t\b[^<>]*>)([^<]*)")
_STRIKE = re.compile(r"""<strike(?!\s+val=["'](?:0|false))""")
_FONT = re.compile(r"""<rFont\s+val=["'](Symbol|Wingdings[ 2]*)["']""")
_PLACE = re.compile(r"""\sr=["'][^"']*["']""")
_ROW_NUMBER = re.compile(r"""<row\b[^<>]*?\sr=["'](\d+)""")
_COLUMN_NAME = re.compile(r"""<c\b[^<>]*?\sr=["']([A-Z]{1,3})""")
_SEAM_ROW = rf"\n(?:\|(?: {_SEAM} \||  \|)*)?\| {_SEAM} \|.*"
_JOINT = re.compile(rf"{_SEAM_ROW}(?:\n+## {_SEAM}\d+\n+?(?:\n[| ]+|(\n.+))\n[| :-]+)?")


def amend_xlsx(package: Package, main: str, amendments: Amendments, convert: Convert) -> None:
    workbook, relations = package.tree(main), package.relations(main)
    if strings := package.related(main, "sharedStrings"):
        package.write(strings, _mark_runs(_text_of(package, strings)).encode())
    sheets, hidden, columns = {}, [], []
    for entry in workbook.iter("{*}sheet"):
        kind, part = relations.get(relation_id(entry), ("", ""))
        if entry.get("state", "visible") != "visible":
            hidden.append(entry.get("name", ""))
        elif kind == "worksheet":
            xml = _text_of(package, part)
            name, collapsed = entry.get("name", ""), _hidden_columns(xml)
            columns += collapsed.names(name)
            read_asides(package, main, part, name, collapsed, amendments)
            sheets[part] = _show_formulas(_mark_runs(_HIDDEN_ROW.sub(r"\1", xml)))
    amendments.name_left_out("sheets", hidden)
    amendments.name_left_out("columns", columns)
    _mark_cells(package, main, sheets, amendments, convert)
    _write_in_pieces(package, main, sheets, amendments)


def join_pieces(markdown: str) -> str:
    """Of the sheets that were too long to convert whole."""
    if _SEAM not in markdown:
        return markdown
    return _JOINT.sub(lambda joint: joint[1] or "", markdown)


def _text_of(package: Package, part: str) -> str:
    """With its elements in the default namespace, as nearly all programs write them."""
    data = package.read(part)
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    xml = data.decode("utf-16").partition("?>")[2] if is_wide else data.decode(errors="replace")
    if prefix := _PREFIX.search(xml, 0, 1000):
        xml = re.sub(rf"(</?){prefix[1]}:", r"\1", xml).replace(f"xmlns:{prefix[1]}=", "xmlns=", 1)
    return xml


def _attributes(tag: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(tag))


def _hidden_columns(xml: str) -> HiddenColumns:
    ranges = []
    for column in map(_attributes, _COLUMNS.findall(xml, 0, xml.find("<sheetData"))):
        ends = [column.get(name, "") for name in ("min", "max")]
        if column.get("hidden") in ("1", "true") and all(end.isdecimal() and len(end) < 6 for end in ends):
            ranges.append((int(ends[0]) - 1, int(ends[1]) - 1))
    return HiddenColumns(ranges)


def _links(package: Package, part: str, xml: str) -> dict[str, str]:
    """By the name of the first cell that each covers."""
    links = [_attributes(tag) for tag in _LINK.findall(xml, max(xml.rfind("</sheetData>"), 0))]
    relations = package.tree(relations_name(part)) if links else ()
    urls = {each.get("Id"): each.get("Target", "") for each in relations}
    return {
        each.get("ref", "").partition(":")[0]: "#".join(
            filter(None, [url, unescape(each.get("location", ""))])
        )
        for each in links
        if (url := urls.get(each.get("id", "")))
    }


def _spans(xml: str) -> dict[str, str]:
    hidden = _hidden_columns(xml)
    return {
        left + top: span_mark(
            int(bottom) + 1 - int(top), hidden.count_shown(column_of(left), column_of(right))
        )
        for left, top, right, bottom in _MERGE.findall(xml)
        if int(top) <= int(bottom) and column_of(left) <= column_of(right)
    }


def _mark_runs(xml: str) -> str:
    def shown(run: re.Match[str]) -> str:
        font = _FONT.search(run[2])
        text = escape(spelt_out(font[1], unescape(run[3])), quote=False) if font else run[3]
        return run[1] + marked(
            text, is_raised="superscript" in run[2], is_struck=bool(_STRIKE.search(run[2]))
        )

    return _RUN.sub(shown, xml) if "<rPr>" in xml else xml


def _text_cell(attributes: str, xml_text: str) -> str:
    place = _PLACE.search(attributes)
    return f'<c{place[0] if place else ""} t="inlineStr"><is><t>{xml_text}</t></is></c>'


def _show_formulas(xml: str) -> str:
    """A program that writes a workbook seldom works out its formulas."""
    if "<f" not in xml:
        return xml
    shared = {
        found.get("si"): f"{text}, filled from {found.get('ref', '').partition(':')[0]}"
        for attributes, text in _SHARED_FORMULA.findall(xml)
        if (found := _attributes(attributes))
    }

    def shown(cell: re.Match[str]) -> str:
        formula = cell[3] or shared.get(_attributes(cell[2]).get("si"))
        is_empty_text = cell[4] and _attributes(cell[1]).get("t") == "str"
        return _text_cell(cell[1], f"={formula}") if formula and not is_empty_text else cell[0]

    return _NO_VALUE.sub(shown, xml)


def _struck_formats(styles: Element) -> set[str]:
    fonts = {
        str(index)
        for index, font in enumerate(styles.iterfind("{*}fonts/{*}font"))
        if (strike := font.find("{*}strike")) is not None and attribute(strike, "val") not in ("0", "false")
    }
    formats = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index) for index, each in formats if each.get("fontId") in fonts}


def _mark_cells(
    package: Package, main: str, sheets: dict[str, str], amendments: Amendments, convert: Convert
) -> None:
    """Those that are struck or linked, and in a large workbook the merged ones."""
    struck = _struck_formats(package.tree(package.related(main, "styles")))
    is_large = sum(map(len, sheets.values())) > _PIECE_BYTES
    found = []
    for part, xml in sheets.items():
        links, spans = _links(package, part, xml), _spans(xml) if is_large else {}
        for cell in _CELL.finditer(xml) if struck or links or spans else ():
            if cell["style"] in struck or cell["name"] in links or cell["name"] in spans:
                found.append((part, cell, links.get(cell["name"], ""), spans.get(cell["name"], "")))
    texts = _as_shown(package, sheets, [cell[0] for _, cell, _, _ in found], convert)
    for part, cells in groupby(zip(found, texts, strict=True), key=lambda each: each[0][0]):
        xml, pieces, end = sheets[part], [], 0
        for (_, cell, url, span), text in cells:
            if cell["style"] in struck:
                text = marked(text.replace(STRIKE, "").replace(END_STRIKE, ""), is_struck=True)
            if text:
                # It is Markdown by now, and must not be escaped again.
                held = amendments.hold(amendments.resolve(amendments.linked(text, url)))
                pieces += [xml[end : cell.start()], _text_cell(cell["attributes"], held + span)]
                end = cell.end()
        sheets[part] = "".join([*pieces, xml[end:]])


def _as_shown(package: Package, sheets: dict[str, str], cells: list[str], convert: Convert) -> Iterator[str]:
    """anydoc formats them on a sheet of their own, so that a date or a price reads as it is shown."""
    for start in range(0, len(cells), _TRIAL_CELLS):
        batch = cells[start : start + _TRIAL_CELLS]
        rows = (
            f"<row>{_text_cell('', f'{_SEAM}{index}')}{_PLACE.sub('', cell, count=1)}</row>"
            for index, cell in enumerate(batch)
        )
        for part, xml in sheets.items():
            package.write(part, _with_rows(xml, "".join(rows)).encode())  # The first takes them all.
        texts = dict(re.findall(rf"^\| {_SEAM}(\d+) \| (.+) \|$", convert(package.pack()), re.M))
        yield from (texts.get(str(index), "").strip() for index in range(len(batch)))


def _with_rows(xml: str, rows: str, *, settings: bool = False) -> str:
    """The sheet with other rows. `settings` keeps its hidden columns."""
    head = xml[: xml.find("<sheetData")] if settings else xml[: xml.find(">", xml.find("<worksheet")) + 1]
    return f"{head}<sheetData>{rows}</sheetData></worksheet>"


def _write_in_pieces(package: Package, main: str, sheets: dict[str, str], amendments: Amendments) -> None:
    workbook, links = package.tree(main), package.tree(relations_name(main))
    relations, count, cells = package.relations(main), 0, 0
    for entry in list(workbook.iter("{*}sheet")):
        part = relations.get(relation_id(entry), ("", ""))[1]
        if part not in sheets:
            continue
        xml, pieces = sheets.pop(part), []
        for piece in _pieces(xml):
            if cells >= MAX_CELLS:
                amendments.cuts = amendments.cuts or [
                    f"Reading stopped in sheet {entry.get('name')}, at the limit of {MAX_CELLS:,} cells."
                ]
                break
            cells += piece.count("</c>")
            pieces.append(piece)
        first, *others = pieces or [_with_rows(xml, "")]
        package.write(part, first.encode())
        link = next(each for each in links if each.get("Id") == relation_id(entry))
        for piece in others:
            count += 1
            package.write(f"{part}{count}.xml", piece.encode())
            links.append(new_link := deepcopy(link))
            new_link.attrib.update({"Id": f"piece{count}", "Target": f"/{part}{count}.xml"})
            entry.addnext(entry := deepcopy(entry))
            key = next(key for key in entry.attrib if str(key).endswith("}id"))
            entry.attrib.update({"name": f"{_SEAM}{count}", str(key): f"piece{count}"})
    if count:
        package.write(main, workbook)
        package.write(relations_name(main), links)


def _pieces(xml: str) -> Iterator[str]:
    """Each ends in a row that fills every column, so that all come out as wide, and can be joined."""
    start, end = xml.find("<sheetData>") + len("<sheetData>"), xml.rfind("</sheetData>")
    if end - start <= _PIECE_BYTES:
        yield xml
        return
    names = sorted(set(_COLUMN_NAME.findall(xml)), key=lambda name: (len(name), name))
    while start < end:
        cut = xml.find("</row>", start + _PIECE_BYTES, end)
        cut = end if cut < 0 else cut + len("</row>")
        rows, start = xml[start:cut], cut
        last = _ROW_NUMBER.match(rows, max(rows.rfind("<row"), 0))
        number = int(last[1]) + 1 if last else 0
        if names and number:
            seam = "".join(_text_cell(f' r="{name}{number}"', _SEAM) for name in names)
            rows += f'<row r="{number}">{seam}</row>'
        else:
            rows += f"<row>{_text_cell('', _SEAM)}</row>"
        yield _with_rows(xml, rows, settings=True)
