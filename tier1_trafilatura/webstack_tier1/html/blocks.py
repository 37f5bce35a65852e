"""A page as a row of text blocks, inside a tree of boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from turbohtml import Element, Node, Text

from webstack_common.words import count_words
from webstack_tier1.html.dom import ANY_BLOCK, BLOCK_TAGS, plain

_WHOLE = ("pre", "table")
_MENUS = frozenset(("nav", "ul", "footer"))
_CONTENT = "main, article, [role=main]"
_AROUND_MENUS = "header, footer, nav, [role=navigation], " + ", ".join(
    f"[{name}*={word} i]:not(html, body)" for name in ("class", "id") for word in ("menu", "nav", "footer")
)
_MENU_LINKS = 6
_MENU_LINK_CHARS = 30
_MENU_LINK_SHARE = 0.7
_NAMING = ("id", "role", "itemprop", "data-testid")
_NAMED = ", ".join(f"[{name}]" for name in (*_NAMING, "aria-hidden=true"))
_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")


@dataclass(slots=True)
class Box:
    """An element that starts a new line. It holds `blocks[start:end]`."""

    element: Element
    tag: str
    parent: int
    depth: int
    start: int
    end: int = 0
    kind: str = ""
    """The tag and the first class: the items of a list, or the posts of a thread, are of one kind."""
    names: frozenset[str] = frozenset()
    """Its tag in angle brackets, and the words of its class, id and role."""

    @property
    def is_classed(self) -> bool:
        return not self.kind.endswith(".")


@dataclass(slots=True)
class Block:
    """A run of text between two line starts. A code block, a table or a site's menu is one block."""

    box: int
    inline: tuple[Element, ...]
    """The inline elements nearest around its first words, which `names` describes."""
    nodes: list[Text]
    href: str = ""
    """Where its first words lead."""
    names: frozenset[str] = frozenset()
    text: str = ""
    words: int = 0
    link_chars: int = 0
    jump_chars: int = 0
    """In links to this same page."""
    bold_chars: int = 0
    code_chars: int = 0
    links: int = 0


@dataclass(slots=True)
class BoxTree:
    boxes: list[Box] = field(default_factory=list)
    """In the order of the page, so a parent comes before its children. The first is the body."""
    blocks: list[Block] = field(default_factory=list)
    images: list[tuple[Element, int]] = field(default_factory=list)
    """Each image that stands alone, with the number of the block that follows it."""


def lay_out(body: Element) -> BoxTree:
    layout = BoxTree([Box(body, "body", 0, 0, 0)])
    boxes, blocks = layout.boxes, layout.blocks
    block: Block | None = None
    texts: list[list[str]] = []
    parts: list[str] = []
    # A stack, since pages nest deeper than Python recurses. Each entry has the children still to visit,
    # their box, the inline elements around them, their link, and whether the box ends with them.
    stack: list[tuple[Iterator[Node], int, tuple[Element, ...], str | None, bool]] = [
        (iter(body), 0, (), None, True)
    ]
    while stack:
        children, box, inline, href, closes = stack[-1]
        for node in children:
            if type(node) is Text:
                data = node.data
                if data and not data.isspace():
                    if block is None:
                        blocks.append(block := Block(box, inline, [], href or ""))
                        texts.append(parts := [])
                    if inline:
                        _add(block, inline[-1].tag, href, len(data))
                if block is not None:
                    block.nodes.append(node)
                    parts.append(data)
            elif type(node) is Element:
                tag = node.tag
                is_block = tag in BLOCK_TAGS or ("-" in tag and node.select_one(ANY_BLOCK) is not None)
                if is_block and boxes[box].tag not in _WHOLE:
                    block, number = None, len(boxes)
                    boxes.append(Box(node, tag, box, boxes[box].depth + 1, len(blocks)))
                    if tag in _MENUS and (links := _menu_links(node)):
                        blocks.append(
                            Block(number, (), [], link_chars=sum(map(len, links)), links=len(links))
                        )
                        texts.append([" ".join(links)])
                        stack.append((iter(()), number, inline, href, True))
                    else:
                        stack.append((iter(node), number, inline, href, True))
                    break
                if block is None:
                    if tag == "img":
                        layout.images.append((node, len(blocks)))
                elif is_block or tag == "br":
                    parts.append(" ")
                if len(node):
                    target = node.attr("href") if tag == "a" else href
                    stack.append((iter(node), box, (*inline[-2:], node), target, False))
                    break
        else:
            stack.pop()
            if closes:
                boxes[box].end, block = len(blocks), None
                if box and boxes[box].start == len(blocks):
                    del boxes[box:]
    _read(layout, texts)
    return layout


def _menu_links(menu: Element) -> list[str]:
    """Their texts, if it is a site's menu and no more. Such menus hold a third of all lines."""
    elements, is_list = menu.select("a"), menu.tag == "ul"
    if len(elements) < _MENU_LINKS or menu.closest(_CONTENT) or (is_list and not menu.closest(_AROUND_MENUS)):
        return []
    links = [" ".join(link.text.split()) for link in elements]
    size = sum(map(len, links))
    if menu.select_one("h1, main, pre") or (menu.tag != "nav" and size > _MENU_LINK_CHARS * len(links)):
        return []
    return list(filter(None, links)) if size > _MENU_LINK_SHARE * len(plain(menu)) else []


def _add(block: Block, tag: str, href: str | None, size: int) -> None:
    if href is not None:
        block.links += 1
        block.link_chars += size
        if href.startswith("#"):
            block.jump_chars += size
    if tag in ("b", "strong"):
        block.bold_chars += size
    elif tag == "code":
        block.code_chars += size


def _read(layout: BoxTree, texts: list[list[str]]) -> None:
    # The body's classes describe the theme, and every block would inherit them.
    more = _more_names(layout.boxes[0].element)

    for box in layout.boxes[1:]:
        element = box.element
        box.kind, box.names = _split_names(
            box.tag, (element.attr("class") or "")[:300], more.get(element, "")
        )
    for block, parts in zip(layout.blocks, texts, strict=True):
        for element in block.inline:
            names = _split_names(element.tag, (element.attr("class") or "")[:300], more.get(element, ""))[1]
            block.names = block.names | names if block.names else names
        words = "".join(parts).split()
        block.text = text = " ".join(words)
        block.words = (not text.isascii() and _UNSPACED.search(text) and count_words(text)) or len(words)


def _more_names(body: Element) -> dict[Element, str]:
    """Each element's names beside its classes. Few have any, so a search is quicker than asking each."""
    found = {}
    for element in body.select(_NAMED):
        names = "ariahidden" if element.attr("aria-hidden") == "true" else ""
        for value in filter(None, map(element.attr, _NAMING)):
            names += f" {value[:100]}"
        found[element] = names
    return found


@lru_cache(maxsize=1024)
def _split_names(tag: str, classes: str, more: str) -> tuple[str, frozenset[str]]:
    kind = f"{tag}.{classes.strip().partition(' ')[0].rstrip('0123456789')}"
    parts = " ".join(_NAME_PART.findall(f"{classes} {more}")).lower().split()
    return kind, frozenset((f"<{tag}>", *parts))
