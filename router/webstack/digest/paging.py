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

# The start of the text's SHA-256, then the span that is still to be read.
_CURSOR = struct.Struct(">5sII")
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


def write_cursor(text: str, rest: Span) -> str:
    fields = _CURSOR.pack(_fingerprint(text), *rest)
    return base64.b32encode(fields + _checksum(fields)).decode().lower()


def read_cursor(text: str, cursor: str) -> Span | Failure:
    try:
        raw = base64.b32decode(cursor.strip(), casefold=True)
        fingerprint, start, end = _CURSOR.unpack(raw[:-2])
    except (ValueError, struct.error):
        return _NOT_A_CURSOR
    # The checksum tells a mistyped cursor from a changed page.
    if raw[-2:] != _checksum(raw[:-2]):
        return _NOT_A_CURSOR
    if fingerprint != _fingerprint(text):
        return Failure(Reason.STALE_CURSOR)
    return Span(start, end) if start < end <= len(text) else _NOT_A_CURSOR


def _fingerprint(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:5]


def _checksum(fields: bytes) -> bytes:
    return zlib.crc32(fields).to_bytes(4)[:2]
