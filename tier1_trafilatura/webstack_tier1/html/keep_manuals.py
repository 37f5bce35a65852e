"""Rules for manuals and reports, where a line of links or a bare name is as much the text as a sentence."""

import re
from collections.abc import Iterator

from webstack_tier1.html.article import PROSE_WORDS, Article, is_plug
from webstack_tier1.html.blocks import Block, Box
from webstack_tier1.html.dom import MANUAL_MARK, label
from webstack_tier1.html.navigation import NAVIGATION_WORDS, is_navigation

_NUMBERED = re.compile(r"(?:\d+|[A-Z])\.\d*[.\d]*\s")
_PAGER = re.compile(r"\W*(?:next|prev(?:ious)?|up|home|top|back to|table of contents)(?![a-z])", re.I)
_PAGER_LINK = "a:is([accesskey], [rel~=next], [rel~=prev], [rel~=up])"
_AROUND_THE_TEXT = re.compile(r"nav|menu|foot(?!note)|(?<!\S)header|chlink|toc\b|sidebar|search", re.I)
_MAX_PAGER_WORDS = 40


def contents(article: Article) -> Iterator[int]:
    """A chapter's front page lists its numbered sections, each on a page of its own."""
    for box in article.boxes[article.root + 1 :]:
        if "toc" in box.names and box.parent in article.own and box.start > article.title:
            yield from _other_pages(article, box)


def _other_pages(article: Article, box: Box) -> range:
    blocks = article.blocks[box.start : box.end]
    entries = [block for block in blocks if block.href and _NUMBERED.match(block.text)]
    pages = {entry.href.partition("#")[0] for entry in entries}
    leads_on = len(pages) > 1 or any("#" not in entry.href for entry in entries)
    is_own = len(entries) * 2 >= len(blocks) and leads_on and not is_navigation(box.element)
    return range(box.start, box.end) if is_own else range(0)


def generated_page(article: Article) -> Iterator[int]:
    """It has no adverts and no other stories. From its headline to its closing menu, all is its text."""
    if article.boxes[0].element.attr(MANUAL_MARK) is None:
        return
    root, inside = article.boxes[article.root], {article.root}
    for number, box in enumerate(article.boxes[article.root + 1 :], article.root + 1):
        if box.parent in inside and not _is_a_menu(article, box):
            inside.add(number)
    chosen = [number for number, is_kept in enumerate(article.kept) if is_kept]
    # With no box around the text, nothing but the text itself tells where it starts and ends.
    for number in range(root.start if article.root else article.title, root.end):
        block, is_after = article.blocks[number], number > chosen[-1]
        if article.kept[number] or block.jump_chars >= len(block.text):
            continue
        is_own = block.box in inside and not _is_a_pager(article, block)
        if is_after and (not is_own or (not article.root and _is_a_signature(article, block))):
            break
        if is_own:
            yield number


def _is_a_signature(article: Article, block: Block) -> bool:
    is_loose = not block.box or (
        article.boxes[block.box].parent == 0 and article.boxes[block.box].tag != "h2"
    )
    return is_plug(block) or (is_loose and block.words < PROSE_WORDS)


def _is_a_menu(article: Article, box: Box) -> bool:
    if article.held(box):
        return False
    is_marked = not NAVIGATION_WORDS.isdisjoint(box.names) and is_navigation(box.element)
    return is_marked or box.tag in ("details", "form") or bool(_AROUND_THE_TEXT.search(label(box.element)))


def _is_a_pager(article: Article, block: Block) -> bool:
    if not block.links or block.words > _MAX_PAGER_WORDS:
        return False
    return bool(
        _PAGER.match(block.text) or (block.box and article.boxes[block.box].element.select_one(_PAGER_LINK))
    )
