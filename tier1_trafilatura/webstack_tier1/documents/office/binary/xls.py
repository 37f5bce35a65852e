"""What anydoc misses in an XLS file, after [MS-XLS]: filtered rows, links, comments, and marked text.

A marked cell is written once more at the end of its sheet, where it overrides the first.
"""

import io
import struct
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import anydoc
import xlrd

from webstack_tier1.documents.office.amendments import UNMARKED, Amendments, marked
from webstack_tier1.documents.office.binary.compound import number, pack
from webstack_tier1.documents.office.columns import HiddenColumns, cell_name
from webstack_tier1.documents.office.merges import span_mark
from webstack_tier1.documents.symbols import is_symbol_font, spelt_out

_BOF, _EOF, _SHEET, _ROW, _COLUMNS, _MERGES, _LINK = 0x809, 0xA, 0x85, 0x208, 0x7D, 0xE5, 0x1B8
_LABEL, _NUMBER, _CONTINUE, _NAME, _UNKNOWN = 0x204, 0x203, 0x3C, 0x18, 0xFFF
_OBJECT, _OBJECT_TEXT, _NOTE = 0x5D, 0x1B6, 0x1C
_BOXES = (2, 3, 6, 9, 0x1E)
"""The kinds of object that are shapes, and not controls."""
_HIDDEN_ROW, _SUPERSCRIPT, _LAST_COLUMN, _BIFF8 = 0x20, 1, 255, 80
_RECORD_TEXT_BYTES = 8000
_GENERAL = 0xFFFF
"""No format has this index."""
_HEAD = struct.Struct("<HH")
_NUMBERS = (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE)

_Number = tuple[int, float]
"""Its format's index, and its value."""


