"""What anydoc misses in an RTF file: raised, hidden and deleted text, symbols and form fields."""

import re
from typing import NamedTuple

from webstack_tier1.documents.office.amendments import END_RAISE, RAISE
from webstack_tier1.documents.office.rtf_asides import written
from webstack_tier1.documents.symbols import spelt_out, symbol

_CONCERNED = re.compile(rb"\\(?:v|deleted|super|up\d*)(?![a-z])|SYMBOL |(?:Symbol|Wingdings)[ 2]*[;{]")
_FONT = re.compile(rb"\\f(\d{1,10})(?:\\[a-z]+-?\d* ?|\{\\\*[^{}]*\}| ){1,20}+(Symbol|Wingdings(?: 2)?)[;{]")
_SYMBOL_FIELD = re.compile(
    rb'\{\\field\{\\\*\\fldinst ?SYMBOL (\d{1,5}) \\\\f "([\w ]{1,40})"[^{}]{0,40}\}'
    rb"\{\\fldrslt[^{}]{0,80}\}\}"
)
_FORM_FIELD = re.compile(rb"\\formfield((?:[^\\]|\\(?!formfield|fldrslt)){1,20000}+)\\fldrslt ?")
_FORM_SETTING = re.compile(rb"\\ff(type|res|defres)(\d{1,3})")
_FORM_ENTRY = re.compile(rb"\\ffl ((?:[^\\{}]|\\.)*+)\}")
_AS_BY_DEFAULT = b"25"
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


class _State(NamedTuple):
    is_text: bool = True
    is_hidden: bool = False
    is_deleted: bool = False
    is_raised: bool = False
    font: bytes | None = None
    skips: int = 1
    """How many characters follow a `\\u`, for readers that do not know it."""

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
                return _State(self.is_text, skips=self.skips)
            case b"f":
                return self._replace(font=number)
            case b"uc":
                return self._replace(skips=int(number or 0))
        return self._replace(is_text=False) if word in _NOT_TEXT else self


def amend_rtf(body: bytes) -> bytes:
    body = _FORM_FIELD.sub(_with_value, body)
    if not _CONCERNED.search(body):
        return body
    body = _SYMBOL_FIELD.sub(lambda field: written(symbol(field[2].decode(), int(field[1]))), body)
    fonts = {number: name.decode() for number, name in _FONT.findall(body)}
    kept, states, is_open, at, skips = bytearray(), [_State()], False, 0, 0
    while token := _TOKEN.match(body, at):
        text, word, at, state = token[0], token[1], token.end(), states[-1]
        if skips and not word and text[0] not in b"{}\r\n":
            at, skips = token.start() + (len(text) if text[0] == ord("\\") else 1), skips - 1
            continue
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
            if state.font in fonts and (letters := _letters(token)):
                text = written(spelt_out(fonts[state.font], letters))
                skips = state.skips if word else 0
            if state.is_raised and not is_open:
                kept += written(RAISE)
                is_open = True
        if text in (b"{", b"}"):
            skips = 0
        if is_open and (text in (b"{", b"}") or word in _BREAKS or not states[-1].is_raised):
            kept += written(END_RAISE)
            is_open = False
        kept += text
    return bytes(kept)


def ends_early(body: bytes) -> bool:
    """Whether groups are left open. A picture's bytes may hold any brace."""
    bare = body.replace(b"\\\\", b"")
    is_open = bare.count(b"{") - bare.count(b"\\{") > bare.count(b"}") - bare.count(b"\\}")
    return not body.rstrip(b"\0 \r\n").endswith(b"}") if b"\\bin" in bare else is_open


def _with_value(field: re.Match[bytes]) -> bytes:
    """A tick box and a list have no result of their own."""
    settings = dict(_FORM_SETTING.findall(field[1]))
    choice = settings.get(b"res", _AS_BY_DEFAULT)
    index = int(settings.get(b"defres", 0) if choice == _AS_BY_DEFAULT else choice)
    if settings.get(b"type") == b"1":
        return field[0] + written("☒" if index else "☐")
    return b"%b{%b}" % (field[0], b"".join(_FORM_ENTRY.findall(field[1])[index : index + 1]))


def _letters(token: re.Match[bytes]) -> str:
    if token[1] == b"u":
        return chr(int(token[2] or 0) % 0x10000)
    if token[0].startswith(b"\\'") and token[0][2:]:
        return chr(int(token[0][2:], 16))
    return "" if token[0].startswith(b"\\") else token[0].decode("latin-1")
