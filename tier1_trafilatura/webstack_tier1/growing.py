"""Lists that a script extends. Only the main content counts: many articles stand over a feed of others."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from turbohtml import Element

from webstack_common import lists
from webstack_common.embeds import BESIDE_CONTENT
from webstack_common.lists import ListScripts
from webstack_common.markdown import without_link_targets
from webstack_tier1.html.dom import child_elements, label, plain
from webstack_tier1.html.page import ParsedPage
from webstack_tier1.totals import has_data_that_goes_on, is_said_to_be_longer

_MAX_MARKS = 20
_MAX_LISTS = 400
_MAX_OWN_SCRIPTS = 2
_LEAST_SHARE = 0.25  # Of the Markdown. "Related posts" and reviews have buttons and spinners too.
_LEAST_SHARE_WITH_CONTROL = 0.05
_LEAST_UNMARKED_ROWS = 8
_MAX_UNMARKED_ROW_CHARS = 500

_GROWS = (
    "[data-infinite-scroll], [class*=infinite-scroll i], [class*=infinitescroll i], [role=feed], "
    "[hx-trigger*=revealed], [hx-trigger*=intersect], [id*=sentinel i], [class*=sentinel i], "
    "cdk-virtual-scroll-viewport, [data-virtuoso-scroller], [class*=ReactVirtualized], .clusterize-content, "
    ".vue-recycle-scroller, [class*=virtual-list i], [class*=virtual-scroll i]"
)
_THIRD_ROWS = (
    ":nth-of-type(3):not(script, span, td, th, option, br, img, "
    "head > *, svg *, pre *, nav *, footer *, aside *)"
)
_CONTROL = (
    "a, button, input, [role=button], [onclick], [class*=btn], [class*=button], [class*=more i], [id*=more i]"
)
_STAYS = "button, input, [role=button], a:not([href]), a[href='#'], a[href^=javascript], :is(div, span).btn"
_OFF = (
    "[disabled], .disabled, [hidden], [aria-expanded], [aria-haspopup], [style*='display:none'], "
    "[style*='display: none']"
)
_WAITS = (
    "[aria-busy=true], turbo-frame[loading=lazy], progress:not([value]), img[src*=load i][src$='.gif'], "
    "[x-intersect], [phx-viewport-bottom], svg:has(animateTransform), "
    "div:is([style*='height:1px'], [style*='height: 1px'], [class=h-px], [class=h-1])"
    ":not([style*=background])"
)
_NO_MARK = "a, i, button, form, img:not([src$='.gif']), svg *, dialog, [role=dialog]"
_UNFOLDS = re.compile(
    r"toggle|collaps|expand|dropdown|menu|modal|popup|tooltip|comment|lazy|(page|pre)-?load", re.I
)
_LOAD_MORE, _SHOW_MORE, _NOT_ROWS, _LOAD_MORE_NAME, _MORE_NAME = (
    re.compile(pattern, re.I)
    for pattern in (lists.LOAD_MORE, lists.SHOW_MORE, lists.NOT_ROWS, lists.LOAD_MORE_NAME, lists.MORE_NAME)
)
_END_NAME = re.compile(
    r"spinner|animate-(spin|pulse)|(?<![a-z])(load(er|ing)|more|skeleton|shimmer|observer?|trigger|waypoint|progressbar)(?![a-z])"
    r"|infinite|endless|intersect|(list|feed|scroll|results|page)[-_]?(end|bottom|anchor|marker|status|watch)",
    re.I,
)
_GOES_ON = re.compile(
    r"data-([\w-]*-)?(next(-?(page|url|cursor|offset|token))?|cursor|has-?more|infinite|endless)"
)
_SAYS_LOADING = re.compile(
    r"^\W*(loading|fetching|scroll (down )?(for|to (load|see)) more|lädt|lade |wird geladen|chargement"
    r"|cargando|carregando|caricamento|laden|ładowanie|загрузка|(正在)?加[载載]|読み込み中|로딩|불러오는)",
    re.I,
)
_PLACED = re.compile(r"(?:translateY\(|(?<![\w-])top\s*:\s*)(\d{1,9})")
_HEIGHT = re.compile(r"(?<![\w-])height\s*:\s*(\d{1,9})(?:\.\d+)?px")
_END_OF_NAME = re.compile(r"[\s\d]")
_NONE = re.compile(r"false|0|null|none|", re.I)
_SERVER_PAGES = re.compile(r"[dD]ataTable\([^;]{0,2000}?\b(?:serverSide|ajax)\b")
_LIBRARY = re.compile(r"jquery|bootstrap|modernizr|polyfill|analytics|highlight|prism|mathjax|katex", re.I)


def inline_scripts(page: ParsedPage) -> Iterator[str]:
    texts = (script.text for script in page.tree.select("script:not([src], [type*=json])"))
    return (text for text in texts if len(text) <= lists.MAX_SCRIPT_CHARS)


def find_more_rows(page: ParsedPage, markdown: str, *, has_pager: bool) -> bool | ListScripts:
    """Whether the page has more rows, or the scripts that would tell. A pager explains a larger total."""
    if page.rendered or not _may_change(page):
        return False
    if any(_is_content(_rows(suspect), markdown) for suspect in _declared(page)):
        return True
    main_rows: list[Element] = []
    chars = max(len(without_link_targets(markdown)), 1)
    for rows in _content_lists(page, markdown, chars * _LEAST_SHARE_WITH_CONTROL):
        if (share := sum(len(plain(row)) + 2 for row in rows) / chars) < _LEAST_SHARE_WITH_CONTROL:
            continue
        if any(map(_loads_more, after := list(_after(rows)))):
            return True
        if share < _LEAST_SHARE:
            continue
        if any(map(_states_more, _holders(rows)[:3])) or any(
            _shows_more(e) or _is_end_mark(e) for e in after
        ):
            return True
        if _is_windowed(rows) or (not has_pager and _has_a_larger_total(page, rows)):
            return True
        main_rows = max(main_rows, rows, key=len)
    return _scripts_to_ask(page, main_rows) or False


def _has_a_larger_total(page: ParsedPage, rows: list[Element]) -> bool:
    if rows[0].tag in ("p", "section"):
        return False
    if is_said_to_be_longer(rows, _holders(rows)):
        return True
    first, last = _longest_words(rows[0]), _longest_words(rows[-1])
    return bool(first and last) and has_data_that_goes_on(page, len(rows), first, last)


def _is_windowed(rows: list[Element]) -> bool:
    """Only the rows in view are there, each at its place in a box as tall as the whole list."""
    place = _PLACED.search(rows[-1].attr("style") or "")
    heights = (_HEIGHT.search(holder.attr("style") or "") for holder in _holders(rows)[:2]) if place else ()
    return place is not None and any(height and int(height[1]) > 2 * int(place[1]) > 0 for height in heights)


def _may_change(page: ParsedPage) -> bool:
    """An inline script that calls nothing only holds data."""
    return any(each.attr("src") or "(" in each.text for each in page.tree.select("script:not([type*=json])"))


def _declared(page: ParsedPage) -> set[Element]:
    """Places that a library's markup or an inline script names as growing."""
    suspects: list[Element | None] = []
    for mark in page.tree.select(page.index.narrow(_GROWS))[:_MAX_MARKS]:
        parent = mark.parent if isinstance(mark.parent, Element) else None
        before = child_elements(parent) if parent and not mark.text.strip()[60:] else []
        suspects += [mark, *([parent, before[before.index(mark) - 1]] if before else [])]
    for script in inline_scripts(page):
        if "ataTable(" in script and _SERVER_PAGES.search(script):
            suspects += page.tree.select("table")[:_MAX_MARKS]
        elif lists.adds_rows_on_scrolling(script):
            suspects += _named_in(script, page)
    return {suspect for suspect in suspects if suspect}


