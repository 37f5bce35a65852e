"""Dropping the text that no visitor sees. What a click unfolds is kept."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain, islice

from turbohtml import Element

from webstack_tier1.html.counters import write_counters
from webstack_tier1.html.dom import (
    ALPINE_PANEL,
    ANY_HEADING,
    BLOCK_TAGS,
    VALUE_MARK,
    drop,
    has_few_children,
    label,
    names,
)
from webstack_tier1.html.looks import apply_looks
from webstack_tier1.html.name_index import with_any_word
from webstack_tier1.html.paid import has_paid_name
from webstack_tier1.html.sheet import HIDES, SHOWS, Sheet

# Layouts and entrance animations use these on wrappers too, so they hide only an element with no children.
_FAINT_STYLE = re.compile(
    r"(?<![\w-])(?:(?:font-size|opacity)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?"
    r"|font-size\s*:\s*1px|color\s*:\s*transparent"
    r"|(?:max-)?height\s*:\s*0(?:px)?(?=.*overflow\s*:\s*hidden))\s*(?:[;!]|$)",
    re.S,
)
_MAY_BE_FAINT = re.compile(r":\s*(?:0|1px|transparent)")
_COLOUR = re.compile(r"(?<![\w-])(background(?:-color)?|color)\s*:\s*([^;!]+)")
_ANIMATED = re.compile(r"transform|transition|animat|background-clip|data-w-id|data-aos|\bwow\b|fade", re.I)
# These frameworks' classes hide, wherever their style sheet lives, unless a wider screen undoes them.
# A framework may put a short prefix before each of its classes. A screen's size is no such prefix.
_NOT_A_PREFIX = "xs|sm|md|lg|x+l|js|no|not|non|un|sp|pc|mob|nav|tab|bar|ad|ads|[xy]"
_PREFIX = rf"(?:(?!(?:{_NOT_A_PREFIX})[-_:])[a-z]{{1,3}}|govuk|slds)[-_:]"
_HIDING_CLASS = re.compile(
    rf"(?:^|\s)(?:(?:{_PREFIX})?(?:u-|is-|!-)?!?(?:hidden|hide|d-none|display-none)!?|[\w-]+[a-z]--hidden"
    r"|w-condition-invisible)(?!\S)"
)
WIDE_SCREEN = re.compile(
    r"(?:sm|md|lg|xl|\])[:-]!?(?:\w+-)?(?:block|flex|grid|inline|table|contents)|d-\w\w-(?!none)|@"
)
_WIDTHS = ("sm", "md", "lg", "xl")
_DISPLAY_FROM_A_WIDTH = re.compile(
    r"(?<!\S)(?:(sm|md|lg|xl):!?|d-(sm|md|lg|xl)-)(hidden|none|block|flex|grid|inline|table|contents)"
    r"(?:-(?:block|flex|cell|row))?!?(?!\S)"
)
_SPOKEN_CLASS = re.compile(
    r"(?:^|\s)(?!not-)(?:\w+[-_:]+|[\w-]+_)?(?<!focus:)(?:sr-?only|visually-?hidden|screen-?reader-(?:text|only)"
    r"|show-for-sr|element-invisible|assistive-text|offscreen|hide-visually)(?:_\w+)?(?!\S)",
    re.I,
)
_MAY_HIDE = names("hid -none invisible sronly sr-only -sr reader assistive offscreen")
_FOLDED = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(?:pane|content|item|bed)|accordion|collaps|faq|answer|spoiler|toggle"
    r"|expand|(?:read|show)[-_]?more|code-?group",
    re.I,
)


_PANEL_HOLDER = re.compile(r"tab-?(?:content|panes|panels)|accordion|faq|spoiler|code-?group", re.I)
_OPENER = (
    "[aria-expanded]:not([aria-haspopup]), :has(> button[aria-expanded]:not([aria-haspopup])), "
    f"button:has({ANY_HEADING}), :is({ANY_HEADING}):has(button), [role=button]:has({ANY_HEADING}), "
    f":has(> [role=button] > :is({ANY_HEADING}))"
)
_PANELS = re.compile(r"tab-?(?:pane|content)|accordion|faq|code-?group", re.I)
_POPUP_CONTROLS = "[aria-haspopup], [data-toggle=modal], [data-bs-toggle=modal]"
_TARGETS = ("aria-controls", "data-target", "data-bs-target")
_CONTROLS = f":is({', '.join(f'[{name}]' for name in _TARGETS)}):not({_POPUP_CONTROLS})"
_IN_PAGE_CONTROL = "button, [role=button], [onclick], a:not([href]), a[href='#'], a[href^='javascript:']"
_READ_ON = re.compile(
    r"\W*(?:(?:read|show|see|view) more|more|mehr (?:lesen|anzeigen)|weiterlesen|lees meer"
    r"|(?:lire|voir) (?:la suite|plus)|(?:leer|ver) más|(?:leia|ver) mais|leggi (?:di più|tutto)"
    r"|читать далее|もっと見る|続きを読む|展开)\W*",
    re.I,
)
_SCORE = re.compile(r"\D{0,20}[0-5](?:[.,]\d\d?)?\D{1,16}5\D{0,12}")
_MAX_OPENER_CHARS = 400
_MAX_DRAWN_PIECES = 25


def drop_hidden(body: Element, sheet: Sheet, *, paid: bool, rendered: bool) -> None:
    body.remove(
        "script, style, template, noscript, title, dialog:not([open]), datalist, rp, rt, noembed, noframes, "
        "[amp-access-hide], [subscriptions-section=content]"
    )
    curtains = [] if paid else _curtains(body, sheet)
    for curtain in curtains:
        sheet.forget(curtain)
    classes = defaultdict(list)
    for element in body.select("[class]"):
        classes[element.attr("class") or ""].append(element)
    apply_looks(body, classes, sheet)
    named = set(filter(_hiding_name, with_any_word(classes, _MAY_HIDE)))
    candidates = [
        element
        for listed, elements in classes.items()
        if listed in named or not sheet.hiding_classes.isdisjoint(listed.split())
        for element in elements
    ]
    if sheet.hiding_ids:
        candidates += [each for each in body.select("[id]") if each.attr("id") in sheet.hiding_ids]
    candidates += [
        each
        for each in body.select("[hidden], [style]")
        if each.attr("hidden") is not None or any(_read_style(each.attr("style") or "")[:2])
    ]
    hidden = [each for each in candidates if _is_hidden(each, sheet) and (rendered or each not in curtains)]
    controlled = _controlled_ids(body) if any(each.attr("id") for each in hidden) else set()
    for element in hidden:
        if (paid and not _is_panel(element)) or not _unfolds(element, controlled):
            _drop(element)
    if sheet.counting:
        write_counters(body, sheet.counting, set(" ".join(classes).split()))


def _drop(element: Element) -> None:
    is_spoken = _hiding_name(element.attr("class") or "") == "spoken"
    if element.tag in ("td", "th") and (is_spoken or "visibility" in (element.attr("style") or "")):
        element.clear()  # It still takes its column.
    elif is_spoken and (drawn := _drawn_twin(element)):
        drop(drawn)
    elif is_spoken and _tells_a_drawn_score(element):
        element.attrs[VALUE_MARK] = ""
    else:
        element.extract()


def _drawn_twin(spoken: Element) -> list[Element]:
    """A price or a score is often drawn in pieces for the eye, and written out for a screen reader."""
    parent, text = spoken.parent, spoken.text
    if parent is None or not has_few_children(parent, _MAX_DRAWN_PIECES) or not any(map(str.isdecimal, text)):
        return []
    pieces = [each for each in parent if isinstance(each, Element) and each.attr("aria-hidden") == "true"]
    drawn = "".join(filter(str.isalnum, "".join(piece.text for piece in pieces)))
    says_no_more = drawn in "".join(filter(str.isalnum, text))
    return pieces if says_no_more and (drawn or not parent.closest("a, button")) else []


def _tells_a_drawn_score(spoken: Element) -> bool:
    parent = spoken.parent
    if parent is None or not _SCORE.fullmatch(spoken.text.strip()) or parent.closest("a, button, label"):
        return False
    is_drawn = has_few_children(parent, _MAX_DRAWN_PIECES) and parent.select_one("svg + svg") is not None
    return is_drawn and sum(map(str.isdecimal, parent.text)) == sum(map(str.isdecimal, spoken.text))


@lru_cache(maxsize=4096)
def _hiding_name(listed: str) -> str | None:
    if not any(map(listed.lower().__contains__, _MAY_HIDE)):
        return None
    if _is_for_narrow_screens(listed) and not _HIDING_CLASS.search(listed):
        return "narrow"
    return "spoken" if _SPOKEN_CLASS.search(listed) else "hidden" if _HIDING_CLASS.search(listed) else None


def _is_for_narrow_screens(listed: str) -> bool:
    """In Tailwind and Bootstrap, the class for the widest screen decides."""
    displays = _DISPLAY_FROM_A_WIDTH.findall(listed)
    widest = max(displays, key=lambda found: _WIDTHS.index(found[0] or found[1]), default=None)
    return widest is not None and widest[2] in ("hidden", "none")


def _has_a_wide_twin(narrow: Element) -> bool:
    """Without one, what a phone shows may be all that the markup says of the matter."""
    near = (*islice(narrow.previous_siblings, 4), *islice(narrow.next_siblings, 4))
    classes = (each.attr("class") or "" for each in near if isinstance(each, Element) and each.text.strip())
    return any(_hiding_name(listed) == "hidden" and WIDE_SCREEN.search(listed) for listed in classes)


def _is_panel(element: Element) -> bool:
    """Tabs and questions fold on a paid page as on any other. There, "read more" may be the wall."""
    return element.attr("role") == "tabpanel" or bool(_PANELS.search(label(element)))


def _curtains(body: Element, sheet: Sheet) -> list[Element]:
    """Some pages hide all of themselves, headline included, until their scripts have loaded."""
    # Without one, a heading will do for a wrapper that keeps its room, as no panel or dialog does.
    headlines = body.select("h1") or body.select("main") or body.select("article")
    headlines = headlines or body.select(f"[style*=visibility] :is({ANY_HEADING}, p)") or [body]
    first, last = ({each, *each.ancestors} for each in (headlines[0], headlines[-1]))
    wrappers = [each for each in first & last if isinstance(each, Element) and _is_hidden(each, sheet)]
    half = _size(body) / 2 if wrappers else 0
    return [each for each in wrappers if _size(each) > half and not has_paid_name(each)]


def _size(element: Element) -> int:
    return len("".join(element.text.split()))


def _is_hidden(element: Element, sheet: Sheet) -> bool:
    if element.attr("hidden") is not None:
        return True
    if style := element.attr("style"):
        hides, is_faint, shows = _read_style(style)
        if hides:
            return "none" in style.lower() or not _ANIMATED.search(label(element))
        if is_faint and not element.select_one("*"):
            return not _ANIMATED.search(f"{style} {label(element)} {' '.join(element.attrs)}")
        if shows:
            return False
    listed = element.attr("class") or ""
    name = _hiding_name(listed)
    if name == "spoken":
        # Beside an icon in a table, the spoken label is all that the cell says.
        cell = element.closest("td, th")
        return cell is None or cell.text.strip() != element.text.strip()
    if name is None and not sheet.hides(element):
        return False
    if name == "narrow" and not sheet.hides(element):
        return _has_a_wide_twin(element)
    return name == "narrow" or not WIDE_SCREEN.search(listed)


@lru_cache(maxsize=4096)
def _read_style(style: str) -> tuple[bool, bool, bool]:
    """Whether it hides, makes text too faint to see, and shows."""
    lowered = style.lower()
    is_faint = (_MAY_BE_FAINT.search(lowered) and _FAINT_STYLE.search(lowered)) or _matches_its_background(
        lowered
    )
    return bool(HIDES.search(lowered)), bool(is_faint), bool(SHOWS.search(style))


def _matches_its_background(style: str) -> bool:
    if "background" not in style:
        return False
    colours = {name[0]: value.strip() for name, value in _COLOUR.findall(style)}
    return colours.get("b") == colours.get("c") not in (None, "inherit", "initial", "unset")


def _controlled_ids(body: Element) -> set[str]:
    """The ids of what the page's tabs and toggles open."""
    ids: set[str] = set()
    for control in body.select(_CONTROLS):
        for name in _TARGETS:
            ids.update((control.attr(name) or "").replace("#", " ").split())
    return ids | {(link.attr("href") or "")[1:] for link in body.select("li > a[href^='#']")}


