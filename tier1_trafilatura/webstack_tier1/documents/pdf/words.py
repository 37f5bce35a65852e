"""The words that a PDF page shows, in the order in which it draws them, with their places and their type.

Every call into PDFium costs a microsecond, so it is asked about words and not about characters.
"""

import ctypes
import math
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from webstack_tier1.documents.pdf.letters import clean

# PDFium marks a hyphen at the end of a line, and puts no line break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_MONOSPACE = re.compile(
    rb"mono(?!type)|courier|consol|menlo|typewriter|cms?l?tt|sftt|nimbusmon|txtt|t1xtt|inconsolata", re.I
)
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|cmssbx|sfbx|-medi(?!um)|(?:Libertine|Biolinum)[OT]B", re.I)
_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE,)
_FILLED_ONLY = (pdfium.FPDF_TEXTRENDERMODE_FILL,)
_TURNED_BACK = (1, -1j, -1, 1j)
_WHITE = 252
_SAME_BASELINE_EMS = 0.08

# The same function without pypdfium2's pointer objects, which are slow to make and cannot be compared.
_object_at = ctypes.CFUNCTYPE(ctypes.c_void_p, pdfium.FPDF_TEXTPAGE, ctypes.c_int)(
    ctypes.cast(pdfium.FPDFText_GetTextObject, ctypes.c_void_p).value or 0
)


class Rectangle(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, point: complex, slack: float = 0) -> bool:
        return (
            self.left - slack <= point.real <= self.right + slack
            and self.bottom - slack <= point.imag <= self.top + slack
        )

    def turned(self, quarter_turns: int) -> "Rectangle":
        """As text with that many turns measures it."""
        one, other = (
            corner * (-1j) ** quarter_turns
            for corner in (complex(self.left, self.bottom), complex(self.right, self.top))
        )
        left, right = sorted((one.real, other.real))
        bottom, top = sorted((one.imag, other.imag))
        return Rectangle(left, bottom, right, top)

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


class Style(NamedTuple):
    size: float
    quarter_turns: int = 0
    font: bytes = b""
    bold: bool = False
    monospace: bool = False
    is_unpainted: bool = False
    is_white: bool = False


