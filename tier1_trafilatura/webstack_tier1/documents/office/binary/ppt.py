"""A PPT file as Markdown, after [MS-PPT] and [MS-ODRAW]. anydoc finds no slides, tables or links in one."""

import struct
from collections.abc import Iterator, Sequence
from itertools import groupby

from webstack_tier1.documents.marks import escape, is_address, pipe_table
from webstack_tier1.documents.office.amendments import Amendments, comment, listed
from webstack_tier1.documents.office.binary.ppt_text import (
    NOTHING,
    TEXT_HEADER,
    Paragraph,
    Record,
    read_paragraphs,
    record_at,
)

_EDIT, _DOCUMENT, _LIST, _LIST_ENTRY, _SHOW, _NOTES_ATOM, _DRAWING = (
    0xFF5,
    0x3E8,
    0xFF0,
    0x3F3,
    0x3F9,
    0x3F1,
    0x40C,
)
_OBJECTS, _LINK, _LINK_ATOM, _STRING, _OUTLINE_TEXT = 0x409, 0xFD7, 0xFD3, 0xFBA, 0xF9E
_SHAPES, _GROUP, _SHAPE, _TEXT_BOX, _ANCHOR = 0xF002, 0xF003, 0xF004, 0xF00D, 0xF00F
_CLIENT_DATA, _EMBEDDED = 0xF011, 0xBC1
_ENVIRONMENT, _FONTS, _FONT = 0x3F2, 0x7D5, 0xFB7
_TAGS, _TAG, _TAG_DATA, _COMMENT = 0x1388, 0x138A, 0x138B, 0x2EE0
_OPTIONS = (0xF00B, 0xF122)
_TABLE_OPTION, _GROUP_OPTION, _HIDDEN_SHAPE, _HIDDEN_SLIDE = 0x39F, 0x3BF, 0x20002, 4
_SLIDES, _NOTES, _TARGET = 0, 2, 1
_TITLES = (0, 6)
_UNENCRYPTED = 0xE391C05F
_MAX_TABLE_CELLS = 10_000

_Texts = list[list[Record]]
"""The records of each text that the outline holds for a slide."""


def read_ppt(stream: bytes, current_user: bytes, amendments: Amendments) -> str:
    token, last_edit = struct.unpack_from("<II", current_user, 12)
    if token != _UNENCRYPTED:
        raise ValueError("it is encrypted")
    document, saved = _saved_objects(memoryview(stream), last_edit)
    writer = _Writer(document)
    notes = {
        page.find(_NOTES_ATOM).number(): (page, texts) for _, page, texts in _pages(document, _NOTES, saved)
    }
    blocks, hidden, embedding = [], [], []
    for number, (slide_id, slide, texts) in enumerate(_pages(document, _SLIDES, saved), start=1):
        if slide.find(_SHOW).number(10, 2) & _HIDDEN_SLIDE:
            hidden.append(str(number))
            continue
        blocks += [amendments.hold_slide_marker(number), *writer.page(slide, texts), *_comments(slide)]
        embedding += [str(number)] * _embeds(slide.find(_DRAWING).find(_SHAPES))
        if spoken := "\n\n".join(writer.page(*notes.pop(slide_id, (NOTHING, [])))):
            blocks.append("\n".join(f"> {line}".rstrip() for line in spoken.split("\n")))
    amendments.name_left_out("slides", hidden)
    if embedding:
        amendments.warnings.append(
            f"Embedded objects, such as charts, were not read: slide {listed(embedding)}."
        )
    return "\n\n".join(blocks)


def _saved_objects(stream: memoryview, last_edit: int) -> tuple[Record, dict[int, Record]]:
    """The document, and each object by its id. Every saving adds a directory, and the latest counts."""
    edit = record_at(stream, last_edit)
    document_id, places = edit.number(16), dict[int, int]()
    while edit.kind == _EDIT:
        words = iter(record_at(stream, edit.number(12)).data.cast("I"))
        for head in words:
            count, first = divmod(head, 1 << 20)
            for key, place in zip(range(first, first + count), words, strict=False):
                places.setdefault(key, place)
        before, last_edit = last_edit, edit.number(8)
        edit = record_at(stream, last_edit) if 0 < last_edit < before else NOTHING
    saved = {key: record_at(stream, place) for key, place in places.items() if place + 8 <= len(stream)}
    if saved[document_id].kind != _DOCUMENT:
        raise ValueError("its directory is wrong")
    return saved[document_id], saved


def _pages(document: Record, which: int, saved: dict[int, Record]) -> list[tuple[int, Record, _Texts]]:
    pages: list[tuple[int, Record, _Texts]] = []
    for record in document.find(_LIST, which):
        if record.kind == _LIST_ENTRY:
            # A slide can do without its notes.
            page = saved.pop(record.number(), NOTHING) if which == _NOTES else saved.pop(record.number())
            pages.append((record.number(12), page, []))
        elif record.kind == TEXT_HEADER:
            pages[-1][2].append([record])
        elif pages and pages[-1][2]:
            pages[-1][2][-1].append(record)
    return pages


