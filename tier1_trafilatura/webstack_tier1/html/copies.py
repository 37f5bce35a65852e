"""A block that is written twice, for phones and for wide screens, is read once.

The style sheet that hides one is not at hand, so only a true copy goes: it adds no number and few words.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import islice

from turbohtml import Element

from webstack_tier1.html.dom import label

_SMALL = r"mobile?|(?:smart)?phone|handheld|narrow|sp|xs|sm|small"
_WIDE = r"desktop|desk|tablet|wide|pc|md|lg|xl|medium|large"
_SCREEN = re.compile(rf"(?<![a-z])(?:({_SMALL})|{_WIDE})(?![a-z])")
_DEVICE = re.compile(r"(?<![a-z])(?:mobile?|(?:smart)?phone|handheld|desktop|tablet|narrow|sp|pc)(?![a-z])")
_SHOWN = re.compile(r"only|visible|show|screen|view|version")
_HIDDEN = re.compile(r"hid|none|(?<![a-z])not?[-_]")
_MAY_NAME_A_SCREEN = re.compile(
    r"mobil|phone|handheld|desktop|tablet|narrow|sp|pc|only|visible|show|screen|view|version|hid|no"
)
_HOLDERS = ":is(div, section, ul, ol, dl, table, p, figure, aside, span, h1, h2, h3):not(pre *, td *)"
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+")
_MIN_CHARS = 40
"""Of a copy that is not named as one, or that stands far from the other."""
_NEAR_NODES = 6
_MAX_FAR_COPIES = 30


def drop_copies(body: Element) -> None:
    far = []
    for element in body.select(f"{_HOLDERS}:is([class], [id])"):
        screen = screen_of(names := label(element))
        if screen is None:
            _drop_unnamed_copy(element, names)
        elif not _drop_near_copy(element, screen) and screen == "small":
            far.append(element)
    whole = _squeezed(body) if far else ""
    # Code is often shown again, with one more line around it.
    far = [element for element in far if not element.select_one("pre")]
    for element in far[:_MAX_FAR_COPIES]:
        if (
            len(text := _squeezed(element)) >= _MIN_CHARS
            and whole.count(text) > 1
            and body in element.ancestors
        ):
            element.clear()
            whole = whole.replace(text, "", 1)


@lru_cache(maxsize=1024)
def screen_of(names: str) -> str | None:
    """The screens on which an element of these names shows: `small` or `wide`."""
    if not _MAY_NAME_A_SCREEN.search(names.lower()):
        return None
    for name in re.sub(r"(?<=[a-z])(?=[A-Z])", "-", names).lower().split():
        is_hidden = bool(_HIDDEN.search(name))
        if (size := _SCREEN.search(name)) and (is_hidden or _DEVICE.search(name) or _SHOWN.search(name)):
            return "small" if bool(size[1]) != is_hidden else "wide"
    return None


def _drop_unnamed_copy(element: Element, names: str) -> None:
    """Two items of one list may well say the same, but they have one class."""
    for before in islice(element.previous_siblings, 3):
        if isinstance(before, Element):
            break
    else:
        return
    # Each level of a page would read all of its text again, and the first words nearly always differ.
    first = next(element.stripped_strings, "")[:1]
    if not first or not next(before.stripped_strings, "").startswith(first):
        return
    if label(before) == names or len(text := element.text) < _MIN_CHARS:
        return
    is_same = text.split() == before.text.split()
    if is_same and len(_squeezed(element)) >= _MIN_CHARS and not element.select_one("pre"):
        element.clear()


def _drop_near_copy(element: Element, screen: str) -> bool:
    near = [*islice(element.previous_siblings, _NEAR_NODES), *islice(element.next_siblings, _NEAR_NODES)]
    others = [node for node in near if isinstance(node, Element) and screen_of(label(node)) != screen]
    words = _words(element) if others else Counter[str]()
    for other in others if words else ():
        theirs = _words(other)
        # Cards for a phone repeat a table's headers in each row.
        is_recast = screen == "small" and theirs.keys() == words.keys()
        # Or they leave them out, or put things in fewer words.
        is_abridged = (
            screen == "small"
            and (words & theirs).total() * 2 > max(words.total(), theirs.total())
            and not any(word[0].isdecimal() for word in words.keys() - theirs.keys())
            and screen_of(label(other)) == "wide"
        )
        if words == theirs or is_recast or is_abridged:
            (element if screen == "small" else other).clear()
            return True
    return False


def _words(element: Element) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(element.strings).lower()))


def _squeezed(element: Element) -> str:
    return "".join(element.text.split())
