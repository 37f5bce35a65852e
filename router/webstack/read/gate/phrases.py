"""Finding the phrases of phrases.toml in text."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

import regex

from webstack.read.gate import thresholds

_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0652'’]")
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_ASCII_FOLDED = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256)).lower()
_QUOTE_MARK = re.compile("[\"“„«「`'‘]")
_QUOTED = re.compile(
    r'"[^"]{1,200}"|[“„][^“”]{1,200}[”“]|«[^«»]{1,200}»|「[^「」]{1,200}」|`[^`]{1,200}`|(?<!\w)[\'‘][^\'‘’]{1,200}[\'’](?!\w)'
)
# Latin, Greek and Cyrillic words start after a space. Other scripts have none, or join on prefixes.
_WORD_START = "(?<![a-z\u0370-\u04ff])"
_MARKED_WORD = re.compile("\0[a-z\u0370-\u04ff]*")  # A phrase may end inside a word.
_GAP = ".{0,45}?"


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower().replace("'", "")
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", letters).replace("ı", "i")


def fold(text: str) -> str:
    """The form that phrases are matched in."""
    if text.isascii():
        return " ".join(text.encode().translate(_ASCII_FOLDED, b"'").decode().split())
    return _PUNCTUATION.sub(" ", _plain(text)).strip()


def unquoted(text: str) -> str:
    """A page that quotes a wall's words speaks of the wall."""
    return _QUOTED.sub(" ", text) if _QUOTE_MARK.search(text) else text


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((files(__package__) / "phrases.toml").read_text("utf-8"))


@cache
def phrases(table: str, key: str) -> re.Pattern[str]:
    """A pattern for folded text, which never matches if the table lacks the key."""
    entries = "|".join(_tables()[table].get(key, ["(?!)"]))
    return re.compile(f"{_WORD_START}(?:{_plain(entries).replace('~', _GAP)})")


def find_pair(table: str, text: str) -> str | None:
    """What is left of folded text without one of the table's subjects and a state near it, if it has both."""
    for state in phrases(table, "states").finditer(text):
        start, end = state.span()
        before, after = text[:start], text[end:]
        rest = f"{before} {after}"
        near = max(start - thresholds.PAIR_GAP_CHARS, 0), start + thresholds.PAIR_GAP_CHARS
        if phrases(table, "subjects").search(rest, *near):
            marked = phrases(table, "subjects").sub("\0", f"{before}\0{after}")
            return _MARKED_WORD.sub(" ", phrases(table, "states").sub("\0", marked))
    return None


def find_notice(table: str, text: str) -> bool:
    """Whether folded text has a notice of this wall, as a set phrase or as a pair."""
    if phrases(table, "notices").search(text):
        return True
    return len(text.split()) <= thresholds.PAIR_LINE_WORDS and find_pair(table, text) is not None
