"""Where a long text is cut, and the cursor that goes on from there."""

import base64
import hashlib
import struct
import zlib

import regex

from webstack.digest.allowance import Allowance
from webstack.digest.interrupt import checked
from webstack.digest.layout import Layout, Span
from webstack.digest.sentences import SENTENCE_BREAK
from webstack_common.failures import Failure, Reason
from webstack_common.wire import Document, PageRange, PageRequest

# The start of the text's SHA-256, then the span that is still to be read.
_CURSOR = struct.Struct(">5sII")
# In a part of a PDF there follow the file's id, and the request that gave the part.
_PAGES = struct.Struct(">8sIII")
_NOT_A_CURSOR = Failure(
    Reason.INVALID_REQUEST, "This is not a cursor. Pass next_cursor exactly as the last part gave it."
)
_BREAKS = (regex.compile(r"\n"), SENTENCE_BREAK, regex.compile(r"\s"), regex.compile(r"\X(?=.)"))


def end_of_part(layout: Layout, span: Span, allowance: Allowance) -> int:
    """Where the part that opens `span` ends. It is empty only if not one character fits."""
    limit = allowance.reach(layout.text, *span)
    # Less text can be more tokens, where the cut parts what was one token.
    while not allowance.fits(layout.text[span.start : (end := _last_break(layout, span, allowance, limit))]):
        limit = end - 1
    return end


def _last_break(layout: Layout, span: Span, allowance: Allowance, limit: int) -> int:
    text = layout.text
    if limit in (span.start, span.end):
        return limit
    blocks = layout.blocks_in(Span(span.start, limit + 1))
    # A heading goes with what follows it, so a part ends after the last block of another kind.
    bodies = [index for index, block in enumerate(blocks) if block.end <= limit and block.kind != "heading"]
    if bodies:
        return blocks[bodies[-1] + 1].start if bodies[-1] + 1 < len(blocks) else limit
    if blocks and blocks[-1].start > span.start:
        following = layout.blocks_in(Span(blocks[-1].start, span.end))[0]
        if allowance.fits(text[following.start : following.end]):
            return following.start
    return _cut_inside(text, span.start, limit)


def _cut_inside(text: str, start: int, limit: int) -> int:
    """The best break in the second half of the part: a line, a sentence, a word or a whole character."""
    for pattern in _BREAKS:
        ends = [match.end() for match in checked(pattern.finditer(text, (start + limit) // 2, limit + 1))]
        if cut := max((end for end in ends if end <= limit), default=None):
            return cut
    return limit


def write_cursor(document: Document, rest: Span) -> str:
    fields = _CURSOR.pack(_fingerprint(document.markdown), *rest)
    if pages := document.pages:
        asked = pages.request
        fields += _PAGES.pack(bytes.fromhex(pages.file_id), asked.first, asked.last or 0, asked.chars or 0)
    return _encode(fields)


def write_page_cursor(pages: PageRange) -> str:
    """To the pages after these, which are not converted yet."""
    return _encode(bytes(_CURSOR.size) + _PAGES.pack(bytes.fromhex(pages.file_id), pages.last + 1, 0, 0))


def cursor_pages(cursor: str, chars: int) -> PageRequest | None:
    """The pages that a cursor into a long PDF needs. `chars` are for pages that it has not begun."""
    fields = _decode(cursor)
    if not fields or len(fields) == _CURSOR.size:
        return None
    _, first, last, asked_chars = _PAGES.unpack_from(fields, _CURSOR.size)
    is_begun = any(fields[: _CURSOR.size])
    return PageRequest(
        first=max(first, 1), last=last or None, chars=(asked_chars or None) if is_begun else chars
    )


def read_cursor(document: Document, cursor: str) -> Span | Failure:
    if not (fields := _decode(cursor)):
        return _NOT_A_CURSOR
    text, pages = document.markdown, document.pages
    fingerprint, start, end = _CURSOR.unpack_from(fields)
    if len(fields) > _CURSOR.size:
        if not pages or _PAGES.unpack_from(fields, _CURSOR.size)[0].hex() != pages.file_id:
            return Failure(Reason.STALE_CURSOR)
        if not end:
            return Span(0, len(text))
    if fingerprint != _fingerprint(text):
        return Failure(Reason.STALE_CURSOR)
    return Span(start, end) if start < end <= len(text) else _NOT_A_CURSOR


def _encode(fields: bytes) -> str:
    return base64.b32encode(fields + _checksum(fields)).decode().lower()


def _decode(cursor: str) -> bytes | None:
    try:
        raw = base64.b32decode(cursor.strip(), casefold=True)
    except ValueError:
        return None
    fields = raw[:-2]
    # The checksum tells a mistyped cursor from a changed page.
    is_sound = len(fields) in (_CURSOR.size, _CURSOR.size + _PAGES.size) and raw[-2:] == _checksum(fields)
    return fields if is_sound else None


def _fingerprint(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:5]


def _checksum(fields: bytes) -> bytes:
    return zlib.crc32(fields).to_bytes(4)[:2]
