"""What notebooks and messages share: HTML within them, and the document that they come to."""

from webstack_common.failures import Failure, Reason
from webstack_common.wire import ConvertOptions, Document, Snapshot
from webstack_common.words import count_words
from webstack_tier1.documents.limits import within_limit
from webstack_tier1.html import convert_html
from webstack_tier1.html.page import ParsedPage


def html_to_markdown(html: str, url: str) -> str:
    snapshot = Snapshot(url=url, content_type="text/html; charset=utf-8", body=html.encode(errors="replace"))
    document = convert_html(ParsedPage.of(snapshot), ConvertOptions(whole_page=True))
    return (
        f"*[This part was not read: {document.message}]*"
        if isinstance(document, Failure)
        else document.markdown
    )


def written(
    markdown: str,
    *,
    title: str | None,
    author: str | None = None,
    published: str | None = None,
    warnings: list[str] | None = None,
) -> Document | Failure:
    markdown, cuts = within_limit(markdown.encode(errors="replace").decode())
    if not markdown:  # Not `empty_body`, which would send the file on to a browser.
        return Failure(Reason.PARSE_FAILED, "The document has no text. Use another source.")
    return Document(
        markdown=markdown,
        kind="text",
        title=title and title.encode(errors="replace").decode(),
        author=author,
        published=published,
        word_count=count_words(markdown),
        cut=bool(cuts),
        warnings=cuts + (warnings or []),
    )
