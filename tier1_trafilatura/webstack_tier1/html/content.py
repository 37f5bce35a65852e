"""Choosing a page's main content, and dropping the rest."""

import numpy as np
from turbohtml import Element

from webstack_tier1.html.blocks import Box, BoxTree, lay_out
from webstack_tier1.html.dom import drop
from webstack_tier1.html.hints import Hints, find_title
from webstack_tier1.html.keep import keep_notes
from webstack_tier1.html.mend import Choice, mend
from webstack_tier1.html.model import expected_f1, load_model
from webstack_tier1.html.navigation import NAVIGATION_WORDS, is_navigation
from webstack_tier1.html.repeats import find_originals, repeated_prose, shorten_quotes
from webstack_tier1.html.shape import Floats
from webstack_tier1.html.shop import Shop
from webstack_tier1.html.trim import trim
from webstack_tier1.html.vote import vote

MAY_LACK_CONTENT = "Some content may be missing"

_SHORT_PAGE_WORDS = 120
_BOOK_BLOCKS = 30_000
_WARN_ABOVE_SHARE = 0.066
"""Of the content that the model expects, the share that it expects among the blocks left out."""
_MIN_LOST_WORDS = 30
_PLAUSIBLE = 0.2


def keep_main_content(body: Element, hints: Hints) -> list[str]:
    """Gives a warning, if much that may be content went with the rest."""
    layout = lay_out(body)
    if not layout.blocks:
        return []
    kept, repeated, warnings = _choose(layout, hints)
    # A picture beside a repeat is no repeat itself.
    beside = np.concatenate(([False], kept, [False]))
    kept[repeated] = False
    _prune(layout, kept)
    drop(image for image, following in layout.images if not (beside[following] and beside[following + 1]))
    return warnings


def _choose(layout: BoxTree, hints: Hints) -> tuple[Choice, list[int], list[str]]:
    """The content, those of its blocks that only repeat others, and the warnings."""
    words = np.array([block.words for block in layout.blocks], dtype=float)
    outside_chrome = outside_navigation(layout)
    # Beside a short text, a mistake would cost too much. Beside a whole book, the menus cost nothing.
    if len(words) > _BOOK_BLOCKS:
        return outside_chrome, [], []
    if 0 < words @ outside_chrome <= _SHORT_PAGE_WORDS:
        keep_notes(layout, outside_chrome)
        return outside_chrome, [], []
    model, title = load_model(), find_title(layout, hints.title)
    chances = model.chances(layout, hints, lambda: vote(layout, outside_chrome))
    shop = Shop(layout, hints, title, model.likeness(layout, hints), outside_chrome)
    kept = _most_promising(chances, words)
    if shop.adverts.any():  # They may have outshone the product.
        kept = (kept | _most_promising(chances * ~shop.adverts, words)) & ~shop.adverts
    if title is not None:
        kept[title] = True
    shop.keep_facts(kept)
    is_thread = mend(layout, kept)
    kept &= ~shop.adverts
    trim(layout, kept, chances, title)
    warnings = _warn_of_loss(chances, words, kept, outside_chrome)
    if originals := find_originals(layout, kept):
        if is_thread:
            return kept, shorten_quotes(layout, originals), warnings
        if least_words := shop.repeated_words:
            return kept, repeated_prose(layout, originals, least_words), warnings
    return kept, [], warnings


def _warn_of_loss(chances: Floats, words: Floats, kept: Choice, outside_chrome: Choice) -> list[str]:
    expected = chances * words
    left_out = int(words @ (~kept & (outside_chrome | (chances > _PLAUSIBLE))))
    if expected @ ~kept <= _WARN_ABOVE_SHARE * expected.sum() or left_out < _MIN_LOST_WORDS:
        return []
    return [
        f"{MAY_LACK_CONTENT}: {int(words @ kept):,} words were kept, and {left_out:,} more outside the menus "
        "were left out. Use extract with whole_page to get them."
    ]


def outside_navigation(layout: BoxTree) -> Choice:
    """All but the site's menus, header, sidebars and footer."""
    outside = np.ones(len(layout.blocks), dtype=bool)
    reached = 0
    for box in layout.boxes[1:]:
        if box.start >= reached and not NAVIGATION_WORDS.isdisjoint(box.names) and is_navigation(box.element):
            outside[box.start : (reached := box.end)] = False
    return outside


def _most_promising(chances: Floats, words: Floats) -> Choice:
    """The likeliest blocks, up to where the expected F1 of the words stops rising."""
    return chances >= float(np.sort(chances)[::-1][expected_f1(chances, words).argmax()])


def _prune(layout: BoxTree, kept: Choice) -> None:
    before = np.concatenate(([0], np.cumsum(kept))).tolist()
    alive = [True]
    cleared: Box | None = None
    for box in layout.boxes[1:]:
        alive.append(alive[box.parent] and before[box.end] > before[box.start])
        if alive[box.parent] and not alive[-1]:
            # An empty box stays to part the texts around it. One will do for several in a row.
            if cleared and cleared.end == box.start and cleared.element.parent == box.element.parent:
                cleared.element.extract()
            cleared = box
            box.element.clear()
            box.element.tag = "div"
            box.element.attrs.pop("id", None)
    for block, keep in zip(layout.blocks, kept.tolist(), strict=True):
        if alive[block.box] and not keep:
            drop(block.nodes)
