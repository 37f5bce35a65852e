"""An RTF file's headers, footers and comments, which anydoc passes over."""

import re
from collections.abc import Iterator

from webstack_tier1.documents.office.amendments import Amendments, Convert, comment, without_page_numbers

_GROUP = re.compile(rb"\{\s*(?:\\\*\s*)?\\((?:header|footer)[lrf]?|annotation|atnauthor|fonttbl)(?![a-z]) ?")
_BRACE = re.compile(rb"\\bin(\d{1,10}) |\\[\\{}]|[{}]")
_CODE_PAGE = re.compile(rb"\\(?:ansicpg|deff)\d{1,5}")
_LAYOUT = re.compile(
    rb"(\\\\)|\\(?:(par|line|tab|(?:nest)?(?:cell|row))|b|i|s|ls|itap|intbl|outlinelevel)\d*\b ?"
)
_ASKED_FOR_BY = {b"f": rb"\titlepg", b"l": rb"\facingp"}
"""The margins of first and of left pages."""
_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")
_SEAM = "\ufdd6"
_WRITTEN_SEAM = rb"\pard\plain\par{\uc0\u-554 }\par "


def with_asides(body: bytes, amendments: Amendments, convert: Convert) -> bytes:
    """Comments take their places in the text, and margins go to `amendments`."""
    groups = list(_groups(body))
    fonts = next((body[start:end] for kind, start, end, _ in groups if kind == b"fonttbl"), b"")
    unused = {letter for letter, word in _ASKED_FOR_BY.items() if word not in body}
    groups = [each for each in groups if each[0] != b"fonttbl" and each[0][-1:] not in unused]
    if not groups:
        return body
    # anydoc knows the encodings, so it reads them all as a document of their own, a paragraph for each.
    lines = (_LAYOUT.sub(lambda word: word[1] or (b" " if word[2] else b"{}"), each[3]) for each in groups)
    head = rb"{\rtf1\ansi%b%b" % (b"".join(_CODE_PAGE.findall(body, 0, 500)), fonts)
    markdown = convert(head + b"".join(b"{%b}%b" % (line, _WRITTEN_SEAM) for line in lines) + b"}")
    texts = (" ".join(_ESCAPE.sub("", text).split()) for text in markdown.split(_SEAM))

    pieces, at, author = [], 0, ""
    for (kind, start, end, _), text in zip(groups, texts, strict=False):
        if kind == b"atnauthor":
            author = text
        elif kind == b"annotation":
            pieces += [body[at:start], written(comment(author, text))]
            at, author = end, ""
        else:
            margin = amendments.headers if kind.startswith(b"header") else amendments.footers
            margin += without_page_numbers([text])
    return b"".join([*pieces, body[at:]])


def written(text: str) -> bytes:
    units = memoryview(text.encode("utf-16-le", "surrogatepass")).cast("h")
    return rb"{\uc0%b}" % b"".join(rb"\u%d " % unit for unit in units)


def _groups(body: bytes) -> Iterator[tuple[bytes, int, int, bytes]]:
    """The kind of each, its start and end, and what it holds."""
    at = 0
    while group := _GROUP.search(body, at):
        at, depth = group.end(), 1
        while depth:
            if not (mark := _BRACE.search(body, at)):
                return
            at, depth = mark.end() + int(mark[1] or 0), depth + (mark[0] == b"{") - (mark[0] == b"}")
        yield group[1], group.start(), at, body[group.end() : at - 1]
