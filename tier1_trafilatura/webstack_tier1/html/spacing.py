"""The spaces that a style sheet sets between labels, names and prices, which the HTML writes with none."""

import re
from itertools import islice

import regex
from turbohtml import Element, Text

from webstack_tier1.html.dom import BLOCK_TAGS, has_few_children, in_sentence
from webstack_tier1.html.notation import ANY_PRICE

_APART = "a, span, small, time, label, b, strong, s, del, ins, data"
# The last two characters of one text and the first two of the next, where a new word or number begins.
_SEAM = regex.compile(
    r".[\p{Ll})%.:!?]\0[\p{Lu}\p{Sc}(].|.[\p{Ll})%]\0\d.?|.?\d\0(?:\p{Lu}\p{Ll}|\p{Sc}.)|[\d\s]\p{Sc}\0\p{Lu}."
)
# The same with three characters, outside of running text.
_WORD_SEAM = regex.compile(r".*[\d¼-¾⅐-⅞]\0\p{L}{3}|\p{L}{3}\0\p{L}{3}|.*[*\p{Sc}]\0\(.*")
_OWN_SPACE = re.compile(r"^[ \xa0]\w|[\w,.][ \xa0]$")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_STRUCK = "s, del, :has(> :is(s, del):only-child)"
_SPREADS = re.compile(
    r"(?:^|\s)(?:gap-(?:x-)?[1-9]|space-x-|justify-(?:content-)?(?:between|around)|flex-col)"
)
_LABEL = re.compile(r"badge|pill|chip|(?<![a-z])(?:tag|label)(?![a-z])|rounded", re.I)
_LATER_BADGE = "span:is([class*=badge], [class*=pill], [class*=chip], .tag, .label):not(pre *, code *)"
_ONE_DIGIT = re.compile(r"digit|char|letter|odometer|flip|tick|count|roll|^\w?\d*$", re.I)
_HAS_A_SEPARATOR = re.compile(r"\d[.,:/-]\d")
_MAX_LABEL_CHARS = 40
_NEAR_RUNS = 3


def part_neighbours(body: Element) -> None:
    for element in body.select(f":is({_APART}) + :is({_APART}):not(code *)"):
        if isinstance(before := element.previous_sibling, Element) and _stand_apart(before, element):
            element.insert_before(Text(" "))
    for badge in body.select(":is(span, small, b, strong)[class]:first-child:not(pre *, code *)"):
        after = badge.next_sibling
        if isinstance(after, Text) and after.data[:1].isalnum() and _is_a_label(badge, after.data):
            after.data = f" {after.data}"
    for badge in body.select(_LATER_BADGE):
        before = badge.previous_sibling
        if isinstance(before, Text) and before.data[-1:].isalnum() and badge.text[:1].isalnum():
            before.data += " "
    for source in body.select("blockquote cite:first-child"):
        source.insert_after(Text(" "))


def _stand_apart(before: Element, element: Element) -> bool:
    one, other = before.text, element.text
    if before.tag == element.tag == "a":
        return not element.closest("p")
    if not one[-1:].strip() or not other[:1].strip():
        return False
    if len(one) <= _MAX_LABEL_CHARS and _are_two_values(one, other):
        return True
    if element.closest("p") and (in_sentence(element) or not element.attr("class")):
        return False
    if _SEAM.fullmatch(f"{one[-2:]}\0{other[:2]}"):
        return True
    if other[0].isdecimal() and before.matches(_STRUCK):
        return True
    if element.closest("p, pre, dt, h1, h2, h3, h4") or not isinstance(line := element.parent, Element):
        return False
    if other[0].isalnum() and len(one) > 1 and _SPREADS.search(line.attr("class") or ""):
        return True
    if one.isdecimal() and other.isdecimal():
        # Scores or drawn numbers, unless they are the wheels of one counter.
        names = (before.attr("class") or "", element.attr("class") or "", line.attr("class") or "other")
        is_a_seam = not any(map(_ONE_DIGIT.search, names))
    elif (
        one[-1].isalpha() and before.attr("class") == element.attr("class") and not has_few_children(line, 2)
    ):
        is_a_seam = False  # Syllables, and no name with its value.
    else:
        is_a_seam = bool(
            _WORD_SEAM.fullmatch(f"{one[-3:]}\0{other[:3]}") or (one in _METHODS and other[0] == "/")
        )
    return is_a_seam and not _is_running_text(element)


def _is_running_text(piece: Element) -> bool:
    """An editor cuts a sentence into runs anywhere, even within a word, and the runs carry its spaces."""
    near = (*islice(piece.previous_siblings, _NEAR_RUNS), piece, *islice(piece.next_siblings, _NEAR_RUNS))
    texts = (each.text for each in near if isinstance(each, Element))
    return in_sentence(piece) or any(_OWN_SPACE.search(f"{text[:2]}\0{text[-2:]}") for text in texts)


def _are_two_values(one: str, other: str) -> bool:
    """Two prices, or such as a version and a date. Neither can be a piece of the other."""
    if one[-1].isdecimal() and other[0].isdecimal():
        return bool(_HAS_A_SEPARATOR.search(one[-4:]) and _HAS_A_SEPARATOR.search(other[:6]))
    return bool(ANY_PRICE.search(one) and ANY_PRICE.search(other[:_MAX_LABEL_CHARS]))


def _is_a_label(badge: Element, after: str) -> bool:
    """It opens its line. An initial that is set large has one letter."""
    text, line = badge.text, badge.parent
    opens = badge.previous_sibling is None or not badge.previous_sibling.text.strip()
    if not (opens and isinstance(line, Element) and line.tag in BLOCK_TAGS and text[-1:].isalnum()):
        return False
    is_new_word = len(text) > 2 and after[0].isupper() and after[1:2].islower()
    return len(text) <= _MAX_LABEL_CHARS and bool(is_new_word or _LABEL.search(badge.attr("class") or ""))
