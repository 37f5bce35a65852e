"""Where each `#fragment` of a page, and each of its entries, starts and ends in its Markdown."""

import re
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from turbohtml import Element, Node, Text

from webstack_common.wire import Entry
from webstack_tier1.html.dom import ANY_HEADING
from webstack_tier1.html.entries import find_entries

# Marks are written in noncharacters, which Unicode keeps for a program's own use.
MARK_START = "\ufdd0"
_MARK = re.compile(rf"{MARK_START}(\d+)\ufdd1")
# The writer would have dropped this space, had the line ended with it.
_SPACE_AND_LAST_MARK = re.compile(rf" ({MARK_START}\d+\ufdd1)$", re.M)
_AT_THE_END = -1

_WHOLES = "table, tr, figure, pre, dl, ul, ol, li, blockquote, details, aside"
_BOXES = "div, section, article"
_IN_A_BOX = f"{_WHOLES}, {ANY_HEADING}, p + p"


class Places(NamedTuple):
    anchors: dict[str, int]
    anchor_ends: dict[str, int]
    entries: list[Entry]


@dataclass
class Marks:
    """A place is the number of the mark on the first text from there on."""

    numbers: dict[Text, int] = field(default_factory=dict)
    in_code: list[bool] = field(default_factory=list)
    anchors: dict[str, tuple[int, int | None]] = field(default_factory=dict)
    entries: list[tuple[int, int, int]] = field(default_factory=list)

    def on(self, text: Text | None) -> int:
        return _AT_THE_END if text is None else self.numbers.setdefault(text, len(self.numbers))

    def after(self, node: Node) -> int:
        later = (sibling for each in chain([node], node.ancestors) for sibling in each.next_siblings)
        return self.on(next((text for text in map(_first_text, later) if text is not None), None))


def mark_anchors(body: Element) -> Marks:
    """Put a numbered mark on the first line of text that follows each place."""
    marks = Marks()
    anchored: list[tuple[Element, Text]] = []
    waiting: list[tuple[str, Element]] = []
    names: dict[Node, tuple[str, Element]] = {
        element: (name, element)
        for element in body.select("[id], a[name], span[name]")
        if (name := element.attr("id") or (element.tag in ("a", "span") and element.attr("name")))
    }
    for node in body.descendants if names else ():
        if node in names:
            waiting.append(names[node])
        elif waiting and isinstance(node, Text) and node.data.strip():
            for name, named in waiting:
                whole = _whole(named, node)
                end = None if whole is None else marks.after(whole)
                # GitHub prefixes the ids of a README, and its script follows the bare ones.
                for each in (name, name.removeprefix("user-content-")):
                    marks.anchors.setdefault(each, (marks.on(node), end))
                anchored.append((named, node))
            waiting = []
    for first, end_of_subject, last in find_entries(body, anchored):
        marks.entries.append((marks.on(_first_text(first)), marks.after(end_of_subject), marks.after(last)))
    marks.in_code = [_mark(text, number) for text, number in marks.numbers.items()]
    return marks


def _first_text(node: Node) -> Text | None:
    for each in chain([node], node.descendants):
        if type(each) is Text and each.data.strip():
            return each
    return None


def _whole(named: Element, text: Text) -> Element | None:
    """What the name stands for, if that is more than a place. `text` is the first from there on."""
    holder = text.parent
    if not isinstance(holder, Element) or holder.closest("dt") == named:
        return None
    if _first_text(named) is None or named.tag in ("a", "span", "caption", "figcaption"):
        if holder.closest(f"dt, {ANY_HEADING}"):
            return None
        # A bare anchor names the table or the figure that it opens.
        around = (holder.closest(kind) for kind in ("div.table, div.figure, div.example, figure", "table"))
        return next((each for each in around if each is not None and _first_text(each) == text), None)
    if (summary := named.closest("details > summary")) is not None:
        return summary.closest("details")
    is_whole = named.matches(_WHOLES) or (named.matches(_BOXES) and named.select_one(_IN_A_BOX) is not None)
    return named if is_whole else None


def _mark(node: Text, number: int) -> bool:
    mark = f"{MARK_START}{number}\ufdd1"
    holder = node.parent.closest("a, code, pre") if isinstance(node.parent, Element) else None
    if holder is None or holder.tag == "pre":
        end = len(node.data) - len(node.data.lstrip()) + len(node.data.lstrip().partition("\n")[0].rstrip())
        node.data = node.data[:end] + mark + node.data[end:]
        return holder is not None
    holder.insert_after(Text(mark))  # Inside, it would change how the link or the code is written.
    return False


def lift_anchors(marked: str, marks: Marks) -> tuple[str, Places]:
    """Take the marks out. A place is the start of the line that held its mark, or of the fence above."""
    pieces = _MARK.split(_SPACE_AND_LAST_MARK.sub(r"\1", marked))
    markdown = "".join(pieces[::2])
    offsets = {_AT_THE_END: len(markdown)}
    length = line = 0
    for text, number in zip(pieces[::2], map(int, pieces[1::2]), strict=False):
        if "\n" in text:
            line = length + text.rindex("\n") + 1
        length += len(text)
        is_fenced = marks.in_code[number] and line
        offsets.setdefault(number, markdown.rfind("\n", 0, line - 1) + 1 if is_fenced else line)
    places = Places({}, {}, [])
    for name, (start, end) in marks.anchors.items():
        if start in offsets:
            places.anchors[name] = offsets[start]
            if end is not None and offsets.get(end, 0) > offsets[start]:
                places.anchor_ends[name] = offsets[end]
    found = (Entry(*(offsets.get(number, -1) for number in entry)) for entry in marks.entries)
    places.entries.extend(
        sorted(entry for entry in found if 0 <= entry.start < entry.text_start <= entry.end)
    )
    return markdown, places