def _named_in(script: str, page: ParsedPage) -> list[Element | None]:
    ids = set(re.findall(r"[A-Za-z][\w-]*", script))
    classes = set(re.findall(r"""["'\s]\w*\.([A-Za-z][\w-]*)["'\s]|ClassName\(["']([\w-]+)""", script))
    named = [element for element in page.tree.select("body [id]") if element.attr("id") in ids]
    by_class = [
        page.tree.select_one(f".{a or b}") for a, b in islice(classes, _MAX_MARKS) if (a or b)[0].isalpha()
    ]
    tags = re.findall(r"""(?:querySelector|\$)\(["'](ul|ol|tbody|table)["']""", script)
    return [*named[:_MAX_MARKS], *by_class, *map(page.tree.select_one, set(tags))]


def _like_children(holder: Element) -> list[Element]:
    def kind(child: Element) -> tuple[str, str]:
        # Rows differ by their later classes: `post post-17 odd`.
        first = (
            "" if child.tag in ("li", "tr", "article", "dt", "dd") else (child.attr("class") or "").strip()
        )
        return child.tag.replace("dd", "dt"), _END_OF_NAME.split(first, maxsplit=1)[0]

    children = [child for child in child_elements(holder) if child.tag not in ("script", "style", "hr", "br")]
    like = kind(children[len(children) // 2]) if children else ("", "")
    rows = [child for child in children if kind(child) == like]
    is_prose = like in (("p", ""), ("section", "")) and len(rows) < len(children) - 1
    return rows if len(rows) >= max(lists.MIN_ROWS, 0.6 * len(children)) and not is_prose else []


def _rows(holder: Element) -> list[Element]:
    """The run of like rows that it is, or closely wraps."""
    for _ in range(3):
        if (rows := _like_children(holder)) or not (children := child_elements(holder)):
            return rows
        holder = max(children, key=lambda child: len(child.text))
    return []


def _longest_words(row: Element) -> str:
    # Markdown escapes some signs, and joins lines.
    return max(
        re.findall(r"(?:[^\W_]|[,.'-]| (?! ))+", max(row.stripped_strings, key=len, default="")[:80]),
        key=len,
        default="",
    )[:30]


def _is_content(rows: list[Element], markdown: str) -> bool:
    words = (_longest_words(row) for row in rows[: lists.MIN_ROWS])
    return bool(rows) and all(w and w in markdown for w in words) and not rows[0].closest(BESIDE_CONTENT)


def _content_lists(page: ParsedPage, markdown: str, least_chars: float) -> Iterator[list[Element]]:
    seen = set()
    for third in page.tree.select(_THIRD_ROWS)[:_MAX_LISTS]:
        holder = third.parent
        # The first tests are the cheap ones. Most lists are menus or short, and fail them.
        if holder in seen or not isinstance(holder, Element):
            continue
        is_short = holder.tag != "body" and len(holder.text) + 2 * len(holder) < least_chars
        if is_short or not (rows := _like_children(holder)):
            seen.add(holder)
        elif (words := _longest_words(third)) and words in markdown:
            seen.add(holder)
            if _is_content(rows, markdown):
                yield rows


def _holders(rows: list[Element]) -> list[Element]:
    found = (each for each in rows[0].ancestors if isinstance(each, Element) and each.tag != "html")
    return list(islice(found, 4))


def _after(rows: list[Element]) -> Iterator[Element]:
    """What stands between the list and the next real text. The last row itself may be the mark."""
    chars = 0
    if len(plain(rows[-1])) <= lists.MAX_LABEL_CHARS and label(rows[-1]) != label(rows[-2]):
        yield rows[-1]
    for place in (rows[-1], *_holders(rows)):
        for sibling in islice((s for s in place.next_siblings if isinstance(s, Element)), 6):
            if sibling.tag in ("script", "style", "template", "noscript", "aside"):
                continue
            chars += len(plain(sibling))
            if chars > 250 or sibling.tag == "footer":
                return
            yield sibling
            yield from sibling.select("*")[:40]


def _states_more(holder: Element) -> bool:
    return any(
        _GOES_ON.fullmatch(name) and not _NONE.fullmatch(holder.attr(name) or "") for name in holder.attrs
    )


def _control_label(element: Element) -> str:
    text = plain(element) or element.attr("value") or element.attr("aria-label") or ""
    return "" if len(text) > lists.MAX_LABEL_CHARS or element.closest(_OFF) else text


def _loads_more(element: Element) -> bool:
    text = _control_label(element)
    is_named = text and _LOAD_MORE_NAME.search(label(element)) and not element.select_one(_OFF)
    return bool(is_named or (_LOAD_MORE.search(text) and element.matches(_CONTROL)))


def _shows_more(element: Element) -> bool:
    text = _control_label(element) if element.matches(_STAYS) else ""
    names = label(element)
    is_likely = _SHOW_MORE.search(text) or (text and _MORE_NAME.search(names))
    return bool(is_likely) and not (_NOT_ROWS.search(f"{text} {names}") or _UNFOLDS.search(names))


def _is_end_mark(element: Element) -> bool:
    """A spinner, or the empty element that an observer watches."""
    if text := plain(element):
        return len(text) <= lists.MAX_LABEL_CHARS and bool(_SAYS_LOADING.search(text))
    names = f"{label(element)} {element.attr('role')} {element.attr('data-testid')}"
    is_mark = element.matches(_WAITS) or _states_more(element) or _END_NAME.search(names)
    return bool(is_mark) and not (element.closest(_NO_MARK) or _UNFOLDS.search(names))


def _scripts_to_ask(page: ParsedPage, rows: list[Element]) -> ListScripts | None:
    """A site with many scripts would take too many downloads."""
    if len(rows) < _LEAST_UNMARKED_ROWS or max(len(plain(row)) for row in rows) > _MAX_UNMARKED_ROW_CHARS:
        return None
    linked = filter(None, (page.resolver.web(each.attr("src")) for each in page.tree.select("script[src]")))
    host = urlsplit(page.url).netloc
    urls = [url for url in dict.fromkeys(linked) if urlsplit(url).netloc == host and not _LIBRARY.search(url)]
    holders = _holders(rows)[:2]
    is_prose = rows[0].tag == "p" and not holders[0].attr("id")
    if is_prose or rows[0].closest(".toc, #toc") or not 0 < len(urls) <= _MAX_OWN_SCRIPTS:
        return None
    names = [name for holder in holders for name in label(holder).split()[:8]]
    has_button = any(e.matches(_STAYS) and _control_label(e) and not e.closest("form") for e in _after(rows))
    return ListScripts(urls=urls, names=names, tag=holders[0].tag, has_button=has_button)
