"""Icons and boxes that say yes or no, and up or down."""

import re
from itertools import islice

from turbohtml import Element, Text

from webstack_tier1.html.dom import ANY_BLOCK, VALUE_MARK, label, make, plain
from webstack_tier1.html.name_index import NameIndex

_TICK = re.compile(r"(?<![a-z])(?:check(?:mark)?|tick|yes|true|(?<!not-)(?:included|supported))(?![a-z])")
_CROSS = re.compile(
    r"(?<![a-z])(?:times|xmark|cross|close|(?:bi|lucide|icon|feather)-x|x-(?:mark|circle)|no(?![-_]?[a-z])|false"
    r"|excluded|not-(?:included|supported)|unsupported)(?![a-z])"
)
_ICON = "svg, i, span:empty, img"
_CROSSES = ", ".join(
    f"li [class*={name}]"
    for name in ("times", "xmark", "cross", "close", "i-x", "e-x", "n-x", "r-x", "x-mark")
)
# Alone, `no` may be a row's number, or a name that a bundler made up.
_LACKING = "li.no, li.not-included, li.excluded, li.unavailable, li.not-available"
_FALLS = ", ".join(
    f":is(i, svg, span)[class*={name}]"
    for name in ("caret-down", "arrow-down", "trending-down", "trend-down")
)
_CHANGE = re.compile(r"\s*[$€£]?\d[\d.,]*\s?(?:%|pp|pts?)?\s*")
_MAX_ICONS = 400


def rewrite_icons(body: Element, index: NameIndex) -> None:
    _name_icon_cells(body)
    # A tick before an item adds nothing, but a cross turns it into its opposite.
    sprites = filter(None, (use.closest("li svg") for use in body.select("use")[:_MAX_ICONS]))
    for icon in (*body.select(index.narrow(_CROSSES))[:_MAX_ICONS], *sprites):
        item = icon.closest("li")
        is_a_cross = (
            icon.matches(_ICON)
            and not icon.closest("a, button, label, [role=button]")
            and _drawn_sign(icon) == "✗"
        )
        if item and is_a_cross and _opens(icon, item):
            icon.replace_with(Text("✗ "))
    for item in body.select(index.narrow(_LACKING))[:_MAX_ICONS]:
        is_sure = not item.has_class("no") or (item.parent and item.parent.select_one("li.yes"))
        if is_sure and not item.select_one("a, s, del") and item.text.strip()[:1].isalnum():
            item.insert(0, Text("✗ "))
    for icon in body.select(index.narrow(_FALLS))[:_MAX_ICONS]:
        line = icon.parent
        is_change = line is not None and not icon.text.strip() and _CHANGE.fullmatch(line.text)
        if is_change and (icon.closest("td") or "%" in is_change[0]) and not icon.closest("a, button"):
            icon.replace_with(Text("▼"))
    for box in body.select("input[type=checkbox]:is([disabled], [readonly]):not(li *, td *, form *)")[
        :_MAX_ICONS
    ]:
        if (line := box.closest(ANY_BLOCK)) and _opens(box, line):
            box.replace_with(
                make("span", "[x] " if box.attr("checked") is not None else "[ ] ", **{VALUE_MARK: ""})
            )


def _opens(icon: Element, line: Element) -> bool:
    """Text follows it on its line, and none comes before."""
    for node in islice(line.descendants, 12):
        if node == icon:
            return bool(line.text.strip())
        if isinstance(node, Text) and node.data.strip():
            break
    return False


def _name_icon_cells(body: Element) -> None:
    """A comparison table says yes and no with icons."""
    for cell in body.select("td:has(svg, img, i, span:empty, [aria-label], [title], input[type=checkbox])"):
        if cell.select_one("td") or "".join(text.data for text in _texts_outside_icons(cell)).strip():
            continue
        for icon in cell.select("*"):
            if name := _icon_name(icon):
                (icon.closest("td a") or cell).text = name
                break
    for cell in body.select("td[class]:empty"):
        if sign := _drawn_sign(cell):
            cell.text = sign


def _texts_outside_icons(cell: Element) -> list[Text]:
    drawn = {node for icon in cell.select("svg") for node in icon.descendants}
    return [node for node in cell.descendants if isinstance(node, Text) and node not in drawn]


def _icon_name(icon: Element) -> str | None:
    if icon.attr("type") == "checkbox":
        return "✓" if icon.attr("checked") is not None else "✗"
    name = icon.attr("aria-label") or icon.attr("alt") or icon.attr("title")
    return name or (plain(icon) if icon.tag == "svg" else None) or _drawn_sign(icon)


def drawn_name(icon: Element) -> str:
    """What its classes, or its file or sprite, call it."""
    source = icon.select_one("use") or icon if icon.tag == "svg" else icon
    files = map(source.attr, ("href", "xlink:href", "src")) if source.tag in ("use", "img") else ()
    file = next(filter(None, files), "")[-40:].rpartition("/")[2]
    drawn = f"{label(icon)} {icon.attr('data-icon', '')} {icon.attr('data-testid', '')} {file}"
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", drawn).lower()


def _drawn_sign(icon: Element) -> str | None:
    drawn = drawn_name(icon)
    return "✓" if _TICK.search(drawn) else "✗" if _CROSS.search(drawn) else None
