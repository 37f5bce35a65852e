"""Finding the tables in a document's Markdown, and in the notes that go with it."""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from webstack.digest.excerpt import PageText
from webstack.digest.interrupt import checked, checkpoint
from webstack.digest.layout import MarkdownBlock
from webstack.digest.tables.captions import Captions
from webstack.digest.tables.cell_text import from_markdown, from_pdf, link_labels
from webstack.digest.tables.grid import TableRoom, merged, spread, without_blanks
from webstack.digest.tables.headers import PartedRows, joined, part_plain, part_sheet
from webstack.digest.tables.page_breaks import PageBreaks
from webstack.models.source import Table
from webstack_common.formats import MAX_BYTES, Format
from webstack_common.table_note import TableNote

_BORDER = re.compile(r"(?<!\\)\|")
_IN_A_LIST_OR_QUOTE = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ ]++(?=\|))?")
_RULER_CELL = re.compile(r":?-+:?")
_OPENS_HTML_TABLE = re.compile(r"^[ \t]*+(?:<\w++[^<>\n]*+>[ \t]*+){0,5}?<table\b", re.I | re.M)
_TABLE_TAG = re.compile(r"<(/?)table\b>?", re.I)
_MAX_COMPARED = 20

csv.field_size_limit(MAX_BYTES[Format.TEXT])  # A cached file is read without `spreadsheet_text`.


class UnconvertedTable(NamedTuple):
    """One that a Markdown file has written in HTML."""

    html: str
    heading: str | None


