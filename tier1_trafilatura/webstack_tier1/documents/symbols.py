"""What the letters of a symbol font show. A dose in µg must not read as one in g."""

import re

_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
}
_FONTS = {
    "Symbol": {code: sign for first, signs in _SYMBOL.items() for code, sign in enumerate(signs, first)},
    "Wingdings": {0xFE: "☒", 0xFD: "☒", 0x78: "☒", 0xFC: "✓", 0xFB: "✗", 0xA8: "☐", 0x6F: "☐"}
    | dict(zip([*range(0xDF, 0xE3), *range(0xE7, 0xEB), *range(0xEF, 0xF3)], "←→↑↓←→↑↓⇦⇨⇧⇩", strict=True)),
    "Wingdings 2": {0x52: "☒", 0x53: "☒", 0x54: "☒", 0x50: "✓", 0xA3: "☐"},
}
_PRIVATE = 0xF000
"""Office moves a symbol font's letters here."""
_MOVED = re.compile("[\uf020-\uf0ff]+")


def symbol(font: str, code: int) -> str:
    """Empty for a mere ornament."""
    if code >> 8 not in (0, _PRIVATE >> 8):
        return chr(code) if code < 0xD800 else ""
    return _FONTS.get(font, {}).get(code & 0xFF, "")


def spelt_out(font: str, text: str) -> str:
    """A run of text that is set in that font."""
    if font not in _FONTS:
        return text
    signs = _FONTS[font]
    return "".join(
        signs.get(ord(each) & ~_PRIVATE if each >= chr(_PRIVATE) else ord(each), each) for each in text
    )


def respelt(text: str, font: str, symbol_font: str) -> str:
    """A run that has a second font for the letters that were moved."""
    return spelt_out(font, _MOVED.sub(lambda moved: spelt_out(symbol_font, moved[0]), text))


def is_symbol_font(font: str) -> bool:
    return font in _FONTS
