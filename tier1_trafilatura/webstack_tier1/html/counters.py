"""The numbers that CSS counters write before clauses, steps and headings, since the text refers to them."""

import re
from collections import defaultdict

from turbohtml import Element, Node, Text

from webstack_tier1.html import css
from webstack_tier1.html.css import Rule
from webstack_tier1.html.lists import LIST_STYLES, OWN_MARK, first_line, mark_of

_CHANGES = ("counter-reset", "counter-increment", "counter-set")
_DECLARATION = re.compile(
    rf"""(?<![\w-])({"|".join(_CHANGES)}|content)\s*:((?:"[^"]*"|'[^']*'|[^;}}!"'])*+)"""
)
_BEFORE = re.compile(r"::?(?:before|marker)$")
_CHANGE = re.compile(r"([A-Za-z_][\w-]*)(?:\s+(-?\d{1,9}))?")
_PIECE = re.compile(
    r"""counters?\(\s*(?P<name>[\w-]+)\s*(?:,\s*["'](?P<joint>[^"']{0,3})["']\s*)?(?:,\s*(?P<style>[\w-]+)\s*)?\)"""
    r"""|"(?P<double>[^"]{0,40})"|'(?P<single>[^']{0,40})'"""
)
_STYLE = re.compile("|".join(LIST_STYLES))
_LINES_OF_CODE = "pre, code, [class*=code i], [class*=highlight i], [class*=gutter i]"
_MAX_SELECTORS = 60
_MAX_LEVELS = 8

Counters = defaultdict[str, list[tuple[Node | None, int]]]
"""Each name's nested counters: the element within which one holds, and its value."""


def write_counters(body: Element, rules: list[Rule], classes: set[str]) -> None:
    """`classes` are those that the page uses."""
    styles = _styles(body, rules, classes)
    if not any("content" in style for style in styles.values()):
        return
    counters: Counters = defaultdict(list)
    for element in filter(styles.__contains__, [body, *body.select("*")]):
        around = set[Node](element.ancestors)
        style = styles[element]
        for change in _CHANGES:
            for name, number in _CHANGE.findall(style.get(change, ""))[:_MAX_LEVELS]:
                _change(_in_scope(counters[name], around), change, number, element)
        if "content" in style and element.text.strip() and not element.closest(_LINES_OF_CODE):
            if mark := _text(style["content"], counters, around):
                _write(element, mark)
            elif element.tag == "li" and (kind := _STYLE.search(style["content"])):
                element.attrs["type"] = LIST_STYLES[kind[0]]  # It counts as its list does.


def _styles(body: Element, rules: list[Rule], classes: set[str]) -> dict[Element, dict[str, str]]:
    """What holds for each element and for the mark before it."""
    used = sorted(
        (rule.rank(selector), subject, subject != selector, rule.declarations)
        for rule in rules
        for selector in rule.selectors()
        if css.is_static(subject := _BEFORE.sub("", selector))
        and all(name[0] == "#" or name[1:] in classes for name in css.needed_names(subject))
    )
    styles: dict[Element, dict[str, str]] = defaultdict(dict)
    for _, subject, is_mark, declarations in used[:_MAX_SELECTORS]:
        style = dict(_DECLARATION.findall(declarations))
        if not (is_mark and re.search(r"counters?\(", style.get("content", ""))):
            style.pop("content", None)
        for element in [*[body] * css.matches(body, subject), *css.select(body, subject)]:
            styles[element].update(style)
    return styles


def _in_scope(nested: list[tuple[Node | None, int]], around: set[Node]) -> list[tuple[Node | None, int]]:
    while nested and nested[-1][0] not in around:
        nested.pop()
    return nested


def _change(nested: list[tuple[Node | None, int]], change: str, number: str, element: Element) -> None:
    if change == "counter-reset" and nested and nested[-1][0] == element.parent:
        nested.pop()
    if change == "counter-reset" or not nested:
        nested.append((element.parent, 0))
    scope, value = nested[-1]
    nested[-1] = scope, value + int(number or 1) if change == "counter-increment" else int(number or 0)


def _text(content: str, counters: Counters, around: set[Node]) -> str:
    """Empty if a counter is unknown: a sheet that we have not read may be counting it."""
    if _PIECE.sub("", content).strip():
        return ""  # Such as a style that a variable holds.
    text = ""
    for piece in list(_PIECE.finditer(content))[:_MAX_LEVELS]:
        if not piece["name"]:
            text += css.unescape(piece["double"] or piece["single"] or "")
            continue
        values = [value for _, value in _in_scope(counters[piece["name"]], around)][-_MAX_LEVELS:]
        if not values or values == [0]:
            return ""
        marks = [mark_of(value, LIST_STYLES.get(piece["style"], "1")) for value in values]
        text += marks[-1] if piece["joint"] is None else piece["joint"].join(marks)
    return " ".join(text.split())


def _write(element: Element, mark: str) -> None:
    if element.matches("ol > li, ul > li"):
        element.attrs[OWN_MARK] = mark
        if isinstance(holder := element.parent, Element):
            holder.tag = "ol"
    elif not element.matches("tr, a, sup, span, label"):
        first_line(element).insert(0, Text(f"{mark} "))
