"""Small facts about elements that every stage needs."""

from collections.abc import Iterable
from itertools import islice

from turbohtml import Element, Node, Text


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


STYLED_AS_BLOCK = "span[style*='display:block'], span[style*='display: block']"
HEADINGS = names("h1 h2 h3 h4 h5 h6")
BLOCK_TAGS = HEADINGS | names(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li main menu nav ol p pre search section "
    "summary table tbody td tfoot th thead tr ul"
)
ANY_BLOCK = ",".join(sorted(BLOCK_TAGS))
ANY_HEADING = ",".join(sorted(HEADINGS))
VALUE_MARK = "data-webstack-value"
"""On text that was a field, a drawing or a button. It reads like a menu, and holds a value."""
MANUAL_MARK = "data-webstack-manual"
"""On the body of a page that a generator of manuals made."""
ALPINE_PANEL = "div:is([x-show*=open i], [x-show*=expand i]):not(:has(form, ul a))"
"""What an Alpine.js button unfolds, other than a menu."""
_MAX_WRAPPERS = 5


def plain(node: Node) -> str:
    return " ".join(node.text.split())


def label(element: Element) -> str:
    """The names that the page's author gave this element."""
    return f"{element.attr('class', '')} {element.attr('id', '')}"


def child_elements(node: Node) -> list[Element]:
    return [child for child in node.children if isinstance(child, Element)]


def rows_of(table: Element) -> list[Element]:
    groups = sorted(child_elements(table), key=lambda group: {"thead": 0, "tfoot": 2}.get(group.tag, 1))
    return [row for group in groups for row in child_elements(group) if row.tag == "tr"]


def cells_of(row: Element) -> list[Element]:
    return [cell for cell in child_elements(row) if cell.tag in ("td", "th")]


def has_few_children(node: Node, most: int) -> bool:
    """`len` and `iter` walk them all, which is too slow to ask once for each of them."""
    first = next(node.descendants, None)
    return first is None or next(islice(first.next_siblings, most - 1, None), None) is None


def make(tag: str, text: str, **attributes: str) -> Element:
    return Element(tag, attributes, [Text(text)])


def drop(nodes: Iterable[Node]) -> None:
    for node in nodes:
        node.extract()


def in_sentence(element: Element) -> bool:
    """Whether bare text stands right beside the element, or beside the inline elements that wrap it."""
    for _ in range(_MAX_WRAPPERS):
        beside = (element.previous_sibling, element.next_sibling)
        if any(isinstance(node, Text) and node.data.strip() for node in beside):
            return True
        if not isinstance(parent := element.parent, Element) or parent.tag in BLOCK_TAGS:
            break
        element = parent
    return False
