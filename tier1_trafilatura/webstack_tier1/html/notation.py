"""Numbers that are set in pieces, which would join as bare text: cents, fractions, powers and indexes."""

import re
from itertools import islice
from typing import cast

from turbohtml import Element, Node, Text

from webstack_tier1.html.dom import BLOCK_TAGS, VALUE_MARK, cells_of, has_few_children, label, plain

CURRENCY = (
    r"(?:[$€£¥₹₩₽₺₴₪฿₫₱元円]|(?<![A-Za-z])(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|INR|BRL|MXN|ZAR"
    r"|TRY|RON|HUF|JPY|CNY|RUB|UAH|TL|Rp|Rs|RM|[Kk]r|zł|Kč|Ft|[Ll]ei|руб|грн|лв)(?![A-Za-z])\.?)"
)
ANY_PRICE = re.compile(rf"{CURRENCY} ?\d|\d ?{CURRENCY}")
PIECE_TAGS = ("span", "small", "i", "em", "b", "strong", "font", "u")
_WHOLE = r"\d(?:[\d.,' ]*\d)?"
_PRICE_BEFORE = re.compile(rf"{CURRENCY}\s*{_WHOLE} ?$")
_CURRENCY_AFTER = re.compile(rf"[\s*]*{CURRENCY}")
_AWAITS_CENTS = re.compile(rf"\d ?[.,]$|\d ?{CURRENCY}$")
_HAS_CENTS = re.compile(r"[.,]\d\d? ?$")
_CENTS_NAME = re.compile(r"cent(?!er|r)|decimal|fraction|pence|penn|minor|(?<![a-z])dec(?![a-z])", re.I)
_SHORT_BLOCKS = ".//div[not(*) and string-length(normalize-space()) < 4 and normalize-space()]"
_PRICE_IN_PIECES = re.compile(
    rf"{CURRENCY}[\0 ]?{_WHOLE}[.,]?\0(?:[.,]\0?)?\d\d(?:\0/ ?\w+)?"
    rf"|{_WHOLE}(?:[.,]?\0(?:[.,]\0?)?\d\d\0{CURRENCY}|\0?{CURRENCY}\0\d\d)\*?"
)
_PRICE_HOLDER = "[class*=price i], [class*=amount i], [class*=cost i], [itemprop=price]"
_PRICE_HEADING = re.compile(
    rf"(?i:\b(?:price|fare|fee|preis|prix|precio|prezzo|preço|prijs|cena)[se]?\b)|{CURRENCY}"
)
_NUMERATOR = re.compile(r"(?<![a-z])(?:num|numer\w*|top)(?![a-z])", re.I)
_DENOMINATOR = re.compile(r"(?<![a-z])(?:den|denom\w*|bottom)(?![a-z])", re.I)
_COUNTER = re.compile(r"badge|count(?!er|r)|pill|label|tag|unit|note", re.I)
_SIGNED_CENTS = re.compile(rf"{CURRENCY} ?\d\d")
_NOTE_NAME = re.compile(r"(?<![a-z])(?:ref(?:erence)?|(?:foot|end)?note|fn|cit(?:e|ation))(?![a-z])", re.I)
_FRACTION = re.compile(r"\d\d?[/⁄]\d\d?")
_SLASHES = ("⁄", "/", "∕")
_NO_POWER = re.compile(r"st|nd|rd|th|er|re|ère|ème|TM|SM|MD|MC|[ºª]|\[.*\]|[\W_]+")
_ONE_TERM = re.compile(r"[-−–+]?\w+(?:[.,]\d+)?")
_HOUR = re.compile(r"(?<![\d.,])(?:[01]?\d|2[0-4])$")
_LAST_COMMON_BASE = 10
_QUARTERS = ("15", "30", "45")
_OPERATORS = tuple("=×·*/+≈<>≤≥")
_TO = r" ?(?:[-–—]|to|bis|do|до|à) ?"
_UNTIL = re.compile(rf"{_TO}([012]?\d)")
_SINCE_A_TIME = re.compile(rf"\d:[0-5]\d{_TO}$")
_CLOCK_AFTER = re.compile(r" ?(?:Uhr|o'clock|[ap]\.?m|hod|godz|óra|uur)(?![^\W\d])", re.I)
_AT_BEFORE = re.compile(r"\b(?:at|from|until|um|ab|von|bis|od|do|o|с|до|в) $", re.I)
_DAY_BEFORE = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|(?:mon|diens|donners|frei|sams|sonn)tags?|mittwochs?"
    r"|mon?|tue|wed|thu|fri?|sat?|godz|kl|ore)[.:,]* $",
    re.I,
)
_MAX_SCRIPT_CHARS = 30
_REACH_CHARS = 24
_REACH_NODES = 8


