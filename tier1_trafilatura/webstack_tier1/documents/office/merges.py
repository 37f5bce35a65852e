"""Merged cells, which anydoc's Markdown leaves blank, noted so that rows can repeat them."""

import re
from collections import defaultdict, deque
from functools import cache

import anydoc

from webstack_common.table_note import Merge, TableNote

# An amended package is not compressed, so its XML can be searched.
_MAY_MERGE = re.compile(rb"mergeCell|[vh]Merge|gridSpan|covered-table-cell|rowspan|colspan|\\clv?mgf")
_SPAN = "\ufdd7"
_SPAN_MARK = re.compile(f"{_SPAN}([0-9]{{1,9}}),([0-9]{{1,9}}){_SPAN}")
_TABLE = re.compile(r"^\|.*\n\|((?: --- \|)++)$((?:\n\|.*)*+)", re.M)
_BORDER = re.compile(r"(?<!\\)\|")


def span_mark(down: int, across: int) -> str:
    """To end the text of a merged cell, in a file that is too large to parse twice."""
    return f"{_SPAN}{down},{across}{_SPAN}"


def note_merges(body: bytes, markdown: str) -> tuple[str, dict[int, str]]:
    """The Markdown without any `span_mark`, and a note by each table's offset."""
    if _SPAN not in markdown:
        return markdown, _parsed_merges(body, markdown)
    plain, notes = _SPAN_MARK.sub("", markdown).replace(_SPAN, ""), {}
    for marked, found in zip(_TABLE.finditer(markdown), _TABLE.finditer(plain), strict=False):
        merges = [
            (y, x, int(span[1]), int(span[2]))
            for y, line in enumerate(_lines(marked[0]))
            if _SPAN in line
            for x, cell in enumerate(_cells(line))
            if (span := _SPAN_MARK.search(cell))
        ]
        if merges := _over_blanks(merges, found[0]):
            notes[found.start()] = TableNote(merges=merges).dump()
    return plain, notes


def _parsed_merges(body: bytes, markdown: str) -> dict[int, str]:
    """The Markdown does not say which table is which, so their shapes do."""
    if not body or "|  |" not in markdown:
        return {}
    if body.startswith((b"PK", b"{")) and not _MAY_MERGE.search(body):
        return {}
    waiting: defaultdict[tuple[int, int], deque[list[Merge]]] = defaultdict(deque)
    for table in filter(None, (block.table for block in anydoc.to_document(body).blocks)):
        grid, top = table.grid, 0 if table.header_rows else 1  # Under a blank header.
        merges = [
            (top + y, x, cell.row_span, cell.col_span)
            for y, row in enumerate(grid)
            for x, slot in enumerate(row)
            if (cell := slot.cell) and cell.row_span * cell.col_span > 1
        ]
        waiting[top + len(grid), max(map(len, grid), default=0)].append(merges)
    notes = {}
    for found in _TABLE.finditer(markdown):
        alike = waiting[1 + found[2].count("\n"), found[1].count("|")]
        if alike and (merges := alike.popleft()) and _over_blanks(merges, found[0]) == merges:
            notes[found.start()] = TableNote(merges=merges).dump()
    return notes


def _over_blanks(merges: list[Merge], table: str) -> list[Merge]:
    """Those that cover no text, cut to the table's size."""
    lines, kept = _lines(table) if merges else [], []
    row = cache(lambda y: _cells(lines[y]))
    for top, left, down, across in merges:
        rows = range(top, min(top + down, len(lines)))
        if not any(cell.strip() for y in rows for cell in row(y)[left + (y == top) : left + across]):
            kept.append((top, left, len(rows), min(across, len(row(top)) - left)))
    return kept


def _lines(table: str) -> list[str]:
    names, _, *lines = table.split("\n")
    return [names, *lines]


def _cells(line: str) -> list[str]:
    return _BORDER.split(line)[1:-1]
