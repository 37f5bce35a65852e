"""What lies over a page: links, struck passages, and what was typed into a form."""

import ctypes
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from webstack_tier1.documents.marks import is_address
from webstack_tier1.documents.pdf.words import Rectangle, Style, Word

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_PAINTING = (
    pdfium.FPDF_ANNOT_SQUARE,
    pdfium.FPDF_ANNOT_CIRCLE,
    pdfium.FPDF_ANNOT_POLYGON,
    pdfium.FPDF_ANNOT_LINE,
    pdfium.FPDF_ANNOT_POLYLINE,
    pdfium.FPDF_ANNOT_INK,
    pdfium.FPDF_ANNOT_STAMP,
    pdfium.FPDF_ANNOT_HIGHLIGHT,
    pdfium.FPDF_ANNOT_FREETEXT,
    pdfium.FPDF_ANNOT_REDACT,
    pdfium.FPDF_ANNOT_WIDGET,
)
_PASSWORD = 1 << 13
_FIELD_POINTS = 10.0
_MAX_ANNOTATIONS = 2000


def annotate(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, words: list[Word]) -> list[Word]:
    """Marks the words that are linked or struck, and returns them with each filled field beside its label."""
    if not pdfium.FPDFPage_GetAnnotCount(page.raw):
        return words
    places = _Places(words)
    for annotation in _shown(page):
        _apply(pdf, annotation, places)
    return places.with_additions()


def opaque_annotations(page: pypdfium2.PdfPage) -> list[Rectangle]:
    """The places of those that may be."""
    return [_rectangle(each) for each in _shown(page) if pdfium.FPDFAnnot_GetSubtype(each) in _PAINTING]


