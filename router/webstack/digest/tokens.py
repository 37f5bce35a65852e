"""A rough token count, with no tokenizer to load. It mostly errs high, but is no bound: see `tokenizer`.

Each byte of UTF-8 has a price, fitted against the dearer of cl100k_base and o200k_base on prose in 34
languages, code, tables and URLs. A first byte names its character's script, and the letters that English
uses least mark the Latin-script languages that tokenizers cut finely.
"""

import string
import zlib

_UNITS = 20  # To a token, so that every price fits in a byte.

# Later rows override earlier ones.
_TOKENS_FOR_BYTE: list[tuple[bytes | range, float]] = [
    (range(0x80), 1.0),  # Punctuation, and digits, which some tokenizers take one by one.
    (b".,\n\r\t", 0.6),
    (string.ascii_uppercase.encode(), 0.5),
    (string.ascii_lowercase.encode() + b" ", 0.1),
    (b"deglu", 0.25),
    (b"anx", 0.4),
    (b"i", 0.55),
    (b"jkqvz", 1.0),
    (range(0xC2, 0xE0), 2.1),  # Accented Latin, Armenian, rare Cyrillic.
    (b"\xce\xcf", 1.15),  # Greek.
    (b"\xd0\xd1", 0.7),  # Cyrillic.
    (b"\xd7", 1.25),  # Hebrew.
    (range(0xD8, 0xDC), 0.95),  # Arabic.
    (b"\xe0\xe1", 2.15),  # South and South-East Asia, Georgian.
    (b"\xe2\xe3\xef", 1.05),  # Typographic marks, kana, full-width forms.
    (range(0xE4, 0xEA), 1.6),  # Han.
    (range(0xEA, 0xEF), 1.55),  # Hangul.
    (range(0xF0, 0xF5), 3.0),  # Emoji.
]
_PRICE_OF = {byte: round(tokens * _UNITS) for group, tokens in _TOKENS_FOR_BYTE for byte in group}
_PRICES = bytes(_PRICE_OF.get(byte, 0) for byte in range(256))
# Devanagari and Thai share their first byte with scripts that tokenizers know far less well.
_BETTER_KNOWN = (b"\xe0\xa4", b"\xe0\xa5", b"\xe0\xb8", b"\xe0\xb9")
_BETTER_KNOWN_REBATE = 16
# A capital inside a word starts a new token, in an identifier as in Base64.
_CASES = bytes.maketrans(string.ascii_letters.encode(), b"a" * 26 + b"A" * 26)
_INNER_CAPITAL_PRICE = 24
_RUN = 65_520 // max(_PRICES)


def estimate_tokens(text: str) -> int:
    """Never falls as a text grows, and joining texts at white space never adds to their sum."""
    data = text.encode(errors="replace")
    units = _total(data.translate(_PRICES)) + _INNER_CAPITAL_PRICE * data.translate(_CASES).count(b"aA")
    if b"\xe0" in data:
        units -= _BETTER_KNOWN_REBATE * sum(map(data.count, _BETTER_KNOWN))
    return -(-units // _UNITS)


def _total(prices: bytes) -> int:
    """A faster `sum`: the low half of Adler-32 is the sum of the bytes, while that is below 65,521."""
    return sum(zlib.adler32(prices[at : at + _RUN], 0) & 0xFFFF for at in range(0, len(prices), _RUN))
