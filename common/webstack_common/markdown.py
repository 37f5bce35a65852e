"""Finding the links, images and code in Markdown, and fencing code."""

import re

OPENING_FENCE = r"[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ ]++)?(?:`{3,}+(?![^\n`]*+`)|~{3,}+)"
"""A pattern for the start of a line, which may be in a quotation or a list."""

LINK_URL = r"(?:[^()\s\\]++|\\\S?|\([^()\s]*+\))*+"
"""A pattern for a link's address, unless that stands in angle brackets."""

_FENCE_LINE = re.compile(rf"^({OPENING_FENCE}).*+", re.M)
_TARGET = rf"""\((?P<url><[^<>\n]*+>|{LINK_URL})(?:[ ]"[^"\n]*+")?\)"""
_LINK_END = re.compile(rf"\]{_TARGET}")
_IMAGE = re.compile(rf"!(?<!\\!)\[(?:[^\[\]\\]|\\.)*+\]{_TARGET}")

LINK = re.compile(rf"(?<!\\)!?\[(?P<text>(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+)\]{_TARGET}")
"""A link or an image. Its pattern may be part of a verbose one."""


def without_link_targets(markdown: str) -> str:
    """Each link and image keeps its text, in brackets."""
    return _LINK_END.sub("]", markdown)


def without_links(markdown: str) -> str:
    """Each link and image, even one in a link, leaves its text. Other brackets stay, as in `read [-r]`."""
    return LINK.sub(r"\1", LINK.sub(r"\1", markdown)) if "](" in markdown else markdown


def without_images(markdown: str) -> str:
    return _IMAGE.sub("", markdown)


def without_code_blocks(markdown: str) -> str:
    if "```" not in markdown and "~~~" not in markdown:
        return markdown
    parts, end = [], 0
    while opening := _FENCE_LINE.search(markdown, end):
        parts.append(markdown[end : opening.start()])
        end = end_of_code(markdown, opening[1], opening.end())
    return "".join([*parts, markdown[end:]])


def end_of_code(markdown: str, opening: str, start: int) -> int:
    """Where the block that an `OPENING_FENCE` began ends. A fence indented further belongs to the code."""
    indent = len(opening.rstrip("`~"))
    fence = rf"^[ \t>]{{0,{indent + 3}}}+{opening[-1]}{{{len(opening) - indent},}}+[ \t\r]*+$"
    closing = re.compile(fence, re.M).search(markdown, start)
    return closing.end() if closing else len(markdown)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join((fence + re.sub(r"[^\w+#-]", "", language), code.removesuffix("\n"), fence))
