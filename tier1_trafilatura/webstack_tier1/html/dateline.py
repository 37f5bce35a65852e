"""The dates that a page prints for itself, among those of its story, its readers and other pages."""

import re
from collections.abc import Iterator
from html import escape
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text
from turbohtml.extract import DateExtraction, dates

from webstack_tier1.html.dates import iso_date
from webstack_tier1.html.dom import ANY_BLOCK, plain
from webstack_tier1.html.vote import ask_date

ELSEWHERE = (
    "nav, aside:not(article:has(h1) aside), body > footer, [role=contentinfo], "
    ":is([class*=comment i], [id*=comment i], [class*=related i], [class*=card i]):not(html, body, :has(h1))"
)
"""A date or a name in one of these belongs to another page, or to a reader."""
_MARKED = (
    "[itemprop~=datePublished], [itemprop~=dateCreated], [itemprop~=dateModified], [pubdate], .dt-published"
)
_LINKED_HEADING = ":is(h2, h3, h4) a[href*='/']:not([href*='#']), a :is(h2, h3, h4)"
_UPDATE = re.compile(r"updat|modif|edited|review|aktualis|actualiz|mis à jour|обновл|更新", re.I)
# When a member joined, or when something will happen, is not when the page was written.
_OTHER_DATE = re.compile(
    r"join|regist|since|until|expir|deadline|\b(?:ends?|starts?|due|born|when)\b|deliver|注册", re.I
)
_DAY_AND_YEAR = re.compile(r"\d\D{1,18}(?:19|20)\d\d(?!\d)|(?:19|20)\d\d ?[-/.年년] ?\d")
_WORDED = re.compile(r"(?<!\d)(\d\d?)\.? (?:de )?[^\W\d]{3,12}\.?,? (?:de )?(?:19|20)\d\d(?!\d)")
_API_VERSION = re.compile(r"[/=]\d{4}-\d\d-\d\d(?:-preview)?(?:[/&?#]|$)")
_MAX_LINE_CHARS = 80
_MAX_LABEL_CHARS = 25
_MAX_DATED_CHARS = 400
_CHARS_BEFORE = 120
_CHARS_AFTER = 600
_MAX_NODES = 1500
_MAX_CANDIDATES = 100
_TEASER_LEVELS = 5
_MAX_TEASER_CHARS = 1000


class Dates(NamedTuple):
    published: str | None = None
    modified: str | None = None


def near_dates(tree: Document, headline: Element | None) -> Dates:
    """Marked as the page's, or on a short line by its headline."""
    found: dict[str, str] = {}
    for element in tree.select(_MARKED)[:4]:
        if (date := _read(element, plain(element))) and not _is_elsewhere(element):
            is_update = "dateModified" in (element.attr("itemprop") or "")
            found.setdefault("modified" if is_update else "published", date)
    if headline is not None:
        lines = chain(_lines(headline.following, _CHARS_AFTER), _lines(headline.preceding, _CHARS_BEFORE))
        for field, date in _own_dates(lines):
            found.setdefault(field, date)
    return Dates(**found)


def distant_dates(visible: Document) -> Dates:
    """The first dateline anywhere in the page's own text, such as a post's, or one below an article."""
    elements = islice(_dated(visible), _MAX_CANDIDATES)
    lines = (line for element in elements for node in (element, *element) if (line := _line(node)))
    return Dates(**dict(islice(_own_dates(lines), 1)))


def _dated(visible: Document) -> Iterator[Element]:
    """The elements with a `datetime`, or with what may be a year in a short text of their own."""
    marked, seen = set(visible.select("[datetime]")), set[Node | None]()
    for node in (visible.select_one("body") or Element("body")).descendants:
        if type(node) is Text:
            text = node.data
            if _may_hold_year(text) and len(text) < _MAX_DATED_CHARS and node.parent not in seen:
                seen.add(parent := node.parent)
                if isinstance(parent, Element) and parent.tag != "body":
                    yield parent
        elif marked and node in marked and isinstance(node, Element):
            seen.add(node)
            yield node


def _may_hold_year(text: str) -> bool:
    return "20" in text or "19" in text


