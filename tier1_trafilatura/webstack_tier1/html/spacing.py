"""The spaces that a style sheet sets between labels, names and prices, which the HTML writes with none."""

import re
from itertools import islice

import regex
from turbohtml import Element, Node, Text

from webstack_tier1.html.arrangement import is_set_apart
from webstack_tier1.html.cascade import Cascade
from webstack_tier1.html.dom import BLOCK_TAGS, has_few_children, in_sentence
from webstack_tier1.html.notation import ANY_PRICE

_APART = "a, span, small, time, label, b, strong, s, del, ins, data"
# The last two characters of one text and the first two of the next, where a new word or number begins.
_SEAM = regex.compile(
    r".[\p{Ll})%.:!?]\0[\p{Lu}\p{Sc}(].|.[\p{Ll})%]\0\d.?|.?\d\0(?:\p{Lu}\p{Ll}|\p{Sc}.)|[\d\s]\p{Sc}\0\p{Lu}."
)
# The same with three characters, outside of running text.
_WORD_SEAM = regex.compile(r".*[\d¼-¾⅐-⅞]\0\p{L}{3}|\p{L}{3}\0\p{L}{3}|.*[*\p{Sc}]\0\(.*")
_STYLED = (
    ":is(span, small, b, strong, i, em, a, label, time, data, cite):is([class], [style]):not(pre *, code *), "
    "[class] > span:not(pre *, code *)"
)
_NO_SEAM = BLOCK_TAGS | {"sup", "sub", "code"}
_NEW_WORD = regex.compile(r"(?:\p{L}{2}|\d)\0\p{Lu}\p{Ll}|(?:\p{Ll}{2}|\d)\0\p{Lu}{3}")
_NEW_NUMBER = regex.compile(r"(?:\p{L}{3}|\d)\0\d")
# The matches of a search, an editor's runs, and names in an API.
_WITHIN_A_WORD = re.compile(r"hi(?:gh)?l(?:ight|ite)|match|search|mark|^hl|run\b|spell|^[cs]\d+$", re.I)
_SIGNATURE = "dt, var, [class*=signature], [class*=code], [class*=math i]"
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


def part_neighbours(body: Element, cascade: Cascade) -> None:
    """Ask once cents and powers are written, since a style sets those apart too."""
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
    for piece in body.select(_STYLED):
        if text := piece.text:
            if _is_a_seam(piece, "left", _edge(piece.previous_sibling, -1), text, cascade):
                piece.insert_before(Text(" "))
            if _is_a_seam(piece, "right", text, _edge(piece.next_sibling, 0), cascade):
                piece.insert_after(Text(" "))


def _edge(neighbour: Node | None, end: int) -> str:
    """Its text, if that touches the piece with a letter or a digit."""
    if isinstance(neighbour, Text):
        text = neighbour.data
    elif isinstance(neighbour, Element) and neighbour.tag not in _NO_SEAM:
        text = neighbour.text
    else:
        return ""
    return text if text[end:][:1].isalnum() else ""


def _is_a_seam(piece: Element, side: str, one: str, other: str, cascade: Cascade) -> bool:
    if not (one[-1:].isalnum() and other[:1].isalnum()):
        return False
    if side == "right" and len(one) == 1 and one.isalpha():
        return False  # An initial that is set large has a margin too.
    if is_set_apart(piece, side, cascade):
        return True
    listed, beside = piece.attr("class"), piece.previous_sibling if side == "left" else piece.next_sibling
    if not listed or _WITHIN_A_WORD.search(listed) or piece.closest(_SIGNATURE):
        return False
    seam = f"{one[-3:]}\0{other[:3]}"
    if _NEW_WORD.search(seam):
        return True
    if not isinstance(beside, Element) or beside.attr("class") == listed or _is_running_text(piece):
        return False
    return bool(_NEW_NUMBER.search(seam)) and not _ONE_DIGIT.search(listed)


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
