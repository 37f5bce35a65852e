"""Which blocks of a page make up its true text."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from webstack_tier1.html.shape import Floats

# These scripts have no spaces. Whole clauses would match only where the true text breaks them alike.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_SEED = 3
_MAX_PLACES = 20


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def label_snippets(texts: list[str], wanted: Sequence[str], unwanted: Sequence[str]) -> Floats:
    """1 or 0 for a block that holds a snippet, or a part of one. NaN for all others."""
    blocks = ["".join(split_words(text)) for text in texts]
    page, ends = "".join(blocks), np.cumsum([len(block) for block in blocks])
    labels = np.full(len(blocks), np.nan)
    for label, snippets in ((0, unwanted), (1, wanted)):
        for snippet in filter(None, ("".join(split_words(each)) for each in snippets)):
            starts = [match.start() for match in re.finditer(re.escape(snippet), page)]
            # Every copy of an unwanted snippet is unwanted. Of a wanted one, any copy will do.
            for start in starts if len(starts) == 1 or not label else []:
                first, last = np.searchsorted(ends, [start, start + len(snippet) - 1], side="right")
                labels[first : last + 1] = label
    return labels


def label_blocks(texts: list[str], truth: str) -> Floats:
    """The share of each block's words that the true text holds.

    Each true word is claimed once, by the longest run that matches it. So a heading is content,
    while its copy in the table of contents is not.
    """
    blocks = list(map(split_words, texts))
    page = [word for block in blocks for word in block]
    true = split_words(truth)
    matched, claimed = np.zeros(len(page), dtype=bool), np.zeros(len(true), dtype=bool)
    source = np.zeros(len(true), dtype=int)
    for length, here, there in sorted(_runs(page, true), key=lambda run: -run[0]):
        free = ~matched[here : here + length] & ~claimed[there : there + length]
        if free.sum() >= _SEED:
            matched[here : here + length] |= free
            claimed[there : there + length] |= free
            source[there : there + length][free] = here + np.flatnonzero(free)

    # A name or a price is too short for a run. Take the block that spells it nearest to its neighbour.
    starts = np.cumsum([0, *map(len, blocks)])
    short = defaultdict(list)
    for block, start in zip(blocks, starts, strict=False):
        if 0 < len(block) < _SEED:
            short[tuple(block)].append(start)
    last = 0
    for there in range(len(true)):
        for length in range(_SEED - 1, 0, -1):
            key = tuple(true[there : there + length])
            if not claimed[there : there + length].any():
                places = [start for start in short.get(key, []) if not matched[start]]
                if places:
                    here = min(places, key=lambda start: abs(start - last))
                    matched[here : here + len(key)] = claimed[there : there + length] = True
                    source[there : there + length] = here
        last = source[there] if claimed[there] else last
    return np.diff(np.cumsum([0, *matched])[starts]) / np.maximum(np.diff(starts), 1)


def _runs(page: list[str], true: list[str]) -> list[tuple[int, int, int]]:
    """Each longest stretch that both share: its length, and where it starts in each."""
    places = defaultdict(list)
    for there in range(len(true) - _SEED + 1):
        places[tuple(true[there : there + _SEED])].append(there)
    runs = []
    for here in range(len(page) - _SEED + 1):
        for there in places.get(tuple(page[here : here + _SEED]), [])[:_MAX_PLACES]:
            if here and there and page[here - 1] == true[there - 1]:
                continue
            length, most = _SEED, min(len(page) - here, len(true) - there)
            while length < most and page[here + length] == true[there + length]:
                length += 1
            runs.append((length, here, there))
    return runs
