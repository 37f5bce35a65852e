"""Closing the holes that a block-by-block choice leaves in an article, a manual or a thread."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from webstack_tier1.html.article import is_plug
from webstack_tier1.html.blocks import Block, Box, BoxTree
from webstack_tier1.html.dom import HEADINGS, names
from webstack_tier1.html.entries import ROW_MARK
from webstack_tier1.html.keep import keep_own_parts

Choice = NDArray[np.bool_]
"""Whether each block is kept."""
Counts = NDArray[np.int_]

_WRITTEN = HEADINGS | names("p pre table ul ol dl blockquote figure details")
_CALLOUTS = names("admonition callout warning caution danger note tip important alert hint")
# Matched against classes only: a section's id is its heading, which may well be "Sharing".
_FURNITURE = re.compile(
    r"(?<![a-z])(?:share|sharing|social|newsletter|subscribe|related|ads?|advert\w*|sponsor\w*|promo|toc|cta"
    r"|table-of-contents|breadcrumbs?|pagination|tags|comments?|author|feedback|navbox"
    r"|recirc\w*|trending)(?![a-z])",
    re.I,
)
_NUMBERED_FIGURE = re.compile(r"[^\W\d]{1,12}\.? ?\d{1,3}[.:\s]")
_CREDIT = re.compile(
    r"©|(?:[pP]hoto|[fF]oto|[bB]ild|[iI]mage|[cC]redit)\w*(?: ?:| by )|Getty|Reuters|\b(?:AP|AFP|dpa)\b"
)
_PHOTO = "[class*=credit i], [class*=copyright i], [srcset*='.jp' i], [data-srcset*='.jp' i]"
_PLAYER = "[class*=player i]"
_AUTHOR = names("author username user hnuser poster creator nickname byline")
_PROFILE = re.compile(r"/(?:(?:u|users?|members?|people|profile)(?:/|\?|\.php)|memberlist\.php|space-uid)")
_NOT_THE_AUTHORS = "nav, footer, form, :is([id*=comment], [class*=comment]):not(:has(h1))"
_PLAIN_SECTION = "section."
_PROSE_WORDS = 12
_REGION_SHARE = 0.9
_SOME_KEPT = 0.2
_MOSTLY_KEPT = 0.6
_MANUAL_CODE_COUNT = 3
_MAX_NAME_WORDS = 3
_MAX_WRAPPED_BLOCKS = 4
_MAX_BYLINE_WORDS = 20
_SHELF_BLOCKS = 40


def mend(layout: BoxTree, kept: Choice) -> bool:
    """Tells whether the page is a thread."""
    words = np.array([block.words for block in layout.blocks])
    is_thread = _keep_every_post(layout, kept)
    _keep_lists_whole(layout, kept, words)
    _keep_beside_prose(layout, kept, words)
    if not is_thread:  # Its posts may have code, and lie in a table with headers.
        _fill_manual(layout, kept, words)
        _keep_tables_whole(layout, kept, words)
    keep_own_parts(layout, kept, is_thread=is_thread)
    _keep_code(layout, kept)
    _keep_headings(layout, kept)
    return is_thread


def _partly_kept(layout: BoxTree, kept: Choice) -> list[int]:
    """The boxes that have a hole."""
    before = [0, *kept.cumsum().tolist()]
    return [
        n
        for n, box in enumerate(layout.boxes)
        if 0 < before[box.end] - before[box.start] < box.end - box.start
    ]


def _is_furniture(box: Box) -> bool:
    if box.tag in ("nav", "form"):
        return True
    is_named = _FURNITURE.search(box.element.attr("class") or "")
    # A manual's "Related modules" are part of its text.
    return bool(is_named) and not (
        box.element.select_one("code") and box.element.matches("table, :has(> div > div > code)")
    )


def _is_press_photo(layout: BoxTree, figure: Box) -> bool:
    """Its caption is left to the model. That of a chart or a numbered figure is the author's."""
    caption = " ".join(block.text for block in layout.blocks[figure.start : figure.end])
    if _NUMBERED_FIGURE.match(caption) or figure.element.select_one("pre, table, blockquote, code"):
        return False
    is_clip = "video" in figure.names or figure.element.select_one(_PLAYER)
    return bool(is_clip or _CREDIT.search(caption) or figure.element.select_one(_PHOTO))


def _keep_lists_whole(layout: BoxTree, kept: Choice, words: Counts) -> None:
    """A list of cards is left alone: its items hold buttons and badges as well."""
    for box in map(layout.boxes.__getitem__, _partly_kept(layout, kept)):
        if box.tag in ("ul", "ol", "dl", "blockquote"):
            inside = slice(box.start, box.end)
            mostly = words[inside] @ kept[inside] > words[inside].sum() / 2
            if mostly and not box.element.select_one("article, img, form"):
                kept[inside] = True


