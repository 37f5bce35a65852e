"""A DOC file's characters, and how each run of them looks, after [MS-DOC]."""

import struct
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from webstack_tier1.documents.office.binary.compound import number

COUNTS_AT = 0x4C
"""Where the header has the length of each `Story`."""
COMPRESSED = 1 << 30
BOLD, ITALIC, STRIKE = 0x0835, 0x0836, 0x0837

_PARTS_AT, _PAGE_BYTES, _NO_STYLE, _MAX_STYLE_DEPTH = 0x9A, 512, 0xFFF, 20
_DELETED, _VANISH, _DOUBLE_STRIKE, _SCRIPT, _RISE = 0x0800, 0x083C, 0x2A53, 0x2A48, 0x4845
_STYLE, _FONT, _SYMBOL, _DATA, _IN_TABLE = 0x4A30, 0x4A4F, 0x6A09, 0x6A03, 0x2416
_TOGGLES = (BOLD, ITALIC, STRIKE, _VANISH, _DELETED)
# What a piece may say by a single byte.
_SHORT = {
    0x41: _DELETED,
    0x55: BOLD,
    0x56: ITALIC,
    0x57: STRIKE,
    0x5C: _VANISH,
    0x68: _SCRIPT,
    0x73: _DOUBLE_STRIKE,
}
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)

Properties = dict[int, int]


class Part(IntEnum):
    """Its index in FibRgFcLcb97."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENT_MARKS = 4
    COMMENTS = 5
    SECTIONS = 6
    MARGINS = 11
    RUN_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    SETTINGS = 31
    PIECES = 33
    COMMENT_AUTHORS = 36
    SHAPES = 40
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    TEXT_BOXES = 56

    @property
    def at(self) -> int:
        return _PARTS_AT + 8 * self


class Story(IntEnum):
    MAIN = 0
    FOOTNOTES = 1
    MARGINS = 2
    COMMENTS = 4
    ENDNOTES = 5
    TEXT_BOXES = 6
    MARGIN_BOXES = 7


class Look(NamedTuple):
    emphasis: tuple[int, ...]
    """Bold, italic and struck, which anydoc knows."""
    is_hidden: bool
    is_raised: bool
    rise_half_points: int
    is_struck_twice: bool
    is_in_table: bool
    font: str
    symbol: int
    """The letter of `font` that its characters stand for."""
    data_at: int | None


class Run(NamedTuple):
    start: int
    end: int
    offset: int
    """Of its first character in the main stream."""
    width: int
    """A character's bytes."""
    modifier: int
    look: Look


