"""A page as a row of text blocks, inside a tree of boxes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from turbohtml import Element, Node, Text

from webstack_common.words import count_words
from webstack_tier1.html.dom import ANY_BLOCK, BLOCK_TAGS, plain

_WHOLE = ("pre", "table")
_MENU_LINKS = 8
_MENU_LINK_SHARE = 0.7
_NAMING = ("id", "role", "itemprop", "data-testid")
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
    names: frozenset[str] = frozenset()
    nodes: list[Text] = field(default_factory=list)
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
    # A stack, since pages nest deeper than Python recurses. Each entry has the children still to visit,
    # their box, the inline elements around them, and whether the box ends with them.
    stack: list[tuple[Iterator[Node], int, tuple[Element, ...], str | None, bool]] = [
        (iter(body), 0, (), None, True)
    ]
    while stack:
        children, box, inline, href, closes = stack[-1]
        for node in children:
            if isinstance(node, Text):
                data = node.data
                if data and not data.isspace():
                    if block is None:
                        blocks.append(block := Block(box, inline))
                        texts.append([])
                    if inline:
                        _add(block, inline[-1].tag, href, len(data))
                if block is not None:
                    block.nodes.append(node)
                    texts[-1].append(data)
            elif isinstance(node, Element):
                tag = node.tag
                is_block = tag in BLOCK_TAGS or ("-" in tag and node.select_one(ANY_BLOCK) is not None)
                if is_block and boxes[box].tag not in _WHOLE:
                    boxes.append(Box(node, tag, box, boxes[box].depth + 1, len(blocks)))
                    if tag == "nav" and (links := _menu_links(node)):
                        size = sum(map(len, links))
                        blocks.append(Block(len(boxes) - 1, (), link_chars=size, links=len(links)))
                        texts.append([" ".join(links)])
                        stack.append((iter(()), len(boxes) - 1, inline, href, True))
                    else:
                        stack.append((iter(node), len(boxes) - 1, inline, href, True))
                    block = None
                    break
                if block is None:
                    layout.images += [(node, len(blocks))] if tag == "img" else []
                elif is_block or tag == "br":
                    texts[-1].append(" ")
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


def _menu_links(nav: Element) -> list[str]:
    """Their texts, if it is a site's menu and no more. Such menus hold a quarter of all lines."""
    links = [plain(link) for link in nav.select("a")]
    if (
        len(links) < _MENU_LINKS
        or nav.closest("main, article, [role=main]")
        or nav.select_one("h1, main, pre")
    ):
        return []
    return list(filter(None, links)) if sum(map(len, links)) > _MENU_LINK_SHARE * len(plain(nav)) else []


def _add(block: Block, tag: str, href: str | None, size: int) -> None:
    if href is not None:
        block.links += 1
        block.link_chars += size
        block.jump_chars += size * href.startswith("#")
    if tag in ("b", "strong"):
        block.bold_chars += size
    elif tag == "code":
        block.code_chars += size


def _read(layout: BoxTree, texts: list[list[str]]) -> None:
    # The body's classes describe the theme, and every block would inherit them.
    more = _more_names(layout.boxes[0].element)

    def describe(element: Element) -> tuple[str, frozenset[str]]:
        return _split_names(element.tag, (element.attr("class") or "")[:300], more.get(element, ""))

    for box in layout.boxes[1:]:
        box.kind, box.names = describe(box.element)
    for block, parts in zip(layout.blocks, texts, strict=True):
        for element in block.inline:
            names = describe(element)[1]
            block.names = block.names | names if block.names else names
        words = "".join(parts).split()
        block.text = text = " ".join(words)
        block.words = (not text.isascii() and _UNSPACED.search(text) and count_words(text)) or len(words)


def _more_names(body: Element) -> dict[Element, str]:
    """Each element's names beside its classes. Few have any, so a search is quicker than asking each."""
    found = dict.fromkeys(body.select("[aria-hidden=true]"), "ariahidden")
    for name in _NAMING:
        for element in body.select(f"[{name}]"):
            found[element] = f"{found.get(element, '')} {(element.attr(name) or '')[:100]}"
    return found


@lru_cache(maxsize=4096)
def _split_names(tag: str, classes: str, more: str) -> tuple[str, frozenset[str]]:
    kind = f"{tag}.{classes.strip().partition(' ')[0].rstrip('0123456789')}"
    return kind, frozenset([f"<{tag}>", *map(str.lower, _NAME_PART.findall(f"{classes} {more}"))])
