"""A page's own text as lines, told from its navigation, its footer and its dialogs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from turbohtml import Element, Node, Text

from webstack_common.evidence import AMPLE_WORDS, Line, Role
from webstack_common.words import count_words
from webstack_tier1.evidence.markup import MARKUP
from webstack_tier1.html.dom import label, names
from webstack_tier1.html.navigation import is_navigation, may_be_navigation

MAX_LINES = 600
MAX_LINE_CHARS = 2000

_LOGIN_BOX_CHARS = 600

_INLINE = names(
    "a abbr b bdi bdo big cite code del em font i img ins kbd mark q s samp small span strong sub sup "
    "time tt u var wbr"
)
_ROLES: dict[str, Role] = {
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6"], "heading"),
    **dict.fromkeys(["pre", "blockquote", "code", "samp", "kbd", "q"], "quote"),
    **dict.fromkeys(["button", "label"], "button"),
    "a": "link",
}
# A name such as `has-modal` describes the layout around the content.
_NAME = r"(?:^|\s)(?!has|with|(?:no|is|tag|category)[-_])(?:\S{{0,40}}[-_])?(?<!not-)(?:{})(?![a-z])"
_OVERLAY_NAME = re.compile(_NAME.format(MARKUP.page.overlay_names))
_OVERLAY_WORD = re.compile(MARKUP.page.overlay_names)
_LAYOUT_NAME = re.compile(r"(?<!\S)(?:has|with|no)[-_]\S+")
_SMALL_PRINT = re.compile(r"©|all rights reserved")


@dataclass
class Outline:
    root: Element
    lines: list[Line] = field(default_factory=list)
    elements: dict[Element, int] = field(default_factory=dict)
    """Each element of the page's own, with the number of lines before it."""
    overlays: list[Element] = field(default_factory=list)
    navigation: list[Element] = field(default_factory=list)
    substance: float = 0

    def select(self, selector: str) -> list[Element]:
        """Among the page's own elements."""
        return [element for element in self.root.select(selector) if element in self.elements]

    def end_line(self, pieces: list[tuple[Role, str]]) -> None:
        for role, text in _lines_of(pieces):
            words = count_words(text)
            if words and not (words < 40 and _SMALL_PRINT.search(text.lower())):
                line = Line(role=role, text=" ".join(text[:MAX_LINE_CHARS].split()), words=words)
                self.substance += line.substance
                if line.substance or len(self.lines) < MAX_LINES:
                    self.lines.append(line)
        pieces.clear()


def _lines_of(pieces: list[tuple[Role, str]]) -> list[tuple[Role, str]]:
    """A block takes the role of most of its text."""
    sizes: dict[Role, int] = {"text": 0}
    for role, piece in pieces:
        sizes[role] = sizes.get(role, 0) + len(piece.strip())
    role = max(sizes, key=sizes.__getitem__)
    if not sizes[role]:
        return []
    if role == "link":
        if sizes["text"] < sizes["link"] / 4:  # Links in a row are a menu, however long the row is.
            return [(kind, piece) for kind, piece in pieces if kind == "link"]
        role = "text"
    return [
        (role, "".join(f"“{piece}”" if kind == "quote" != role else piece for kind, piece in pieces).strip())
    ]


def read_outline(root: Element) -> Outline:
    """`root` must already be rid of scripts and hidden elements."""
    found = Outline(root)
    spine = _spine(root)
    pieces: list[tuple[Role, str]] = []
    # A stack, since pages nest deeper than Python recurses. Each entry has the children still to visit,
    # their role, and whether a block ends with them.
    stack: list[tuple[Iterator[Node], Role, bool]] = [(iter([root]), "text", False)]
    while stack and found.substance < AMPLE_WORDS:
        children, role, is_block = stack[-1]
        for node in children:
            if type(node) is Text:
                if pieces or not node.data.isspace():
                    pieces.append((role, node.data))
            elif type(node) is Element and (node in spine or not _is_set_aside(node, found)):
                tag = node.tag
                if pieces and tag not in _INLINE:
                    found.end_line(pieces)
                found.elements[node] = len(found.lines)
                if tag == "input" and node.attr("type") in ("submit", "button"):
                    pieces.append(("button", node.attr("value") or ""))
                inner = _ROLES.get(tag, role) if role in ("text", "heading") else role
                if tag == "form" and _is_login_box(node):
                    inner = "button"
                stack.append((iter(node), inner, tag not in _INLINE))
                break
        else:
            stack.pop()
            if is_block and pieces:
                found.end_line(pieces)
    return found


def _is_login_box(form: Element) -> bool:
    """Its small print is no content. Some frameworks put a whole page in one form."""
    is_small = len("".join(form.text.split())) < _LOGIN_BOX_CHARS
    return is_small and bool(form.select_one("[type='password']")) and not form.select_one("h1, h2, h3")


def _spine(root: Element) -> set[Node]:
    """The elements around the content, which are never set aside, whatever they are called."""
    spine: set[Node] = {root}
    for landmark in root.select("main, [role='main'], h1") + root.select("article")[:1]:
        node: Node | None = landmark
        while node is not None and node not in spine:
            spine.add(node)
            node = node.parent
    return spine


@lru_cache(maxsize=1024)
def _seems(tag: str, role: str | None, name: str) -> tuple[bool, bool]:
    """Whether an element is an overlay, and whether it may be navigation."""
    name = _LAYOUT_NAME.sub("", name.lower())
    is_named = bool(_OVERLAY_WORD.search(name) and _OVERLAY_NAME.search(name))
    return is_named or tag == "dialog" or role in ("dialog", "alertdialog"), may_be_navigation(
        tag, role, name
    )


def _is_set_aside(element: Element, found: Outline) -> bool:
    is_overlay, is_suspect = _seems(element.tag, element.attr("role"), label(element))
    if is_overlay:
        found.overlays.append(element)
        return True
    if is_suspect and is_navigation(element):
        found.navigation.append(element)
        return True
    return False
