"""An HTML page to a document: its main content as Markdown, its metadata and its links."""

from dataclasses import asdict
from html import escape

from turbohtml import Element

from webstack_common.failures import Failure, Reason
from webstack_common.markdown import without_link_targets
from webstack_common.wire import ConvertOptions, Document
from webstack_common.words import count_words
from webstack_tier1.html.content import keep_main_content
from webstack_tier1.html.copies import drop_copies
from webstack_tier1.html.doubts import find_style_doubt, sign_in_tree
from webstack_tier1.html.links import find_feeds, find_links
from webstack_tier1.html.markdown import to_markdown
from webstack_tier1.html.page import ParsedPage, body_of, simplify
from webstack_tier1.html.paging import find_next_page, has_scripted_pager
from webstack_tier1.html.parse import is_too_deep
from webstack_tier1.html.recover import find_embedded, may_lack_content
from webstack_tier1.html.selectors import apply_selectors
from webstack_tier1.html.table_notes import find_tables, mark_tables, note_left_out, place_notes


def convert_html(page: ParsedPage, options: ConvertOptions) -> Document | Failure:
    if is_too_deep(page.tree):
        return Failure(Reason.TOO_LARGE, "The page is nested too deeply to convert. Use another source.")
    draft = page.draft()
    body = body_of(draft)
    if failure := apply_selectors(draft, body, options):
        return failure
    simplify(body, page)
    tables = find_tables(body)
    warnings = [] if options.selector or options.whole_page else keep_main_content(body, page.hints)
    other_tables = note_left_out(tables, body)
    if not (page.rendered or options.selector) and may_lack_content(body):
        body, warnings = _recover(page, body.text, options) or (body, warnings)
    notes = mark_tables(body)
    drop_copies(body)
    sign = sign_in_tree(page, body)
    markdown, places = to_markdown(body, page.resolver, page.cascade, link_targets=options.link_targets)
    table_notes = place_notes(notes, places)
    links = find_links(page.tree, page.resolver)
    if next_page := find_next_page(page.tree, page.resolver, links, page.index):
        warnings = [f"This is one page of several. It goes on at {next_page}", *warnings]
    elif has_scripted_pager(page.visible, page.index):
        warnings = ["This is one page of several. Only a click in a browser opens the others.", *warnings]
    return Document(
        markdown=markdown,
        word_count=count_words(without_link_targets(markdown)),
        links=links,
        next_page=next_page,
        feeds=find_feeds(page.tree, page.resolver),
        anchors=places.anchors,
        anchor_ends=places.anchor_ends,
        entries=places.entries,
        table_notes=table_notes,
        other_tables=other_tables,
        style_doubt=find_style_doubt(page, markdown, sign),
        warnings=warnings,
        **asdict(page.metadata),
    )


def _recover(shell: ParsedPage, shown: str, options: ConvertOptions) -> tuple[Element, list[str]] | None:
    if not (embedded := find_embedded(shell, shown)):
        return None
    title = shell.metadata.title
    headline = f"<h1>{escape(title)}</h1>" if title and "<h1" not in embedded.html else ""
    page = ParsedPage(headline + embedded.html, shell.url)
    draft = page.draft()
    body = body_of(draft)
    apply_selectors(draft, body, options)
    simplify(body, page)
    if embedded.is_page and not options.whole_page:
        return body, keep_main_content(body, shell.hints)
    return body, []
