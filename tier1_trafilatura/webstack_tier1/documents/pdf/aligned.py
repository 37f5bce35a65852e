"""Tables that liteparse passed over, found by how their words line up."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from webstack_tier1.documents.pdf.lines import PdfLine, split_at_gaps
from webstack_tier1.documents.pdf.regions import Grid, Regions
from webstack_tier1.documents.pdf.tables import PHRASE_GAP_EMS, PdfTable, read_table
from webstack_tier1.documents.pdf.words import Rectangle, Word

_Cells = list[list[Rectangle | None]]


def aligned_table(run: Sequence[PdfLine]) -> PdfTable | None:
    """`run` is lines with wide gaps, and the lines between them."""
    guide = max(run, key=lambda line: len(line.phrases))
    split = [line for line in run if len(line.phrases) > 1]
    if len(split) < (2 if len(guide.phrases) > 2 else 3) or all(line.is_item for line in split):
        return None
    # A listing's numbers line up, and so do the dots of a table of contents.
    if all(line.has_number for line in split) or 2 * sum(". . . ." in line.text for line in split) > len(
        split
    ):
        return None
    if not (cells := _under(guide, run) or _between_gutters(run, len(guide.phrases))):
        return None
    words = [word for line in run for word in line.words]
    left, right = min(line.left for line in run), max(line.right for line in run)
    box = Rectangle(left, run[-1].baseline, right, run[0].baseline + run[0].size)
    table = read_table(Grid(box, cells), words, Regions())
    return table if table and len(table.words) == len(words) else None


def _under(guide: PdfLine, run: Sequence[PdfLine]) -> _Cells | None:
    """If each phrase stands under one of the guide's."""
    cells: _Cells = []
    for line in run:
        cells.append([None] * len(guide.phrases))
        for phrase in line.phrases:
            box = _box(phrase, line)
            under = [
                index
                for index, other in enumerate(guide.phrases)
                if box.left < other[-1].right + line.size / 2 and other[0].left < box.right + line.size / 2
            ]
            if len(under) != 1 or cells[-1][under[0]]:
                return None
            cells[-1][under[0]] = box
    return cells


def _between_gutters(run: Sequence[PdfLine], least_columns: int) -> _Cells | None:
    """If clear strips run down between the columns. No row need fill them all, as on a bank's statement."""
    drops = [upper.baseline - lower.baseline for upper, lower in pairwise(run)]
    # A running head has a wide gap too, but stands apart. A page's next column starts at the top again.
    if len(run) < 3 or max(drops) > 2 * median(drops) or min(drops) < -run[0].size:
        return None
    rows = [
        [_box(phrase, line) for phrase in split_at_gaps(line.words, PHRASE_GAP_EMS * line.size)]
        for line in run
    ]
    starts: list[float] = []
    end = 0.0
    for box in sorted(box for row in rows for box in row):
        if not starts or box.left > end + PHRASE_GAP_EMS * run[0].size:
            starts.append(box.left)
        end = max(end, box.right)
    if len(starts) < least_columns:
        return None
    cells: _Cells = [[None] * len(starts) for _ in run]
    for boxes, row in zip(rows, cells, strict=True):
        for box in boxes:
            column = bisect(starts, box.left) - 1
            row[column] = (row[column] or box)._replace(right=box.right)
    # A note in the margin, or a wide space in one line, makes a column of one cell.
    lone = sum(sum(map(bool, column)) < 2 for column in zip(*cells, strict=True))
    return cells if lone <= len(starts) // 4 else None


def _box(phrase: Sequence[Word], line: PdfLine) -> Rectangle:
    return Rectangle(phrase[0].left, line.baseline, phrase[-1].right, line.baseline + line.size)
