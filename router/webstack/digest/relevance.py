"""Which pieces of a page answer a query: BM25 over each piece, its block, its section and its headings."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, TypeVar

from webstack.digest.concordance import Concordance
from webstack.digest.interrupt import checked, checkpoint
from webstack.digest.layout import Layout, MarkdownBlock, Section
from webstack.digest.pieces import Piece, table_header
from webstack.digest.query import Places, Query, Term
from webstack.digest.recent import Recent
from webstack.digest.semantic import Reranker
from webstack_common.markdown import without_link_targets

K1, B = 0.7, 0.5
# A sentence that says "he" or "it" is found through what surrounds it.
NEIGHBOUR_WEIGHT, BLOCK_WEIGHT, SECTION_WEIGHT = 0.7, 1.5, 1.5
# A match through a heading or a lead-in alone fades with each piece, or it would fill any budget.
FADE = 0.9
# A piece that scores less than this share of the best one would only pad the answer.
FLOOR = 0.4
# In a long list or file, what stands further away than this is no context.
CONTEXT_CHARS = 1500
RERANKED = 20

# A vast page is searched in stretches, since a table of numbers has no end of distinct words.
_PIECES_AT_ONCE = 5000
_LEADING_ON = (":", "：", "?", "？")

_T = TypeVar("_T")
_Weighted = tuple[Sequence[int], float]
"""The pieces that hold a term, and its weight."""
_Label = Section | MarkdownBlock
"""A heading, or a table for its header."""


class Relevance(NamedTuple):
    pieces: list[Piece]
    """Best first, and empty when nothing matches."""
    coverage: float
    """The share of the query's keywords that the page holds."""


class _Groups:
    """The pieces, grouped into the texts that BM25 scores."""

    def __init__(self, keys: Iterable[Hashable], lengths: Sequence[int]) -> None:
        numbers: dict[Hashable, int] = {}
        self.of_piece = [numbers.setdefault(key, len(numbers)) for key in checked(keys)]
        sizes = [0] * len(numbers)
        for group, length in zip(self.of_piece, lengths, strict=True):
            sizes[group] += length
        mean_size = sum(sizes) / len(sizes)
        self.dampings = [K1 * (1 - B + B * size / mean_size) for size in sizes]


