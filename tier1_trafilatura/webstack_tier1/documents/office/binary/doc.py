"""What anydoc misses in a DOC file: raised, hidden and deleted text, symbols, boxes, comments and headers.

A document is a table of pieces of text, so it is amended by writing another table.
"""

import re
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise, product

from webstack_tier1.documents.office.amendments import (
    Amendments,
    comment,
    is_shifted_up,
    marked,
    without_page_numbers,
)
from webstack_tier1.documents.office.binary.compound import number, pack
from webstack_tier1.documents.office.binary.doc_text import (
    BOLD,
    COMPRESSED,
    COUNTS_AT,
    ITALIC,
    STRIKE,
    Part,
    Run,
    Story,
    WordText,
    read_properties,
)
from webstack_tier1.documents.symbols import is_symbol_font, spelt_out, symbol

# What ends a paragraph or a cell, parts a field, or stands for a note or a picture.
_STRUCTURE = re.compile("[\0-\x08\x0a-\x1d]")
_FIELD_MARK = re.compile("[\x13-\x15]")
_FORM_FIELD = re.compile("\x13 *FORM(?:CHECKBOX|DROPDOWN) *(\x01)\x14?\x15")
_EMPHASES = list(product((0, 1), repeat=3))
_TITLE_PAGE, _CHECK_BOX, _AS_BY_DEFAULT = 0x300A, 1, 25
_LANGUAGE_AT, _ASIAN_LANGUAGE_AT, _ENGLISH = 0x06, 0x3C, 0x409
_SEPARATORS = 6
"""The first stories of the margins are the lines over footnotes."""


def amend_doc(word: WordText, amendments: Amendments) -> bytes:
    notes = [
        (Story.FOOTNOTES, Part.FOOTNOTE_MARKS, Part.FOOTNOTES),
        (Story.ENDNOTES, Part.ENDNOTE_MARKS, Part.ENDNOTES),
    ]
    reader = _Reader(word, {at for _, marks, _ in notes for at in word.listing(marks, 2)[0][:-1]})
    reader.additions |= dict(_form_values(word)) | dict(_comments(word, reader))
    _read_margins(word, reader, amendments)

    copy, counts = _Copy(word), [0] * 8
    for start, end in _main_with_boxes(word):
        copy.add(reader.read(start, end))
    counts[Story.MAIN] = copy.length
    for story, marks, texts in notes:
        places, items = word.listing(marks, 2)
        copy.put(marks, [copy.moved.get(at, 0xFFFFFFFF) for at in places], b"".join(items))
        first, starts = copy.length, [0]
        for start, end in word.ranges(story, texts):
            copy.add(reader.read(start, end))
            starts.append(copy.length - first)
        copy.put(texts, starts)
        counts[story] = copy.length - first
    return copy.pack(counts)


class _Reader:
    def __init__(self, word: WordText, note_marks: set[int]) -> None:
        self._word, self._note_marks = word, note_marks
        self.additions: dict[int, str] = {}
        """Text to follow the mark at that position."""
        marks = {mark.start() for mark in _STRUCTURE.finditer(word.text)} | note_marks
        self._cuts = sorted(marks | {at + 1 for at in marks})
        self._code_edges = list(_code_edges(word.text))

    def read(self, start: int, end: int) -> Iterator[tuple[Run, str | None]]:
        """Each run, and the text that it shows, or None for its own."""
        for whole in self._word.runs(start, end):
            cuts = self._cuts[bisect_right(self._cuts, whole.start) : bisect_left(self._cuts, whole.end)]
            for first, last in pairwise([whole.start, *cuts, whole.end]):
                run = Run(first, last, whole.offset + (first - whole.start) * whole.width, *whole[3:])
                if (
                    first in self._note_marks
                    or _STRUCTURE.match(self._word.text, first)
                    or self._is_code(first)
                ):
                    yield run, None
                    if first in self.additions and not run.look.is_hidden:
                        yield run, self.additions[first]
                elif not run.look.is_hidden:
                    yield run, self._shown(run)

    def plain(self, start: int, end: int) -> str:
        texts = (
            self._text(run) if text is None else text
            for run, text in self.read(start, end)
            if not self._is_code(run.start)
        )
        text = _FIELD_MARK.sub("", "".join(texts)).replace("\x1e", "-").replace("\x1f", "")
        return " ".join(_STRUCTURE.sub(" ", text).split())

    def _shown(self, run: Run) -> str | None:
        look = run.look
        is_raised = look.is_raised or is_shifted_up(
            self._word.text[run.start : run.end], look.rise_half_points
        )
        if not (look.symbol or is_raised or look.is_struck_twice or is_symbol_font(look.font)):
            return None
        text = self._text(run)
        text = symbol(look.font, look.symbol) * len(text) if look.symbol else spelt_out(look.font, text)
        return marked(text, is_raised=is_raised, is_struck=look.is_struck_twice)

    def _text(self, run: Run) -> str:
        return (
            self._word.text[run.start : run.end].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )

    def _is_code(self, at: int) -> bool:
        return bisect_right(self._code_edges, at) % 2 == 1