def _shown(page: pypdfium2.PdfPage) -> Iterator[Any]:
    for index in range(min(pdfium.FPDFPage_GetAnnotCount(page.raw), _MAX_ANNOTATIONS)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        try:
            if not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                yield annotation
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


class _Places:
    """A page's words by their height, and the words to be put among them."""

    def __init__(self, words: list[Word]) -> None:
        self._words = words
        self._by_height = sorted(words, key=lambda word: word.on_page.imag)
        self._heights = [word.on_page.imag for word in self._by_height]
        self._before: dict[int, list[Word]] = {}
        self._after: dict[int, list[Word]] = {}
        self._loose: list[Word] = []

    def level_with(self, box: Rectangle) -> list[Word]:
        return self._by_height[bisect_left(self._heights, box.bottom) : bisect_right(self._heights, box.top)]

    def within(self, box: Rectangle) -> list[Word]:
        return [word for word in self.level_with(box) if box.holds(word.on_page)]

    def add(self, text: str, box: Rectangle, *, name: str = "", is_box: bool = False) -> None:
        """A value follows the label on its left, and a box leads the one on its right."""
        level = [word for word in self.level_with(box) if not word.style.quarter_turns]
        lefts = [word for word in level if word.middle.real < (box.left + box.right) / 2]
        left = max(lefts, key=lambda word: word.right, default=None)
        right = min(
            (word for word in level if word.left >= box.right - 2), key=lambda word: word.left, default=None
        )
        if is_box and right and (not left or right.left - box.right <= box.left - left.right + 2):
            label, additions = right, self._before
        elif left:
            label, additions = left, self._after
        else:
            self._add_alone(text, box, name)
            return
        word = Word(text, box.left, box.right, label.baseline, Style(label.style.size))
        additions.setdefault(id(label), []).append(word)

    def _add_alone(self, text: str, box: Rectangle, name: str) -> None:
        over = self.level_with(Rectangle(box.left, box.top, box.right, box.top + 2 * _FIELD_POINTS))
        over = [word for word in over if box.left - _FIELD_POINTS <= word.middle.real <= box.right]
        label = min(over, key=lambda word: (round(word.baseline), -word.right), default=None)
        text = f"{name}: {text}" if name and not label else text
        word = Word(text, box.left, box.right, box.top - _FIELD_POINTS, Style(_FIELD_POINTS))
        (self._after.setdefault(id(label), []) if label else self._loose).append(word)

    def with_additions(self) -> list[Word]:
        if not (self._before or self._after):
            return self._words + self._loose
        words = []
        for word in self._words:
            after = sorted(self._after.get(id(word), ()), key=lambda each: (-each.baseline, each.left))
            words += [*self._before.get(id(word), ()), word, *after]
        return words + self._loose


def _apply(pdf: pypdfium2.PdfDocument, annotation: Any, places: _Places) -> None:
    match pdfium.FPDFAnnot_GetSubtype(annotation):
        case pdfium.FPDF_ANNOT_LINK if url := _url(pdf, annotation):
            for box in _boxes(annotation):
                for word in places.within(box):
                    word.url = url
        case pdfium.FPDF_ANNOT_STRIKEOUT:
            for box in _boxes(annotation):
                for word in places.within(box):
                    word.is_struck = True
        case pdfium.FPDF_ANNOT_FREETEXT:
            if text := _string(partial(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")):
                places.add(text, _rectangle(annotation))
        case pdfium.FPDF_ANNOT_WIDGET:
            _add_field(pdf.formenv.raw if pdf.formenv else None, annotation, places)


def _add_field(form: Any, widget: Any, places: _Places) -> None:
    def ask(function: Any) -> str:
        return _string(partial(function, form, widget))

    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _TICKED:
        text = "[x]" if pdfium.FPDFAnnot_IsChecked(form, widget) else "[ ]"
    elif kind in _TYPED and not pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        text = ", ".join(_choices(form, widget)) or ask(pdfium.FPDFAnnot_GetFormFieldValue)
    else:
        return
    if text:
        name = ask(pdfium.FPDFAnnot_GetFormFieldAlternateName) or ask(pdfium.FPDFAnnot_GetFormFieldName)
        places.add(text, _rectangle(widget), name=name, is_box=kind in _TICKED)


def _choices(form: Any, widget: Any) -> Iterator[str]:
    """As they are shown: a choice's value may be a code."""
    for index in range(pdfium.FPDFAnnot_GetOptionCount(form, widget)):
        if pdfium.FPDFAnnot_IsOptionSelected(form, widget, index):
            yield _string(partial(pdfium.FPDFAnnot_GetOptionLabel, form, widget, index))


def _url(pdf: pypdfium2.PdfDocument, annotation: Any) -> str | None:
    action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation))
    size = pdfium.FPDFAction_GetURIPath(pdf.raw, action, None, 0)
    buffer = ctypes.create_string_buffer(size + 1)
    pdfium.FPDFAction_GetURIPath(pdf.raw, action, buffer, size)
    url = buffer.value.decode(errors="replace").strip()
    return url if is_address(url) else None


def _boxes(annotation: Any) -> list[Rectangle]:
    """One for each line that it covers."""
    boxes, corners = [], pdfium.FS_QUADPOINTSF()
    for index in range(min(pdfium.FPDFAnnot_CountAttachmentPoints(annotation), _MAX_ANNOTATIONS)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
        xs, ys = ([getattr(corners, f"{axis}{corner}") for corner in "1234"] for axis in "xy")
        boxes.append(Rectangle(min(xs), min(ys), max(xs), max(ys)))
    return boxes or [_rectangle(annotation)]


def _rectangle(annotation: Any) -> Rectangle:
    box = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, box)
    return Rectangle(box.left, box.bottom, box.right, box.top).turned(0)


def _string(fill: Callable[[Any, int], int]) -> str:
    size = fill(None, 0)
    units = (ctypes.c_ushort * (size // 2 + 1))()
    fill(units, size)
    return " ".join(bytes(units).decode("utf-16-le", "replace").replace("\0", "").split())