def date_in_head(tree: Document) -> Dates:
    """By turbohtml, which knows more meta tags than we list, and reads the canonical URL."""
    tags = tree.select("meta[content*='20']:not([property*=image], [name*=image]), link[rel=canonical]")
    markup = "".join(tag.html for tag in tags if not _API_VERSION.search(_address(tag)))
    first, last = (
        dates(markup, DateExtraction(original=way, extensive_search=False)) for way in (True, False)
    )
    return Dates(first and first.date, last.date if last and last != first else None)


def _address(tag: Element) -> str:
    return tag.attr("href") or tag.attr("content") or ""


def _lines(nodes: Iterator[Node], reach_chars: int) -> Iterator[tuple[Element, str]]:
    """Up to where a list of other pages begins."""
    for node in islice(nodes, _MAX_NODES):
        if line := _line(node):
            yield line
        if isinstance(node, Text):
            reach_chars -= len(node.data.strip())
        elif isinstance(node, Element) and node.tag in ("h2", "h3", "h4") and _leads_away(node):
            return
        if reach_chars < 0:
            return


def _leads_away(heading: Element) -> bool:
    return bool(heading.select_one("a[href*='/']:not([href*='#'])") or heading.closest("a"))


def _line(node: Node) -> tuple[Element, str] | None:
    """A text that may be a dateline, with its element."""
    if isinstance(node, Text) and _may_hold_year(node.data) and _DAY_AND_YEAR.search(text := plain(node)):
        element = node.parent
    elif isinstance(node, Element) and node.attr("datetime"):
        element, text = node, plain(node)
    else:
        return None
    return (element, text) if isinstance(element, Element) and not _is_told_of(element, text) else None


def _is_told_of(element: Element, text: str) -> bool:
    """A date in a sentence, a caption, a table or code is part of what the page tells."""
    line = element.closest(ANY_BLOCK) or element
    if len(text) > _MAX_LINE_CHARS or line.tag in ("h1", "figcaption", "td", "th", "pre"):
        return True
    if element.tag in ("code", "del", "ins", "option"):
        return True
    whole = text if line.select_one(ANY_BLOCK) else plain(line)
    return len(whole) > _MAX_LABEL_CHARS and whole.endswith((".", "。", "!", "?", ":"))


def _own_dates(lines: Iterator[tuple[Element, str]]) -> Iterator[tuple[str, str]]:
    """Each with the field of `Dates` that it fills."""
    for element, text in lines:
        if _is_elsewhere(element) or not (date := _read(element, text)):
            continue
        around = plain(element.parent or element)
        # A label before an earlier date is that date's.
        lead = re.split(r"\d{4}", around[: max(around.find(text), 0)][-20:])[-1] + text[:20]
        if not _OTHER_DATE.search(lead):
            classes = element.attr("class") or ""
            is_update = _UPDATE.search(f"{lead} {'' if 'publish' in classes.lower() else classes}")
            yield "modified" if is_update else "published", date


def _is_elsewhere(element: Element) -> bool:
    if element.closest(ELSEWHERE):
        return True
    # A teaser has a date too, and a heading that leads to its page.
    for holder in islice(element.ancestors, _TEASER_LEVELS):
        if (
            not isinstance(holder, Element)
            or holder.select_one("h1")
            or len(plain(holder)) > _MAX_TEASER_CHARS
        ):
            break
        if holder.select_one(_LINKED_HEADING) or (holder.tag == "a" and holder.select_one("img")):
            return True
    return False


def _read(element: Element, text: str) -> str | None:
    stated, text = element.attr("datetime") or element.attr("content") or "", text[:120]
    return iso_date(stated) or iso_date(text) or _read_foreign(element, text)


def _read_foreign(element: Element, text: str) -> str | None:
    """Such as `4 de marzo de 2026`. The first word that is no month costs Trafilatura a second."""
    marked = element.closest("[lang]")
    language = (marked.attr("lang") or "" if marked else "").lower()
    if not (written := _WORDED.search(text)) or (written[0].isascii() and language[:2] in ("", "en")):
        return None
    date = ask_date(f"<html><body><p class=date>{escape(written[0])}</p></body></html>")
    # Where it can read only the year, it answers with New Year's Day.
    return date if date and int(date[-2:]) == int(written[1]) and not date.endswith("-01-01") else None