def _code_edges(text: str) -> Iterator[int]:
    """Where a field's code starts and ends, in turn. Fields nest, and the result follows the code."""
    is_code: list[bool] = []
    open_codes = 0
    for mark in _FIELD_MARK.finditer(text):
        before = open_codes
        if mark[0] == "\x13":
            is_code.append(True)
            open_codes += 1
        elif is_code:
            open_codes -= is_code.pop()
            is_code += [False] * (mark[0] == "\x14")
        if bool(before) != bool(open_codes):
            yield mark.start()


class _Copy:
    def __init__(self, word: WordText) -> None:
        self._word = word
        self._main, self._table = bytearray(word.main), bytearray(word.table)
        self._places, self._pieces = [0], bytearray()
        self.moved: dict[int, int] = {}
        """Where each run starts now."""

    @property
    def length(self) -> int:
        return self._places[-1]

    def add(self, runs: Iterator[tuple[Run, str | None]]) -> None:
        for run, text in runs:
            if text is None:
                self.moved[run.start] = self.length
                offset = run.offset if run.width == 2 else 2 * run.offset | COMPRESSED
                self._add_piece(run.end - run.start, offset, run.modifier)
            elif units := text.encode("utf-16-le"):
                emphasis = len(self._word.modifiers) + _EMPHASES.index(run.look.emphasis)
                self._add_piece(len(units) // 2, len(self._main), emphasis << 1 | 1)
                self._main += units

    def put(self, part: Part, places: list[int], items: bytes = b"", *, head: bytes = b"") -> None:
        data = head + struct.pack(f"<{len(places)}I", *places) + items
        struct.pack_into("<II", self._main, part.at, len(self._table), len(data))
        self._table += data

    def pack(self, counts: list[int]) -> bytes:
        emphases = (
            struct.pack("<HBHBHB", BOLD, bold, ITALIC, italic, STRIKE, struck)
            for bold, italic, struck in _EMPHASES
        )
        head = b"".join(
            struct.pack("<BH", 1, len(each)) + each for each in chain(self._word.modifiers, emphases)
        )
        head += struct.pack("<BI", 2, 4 * len(self._places) + len(self._pieces))
        self.put(Part.PIECES, self._places, bytes(self._pieces), head=head)
        struct.pack_into("<8I", self._main, COUNTS_AT, *counts)
        # A piece of single bytes is in cp1252 whatever the language, but anydoc goes by the language.
        struct.pack_into("<H", self._main, _LANGUAGE_AT, _ENGLISH)
        struct.pack_into("<H", self._main, _ASIAN_LANGUAGE_AT, _ENGLISH)
        self._main[11] |= 2  # The table is the second of two.
        return pack({"WordDocument": self._main, "1Table": self._table, "Data": self._word.data})

    def _add_piece(self, length: int, offset: int, modifier: int) -> None:
        self._places.append(self.length + length)
        self._pieces += struct.pack("<2xIH", offset, modifier)


def _main_with_boxes(word: WordText) -> Iterator[tuple[int, int]]:
    """A text box follows the paragraph or the table that holds it. One in a group of shapes comes last."""
    start, end = word.story(Story.MAIN)
    places, shapes = word.listing(Part.SHAPES, 26)
    anchors = {shape[:4]: at for at, shape in zip(places, shapes, strict=False)}
    boxes = zip(
        word.ranges(Story.TEXT_BOXES, Part.TEXT_BOXES, 22),
        word.listing(Part.TEXT_BOXES, 22)[1][:-1],
        strict=False,
    )
    used = sorted((anchors.get(box[14:18], end), span) for span, box in boxes if not number(box, 8))
    ends = [
        run.start + mark.end()
        for run in word.runs(start, end if used else start)
        if not run.look.is_in_table
        for mark in re.finditer("\r", word.text[run.start : run.end])
    ]
    for anchor, span in used:
        if not any(run.look.is_hidden for run in word.runs(anchor, min(anchor + 1, end))):
            after = ends[index] if (index := bisect_right(ends, anchor)) < len(ends) else end
            yield from ((start, after), span)
            start = after
    yield start, end


def _comments(word: WordText, reader: _Reader) -> Iterator[tuple[int, str]]:
    names, authors, at = word.part(Part.COMMENT_AUTHORS), dict[int, str](), 0
    while at < len(names):
        authors[len(authors)], at = _string(names, at)
    spans = word.ranges(Story.COMMENTS, Part.COMMENTS)
    for at, mark, span in zip(*word.listing(Part.COMMENT_MARKS, 30), spans, strict=False):
        yield at, comment(authors.get(number(mark, 20)), reader.plain(*span))


def _form_values(word: WordText) -> Iterator[tuple[int, str]]:
    """Of tick boxes and lists, which have no text. Their FFData follows a picture's header."""
    for field in _FORM_FIELD.finditer(word.text):
        start = next(word.runs(*field.span(1))).look.data_at
        if start is None:
            continue
        data = word.data[start + 68 : start + min(number(word.data, start, 4), 0x4000)]
        choice, kind = divmod(data[4] & 0x7F, 4)
        at = _string(data, 10)[1] + 2
        choice = number(data, at) if choice == _AS_BY_DEFAULT else choice
        if kind == _CHECK_BOX:
            yield field.end() - 1, "☒" if choice else "☐"
            continue
        at += 2
        for _ in ("format", "help", "status", "entry macro", "exit macro"):
            at = _string(data, at)[1] + 2
        text, at = "", at + 6
        for _ in range(min(choice + 1, number(data, at - 4))):
            text, at = _string(data, at)
        yield field.end() - 1, text


def _read_margins(word: WordText, reader: _Reader, amendments: Amendments) -> None:
    """Each section has a header and a footer for even pages, for odd ones, and for its first."""
    spans = word.ranges(Story.MARGINS, Part.MARGINS)[_SEPARATORS:]
    has_even = number(word.part(Part.SETTINGS), 0) & 1
    for index, section in enumerate(word.listing(Part.SECTIONS, 12)[1]):
        at = number(section, 2, 4)
        has_first = read_properties(word.main[at + 2 : at + 2 + number(word.main, at)]).get(_TITLE_PAGE)
        headers, footers = amendments.headers, amendments.footers
        kinds = (
            (headers, has_even),
            (headers, True),
            (footers, has_even),
            (footers, True),
            (headers, has_first),
            (footers, has_first),
        )
        for (texts, is_shown), span in zip(kinds, spans[6 * index : 6 * index + 6], strict=False):
            texts += without_page_numbers([reader.plain(*span)] if is_shown else [])
    amendments.headers += without_page_numbers([reader.plain(*word.story(Story.MARGIN_BOXES))])


def _string(data: bytes, at: int) -> tuple[str, int]:
    """One that follows its length, and where it ends."""
    end = at + 2 + 2 * number(data, at)
    return data[at + 2 : end].decode("utf-16-le", "replace"), end