def inline_cents(body: Element) -> None:
    """A style may set the pieces of a price side by side, though each is a block. They are one line."""
    for piece in cast(list[Element], body.xpath(_SHORT_BLOCKS)):
        if not re.fullmatch(r"[.,]?\d\d", piece.text.strip()):
            continue
        for price in islice(piece.ancestors, 2):
            if not (isinstance(price, Element) and has_few_children(price, _REACH_NODES)):
                break
            pieces = "\0".join(price.stripped_strings) if len(plain(price)) <= _REACH_CHARS else ""
            if pieces and (_PRICE_IN_PIECES.fullmatch(pieces) or _is_named_as_cents(piece, price)):
                for part in price.select("div, p"):
                    part.tag = "span"
                for gap in [node for node in price.descendants if isinstance(node, Text)]:
                    gap.data = gap.data.strip()
                price.attrs[VALUE_MARK] = ""
                break


def _is_named_as_cents(piece: Element, price: Element) -> bool:
    return piece.parent == price and bool(_CENTS_NAME.search(label(piece)))


def rewrite_notation(body: Element) -> None:
    for script in body.select("sup, sub"):
        text = plain(script)
        if text.isdecimal():
            if _NOTE_NAME.search(label(script)) and not script.select_one("*"):
                script.text = f"[{text}]"  # After a price, it would pass for cents.
        elif _SIGNED_CENTS.fullmatch(text) or (
            re.fullmatch(r"[.,](?:\d\d|[-–])", text) and _PRICE_BEFORE.search(_beside(script, -1))
        ):
            script.tag = "span"
    for piece in body.select(",".join(("sup", "sub", *PIECE_TAGS))):
        if len(piece) <= 3 and (text := piece.text.strip())[:1].isdecimal() and not piece.closest("code"):
            _part_digits(piece, text)
    for marker in body.select("sup a[href], a[href*='#'] sup"):
        if marker.text.strip().isdecimal():
            marker.text = f"[{marker.text.strip()}]"
    for marker in body.select("a[href*='#']:not(code *, pre *)"):
        # A style raises it. Once its link is gone, it would be the last digit of the number before it.
        if marker.text.isdecimal() and (
            marker.attr("role") == "doc-noteref" or _beside(marker, -1)[-1:].isdecimal()
        ):
            marker.text = f"[{marker.text}]"
            marker.wrap(Element("sup"))
    mark_scripts(body)


def mark_scripts(root: Element) -> None:
    """Without a mark, ten to the sixth reads as 106. Inner ones come first, so that powers nest."""
    for script in reversed(root.select("sup, sub")):
        text = plain(script)
        if not text or len(text) > _MAX_SCRIPT_CHARS or _NO_POWER.fullmatch(text):
            continue
        before, after = _beside(script, -1)[-1:], _beside(script, 1)[:1]
        is_one_term = bool(_ONE_TERM.fullmatch(text))
        joins_next = text[-1].isdecimal() and after.isdecimal()
        if script.tag == "sup":
            is_marked = (
                bool(before.strip()) and not script.select_one("a") and not script.closest("a[href*='#']")
            )
        else:  # H2O and x1 read well as they are.
            is_marked = before.isdecimal() or (before.isalpha() and (joins_next or not is_one_term))
        if is_marked:
            sign = "^" if script.tag == "sup" else "_"
            is_enclosed = is_one_term or (text[0], text[-1]) == ("(", ")")
            script.text = f"{sign}{text}" if is_enclosed else f"{sign}({text})"
        if joins_next:
            script.insert_after(Text(" "))


def _part_digits(piece: Element, text: str) -> None:
    """`piece` starts with a digit."""
    if (piece.tag not in ("sup", "sub") and _FRACTION.fullmatch(text)) or _is_numerator(piece):
        piece.tag = "span" if piece.tag == "sup" else piece.tag
        if _beside(piece, -1)[-1:].isdecimal():
            piece.insert_before(Text(" "))
    elif not (before := _beside(piece, -1)).rstrip()[-1:].isdecimal():
        if piece.tag in ("sup", "sub") and len(text) == 2 and _is_ready_for_cents(piece, before):
            piece.tag = "span"
    elif _is_cents(piece, text, before):
        piece.tag = "span"
        _trim_before(piece)
        whole = re.split(r"[^\d.,]", before.rstrip())[-1]
        piece.text = f"{',' if '.' in whole else '.'}{piece.text.lstrip()}"
    elif piece.tag == "sup" and _is_minutes(piece, text, before):
        piece.tag, piece.text = "span", f":{text}"
    elif before[-1].isdecimal() and piece.has_class("sub"):
        piece.tag = "sub"  # Elsewhere the name is a subtitle's.
    elif before[-1].isdecimal() and piece.tag not in ("sup", "sub") and _is_another_number(piece):
        piece.insert_before(Text(" "))


