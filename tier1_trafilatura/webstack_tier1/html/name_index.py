"""The classes and ids that a page uses, for sparing it the search for those that it does not."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable
from functools import cache
from itertools import accumulate
from typing import cast

from turbohtml import Document, Element

_TOKEN = re.compile(
    r"""[.#](?P<name>[\w-]+)|\[(?:class|id)[*^$~]?=["']?(?P<part>[\w-]+)[^\]]*\]|\[[^\]]*\]|[(),]"""
)
_NAMES_A_TAG = re.compile(r"(?:^|> )\s*[a-z]+(?:[.#][\w-]+|\[[^\]]*\])*$")
_NOTHING = "frameset > html"


class NameIndex:
    """It holds for the tree's copies too, but knows no name that is given later."""

    def __init__(self, tree: Document) -> None:
        self._tree = tree
        values = {*_values(tree, "//@class"), *_values(tree, "//@id")}
        self._names = set(" ".join(values).lower().split())
        self._written = " ".join(self._names)
        self._has_frames = tree.select_one("iframe[srcdoc]") is not None

    def select(self, selector: str) -> list[Element]:
        """In the tree itself, where one selector that names a tag is answered from an index."""
        possible = [
            each
            for each in self._possible(selector)
            if not _NAMES_A_TAG.search(each) or self._tree.select_one(each)
        ]
        return self._tree.select(",".join(possible)) if possible else []

    def narrow(self, selector: str) -> str:
        """One of our own lists of selectors, less those that cannot match.

        Each test of a class reads every element's, and a page has few of the names that we ask for.
        Names within parentheses, as in `:is(.a, .b)`, are not looked up.
        """
        if self._has_frames:  # Their elements join the page later.
            return selector
        return ",".join(self._possible(selector)) or _NOTHING

    def _possible(self, selector: str) -> list[str]:
        has = self._written.__contains__
        return [
            each
            for each, whole, parts in _alternatives(selector)
            if whole <= self._names and all(map(has, parts))
        ]


def with_any_word(texts: Collection[str], words: Iterable[str]) -> list[str]:
    """Those that have one, in any case. A word is found in all at once far faster than a pattern in each."""
    listed = list(texts)
    lowered = list(map(str.lower, listed))
    whole, ends = "\0".join(lowered), list(accumulate(len(text) + 1 for text in lowered))
    found = set()
    for word in words:
        place = whole.find(word)
        while place >= 0:
            found.add(number := bisect_right(ends, place))
            place = whole.find(word, ends[number])
    return [listed[number] for number in sorted(found)]


def _values(tree: Document, path: str) -> list[str]:
    return cast(list[str], tree.xpath(path))


@cache
def _alternatives(selector: str) -> list[tuple[str, set[str], list[str]]]:
    """Each selector of the list, with the names and the parts of names that it cannot do without."""
    found = []
    start, depth, whole, parts = 0, 0, set[str](), list[str]()
    for token in _TOKEN.finditer(f"{selector},"):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth:
            continue
        if token[0] == ",":
            found.append((selector[start : token.start()], whole, parts))
            start, whole, parts = token.end(), set(), []
        elif token["name"]:
            whole.add(token["name"].lower())
        elif token["part"]:
            parts.append(token["part"].lower())
    return found