def _keep_tables_whole(layout: BoxTree, kept: Choice, words: Counts) -> None:
    """A table of data that had to be written as blocks. With a cell gone, the others would mislead."""
    groups = {row.parent for row in layout.boxes[0].element.select(f"div[{ROW_MARK}]")}
    tables = {group.parent for group in groups if group is not None}
    for box in (box for box in layout.boxes if box.element in tables) if tables else ():
        inside = slice(box.start, box.end)
        is_content = words[inside] @ kept[inside] > _SOME_KEPT * words[inside].sum()
        if is_content and not box.element.select_one("h1, article, form"):
            kept[inside] = True


def _keep_beside_prose(layout: BoxTree, kept: Choice, words: Counts) -> None:
    """Where paragraphs were kept, keep what their author wrote between and after them."""
    children: dict[int, list[Box]] = {number: [] for number in _partly_kept(layout, kept)}
    for box in layout.boxes[1:]:
        if box.parent in children:
            children[box.parent].append(box)
    for parent, siblings in reversed(children.items()):
        holder = layout.boxes[parent]
        prose = [box for box in siblings if box.tag in ("p", "pre", "ol") or box.kind == _PLAIN_SECTION]
        if len(siblings) < 2 or not prose or kept[holder.start : holder.end].all():
            continue
        if sum(words[box.start : box.end] @ kept[box.start : box.end] for box in prose) < _PROSE_WORDS:
            continue
        first, last = np.flatnonzero(kept[holder.start : holder.end])[[0, -1]] + holder.start
        is_under_plug = False
        for box in siblings:
            if box.start < first or kept[box.start : box.end].all() or _is_furniture(box):
                is_under_plug = False
                continue
            if box.tag == "figure" and _is_press_photo(layout, box):
                continue
            blocks = layout.blocks[box.start : box.end]
            is_teaser = leads_away(blocks) and (is_under_plug or box.is_classed or box.tag in HEADINGS)
            is_wrapper = len(blocks) > _MAX_WRAPPED_BLOCKS and box.tag not in _WRITTEN
            if (is_teaser or is_plug(blocks[0])) and not box.element.matches(
                "pre, table, :has(pre, code, table)"
            ):
                is_under_plug = is_under_plug or box.tag in HEADINGS or len(blocks) == 1
                continue
            # After the last paragraph come the site's own additions, which have classes, or lie in the body.
            may_be_added = box.start > last and (box.is_classed or not parent)
            is_written = box.tag in _WRITTEN or (box.kind == _PLAIN_SECTION and not _is_a_shelf(box, words))
            if is_written and not may_be_added and box.kind == _PLAIN_SECTION:
                _fill_section(layout, kept, box)
            elif (
                (is_written and not may_be_added)
                or box.names & _CALLOUTS
                or (not is_wrapper and box.element.select_one("pre, table, blockquote.twitter-tweet"))
            ):
                kept[box.start : box.end] = True


def leads_away(blocks: list[Block]) -> bool:
    return sum(block.link_chars - block.jump_chars - len(block.text) * 0.6 for block in blocks) > 0


def _fill_section(layout: BoxTree, kept: Choice, section: Box) -> None:
    """All of it, but for the lists of other stories that a site sets among the paragraphs."""
    reached = section.start
    for number in range(section.start, section.end):
        if number < reached or kept[number]:
            continue
        box = hole = layout.boxes[layout.blocks[number].box]
        while box is not section and box.start == number and not kept[box.start : box.end].any():
            hole, box = box, layout.boxes[box.parent]
        if hole is box:
            kept[number] = True
            continue
        reached = hole.end
        is_teaser = _is_furniture(hole) and leads_away(layout.blocks[number:reached])
        if hole.tag == "figure" and _is_press_photo(layout, hole):
            continue
        kept[number:reached] = not is_teaser or hole.element.select_one("pre, code, table") is not None


def _is_a_shelf(section: Box, words: Counts) -> bool:
    """Many short lines with pictures or fields, such as a shop's filters and goods."""
    lines = words[section.start : section.end]
    if (
        len(lines) < _SHELF_BLOCKS
        or lines.mean() > _PROSE_WORDS / 2
        or section.element.select_one("pre, code")
    ):
        return False
    return section.element.select_one("img, form, label") is not None


