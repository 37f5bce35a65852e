"""Rules that keep an article's short lines: each is a few words, and may be the date, the fee or the hour."""

import re
from collections import defaultdict
from collections.abc import Iterator

from webstack_tier1.html.article import LEAD_BLOCKS, Article, is_plug, is_text
from webstack_tier1.html.blocks import Block, Box
from webstack_tier1.html.dom import HEADINGS, names

_DIGIT = re.compile(r"\d")
ABOUT_THE_PAGE = re.compile(
    r"\bmin(?:ute)?s?\b.{0,6}(?:read|lect)"
    r"|lese(?:zeit|dauer)|read(?:ing)? time|comment|kommentar|view(?:s|ed)"
    r"|shares|likes|\bago\b|posted|published|updated|edited|(?:^|written )by\b|veröffentl|aktualis"
    r"|publi[ézk]|erschienen|stand:|条评论|letture"
    r"|时间|^\d+ ?/ ?\d+$|^[\d\W]+$|page \d|photo|foto|image|来源|发布|编辑",
    re.I,
)
_DATE = re.compile(r"(?<![\d.,$€£])(?:19|20)\d\d(?![.,]?\d{3}|\d)|\d:\d\d")
_TALLY = re.compile(r"\d (?:total )?(?:reviews|votes)")
_LABEL = re.compile(r"[^\d:]{3,30}: ")
_OF_A_PICTURE = names("<figure> <figcaption> caption image photo video media")
_OF_THE_PAGE = _OF_A_PICTURE | names("date time published posted updated dateline timestamp")
_MAX_LINE_WORDS = 12
_MAX_BOX_WORDS = 60
_MAX_ITEMS = 8


def stated_facts(article: Article) -> Iterator[int]:
    """A small box with a number in it, among the paragraphs or right after the last."""
    for boxes in article.children.values():
        held = [place for place, box in enumerate(boxes) if _is_prose(article, box)]
        for box in boxes[held[0] + 1 : held[-1] + 2] if held else ():
            if article.held(box) < article.words(box) <= _MAX_BOX_WORDS and _states_a_fact(article, box):
                yield from article.inside(box)


def facts_under_headline(article: Article) -> Iterator[int]:
    first = next((number for number in article.prose if number > article.title), article.title)
    for number in range(article.title + 1, first) if first - article.title <= LEAD_BLOCKS else ():
        block, box = article.blocks[number], article.box_of(number)
        around = box.names | block.names | article.boxes[box.parent].names
        # The page's own date is in its metadata. That of an event has a label.
        is_a_dateline = _DATE.search(block.text) and not _LABEL.match(block.text)
        is_of_the_page = is_a_dateline or not around.isdisjoint(_OF_THE_PAGE)
        if block.box in article.own and _is_a_fact(block) and not is_of_the_page:
            yield number


def labelled_figures(article: Article) -> Iterator[int]:
    """A number and its name, each in a block, between the headline and the text."""
    for box in article.lacking:
        if box.end - box.start == 2 and box.end <= article.prose[0] + 1 and article.words(box) <= _MAX_ITEMS:
            blocks = article.blocks[box.start : box.end]
            line = " ".join(block.text for block in blocks)
            is_pair = sum(bool(_DIGIT.search(block.text)) for block in blocks) == 1
            is_of_the_page = ABOUT_THE_PAGE.search(line) or _DATE.search(line) or box.names & _OF_THE_PAGE
            if is_pair and not (is_of_the_page or article.link_share(box) or any(map(is_plug, blocks))):
                yield from article.inside(box)


def short_lists(article: Article) -> Iterator[int]:
    """With some of a few short items gone, the others would pass for the whole."""
    for box in article.lacking:
        if box.tag in ("ul", "ol", "dl") and article.held(box) and box.end - box.start <= _MAX_ITEMS:
            blocks = article.blocks[box.start : box.end]
            if all(block.words <= _MAX_LINE_WORDS and not block.links for block in blocks):
                yield from article.inside(box)


def like_kept_lines(article: Article) -> Iterator[int]:
    """Where the hour of one entry or the version of one release was kept, that of each is."""
    kinds: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number in range(article.title + 1, article.prose[-1]):
        block, box = article.blocks[number], article.box_of(number)
        if box.is_classed and block.words <= _MAX_LINE_WORDS and not block.links and block.box in article.own:
            kinds[box.kind, article.boxes[box.parent].kind].append(number)
    for numbers in kinds.values():
        count = sum(article.kept[number] for number in numbers)
        if count and count * 3 >= len(numbers):
            texts = {number: article.blocks[number].text for number in numbers}
            yield from (n for n, text in texts.items() if _DIGIT.search(text) and not _TALLY.search(text))


def _is_prose(article: Article, box: Box) -> bool:
    return (box.tag == "p" and article.held(box) > _MAX_LINE_WORDS) or article.holds_most(box)


def _states_a_fact(article: Article, box: Box) -> bool:
    blocks = article.blocks[box.start : box.end]
    return (
        box.tag not in HEADINGS
        and 3 * sum(map(_is_a_fact, blocks)) >= len(blocks)
        and box.names.isdisjoint(_OF_THE_PAGE)
        and not any(_leads_away(block) or is_plug(block) for block in blocks)
        and not box.element.select_one("img, figure, input, iframe")
    )


def _leads_away(block: Block) -> bool:
    return block.link_chars > block.jump_chars and not block.href.startswith("tel:")


def _is_a_fact(block: Block) -> bool:
    has_number = block.words <= _MAX_LINE_WORDS and _DIGIT.search(block.text)
    return bool(has_number) and is_text(block) and not (ABOUT_THE_PAGE.search(block.text) or is_plug(block))
