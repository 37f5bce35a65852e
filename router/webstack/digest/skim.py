"""The stretches of a long page that are likeliest to answer a query, found by plain substring search."""

import heapq
import math
from collections import Counter

from webstack.digest.interrupt import checked
from webstack.digest.layout import Span
from webstack.digest.query import Query
from webstack.digest.sentences import SENTENCE_BREAK

_STRETCH_CHARS = 2000
_STRETCHES = 12
_MARGIN_CHARS = 600


def likeliest_spans(text: str, span: Span, query: Query) -> list[Span]:
    """In page order, and none touches another."""
    needles = query.needles()
    starts = range(span.start, span.end, _STRETCH_CHARS)
    held: dict[int, list[str]] = {}
    for start in checked(starts):
        # They overlap, so that words which stand together are seen together.
        stretch = text[start : min(span.end, start + _STRETCH_CHARS + _MARGIN_CHARS // 3)].lower()
        if found := [needle for needle in needles if needle in stretch]:
            held[start] = found
    spread = Counter(needle for found in held.values() for needle in found)
    rarity = {needle: math.log(1 + len(starts) / holders) for needle, holders in spread.items()}
    best = heapq.nlargest(_STRETCHES, held, key=lambda start: sum(map(rarity.__getitem__, held[start])))

    spans: list[Span] = []
    for start in sorted(best):
        first = (
            span.start if start - _MARGIN_CHARS <= span.start else _next_break(text, start - _MARGIN_CHARS)
        )
        last = min(span.end, _next_break(text, start + _STRETCH_CHARS + _MARGIN_CHARS // 3))
        if spans and first <= spans[-1].end:
            first = spans.pop().start
        spans.append(Span(first, last))
    return spans


def _next_break(text: str, at: int) -> int:
    """The start of a line, or else of a sentence."""
    if line := text.find("\n", at, at + _MARGIN_CHARS) + 1:
        return line
    sentence = SENTENCE_BREAK.search(text, at, at + _MARGIN_CHARS)
    return sentence.end() if sentence else at
