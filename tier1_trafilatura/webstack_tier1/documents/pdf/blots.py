"""Words that something hides: a redaction, or an old figure that was covered and written over.

A cover only raises the doubt, since it may be clipped or see-through. The page's pixels settle it.
"""

import ctypes
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from webstack_tier1.documents.pdf.covers import Cover, Drawing
from webstack_tier1.documents.pdf.words import Rectangle, Word, read_words

_MAX_SIDE_PIXELS, _MAX_SCALE = 2000, 2
_SURELY_SHOWN, _MOSTLY_HIDDEN = 0.5, 0.35
"""Shares of a word's width that has ink, and of its own ink."""
_SCAN_SHARE, _SMALL_SCAN_SHARE, _PATCH_SHARE = 0.5, 0.08, 0.02
_LETTER_CONTRAST, _BLANK_SHARE = 32, 0.8
_MAX_REREAD_WORDS = 200

_Doubts = dict[int, list[Cover]]
"""A word's position, to what may hide it."""


def without_blotted(page: pypdfium2.PdfPage, drawing: Drawing, words: list[Word]) -> list[Word]:
    first = next(iter(drawing.texts), 0)
    covers = drawing.covers() if words else []
    if not (suspects := [each for each in covers if each.order > first or each.is_solid]):
        return words
    orders = {ctypes.addressof(item.contents): order for order, item in drawing.texts.items()}
    places = [orders.get(word.drawn_by or 0, 0) for word in words]
    if not (doubts := _find_doubts(drawing, suspects, words, places)):
        return words
    area = Rectangle(*page.get_bbox()).area
    scans = _scans_over_text(doubts, len(words), area)
    under = [words[at] for at, over in doubts.items() if scans & _orders(over)]
    if any(not word.style.is_unpainted for word in under) and _is_blank_at(page, under):
        scans = set()
    layer = {at for at, over in doubts.items() if words[at].style.is_unpainted or scans & _orders(over)}
    hidden = set()
    if painted := {at: over for at, over in doubts.items() if at not in layer}:
        hidden |= _hidden(page, words, painted, _texts_of(drawing, places, painted))
    # A scan's text layer never shows. It stands for the picture, so it goes where the picture is hidden.
    pictures = [each for each in covers if each.is_picture and each.bounds.area > _PATCH_SHARE * area]
    large = _orders(pictures)
    patches = {at: [each for each in doubts[at] if each.order not in large] for at in layer}
    if pictures and (patched := {at: over for at, over in patches.items() if over}):
        # The picture may be a mere watermark, through which the text itself shows.
        items = [each.item for each in pictures] + _texts_of(drawing, places, patched)
        hidden |= _hidden(page, words, patched, items)
    with _left_out([drawing.texts[places[at]] for at in hidden]):
        return _written_over(page, words, hidden)


def _find_doubts(
    drawing: Drawing, covers: Sequence[Cover], words: Sequence[Word], places: Sequence[int]
) -> _Doubts:
    """What is drawn over a word's middle, and a box of its own colour under it."""
    middles, orders = np.array([word.on_page for word in words]), np.array(places)
    across, up = middles.real, middles.imag
    colour_of = cache(lambda order: _colour(drawing.texts[order]))
    doubts: _Doubts = {}
    for cover in covers:
        left, bottom, right, top = cover.bounds
        held = np.flatnonzero(
            (left <= across) & (across <= right) & (bottom <= up) & (up <= top) & (orders > 0)
        )
        colour = _colour(cover.item) if len(held) and cover.is_solid else None
        for at in (held if colour else held[orders[held] < cover.order]).tolist():
            if places[at] < cover.order or colour == colour_of(places[at]):
                doubts.setdefault(at, []).append(cover)
    return doubts


def _scans_over_text(doubts: _Doubts, word_count: int, page_area: float) -> set[int]:
    """Some programs paint a scan's text layer, and then the scan over it."""
    over = [[each for each in covers if each.is_picture] for covers in doubts.values()]
    shares = {each.order: each.bounds.area / page_area for covers in over for each in covers}
    holds_most = 2 * sum(map(bool, over)) > word_count
    is_scan = sum(shares.values()) > (_SMALL_SCAN_SHARE if holds_most else _SCAN_SHARE)
    return set(shares) if is_scan else set()


def _is_blank_at(page: pypdfium2.PdfPage, words: Sequence[Word]) -> bool:
    """Whether the page shows nothing like letters at most of their places, as a scan of them would."""
    sheet = _Sheet(page, with_annotations=False)
    bands = (sheet.band(sheet.pixels, word) for word in words)
    return sum(not band.size or np.ptp(band) < _LETTER_CONTRAST for band in bands) > _BLANK_SHARE * len(words)


def _orders(covers: Iterable[Cover]) -> set[int]:
    return {cover.order for cover in covers}


