"""A PPT file's records, and a shape's text as paragraphs of Markdown, after [MS-PPT]."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from webstack_tier1.documents.marks import link
from webstack_tier1.documents.office.amendments import marked
from webstack_tier1.documents.symbols import is_symbol_font, respelt

TEXT_HEADER = 0xF9F
_WIDE_TEXT, _NARROW_TEXT, _STYLES, _ACTION, _ACTION_ATOM, _ACTION_RANGE = (
    0xFA0,
    0xFA8,
    0xFA1,
    0xFF2,
    0xFF3,
    0xFDF,
)
_FIELDS = (0xFD8, 0xFF7, 0xFF8, 0xFF9, 0xFFA, 0x1015)
"""A slide's number, date, header and footer, for which the text has a `*`."""
_BODIES = (1, 7, 8)
_BOLD, _ITALIC = 1, 2
# The properties that a run may have, in their order: the bits that say so, and the bytes that each takes.
_HAS_BULLET, _BULLET_FLAGS, _TABS, _FONT_STYLE, _POSITION = 1, 0xF, 1 << 20, 0xFFFF, 1 << 19
_FONT, _SYMBOL_FONT = 1 << 16, 1 << 23
_OF_PARAGRAPH = {
    **dict.fromkeys([_BULLET_FLAGS, 0x80, 0x10, 0x40], 2),
    0x20: 4,
    **dict.fromkeys(
        [0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000, _TABS, 1 << 16, 7 << 17, 1 << 21], 2
    ),
}
_OF_CHARACTERS = {
    **dict.fromkeys([_FONT_STYLE, _FONT, 1 << 21, 1 << 22, _SYMBOL_FONT, 1 << 17], 2),
    1 << 18: 4,
    _POSITION: 2,
}
_MARKUP = re.compile(r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|<(?=[A-Za-z/!])")
_Value = TypeVar("_Value")
_CONTROL = re.compile("[\0-\x08\x0c-\x1f]")


@dataclass(frozen=True, slots=True)
class Record:
    kind: int
    instance: int
    data: memoryview

    def __iter__(self) -> Iterator["Record"]:
        at = 0
        while at + 8 <= len(self.data):
            yield (record := record_at(self.data, at))
            at += 8 + len(record.data)

    def all(self, kind: int) -> Iterator["Record"]:
        return (each for each in self if each.kind == kind)

    def find(self, kind: int, instance: int | None = None) -> "Record":
        """An empty one if there is none."""
        return next((each for each in self.all(kind) if instance in (None, each.instance)), NOTHING)

    @property
    def text(self) -> str:
        return bytes(self.data).decode("utf-16-le", "replace").partition("\0")[0]

    def number(self, at: int = 0, size: int = 4) -> int:
        return int.from_bytes(self.data[at : at + size], "little")


NOTHING = Record(0, 0, memoryview(b""))


def record_at(data: memoryview, at: int) -> Record:
    options, kind, size = struct.unpack_from("<HHI", data, at)
    return Record(kind, options >> 4, data[at + 8 : at + 8 + size])


class Paragraph(NamedTuple):
    markdown: str
    depth: int | None
    """In a list."""


class _Look(NamedTuple):
    style: int = 0
    is_raised: bool = False
    fonts: tuple[str, ...] = ("", "")
    """For letters and for symbols, if it is a symbol font."""


def read_paragraphs(
    records: Sequence[Record], urls: Mapping[int, str], fonts: Mapping[int, str], *, with_emphasis: bool
) -> list[Paragraph]:
    """`records` start with the text's header. Positions count UTF-16 units."""
    found = {record.kind: record for record in records}
    narrow = bytes(found.get(_NARROW_TEXT, NOTHING).data).decode("latin-1")
    units = bytes(found.get(_WIDE_TEXT, NOTHING).data) or narrow.encode("utf-16-le")
    codes = memoryview(units).cast("H")
    is_body = records[0].number() in _BODIES
    depths, looks = _read_styles(found.get(_STYLES, NOTHING), len(codes), fonts, is_body)
    links: list[tuple[int, str]] = []
    for action, span in pairwise(records):
        if (action.kind, span.kind) == (_ACTION, _ACTION_RANGE):
            links += [
                (span.number(), ""),
                (span.number(4), urls.get(action.find(_ACTION_ATOM).number(4), "")),
            ]
    links = sorted(links, key=lambda each: each[0])
    fields = {record.number() for record in records if record.kind in _FIELDS}
    breaks = {at for at, code in enumerate(codes) if code == 0x0D}
    edges = {
        0,
        *(end for end, _ in [*looks, *links]),
        *(at + step for at in fields | breaks for step in (0, 1)),
    }

    def look_at(span: tuple[int, int]) -> tuple[_Look, str]:
        look = _at(looks, span[0], _Look())
        return look if with_emphasis else look._replace(style=0), _at(links, span[0], "")

    paragraphs = []
    spans = pairwise([*sorted(at for at in edges if at < len(codes)), len(codes)])
    for is_break, group in groupby(spans, lambda span: span[0] in breaks):
        if not is_break and (shown := [span for span in group if span[0] not in fields]):
            runs = [
                (_text(b"".join(units[2 * start : 2 * end] for start, end in run), look), (look.style, url))
                for (look, url), run in groupby(shown, look_at)
            ]
            markdown = "".join(
                _emphasised("".join(text for text, _ in alike), *key)
                for key, alike in groupby(runs, lambda run: run[1])
            )
            paragraphs.append(Paragraph(markdown.strip(), _at(depths, shown[0][0], None)))
    return [each for each in paragraphs if each.markdown]


def _text(units: bytes, look: _Look) -> str:
    text = respelt(units.decode("utf-16-le", "replace"), *look.fonts)
    text = _CONTROL.sub("", text).replace("\xa0", " ").replace("\v", "\n")
    words = text.strip()
    return text.replace(words, marked(_MARKUP.sub(r"\\\g<0>", words), is_raised=look.is_raised), 1)


def _emphasised(text: str, style: int, url: str) -> str:
    if not (words := text.strip()):
        return text
    stars = "*" * (2 * bool(style & _BOLD) + bool(style & _ITALIC))
    return text.replace(words, link(stars + words + stars, url) if url else stars + words + stars, 1)


def _read_styles(
    styles: Record, length: int, fonts: Mapping[int, str], is_body: bool
) -> tuple[list[tuple[int, int | None]], list[tuple[int, _Look]]]:
    """Where each run of paragraphs and of characters ends, and what it is like."""
    depths: list[tuple[int, int | None]] = []
    looks: list[tuple[int, _Look]] = []
    at = end = 0
    while end <= length and at < len(styles.data):
        end, depth, mask = end + styles.number(at), styles.number(at + 4, 2), styles.number(at + 6)
        values, at = _read_values(styles, at + 10, mask, _OF_PARAGRAPH)
        has_bullet = values[_BULLET_FLAGS] & _HAS_BULLET if mask & _HAS_BULLET else is_body
        depths.append((end, min(depth, 4) if has_bullet else None))
    end = 0
    while end <= length and at < len(styles.data):
        end, mask = end + styles.number(at), styles.number(at + 4)
        values, at = _read_values(styles, at + 8, mask, _OF_CHARACTERS)
        style = values.get(_FONT_STYLE, 0) & mask & (_BOLD | _ITALIC)
        names = (fonts.get(values.get(each, -1), "") for each in (_FONT, _SYMBOL_FONT))
        symbol_fonts = tuple(name if is_symbol_font(name) else "" for name in names)
        looks.append((end, _Look(style, 0 < values.get(_POSITION, 0) < 0x8000, symbol_fonts)))
    return depths or [(length, 0 if is_body else None)], looks


def _read_values(styles: Record, at: int, mask: int, sizes: Mapping[int, int]) -> tuple[dict[int, int], int]:
    values = {}
    for bits, size in sizes.items():
        if mask & bits:
            values[bits] = styles.number(at, size)
            at += size + (4 * values[bits] if bits == _TABS else 0)
    return values, at


def _at(runs: Sequence[tuple[int, _Value]], position: int, default: _Value) -> _Value:
    index = bisect_right(runs, position, key=lambda run: run[0])
    return runs[index][1] if index < len(runs) else default