class WordText:
    def __init__(self, main: bytes, table: bytes, data: bytes) -> None:
        self.main, self.table, self.data = main, table, data
        self._starts = [0, *accumulate(struct.unpack_from("<8I", main, COUNTS_AT))]
        self._styles, self._fonts = list(self._read_styles()), list(self._read_fonts())
        self._look = cache(self._find_look)
        self.modifiers: list[bytes] = []
        self._runs: list[Run] = []
        self.text = "".join(self._read_pieces())
        """A character for each position, so a surrogate pair is two."""

    def part(self, part: Part) -> bytes:
        start, size = struct.unpack_from("<II", self.main, part.at)
        return self.table[start : start + size]

    def listing(self, part: Part, item_bytes: int = 0) -> tuple[list[int], list[bytes]]:
        return _listing(self.part(part), item_bytes)

    def story(self, story: Story) -> tuple[int, int]:
        return self._starts[story], self._starts[story + 1]

    def ranges(self, story: Story, part: Part, item_bytes: int = 0) -> list[tuple[int, int]]:
        """Of each note, header or box. They never overlap, whatever the file says."""
        start, end = self.story(story)
        return list(
            pairwise(accumulate((min(start + at, end) for at in self.listing(part, item_bytes)[0]), max))
        )

    def runs(self, start: int, end: int) -> Iterator[Run]:
        for index in range(bisect_right(self._runs, start, key=lambda run: run.end), len(self._runs)):
            run = self._runs[index]
            if (first := max(run.start, start)) >= end:
                return
            yield run._replace(
                start=first, end=min(run.end, end), offset=run.offset + (first - run.start) * run.width
            )

    def _read_pieces(self) -> Iterator[str]:
        table, at = self.part(Part.PIECES), 0
        while table[at] == 1:
            size = number(table, at + 1)
            self.modifiers.append(table[at + 3 : at + 3 + size])
            at += 3 + size
        places, pieces = _listing(table[at + 5 : at + 5 + number(table, at + 1, 4)], 8)
        if not places or places[0] or places != sorted(places) or places[-1] > len(self.main):
            raise ValueError("the pieces do not fit the file")
        characters, paragraphs = self._read_pages(Part.RUN_PAGES), self._read_pages(Part.PARAGRAPH_PAGES)
        for (start, end), piece in zip(pairwise(places), pieces, strict=True):
            offset, modifier = struct.unpack_from("<IH", piece, 2)
            width, offset = (1, (offset - COMPRESSED) // 2) if offset & COMPRESSED else (2, offset)
            letters = self.main[offset : offset + (end - start) * width]
            if len(letters) < (end - start) * width:
                raise ValueError("a piece is cut short")
            yield (
                letters.decode("cp1252", "replace") if width == 1 else "".join(map(chr, array("H", letters)))
            )
            while start < end:
                (own, own_end), (shared, shared_end) = _at(characters, offset), _at(paragraphs, offset)
                count = min(max((min(own_end, shared_end) - offset) // width, 1), end - start)
                self._runs.append(
                    Run(start, start + count, offset, width, modifier, self._look(shared, own, modifier))
                )
                start, offset = start + count, offset + count * width

    def _read_pages(self, part: Part) -> list[tuple[int, bytes]]:
        """Where in the main stream each run or paragraph ends, and its properties."""
        found = []
        for page_number in dict.fromkeys(number(item, 0, 4) & 0x3FFFFF for item in self.listing(part, 4)[1]):
            page = self.main[page_number * _PAGE_BYTES : (page_number + 1) * _PAGE_BYTES]
            ends = struct.unpack_from(f"<{page[-1]}I", page, 4)
            for index, end in enumerate(ends):
                at = 2 * page[4 + 4 * len(ends) + index * (1 if part is Part.RUN_PAGES else 13)]
                size = page[at]
                if part is Part.PARAGRAPH_PAGES:
                    at, size = (at, 2 * size - 1) if size else (at + (at > 0), 2 * page[at + 1])
                found.append((end, page[at + 1 : at + 1 + size] if at else b""))
        return sorted(found)

    def _read_styles(self) -> Iterator[tuple[int, bytes]]:
        """The style that each is based on, and what it says of characters."""
        sheet = self.part(Part.STYLES)
        at, name_at = 2 + number(sheet, 0), number(sheet, 4)
        for _ in range(number(sheet, 2)):
            style = sheet[at + 2 : (at := at + 2 + number(sheet, at))]
            base, kind = divmod(number(style, 2), 16)
            own = name_at + 4 + 2 * number(style, name_at)
            if kind == 1:  # A paragraph's own properties come first.
                own += 2 + (number(style, own) + 1) // 2 * 2
            yield (
                (base, style[own + 2 : own + 2 + number(style, own)]) if kind in (1, 2) else (_NO_STYLE, b"")
            )

    def _read_fonts(self) -> Iterator[str]:
        table, at = self.part(Part.FONTS), 4
        while at < len(table):
            font = table[at + 1 : (at := at + 1 + table[at])]
            yield font[39:].decode("utf-16-le", "replace").partition("\0")[0]

    def _styled(self, style: int, depth: int = 0) -> Properties:
        if style >= len(self._styles) or depth > _MAX_STYLE_DEPTH:
            return {}
        base, own = self._styles[style]
        return _over(self._styled(base, depth + 1), read_properties(own))

    def _find_look(self, paragraph: bytes, run: bytes, modifier: int) -> Look:
        own = read_properties(run)
        if modifier & 1:
            own |= read_properties(self.modifiers[modifier >> 1])
        elif short := _SHORT.get(modifier >> 1 & 0x7F):
            own[short] = modifier >> 8
        found = _over(self._styled(number(paragraph, 0)) | self._styled(own.get(_STYLE, _NO_STYLE)), own)
        symbol, font = divmod(found.get(_SYMBOL, found.get(_FONT, 0)), 0x10000)
        return Look(
            emphasis=tuple(found.get(each, 0) for each in (BOLD, ITALIC, STRIKE)),
            is_hidden=bool(found.get(_VANISH) or found.get(_DELETED)),
            is_raised=found.get(_SCRIPT) == 1,
            rise_half_points=(found.get(_RISE, 0) ^ 0x8000) - 0x8000,
            is_struck_twice=bool(found.get(_DOUBLE_STRIKE) and not found.get(STRIKE)),
            is_in_table=bool(read_properties(paragraph[2:]).get(_IN_TABLE)),
            font=self._fonts[font] if font < len(self._fonts) else "",
            symbol=symbol,
            data_at=found.get(_DATA),
        )


def read_properties(data: bytes) -> Properties:
    """Those of a fixed size."""
    found, at = {}, 0
    while at + 2 < len(data):
        name = number(data, at)
        if size := _OPERAND_BYTES[name >> 13]:
            found[name] = number(data, at + 2, size)
        at += 2 + (size or 1 + data[at + 2])
    return found


def _over(base: Properties, own: Properties) -> Properties:
    """A switch may say 0x80 for "as the style has it", and 0x81 for the opposite."""
    relative = (name for name in _TOGGLES if own.get(name, 0) >= 0x80)
    return base | own | {name: base.get(name, 0) ^ own[name] & 1 for name in relative}


def _listing(data: bytes, item_bytes: int) -> tuple[list[int], list[bytes]]:
    """A PLC: positions, and an item for each but the last."""
    if len(data) < 4:
        return [], []
    count = (len(data) - 4) // (4 + item_bytes)
    items = (4 + 4 * count + index * item_bytes for index in range(count))
    return list(struct.unpack_from(f"<{count + 1}I", data)), [data[at : at + item_bytes] for at in items]


def _at(ends: list[tuple[int, bytes]], offset: int) -> tuple[bytes, int]:
    index = bisect_right(ends, offset, key=lambda each: each[0])
    return (ends[index][1], ends[index][0]) if index < len(ends) else (b"", 1 << 32)
