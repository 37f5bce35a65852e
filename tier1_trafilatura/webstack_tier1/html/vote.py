"""Trafilatura's opinion, for the pages that need one.

It is imported on first use. It gets markup alone, and no URL, so it has nothing to download.
"""

import logging
import re
import warnings
from functools import cache
from html import escape
from itertools import compress
from types import ModuleType

import numpy as np
from turbohtml import Document

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.shape import Flags, Floats

_UNREAD = re.compile(r"[\s\u00ad\u200b-\u200f\ufeff]+")
_NAMING = ("class", "id", "role", "itemprop")
_PROBE_CHARS = 30
# Its time grows faster than the page does.
_MAX_BLOCKS = 1000
_MAX_MARKUP_CHARS = 400_000


@cache
def _trafilatura() -> ModuleType:
    # They quote the page at every level, errors included.
    for name in ("trafilatura", "htmldate", "courlan"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    with warnings.catch_warnings(action="ignore"):  # Its downloader, which we never use, would like PySocks.
        import trafilatura

    return trafilatura


def vote(layout: BoxTree, asked: Flags) -> Floats | None:
    """For each block, how much of it Trafilatura takes for content: none, one end or both.

    It is shown the `asked` blocks alone. None for a page too large to ask about.
    """
    if asked.sum() > _MAX_BLOCKS or len(markup := _outline(layout, asked)) > _MAX_MARKUP_CHARS:
        return None
    found = _trafilatura().bare_extraction(markup, fast=True, include_comments=False)
    chosen = _UNREAD.sub("", "".join(found.body.itertext())) if found else ""
    texts = ["".join(block.text.split()) for block in layout.blocks]
    ends = [(text[:_PROBE_CHARS] in chosen) + (text[-_PROBE_CHARS:] in chosen) for text in texts]
    return np.where(asked, np.array(ends) / 2, 0)


def _outline(layout: BoxTree, asked: Flags) -> str:
    """The blocks in their boxes, with no inline markup but links. It chooses as well, in half the time."""
    boxes, parts, opened = layout.boxes, ["<html><body>"], {0: "body"}
    for block in compress(layout.blocks, asked):
        entered, box = [], block.box
        while box not in opened:
            entered.append(box)
            box = boxes[box].parent
        while next(reversed(opened)) != box:
            parts.append(f"</{opened.popitem()[1]}>")
        for box in reversed(entered):
            element = boxes[box].element
            opened[box] = tag = "p" if element.tag == "table" else element.tag
            names = (f' {name}="{escape(value)}"' for name in _NAMING if (value := element.attr(name)))
            parts.append(f"<{tag}{''.join(names)}>")
        linked, rest = escape(block.text[: block.link_chars]), escape(block.text[block.link_chars :])
        parts.append(f"<a href=/>{linked}</a>{rest} " if linked else f"{rest} ")
    return "".join(parts)


def ask_title(visible: Document) -> str | None:
    """For a page that states none, and has no `h1`."""
    if not visible.select_one("h2, [class*=title]") or len(markup := visible.html) > _MAX_MARKUP_CHARS:
        return None
    title: str | None = _trafilatura().extract_metadata(markup, extensive=False).title
    return title


def ask_date(markup: str) -> str | None:
    """It knows the months of more languages than we do."""
    date: str | None = _trafilatura().extract_metadata(markup).date
    return date
