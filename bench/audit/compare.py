"""The words and numbers of a page's Markdown, beside those that the browser showed."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import turbohtml
from markdown_it import MarkdownIt

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"\d+(?:[.,]\d+)*|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_UNSEEN = re.compile("[\u00ad\u200b]")
_READER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


@dataclass
class Losses:
    shown: Counter[str]
    lost: Counter[str]
    doubled: Counter[str]
    """More often in the Markdown than anywhere in the page, folded parts included."""
    joined: set[str]
    changed: set[str]
    """Numbers in the Markdown that the page has nowhere."""
    lines: list[str]
    """Shown, with a lost word, and not found in the Markdown."""


def words(text: str) -> list[str]:
    return _WORD.findall(_UNSEEN.sub("", text).casefold())


def compare(markdown: str, *, shown: str, whole: str, html: str) -> Losses:
    """`shown` is the content area's text, and `whole` the page's. `html` is what was converted."""
    read = turbohtml.parse(_READER.render(markdown).replace("<br>", " ").replace("<pre>", " <pre>")).text
    written, seen = words(read), words(shown)
    ours, theirs = Counter(written), Counter(seen)
    source = turbohtml.parse(html).remove("script, style")
    anywhere = Counter(words(whole)) | Counter(words(" ".join(source.strings))) | Counter(words(source.text))
    # The words of an image or a field are in its attributes.
    described = (
        each.attr(name) or ""
        for each in source.select("[alt], [title], [value], [aria-label]")
        for name in ("alt", "title", "value", "aria-label")
    )
    anywhere += Counter(words(" ".join(described)))
    lost = theirs - ours
    unshown = ours.keys() - set(words(whole))
    pairs = {first + second for first, second in pairwise(seen) if first in lost or second in lost}
    joined = unshown & pairs
    flat = f" {' '.join(written)} "
    lines = [line for line in shown.splitlines() if any(word in lost for word in words(line))]
    return Losses(
        shown=theirs,
        lost=lost,
        doubled=Counter({word: count for word, count in (ours - anywhere).items() if word in theirs}),
        joined=joined,
        changed={word for word in joined | (ours.keys() - anywhere.keys()) if word[0].isdecimal()},
        lines=[line for line in lines if f" {' '.join(words(line))} " not in flat],
    )
