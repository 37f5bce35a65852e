"""The rules of a page's style sheets that hold on a wide screen, and which of two rules wins."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from turbohtml import Document, Element

LINKED = "link[href]:is([rel~=stylesheet i]:not([rel~=alternate i], [disabled]), [rel=preload][as=style])"

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_WIDTH = re.compile(r"\(\s*(?:(min|max)-width\s*:|width\s*([<>])=?)\s*(\d+(?:\.\d+)?)(px|r?em)\s*\)")
_PLAIN_MEDIA = re.compile(r"only|screen|all|and|\s")
_SCREEN_PIXELS = 1280
# No state that a pointer, a script or a click would change.
_STATIC = re.compile(
    r"""(?!.*no-?js)(?:[\w\s.#>+~*-]|\\[:/.!]|\[[\w\s=~^$*'"-]+\]|:(?:first|last|nth|only)-[\w-]+(?:\(\w+\))?"""
    r"|:not\((?:[.#][\w-]+|:(?:first|last)-child)\)(?!.*[\s>])){1,200}+"
)
_ATTRIBUTE = re.compile(r"\[[^\]]*\]|:not\([^)]*\)")
NAME = re.compile(r"[.#](?:[\w-]|\\[:/.!])+")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")

Rank = tuple[bool, int, int, int, int]
"""Of a selector in the cascade. The highest wins."""


class Rule(NamedTuple):
    head: str
    declarations: str
    order: int
    is_sure: bool
    """It lies in no group, such as `@supports`, of which we cannot tell whether it holds."""
    is_layered: bool
    """A layer always holds, but any other rule beats it."""

    def selectors(self) -> list[str]:
        return [each.strip() for each in self.head.rpartition(";")[2].split(",")]

    def rank(self, selector: str, *, is_important: bool = False) -> Rank:
        classes = selector.count(".") + selector.count("[") + selector.count(":")
        classes -= selector.count(":not") + selector.count("\\:")
        return is_important, selector.count("#"), classes, len(_TAG.findall(selector)), self.order


def read_rules(
    tree: Document, linked: Callable[[str], str] | None, wanted: Callable[[str], bool]
) -> list[Rule]:
    """`linked` gives the sheet at an address. `wanted` picks rules by their declarations."""
    rules: list[Rule] = []
    own = "style:not(noscript *, template *)"
    for holder in filter(is_for_screens, tree.select(f"{own}, {LINKED}" if linked else own)):
        css = linked(holder.attr("href") or "") if linked and holder.tag == "link" else holder.text
        groups: list[bool | None] = []
        layers: list[bool] = []
        # Each part is a rule, after any groups such as @media that open there, or else a group's end.
        for part in _COMMENT.sub("", css).split("}")[:-1]:
            if "{" not in part:
                del groups[-1:], layers[-1:]
                continue
            *openings, head, declarations = part.split("{")
            for opening in openings:
                group = opening.rpartition(";")[2].strip().lower()
                layers.append(group.startswith("@layer"))
                groups.append(_applies(group[6:]) if group.startswith("@media") else layers[-1] or None)
            if False not in groups and wanted(declarations):
                rules.append(Rule(head, declarations, len(rules), None not in groups, True in layers))
    return rules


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


def is_static(selector: str) -> bool:
    return bool(_STATIC.fullmatch(selector))


def needed_names(selector: str) -> list[str]:
    """Each `.class` and `#id` without which it matches nothing."""
    return [name.replace("\\", "") for name in NAME.findall(_ATTRIBUTE.sub("", selector))]


def subject_names(selector: str) -> list[str]:
    """Those of the element that it styles."""
    return needed_names(re.split(r"[\s>+~]", _ATTRIBUTE.sub("[]", selector))[-1])


def matches(element: Element, selector: str) -> bool:
    with suppress(ValueError):  # A browser skips an invalid rule too.
        return element.matches(selector)
    return False


def select(body: Element, selector: str) -> Iterator[Element]:
    with suppress(ValueError):
        yield from body.select(selector)
