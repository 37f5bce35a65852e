"""What anydoc misses in an OpenDocument workbook: hidden sheets and columns, struck cells and comments."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from webstack_tier1.documents.office.amendments import END_STRIKE, STRIKE, Amendments
from webstack_tier1.documents.office.columns import HiddenColumns, cell_name
from webstack_tier1.documents.office.opendocument_text import DRAW, TABLE, TEXT, text_of
from webstack_tier1.documents.office.package import Element, attribute, enclose, put_text

_REPEATED, _SPANNED = f"{TABLE}number-columns-repeated", f"{TABLE}number-columns-spanned"

StyleValue = Callable[[str | None, str], str]
"""A style's property, by the names of both."""


def edit_sheets(content: Element, value: StyleValue, amendments: Amendments) -> None:
    hidden, columns = [], []
    for sheet in content.findall("{*}body/{*}spreadsheet/{*}table"):
        name = attribute(sheet, "name") or ""
        if value(attribute(sheet, "style-name"), "display") == "false":
            hidden.append(name)
            put_text(sheet)
            continue
        layout = list(_placed(sheet.iter(f"{TABLE}table-column")))
        starts = [first for _, first, _ in layout]
        defaults = [None, *(attribute(each, "default-cell-style-name") for each, _, _ in layout)]
        collapsed = HiddenColumns(
            (first, last)
            for each, first, last in layout
            if attribute(each, "visibility") in ("collapse", "filter")
        )
        columns += (names := collapsed.names(name))
        for row, top, _ in _placed(sheet.iter(f"{TABLE}table-row"), f"{TABLE}number-rows-repeated"):
            for cell, first, last in list(_placed(row.iterchildren(f"{TABLE}*"))):
                for note in cell.iterchildren("{*}annotation"):
                    if first not in collapsed:
                        author = note.findtext("{*}creator")
                        amendments.add_cell_comment(cell_name(name, top, first), author, text_of(note))
                default = defaults[bisect_right(starts, first)]
                if len(cell) and _is_struck(value, cell.get(f"{TABLE}style-name", default)):
                    for paragraph in cell.iterchildren("{*}p"):
                        enclose(paragraph, STRIKE, END_STRIKE)
                if names:
                    _narrow(cell, first, last, collapsed)
        for shape in sheet.iter(f"{DRAW}*"):
            if shape.find(f"{TEXT}*") is not None:
                amendments.add_text_box(name, text_of(shape))
    amendments.name_left_out("sheets", hidden)
    amendments.name_left_out("columns", columns)


def _is_struck(value: StyleValue, style: str | None) -> bool:
    return value(style, "text-line-through-style") not in ("", "none")


def _placed(elements: Iterable[Element], repeated: str = _REPEATED) -> Iterator[tuple[Element, int, int]]:
    """With its first and its last column, or row."""
    at = 0
    for each in elements:
        yield each, at, (at := at + _count(each, repeated)) - 1


def _narrow(cell: Element, first: int, last: int, hidden: HiddenColumns) -> None:
    span = hidden.count_shown(first, first + _count(cell, _SPANNED) - 1)
    if _SPANNED in cell.attrib:
        cell.set(_SPANNED, str(span))
    if count := hidden.count_shown(first, last):
        cell.set(_REPEATED, str(count))
    elif not span:  # A merged cell may start in a hidden column, and reach out of it.
        put_text(cell)


def _count(element: Element, name: str) -> int:
    text = element.get(name, "")
    return max(int(text), 1) if text.isdecimal() and len(text) < 9 else 1
