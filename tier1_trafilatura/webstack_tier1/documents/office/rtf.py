"""What anydoc misses in an RTF file: raised text, and text that is hidden or deleted."""

import re
from typing import NamedTuple

from webstack_tier1.documents.office.amendments import END_RAISE, RAISE

_CONCERNED = re.compile(rb"\\(?:v|deleted|super|up\d*)(?![a-z])")
_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[\r\n]+|[^\\{}\r\n]+|\\", re.S
)
_NOT_TEXT = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"fldinst", b"listtable", b"objdata"}
_CHARACTERS = {
    b"u",
    b"tab",
    b"line",
    b"emdash",
    b"endash",
    b"bullet",
    b"lquote",
    b"rquote",
    b"ldblquote",
    b"rdblquote",
}
_BREAKS = {b"par", b"cell", b"row"}
_RAISE, _END_RAISE = (rb"{\uc0\u%d }" % (ord(mark) - 0x10000) for mark in (RAISE, END_RAISE))


class _State(NamedTuple):
    is_text: bool = True
    is_hidden: bool = False
    is_deleted: bool = False
    is_raised: bool = False

    def after(self, word: bytes, number: bytes | None) -> "_State":
        is_on = number != b"0"
        match word:
            case b"v":
                return self._replace(is_hidden=is_on)
            case b"deleted":
                return self._replace(is_deleted=is_on)
            case b"super" | b"up":
                return self._replace(is_raised=is_on)
            case b"nosupersub" | b"sub":
                return self._replace(is_raised=False)
            case b"plain":
                return _State(self.is_text)
        return self._replace(is_text=False) if word in _NOT_TEXT else self


def amend_rtf(body: bytes) -> bytes:
    if not _CONCERNED.search(body):
        return body
    kept, states, is_open, at = bytearray(), [_State()], False, 0
    while token := _TOKEN.match(body, at):
        text, word, at, state = token[0], token[1], token.end(), states[-1]
        if word == b"bin":
            at += max(int(token[2] or 0), 0)
            text = body[token.start() : at]
        elif text == b"{":
            states.append(state)
        elif text == b"}" and len(states) > 1:
            states.pop()
        elif word and word not in _CHARACTERS:
            states[-1] = state.after(word, token[2])
            text = text.rstrip() + b" "  # What parted it from the next text may be dropped.
        elif state.is_text and text != b"\\*" and text[0] not in b"\r\n}":
            if state.is_hidden or state.is_deleted:
                continue
            if state.is_raised and not is_open:
                kept += _RAISE
                is_open = True
        if is_open and (text in (b"{", b"}") or word in _BREAKS or not states[-1].is_raised):
            kept += _END_RAISE
            is_open = False
        kept += text
    return bytes(kept)
