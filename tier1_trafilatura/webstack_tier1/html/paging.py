"""Where an article or a list goes on. The next chapter of a manual, or the next post, is another page."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from turbohtml import Document, Element, Text

from webstack_common.wire import Link
from webstack_tier1.html.dom import plain
from webstack_tier1.html.links import Resolver
from webstack_tier1.html.name_index import NameIndex

_PAGE_WORD = r"(?:page[ds]?|pagina|pg|seite|strona|sayfa|sida|side|sivu|strana|stranica|halaman|trang)"
_PAGE_KEY = re.compile(
    rf"(?:\w*[_\[-]|cur|current)?{_PAGE_WORD}[_-]?(?:n[or]?|num(?:ber)?|index|_?\d)?\]?|pn|p", re.I
)
_OFFSET_KEY = re.compile(r"(?:limit)?start|offset|skip|from|st|first", re.I)
_CURSOR_KEY = re.compile(r"\w*(?:cursor|token)|after|before|next|continue|\w*from|max_id|updated-max", re.I)
_ENDING = re.compile(r"(?:/(?:index|default))?\.(?:[sx]?html?|php|aspx?|jsp)$|/(?:index)?$", re.I)
_NUMBERED = re.compile(
    rf"(.*?)(?:(?:/index)?[/_,.-]+({_PAGE_WORD}|p)[/_=-]?|(?:/index)?([/_,-]))([1-9]\d{{0,3}})", re.I
)
_ONWARD = re.compile(
    r"next|more|older|continue|weiter|nächste|ältere|suivant|suite|siguiente|próxim|seguinte|successiv|avanti"
    r"|volgende|następn|dalej|další|nästa|neste|næste|seuraava|sonraki|след|дал[еьі]|下一?[页頁]|次|다음|التالي"
)
_ARROW = re.compile(r"\W*[›»>→❯⟩▶]\W*")
_ANOTHER_TEXT = re.compile(
    r"chapter|kapitel|chapitre|cap[ií]tulo|глав|章|lesson|episode|next (?:post|article)", re.I
)
_PAGERS = ", ".join(
    f"[{name}*={word} i]:not(html, body, a)"
    for name, words in {
        "class": "pagina pager paging page-link page-num pagenav",
        "aria-label": "pagina",
    }.items()
    for word in words.split()
)
_DECLARED = "link[href][rel~=next i], a[href][rel~=next i], a[href][class*=next i], [class*=next i] > a[href]"
_OF_SOMETHING_ELSE = re.compile(r"comment|cpage|review|calendar|carousel|swiper|slick", re.I)
_LINKED = "a[href]:not([href='#'], [href=''], [href^='javascript:'])"
# A browser reads all the pages of a DataTables table.
_AROUND_SOMETHING_ELSE = ", ".join(
    f"[{name}*={word} i]:not(html, body, :has(h1))"
    for name in ("class", "id")
    for word in (*_OF_SOMETHING_ELSE.pattern.split("|"), "slide", "gallery", "related", "datatable", "dt-pag")
)
_MAX_PAGERS = 8
_MAX_PAGER_CHARS = 600


class _Address(NamedTuple):
    host: str
    stem: str
    """The path, less its page number and its file ending."""
    number: int | None
    says_page: bool
    """The path calls its number a page's."""
    query: dict[str, str]


def find_next_page(tree: Document, resolver: Resolver, links: list[Link], index: NameIndex) -> str | None:
    here = _address(resolver.page)
    for url, text, is_declared in _candidates(index.select(_DECLARED)[:20], resolver, links, here):
        if not _ANOTHER_TEXT.search(text) and _goes_on(here, _address(url), text, is_declared=is_declared):
            return url.partition("#")[0]
    for pager in tree.select(index.narrow(_PAGERS))[:_MAX_PAGERS]:
        url = resolver.web(_after_the_current(pager)) or ""
        there = url.partition("#")[0]
        is_own = not _OF_SOMETHING_ELSE.search(f"{pager.attr('class')} {there.removeprefix(resolver.page)}")
        if is_own and there != resolver.page and _address(url).host == here.host:
            return there
    return None


def has_scripted_pager(tree: Document, index: NameIndex) -> bool:
    """Whether buttons, which have no address, lead to a second page."""
    if not any(button.text.strip() == "2" for button in tree.select("button")):
        return False
    for pager in tree.select(index.narrow(_PAGERS))[:_MAX_PAGERS]:
        numbers = [plain(button) for button in pager.select("button")]
        if "2" in numbers and not pager.select_one(_LINKED) and not pager.closest(_AROUND_SOMETHING_ELSE):
            return True
    return False


