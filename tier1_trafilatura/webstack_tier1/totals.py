"""What a page says, in its text, its attributes or its data, about how long its list really is."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from webstack_tier1.html.page import ParsedPage

_MAX_LINE_CHARS = 120
_MAX_DATA_MARKS = 20
_DATA_REACH_CHARS = 3000

_COUNT = r"\d{1,3}(?:[,.\s']\d{3}){1,2}|\d{1,7}"
_OF = r"(?:out )?of|von|sur|de|di|su|van|av|af|z|ze|из|з"
_SOME_OF_ALL = re.compile(
    rf"(?<![\d.,/])({_COUNT})(?:(?: [^\W\d]+){{0,2}} (?:{_OF}) (?:[^\W\d]+ ){{0,2}}| ?/ ?)"
    rf"({_COUNT})(?![\d/%]|[.,]\d)"
)
_ALL_THEN_SOME = re.compile(rf"({_COUNT}) ?[件개条個]\S{{0,2}} ?(?:1 ?[-–~〜～] ?)?({_COUNT})")
_ALL = re.compile(
    rf"(?<![\d.,])({_COUNT})\+? (?:[^\W\d]+ )?(?:results|items|products|jobs|listings|matches|entries|records"
    r"|ergebnisse|treffer|artikel|produkte|résultats|produits|resultados|productos|produtos|risultati|prodotti"
    r"|resultaten|producten|wynik|produktów|товар|результат)"
)
_TOTAL_ATTRIBUTE = re.compile(r"aria-(?:rowcount|setsize)|data-total(?:-?(?:count|items|results|rows))?")
# The quotes may be escaped, as in a string of a script, or absent.
_IS = r"""\\?["']?\s*:\s*"""
_DATA_GOES_ON = re.compile(
    rf"has_?(?:[nN]ext(?:_?[pP]age)?|[mM]ore\w{{0,8}}){_IS}(?:true|!0)"
    rf"""|next_?(?:[cC]ursor|[pP]age(?:_?[tT]oken)?|[oO]ffset){_IS}(?:\\?["'][\w/=]|[1-9])"""
    rf"|total_?[pP]ages{_IS}(?:[2-9]|\d\d)"
    rf"|total(?:_?(?:[cC]ount|[iI]tems|[rR]esults|[hH]its|[eE]lements))?{_IS}(?P<total>\d{{1,9}})(?![.\d])"
)


def is_said_to_be_longer(rows: list[Element], holders: list[Element]) -> bool:
    """By a line such as "24 of 310" next to it, or by an attribute."""
    most = len(rows) + 2  # Its header, or an advert among the rows, may have been counted.
    for element in (rows[-1], *holders[:3]):
        for name in filter(_TOTAL_ATTRIBUTE.fullmatch, element.attrs):
            if (stated := element.attr(name) or "") == "-1" or (
                stated.isdecimal() and _number(stated) > most
            ):
                return True
    for line in _lines_beside(rows, holders):
        parts = [*_SOME_OF_ALL.findall(line), *(pair[::-1] for pair in _ALL_THEN_SOME.findall(line))]
        if any(abs(_number(some) - len(rows)) <= 1 and _number(whole) > most for some, whole in parts):
            return True
        if not parts and (whole := _ALL.search(line)) and _number(whole[1]) > 1.5 * most:
            return True
    return False


def has_data_that_goes_on(page: ParsedPage, row_count: int, first_words: str, last_words: str) -> bool:
    """A menu or a blog's teasers may be paged too, so the mark must stand by these rows' own data."""
    for script in page.tree.select("script:not([src], [type*='ld+json'])"):
        text = script.text
        start, end = text.find(first_words), text.rfind(last_words)
        if start < 0 or end < 0:
            continue
        near = text[max(start - _DATA_REACH_CHARS, 0) : start] + text[end : end + _DATA_REACH_CHARS]
        marks = list(islice(_DATA_GOES_ON.finditer(near), _MAX_DATA_MARKS))
        is_a_rows_own = "total" in text[start:end]
        if any(
            not mark["total"] or (int(mark["total"]) > row_count + 2 and not is_a_rows_own) for mark in marks
        ):
            return True
    return False


def _lines_beside(rows: list[Element], holders: list[Element]) -> Iterator[str]:
    places = [(rows[0], rows[-1]), *((holder, holder) for holder in holders[:3])]
    for first, last in places:
        for siblings in (first.previous_siblings, last.next_siblings):
            for near in islice((each for each in siblings if isinstance(each, Element)), 3):
                if near.tag in ("script", "style", "aside", "nav", "footer") or not near.text.strip():
                    continue
                is_short = len(near.text) <= 4 * _MAX_LINE_CHARS
                for line in [near] if is_short else near.select("p, [class*=count i], [role=status]")[:5]:
                    if len(text := " ".join(" ".join(line.strings).split())) <= _MAX_LINE_CHARS:
                        yield text.lower()


def _number(written: str) -> int:
    return int(re.sub(r"\D", "", written)[:9])
