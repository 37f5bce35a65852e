"""What a caller gets of a page: all of it, a section, one part, or the passages that answer a query."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from webstack.digest.allowance import Allowance
from webstack.digest.layout import Layout, Span
from webstack.digest.paging import end_of_part, read_cursor, write_cursor
from webstack.digest.passages import select_passages
from webstack.digest.pieces import Piece, cut_pieces
from webstack.digest.query import Query
from webstack.digest.relevance import Reranker, rank_pieces
from webstack.digest.sections import find_section, list_headings
from webstack.models.source import Heading, Passage
from webstack_common.failures import Failure
from webstack_common.wire import Document

__all__ = ["Excerpt", "PageSearch", "Reranker", "excerpt", "outline"]

_NO_MATCH = "Nothing here matches the query. Try other words, or read the page or a section without a query."
_OPENING = "Nothing here matches the words of the query, so this is how the page opens."
_NO_SECTION = "The page has no section by the URL's fragment, so the whole page is used."
_NO_TEXT = "This part of the document has no text."
_NO_ROOM = "The budget leaves no room for this page. Raise it, or ask for fewer pages."
_CURSOR_UNUSED = "A query searches the whole page or section, so the cursor was not used."


@dataclass(frozen=True, slots=True)
class Excerpt:
    markdown: str
    truncated: bool = False
    """There is more of the page, or of the section that was asked for."""
    next_cursor: str | None = None
    outline: list[Heading] | None = None
    passages: list[Passage] | None = None
    warnings: list[str] = field(default_factory=list)


def excerpt(
    document: Document,
    allowance: Allowance,
    *,
    query: str | None = None,
    cursor: str | None = None,
    fragment: str | None = None,
    reranker: Reranker | None = None,
) -> Excerpt | Failure:
    text = document.markdown
    query = query and query.strip()
    if not (query or cursor or fragment) and allowance.fits(text):
        return Excerpt(text)

    layout = Layout(document)
    if cursor and not query:
        rest = read_cursor(text, cursor)
        return rest if isinstance(rest, Failure) else _part(layout, rest, allowance)

    section = find_section(document, layout, fragment) if fragment else None
    span = section or Span(0, len(text))
    if query:
        result = PageSearch(layout, query, span=span, reranker=reranker).excerpt(allowance)
    else:
        result = _part(layout, span, allowance)
    is_lost = bool(fragment) and section is None
    if is_lost or result.next_cursor or result.passages == []:
        result = replace(result, outline=list_headings(document, layout, span))
    warnings = [_NO_SECTION] * is_lost + [_CURSOR_UNUSED] * bool(cursor)
    return replace(result, warnings=warnings + result.warnings)


def outline(document: Document) -> list[Heading]:
    return list_headings(document, Layout(document), Span(0, len(document.markdown)))


class PageSearch:
    """A page searched once for a query, to be cut to any allowance."""

    def __init__(
        self,
        layout: Layout,
        query: str,
        *,
        span: Span | None = None,
        reranker: Reranker | None = None,
    ) -> None:
        self._layout = layout
        self._span = span or Span(0, len(layout.text))
        self.query = Query(query, layout.text, layout.language)
        pieces = list(cut_pieces(layout, self._span))
        self._first_pieces = pieces[:4]
        self._ranked, self.coverage = rank_pieces(layout, pieces, self.query, reranker)

    def excerpt(self, allowance: Allowance, omit: Callable[[str], bool] | None = None) -> Excerpt:
        if not self._ranked:
            return Excerpt("", truncated=True, passages=[], warnings=[_NO_MATCH])
        return self._select(self._ranked, allowance, omit)

    def opening(self, allowance: Allowance, omit: Callable[[str], bool]) -> Excerpt:
        """The first lines, for a page on which nothing matches."""
        start = self._select(self._first_pieces, allowance, omit)
        return replace(start, warnings=[_OPENING])

    def _select(
        self, pieces: list[Piece], allowance: Allowance, omit: Callable[[str], bool] | None
    ) -> Excerpt:
        markdown, passages, warnings = select_passages(self._layout, pieces, self.query, allowance, omit)
        truncated = markdown.strip() != self._layout.text[slice(*self._span)].strip()
        return Excerpt(markdown, truncated, passages=passages, warnings=warnings if markdown else [_NO_ROOM])


def _part(layout: Layout, span: Span, allowance: Allowance) -> Excerpt:
    end = end_of_part(layout, span, allowance)
    markdown = layout.text[span.start : end]
    if end == span.end:
        return Excerpt(markdown, warnings=[] if markdown else [_NO_TEXT])
    cursor = write_cursor(layout.text, Span(end, span.end))
    return Excerpt(markdown, truncated=True, next_cursor=cursor, warnings=[] if markdown else [_NO_ROOM])