def _is_numerator(piece: Element) -> bool:
    """If so, its denominator is made plain too."""
    following = [node for node in islice(piece.next_siblings, 4) if node.text.strip()]
    if not following:
        return False
    has_slash = following[0].text.strip() in _SLASHES
    below = following[has_slash] if len(following) > has_slash else None
    if has_slash or following[0].text.lstrip().startswith("⁄"):
        is_lowered = isinstance(below, Element) and below.tag in ("sub", "small")
        is_named = piece.tag != "sup" and _NUMERATOR.search(label(piece))
        if is_lowered and isinstance(below, Element):
            below.tag = "span"
        return bool(is_lowered or is_named or "⁄" in following[0].text)
    if not (isinstance(below, Element) and below.text.strip().isdecimal()):
        return False
    # One above the other, with a border for the bar.
    is_named = _NUMERATOR.search(label(piece)) and _DENOMINATOR.search(label(below))
    if is_named or ((piece.tag, below.tag) == ("sup", "sub") and piece.closest("[class*=frac i]")):
        below.tag, below.text = "span", f"/{below.text.strip()}"
        return True
    return False


def _is_ready_for_cents(piece: Element, before: str) -> bool:
    """As in `$35.` and `35€`. After `in 2019.`, a raised number is a note's."""
    stem = before.rstrip(".,")
    is_price = _PRICE_BEFORE.search(stem) or _CURRENCY_AFTER.match(_beside(piece, 1)) or stem == before
    is_price = is_price or (isinstance(mark := piece.previous_sibling, Element) and mark.text in (",", "."))
    return bool(_AWAITS_CENTS.search(before) and (is_price or piece.closest(_PRICE_HOLDER)))


def _is_cents(piece: Element, text: str, before: str) -> bool:
    if (
        not re.fullmatch(rf"\d\d(?: ?{CURRENCY})?", text)
        or _HAS_CENTS.search(before)
        or piece.select_one("a")
    ):
        return False
    after = _beside(piece, 1)
    if after[:1].isdecimal():
        return False
    if _CENTS_NAME.search(label(piece)):
        return True
    has_currency = len(text) > 2 or _PRICE_BEFORE.search(before) or _CURRENCY_AFTER.match(after)
    if piece.tag in ("sup", "small"):
        return bool(has_currency or piece.closest(_PRICE_HOLDER) or _is_under_prices(piece))
    is_piece = piece.tag == "span" or isinstance(piece.previous_sibling, Element)
    return bool(has_currency) and is_piece and piece.tag != "sub" and before[-1] != " "


def _is_under_prices(piece: Element) -> bool:
    """In a column whose heading names a price or a currency."""
    if (
        not (cell := piece.closest("td"))
        or not (table := cell.closest("table"))
        or not (top := table.select_one("tr"))
    ):
        return False
    column = sum(isinstance(each, Element) for each in islice(cell.previous_siblings, _MAX_SCRIPT_CHARS))
    return any(_PRICE_HEADING.search(head.text) for head in cells_of(top)[column : column + 1])


def _is_minutes(piece: Element, text: str, before: str) -> bool:
    """As in opening hours. Two to the thirtieth is written alike, so the line must speak of a time."""
    if not (hour := _HOUR.search(before)) or not re.fullmatch(r"[0-5]\d", text) or piece.select_one("a"):
        return False
    lead, after = before[: hour.start()], _beside(piece, 1)
    if text[0] == "0" or hour[0][0] == "0" or piece.closest("time") or _CLOCK_AFTER.match(after):
        return True
    if _SINCE_A_TIME.search(lead) or _DAY_BEFORE.search(lead):
        return True
    if text not in _QUARTERS or after.lstrip().startswith(_OPERATORS):
        return False
    # A range of powers has one base, and a range of times two hours.
    end = piece.next_sibling
    until = (
        end
        and end.next_sibling
        and end.next_sibling.text in ("00", *_QUARTERS)
        and _UNTIL.fullmatch(end.text)
    )
    if until:
        return int(until[1]) > max(int(hour[0]), _LAST_COMMON_BASE)
    return int(hour[0]) > _LAST_COMMON_BASE and bool(_AT_BEFORE.search(lead))


def _is_another_number(piece: Element) -> bool:
    """Digits of one number may each have an element, but all of one kind."""
    before, listed = piece.previous_sibling, piece.attr("class")
    if piece.select_one("sup, sub"):
        return False
    if isinstance(before, Element) and listed and before.attr("class"):
        return listed.split()[:1] != (before.attr("class") or "").split()[:1]
    return piece.tag == "small" or bool(_COUNTER.search(listed or ""))


def _trim_before(piece: Element) -> None:
    for node in islice(piece.preceding, _REACH_NODES):
        if isinstance(node, Text):
            node.data = node.data.rstrip()
            if node.data:
                return


def _beside(element: Element, direction: int) -> str:
    """The nearest text on the same line, before the element or after it."""
    found = ""
    node: Node = element
    for _ in range(_REACH_NODES):
        sibling = node.next_sibling if direction > 0 else node.previous_sibling
        step = node.parent if sibling is None else sibling
        if step is None or (isinstance(step, Element) and (step.tag in BLOCK_TAGS or step.tag == "br")):
            break
        node = step
        if isinstance(sibling, Text | Element):
            found = found + sibling.text if direction > 0 else sibling.text + found
            if len(found.strip()) >= _REACH_CHARS:
                break
    return re.sub(r"\s+", " ", found[:200] if direction > 0 else found[-200:])
