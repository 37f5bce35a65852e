"""Signs that a style sheet which we have not read hides, strikes out or numbers some of the kept text.

Few pages have one, so only those pay for the download of their sheets.
"""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import islice
from typing import cast
from urllib.parse import urlsplit

import re2
from turbohtml import Element, Node, Text

from webstack_common.markdown import without_link_targets
from webstack_common.styles import StyleDoubt
from webstack_tier1.html import css
from webstack_tier1.html.copies import screen_of
from webstack_tier1.html.dom import child_elements, has_few_children, names
from webstack_tier1.html.hidden import WIDE_SCREEN
from webstack_tier1.html.lists import OWN_MARK
from webstack_tier1.html.looks import POWER
from webstack_tier1.html.name_index import with_any_word
from webstack_tier1.html.notation import CURRENCY
from webstack_tier1.html.page import ParsedPage

_MAX_SHEETS = 30
_MAX_PAIRS = 1500
_SHORT_CHARS = 80
_MAX_VARIANT_CHARS = 3000
_MAX_SIBLINGS = 40
_LEAST_SHARED_WORDS = 0.7

_CURRENCY_LIKE = r"(?:[A-Z]{0,2} ?\p{Sc}|[A-Z]{2,3}|[元円]|(?:R[ps]|[Kk]r|zł|Kč|Ft|[Ll]ei|руб|грн|лв)\.?)"
_ONLY_DRAWS = re.compile(
    r"font|icon|highlight|prism|katex|animate|slick|swiper|carousel|box\.|cookie|print", re.I
)
_OTHERS_WORK = re.compile(r"plugins?/|vendor|wp-includes|/libs?/|jquery|modules?/", re.I)
# Most pages fail this test, which is many times quicker.
_NEAR_NUMBERS = re2.compile(
    rf"\d[-–.,]*[\s\xa0*]*{_CURRENCY_LIKE}[\s\xa0*]*(?:\d|{_CURRENCY_LIKE}|[-−(]+\d)"
    rf"|\d[\s*]+[-−(]*\d\d? ?%\)?[\s*]+\p{{Sc}}"
)
_SIGN = re.compile(CURRENCY)
_GAP = r"[\s*]*+(?:\(?[-−]?\d\d? ?%\)?[\s*]++)?"  # It may hold the discount.
_AMOUNT = r"(\d(?:[\d.,']|[ \xa0\u202f](?=\d{3}))*+(?:[-–](?!\s?\S?\d))?)"
_TWO_PRICES = (
    re.compile(rf"¤\s?{_AMOUNT}(?:\s?¤(?=\s*¤))?{_GAP}(?:[A-Z]{{1,2}} ?)?¤\s?{_AMOUNT}"),
    re.compile(rf"(?<![\d.,¤]){_AMOUNT}\s?¤{_GAP}{_AMOUNT}\s?¤"),
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TWO_PRICES_SIGN = "two prices stand side by side, and one may be struck out"
_MAX_VALUE_CHARS = 20
_FREE = "(?i:free|gratis|gratuit|kostenlos|無料|免费)"
_VALUE = re.compile(rf"\d|^{_FREE}")
_WHOLE_PRICE = re.compile(rf"{CURRENCY} ?\d[\d.,]*|\d[\d.,\s]*{CURRENCY}|{_FREE}!?")
_ENDS_IN_A_PRICE = re.compile(r"[$€£]\d+$")
_NEGATIVE = re.compile(r"(?<![a-z])(?:neg(?:ative)?|minus)(?![a-z])", re.I)
_RECAST = names("div p section table ul dl")
_STYLED_NEIGHBOUR = "[class] + :is(div, p, span, section, table, ul, dl, time)[class]"
_NAME_PART = re.compile(r"[A-Z]?[a-z]+")
_OPPOSITES = [
    set(pair.split("/"))
    for pair in names(
        "in/out on/off yes/no true/false open/closed available/unavailable success/error success/danger "
        "ok/error valid/invalid enabled/disabled online/offline instock/outofstock active/expired old/new"
    )
]
# Names that may well hide or strike out, though no framework is known for them. A hash may follow.
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_STATES = names(
    "hidden hide invisible inactive expired obsolete outdated superseded repealed canceled cancelled deleted "
    "removed withdrawn old was nodisplay noshow"
)
_STATE = re.compile(
    rf"(?:^|\s)(?!\S*(?:overflow|label|title|responsive|elementor|mobile|phone|scroll|print|toggle|show-"
    r"|backface|lazy|no-js))"
    rf"(?:[\w-]*[-_])?(?:{'|'.join(sorted(_STATES))})(?:-(?:text|value|item|row|desktop|lg))?(?:_[\w-]+)?(?!\S)"
)
_UNAVAILABLE = re.compile(
    r"sold ?out|out of stock|unavailable|not available|ausverkauft"
    r"|nicht (?:\w+ )?(?:verfügbar|lieferbar|auf lager)"
    r"|épuisé|rupture|indispon|agotado|sin stock|no disponible|esaurito|non disponibile|esgotado|uitverkocht"
    r"|niet (?:op voorraad|leverbaar)|niedostępn|wyprzedan|slutsåld|slut i lager|нет в наличии|tükendi"
    r"|売り?切|在庫(?:切れ|なし)|缺货|售罄|품절|fully booked|ausgebucht"
)
_AVAILABLE = re.compile(
    r"in stock|available|^sale$|add to (?:cart|bag|basket)"
    r"|auf lager|lieferbar|verfügbar|en stock|dispon|em estoque|op voorraad|dostępn|i lager"
    r"|в наличии|stokta|在庫あり|有货|现货|재고 ?있|\d+ (?:\w+ )?left"
)
_CITES_A_LETTER = re2.compile(
    r"(?:[\pL\d.] ?\(|\b(?i:item|point|option|buchst|lit|letra|lettera)\w*\.? )(?:[b-d]|ii|iv|[α-ε])\)"
)
_CITES_A_CLAUSE = re2.compile(r"(?i)(?:clause|section|paragraph|ziffer|abschnitt|article|punkt|§) ?\d+\.\d")


def sign_in_tree(page: ParsedPage, kept: Element) -> str | None:
    """Ask before the kept elements are rewritten as Markdown."""
    if page.rendered or not page.tree.select_one(css.LINKED):
        return None
    if _has_variants(kept) or _has_a_telling_name(kept):
        return "some of its text may be hidden or struck out"
    if _cites_other_marks(kept):
        return "a list may be numbered in another way"
    return _sign_in_numbers(kept)


def find_style_doubt(page: ParsedPage, markdown: str, sign: str | None) -> StyleDoubt | None:
    if not page.rendered and _has_two_prices(markdown):
        sign = _TWO_PRICES_SIGN
    return StyleDoubt(urls=urls, sign=sign) if sign and (urls := _unread_sheets(page)) else None


def _unread_sheets(page: ParsedPage) -> list[str]:
    """The likeliest first: the site's own, and then those of its plugins."""
    links = filter(css.is_for_screens, page.tree.select(css.LINKED)[:_MAX_SHEETS])
    urls = dict.fromkeys(filter(None, (page.resolver.web(link.attr("href")) for link in links)))
    unread = [url for url in urls if url not in page.style_sheets and not _only_draws(url)]
    return sorted(unread, key=lambda url: bool(_OTHERS_WORK.search(url)))


def _only_draws(url: str) -> bool:
    parts = urlsplit(url)
    is_a_font_service = parts.netloc.startswith(("fonts.", "use."))
    return is_a_font_service or bool(_ONLY_DRAWS.search(parts.path.rpartition("/")[2]))


def _has_two_prices(markdown: str) -> bool:
    if not _NEAR_NUMBERS.search(markdown):
        return False
    text = _SIGN.sub("¤", without_link_targets(markdown))
    pairs = (pair for pattern in _TWO_PRICES for pair in pattern.findall(text))
    return any(first != second for first, second in pairs)


def _has_variants(kept: Element) -> bool:
    """Two neighbours, styled apart, that say nearly the same or the opposite."""
    for second in kept.select(_STYLED_NEIGHBOUR)[:_MAX_PAIRS]:
        first = next((each for each in islice(second.previous_siblings, 4) if each.text.strip()), None)
        if (
            isinstance(first, Element)
            and (first.tag == second.tag or {first.tag, second.tag} <= _RECAST)
            and first.attr("class") != second.attr("class")
            and _are_variants(first, second)
            and not (first.select_one("s, del") or second.select_one("s, del"))
            and not _are_of_a_series(first, second)
        ):
            return True
    return False


def _are_variants(first: Element, second: Element) -> bool:
    one, other = first.text.strip(), second.text.strip()
    shorter, longer = sorted((len(one), len(other)))
    if shorter < 2 or longer > _MAX_VARIANT_CHARS or longer > 4 * shorter:
        return False
    if _are_named_as_opposites(first.attr("class") or "", second.attr("class") or ""):
        return True
    one, other = one.lower(), other.lower()
    if longer <= _SHORT_CHARS:
        is_out = [bool(_UNAVAILABLE.search(each)) for each in (one, other)]
        if is_out[0] != is_out[1] and _AVAILABLE.search(other if is_out[0] else one):
            return True
        shape = _NUMBER.sub("0", one)
        if one != shape and (len(shape) > 2 or second.closest("td")) and shape == _NUMBER.sub("0", other):
            return True
    words, others = (set(" ".join(each.strings).lower().split()) for each in (first, second))
    fewest, most = sorted((len(words), len(others)))
    is_near = fewest > 3 and len(words & others) >= max(_LEAST_SHARED_WORDS * fewest, most / 2)
    return is_near and not first.select_one("pre")


@lru_cache(maxsize=4096)
def _are_named_as_opposites(one: str, other: str) -> bool:
    if {screen_of(one), screen_of(other)} == {"small", "wide"}:
        return True
    return _parts(one) ^ _parts(other) in _OPPOSITES


def _parts(listed: str) -> set[str]:
    return set(map(str.lower, _NAME_PART.findall(listed)))


def _are_of_a_series(first: Element, second: Element) -> bool:
    """Cards and rows are alike too, and differ by such classes as `odd`, `first` and `post-17`."""
    parent = first.parent
    if parent is None or not has_few_children(parent, 2 * _MAX_SIBLINGS):
        return True
    shared = set((first.attr("class") or "").split()) & set((second.attr("class") or "").split())
    siblings = (set((each.attr("class") or "").split()) for each in child_elements(parent))
    return bool(shared) and sum(shared <= names for names in siblings) > 2


def _has_a_telling_name(kept: Element) -> bool:
    classes = set(cast(list[str], kept.xpath(".//@class")))
    telling = {
        listed
        for listed in with_any_word(classes, _STATES)
        if _STATE.search(_WORD_START.sub("-", listed).lower()) and not WIDE_SCREEN.search(listed)
    }
    return any(
        element.attr("class") in telling
        and 2 < len(element.text.strip()) <= _MAX_VARIANT_CHARS
        and not element.select_one("s, del")
        and not element.closest("pre, [role=tabpanel], [class*=accordion i]")
        for element in (kept.select("[class]") if telling else ())
    )


def _sign_in_numbers(kept: Element) -> str | None:
    """Of those that have an element and a class of their own."""
    prices: dict[Node | None, set[str | None]] = defaultdict(set)
    for piece in kept.select("span[class]:not(pre *, code *, :has(*))")[:_MAX_PAIRS]:
        if not (len(text := piece.text.strip()) <= _MAX_VALUE_CHARS and _VALUE.search(text)):
            continue
        if POWER.fullmatch(text) and _is_a_number(piece.previous_sibling, -1):
            return "a digit that stands in a number may be its power or its index"
        if text.isdecimal() and _is_a_number(piece.next_sibling, 0):
            return "the first digits of a number may be hidden"
        if text.isdecimal() and _is_a_styled_number(piece.previous_sibling) and piece.closest("p, td"):
            return "two numbers may stand apart"
        if text[0].isdecimal() and _NEGATIVE.search(piece.attr("class") or ""):
            return "a number may lack its sign"
        if _WHOLE_PRICE.fullmatch(text):
            prices[piece.parent].add(piece.attr("class"))
    return _TWO_PRICES_SIGN if any(len(styles) == 2 for styles in prices.values()) else None


def _is_a_number(node: Node | None, edge: int) -> bool:
    """Whether it is bare text with a digit at that edge. After a currency, that is a price with its cents."""
    return (
        type(node) is Text
        and node.data[edge:][:1].isdecimal()
        and not _ENDS_IN_A_PRICE.search(node.data[-8:])
    )


def _is_a_styled_number(node: Node | None) -> bool:
    """Of several digits. A counter has an element for each."""
    return isinstance(node, Element) and len(node.text) > 1 and node.text.isdecimal()


def _cites_other_marks(kept: Element) -> bool:
    """The text speaks of item (b) or of clause 2.1, and no item has that mark."""
    if not kept.select_one(f"ol:not([type]) > li:not([{OWN_MARK}], [type])"):
        return False
    text = kept.text
    return bool(_CITES_A_LETTER.search(text) or (kept.select_one("ol ol") and _CITES_A_CLAUSE.search(text)))