def _texts_of(drawing: Drawing, places: Sequence[int], doubts: _Doubts) -> list[Any]:
    """The objects that draw these words.

    One that starts no word goes on with the last, or is a second copy, which PDFium reads no text from.
    """

    def place(item: object) -> tuple[int, ...]:
        return tuple(map(round, drawing.bounds(item)))

    doubted, starts = {places[at] for at in doubts}, set(places)
    items, taken, is_doubted = [], set(), False
    for order, item in drawing.texts.items():
        is_doubted = order in doubted or (order not in starts and (is_doubted or place(item) in taken))
        if is_doubted:
            items.append(item)
            taken.add(place(item))
    return items


def _hidden(
    page: pypdfium2.PdfPage, words: Sequence[Word], doubts: _Doubts, items: Sequence[Any]
) -> set[int]:
    """The words at whose place `items` show far less than they would without the covers."""
    shown = _Ink(page, items, with_annotations=True)
    faint = {at: ink.sum() for at in doubts if (ink := shown.across(words[at])).mean() < _SURELY_SHOWN}
    if not faint:
        return set()
    with _left_out([cover.item for at in faint for cover in doubts[at] if cover.item]):
        bare = _Ink(page, items, with_annotations=False)
    return {at for at, ink in faint.items() if ink < _MOSTLY_HIDDEN * bare.across(words[at]).sum()}


def _written_over(page: pypdfium2.PdfPage, words: list[Word], hidden: set[int]) -> list[Word]:
    """Less the hidden words, which must be left out of the page.

    What stands over one is read again, since PDFium drops a letter that is printed over its like.
    """
    kept = [word for at, word in enumerate(words) if at not in hidden]
    if not 0 < len(hidden) <= _MAX_REREAD_WORDS:
        return kept
    over = {word.drawn_by for word in kept if any(_overlap(word, words[at]) for at in hidden)}
    counts = Counter(word.drawn_by for word in kept)
    fresh = defaultdict(list)
    for word in read_words(page) if over else ():
        fresh[word.drawn_by].append(word)
    # An object that lost words of its own would get them back.
    whole = {
        source
        for source in over - {words[at].drawn_by for at in hidden}
        if 0 < len(fresh[source]) <= counts[source]
    }
    return [
        new for word in kept for new in (fresh.pop(word.drawn_by, []) if word.drawn_by in whole else [word])
    ]


def _overlap(word: Word, other: Word) -> bool:
    return (
        abs(word.baseline - other.baseline) < other.style.size / 2
        and min(word.right, other.right) - max(word.left, other.left) > other.style.size / 5
        and word.style.quarter_turns == other.style.quarter_turns
    )


def _colour(item: object) -> tuple[int, ...]:
    parts = [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFPageObj_GetFillColor(item, *parts)
    return tuple(part.value for part in parts)


@contextmanager
def _left_out(items: Sequence[Any]) -> Iterator[None]:
    for item in items:
        pdfium.FPDFPageObj_SetIsActive(item, False)
    try:
        yield
    finally:
        for item in items:
            pdfium.FPDFPageObj_SetIsActive(item, True)


class _Sheet:
    """The page as it is drawn now, in grey."""

    def __init__(self, page: pypdfium2.PdfPage, *, with_annotations: bool) -> None:
        scale = min(_MAX_SCALE, _MAX_SIDE_PIXELS / max(*page.get_size(), 1))
        self._bitmap = page.render(
            scale=scale, draw_annots=with_annotations, may_draw_forms=with_annotations, grayscale=True
        )
        self.pixels: NDArray[np.uint8] = self._bitmap.to_numpy()
        self._place = self._bitmap.get_posconv(page).to_bitmap
        self._quarter_turns = page.get_rotation() // 90

    def band(self, pixels: NDArray[Any], word: Word) -> NDArray[Any]:
        """Those of the word's middle, turned so that it runs across.

        A tail or the next word may stick out from under a cover.
        """
        slack = min(word.style.size / 4, (word.right - word.left) / 4)
        band = Rectangle(
            word.left + slack, word.baseline, word.right - slack, word.baseline + word.style.size / 2
        )
        band = band.turned(-word.style.quarter_turns)
        corners = self._place(band.left, band.bottom), self._place(band.right, band.top)
        (left, right), (top, bottom) = (
            sorted(max(at, 0) for at in each) for each in zip(*corners, strict=True)
        )
        pixels = pixels[top : bottom + 1, left : right + 1]
        return pixels.T if (word.style.quarter_turns + self._quarter_turns) % 2 else pixels


class _Ink:
    """The pixels that differ when some objects are not drawn."""

    def __init__(self, page: pypdfium2.PdfPage, items: Sequence[Any], *, with_annotations: bool) -> None:
        with _left_out(items):
            without = _Sheet(page, with_annotations=with_annotations)
        self._whole = _Sheet(page, with_annotations=with_annotations)
        self._differs = without.pixels != self._whole.pixels

    def across(self, word: Word) -> NDArray[np.bool_]:
        """For each pixel along the word, whether there is ink."""
        pixels = self._whole.band(self._differs, word)
        return np.atleast_1d(pixels.any(axis=0) if pixels.size else False)