def _fill_manual(layout: BoxTree, kept: Choice, words: Counts) -> None:
    """A region with code, most of which was kept, is a manual. The rest of its writing belongs too."""
    boxes = layout.boxes
    if not boxes[0].element.select_one("pre, code"):
        return
    held, written = (np.concatenate(([0], np.cumsum(each))).tolist() for each in (words * kept, words))
    shares = [(held[box.end] - held[box.start]) / (written[box.end] - written[box.start]) for box in boxes]
    root = max(
        n for n, box in enumerate(boxes) if held[box.end] - held[box.start] >= _REGION_SHARE * held[-1]
    )
    if len(boxes[root].element.select("pre, code")) < _MANUAL_CODE_COUNT:
        return
    declared = boxes[root].element.closest("main, article, [role=main]")
    wider = next((n for n, box in enumerate(boxes) if box.element == declared), root)
    root = wider if shares[wider] >= _MOSTLY_KEPT else root
    if shares[root] < _MOSTLY_KEPT:
        return
    first, last = np.flatnonzero(kept)[[0, -1]]
    inside = {root}
    for number, box in enumerate(boxes[root + 1 :], root + 1):
        if box.parent not in inside or shares[number] == 1:
            continue
        if shares[number] > 0 or not (_is_furniture(box) or box.tag in ("aside", "footer")):
            inside.add(number)
            if box.start >= first and (box.tag in _WRITTEN or box.names & _CALLOUTS):
                kept[box.start : box.end] = True
    # Such as a version or a stability note, in a bare `div`.
    for number in range(first, last):
        block = layout.blocks[number]
        if block.box in inside and block.words > 2 and block.link_chars * 2 < len(block.text):
            kept[number] = True


def _keep_code(layout: BoxTree, kept: Choice) -> None:
    """Code is never a site's furniture, though it may be in a reader's comment."""
    for box in layout.boxes:
        if box.tag == "pre" and not kept[box.start]:
            kept[box.start] = not box.element.closest(_NOT_THE_AUTHORS)


def _keep_headings(layout: BoxTree, kept: Choice) -> None:
    """A run of headings of one rank, or of links, is a list of other stories, unless they are mere names."""
    for number in range(len(kept) - 2, -1, -1):
        block = layout.blocks[number]
        if layout.boxes[block.box].tag in HEADINGS and kept[number + 1] and not kept[number]:
            tag, below = (layout.boxes[each.box].tag for each in layout.blocks[number : number + 2])
            is_teaser = below in HEADINGS and below <= tag
            is_link = (block.link_chars - block.jump_chars) * 2 > len(block.text)
            is_set_apart = is_link and (below != "p" or _is_furniture(layout.boxes[block.box]))
            is_story = (is_teaser or is_set_apart) and block.words > _MAX_NAME_WORDS
            kept[number] = not (is_story or is_plug(block))


def _keep_every_post(layout: BoxTree, kept: Choice) -> bool:
    """Bylines of one kind cut a thread into posts. If a good part of them was kept, all are, by name."""
    bylines = _bylines(layout)
    bounds = [*bylines, len(kept)]
    posts = [range(start + 1, end) for start, end in pairwise(bounds)]
    answered = sum(kept[post.start : post.stop].any() for post in posts)
    if not answered:
        return False
    bodies: Counter[str] = Counter()
    for post in posts:
        found: Counter[str] = Counter()
        for number in post:
            if kept[number]:
                found[_classed_holder(layout, number).kind] += layout.blocks[number].words
        bodies.update(kind for kind, _ in found.most_common(1))
    kind, count = bodies.most_common(1)[0]
    if answered < max(2, len(posts) / 4) and not _has_short_replies(layout, kept, posts, kind):
        return False
    kept[bylines] = True
    if count > answered / 2:
        for box in layout.boxes:
            if box.kind == kind and box.start >= bylines[0]:
                kept[box.start : box.end] = True
    # A manual may have readers' notes below it, which are then the lesser part.
    return bool(kept[bylines[0] :].sum() > kept[: bylines[0]].sum())


def _has_short_replies(layout: BoxTree, kept: Choice, posts: list[range], kind: str) -> bool:
    """The first post was kept, and each of the others has one box like that which holds its text."""
    if len(posts) < 2 or not kept[posts[0].start : posts[0].stop].any():
        return False
    starts = [box.start for box in layout.boxes if box.kind == kind and box.start >= posts[0].start]
    return len(starts) == len(posts) and all(map(range.__contains__, posts, starts))


def _classed_holder(layout: BoxTree, block: int) -> Box:
    box = layout.boxes[layout.blocks[block].box]
    while box.depth and (not box.is_classed or box.tag in _WRITTEN):
        box = layout.boxes[box.parent]
    return box


def _bylines(layout: BoxTree) -> list[int]:
    kinds: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, block in enumerate(layout.blocks):
        if block.words <= _MAX_BYLINE_WORDS and len(block.text) > 1:
            box = layout.boxes[block.box]
            named = block.names & _AUTHOR or (number == box.start and box.names & _AUTHOR)
            if named or (block.href and _PROFILE.search(f"/{block.href}")):
                kinds[box.kind, layout.boxes[box.parent].kind].append(number)
    most = max(map(len, kinds.values()), default=0)
    # A post shows its author's name first, and then such things as a rank or a count of posts.
    return next((found for found in kinds.values() if len(found) * 2 > most), [])
