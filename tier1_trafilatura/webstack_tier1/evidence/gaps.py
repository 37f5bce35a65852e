"""Places in a page's content that a script is yet to fill: tables, placeholders and counters."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from turbohtml import Element, Text

from webstack_common.evidence import Gap
from webstack_tier1.evidence.markup import MARKUP
from webstack_tier1.html.dom import child_elements, has_few_children, label, names
from webstack_tier1.html.navigation import is_navigation

_MAX_CANDIDATES = 40
_MAX_HEADER_ROWS = 2
_MAX_TABLE_CHARS = 3000
_MAX_PLACEHOLDER_CHARS = 60
_PLACEHOLDER_TAGS = names("div p span section li td dd b strong em i h2 h3 h4 output")
_HANDLE = "[id], [class*='load' i], [class*='spinner' i], [role='status'], [aria-busy='true']"
_SPINNER = "[class*='spinner' i], [class*='skeleton' i], [class*='CircularProgress'], [aria-busy='true']"
_CONTENT = "main, [role='main'], article"
_CONTROL = "a, button, label, pre, code, kbd, samp, q, blockquote, dialog, [role$='dialog']"
_ICON = "img, [class]:not([id], [class*='load' i], [class*='spin' i], [class*='skeleton' i])"
_CELL = "td, [role='cell'], [role='gridcell']"
_EXTRA = re.compile(rf"\b(?:{MARKUP.gaps.extra_names})")
_NAME_BREAK = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_LOADING = re.compile(MARKUP.gaps.loading_stems)
_COUNTER = re.compile(MARKUP.gaps.counter_names, re.I)
_TARGET = re.compile(MARKUP.gaps.target_attributes)
_ZERO = re.compile(r"[$€£¥+]? ?0(?:[.,]0+)? ?[%kKM€]?\+?")
_BLANK = re.compile(r"[\s\-–—.…?]*|\s*\{\{.*\}\}\s*")
_POSITIVE = re.compile(r"[\d.,\s]*[1-9][\d.,\s]*[%kKM]?\+?")


def find_gaps(body: Element, texts: list[str]) -> list[Gap]:
    """`body` must already be rid of scripts and hidden elements. `texts` are its stripped strings."""
    found = islice(chain(_tables(body), _placeholders(body, texts), _spinners(body)), _MAX_CANDIDATES)
    return [gap for element, gap in found if _is_content(element, body)]


def _tables(body: Element) -> Iterator[tuple[Element, Gap]]:
    for table in body.select("table:not([role='presentation']), [role='table'], [role='grid']"):
        if table.select_one("table, input, iframe") or len(table.text) > _MAX_TABLE_CHARS:
            continue
        cells = [cell for cell in table.select(_CELL) if not cell.closest("thead, tfoot")]
        if not cells and len(table.select("tr")) > _MAX_HEADER_ROWS:  # Some set all their data as headers.
            continue
        texts = [cell.text.strip() for cell in cells]
        has_header = table.select_one("th, thead, caption, [role='columnheader']") is not None
        blank = [cell for cell, text in zip(cells, texts, strict=True) if _is_blank(cell, text)]
        # An icon is drawn in an empty element, so a cell that has one is not blank.
        if len(blank) == len(cells) and not any(cell.select_one(_ICON) for cell in cells):
            if has_header or (not cells and (table.attr("id") or table.select_one("tbody[id]"))):
                yield table, Gap(kind="table")
        elif len(cells) == 1 and has_header and len(texts[0]) <= _MAX_PLACEHOLDER_CHARS:
            yield table, Gap(kind="table", text=texts[0])
        elif sum(map(_is_slot, blank)) >= max(2, len(cells) / 4) and not table.select_one("a, img"):
            yield table, Gap(kind="table")


def _is_blank(cell: Element, text: str) -> bool:
    """A manual shows a template's braces as code."""
    return bool(_BLANK.fullmatch(text)) and not ("{{" in text and cell.select_one("code, pre, tt, samp"))


def _is_slot(cell: Element) -> bool:
    return bool(cell.attr("id") or cell.select_one("[id]")) or "{{" in cell.text


def _placeholders(body: Element, all_texts: list[str]) -> Iterator[tuple[Element, Gap]]:
    # Most pages have no such text, and strings are cheaper to look through than elements.
    texts = {
        text for text in set(all_texts) if len(text) <= _MAX_PLACEHOLDER_CHARS and _could_hold_a_place(text)
    }
    if not texts:
        return
    holders = (node.parent for node in body.descendants if type(node) is Text and node.data.strip() in texts)
    for element in dict.fromkeys(holders):
        if not isinstance(element, Element) or element.tag not in _PLACEHOLDER_TAGS:
            continue
        # Its own text, which may stand beside a spinner.
        if not has_few_children(element, 3) or (text := _own_text(element)) not in texts:
            continue
        if not _ZERO.fullmatch(text):
            yield element, Gap(kind="loading", text=text, has_handle=_has_handle(element))
        elif _is_counter(element):
            yield element, Gap(kind="counter")


def _spinners(body: Element) -> Iterator[tuple[Element, Gap]]:
    """A section that has a heading, and then only a spinner or a skeleton."""
    for box in body.select(":is(h1, h2, h3) + div"):
        if next(box.stripped_strings, None) or not (box.matches(_SPINNER) or box.select_one(_SPINNER)):
            continue
        heading = next(each for each in box.previous_siblings if isinstance(each, Element))
        if not box.select_one("img, picture, iframe, video") and not _EXTRA.search(heading.text.lower()):
            yield box, Gap(kind="loading")


def _could_hold_a_place(text: str) -> bool:
    trails_off = text.endswith(("…", "...")) and text.count(" ") < 2
    return trails_off or bool(_ZERO.fullmatch(text) or _LOADING.search(text.lower()))


def _has_handle(element: Element) -> bool:
    parent = element.parent
    is_all_of_parent = (
        isinstance(parent, Element)
        and len(child_elements(parent)) <= 2
        and parent.text.strip() == element.text.strip()
    )
    return element.matches(_HANDLE) or (
        is_all_of_parent and isinstance(parent, Element) and parent.matches(_HANDLE)
    )


def _own_text(element: Element) -> str:
    return "".join(child.text for child in element.children if not isinstance(child, Element)).strip()


def _is_counter(element: Element) -> bool:
    """A true zero has no other number to count up to, and no name by which a script would find it."""
    for holder in (element, element.parent):
        if isinstance(holder, Element):
            targets = [value for name, value in holder.attrs.items() if _TARGET.fullmatch(name)]
            if targets:
                return any(_POSITIVE.fullmatch(str(value)) for value in targets)
    is_result = (
        element.closest("[class~='form'], [class*='-form'], form:not(:has(h1))") is not None
    )  # Of what a visitor types.
    return not is_result and bool(element.attr("id") or _COUNTER.search(label(element)))


def _is_content(element: Element, body: Element) -> bool:
    if element.closest(_CONTROL) or (
        not element.closest(_CONTENT) and body.select_one("main, [role='main']")
    ):
        return False
    for box in chain([element], element.ancestors):
        if not isinstance(box, Element) or box == body or box.matches(_CONTENT) or box.select_one("h1"):
            break
        if (
            box.tag == "aside"
            or _EXTRA.search(_NAME_BREAK.sub(" ", label(box)).lower())
            or is_navigation(box)
        ):
            return False
    return True
