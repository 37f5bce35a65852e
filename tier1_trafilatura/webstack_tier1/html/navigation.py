"""Telling a site's menus, header, sidebars and footer from a page's own text."""

import re
from functools import lru_cache
from itertools import takewhile

from turbohtml import Element, Node

from webstack_tier1.html.dom import has_few_children, label, names

NAVIGATION_WORDS = names(
    "<nav> <header> <footer> <aside> navigation banner contentinfo complementary search "
    "nav navbar topbar menu sidebar footer copyright breadcrumb breadcrumbs newsletter"
)
"""A box with none of these among its names need not be asked about."""
_TAGS = names("nav header footer aside")
_ROLES = names("navigation banner contentinfo complementary menu search")
# A name such as `has-sidebar` or `sidebar-right` describes the layout around the content.
_NAME = r"(?:^|\s)(?!has|with|(?:no|is|tag|category)[-_])(?:\S{{0,40}}[-_])?(?<!not-)(?:{})(?![a-z])"
_NAMED = re.compile(
    _NAME.format(
        "footer|copyright|breadcrumbs?|newsletter"
        "|(?:sidebar|navbar|nav|navigation|topbar|(?:mega|sub|main|dropdown)[-_]?menu)(?![-_])"
    )
)
_MENU = re.compile(r"(?<![a-z])(?:menu|nav|navbar|navigation|sidebar)(?![a-z])")
_TELLING = re.compile("nav|menu|sidebar|footer|copyright|breadcrumb|newsletter|topbar")
_CONTENT = "main, article, [role=main]"
_MAX_PARTS = 50
_LONG_PROSE_CHARS = 2500


def may_be_navigation(tag: str, role: str | None, name: str) -> bool:
    """`name` is the element's label, in lower case."""
    return _is_marked(tag, role) or bool(_TELLING.search(name) and _is_named(name))


def is_navigation(element: Element) -> bool:
    """Whether the element belongs to the site, and would stand on its other pages too."""
    tag, role, name = element.tag, element.attr("role"), label(element).lower()
    if not may_be_navigation(tag, role, name):
        return False
    if element.select_one("h1, main, [role=main]") or element.matches(_CONTENT):
        return False
    if tag == "nav" or role in ("navigation", "contentinfo", "menu", "search"):
        return True
    if _is_marked(tag, role) and not element.closest(_CONTENT):
        return True
    chars = _chars(element)
    link_chars = sum(map(_chars, element.select("a")))
    # A restaurant's page has a menu too, but not one of links. An article has a footer, for its notes.
    if link_chars > chars / 2:
        return tag != "header"
    if "sidebar" in name and element.select_one("p") and _is_most_of_the_page(element, chars):
        return False  # The layout that has a sidebar, around most of the page.
    # A name can mislead, and no footer is as long as an article.
    is_brief = chars - link_chars < _LONG_PROSE_CHARS
    return is_brief and bool(_NAMED.search(name)) and not element.closest(_CONTENT)


def _is_marked(tag: str, role: str | None) -> bool:
    return tag in _TAGS or role in _ROLES


@lru_cache(maxsize=1024)
def _is_named(name: str) -> bool:
    return bool(_NAMED.search(name) or _MENU.search(name))


def _is_most_of_the_page(element: Element, chars: int) -> bool:
    holders = takewhile(
        lambda holder: isinstance(holder, Element) and holder.tag != "html", element.ancestors
    )
    return all(has_few_children(holder, _MAX_PARTS) and _chars(holder) < 2 * chars for holder in holders)


def _chars(element: Node) -> int:
    return len("".join(element.text.split()))
