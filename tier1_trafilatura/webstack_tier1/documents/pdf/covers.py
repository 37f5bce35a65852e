"""What a page draws that could hide its words: filled shapes, thick lines, pictures and annotations."""

import ctypes
import sys
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from webstack_tier1.documents.pdf.annotations import opaque_annotations
from webstack_tier1.documents.pdf.words import Rectangle

Drawn = tuple[int, Any]
"""An object of the page after its kind, in the order of drawing."""
_Painted = tuple[int, int, Any, pypdfium2.PdfMatrix | None]
"""A path, a picture or a shading: its order, its kind, itself, and the matrix of its form."""

MAX_OBJECTS = 20_000
_MIN_POINTS, _BOX_SEGMENTS, _ROUNDED_BOX_SEGMENTS = 5, 5, 200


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

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page = page
        self.outermost: list[Drawn] = []
        self.texts: dict[int, Any] = {}
        """By their order."""
        self._painted: list[_Painted] = []
        self._edges, self._width = [ctypes.c_float() for _ in range(4)], ctypes.c_float()
        raw = page.raw
        self._add(
            map(partial(pdfium.FPDFPage_GetObject, raw), range(pdfium.FPDFPage_CountObjects(raw))), None
        )

    def covers(self) -> list[Cover]:
        covers = []
        for order, kind, item, to_page in self._painted:
            if self._paints(kind, item):
                box = self.bounds(item, to_page)
                if min(box.right - box.left, box.top - box.bottom) >= _MIN_POINTS:
                    covers.append(Cover(order, box, kind, item))
        return covers + [Cover(sys.maxsize, bounds) for bounds in opaque_annotations(self._page)]

    @cached_property
    def pictures(self) -> list[Rectangle]:
        return [self.bounds(*each[2:]) for each in self._painted if each[1] == pdfium.FPDF_PAGEOBJ_IMAGE]

    @cached_property
    def grounds(self) -> list[Rectangle]:
        """Whatever white letters could stand out against."""
        return [self.bounds(*each[2:]) for each in self._painted]

    @property
    def paths(self) -> list[Any]:
        return [item for _, kind, item, _ in self._painted if kind == pdfium.FPDF_PAGEOBJ_PATH]

    def bounds(self, item: object, to_page: pypdfium2.PdfMatrix | None = None) -> Rectangle:
        """A nested object's own bounds are in its form's units."""
        if not pdfium.FPDFPageObj_GetBounds(item, *self._edges):
            return Rectangle(0, 0, 0, 0)
        edges = [edge.value for edge in self._edges]
        return Rectangle(*(to_page.on_rect(*edges) if to_page else edges))

    def _add(self, items: Iterable[Any], to_page: pypdfium2.PdfMatrix | None) -> None:
        texts, painted = self.texts, self._painted
        for item in items:
            kind, order = pdfium.FPDFPageObj_GetType(item), len(texts) + len(painted) + 1
            if not to_page:
                self.outermost.append((kind, item))
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                texts[order] = item
            elif len(painted) >= MAX_OBJECTS:
                return
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                pdfium.FPDFPageObj_GetMatrix(item, own := pdfium.FS_MATRIX())
                matrix, count = pypdfium2.PdfMatrix.from_raw(own), pdfium.FPDFFormObj_CountObjects(item)
                inner = map(partial(pdfium.FPDFFormObj_GetObject, item), range(count))
                self._add(inner, matrix.multiply(to_page) if to_page else matrix)
            else:
                painted.append((order, kind, item, to_page))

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
