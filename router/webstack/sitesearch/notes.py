"""What any source can say about a page. Every index format, list and page becomes these."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ada_url import join_url

from webstack.digest.interrupt import checked
from webstack.digest.layout import blocks_of
from webstack_common.markdown import LINK, without_links
from webstack_common.wire import Document

PASSAGE_CHARS = 1200
MAX_PAGE_CHARS = 1_000_000
LABEL_CHARS = 200
CONTEXT_CHARS = 300
MOST_LINKS_IN_CONTEXT = 4
"""The words around more than these say nothing of any one."""

_MARKUP = re.compile(r"\\(?=[^\w\s]|_)|\*\*|[`¶]|\|(?: ?:?-{3,}+:? ?\|)++")


class NoteKind(IntEnum):
    TITLE = 0
    HEADING = 1
    TEXT = 2
    """A passage. Its first line is its heading."""
    WORDS = 3
    """The page's words, perhaps stemmed and in no order. They are never shown."""
    LABEL = 4
    """What a link or an index calls the page, or a thing on it."""
    CONTEXT = 5
    """A description, or the words around a link."""
    ADDRESS = 6


class Note(NamedTuple):
    url: str
    """Perhaps relative to the file that says this."""
    kind: NoteKind
    text: str


def section_notes(url: str, heading: str, text: str) -> Iterator[Note]:
    heading, text = " ".join(heading[:LABEL_CHARS].split()), " ".join(text[:MAX_PAGE_CHARS].split())
    if heading:
        yield Note(url, NoteKind.HEADING, heading)
    passages = -(-len(text) // PASSAGE_CHARS)
    start = 0
    for left in range(passages, 0, -1):
        end = start + (len(text) - start) // left
        if left > 1:
            end = text.find(". ", end - 200, end + 200) + 1 or text.find(" ", end, end + 200) + 1 or end
        yield Note(url, NoteKind.TEXT, f"{heading}\n{text[start:end].strip()}")
        start = end


def page_notes(url: str, document: Document, *, with_context: bool = False) -> Iterator[Note]:
    """A page's title and sections, and what its links say of other pages."""
    markdown = document.markdown
    yield Note(url, NoteKind.TITLE, document.title or "")
    yield Note(url, NoteKind.TEXT, f"\n{document.description or ''}"[:PASSAGE_CHARS])
    heading, texts = "", list[str]()
    for start, end, kind in checked(blocks_of(document)):
        if start > MAX_PAGE_CHARS:
            break
        block = markdown[start : min(end, MAX_PAGE_CHARS)]
        if kind == "heading":
            yield from section_notes(url, heading, " ".join(texts))
            heading, texts = heading_of(block)[1], []
        elif kind == "code":
            texts.append(block.partition("\n")[2].rstrip("`~"))
        elif "](" not in block:
            texts.append(plain_text(block))
        else:
            for line in checked(block.split("\n")):
                links = [(label, target.strip("<>")) for label, target in LINK.findall(line)]
                links = [link for link in links if not link[1].startswith((url + "#", "#"))]
                words = plain_text(line)
                # A line of a contents page is about the page that it links to.
                if 2 * sum(len(label) for label, _ in links) < len(words.strip(" -*|")):
                    texts.append(words)
                yield from _link_notes(url, links, words if with_context else "")
    yield from section_notes(url, heading, " ".join(texts))


def _link_notes(page: str, links: list[tuple[str, str]], around: str) -> Iterator[Note]:
    for written, target in links:
        label, url = plain_text(written), target if "://" in target else _absolute(target, page)
        yield Note(url, NoteKind.LABEL, label)
        if len(around) > len(label) + 20 and len(links) <= MOST_LINKS_IN_CONTEXT:
            at = max(0, around.find(label) - CONTEXT_CHARS // 2)
            yield Note(url, NoteKind.CONTEXT, around[at : at + CONTEXT_CHARS])


def _absolute(link: str, page: str) -> str:
    try:
        return join_url(page, link)
    except ValueError:
        return "about:blank"


def heading_of(block: str) -> tuple[int, str]:
    """Its level and its words."""
    line, _, underline = block.strip().partition("\n")
    level = len(line) - len(line.lstrip("#")) or (1 if underline.startswith("=") else 2)
    return level, plain_text(line).strip("# ")


def plain_text(markdown: str) -> str:
    return _MARKUP.sub("", without_links(markdown))
