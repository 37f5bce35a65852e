"""What a page draws that could hide its words: filled shapes, thick lines, pictures and annotations."""

import ctypes
from collections.abc import Iterable
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from webstack_tier1.documents.pdf.annotations import opaque_annotations
from webstack_tier1.documents.pdf.words import Rectangle

Drawn = tuple[int, Any]
"""An object of the page after its kind, in the order of drawing."""

MAX_OBJECTS = 20_000
_MIN_POINTS, _BOX_SEGMENTS, _ROUNDED_BOX_SEGMENTS = 5, 5, 200
_PAINTED = (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_SHADING)


class Cover(NamedTuple):
    order: int
    bounds: Rectangle
    kind: int = pdfium.FPDF_PAGEOBJ_UNKNOWN
    item: Any = None
    """None for an annotation."""

    @property
    def is_picture(self) -> bool:
        return bool(self.kind == pdfium.FPDF_PAGEOBJ_IMAGE)

    @property
    def is_solid(self) -> bool:
        """Whether it is one filled shape, and so neither a frame nor a grid."""
        if self.kind != pdfium.FPDF_PAGEOBJ_PATH or not is_filled(self.item):
            return False
        count = pdfium.FPDFPath_CountSegments(self.item)
        segments = (pdfium.FPDFPath_GetPathSegment(self.item, index) for index in range(1, count))
        return count <= _BOX_SEGMENTS or (
            count <= _ROUNDED_BOX_SEGMENTS
            and pdfium.FPDF_SEGMENT_MOVETO not in map(pdfium.FPDFPathSegment_GetType, segments)
        )


class Drawing:
    """A page's objects in their order, with those within form objects."""

    def __init__(self, page: pypdfium2.PdfPage, drawn: Iterable[Drawn]) -> None:
        self.texts: dict[int, Any] = {}
        """By their order."""
        self.covers: list[Cover] = []
        self._count = 0
        self._edges, self._width = [ctypes.c_float() for _ in range(4)], ctypes.c_float()
        self._add(drawn, None)
        self.covers += [Cover(MAX_OBJECTS + 1, bounds) for bounds in opaque_annotations(page)]

    def _add(self, drawn: Iterable[Drawn], to_page: pypdfium2.PdfMatrix | None) -> None:
        for kind, item in drawn:
            self._count += 1
            if self._count > MAX_OBJECTS:
                return
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self.texts[self._count] = item
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                pdfium.FPDFPageObj_GetMatrix(item, own := pdfium.FS_MATRIX())
                matrix, count = pypdfium2.PdfMatrix.from_raw(own), pdfium.FPDFFormObj_CountObjects(item)
                inner = (pdfium.FPDFFormObj_GetObject(item, index) for index in range(count))
                self._add(
                    ((pdfium.FPDFPageObj_GetType(each), each) for each in inner),
                    matrix.multiply(to_page) if to_page else matrix,
                )
            elif (
                kind in _PAINTED
                and self._paints(kind, item)
                and pdfium.FPDFPageObj_GetBounds(item, *self._edges)
            ):
                edges = [edge.value for edge in self._edges]
                box = Rectangle(*(to_page.on_rect(*edges) if to_page else edges))
                if min(box.right - box.left, box.top - box.bottom) >= _MIN_POINTS:
                    self.covers.append(Cover(self._count, box, kind, item))

    def _paints(self, kind: int, item: object) -> bool:
        """More than a thin line."""
        if kind != pdfium.FPDF_PAGEOBJ_PATH or is_filled(item):
            return True
        is_straight = pdfium.FPDFPath_CountSegments(item) == 2
        pdfium.FPDFPageObj_GetStrokeWidth(item, self._width)
        return bool(is_straight and self._width.value >= _MIN_POINTS)


def is_filled(path: object) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    return bool(pdfium.FPDFPath_GetDrawMode(path, fill, stroke) and fill.value)
