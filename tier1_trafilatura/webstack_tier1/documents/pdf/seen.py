"""What a person sees on a page, where that differs from its text layer."""

import re
from collections.abc import Sequence
from itertools import islice

import pypdfium2
import pypdfium2.raw as pdfium

from webstack_common.words import count_words
from webstack_tier1.documents.pdf.blots import without_blotted
from webstack_tier1.documents.pdf.covers import MAX_OBJECTS, Drawing, is_filled
from webstack_tier1.documents.pdf.lines import PdfLine
from webstack_tier1.documents.pdf.words import Rectangle, Word

_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff]")
_FEW_WORDS = 25
# Libraries and scanners print some lines of real text on each scanned page, small or in its margin.
_STAMP_WORDS, _STAMP_LINES, _STAMP_POINTS = 150, 6, 12
_MARGIN = 0.15
# Letters that were turned into curves have many points each, and unlike a chart's dots they differ.
_LETTER_POINTS, _OUTLINE_POINTS, _OUTLINE_KINDS, _LONG_OUTLINE_POINTS = 8, 300, 8, 200
_MAX_GROUNDS = 500
_LARGE_PICTURE_SHARE, _MAX_LARGE_PICTURES = 0.08, 12
_RULE_POINTS, _FRAME_PATHS = 4, 3


class Graphics:
    """A page's pictures and shapes."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page = page
        self._drawing = Drawing(page)
        self.box = Rectangle(*page.get_bbox())

    def shown(self, words: list[Word]) -> list[Word]:
        """Less what is off the page, unpainted, white on white, or blotted out. A scan's text layer stays."""
        left, bottom, right, top = self.box
        words = [
            word
            for word in words
            if (left < word.left < right and bottom < word.baseline < top and not word.style.quarter_turns)
            or self.box.holds(word.on_page, word.style.size / 2)
        ]
        if any(word.style.is_white for word in words) and len(self._drawing.grounds) <= _MAX_GROUNDS:
            words = [word for word in words if not word.style.is_white or _is_on(word, self._drawing.grounds)]
        if any(word.style.is_unpainted for word in words):
            pictures = self._drawing.pictures[:_MAX_GROUNDS]
            on_pictures = [word for word in words if _is_on(word, pictures)]
            painted = [word for word in on_pictures if not word.style.is_unpainted]
            # A letterhead or a slide's backdrop is a picture too, but real text stands on it.
            is_layer = len(on_pictures) > 2 * len(painted) or (self._is_covered and self._is_stamp(painted))
            words = [
                word for word in words if not word.style.is_unpainted or (is_layer and _is_on(word, pictures))
            ]
        return without_blotted(self._page, self._drawing, words)

    def needs_ocr(self, words: list[Word]) -> bool:
        """Whether the page may show words that are not among these."""
        if is_garbled(words):
            return True
        if len(words) > _STAMP_WORDS:
            return False
        if not words:
            return bool(self._drawing.pictures) or self._has_outlined_letters(0)
        count = count_words(" ".join(word.text for word in words))
        if count > _STAMP_WORDS or any(word.style.is_unpainted for word in words):
            return False
        if count >= _FEW_WORDS and not self._is_stamp(words):
            return False
        return self._is_covered or self._has_outlined_letters(count)

    def has_large_picture(self, words: list[Word]) -> bool:
        """One that could hold a table or a chart: not a logo, and not the text's backdrop."""
        large = (box for box in self._drawing.pictures if box.area > _LARGE_PICTURE_SHARE * self.box.area)
        return any(
            sum(box.holds(word.on_page) for word in words) < min(_FEW_WORDS, len(words) / 2)
            for box in islice(large, _MAX_LARGE_PICTURES)
        )

    def may_have_rules(self, lines: Sequence[PdfLine], *, for_a_table: bool) -> bool:
        """Whether a path may strike a word, or frame a table."""
        paths, count = 0, len(self._drawing.outermost)
        for kind, item in self._drawing.outermost:
            if kind == pdfium.FPDF_PAGEOBJ_FORM and pdfium.FPDFFormObj_CountObjects(item) > count > 0:
                if count < len(lines) + 2:  # The form holds the page's text.
                    return True
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                box = self._drawing.bounds(item)
                paths += 1 + pdfium.FPDFPath_CountSegments(item) // 6
                if paths >= (_FRAME_PATHS if for_a_table else MAX_OBJECTS) or _may_strike(box, lines):
                    return True
        return False

    def _is_stamp(self, words: list[Word]) -> bool:
        left, bottom, right, top = self.box
        across, up = _MARGIN * (right - left) / 2, _MARGIN * (top - bottom)
        inner = Rectangle(left + across, bottom + up, right - across, top - up)
        words = [word for word in words if inner.holds(word.on_page)]
        lines = {round(word.baseline) for word in words}
        return len(lines) <= _STAMP_LINES and all(word.style.size <= _STAMP_POINTS for word in words)

    @property
    def _is_covered(self) -> bool:
        return sum(picture.area for picture in self._drawing.pictures) > self.box.area / 2

    def _has_outlined_letters(self, words: int) -> bool:
        points = [pdfium.FPDFPath_CountSegments(path) for path in self._drawing.paths if is_filled(path)]
        points = [count for count in points if count >= _LETTER_POINTS]
        is_varied = len(set(points)) >= _OUTLINE_KINDS or max(points, default=0) >= _LONG_OUTLINE_POINTS
        # Beside a few words of real text, a logo is not worth the time.
        return is_varied and sum(points) >= _OUTLINE_POINTS * (1 + words / 2)


def is_garbled(words: list[Word]) -> bool:
    """A font without a map to Unicode shows well and yields nonsense."""
    text = "".join(word.text for word in words)
    return len(_UNMAPPED.findall(text)) > len(text) / 3


def _may_strike(path: Rectangle, lines: Sequence[PdfLine]) -> bool:
    height = (path.bottom + path.top) / 2
    return path.top - path.bottom < _RULE_POINTS < path.right - path.left and any(
        0.1 < (height - line.baseline) / line.size < 0.6
        and line.left - line.size < path.left
        and path.right < line.right + line.size
        for line in lines
    )


def _is_on(word: Word, boxes: list[Rectangle]) -> bool:
    point = word.on_page
    return any(box.holds(point) for box in boxes)
