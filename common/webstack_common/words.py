"""Counting words in any script."""

import re

import regex

# Scripts written without spaces. A Chinese or Japanese word is about two characters, a Thai one about four.
_PAIRED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(
    rf"[{_PAIRED}]{{1,2}}|[{_UNSPACED}]{{1,4}}|[\w--[{_PAIRED}{_UNSPACED}]]+(?:['’]\w+)?", regex.VERSION1
)
# The same words, several times as fast, for a text of Latin letters, punctuation and common signs.
_LATIN_LETTER = "[0-9A-Za-z_ªµºÀ-ÖØ-öø-ɏ]"
_LATIN_WORD = re.compile(rf"{_LATIN_LETTER}+(?:['’]{_LATIN_LETTER}+)?")
_OTHER_SCRIPT = re.compile(r"[^\0-ɏ\u2010-\u203e€™\u2190-\u23ff\u2500-\u27bf]")


def split_words(text: str) -> list[str]:
    return (_LATIN_WORD if text.isascii() or not _OTHER_SCRIPT.search(text) else _WORD).findall(text)


def count_words(text: str) -> int:
    return len(split_words(text))
