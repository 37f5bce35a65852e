"""What only the layout says: where one word ends, and that two numbers are a fraction."""

import re

from turbohtml import Element

from webstack_tier1.html.cascade import Cascade, Style
from webstack_tier1.html.dom import child_elements

_LENGTH = re.compile(r"(\d*\.?\d+)(px|pt|r?em|ch|ex|%)")
_LEAST_PIXELS = 3
_ON_ITS_OWN_LINE = ("block", "flex", "grid", "table", "table-cell", "table-row", "list-item")
_UTILITIES = {
    "left": re.compile(r"(?<!\S)(?:(?:d-)?block|[mp][lsx]-[1-9]\S*)(?!\S)"),
    "right": re.compile(r"(?<!\S)(?:(?:d-)?block|[mp][rex]-[1-9]\S*)(?!\S)"),
}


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
