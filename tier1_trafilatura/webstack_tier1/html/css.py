"""The rules of a page's style sheets that hold on a wide screen, and which of two rules wins."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from turbohtml import Document, Element

LINKED = "link[href]:is([rel~=stylesheet i]:not([rel~=alternate i], [disabled]), [rel=preload][as=style])"

_OWN = "style:not(noscript *, template *)"
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_WIDTH = re.compile(r"\(\s*(?:(min|max)-width\s*:|width\s*([<>])=?)\s*(\d+(?:\.\d+)?)(px|r?em)\s*\)")
_PLAIN_MEDIA = re.compile(r"only|screen|all|and|\s")
_STANDARD = re.compile(r"@supports\s*\(\s*[a-z][^()]*\)")  # A browser has what bears no maker's prefix.
_SCREEN_PIXELS = 1280
_MAX_NESTED = 12
_MAX_NESTED_CHARS = 200
# No state that a pointer, a script or a click would change.
_STATIC = re.compile(
    r"""(?!.*no-?js)(?:[\w\s.#>+~*-]|\\[:/.!]|\[[\w\s=~^$*'"-]+\]|:(?:first|last|nth|only)-[\w-]+(?:\(\w+\))?"""
    r"|:(?:is|where)\([\w\s.#,>-]+\)|:not\((?:[.#][\w-]+|:(?:first|last)-child)\)(?!.*[\s>])){1,200}+"
)
_ATTRIBUTE = re.compile(r"\[[^\]]*\]|:(?:not|is|where)\([^()]*\)")
_WEIGHTLESS = re.compile(r":where\([^()]*\)|:is|,[^)]*")
_SELECTOR = re.compile(r"(?:[^,()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)?|\))++")
NAME = re.compile(r"[.#](?:[\w-]|\\[:/.!])+")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
_ESCAPE = re.compile(r"\\([0-9a-fA-F]{1,6}) ?")

Rank = tuple[bool, int, int, int, int]
"""Of a selector in the cascade. The highest wins."""


class Rule(NamedTuple):
    head: str
    declarations: str
    order: int
    is_sure: bool
    """It lies in no group, such as `@container`, of which we cannot tell whether it holds."""
    is_layered: bool
    """A layer always holds, but any other rule beats it."""

    def selectors(self) -> list[str]:
        return _split(self.head)

    def rank(self, selector: str, *, is_important: bool = False) -> Rank:
        selector = _WEIGHTLESS.sub("", selector)
        classes = selector.count(".") + selector.count("[") + selector.count(":")
        classes -= selector.count(":not") + selector.count("\\:")
        return is_important, selector.count("#"), classes, len(_TAG.findall(selector)), self.order


class _Group(NamedTuple):
    """What the braces around a rule say of it."""

    holds: bool | None = True
    is_layered: bool = False
    parent: str = ""
    """The selectors of the rule in which it is nested."""

    def within(self, opening: str) -> "_Group":
        head = opening.rpartition(";")[2].strip()
        if not head.startswith("@"):
            return self._replace(parent=_nested(head, self.parent) if self.parent else head or "@")
        if (head := head.lower()).startswith("@layer"):
            return self._replace(is_layered=True)
        holds = _applies(head[6:]) if head.startswith("@media") else bool(_STANDARD.fullmatch(head)) or None
        return self._replace(holds=False if False in (self.holds, holds) else self.holds and holds)


def read_rules(
    tree: Document, linked: Callable[[str], str] | None, wanted: Callable[[str], bool]
) -> list[Rule]:
    """`linked` gives the sheet at an address. `wanted` picks rules by their declarations."""
    rules: list[Rule] = []
    for holder in filter(is_for_screens, tree.select(f"{_OWN}, {LINKED}" if linked else _OWN)):
        css = linked(holder.attr("href") or "") if linked and holder.tag == "link" else holder.text
        groups = [_Group()]
        # Each part is a rule, after any groups such as @media that open there, or else a group's end.
        for part in _COMMENT.sub("", css).split("}")[:-1]:
            if "{" not in part:
                del groups[max(len(groups) - 1, 1) :]
                continue
            *openings, head, declarations = pieces = part.split("{")
            for opening, inside in zip(openings, pieces[1:], strict=False):
                groups.append(group := groups[-1].within(opening))
                if group.parent and group.holds is not False and wanted(own := inside.rpartition(";")[0]):
                    rules.append(Rule(group.parent, own, len(rules), bool(group.holds), group.is_layered))
            if (group := groups[-1]).holds is not False and wanted(declarations):
                head = _nested(head, group.parent) if group.parent else head
                rules.append(Rule(head, declarations, len(rules), bool(group.holds), group.is_layered))
    return rules


def _split(head: str) -> list[str]:
    """A comma within parentheses, as in `:not(.a, .b)`, parts no selectors."""
    head = head.rpartition(";")[2]
    return [each.strip() for each in (_SELECTOR.findall(head) if "(" in head else head.split(","))]


def _nested(head: str, parent: str) -> str:
    pairs = islice(product(_split(parent), _split(head)), _MAX_NESTED)
    joined = (inner.replace("&", outer, 1) if "&" in inner else f"{outer} {inner}" for outer, inner in pairs)
    return ",".join(each for each in joined if len(each) <= _MAX_NESTED_CHARS) or "@"


def is_for_screens(holder: Element) -> bool:
    """A sheet is often marked for print until it has loaded, so that the page does not wait for it."""
    media = holder.attr("media")
    return not media or holder.attr("onload") is not None or _applies(media.lower()) is True


def _applies(media: str) -> bool | None:
    """Whether a list of media queries holds on a wide screen. None if that is not known."""
    answers = set(map(_query_applies, media.split(",")))
    return True if True in answers else None if None in answers else False


def _query_applies(query: str) -> bool | None:
    if "not " in query:
        return None
    for bound, sign, number, unit in _WIDTH.findall(query):
        if (float(number) * (1 if unit == "px" else 16) <= _SCREEN_PIXELS) != (bound == "min" or sign == ">"):
            return False
    return False if "print" in query else None if _PLAIN_MEDIA.sub("", _WIDTH.sub("", query)) else True


def unescape(string: str) -> str:
    """What cannot be printed, such as a break or an icon font's glyph, becomes a space."""

    def character(escape: re.Match[str]) -> str:
        meant = chr(min(int(escape[1], 16), sys.maxunicode))
        return meant if meant.isprintable() else " "

    return _ESCAPE.sub(character, string)


def is_static(selector: str) -> bool:
    return bool(_STATIC.fullmatch(selector))


def needed_names(selector: str) -> list[str]:
    """Each `.class` and `#id` without which it matches nothing."""
    return [name.replace("\\", "") for name in NAME.findall(_ATTRIBUTE.sub("", selector))]


def subject_names(selector: str) -> list[str]:
    """Those of the element that it styles."""
    return needed_names(re.split(r"[\s>+~]", _ATTRIBUTE.sub("[]", selector))[-1])


def names_of(element: Element) -> list[str]:
    classes = [f".{name}" for name in (element.attr("class") or "").split()]
    return [f"#{own}", *classes] if (own := element.attr("id")) else classes


def matches(element: Element, selector: str) -> bool:
    with suppress(ValueError):  # A browser skips an invalid rule too.
        return element.matches(selector)
    return False


def select(body: Element, selector: str) -> Iterator[Element]:
    with suppress(ValueError):
        yield from body.select(selector)
