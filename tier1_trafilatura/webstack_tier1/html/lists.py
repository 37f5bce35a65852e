"""Ordered lists keep the numbers and letters that a visitor sees, since the text refers to them."""

import re
from string import ascii_lowercase

from turbohtml import Element, Text

from webstack_tier1.html.dom import HEADINGS, child_elements

LIST_STYLES = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "lower-greek": "α",
    "hiragana-iroha": "い",
    "katakana-iroha": "イ",
    "hiragana": "あ",
    "katakana": "ア",
    "cjk-ideographic": "一",
    "trad-chinese-informal": "一",
    "simp-chinese-informal": "一",
    "japanese-informal": "一",
    "cjk-decimal": "〇",
    "cjk-heavenly-stem": "甲",
    "cjk-earthly-branch": "子",
    "hangul-consonant": "ㄱ",
    "hangul": "가",
}
"""Each `list-style-type` by its first mark, as in `<ol type>`."""
OWN_MARK = "data-webstack-mark"
"""On an item, what a CSS counter writes before it."""

_ALPHABETS = {
    "a": ascii_lowercase,
    "α": "αβγδεζηθικλμνξοπρστυφχψω",
    "あ": "あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわゐゑをん",
    "ア": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヰヱヲン",
    "い": "いろはにほへとちりぬるをわかよたれそつねならむうゐのおくやまけふこえてあさきゆめみしゑひもせす",
    "イ": "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
    "가": "가나다라마바사아자차카타파하",
    "ㄱ": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
}
_CYCLES = {"甲": "甲乙丙丁戊己庚辛壬癸", "子": "子丑寅卯辰巳午未申酉戌亥"}
_HAN_DIGITS = str.maketrans("0123456789", "〇一二三四五六七八九")
_INTEGER = re.compile(r"\s*([-+]?\d{1,9})")
_ROMAN = [
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
]
_MAX_ROMAN = 3999


def number_items(body: Element) -> None:
    """Run this before any item is dropped, so that the others keep their numbers."""
    for ordered in body.select("ol"):
        items = _items(ordered)
        step = -1 if ordered.attr("reversed") is not None else 1
        number = _integer(ordered.attr("start"), len(items) if step < 0 else 1)
        for item in items:
            number = _integer(item.attr("value"), number)
            item.attrs["value"] = str(number)
            number += step


def rewrite_lists(body: Element) -> None:
    """Markdown only counts upward in digits. Any other list gets bullets, and its own marks as text."""
    for ordered in body.select("ol"):
        items = _items(ordered)
        numbers = [_integer(item.attr("value"), place) for place, item in enumerate(items, 1)]
        kinds = [item.attr("type") or ordered.attr("type") or "1" for item in items]
        marks = [
            item.attr(OWN_MARK) or f"{mark_of(number, kind)}."
            for item, number, kind in zip(items, numbers, kinds, strict=True)
        ]
        first = max(_integer(marks[0], 1), 0) if marks else 1
        if [mark.rstrip(".)") for mark in marks] == [str(first + place) for place in range(len(items))]:
            ordered.attrs["start"] = str(first)
            continue
        ordered.tag = "ul"
        for item, mark in zip(items, marks, strict=True):
            first_line(item).insert(0, Text(f"{mark} "))


def _items(ordered: Element) -> list[Element]:
    return [child for child in child_elements(ordered) if child.tag == "li"]


def _integer(written: str | None, default: int) -> int:
    return int(match[1]) if written and (match := _INTEGER.match(written)) else default


def mark_of(number: int, kind: str) -> str:
    mark = ""
    if (alphabet := _ALPHABETS.get(kind.lower())) and number > 0:
        while number:
            number, letter = divmod(number - 1, len(alphabet))
            mark = alphabet[letter] + mark
    elif kind in ("一", "〇", *_CYCLES) and number > 0:
        mark = _han_mark(number, kind)
    elif kind in ("i", "I") and 0 < number <= _MAX_ROMAN:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            mark += letters * count
    return (mark.upper() if kind.isupper() else mark) or str(number)


def _han_mark(number: int, kind: str) -> str:
    """From a hundred on, the languages differ. Each reads a number that is written digit by digit."""
    if number <= len(cycle := _CYCLES.get(kind, "")):
        return cycle[number - 1]
    if kind == "一" and 10 <= number < 100:
        return f"{number // 10}十{number % 10}".lstrip("1").rstrip("0").translate(_HAN_DIGITS)
    return str(number).translate(_HAN_DIGITS)


def first_line(holder: Element) -> Element:
    while True:
        first = next(
            (node for node in holder if isinstance(node, Text | Element) and node.text.strip()), None
        )
        if not isinstance(first, Element) or first.tag not in ("p", "div", *HEADINGS):
            return holder
        holder = first