def _comments(slide: Record) -> Iterator[str]:
    for tag in slide.find(_TAGS).all(_TAG):
        for each in tag.find(_TAG_DATA).all(_COMMENT):
            yield escape(comment(each.find(_STRING, 0).text, each.find(_STRING, 1).text).strip())


class _Writer:
    def __init__(self, document: Record) -> None:
        links = document.find(_OBJECTS).all(_LINK)
        targets = {each.find(_LINK_ATOM).number(): each.find(_STRING, _TARGET).text for each in links}
        fonts = document.find(_ENVIRONMENT).find(_FONTS).all(_FONT)
        self._fonts = {each.instance: each.text for each in fonts}
        self._urls = {key: url for key, url in targets.items() if is_address(url)}

    def page(self, page: Record, texts: _Texts) -> list[str]:
        """Its title comes first, and then its shapes from the back to the front."""
        outline = dict(enumerate(texts))
        blocks = list(self._group(page.find(_DRAWING).find(_SHAPES).find(_GROUP), outline))
        blocks += [block for records in outline.values() for block in self._text(records)]
        return sorted(blocks, key=lambda block: not block.startswith("## "))

    def _group(
        self, group: Record, outline: dict[int, list[Record]], *, is_shown: bool = True
    ) -> Iterator[str]:
        own, *members = [each for each in group if each.kind in (_SHAPE, _GROUP)] or [NOTHING]
        is_shown = is_shown and not _is_hidden(own)
        if is_shown and _option(own, _TABLE_OPTION) & 1 and (table := self._table(members, outline)):
            yield table
            return
        for member in members:
            if member.kind == _GROUP:
                yield from self._group(member, outline, is_shown=is_shown)
            elif (records := _text_of(member, outline)) and is_shown and not _is_hidden(member):
                yield from self._text(records)

    def _text(self, records: Sequence[Record]) -> Iterator[str]:
        is_title = records[0].number() in _TITLES
        paragraphs = read_paragraphs(records, self._urls, self._fonts, with_emphasis=not is_title)
        if is_title and paragraphs:
            yield f"## {_one_line(paragraphs, ' ')}"
            return
        for is_list, group in groupby(paragraphs, lambda each: each.depth is not None):
            run = list(group)
            yield from [_list(run)] if is_list else (escape(each.markdown) for each in run)

    def _table(self, shapes: Sequence[Record], outline: dict[int, list[Record]]) -> str:
        """Its cells and its lines are shapes, and only their places tell the rows."""
        cells = {}
        for shape in shapes:
            left, top, right, bottom = struct.unpack("<4i", shape.find(_ANCHOR).data or bytes(16))
            if left < right and top < bottom:
                cells[top, left] = shape
        tops, lefts = (sorted({place[axis] for place in cells}) for axis in (0, 1))
        if not 0 < len(tops) * len(lefts) <= _MAX_TABLE_CELLS:
            return ""

        def text(place: tuple[int, int]) -> str:
            records = _text_of(cells.get(place, NOTHING), outline)
            return (
                _one_line(read_paragraphs(records, self._urls, self._fonts, with_emphasis=False), "<br>")
                if records
                else ""
            )

        header, *rows = ([text((top, left)) for left in lefts] for top in tops)
        return pipe_table(header, rows)


def _text_of(shape: Record, outline: dict[int, list[Record]]) -> list[Record]:
    """A text of the outline is taken from it, so what is left there has no shape."""
    records = list(shape.find(_TEXT_BOX))
    if records and records[0].kind == _OUTLINE_TEXT:
        return outline.pop(records[0].number(), [])
    return records


def _option(shape: Record, name: int) -> int:
    tables = (table for table in shape if table.kind in _OPTIONS)
    entries = (
        (table, 6 * index) for table in tables for index in range(min(table.instance, len(table.data) // 6))
    )
    return next((table.number(at + 2) for table, at in entries if table.number(at, 2) & 0x3FFF == name), 0)


def _embeds(group: Record) -> bool:
    shapes = (shape for shape in group.all(_SHAPE) if not _is_hidden(shape))
    has_own = any(shape.find(_CLIENT_DATA).find(_EMBEDDED).kind for shape in shapes)
    return has_own or any(map(_embeds, group.all(_GROUP)))


def _is_hidden(shape: Record) -> bool:
    return _option(shape, _GROUP_OPTION) & _HIDDEN_SHAPE == _HIDDEN_SHAPE


def _one_line(paragraphs: Sequence[Paragraph], joint: str) -> str:
    return "\n".join(each.markdown for each in paragraphs).replace("\n", joint)


def _list(items: Sequence[Paragraph]) -> str:
    lines, above = [], list[int]()
    for item in items:
        above = [depth for depth in above if depth < (item.depth or 0)]
        indent = "  " * len(above)
        lines.append(f"{indent}- " + escape(item.markdown).replace("\n", f"\n{indent}  "))
        above.append(item.depth or 0)
    return "\n".join(lines)
