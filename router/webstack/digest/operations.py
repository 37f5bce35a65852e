"""The operation of an API's manual that a query asks for."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webstack.digest.allowance import Allowance
from webstack.digest.api_anchors import METHOD, ROUTE
from webstack.digest.interrupt import checked
from webstack.digest.layout import Layout, MarkdownBlock, Section, Span
from webstack.digest.passages import GAP
from webstack.digest.pieces import Piece
from webstack.digest.query import Query, Term
from webstack_common.api_files import OPERATION, SCHEMA

_ROUTE_IN_QUERY = re.compile(rf"(?:\b({METHOD})\s+|(?<!\S))`?(?:https?://[^/\s]+)?(/[^\s?`]*)", re.I)
_IDENTIFIER = re.compile(r"[\w./:-]*\w")
_LOOKS_CODED = re.compile(r"[a-z][A-Z]|\w[_./:-]\w")
_OPERATION_ID = re.compile(r"\s*(?:\*\*Deprecated\.\*\* )?Operation `([^`\n]*)`.*")
_LISTS = re.compile(r"^(?:Parameters:|Body\b|Form\b|Responses:|- )", re.M)
_LINE = re.compile(r"^.*\S", re.M)

K1, B = 0.8, 0.6
_LEAST_HOLDERS = 3
# Of the summary, the names, the description and the lists.
# What an operation is called says what it does. Its fields are mostly those of its neighbours too.
_WEIGHTS = (1.0, 0.6, 0.5, 0.15)
_SCHEMA_WEIGHT = 0.8
_RUNNER_UP_SHARE = 0.85
_MAX_OPERATIONS = 3


class _Unit(NamedTuple):
    """A heading and the text up to the next."""

    section: Section
    end: int
    is_operation: bool
    is_schema: bool

    @property
    def is_whole(self) -> bool:
        return self.is_operation or self.is_schema

    @property
    def weight(self) -> float:
        return _SCHEMA_WEIGHT if self.is_schema else 1


class OperationSearch:
    """Ranks whole operations, since a parameter is of no use without its method and its path."""

    def __init__(self, layout: Layout, span: Span, anchors: dict[str, int], query: Query) -> None:
        self._text, self._query = layout.text, query
        routes = {at for anchor, at in anchors.items() if ROUTE.fullmatch(anchor)}
        schemas = {at for anchor, at in anchors.items() if anchor.startswith(SCHEMA)}
        sections = [each for each in layout.sections if span.start <= each.start < span.end]
        ends = [*(each.start for each in sections[1:]), span.end]
        units = [
            _Unit(each, end, each.start in routes, each.start in schemas)
            for each, end in zip(sections, ends, strict=False)
            if end - each.end > len("\n\n") or each.start in routes
        ]
        named = set(_named_in(query.text, anchors))
        self.coverage = 1.0
        best = [unit for unit in units if unit.section.start in named] or self._ranked(units)
        # Within one operation, or in the API's own prose, passages do better.
        self._best = best if len(units) > 1 and best and best[0].is_whole else []

    def __bool__(self) -> bool:
        return bool(self._best)

    def fits(self, allowance: Allowance) -> bool:
        """Whether the best has room."""
        best = self._best[0]
        headings = (self._text[each.start : each.end] for each in best.section.path)
        return allowance.fits(GAP.join([*headings, self._text[best.section.end : best.end]]))

    def wholes(self) -> list[Piece]:
        """Best first."""
        return [self._piece(unit, unit.section.start, unit.end) for unit in self._best]

    def lines(self) -> list[Piece]:
        """Of the best: those that match, and then the others from the outside in."""
        best = self._best[0]
        lines = list(_LINE.finditer(self._text, best.section.start, best.end))
        named, *others = self._query.count_each([line[0] for line in lines])
        urgent = [True, *(bool((each.keys() - named.keys()) & self._query.keywords) for each in others)]
        indents = [len(line[0]) - len(line[0].lstrip()) for line in lines]
        order = sorted(range(len(lines)), key=lambda at: (not urgent[at], indents[at]))
        return [self._piece(best, *lines[at].span()) for at in order]

    def _piece(self, unit: _Unit, start: int, end: int) -> Piece:
        """Like a heading, it is taken whole or not at all."""
        end = start + len(self._text[start:end].rstrip())
        return Piece(start, end, MarkdownBlock(start, end, "heading"), unit.section)

    def _ranked(self, units: list[_Unit]) -> list[_Unit]:
        query = self._query
        # A field's name: best where it has a line of its own, as in a request.
        for name in filter(_LOOKS_CODED.search, _IDENTIFIER.findall(query.text)):
            units = self._holding(units, f"- `{name}`") or self._holding(units, f"`{name}`") or units
        texts = [self._texts(unit) for unit in checked(units)]
        summaries = query.count_each([each[0] for each in texts])
        if called := [at for at, counts in enumerate(summaries) if self._is_called(texts[at][0], counts)]:
            return [units[at] for at in called[:_MAX_OPERATIONS]]
        others = (query.count_each([each[at] for each in texts]) for at in range(1, len(_WEIGHTS)))
        counts = list(map(list, zip(summaries, *others, strict=True)))
        scores = list(_bm25f(query, texts, counts))
        self.coverage = query.coverage(Counter({term for each in counts for field in each for term in field}))
        scores = [score * unit.weight for score, unit in zip(scores, units, strict=True)]
        order = sorted(range(len(units)), key=scores.__getitem__, reverse=True)[:_MAX_OPERATIONS]
        return [
            units[at] for at in order if self.coverage and scores[at] >= _RUNNER_UP_SHARE * scores[order[0]]
        ]

    def _holding(self, units: list[_Unit], text: str) -> list[_Unit]:
        return [unit for unit in units if self._text.find(text, unit.section.end, unit.end) > 0]

    def _is_called(self, summary: str, counts: Counter[Term]) -> bool:
        """The summary says what the query says, and no more."""
        keywords = self._query.keywords
        return (
            bool(keywords) and keywords <= counts.keys() and len(Query(summary, "").keywords) <= len(keywords)
        )

    def _texts(self, unit: _Unit) -> tuple[str, str, str, str]:
        """Its summary, its names, its description and its lists."""
        heading = self._text[unit.section.start : unit.section.end].lstrip("# ")
        body = self._text[unit.section.end : unit.end]
        route, _, summary = heading.partition(" — ") if unit.is_operation else ("", "", heading)
        summary, _, more = summary.partition(". ")
        if facts := _OPERATION_ID.match(body):
            route, body = f"{route} {facts[1]}", body[facts.end() :]
        lists = _LISTS.search(body) if unit.is_whole else None
        at = lists.start() if lists else len(body)
        return summary, route, f"{more} {body[:at]}", body[at:]


def _bm25f(
    query: Query, texts: Sequence[Sequence[str]], counts: list[list[Counter[Term]]]
) -> Iterator[float]:
    """A word counts once, however many of an operation's texts have it, so more of the query wins."""
    mean_sizes = [sum(map(len, field)) / len(field) or 1 for field in zip(*texts, strict=True)]
    holders = Counter[Term]()
    for *above, _ in counts:  # The lists repeat the same schemas, which would make their words seem common.
        holders.update({term for field in above for term in field})
    for own_texts, own_counts in zip(texts, counts, strict=True):
        mass = defaultdict[Term, float](float)
        for text, found, weight, mean_size in zip(own_texts, own_counts, _WEIGHTS, mean_sizes, strict=True):
            for term, count in found.items():
                mass[term] += weight * math.sqrt(count) / (1 - B + B * len(text) / mean_size)
        rarities = {term: math.log(1 + len(texts) / (holders[term] + _LEAST_HOLDERS)) for term in mass}
        yield sum(query.weights[term] * rarities[term] * each / (each + K1) for term, each in mass.items())


def _named_in(query: str, anchors: dict[str, int]) -> Iterator[int]:
    """By an id or a schema's name, or by a path, which may have values in it and the server before it."""
    for word in _IDENTIFIER.findall(query):
        if word == query.strip() or _LOOKS_CODED.search(word):
            yield from (anchors[kind + word] for kind in (OPERATION, SCHEMA) if kind + word in anchors)
    if not (asked := _ROUTE_IN_QUERY.search(query)):
        return
    steps, fits = asked[2].strip("/.,").split("/"), {}
    for anchor, at in anchors.items():
        method, _, path = anchor.partition("/")
        own = path.strip("/").split("/")
        if ROUTE.fullmatch(anchor) and method == (asked[1] or method).upper() and len(own) <= len(steps):
            pairs = list(zip(own, steps[-len(own) :], strict=True))
            if all(one == other or "{" in one for one, other in pairs) and any(
                one == other for one, other in pairs
            ):
                fits[at] = (sum(one == other for one, other in pairs), len(own))
    closest = max(fits.values(), default=None)
    yield from (at for at, fit in fits.items() if fit == closest)
