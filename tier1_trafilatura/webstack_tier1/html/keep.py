"""The parts of an article that look like a site's furniture, and may hold the answer.

Each rule gives blocks to keep, whatever the model said: a lead, a note, a correction, a price.
"""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from webstack_tier1.html.article import (
    LEAD_BLOCKS,
    MIN_LINES,
    PROSE_WORDS,
    SENTENCE_END,
    Article,
    is_plug,
    is_text,
)
from webstack_tier1.html.blocks import Block, Box, BoxTree
from webstack_tier1.html.dom import ALPINE_PANEL, ANY_HEADING, HEADINGS, names, plain
from webstack_tier1.html.keep_lines import (
    ABOUT_THE_PAGE,
    facts_under_headline,
    labelled_figures,
    like_kept_lines,
    short_lists,
    stated_facts,
)
from webstack_tier1.html.keep_manuals import contents, generated_page
from webstack_tier1.html.keep_notes import (
    amendments,
    footnotes,
    notices,
    postscript,
    references,
    unlinked_notes,
)
from webstack_tier1.html.keep_values import (
    figures_amid_prose,
    labelled_values,
    plans,
    price_cards,
    shown_values,
)

_LEADS = names(
    "lead lede standfirst dek deck subtitle subhead subheading subheadline summary intro abstract chapo "
    "strapline"
)
_CAPTIONS = names("<figcaption> <figure> <li> caption image photo date updated meta")
_QUESTIONS = names("faq faqs accordion question <dl>")
_WRITTEN = HEADINGS | names("p pre table li dt dd")
_BYLINE = re.compile(r"\d{4}|\d:\d\d|[|·•/]|\bmin|^(?:by|von|par|por|di)\b", re.I)
_FOLDED_SECTION = f":is({ANY_HEADING}):has([aria-expanded]) + [role=region], {ALPINE_PANEL}"
_NOT_WRITTEN = "form, img, input:not([type=checkbox])"
_HEADLINE_BLOCKS = 150
_MAX_ITEMS = 15
_MAX_ITEM_WORDS = 6
_MAX_CLOSING_WORDS = 120
_MANUAL_CODE_COUNT = 3


def keep_own_parts(layout: BoxTree, kept: NDArray[np.bool_], *, is_thread: bool) -> None:
    if kept.any() and not kept.all():
        article = Article(layout, kept)
        for find in _RULES if is_thread else (*_RULES, *_OUTSIDE_THREADS):
            if found := list(find(article)):
                kept[found] = True


def keep_notes(layout: BoxTree, kept: NDArray[np.bool_]) -> None:
    """For a short page, which loses only what looks like the site's own footer or sidebar."""
    if not kept.all():
        article = Article(layout, kept)
        kept[[*footnotes(article), *unlinked_notes(article), *amendments(article)]] = True


def _headline(article: Article) -> Iterator[int]:
    """A line that is the page's title, or an `h1` that the title repeats."""
    page = article.boxes[0].element.parent
    title = plain(element).lower() if page and (element := page.select_one("title")) else ""
    has_h1 = article.box_of(article.title).tag == "h1"
    if has_h1 and article.blocks[article.title].text.lower()[:12] in title:
        return
    # Some set the headline in a `div`, above sections that each have an `h1`.
    for number, block in enumerate(
        article.blocks[: min(article.title if has_h1 else article.prose[-1], _HEADLINE_BLOCKS)]
    ):
        text = block.text.lower()
        is_repeated = not has_h1 and article.box_of(number).tag == "h1" and text[:12] in title
        if not block.links and (
            text == title or is_repeated or (not has_h1 and _ends_the_title(block, title))
        ):
            yield number
            return


def _ends_the_title(block: Block, title: str) -> bool:
    """As in Doxygen's, which open with the project's name."""
    return len(block.text) * 2 > len(title) and title.endswith(f": {block.text.lower()}")


