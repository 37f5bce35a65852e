"""A diff keeps its signs, though the page draws them with a style or only tints the lines."""

import re

from turbohtml import Element, Text

from webstack_tier1.html.dom import STYLED_AS_BLOCK, child_elements, label, make
from webstack_tier1.html.name_index import NameIndex

_MARKERS = (
    "data-type-marker",
    "data-code-marker",
    "data-marker",
    "data-diff-marker",
    "data-diff",
    "data-sign",
    "data-prefix",
)
_MARKED = ", ".join(f"[{name}='{sign}']" for name in _MARKERS for sign in "+-−")
_ADDED = re.compile(
    r"(?<![a-z])(?:add|added(?:line)?|addition|ins|insert|inserted|insertion|plus)(?![a-z])", re.I
)
_REMOVED = re.compile(
    r"(?<![a-z])(?:del|deleted?(?:line)?|deletion|rem|removed?|removal|minus)(?![a-z])", re.I
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNCHANGED = re.compile(r"context|unchanged|same|empty|title", re.I)
_CHANGED = ", ".join(
    [
        _MARKED,
        "td.old, td.new",
        *(f"[class*={word}]" for word in ("add", "ins", "del", "rem", "plus", "minus")),
        *(f"[class*={word}]" for word in ("Added", "Insert", "Delet", "Remov")),
    ]
)
_STATED = ("data-diff", "data-line-diff", "data-diff-type")
_DRAWN_SIGN = re.compile(r"""before:content-\[["']([-+])""")
_CHANGED_LINE = ", ".join(
    ["ins, del, [class*='before:content']", _CHANGED, *(f"[{name}]" for name in _STATED)]
)
_GROUND = re.compile(
    r"background(?:-color)?\s*:\s*(?:#([\da-f]{6})|rgba?\((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3}))", re.I
)
_LEAST_TINT = 8
_CODE = "code, pre, [class*=code], [class*=diff]"
_GUTTER = re.compile(r"num|line-?no|gutter|marker|sign|escape", re.I)
_HOLDER = (
    "[class*=diff i]:not([class*=differ i], [class*=diffic i], html, body), "
    "[class*=patch i]:not([class*=dispatch i])"
)
_ROWS_HOLDER = ", ".join(
    f"{tag}[class*={word} i]:is({_HOLDER}):not(pre *)" for word in ("diff", "patch") for tag in ("div", "ol")
)


def rewrite_diffs(body: Element, index: NameIndex) -> None:
    """Diffs in tables or in rows of `div`. `sign_lines` is for those in a `pre`."""
    for table in body.select(f"table:has({_CHANGED}):not(pre *)"):
        rows = table.select("tr")
        is_code = table.select_one(_CODE) or table.matches(_HOLDER)
        is_numbered = not table.select_one("th") and all(map(_opens_with_gutter, rows))
        is_named = table.select_one(_MARKED) or table.closest(_HOLDER) or is_numbered
        if is_code and is_named and not table.select_one("table") and any(map(_is_changed_row, rows)):
            table.replace_with(_block(_table_lines(rows)))
    for holder in body.select(index.narrow(_ROWS_HOLDER)):
        lines = child_elements(holder)
        is_flat = len(lines) > 1 and not (
            holder.select_one("pre, table, p, a, button") or holder.xpath("./div//div//div")
        )
        if (
            is_flat
            and all(line.tag == "div" or line.select_one("code") for line in lines)
            and any(map(_sign, lines))
        ):
            holder.replace_with(_block([_signed(_sign(line), _without_gutter(line)) for line in lines]))
        elif holder.select_one("pre, code"):
            for group in dict.fromkeys(row.parent for row in holder.select(f"div:is({_CHANGED}):not(pre *)")):
                if isinstance(group, Element) and group.parent is not None:
                    _join_rows(group)


def _join_rows(holder: Element) -> None:
    """Some viewers give each line a row, with a gutter and a `pre` or `code` of its own."""
    rows = child_elements(holder)
    if len(rows) < 2 or not any(map(_sign, rows)) or any(row.tag != "div" for row in rows):
        return
    lines = []
    for row in rows:
        codes = row.select("pre, code:not(pre *)")
        if len(codes) != 1 or "\n" in (text := codes[0].text.strip("\n")):
            return
        if sum(map(str.isalpha, row.text)) > sum(map(str.isalpha, text)):
            return  # A reviewer's comment is no line of code.
        lines.append(_signed(_sign(row), text))
    holder.replace_with(_block(lines))


def sign_lines(pre: Element) -> None:
    """Tutorials tint the lines to add, and their code is meant to be copied as it stands."""
    lines = [(line, sign) for line in pre.select(_CHANGED_LINE) if (sign := _sign(line))]
    tinted = [(line, sign) for line in pre.select("[style*=background]") if (sign := _tint(line))]
    if not lines and len({sign for _, sign in tinted}) == 2:  # Red alone marks an error.
        lines = tinted
    lines = [(line, sign) for line, sign in lines if _is_whole_line(line)]
    if any(sign == "-" or line.matches(f"{_MARKED}, {_HOLDER}") for line, sign in lines):
        for line, sign in lines:
            # Highlighters of `diff` itself leave the signs in the text, or the older `<` and `>`.
            written = (sign, "−", "<", ">") if line.has_class("token") else (sign, "−")
            if not line.text.lstrip(" ").startswith(written):
                line.insert(0, Text(sign))


def _tint(line: Element) -> str:
    """A red ground takes a line away, and a green one adds it."""
    if not (found := _GROUND.search(line.attr("style") or "")):
        return ""
    red, green, blue = bytes.fromhex(found[1]) if found[1] else map(int, found.groups()[1:])
    if red > max(green, blue) and abs(green - blue) < red - green:
        return "-"
    return "+" if green > max(red, blue) + _LEAST_TINT else ""


def _is_whole_line(line: Element) -> bool:
    if "line" in label(line) or line.matches(f"div, .block, {STYLED_AS_BLOCK}"):
        return True
    before, after = line.previous_sibling, line.next_sibling
    if line.parent is None or not isinstance(line.parent, Element) or line.parent.tag not in ("pre", "code"):
        return False
    starts = before is None or before.text.endswith("\n")
    return starts and (after is None or line.text.endswith("\n") or after.text.startswith("\n"))


def _sign(element: Element) -> str:
    for name in _MARKERS:
        if (marker := element.attr(name)) in ("+", "-", "−"):
            return "+" if marker == "+" else "-"
    named = " ".join([element.tag, *filter(None, map(element.attr, ("class", *_STATED)))])
    named = _CAMEL_HUMP.sub("-", named)
    if drawn := _DRAWN_SIGN.search(named):
        return drawn[1]
    if _UNCHANGED.search(named):
        return ""
    if element.tag == "td" and "line" in named and element.has_class("old") != element.has_class("new"):
        return "+" if element.has_class("new") else "-"
    return "+" if _ADDED.search(named) else "-" if _REMOVED.search(named) else ""


def _opens_with_gutter(row: Element) -> bool:
    return all(re.fullmatch(r"[\d\s+−-]*", cell.text) for cell in child_elements(row)[:1])


def _is_changed_row(row: Element) -> bool:
    return bool(row.select_one(_MARKED)) or any(map(_sign, (row, *child_elements(row))))


def _table_lines(rows: list[Element]) -> list[str]:
    """Side by side, a row has the old line and the new one, or the same line twice."""
    lines: list[str] = []
    for row in rows:
        found: list[str] = []
        sign = ""
        for cell in child_elements(row):
            marker = cell.select_one(_MARKED) or cell
            sign = _sign(marker) or sign
            text = cell.text.strip("\n")
            is_gutter = _GUTTER.search(label(cell)) or (
                cell.next_sibling is not None and not cell.matches(_CODE)
            )
            if is_gutter and re.fullmatch(r"[\d\s+−-]*", text):
                sign = {"+": "+", "-": "-", "−": "-"}.get(text.strip(), sign)
                continue
            code = cell.select_one("code, pre")
            if code is None and cell.select_one("div + div"):
                text = " ".join(cell.to_text().split())  # A heading of the old side or the new.
            if text.strip() or (sign and code) or (len(found) == 0 and cell.next_sibling is None):
                found.append(_signed(sign or _sign(row), code.text.strip("\n") if code else text))
            sign = ""
        lines += dict.fromkeys(found)
    return lines


def _without_gutter(line: Element) -> str:
    for part in child_elements(line):
        if _GUTTER.search(label(part)) and re.fullmatch(r"[\d\s+−-]*", part.text):
            part.clear()
    return line.text.strip("\n")


def _signed(sign: str, text: str) -> str:
    return text if text.startswith("@@") else f"{sign or ' '}{text}"


def _block(lines: list[str]) -> Element:
    """Where the page wrote the signs itself, each changed line would have two."""
    changed = [line for line in lines if line[:1] in "+-"]
    if changed and all(line[1:2] == line[:1] for line in changed):
        lines = [line if line.startswith("@@") else line[1:] for line in lines]
    return make("pre", "\n".join(lines), **{"class": "language-diff"})
