"""Dropping the text that no visitor sees. What a click unfolds is kept."""

import re

from turbohtml import Document, Element

from webstack_tier1.html.dom import ANY_HEADING, BLOCK_TAGS, drop, label, names
from webstack_tier1.html.paid import PAID_NAME
from webstack_tier1.html.sheet import HIDES, SHOWS, Sheet

# Layouts and entrance animations use these on wrappers too, so they hide only an element with no children.
_FAINT_STYLE = re.compile(
    r"(?<![\w-])(?:(?:font-size|opacity)\s*:\s*0(?:\.0+)?(?:px|pt|r?em|%)?"
    r"|font-size\s*:\s*1px|color\s*:\s*transparent"
    r"|(?:max-)?height\s*:\s*0(?:px)?(?=.*overflow\s*:\s*hidden))\s*(?:[;!]|$)",
    re.I | re.S,
)
_COLOUR = re.compile(r"(?<![\w-])(background(?:-color)?|color)\s*:\s*([^;!]+)")
_ANIMATED = re.compile(r"transform|transition|animat|background-clip|data-w-id|data-aos|\bwow\b|fade", re.I)
# These frameworks' classes hide, wherever their style sheet lives, unless a wider screen undoes them.
_HIDING_CLASSES = names("hidden d-none is-hidden hide u-hidden w-condition-invisible")
_WIDE_SCREEN = re.compile(r"(?:sm|md|lg|xl|\]):!?(?:block|flex|grid|inline|table|contents)|d-\w\w-(?!none)|@")
_SPOKEN_CLASSES = names(
    "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only show-for-sr u-srOnly "
    "element-invisible assistive-text"
)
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
_POPUP_CONTROLS = "[aria-haspopup], [data-toggle=modal], [data-bs-toggle=modal]"
_MAX_OPENER_CHARS = 400


def drop_hidden(tree: Document, body: Element, *, paid: bool, rendered: bool) -> None:
    sheet = Sheet(tree)
    body.remove(
        "script, style, template, noscript, title, dialog:not([open]), datalist, rp, rt, noembed, noframes"
    )
    body.remove("[amp-access-hide], [subscriptions-section=content]")
    curtains = [] if paid else _curtains(body, sheet)
    for curtain in curtains:
        sheet.forget(curtain)
    suspect = _HIDING_CLASSES | _SPOKEN_CLASSES | sheet.hiding_classes
    candidates = [each for each in body.select("[class]") if not suspect.isdisjoint(_classes(each))]
    candidates += [each for each in body.select("[id]") if each.attr("id") in sheet.hiding_ids]
    candidates += body.select("[hidden], [style]")
    hidden = [each for each in candidates if _is_hidden(each, sheet) and (rendered or each not in curtains)]
    controlled = _controlled_ids(body) if hidden else set()
    drop([each for each in hidden if paid or not _unfolds(each, controlled)])


def _classes(element: Element) -> list[str]:
    return (element.attr("class") or "").split()


def _curtains(body: Element, sheet: Sheet) -> list[Element]:
    """Some pages hide all of themselves, headline included, until their scripts have loaded."""
    headlines = body.select("h1") or body.select("main")
    if not headlines:
        return []
    first, last = ({each, *each.ancestors} for each in (headlines[0], headlines[-1]))
    wrappers = [each for each in first & last if isinstance(each, Element) and _is_hidden(each, sheet)]
    half = _size(body) / 2 if wrappers else 0
    return [each for each in wrappers if _size(each) > half and not PAID_NAME.search(label(each))]


def _size(element: Element) -> int:
    return len("".join(element.text.split()))


def _is_hidden(element: Element, sheet: Sheet) -> bool:
    if element.attr("hidden") is not None:
        return True
    if style := element.attr("style"):
        if HIDES.search(style):
            return "none" in style.lower() or not _ANIMATED.search(label(element))
        if (_FAINT_STYLE.search(style) or _matches_its_background(style)) and not element.select_one("*"):
            return not _ANIMATED.search(f"{style} {label(element)} {' '.join(element.attrs)}")
        if SHOWS.search(style):
            return False
    listed = element.attr("class") or ""
    classes = listed.split()
    if not _SPOKEN_CLASSES.isdisjoint(classes):
        # Beside an icon in a table, the spoken label is all that the cell says.
        cell = element.closest("td, th")
        return cell is None or cell.text.strip() != element.text.strip()
    if _HIDING_CLASSES.isdisjoint(classes) and not sheet.hides(element):
        return False
    return not _WIDE_SCREEN.search(listed)


def _matches_its_background(style: str) -> bool:
    colours = {name[0]: value.strip() for name, value in _COLOUR.findall(style.lower())}
    return colours.get("b") == colours.get("c") not in (None, "inherit", "initial", "unset")


def _controlled_ids(body: Element) -> set[str]:
    """The ids of what the page's tabs and toggles open."""
    ids: set[str] = set()
    for name in ("aria-controls", "data-target", "data-bs-target"):
        for control in body.select(f"[{name}]:not({_POPUP_CONTROLS})"):
            ids.update((control.attr(name) or "").replace("#", " ").split())
    return ids | {(link.attr("href") or "")[1:] for link in body.select("li > a[href^='#']")}


def _unfolds(element: Element, controlled: set[str]) -> bool:
    """Whether this is a tab panel or a folded section."""
    own = f"{label(element)} {element.attr('data-testid', '')}"
    if PAID_NAME.search(own) or element.attr("role") in ("dialog", "menu", "tooltip", "listbox"):
        return False
    if element.attr("role") in ("tabpanel", "region") or element.attr("hidden") == "until-found":
        return True
    if element.attr("id") in controlled or (element.tag in BLOCK_TAGS and _FOLDED.search(own)):
        return True
    parent = element.parent
    if element.tag not in ("div", "section", "dd") or not isinstance(parent, Element):
        return False
    before = next((each for each in element.previous_siblings if isinstance(each, Element)), None)
    if _PANEL_HOLDER.search(parent.attr("class") or ""):
        return True
    if before is None:
        return False
    is_other_example = before.select_one("pre") and element.select_one("pre")
    return bool(is_other_example) or (len(before.text) < _MAX_OPENER_CHARS and before.matches(_OPENER))
