"""Tables that a page builds from boxes, or in two halves. As mere lines, a value would lose its column."""

import re
from itertools import groupby, islice, pairwise, takewhile

from turbohtml import Element

from webstack_tier1.html.cascade import Cascade
from webstack_tier1.html.dom import (
    ANY_BLOCK,
    cells_of,
    child_elements,
    drop,
    has_few_children,
    plain,
    rows_of,
)

_NO_CELL = f"{ANY_BLOCK}, img, button, input"
_SIXTH_CELL = "div > :is(div, span):nth-child(6):not(:has(div, p, a, img))"
_IN_A_THIRD_ROW = "div + div + div > :is(div, span):nth-child(2):not(:has(div, p, a, img))"
_SPANNING = "[class*=col-span], [style*=grid-column]"
_COLUMN_CLASS = re.compile(r"(?<![\w-])grid-cols-(\d)(?!\d)")
_TRACK = re.compile(r"repeat\(\s*(\d|auto)(?:[^()]|\([^()]*\))*\)|[\w.%-]+(?:\([^()]*\))?")
_HEADER = re.compile(r"head|bold|title|(?<![a-z])(?:th|hdr?)(?![a-z])", re.I)
_MAX_COLUMNS = 12
_MAX_CELLS = 1200
_MAX_CELL_CHARS = 80
_MAX_WRAPPERS = 4

Rows = list[list[Element]]


def tabulate_boxes(body: Element, cascade: Cascade) -> None:
    _join_halves(body.select("table"))
    for cell in body.select(_SIXTH_CELL):
        if isinstance(grid := cell.parent, Element) and (rows := _rows_of_grid(grid, cascade)):
            grid.append(_table(rows))
    for holder in dict.fromkeys(cell.parent and cell.parent.parent for cell in body.select(_IN_A_THIRD_ROW)):
        for width, run in groupby(child_elements(holder) if holder else (), _count_cells):
            if width > 1 and _is_a_headed_stack(lines := list(run)):
                lines[0].insert_before(_table([child_elements(line) for line in lines]))
                drop(lines)


def _join_halves(tables: list[Element]) -> None:
    """So that the header stays in view, a scrolling table has it in a table of its own."""
    for upper, lower in pairwise(tables):
        if upper.select_one("tbody td") or not (heads := rows_of(upper)) or not (rows := rows_of(lower)):
            continue
        width = len(cells_of(heads[-1]))  # Perhaps with one more cell, over the scroll bar.
        own = list(takewhile(lambda row: not row.select_one("tbody td"), rows))
        is_same = _names(own) in ([], _names(heads))
        if is_same and len(cells_of(rows[-1])) in (width, width - 1) and _follows(upper, lower):
            drop(own)
            lower.insert(0, Element("thead", children=heads))
            for caption in upper.select("caption"):
                lower.insert(0, caption)
            upper.extract()


def _names(rows: list[Element]) -> list[str]:
    return [name for row in rows for name in map(plain, cells_of(row)) if name]


def _follows(upper: Element, lower: Element) -> bool:
    """With nothing but wrappers between them."""
    around = [lower, *islice(lower.ancestors, _MAX_WRAPPERS)]
    for wrapper in (upper, *islice(upper.ancestors, _MAX_WRAPPERS)):
        if after := next((each for each in islice(wrapper.next_siblings, 4) if each.text.strip()), None):
            return after in around and after.text.lstrip().startswith(lower.text.strip()[:_MAX_CELL_CHARS])
    return False


def _rows_of_grid(grid: Element, cascade: Cascade) -> Rows:
    """Short boxes that a style sets in columns, under a first row that is styled as no other is."""
    cells = child_elements(grid) if has_few_children(grid, _MAX_CELLS) else []
    if len(cells) < 2 or cells[1].attr("class") == cells[-1].attr("class") or not all(map(_is_a_cell, cells)):
        return []
    width = 0 if grid.select_one(_SPANNING) else _count_columns(grid, cascade)
    if width < 2 or len(cells) % width or len(cells) == width:
        return []
    rows = [cells[first : first + width] for first in range(0, len(cells), width)]
    return rows if _classes(rows[0]).isdisjoint(_classes(cells[width:])) else []


def _count_columns(grid: Element, cascade: Cascade) -> int:
    """On a wide screen. None are counted where the browser picks their number."""
    if named := _COLUMN_CLASS.findall(grid.attr("class") or ""):
        return int(max(named))
    counts = _TRACK.findall(cascade.style(grid).get("grid-template-columns", ""))
    return 0 if "auto" in counts else sum(int(count or 1) for count in counts)


def _count_cells(line: Element) -> int:
    """Of a box that holds cells and nothing else."""
    if line.tag != "div" or not has_few_children(line, 2 * _MAX_COLUMNS + 1):
        return 0
    cells = child_elements(line)
    is_a_row = all(map(_is_a_cell, cells)) and not line.xpath("text()[normalize-space()]")
    return len(cells) if is_a_row else 0


def _is_a_cell(box: Element) -> bool:
    return box.tag in ("div", "span") and not box.select_one(_NO_CELL) and len(plain(box)) <= _MAX_CELL_CHARS


def _is_a_headed_stack(lines: list[Element]) -> bool:
    """Its first line is named or set as a header, and the others are not."""
    if len(lines) < 3:
        return False
    first, *others = ([line, *child_elements(line)] for line in lines)
    own = set(" ".join(_classes(first)).split())
    rest = set(" ".join(_classes([box for boxes in others for box in boxes])).split())
    return any(map(_HEADER.search, own - rest)) and not lines[0].closest("pre")


def _classes(boxes: list[Element]) -> set[str]:
    return {box.attr("class") or "" for box in boxes}


def _table(rows: Rows) -> Element:
    for cells in rows:
        for cell in cells:
            cell.tag = "th" if cells is rows[0] else "td"
    return Element(
        "table", children=[Element("tbody", children=[Element("tr", children=each) for each in rows])]
    )