def _is_read_on_to(rest: Element) -> bool:
    """The end of a text, and right after it the control that shows it."""
    line = rest.parent
    if rest.tag not in ("span", "div", "p") or line is None or rest.select_one("a, form, button"):
        return False
    is_in_a_line = rest.tag == "span" and isinstance(line, Element) and line.tag == "p"
    following = chain(islice(rest.next_siblings, 3), islice(line.next_siblings, 2 * is_in_a_line))
    control = next((each for each in following if isinstance(each, Element) and each.text.strip()), None)
    return (
        control is not None
        and control.matches(_IN_PAGE_CONTROL)
        and bool(_READ_ON.fullmatch(control.text.strip()))
        and rest.text.strip()[:_MAX_DRAWN_PIECES]
        not in "".join(each.text for each in islice(rest.previous_siblings, 4))
    )


def _unfolds(element: Element, controlled: set[str]) -> bool:
    """Whether this is a tab panel or a folded section."""
    own = f"{label(element)} {element.attr('data-testid', '')}"
    if has_paid_name(element) or element.attr("role") in ("dialog", "menu", "tooltip", "listbox"):
        return False
    if element.attr("role") in ("tabpanel", "region") or element.attr("hidden") == "until-found":
        return True
    if element.attr("id") in controlled or (element.tag in BLOCK_TAGS and _FOLDED.search(own)):
        return True
    if _is_read_on_to(element) or (element.tag == "span" and "spoiler" in own.lower()):
        return True
    parent = element.parent
    if element.tag not in ("div", "section", "dd") or not isinstance(parent, Element):
        return False
    before = next((each for each in element.previous_siblings if isinstance(each, Element)), None)
    if _PANEL_HOLDER.search(parent.attr("class") or ""):
        return True
    if before is None:
        return False
    if before.tag == "button" and element.matches(ALPINE_PANEL):
        return True
    is_other_example = before.select_one("pre") and element.select_one("pre")
    return bool(is_other_example) or (len(before.text) < _MAX_OPENER_CHARS and before.matches(_OPENER))
