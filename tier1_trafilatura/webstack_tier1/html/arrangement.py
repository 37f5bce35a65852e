"""What only the layout says: where one word ends, that two numbers are a fraction, that boxes are a table."""

import re

from turbohtml import Element

from webstack_tier1.html.cascade import Cascade, Style
from webstack_tier1.html.dom import ANY_BLOCK, child_elements, has_few_children, plain

_LENGTH = re.compile(r"(\d*\.?\d+)(px|pt|r?em|ch|ex|%)")
_LEAST_PIXELS = 3
_ON_ITS_OWN_LINE = ("block", "flex", "grid", "table", "table-cell", "table-row", "list-item")
_UTILITIES = {
    "left": re.compile(r"(?<!\S)(?:(?:d-)?block|[mp][lsx]-[1-9]\S*)(?!\S)"),
    "right": re.compile(r"(?<!\S)(?:(?:d-)?block|[mp][rex]-[1-9]\S*)(?!\S)"),
}
_COLUMN_CLASS = re.compile(r"(?<![\w-])grid-cols-(\d)(?!\d)")
_TRACK = re.compile(r"repeat\(\s*(\d|auto)(?:[^()]|\([^()]*\))*\)|[\w.%-]+(?:\([^()]*\))?")
_MAX_CELLS = 600
_MAX_CELL_CHARS = 80
_MAX_GRIDS = 20


def is_set_apart(piece: Element, side: str, cascade: Cascade) -> bool:
    """From what is on its `left` or its `right`."""
    own = cascade.style(piece)
    if own.get("display") in _ON_ITS_OWN_LINE or _is_wide(own.get(f"margin-{side}", "")):
        return True
    if _UTILITIES[side].search(piece.attr("class") or ""):
        return True
    # A highlight is padded too, even within a word.
    if _is_wide(own.get(f"padding-{side}", "")) and any(map(str.isdecimal, piece.text)):
        return True
    return isinstance(piece.parent, Element) and _spreads(cascade.style(piece.parent))


def _spreads(line: Style) -> bool:
    if not line.get("display", "").endswith(("flex", "grid")):
        return False
    gap = line.get("column-gap") or line.get("gap", "").rpartition(" ")[2]
    return _is_wide(gap) or "space-" in line.get("justify-content", "") or _stacks(line)


def _stacks(line: Style) -> bool:
    return line.get("display", "").endswith("grid") or line.get("flex-direction") == "column"


def _is_wide(length: str) -> bool:
    if found := _LENGTH.fullmatch(length):
        return float(found[1]) * (1 if found[2] in ("px", "pt") else 16) >= _LEAST_PIXELS
    return length.startswith(("auto", "var(", "calc("))


def write_stacked_fractions(body: Element, cascade: Cascade) -> None:
    """One number stands over another, with a border for the bar."""
    for below in body.select("span > span:first-child + span:last-child:not(pre *, code *)"):
        if not (
            len(text := below.text) < 4 and text.isdecimal() and isinstance(holder := below.parent, Element)
        ):
            continue
        above = child_elements(holder)[0]
        if above.text.isdecimal() and "".join(holder.text.split()) == above.text + text:
            upper, lower = cascade.style(above), cascade.style(below)
            has_bar = "solid" in upper.get("border-bottom", "") + lower.get("border-top", "")
            if has_bar and (
                _stacks(cascade.style(holder)) or "block" in (upper.get("display"), lower.get("display"))
            ):
                holder.text = f"{above.text}/{text}"


def tabulate_grids(body: Element, cascade: Cascade) -> None:
    """Short boxes that a style sets in columns, under a first row that is styled as no other is."""
    grids = (
        each.parent for each in body.select("div > :is(div, span):nth-child(6):not(:has(div, p, a, img))")
    )
    for grid in [each for each in grids if isinstance(each, Element) and _may_be_a_table(each)][:_MAX_GRIDS]:
        cells = child_elements(grid)
        width = _count_columns(grid, cascade)
        if width < 2 or len(cells) % width or len(cells) < 2 * width:
            continue
        names = {cell.attr("class") for cell in cells[:width]}
        if names.isdisjoint(cell.attr("class") for cell in cells[width:]):
            for number, cell in enumerate(cells):
                cell.tag = "th" if number < width else "td"
            rows = [
                Element("tr", children=cells[first : first + width]) for first in range(0, len(cells), width)
            ]
            grid.append(Element("table", children=[Element("tbody", children=rows)]))


def _may_be_a_table(grid: Element) -> bool:
    if not has_few_children(grid, 2 * _MAX_CELLS) or grid.select_one(
        "[class*=col-span], [style*=grid-column]"
    ):
        return False
    cells = child_elements(grid)
    return cells[1].attr("class") != cells[-1].attr("class") and all(
        cell.tag in ("div", "span") and len(plain(cell)) <= _MAX_CELL_CHARS and not cell.select_one(ANY_BLOCK)
        for cell in cells
    )


def _count_columns(grid: Element, cascade: Cascade) -> int:
    """On a wide screen. None are counted where the browser picks their number."""
    if named := _COLUMN_CLASS.findall(grid.attr("class") or ""):
        return int(max(named))
    counts = _TRACK.findall(cascade.style(grid).get("grid-template-columns", ""))
    return 0 if "auto" in counts else sum(int(count or 1) for count in counts)
