"""The passages of one page that answer a query."""

from collections.abc import Callable
from dataclasses import replace

from webstack.digest.allowance import Allowance
from webstack.digest.excerpt import NO_ROOM, Excerpt
from webstack.digest.layout import Layout, Span
from webstack.digest.operations import OperationSearch
from webstack.digest.passages import select_passages
from webstack.digest.pieces import Piece, cut_pieces, cut_pieces_in
from webstack.digest.query import Query
from webstack.digest.relevance import rank_pieces
from webstack.digest.sections import entry_named
from webstack.digest.semantic import Reranker
from webstack.digest.skim import likeliest_spans

_PIECES_OF_AN_ENTRY = 3
_NO_MATCH = "Nothing here matches the query. Try other words, or read the page or a section without a query."
_OPENING = "Nothing here matches the words of the query, so this is how the page opens."
_CUT_OPERATION = (
    "The best operation or schema is larger than the budget, so only some of its lines are shown."
)
SKIMMED = (
    "There was no time to search all of this long page closely, so these passages come from its likeliest "
    "parts. Ask for it alone, or allow more time."
)


class PageSearch:
    """A page searched once for a query, to be cut to any allowance."""

    def __init__(
        self,
        layout: Layout,
        query: str,
        *,
        span: Span | None = None,
        reranker: Reranker | None = None,
        skim: bool = False,
        api_anchors: dict[str, int] | None = None,
    ) -> None:
        """With `skim`, only the likeliest stretches are searched, in a small part of the time."""
        self._layout = layout
        self._span = span = span or Span(0, len(layout.text))
        self.query = Query(query, layout.text, layout.language)
        self.is_skimmed = skim
        self._operations = (
            OperationSearch(layout, span, api_anchors, self.query) if api_anchors and not skim else None
        )
        if self._operations:
            self._ranked = self._first_pieces = self._operations.wholes()
            self.coverage = self._operations.coverage
            return
        if skim:
            pieces = cut_pieces_in(layout, span, likeliest_spans(layout.text, span, self.query))
        else:
            pieces = cut_pieces(layout, span)
        self._first_pieces = pieces[:4]
        self._ranked, self.coverage = rank_pieces(layout, pieces, self.query, reranker)
        if self._ranked and not skim and (named := entry_named(layout, span, query)):
            # Others may mention a term more often than the entry that defines it.
            entry, rest = named
            own = PageSearch(layout, rest, span=entry)
            first = [*own._first_pieces[:1], *(own._ranked or own._first_pieces)[:_PIECES_OF_AN_ENTRY]]
            self._ranked = list(dict.fromkeys([*first, *self._ranked]))

    @property
    def matches(self) -> list[Span]:
        """What an excerpt is made from, best first."""
        return [Span(piece.start, piece.end) for piece in self._ranked or self._first_pieces]

    def excerpt(self, allowance: Allowance, omit: Callable[[str], bool] | None = None) -> Excerpt:
        if not self._ranked:
            return Excerpt("", truncated=True, passages=[], warnings=[_NO_MATCH])
        if self._operations and not self._operations.fits(allowance):
            part = self._select(self._operations.lines(), allowance, omit)
            return replace(part, warnings=part.warnings or [_CUT_OPERATION])
        return self._select(self._ranked, allowance, omit)

    def opening(self, allowance: Allowance, omit: Callable[[str], bool] | None = None) -> Excerpt:
        """The first lines, for a page on which nothing matches."""
        start = self._select(self._first_pieces, allowance, omit)
        return replace(start, warnings=[_OPENING])

    def _select(
        self, pieces: list[Piece], allowance: Allowance, omit: Callable[[str], bool] | None
    ) -> Excerpt:
        markdown, passages, warnings = select_passages(self._layout, pieces, self.query, allowance, omit)
        truncated = markdown.strip() != self._layout.text[slice(*self._span)].strip()
        warnings = [SKIMMED] * self.is_skimmed + warnings
        return Excerpt(markdown, truncated, passages=passages, warnings=warnings if markdown else [NO_ROOM])