def _lead(article: Article) -> Iterator[int]:
    """The first line under the headline that is named a lead, or reads as one."""
    first = next((number for number in article.prose if number > article.title), article.title)
    for number in range(article.title + 1, min(first, article.title + LEAD_BLOCKS)):
        block, box = article.blocks[number], article.box_of(number)
        # Right under the headline, a teaser is this article's own.
        is_own = block.box in article.own or (number == article.title + 1 and "teaser" in box.names)
        if is_own and number == article.title + 1 and block.words == 2 and _is_a_bare_line(block, box):
            yield number
        elif is_own and is_text(block) and block.words > 2 and not is_plug(block):
            around = box.names | block.names | article.boxes[box.parent].names
            is_next = number == article.title + 1 and (
                box.tag in HEADINGS or box.kind == "p." or block.bold_chars * 2 > len(block.text)
            )
            is_sentence = block.text.endswith(SENTENCE_END) and not around & _CAPTIONS
            is_long_line = block.words > 6 and not (block.links or around & _CAPTIONS)
            is_unmarked = is_sentence or (is_long_line and not _BYLINE.search(block.text))
            if around & _LEADS or is_next or (is_unmarked and number <= article.title + 3):
                # Some sites say it again as the first paragraph.
                if not any(article.blocks[other].text == block.text for other in article.prose[:3]):
                    yield number
                return


def _is_a_bare_line(block: Block, box: Box) -> bool:
    is_about_it = (box.names | block.names) & _CAPTIONS or _BYLINE.search(block.text)
    is_about_it = is_about_it or ABOUT_THE_PAGE.search(block.text)
    return not (block.links or is_about_it or is_plug(block))


def _like_the_prose(article: Article) -> Iterator[int]:
    """Where most of the kept text is in boxes of one class, those boxes are its paragraphs."""
    kinds: Counter[str] = Counter()
    for number in article.prose:
        kinds[article.box_of(number).kind] += article.blocks[number].words
    [(kind, words)] = kinds.most_common(1)
    if not kind.endswith(".") and words * 2 > kinds.total():
        for box in article.lacking:
            block = article.blocks[box.start]
            is_sentence = block.words > 2 * PROSE_WORDS or block.text.endswith((*SENTENCE_END, ":", ";"))
            if box.kind == kind and is_sentence and not is_plug(block) and article.words(box) < kinds.total():
                yield from article.inside(box)


def _amid_prose(article: Article) -> Iterator[int]:
    """Sentences between two kept siblings, or a run of bare lines that a sentence leads into."""
    for boxes in article.children.values():
        held = [place for place, box in enumerate(boxes) if article.held(box) >= PROSE_WORDS]
        for box in boxes[held[0] + 1 : held[-1]] if held else ():
            if article.held(box) or article.link_share(box) > 0.2 or box.tag == "figure":
                continue
            blocks = article.blocks[box.start : box.end]
            is_prose = any(
                block.words >= PROSE_WORDS and block.text.endswith(SENTENCE_END) for block in blocks
            )
            before = article.blocks[box.start - 1]
            is_led_into = (
                article.kept[box.start - 1] and before.words >= PROSE_WORDS and len(blocks) >= MIN_LINES
            )
            if (
                (is_prose or is_led_into)
                and not any(map(is_plug, blocks))
                and not box.element.select_one("img, form, label")
            ):
                yield from article.inside(box)


def _book_sidebars(article: Article) -> Iterator[int]:
    """A box of further text among the paragraphs. A site's sidebar is none of the article's own."""
    for box in article.lacking:
        is_beside = "sidebar" in box.names and not article.holds_most(box)
        if is_beside and article.link_share(box) < 0.3 and not box.element.select_one("form, input, nav"):
            yield from article.inside(box)


