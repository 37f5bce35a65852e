"""A page's Markdown as a reader sees it, so that no expectation depends on escapes or line breaks."""

from collections import Counter
from typing import NamedTuple, Self

from markdown_it import MarkdownIt

from webstack_common.words import count_words

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_TEXT = ("text", "code_inline", "fence", "code_block")
_SPACE = ("softbreak", "hardbreak", "inline")


def fold(text: str) -> str:
    return " ".join(text.casefold().split())


class Content(NamedTuple):
    text: str
    """Folded, and without markup."""
    counts: dict[str, int]

    @classmethod
    def of(cls, markdown: str) -> Self:
        tokens = [token for block in _PARSER.parse(markdown) for token in (block, *(block.children or ()))]
        text = "".join(
            token.content if token.type in _TEXT else " " for token in tokens if token.type in _TEXT + _SPACE
        )
        types = Counter(token.type for token in tokens)
        counts = {
            "words": count_words(text),
            "headings": types["heading_open"],
            "code_blocks": types["fence"],
            "tables": types["table_open"],
            "links": types["link_open"],
        }
        return cls(fold(text), counts)
