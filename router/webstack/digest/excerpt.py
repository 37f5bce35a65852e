"""What a caller gets of a page: all of it, a section, one part, or the passages that answer a query."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from webstack.digest.allowance import Allowance
from webstack.digest.layout import Layout, Span
from webstack.digest.paging import end_of_part, read_cursor, write_cursor, write_page_cursor
from webstack.digest.pieces import table_header
from webstack.digest.sections import find_section, list_headings
from webstack.digest.semantic import Reranker
from webstack.models.source import Heading, Passage
from webstack_common.failures import Failure
from webstack_common.wire import Document

if TYPE_CHECKING:
    from webstack.digest.page_search import PageSearch

_NO_SECTION = "The page has no section by the URL's fragment, so the whole page is used."
_NO_SUCH_PAGE = "The document has no page by the URL's fragment, so its first is used."
_NO_TEXT = "This part of the document has no text."
NO_ROOM = "The budget leaves no room for this page. Raise it, or ask for fewer pages."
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
    page = PageText(document, fragment)
    if query := query and query.strip():
        return page.passages(page.search(query, reranker), allowance, cursor)
    return page.part(allowance, cursor)


def outline(document: Document) -> list[Heading]:
    return list_headings(document, Layout(document), Span(0, len(document.markdown)))


class PageText:
    """A page, or the section that a fragment names. Each step can be given a time of its own."""

    def __init__(self, document: Document, fragment: str | None = None) -> None:
        self.document = document
        self._fragment = fragment
        self._laid_out: tuple[Layout, Span] | None = None
        self._is_lost = False

    def lay_out(self) -> tuple[Layout, Span]:
        """The other methods do this when they need it."""
        if not self._laid_out:
            layout = Layout(self.document)
            section = find_section(self.document, layout, self._fragment) if self._fragment else None
            self._is_lost = bool(self._fragment) and section is None
            self._laid_out = layout, section or Span(0, len(layout.text))
        return self._laid_out

    def search(self, query: str, reranker: Reranker | None, *, skim: bool = False) -> "PageSearch":
        from webstack.digest.page_search import PageSearch

        layout, span = self.lay_out()
        api_anchors = self.document.anchors if self.document.kind == "api" else None
        return PageSearch(layout, query, span=span, reranker=reranker, skim=skim, api_anchors=api_anchors)

    def passages(self, search: "PageSearch", allowance: Allowance, cursor: str | None = None) -> Excerpt:
        return self._annotate(search.excerpt(allowance), [_CURSOR_UNUSED] * bool(cursor))

    def part(self, allowance: Allowance, cursor: str | None = None) -> Excerpt | Failure:
        if not cursor:
            return self.first_part(allowance)
        rest = read_cursor(self.document, cursor)
        return rest if isinstance(rest, Failure) else self._part(rest, allowance)

    def first_part(self, allowance: Allowance) -> Excerpt:
        if not (self._fragment or self.document.pages) and allowance.fits(self.document.markdown):
            return Excerpt(self.document.markdown)
        layout, span = self.lay_out()
        header = _header_above(layout, span)
        if header and allowance.fits(row := header + layout.text[slice(*span)]):
            return Excerpt(row)
        return self._annotate(self._part(span, allowance), [])

    def _part(self, span: Span, allowance: Allowance) -> Excerpt:
        layout = self.lay_out()[0]
        end = end_of_part(layout, span, allowance)
        markdown = layout.text[span.start : end]
        if end < span.end:
            cursor = write_cursor(self.document, Span(end, span.end))
            return Excerpt(
                markdown, truncated=True, next_cursor=cursor, warnings=[] if markdown else [NO_ROOM]
            )
        pages = self.document.pages
        # No read gives all of a long scan, so even a single page of one leads on to the next.
        if pages and end == len(layout.text) and pages.last < pages.total:
            is_open = not pages.request.last and (
                bool(pages.request.chars) or not self._fragment or self._is_lost
            )
            if is_open or pages.has_scans:
                return Excerpt(markdown, truncated=is_open, next_cursor=write_page_cursor(pages))
        return Excerpt(markdown, warnings=[] if markdown else [_NO_TEXT])

    def _annotate(self, result: Excerpt, warnings: list[str]) -> Excerpt:
        if self._is_lost or result.next_cursor or result.passages == []:
            result = replace(result, outline=list_headings(self.document, *self.lay_out()))
        lost = _NO_SUCH_PAGE if self.document.pages and self.document.pages.request.last else _NO_SECTION
        return replace(result, warnings=[lost] * self._is_lost + warnings + result.warnings)


def _header_above(layout: Layout, span: Span) -> str:
    """If the span starts at a row of a table."""
    blocks = layout.blocks_in(Span(0, span.start + 1))
    if not blocks or blocks[-1].kind != "table":
        return ""
    header = table_header(layout.text, blocks[-1])
    return f"{layout.text[slice(*header)]}\n" if header.end < span.start else ""