def _candidates(
    declared: list[Element], resolver: Resolver, links: list[Link], here: _Address
) -> Iterator[tuple[str, str, bool]]:
    for link in declared:
        if url := resolver.web(link.attr("href")):
            yield url, plain(link) or link.attr("title") or "", True
    start = f"//{here.host}{here.stem}"
    for each in links:
        text = each.text
        if len(text) < 60 and start in each.url and _may_lead_on(text):
            yield each.url, text, False


def _may_lead_on(text: str) -> bool:
    return bool(text.isdecimal() or _ONWARD.search(text.lower()) or _ARROW.fullmatch(text))


def _address(url: str) -> _Address:
    parts = urlsplit(url)
    path, query = _ENDING.sub("", parts.path), dict(parse_qsl(parts.query))
    if match := _NUMBERED.fullmatch(path[-500:]):
        return _Address(parts.netloc, path[:-500] + match[1], int(match[4]), bool(match[2]), query)
    return _Address(parts.netloc, path, None, False, query)


def _goes_on(here: _Address, there: _Address, text: str, *, is_declared: bool) -> bool:
    """Whether `there` is `here` with the next page's number."""
    changed = {key: value for key, value in there.query.items() if here.query.get(key) != value}
    if here.host != there.host or _OF_SOMETHING_ELSE.search(" ".join(changed)):
        return False
    is_onward = is_declared or not text.isdecimal()
    if (here.stem, here.number) == (there.stem, there.number):
        stepped = [
            key
            for key, value in changed.items()
            if _steps_on(key, here.query.get(key), value, text, is_onward)
        ]
        return bool(stepped) and all(
            key in stepped or key not in here.query or key == "count" for key in changed
        )
    if changed.keys() & here.query.keys() or there.number is None:
        return False
    if here.stem == there.stem and here.number:
        # Chapters and comic strips are numbered too.
        return there.number == here.number + 1 and (there.says_page or text == str(there.number))
    # The first page has no number, though its address may end in one of another kind.
    is_same = (
        there.stem == here.stem
        if here.number is None
        else re.fullmatch(rf"{re.escape(here.stem)}\D+{here.number}", there.stem)
    )
    is_version = here.number is not None and not (there.says_page or text == "2" or len(str(here.number)) > 2)
    return bool(is_same) and there.number == 2 and not is_version and (bool(there.stem) or there.says_page)


def _steps_on(key: str, old: str | None, new: str, text: str, is_onward: bool) -> bool:
    if not (new.isdecimal() and len(new) < 10 and (old is None or (old.isdecimal() and len(old) < 10))):
        return is_onward and bool(_CURSOR_KEY.fullmatch(key))
    if _PAGE_KEY.fullmatch(key):
        if old is None:  # Some count from nought.
            return int(new) in (1, 2) and (text == "2" or (is_onward and (int(new) == 2 or key != "p")))
        is_a_post = key == "p" and is_onward and int(old) > 20  # WordPress numbers its posts so.
        return int(new) == int(old) + 1 and not is_a_post
    if _OFFSET_KEY.fullmatch(key) or _CURSOR_KEY.fullmatch(key):
        return (is_onward or (old is None and text == "2")) and (
            int(new) > int(old or 0) or not _OFFSET_KEY.fullmatch(key)
        )
    return False


def _after_the_current(pager: Element) -> str | None:
    """In a row of page numbers, the link after the one number that leads nowhere."""
    if len(plain(pager)) > _MAX_PAGER_CHARS or pager.closest(
        "[class*=comment i]:not(body, :has(h1)), #comments"
    ):
        return None
    current = None
    for node in pager.descendants:
        if isinstance(node, Text) and isinstance(holder := node.parent, Element):
            number = re.search(r"(?<!\d)(\d{1,4})\W*$", node.data[-30:])
            link = holder.closest("a[href]")
            is_current = link is None or holder.closest("[aria-current], .active, .current") not in (
                None,
                *pager.ancestors,
                pager,
            )
            if number and is_current:
                current = int(number[1])
            elif number and link and current is not None and int(number[1]) == current + 1:
                return link.attr("href")
    return None