class _Shape:
    """What the scores need to know of the pieces, whatever the query."""

    def __init__(self, text: str, pieces: Sequence[Piece]) -> None:
        self.pieces = pieces
        """Sections are told apart by identity, so these go with the labels."""
        lengths = [piece.end - piece.start for piece in pieces]
        stretches = ((p.block.start, (p.start - p.block.start) // CONTEXT_CHARS) for p in pieces)
        self.own = _Groups(range(len(pieces)), lengths)
        self.blocks = _Groups(stretches, lengths)
        self.sections = _Groups((piece.section for piece in pieces), lengths)
        self.labels = _labels(text, pieces)
        self.lead_ins = _lead_ins(text, pieces)


_recent_shapes = Recent[_Shape](50_000, lambda shape: len(shape.pieces))
_recent_words = Recent[Concordance](12_000_000, lambda words: words.size_bytes)


def rank_pieces(
    layout: Layout, pieces: Sequence[Piece], query: Query, reranker: Reranker | None
) -> Relevance:
    if not pieces:
        return Relevance([], 0.0)
    text, key = layout.text, (layout.key, hash(tuple(map(itemgetter(0, 1), pieces))))
    shape = _recent_shapes.get(key, lambda: _Shape(text, pieces))
    pieces = shape.pieces
    places = _places(query, key, pieces, lambda piece: text[piece.start : piece.end])
    headings, labels = list(shape.labels), defaultdict[_Label, list[Term]](list)
    for term, indexes in _places(query, (key, "labels"), headings, shape.labels.__getitem__).items():
        for index in checked(dict.fromkeys(indexes)):
            labels[headings[index]].append(term)
    spread = Counter({term: len(set(indexes)) for term, indexes in places.items()})
    spread.update(term for found in labels.values() for term in found)
    if not (coverage := query.coverage(spread)):
        return Relevance([], 0.0)

    worths = {
        term: query.weights[term] * _idf(count, len(pieces) + len(labels)) for term, count in spread.items()
    }
    named = {label: sum(map(worths.__getitem__, found)) for label, found in checked(labels.items())}
    scores = _score(_alike(query, places), shape, named)
    _follow_lead_ins(pieces, shape.lead_ins, scores)
    floor = FLOOR * max(scores)
    scored = [index for index, score in enumerate(scores) if score and (reranker or score >= floor)]
    relevant = sum(scores[index] >= floor for index in scored)
    ranked = [pieces[index] for index in sorted(scored, key=scores.__getitem__, reverse=True)]
    return Relevance((_rerank(text, ranked, query, reranker) if reranker else ranked)[:relevant], coverage)


def _places(query: Query, key: Hashable, items: Sequence[_T], text_of: Callable[[_T], str]) -> Places:
    places = defaultdict[Term, list[int]](list)
    for start in range(0, len(items), _PIECES_AT_ONCE):
        make = partial(Concordance, map(text_of, items[start : start + _PIECES_AT_ONCE]))
        for term, indexes in query.places(_recent_words.get((key, start), make)).items():
            places[term] += map(start.__add__, indexes) if start else indexes
    return places


def _score(terms: list[_Weighted], shape: _Shape, named: Mapping[_Label, float]) -> list[float]:
    """`named` holds the scores of headings and table headers."""
    pieces = shape.pieces
    own, blocks, sections = (_bm25(terms, groups) for groups in (shape.own, shape.blocks, shape.sections))

    @cache
    def heading_score(section: Section | None) -> float:
        return named.get(section, 0) + heading_score(section.parent) / 3 if section else 0

    unmatched: Counter[Section | None] = Counter()
    scores = [0.0] * len(pieces)
    for index, (_, _, block, section) in enumerate(checked(pieces)):
        label = heading_score(section)
        if block.kind == "table":
            # The other rows are no context for a row, as its header is.
            words = (1 + NEIGHBOUR_WEIGHT + BLOCK_WEIGHT) * own[index]
            label += named.get(block, 0) / 3
        else:
            near = own[index]
            for other in (index - 1, index + 1):
                if 0 <= other < len(pieces) and own[other] > near and pieces[other].block is block:
                    near = own[other]
            words = own[index] + NEIGHBOUR_WEIGHT * near + BLOCK_WEIGHT * blocks[index]
        if not words and not label:
            continue
        # A section lends support, but no more than the piece has earned.
        scores[index] = words + label + min(words + label, SECTION_WEIGHT * sections[index])
        if not words:
            scores[index] *= FADE ** unmatched[section]
            unmatched[section] += 1
    return scores


def _labels(text: str, pieces: Sequence[Piece]) -> dict[_Label, str]:
    """The words of the headings and table headers that stand over the pieces."""
    labels: dict[_Label, str] = {}
    for section in checked(dict.fromkeys(piece.section for piece in pieces)):
        labels |= {above: above.title for above in section.path} if section else {}
    for table in checked(dict.fromkeys(piece.block for piece in pieces if piece.block.kind == "table")):
        labels[table] = text[slice(*table_header(text, table))]
    return labels


def _bm25(terms: list[_Weighted], groups: _Groups) -> list[float]:
    """For each piece, the score of its group as one text."""
    dampings = groups.dampings
    scores = [0.0] * len(dampings)
    for indexes, weight in terms:
        checkpoint()
        counts = Counter(map(groups.of_piece.__getitem__, indexes))
        worth = weight * _idf(len(counts), len(dampings)) * (K1 + 1)
        for group, count in counts.items():
            scores[group] += worth * count / (count + dampings[group])
    return list(map(scores.__getitem__, groups.of_piece))


def _alike(query: Query, places: Places) -> list[_Weighted]:
    """The ways to match a word mostly find the same places, which are then scored once for all."""
    weights: defaultdict[tuple[int, ...], float] = defaultdict(float)
    for term, indexes in places.items():
        weights[tuple(indexes)] += query.weights[term]
    return list(weights.items())


def _idf(holders: int, texts: int) -> float:
    return math.log(1 + (texts - holders + 0.5) / (holders + 0.5))


def _lead_ins(text: str, pieces: Sequence[Piece]) -> list[int]:
    """The example after "Run this:" and the answer under a question need not repeat their words."""
    return [
        index
        for index, (piece, following) in enumerate(checked(pairwise(pieces)))
        if piece.block is not following.block and piece.section is following.section
        if following.block.kind == "code" or text[piece.start : piece.end].rstrip("*_").endswith(_LEADING_ON)
    ]


def _follow_lead_ins(pieces: Sequence[Piece], lead_ins: list[int], scores: list[float]) -> None:
    for lead_in, share in checked([(index, scores[index]) for index in lead_ins if scores[index]]):
        index, block = lead_in + 1, pieces[lead_in + 1].block
        while index < len(pieces) and pieces[index].block is block:
            scores[index] = max(scores[index], share := share * FADE)
            index += 1


def _rerank(text: str, ranked: list[Piece], query: Query, reranker: Reranker) -> list[Piece]:
    """Reciprocal rank fusion, so that the model's order counts as much as BM25's and no more."""
    head = ranked[:RERANKED]
    titles = [piece.section.title if piece.section else "" for piece in head]
    texts = [
        without_link_targets(f"{title}\n{text[p.start : p.end]}")
        for title, p in zip(titles, head, strict=True)
    ]
    scores = reranker.score(query.text, texts)
    by_model = sorted(range(len(head)), key=lambda index: -scores[index])
    fused = {head[index]: 1 / (3 + index) + 1 / (3 + place) for place, index in enumerate(by_model)}
    return sorted(head, key=lambda piece: -fused[piece]) + ranked[RERANKED:]
