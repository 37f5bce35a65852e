"""An HTML page to a document: its main content as Markdown, its metadata and its links."""

import re
from dataclasses import asdict, replace
from html import escape

from turbohtml import Element

from webstack_common.failures import Failure, Reason
from webstack_common.wire import ConvertOptions, Document, Snapshot
from webstack_common.words import count_words
from webstack_tier1.html.content import keep_main_content
from webstack_tier1.html.links import find_feeds, find_links
from webstack_tier1.html.markdown import to_markdown
from webstack_tier1.html.page import Page
from webstack_tier1.html.parse import decode, is_too_deep, parse
from webstack_tier1.html.recover import find_embedded, may_lack_content
from webstack_tier1.html.selectors import apply_selectors

_LINK_TARGET = re.compile(r"\]\([^\s\]]+\)")


def convert_html(snapshot: Snapshot, options: ConvertOptions) -> Document | Failure:
    html = decode(snapshot)
    tree = parse(html)
    if is_too_deep(tree):
        return Failure(Reason.TOO_LARGE, "The page is nested too deeply to convert. Use another source.")
    page = Page(tree, snapshot.url)
    links, feeds = find_links(page.tree, page.resolver), find_feeds(page.tree, page.resolver)
    page.keep_visible(rendered=snapshot.rendered)
    if failure := apply_selectors(page.tree, page.body, options):
        return failure
    page.simplify()
    if not (options.selector or options.whole_page):
        keep_main_content(page.body, page.hints())
    body = page.body
    if not (snapshot.rendered or options.selector) and may_lack_content(body):
        body = _recover(Page(parse(html), snapshot.url), body.text, options) or body
    markdown, anchors = to_markdown(body, page.resolver, link_targets=options.link_targets)
    return Document(
        markdown=markdown,
        word_count=count_words(_LINK_TARGET.sub("", markdown)),
        links=links,
        feeds=feeds,
        anchors=anchors,
        **asdict(page.metadata),
    )


def _recover(shell: Page, shown: str, options: ConvertOptions) -> Element | None:
    if not (embedded := find_embedded(shell, shown)):
        return None
    title = shell.metadata.title
    headline = f"<h1>{escape(title)}</h1>" if title and "<h1" not in embedded.html else ""
    page = Page(parse(headline + embedded.html), shell.resolver.page)
    page.keep_visible(rendered=False)
    apply_selectors(page.tree, page.body, options)
    page.simplify()
    if embedded.is_page and not options.whole_page:
        keep_main_content(page.body, replace(shell.hints(), densest=page.body.main_content()))
    return page.body