class TableFinder:
    def __init__(self, page: PageText, room: TableRoom, *, is_cut: bool = False) -> None:
        """`is_cut`: the text stops before its file does."""
        self._document, self._room = page.document, room
        self._cut_at = len(page.document.markdown.rstrip()) if is_cut else -1
        self._layout, self._span = page.lay_out()
        self._blocks = self._layout.blocks
        is_ours = self._document.kind != "text"
        self._text: Callable[[str], str] = (
            from_pdf
            if self._document.kind == "pdf"
            else partial(
                from_markdown, is_ours=is_ours, labels={} if is_ours else link_labels(self._layout.text)
            )
        )
        self._captions, self._breaks = Captions(self._layout, self._text), PageBreaks(self._layout)
        self._read_to = self._span.start

    def find(self) -> list[Table | UnconvertedTable]:
        """In the page's order."""
        if self._document.header_start is not None:
            return [self._csv(self._document.header_start)]
        found = list(self._in_the_text())
        is_whole_page = self._span == (0, len(self._layout.text))
        for text in self._document.other_tables if is_whole_page else ():
            note = TableNote.load(text)
            header, rows, _ = self._noted_rows(note)
            # A page may hold one again, for phones.
            known = (each for each in found[-_MAX_COMPARED:] if isinstance(each, Table))
            if rows and not any(each.rows == rows and header in ([], each.header) for each in known):
                cut = self._room.is_full
                found.append(
                    Table(
                        caption=note.caption, header=header, rows=rows, truncated=cut, in_main_content=False
                    )
                )
        return found

    def _in_the_text(self) -> Iterator[Table | UnconvertedTable]:
        starts = [block.start for block in self._blocks]
        noted = checked(self._document.table_notes.items())
        notes = {bisect_right(starts, offset) - 1: TableNote.load(text) for offset, text in noted}
        for at, block in checked(enumerate(self._blocks)):
            if self._room.is_full or not self._read_to <= block.start < self._span.end:
                continue
            if block.kind == "table" or (at in notes and notes[at].rows):
                yield from filter(None, [self._table(at, notes.get(at, TableNote()))])
            elif block.kind == "text" and self._document.kind == "text" and not self._document.is_source:
                self._read_to = max(self._end_of_html_table(block), block.start)
                if html := self._layout.text[block.start : self._read_to]:
                    yield UnconvertedTable(html, self._heading(block))

    def _table(self, first: int, note: TableNote) -> Table | None:
        checkpoint()
        last = first
        if self._document.kind == "pdf":
            parted, last = self._across_pages(first)
        else:
            parted = self._noted_rows(note) if note.rows else self._written_rows(self._blocks[first], note)
        header, rows, title = parted
        if not (header or rows):
            return None
        is_cut = self._blocks[last].end == self._cut_at
        if is_cut and not self._layout.text.endswith(("\n", "|")):
            rows = rows[:-1]  # It may end in half a number.
        return Table(
            caption=note.caption or title or self._captions.of(first, last),
            heading=self._heading(self._blocks[first]),
            header=header,
            rows=rows,
            truncated=is_cut or self._room.is_full,
        )

    def _noted_rows(self, note: TableNote) -> PartedRows:
        rows = self._room.fill(spread(note.rows or ()))
        return PartedRows(*without_blanks(joined(rows[: note.header_rows]), rows[note.header_rows :]))

    def _written_rows(self, block: MarkdownBlock, note: TableNote) -> PartedRows:
        """Markdown has a header row whether or not the table had one."""
        cells = self._pipe_rows(block)
        rows = self._room.fill(merged(list(checked(cells)), note.merges) if note.merges else cells)
        is_blank, rows = not (rows and any(rows[0])), list(filter(any, rows))
        if rows and self._document.kind == "office":
            return part_sheet(rows, is_marked=not is_blank, has_merges=bool(note.merges))
        has_header = rows and note.header_rows and (not is_blank or self._document.kind == "html")
        return PartedRows(rows[0], rows[1:]) if has_header else PartedRows([], rows)

    def _across_pages(self, at: int) -> tuple[PartedRows, int]:
        """A PDF's table, and its last block. On a new page it repeats its names, or has none."""
        table = part_plain(list(filter(any, self._room.fill(self._pipe_rows(self._blocks[at])))))
        while (after := self._breaks.table_after(at)) and self._blocks[after].start < self._span.end:
            more = list(filter(any, checked(self._pipe_rows(self._blocks[after]))))
            if not (more and table.rows) or {*map(len, more)} != {len(table.rows[0])} or self._room.is_full:
                break
            if more[0] == table.header:
                more = more[1:]
            elif part_plain(more).header and part_plain([more[0], *table.rows[-3:]]).header:
                break
            table.rows.extend(self._room.fill(more))
            at, self._read_to = after, self._blocks[after].end
        return table, at

    def _pipe_rows(self, block: MarkdownBlock) -> Iterator[list[str]]:
        lines = self._layout.text[block.start : block.end].split("\n")
        first, ruler = map(_cells, lines[:2])
        if len(ruler) != len(first) or not all(map(_RULER_CELL.fullmatch, ruler)):
            return
        for cells in chain([first], map(_cells, lines[2:])):
            yield list(map(self._text, cells))

    def _csv(self, header_start: int) -> Table:
        text = self._layout.text
        title = " ".join(cell for row in csv.reader(io.StringIO(text[:header_start])) for cell in row if cell)
        header, rows, _ = part_plain(self._room.fill(csv.reader(io.StringIO(text[header_start:]))))
        is_cut = self._cut_at >= 0 or self._room.is_full
        return Table(caption=title or None, header=header, rows=rows, truncated=is_cut)

    def _heading(self, block: MarkdownBlock) -> str | None:
        section = self._layout.section_at(block.start)
        return section.title if section else None

    def _end_of_html_table(self, block: MarkdownBlock) -> int:
        """0 if the block opens none."""
        text, depth = self._layout.text, 0
        if not (opening := _OPENS_HTML_TABLE.search(text, block.start, block.end)):
            return 0
        for tag in _TABLE_TAG.finditer(text, opening.start()):
            if not (depth := depth + (-1 if tag[1] else 1)):
                return tag.end()
        return len(text)


def _cells(line: str) -> list[str]:
    opening = _IN_A_LIST_OR_QUOTE.match(line)
    line = line[opening.end() if opening else 0 :].rstrip().removeprefix("|")
    cells = [cell.replace("\\|", "|") for cell in _BORDER.split(line)] if "\\|" in line else line.split("|")
    return list(map(str.strip, cells if cells[-1] else cells[:-1]))
