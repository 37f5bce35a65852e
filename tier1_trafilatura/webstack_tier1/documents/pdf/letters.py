"""A word's characters as the text that they show."""

import re
import unicodedata

from webstack_tier1.documents.symbols import respelt

SOFT_HYPHEN = "\xad"

_LIGATURES = {0xFB00: "ff", 0xFB01: "fi", 0xFB02: "fl", 0xFB03: "ffi", 0xFB04: "ffl"}
_BULLETS = dict.fromkeys([0xF0B7, 0xF0A7, 0xF0D8, 0xF076, 0xF0FC, 0xF06E, 0x88], "•")  # The last is TeX's.
_CLEANUP = {
    **dict.fromkeys([*range(32), 0xFFFF]),
    **dict.fromkeys([2, 0xFFFE], SOFT_HYPHEN),
    **_LIGATURES,
    **_BULLETS,
}
_ACCENTS = dict(
    zip(
        "´¨˜ˆ¯ˇ˘˚˝¸\u0338",
        "\u0301\u0308\u0303\u0302\u0304\u030c\u0306\u030a\u030b\u0327\u0338",
        strict=True,
    )
)
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı=∈≡⊂⊆<>≤≥])")
_OF_TEX = re.compile(rb"(?:\w{6}\+)?CM[A-Z]+\d")


def clean(text: str, font: bytes) -> str:
    if b"Symbol" in font:
        text = respelt(text, "", "Symbol")
    elif _OF_TEX.match(font):  # It draws an accent, and then the letter under it.
        text = _ACCENTED.sub(_composed, text)
    return text.translate(_CLEANUP).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _composed(pair: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", pair[2].replace("ı", "i") + _ACCENTS[pair[1]])
    return letter if len(letter) == 1 else pair[0]