@dataclass(slots=True)
class Word:
    """Places are in points, measured along the text, so a turned page reads like an upright one."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    follows_space: bool = True
    drawn_by: int | None = None
    """The address of its text object."""
    is_struck: bool = False
    url: str | None = None

    @property
    def middle(self) -> complex:
        return complex((self.left + self.right) / 2, self.baseline + 0.3 * self.style.size)

    @property
    def on_page(self) -> complex:
        """The middle, as the page measures it."""
        turns = self.style.quarter_turns
        return self.middle * 1j**turns if turns else self.middle


def read_words(page: pypdfium2.PdfPage) -> list[Word]:
    """A word with a raised or lowered part comes as several."""
    layer = page.get_textpage()
    try:
        return _Layer(layer).words()
    finally:
        layer.close()


class _Layer:
    def __init__(self, layer: pypdfium2.PdfTextPage) -> None:
        self._raw = layer.raw
        self._runs: dict[int | None, tuple[Style, float]] = {}
        self._fonts: dict[bytes, tuple[bytes, bool, bool]] = {}
        self._matrix, self._box = pdfium.FS_MATRIX(), pdfium.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._colour = [ctypes.c_uint() for _ in range(4)]
        self._name = ctypes.create_string_buffer(128)

    def words(self) -> list[Word]:
        text, raw, runs, words, run = self._text(), self._raw, self._runs, [], None
        for match in _WORD.finditer(text):
            start, end = match.span()
            letters, last_run = match[0], _object_at(raw, end - 1)
            follows_space = start == 0 or text[start - 1] not in "\r\n"
            # A word that ends in the text object where the last one ended lies wholly in it.
            first_run = run if last_run == run else _object_at(raw, start)
            style, baseline = runs.get(first_run) or self._run(first_run, start)
            run = last_run
            if first_run != last_run and (cuts := self._jumps(letters, start, style, baseline)):
                for first, cut in pairwise([start, *cuts, end]):
                    style, baseline = self._run(own_run := _object_at(raw, first), first)
                    left, right = self._extent(first, cut - 1, style.quarter_turns)
                    if part := clean(text[first:cut], style.font):
                        words.append(
                            Word(
                                part, left, right, baseline, style, follows_space and first == start, own_run
                            )
                        )
            elif (letters.isascii() and letters.isprintable()) or (letters := clean(letters, style.font)):
                left, right = self._extent(start, end - 1, style.quarter_turns)
                words.append(Word(letters, left, right, baseline, style, follows_space, first_run))
        return words

    def _text(self) -> str:
        count = pdfium.FPDFText_CountChars(self._raw)
        units = (ctypes.c_ushort * (2 * count + 1))()
        length = pdfium.FPDFText_GetText(self._raw, 0, count, units) - 1
        text = bytes(units)[: 2 * max(length, 0)].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text
        # The whole text leaves some characters out, which shifts the indices.
        codes = (pdfium.FPDFText_GetUnicode(self._raw, index) for index in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)

    def _origin(self, index: int, quarter_turns: int) -> complex:
        """Measured along the text."""
        pdfium.FPDFText_GetCharOrigin(self._raw, index, self._x, self._y)
        return complex(self._x.value, self._y.value) * _TURNED_BACK[quarter_turns]

    def _jumps(self, word: str, start: int, style: Style, baseline: float) -> list[int]:
        """Where its baseline changes, or it starts again over itself."""
        slack, turns = style.size * _SAME_BASELINE_EMS, style.quarter_turns
        # Some programs draw each letter by itself. Within a plain word, none is raised.
        if word.isalpha() and abs(self._origin(start + len(word) - 1, turns).imag - baseline) <= slack:
            return []
        origins = [self._origin(start + at, turns) for at in range(len(word))]
        steps = enumerate((after - before for before, after in pairwise(origins)), start=1)
        return [
            start + at
            for at, step in steps
            if abs(step.imag) > slack or (step.real < -slack and word.isascii())
        ]

    def _extent(self, first: int, last: int, quarter_turns: int) -> tuple[float, float]:
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._raw, first, box)
        if not quarter_turns:
            left, right = box.left, box.right
            if last != first:
                pdfium.FPDFText_GetLooseCharBox(self._raw, last, box)
            return (left, box.right) if left <= box.left else (box.left, right)
        ends = (box.bottom, box.top) if quarter_turns % 2 else (box.left, box.right)
        pdfium.FPDFText_GetLooseCharBox(self._raw, last, box)
        others = (box.bottom, box.top) if quarter_turns % 2 else (box.left, box.right)
        low, high = min(ends[0], others[0]), max(ends[1], others[1])
        return (low, high) if quarter_turns < 2 else (-high, -low)

    def _run(self, address: int | None, index: int) -> tuple[Style, float]:
        """The style and the baseline, which all the characters of one text object share."""
        if known := self._runs.get(address):
            return known
        raw, matrix = self._raw, self._matrix
        pdfium.FPDFText_GetMatrix(raw, index, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(raw, index)) * math.hypot(matrix.c, matrix.d) or 1.0
        quarter_turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(raw, index))
        is_filled = mode in _FILLED_ONLY and pdfium.FPDFText_GetFillColor(raw, index, *self._colour)
        red, green, blue, alpha = self._colour
        style = Style(
            round(size, 1),
            quarter_turns,
            *self._font(index),
            is_unpainted=mode in _UNPAINTED or bool(is_filled and not alpha.value),
            is_white=bool(is_filled) and min(red.value, green.value, blue.value) >= _WHITE,
        )
        run = style, self._origin(index, quarter_turns).imag
        if address:
            self._runs[address] = run
        return run

    def _font(self, index: int) -> tuple[bytes, bool, bool]:
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(self._raw, index, self._name, len(self._name), None)
        name = self._name.value
        if name not in self._fonts:
            self._fonts[name] = name, bool(_BOLD.search(name)), bool(_MONOSPACE.search(name))
        return self._fonts[name]
