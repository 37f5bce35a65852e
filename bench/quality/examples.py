"""Saved pages as the trainer needs them: columns, terms, labels and weights."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from bench.quality.corpus import Sample
from bench.quality.labels import label_blocks, label_snippets, split_words
from webstack_tier1.html.blocks import BoxTree, lay_out
from webstack_tier1.html.content import outside_navigation
from webstack_tier1.html.features import describe
from webstack_tier1.html.hints import Hints
from webstack_tier1.html.model import tabulate
from webstack_tier1.html.page import ParsedPage, body_of, simplify
from webstack_tier1.html.recover import find_embedded, may_lack_content
from webstack_tier1.html.shape import Floats, Indexes, Shape
from webstack_tier1.html.terms import Bag, page_terms_of, terms_of
from webstack_tier1.html.vote import vote

BLOCKS_PER_PAGE = 100
SNIPPET_WEIGHT = 0.1
"""Of a block that a snippet labels. The content of a page with a true text weighs about 1."""
WORDLESS_SHARE = 0.2
"""Most pages are English. This share is shown without its words, as most languages will be."""
MAX_TERMS = 2**20


@dataclass
class Example:
    site: str
    fold: int
    page_type: str
    shape: Shape
    names: list[str]
    table: Any
    """A row for each of `names`."""
    terms: dict[str, Any]
    """For each field of `Terms`, a sparse row for each block. Under `page`, one for the page."""
    votes: Floats | None
    picked: Indexes
    """A sample of the blocks, drawn by their weight in the page's score."""
    labels: Floats
    """Of the picked blocks, as are `weights`."""
    weights: Floats
    wordless: bool


class Vocabulary:
    """A number for each term."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(lambda: len(self.numbers))

    def rows(self, bags: Iterable[Bag]) -> Any:
        found = [sorted(map(self.numbers.__getitem__, bag)) for bag in bags]
        columns = np.array([number for row in found for number in row], dtype=np.int32)
        starts = np.cumsum([0, *map(len, found)])
        return sparse.csr_matrix(
            (np.ones(len(columns), dtype=np.float32), columns, starts), shape=(len(found), MAX_TERMS)
        )


def lay_out_sample(sample: Sample) -> tuple[BoxTree, Hints]:
    page = ParsedPage.of(sample.snapshot)
    body = body_of(page.draft())
    shown = page
    if may_lack_content(body) and (embedded := find_embedded(page, body.text)):
        shown = ParsedPage(embedded.html, page.url)
        body = body_of(shown.draft())
    simplify(body, shown)
    return lay_out(body), page.hints


def label(sample: Sample, layout: BoxTree) -> Floats:
    texts = [block.text for block in layout.blocks]
    if sample.wanted:
        return label_snippets(texts, sample.wanted, sample.unwanted)
    return label_blocks(texts, sample.text)


def prepare(sample: Sample, vocabulary: Vocabulary) -> Example | None:
    layout, hints = lay_out_sample(sample)
    if not layout.blocks:
        return None
    votes = vote(layout, outside_navigation(layout))
    example = make_example(sample, layout, hints, label(sample, layout), votes, vocabulary)
    return example if len(example.picked) else None


def make_example(
    sample: Sample,
    layout: BoxTree,
    hints: Hints,
    labels: Floats,
    votes: Floats | None,
    vocabulary: Vocabulary,
) -> Example:
    shape = Shape(layout)
    terms = terms_of(layout, shape)
    random = np.random.default_rng(zlib.crc32(sample.id.encode()))
    weights = _weigh_blocks(sample, layout, labels, shape.words)
    odds = np.minimum(1, BLOCKS_PER_PAGE * weights / (weights.sum() or 1))
    picked = np.flatnonzero(random.random(len(odds)) < odds)
    columns = describe(layout, shape, hints, terms.wording)
    bags = terms._asdict() | {"page": [page_terms_of(layout, hints.said)]}
    return Example(
        site=sample.site,
        fold=sample.fold,
        page_type=sample.page_type,
        shape=shape,
        names=list(columns),
        table=tabulate(columns, list(columns), len(labels)),
        terms={kind: vocabulary.rows(each) for kind, each in bags.items()},
        votes=votes,
        picked=picked,
        labels=labels[picked],
        weights=weights[picked] / odds[picked],
        wordless=random.random() < WORDLESS_SHARE,
    )


def _weigh_blocks(sample: Sample, layout: BoxTree, labels: Floats, words: Floats) -> Floats:
    if sample.wanted:
        known = ~np.isnan(labels)
        return known * SNIPPET_WEIGHT * min(1, 8 / max(known.sum(), 1))
    found = labels @ [len(split_words(block.text)) for block in layout.blocks]
    if not found or found < len(split_words(sample.text)) / 2:
        return np.zeros_like(words)  # The true text is not in this HTML.
    weights = (words + 2) / (labels @ words + 100)
    return np.asarray(weights / max(1, weights.sum() / 4))