def _manual(article: Article) -> Iterator[int]:
    """Among code, a line of links or a bare version number is part of the reference."""
    root = article.boxes[article.root]
    code_count = len(root.element.select("pre, code, tt"))
    is_mostly_kept = article.held(root) * 2 > article.words(root)
    if code_count < _MANUAL_CODE_COUNT or not (is_mostly_kept or code_count * 5 > root.end - root.start):
        return
    opens_with_title = root.element.matches("main, [role=main]") and article.title - root.start < 4
    start = root.start if opens_with_title else article.title
    own = list(article.inside(root))
    code = (n for n in reversed(own) if article.blocks[n].code_chars or "code" in article.box_of(n).names)
    end = max(article.prose[-1], next(code, 0))
    for number in own:
        box = article.box_of(number)
        is_written = box.tag in _WRITTEN and not box.is_classed and box.parent
        if start <= number <= end or (number > end and is_written):
            yield number
    yield from _later_entries(article, root)


def _later_entries(article: Article, root: Box) -> Iterator[int]:
    """A long introduction may hold most of the text, and the entries stand beside it."""
    for box in article.boxes[article.root + 1 :] if article.root else ():
        is_headed = (
            box.parent == root.parent and box.start >= root.end and article.box_of(box.start).tag in HEADINGS
        )
        if is_headed and box.element.select_one(":is(table, dl) code") and article.link_share(box) < 0.5:
            yield from range(box.start, box.end)


def _folded(article: Article) -> Iterator[int]:
    for box in article.lacking:
        opens_with_a_jump = 1 < box.end - box.start <= _MAX_ITEMS and article.blocks[box.start].jump_chars
        if opens_with_a_jump and box.element.select_one("[data-toggle=collapse], [data-bs-toggle=collapse]"):
            yield from article.inside(box)
        elif box.end - box.start > 1 and article.link_share(box) < 0.5:
            asks = article.blocks[box.start].text.endswith(("?", "？"))
            is_question = asks and (box.names & _QUESTIONS or box.element.select_one("[aria-expanded]"))
            is_panel = box.end - box.start == 2 and box.element.select_one(_FOLDED_SECTION)
            if box.tag == "details" or is_question or is_panel:
                yield from article.inside(box)


def _closing(article: Article) -> Iterator[int]:
    """A short text that goes on right after the last paragraph, and is no list of links."""
    last = article.prose[-1]
    number, room_words = article.blocks[last].box, _MAX_CLOSING_WORDS
    is_beyond = False  # The text's own wrapper, where nothing tells where the article ends.
    while number in article.own and number != article.root:
        number = article.boxes[number].parent
        if not article.holds_most(article.boxes[number]):
            continue
        for box in article.children[number]:
            if box.start <= last or article.held(box) == article.words(box):
                continue
            room_words -= article.words(box)
            if room_words < 0 or article.link_share(box) > 0.3 or box.element.select_one(_NOT_WRITTEN):
                return
            blocks = article.blocks[box.start : box.end]
            if any(map(is_plug, blocks)) or (is_beyond and not _is_checklist(blocks)):
                return
            is_enough = article.words(box) > 3 or box.end - box.start > 2
            if is_enough and box.tag not in (*HEADINGS, "address"):
                yield from article.inside(box)
        is_beyond = article.boxes[article.root].tag != "article"


def _is_checklist(blocks: list[Block]) -> bool:
    is_bare = all(block.words <= _MAX_ITEM_WORDS and not block.links for block in blocks)
    return is_bare and MIN_LINES <= len(blocks) <= _MAX_ITEMS


_RULES = [
    *(_headline, _lead, _amid_prose, _book_sidebars, footnotes, unlinked_notes, references, _folded),
    *(amendments, postscript, notices, _closing),
    *(shown_values, figures_amid_prose, labelled_values, plans, price_cards),
]
_OUTSIDE_THREADS = [
    *(_like_the_prose, _manual, contents, generated_page),
    *(stated_facts, facts_under_headline, labelled_figures, short_lists, like_kept_lines),
]
