"""The text that a style writes before or after an element: a sign, a unit or a few words."""

import re

from turbohtml import Element, Text

from webstack_tier1.html.dom import ANY_BLOCK
from webstack_tier1.html.sheet import written_by

_AMOUNT = re.compile(r"[-+−]?[$€£¥]? ?\d[\d., ]*[^\d\s]{0,3}")
_ATTRIBUTE = re.compile(r"attr\(([\w-]+)\)")
_MAX_CHARS = 40


def write_rendered(body: Element) -> None:
    """A browser notes on each element what its `::before` and `::after` say."""
    for element in body.select("[data-webstack-before], [data-webstack-after]"):
        for side in ("before", "after"):
            if sign := written_by(element.attr(f"data-webstack-{side}") or ""):
                write_generated(element, sign, is_before=side == "before")


def write_generated(element: Element, sign: str, *, is_before: bool) -> None:
    """Beside a number or a line of code. Elsewhere it is a bullet, a separator or a toggle."""
    text = element.text.strip()
    if "attr(" in sign:  # A unit, a currency or the cents. Beside words, it is mostly a tooltip.
        sign = _ATTRIBUTE.sub(lambda name: element.attr(name[1]) or "", sign).strip()
        if not (sign and _AMOUNT.fullmatch(text)):
            return
    if len(sign) > 1 or sign.isalnum() or sign in "✗✘✕❌":
        _write_words(element, sign, is_before=is_before)
        return
    if element.matches("li, summary, button, a, dt, time") or sign in (text[:1], text[-1:]):
        return
    edge = text[:1] if is_before else text[-1:]
    if sign in "+-−":
        is_code = element.closest("pre, code, [class*=diff i]") or element.select_one("code")
        belongs = bool(is_before and is_code) or (
            bool(_AMOUNT.fullmatch(text)) and (is_before or sign == "+")
        )
    elif sign in "()":  # An account's loss.
        belongs = bool(_AMOUNT.fullmatch(text.strip("()")))
    else:
        belongs = edge.isdecimal() and bool(_AMOUNT.fullmatch(text))
    if belongs:
        holder = (element.select("td")[-1:] or [element])[0] if element.tag == "tr" else element
        holder.insert(0 if is_before else len(holder), Text(sign))


def _write_words(element: Element, words: str, *, is_before: bool) -> None:
    """On a line of text. On a control, an icon or a box of code, they are the site's own labels."""
    text = element.text.strip()
    if not (words and text) or len(words) > _MAX_CHARS or words in text or element.select_one(ANY_BLOCK):
        return
    if not element.closest("a, button, label, summary, pre, code, abbr, sup, td[data-label], td[data-title]"):
        gap = " " * (is_before or words[0].isalnum() or words[0] in "(–—-")
        element.insert(0 if is_before else len(element), Text(words + gap if is_before else gap + words))
