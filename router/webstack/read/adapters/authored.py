"""Markdown that someone else wrote, made fit to stand in our document. Code is never touched."""

import re
from contextlib import suppress

import ada_url

from webstack_common.markdown import LINK, LINK_URL
from webstack_common.wire import Link

_CODE = r"""
    (?P<code>
        ^(?P<indent>[ \t>]*+)(?P<bullet>(?:[-*+]|\d{1,9}[.)])[ ]++)?
        (?P<fence>(?P<mark>[`~])(?P=mark){2,}+)[^`\n]*+$
        .*?(?:^[ \t>]*+(?P=fence)(?P=mark)*+[ \t]*+$|(?P<unclosed>\Z))
      | (?<![`\\])(?P<ticks>`++)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)
      | (?<=\n\n)(?:(?:[ ]{4}|\t)[^\n]*+\n?)++
    )"""
_FLAGS = re.M | re.S | re.X
_TO_TIDY = re.compile(
    rf"""{_CODE}
    | (?P<comment><!--(?:(?!<!--|-->).)*+-->)
    | (?<=\]\()(?P<inline>(?!<){LINK_URL})
    | (?P<opening>^[ ]{{0,3}}\[(?!\^)[^\]\n]{{1,200}}\]:[ ]++(?=[^\s<]++(?:[ ]++["'(]|[ ]*+$))
        | [ ](?:href|src)="
      )(?P<other>[^\s"]++)
    """,
    _FLAGS,
)
_LINKS = re.compile(f"{_CODE}|{LINK.pattern}", _FLAGS)
_EVERY_LINK = re.compile(
    rf"""{_CODE}|{LINK.pattern}
    | ^[ ]{{0,3}}\[(?!\^)(?P<label>[^\]\n]{{1,200}})\]:[ ]++<?(?P<defined>[^\s<>]++)
    | (?:<|<a[ ]href=")(?P<bare>https?://[^\s<>"]++)
    """,
    _FLAGS,
)
_ABSOLUTE = re.compile(r"[a-zA-Z][\w+.-]*:|#")


def authored(markdown: str | None, base_url: str, root_url: str = "") -> str:
    """Links become absolute, hidden comments go, and a fence left open cannot swallow the next post.

    In a repository's file, `/path` starts at `root_url`.
    """

    def tidy(found: re.Match[str]) -> str:
        if found["unclosed"] is not None:
            return f"{found[0]}\n{found['indent']}{' ' * len(found['bullet'] or '')}{found['fence']}"
        if found["comment"]:
            return ""
        url = found["inline"] or found["other"]
        if url and not _ABSOLUTE.match(url):
            rooted = root_url + url if re.match("/(?!/)", url) else url
            with suppress(ValueError):
                return (found["opening"] or "") + ada_url.join_url(base_url, rooted)
        return found[0]

    return _TO_TIDY.sub(tidy, (markdown or "").replace("\r\n", "\n").rstrip()).strip("\n")


def without_targets(markdown: str) -> str:
    def bare(found: re.Match[str]) -> str:
        return found["code"] or _LINKS.sub(bare, found["text"])  # A badge is an image in a link.

    return _LINKS.sub(bare, markdown)


def links_of(markdown: str) -> list[Link]:
    texts: dict[str, str] = {}
    for found in _EVERY_LINK.finditer(markdown):
        url = (found["url"] or found["defined"] or found["bare"] or "").strip("<>")
        if url.startswith(("http://", "https://")) and not found[0].startswith("!"):
            texts.setdefault(url, found["text"] or found["label"] or "")
    return [Link(url=url, text=text) for url, text in texts.items()]