def amend_xls(original: bytes, amendments: Amendments) -> bytes:
    stream = bytearray(original)
    for kind, at in _records(stream, 0):
        if kind == _NAME:  # No cell's value needs one, and xlrd fails on some.
            struct.pack_into("<H", stream, at - _HEAD.size, _UNKNOWN)
    try:
        book = xlrd.open_workbook(
            file_contents=bytes(stream),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
        return _amended(book, stream, amendments)
    except (xlrd.XLRDError, AssertionError, AttributeError) as error:
        raise ValueError("xlrd cannot read it") from error


def _amended(book: Any, stream: bytearray, amendments: Amendments) -> bytes:
    # Charts and macros have entries too, which xlrd does not count.
    entries = [at for kind, at in _records(stream, 0) if kind == _SHEET and not stream[at + 5]]
    has_marks = any(font.struck_out or font.escapement == _SUPERSCRIPT for font in book.font_list)
    if has_marks and book.biff_version < _BIFF8:  # Its text is bytes, which have no room for marks.
        amendments.warnings.append(f"This workbook is older than Excel 97. {UNMARKED}")
        has_marks = False
    has_marks |= book.biff_version >= _BIFF8 and any(is_symbol_font(font.name) for font in book.font_list)
    hidden, columns = [], []
    for index, (entry, name) in enumerate(zip(entries, book.sheet_names(), strict=True)):
        if stream[entry + 4] & 3:
            hidden.append(name)
            continue
        (start,) = struct.unpack_from("<I", stream, entry)
        end, ranges, drawn, is_marked = start, [], [], has_marks
        for kind, at in _records(stream, start):
            end = at - _HEAD.size
            if kind == _ROW:
                stream[at + 12] &= ~_HIDDEN_ROW
            elif kind == _COLUMNS and stream[at + 8] & 1:
                first, last = _HEAD.unpack_from(stream, at)
                ranges.append((first, min(last, _LAST_COLUMN)))
            elif kind in (_MERGES, _LINK):
                is_marked = book.biff_version >= _BIFF8
            elif kind in (_OBJECT, _OBJECT_TEXT, _NOTE) and book.biff_version >= _BIFF8:
                drawn.append(at - _HEAD.size)
        columns += (collapsed := HiddenColumns(ranges)).names(name)
        _read_asides(stream, drawn, name, collapsed, amendments)
        if is_marked:
            sheet = book.sheet_by_index(index)
            labels = _marked_cells(sheet, collapsed, amendments, partial(_as_shown, stream, entries))
            book.unload_sheet(index)
            struct.pack_into("<I", stream, entry, len(stream))
            stream += stream[start:end] + b"".join(labels) + _record(_EOF)
    amendments.name_left_out("sheets", hidden)
    amendments.name_left_out("columns", columns)
    return pack({"Workbook": stream})


def _records(stream: bytearray, at: int) -> Iterator[tuple[int, int]]:
    """The kind and the place of each one's data, up to a sheet's end, but not within its charts."""
    depth = 0
    while True:
        kind, size = _HEAD.unpack_from(stream, at)
        depth += kind == _BOF
        if depth <= 1:
            yield kind, at + _HEAD.size
        if not (depth := depth - (kind == _EOF)):
            return
        at += _HEAD.size + size


def _read_asides(
    stream: bytearray, places: Sequence[int], sheet: str, hidden: HiddenColumns, amendments: Amendments
) -> None:
    """An object's text follows it, and a note names the object that holds its own."""
    texts, shape, key = {}, 0, 0
    for at in places:
        kind, data = _record_at(stream, at)
        if kind == _OBJECT:
            shape, key = number(data, 4), number(data, 6)
        elif kind == _OBJECT_TEXT:
            units, size = bytearray(), 2 * number(data, 10)
            while len(units) < size:
                kind, data = _record_at(stream, at := at + _HEAD.size + len(data))
                if kind != _CONTINUE:
                    break
                units += _units(data)
            texts[key] = units[:size].decode("utf-16-le", "replace")
            if shape in _BOXES:
                amendments.add_text_box(sheet, texts[key])
        elif (column := number(data, 2)) not in hidden:
            author = _units(data[10:])[: 2 * number(data, 8)].decode("utf-16-le", "replace")
            text = texts.pop(number(data, 6), "")
            amendments.add_cell_comment(cell_name(sheet, number(data, 0), column), author, text)


def _record_at(stream: bytearray, at: int) -> tuple[int, bytes]:
    kind, size = _HEAD.unpack_from(stream, at)
    return kind, bytes(stream[at + _HEAD.size : at + _HEAD.size + size])


def _units(data: bytes) -> bytes:
    """Letters as UTF-16. Their first byte says whether they are already."""
    return data[1:] if number(data, 0, 1) & 1 else data[1:].decode("latin-1").encode("utf-16-le")


def _marked_cells(
    sheet: Any,
    hidden: HiddenColumns,
    amendments: Amendments,
    as_shown: Callable[[list[_Number]], dict[_Number, str]],
) -> Iterator[bytes]:
    fonts, font_of = sheet.book.font_list, [each.font_index for each in sheet.book.xf_list]
    struck = {style for style, font in enumerate(font_of) if font < len(fonts) and fonts[font].struck_out}
    urls = {
        (each.frowx, each.fcolx): "#".join(filter(None, [each.url_or_path, each.textmark]))
        for each in sheet.hyperlink_list
        if each.type == "url"
    }
    spans = {
        (top, left): span_mark(bottom - top, hidden.count_shown(left, right - 1))
        for top, bottom, left, right in sheet.merged_cells
    }
    places = {*sheet.rich_text_runlist_map, *urls, *spans}
    for row in range(sheet.nrows if struck else 0):
        places.update((row, at) for at in range(sheet.row_len(row)) if sheet.cell_xf_index(row, at) in struck)
    cells = {(y, x): sheet.cell(y, x) for y, x in places if y < sheet.nrows and x < sheet.row_len(y)}
    numbers = {(cell.xf_index, cell.value) for cell in cells.values() if cell.ctype in _NUMBERS}
    shown = as_shown(list(numbers)) if numbers else {}
    for place, cell in cells.items():
        if cell.ctype == xlrd.XL_CELL_TEXT:
            runs = [(0, font_of[cell.xf_index]), *sheet.rich_text_runlist_map.get(place, ())]
            style, text = cell.xf_index, _marked_runs(cell.value, runs, fonts)
        else:
            figure = shown.get((cell.xf_index, cell.value), "") if cell.ctype in _NUMBERS else ""
            style, text = _GENERAL, marked(figure, is_struck=cell.xf_index in struck)
        if text.strip():
            yield _label(*place, style, amendments.linked(text, urls.get(place, "")) + spans.get(place, ""))


def _marked_runs(text: str, runs: list[tuple[int, int]], fonts: Sequence[Any]) -> str:
    units = text.encode("utf-16-le", "surrogatepass")
    return "".join(
        marked(
            spelt_out(fonts[font].name, units[2 * start : 2 * end].decode("utf-16-le", "replace")),
            is_raised=fonts[font].escapement == _SUPERSCRIPT,
            is_struck=fonts[font].struck_out,
        )
        for (start, font), (end, _) in pairwise([*runs, (len(units), 0)])
    )


def _as_shown(stream: bytearray, entries: Sequence[int], numbers: list[_Number]) -> dict[_Number, str]:
    """anydoc formats them on a sheet of their own, so that a date or a price reads as it is shown."""
    trial = stream[: max(at for _, at in _records(stream, 0))]
    for entry in entries:
        struct.pack_into("<IB", trial, entry, len(trial), entry != entries[0])
    trial += _record(_BOF, struct.pack("<HH12x", 0x600, 0x10))
    for index, each in enumerate(numbers):
        row, column = divmod(index, _LAST_COLUMN)
        trial += b"" if column else _label(row, 0, _GENERAL, "-")  # The grid starts at the first text.
        trial += _record(_NUMBER, struct.pack("<3Hd", row, column + 1, *each))
    (table,) = (block.table for block in anydoc.to_document(pack({"Workbook": trial})).blocks if block.table)
    return {
        numbers[row * _LAST_COLUMN + column]: "".join(each.text or "" for each in block.content or ())
        for row, slots in enumerate(table.grid)
        for column, slot in enumerate(slots[1:])
        for block in (slot.cell.blocks if slot.cell else ())
        if block.content
    }


def _label(row: int, column: int, style: int, text: str) -> bytes:
    units = text.encode("utf-16-le")[: 2 * 0xFFFF]
    first, *others = [
        b"\1" + units[at : at + _RECORD_TEXT_BYTES] for at in range(0, len(units) or 1, _RECORD_TEXT_BYTES)
    ]
    label = _record(_LABEL, struct.pack("<4H", row, column, style, len(units) // 2) + first)
    return label + b"".join(_record(_CONTINUE, each) for each in others)


def _record(kind: int, data: bytes = b"") -> bytes:
    return _HEAD.pack(kind, len(data)) + data
