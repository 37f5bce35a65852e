"""Pages and failures as text, for clients that pass nothing else on to their model."""

import html
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from anyio import to_thread

from webstack.faces.advice import Terms, fit
from webstack.models.source import Source
from webstack_common.failures import Failure
from webstack_common.wire import Acceptance

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

HTML_IS_REBUILT = "The HTML is rebuilt from the Markdown, and is not the site's own markup."

TERMS = {"timeout": "timeout", "limit": "limit"}
"""The options that advice may name, in a dialect that has no terms of its own."""
_SHORTFALLS = {
    Acceptance.THIN: "This page is thin: little text was found, and more may be missing.",
    Acceptance.PARTIAL: "This page is partial: some of it could not be read.",
}
_LINE_BREAK = "<br>"  # The only tag in our Markdown. It parts the lines of a table's cell.
_ENDINGS = {"th_close": "\t", "td_close": "\t", "tr_close": "\n", "table_close": "\n"} | dict.fromkeys(
    ("paragraph_close", "heading_close"), "\n\n"
)


def explain(failure: Failure, terms: Terms = TERMS) -> str:
    return f"{failure.reason}: {fit(failure.message, terms)}"


def caveats(source: Source, terms: Terms | None = None) -> list[str]:
    """Every way in which the text falls short of the live, whole page."""
    notes = [_SHORTFALLS[source.acceptance]] if source.acceptance in _SHORTFALLS else []
    if source.next_cursor:
        notes.append(
            f"This is cut to the first {len(source.markdown):,} of {source.total_chars:,} characters."
        )
    return notes + [fit(warning, terms or {}) for warning in source.warnings]


def with_caveats(source: Source, markdown: str | None = None, terms: Terms | None = None) -> str:
    """They go first, where no client's trimming takes them off."""
    notice = f"[Web Stack: {' '.join(notes)}]\n\n" if (notes := caveats(source, terms)) else ""
    return notice + (source.markdown if markdown is None else markdown)


async def in_format(markdown: str, name: str) -> str:
    """`name` is `markdown`, `html` or `text`."""
    if name == "markdown":
        return markdown
    return await to_thread.run_sync(
        _as_html if name == "html" else _as_text, markdown, abandon_on_cancel=True
    )


def _as_html(markdown: str) -> str:
    return str(_parser().render(markdown))


def _as_text(markdown: str) -> str:
    return "".join(_words(_parser().parse(markdown))).strip("\n")


def _words(tokens: Sequence["Token"]) -> Iterator[str]:
    for token in tokens:
        if token.children:
            yield from _words(token.children)
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
        elif token.type == "html_inline" and token.content == _LINE_BREAK:
            yield " "
        elif token.type in ("fence", "code_block"):
            yield f"{token.content}\n"
        else:
            yield _ENDINGS.get(token.type, token.content)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def tag_as_text(_: object, tokens: Sequence["Token"], index: int, *__: object) -> str:
        """A Markdown file is passed on as its author wrote it, so it may hold a script."""
        tag = tokens[index].content
        return tag if tag == _LINE_BREAK else html.escape(tag)

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    parser.add_render_rule("html_inline", tag_as_text)
    return parser
