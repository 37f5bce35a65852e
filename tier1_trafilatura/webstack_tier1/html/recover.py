"""Content that the HTML carries for its scripts, or for visitors without them, and does not show."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from turbohtml import Element

from webstack_common.words import count_words
from webstack_tier1.html.dom import plain
from webstack_tier1.html.jsonld import fields_of, load_json
from webstack_tier1.html.page import ParsedPage
from webstack_tier1.html.parse import parse

_MIN_WORDS = 40
_MAX_SHOWN_WORDS = 150

_BODY_KEY = re.compile(
    r"(?:article|post|page|story|full|raw|rich|rendered)?_?(?:body|content|html|markdown|text)_?(?:html|text|raw)?"
    r"|rendered",
    re.I,
)
_PAID_KEY = re.compile(
    r"paywall|premium|locked|(?<![a-z])(?:is_?)?paid|gated|(?:subscriber|member)s?_?only", re.I
)
_ARTICLE_BODY = re.compile("articleBody")
_MARKUP = re.compile(r"</(?:p|div|h[1-6]|li)>|<br\b", re.I)
_MARKDOWN = re.compile(r"^(?:#{1,6} |```)|\]\(", re.M)
_SNIPPET_CHARS = 200
_NOTICE_WORDS = 150


class EmbeddedHtml(NamedTuple):
    html: str
    is_page: bool
    """It has menus and footers of its own, where a body from data has none."""


def may_lack_content(body: Element) -> bool:
    return len(body.text.split(maxsplit=_MAX_SHOWN_WORDS)) <= _MAX_SHOWN_WORDS


def find_embedded(page: ParsedPage, shown: str) -> EmbeddedHtml | None:
    """The page's content, if it holds clearly more than the text `shown`."""
    state = [load_json(script.text) for script in page.tree.select("script#__NEXT_DATA__")]
    state = [each.get("props") for each in state if isinstance(each, dict)]
    if page.payment.is_asked or any(map(_is_paid, fields_of(state))):
        return None
    least = max(_MIN_WORDS, 2 * count_words(shown))
    for embedded in (
        EmbeddedHtml(_from_noscript(page), is_page=True),
        EmbeddedHtml(_from_data(state, _BODY_KEY), is_page=False),
        EmbeddedHtml(_from_data(page.items, _ARTICLE_BODY), is_page=False),
    ):
        text = parse(embedded.html).to_text()
        if count_words(text) >= least:
            return None if _is_teased(text, shown) else embedded
    return None


def _is_paid(field: tuple[str, Any]) -> bool:
    key, value = field
    if key == "isAccessibleForFree":
        return value is False
    if key == "visibility":  # Ghost's word for it.
        return value in ("paid", "members")
    return value is True and bool(_PAID_KEY.search(key))


def _is_teased(text: str, shown: str) -> bool:
    """A page that shows the opening and holds back the rest does so on purpose."""
    return re.sub(r"\W", "", text)[:100] in re.sub(r"\W", "", shown)


def _from_noscript(page: ParsedPage) -> str:
    parts = page.tree.select("body noscript:not(noscript *)")
    return "".join(part.inner_html for part in parts if not _is_notice(plain(part)))


def _is_notice(text: str) -> bool:
    """In every language, the request to turn scripts on names JavaScript."""
    return "javascript" in text.lower() and count_words(text) < _NOTICE_WORDS


def _from_data(data: Any, body_key: re.Pattern[str]) -> str:
    """The one body in the data. Among several of a size, none is known to be the page's."""
    bodies = {_as_html(value) for key, value in fields_of(data) if body_key.fullmatch(key)}
    longest = max(bodies, key=len, default="")
    others = [body for body in bodies - {longest} if len(body) > _SNIPPET_CHARS]
    rivals = sum(len(body) for body in others if body[:100] not in longest)
    return longest if len(longest) > rivals else ""


def _as_html(value: Any) -> str:
    if isinstance(value, list):
        return "".join(_rich_block(block) for block in value if isinstance(block, dict))
    if not isinstance(value, str) or "_jsx" in value:  # Compiled MDX is a program.
        return ""
    if _MARKUP.search(value) and not _MARKDOWN.search(value):
        return value
    if _MARKDOWN.search(value):
        from markdown_it import MarkdownIt

        return str(MarkdownIt("commonmark").enable("table").render(value))
    return "".join(f"<p>{html.escape(html.unescape(line))}</p>" for line in value.splitlines())


def _rich_block(block: dict[str, Any]) -> str:
    """A paragraph or a heading in a content system's own format: Portable Text, Contentful or Slate."""
    kind = str(block.get("style") or block.get("nodeType") or block.get("type"))
    heading = re.fullmatch(r"h(?:eading-)?([1-6])", kind)
    tag = f"h{heading[1]}" if heading else "p"
    text = "".join(_rich_text(block))
    return text if _MARKUP.search(text) else f"<{tag}>{html.escape(text)}</{tag}>" if text else ""


def _rich_text(block: dict[str, Any]) -> Iterator[str]:
    pending: list[Any] = [block]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            text = node.get("text") or node.get("value")
            inner = node.get("children") or node.get("content")
            if isinstance(text, str):
                yield text
            elif isinstance(inner, list):
                pending += [{"text": " " * ("item" in str(node.get("nodeType")))}, *reversed(inner)]
