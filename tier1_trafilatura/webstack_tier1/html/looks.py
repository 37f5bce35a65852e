"""Styles that change what text means: struck out, raised, lowered, or counted in letters."""

import re
from collections.abc import Iterator

from turbohtml import Element

from webstack_tier1.html import css
from webstack_tier1.html.dom import ANY_BLOCK, BLOCK_TAGS, child_elements, has_few_children, names
from webstack_tier1.html.generated import write_generated, write_rendered
from webstack_tier1.html.lists import LIST_STYLES
from webstack_tier1.html.name_index import with_any_word
from webstack_tier1.html.notation import ANY_PRICE, PIECE_TAGS
from webstack_tier1.html.sheet import Sheet, look_of

# These names say what a style sheet that we have not read does.
_NAMES = {
    "s": r"(?:\w+-)*(?:line-?through|strike(?:d|-?through|-?out)?|struck|crossed(?:-out)?"
    r"|streichpreis|durchgestrichen|tachado|barrato|riscado|doorgestreept|prix[-_]?barre)(?:-text|-price)?",
    "sup": r"(?:\w+-)?(?:sup|superscript|align-super|exponent)"
    r"|relative -top-\S+ text-xs|text-xs relative -top-\S+",
    "raised": r"align-(?:text-)?top text-xs|text-xs align-(?:text-)?top",
    "sub": r"(?:\w+-)?(?:subscript|align-sub)",
    "a": r"(?:\w+-)*(?:lower-?(?:alpha|latin)|alpha|lettered)(?:-list)?",
    "A": r"(?:\w+-)*upper-?(?:alpha|latin)",
    "α": r"(?:\w+-)*(?:lower-?)?greek(?:-list)?",
    "一": r"cjk-ideographic|(?:trad-chinese|simp-chinese|japanese)-informal",
    "I": r"(?:\w+-)*upper-?roman",
    "i": r"(?:\w+-)*(?:lower-?roman|roman)(?:-list)?",
}
_NAMED = {
    look: re.compile(rf"(?:^|\s|list-\[|\[text-decoration:){name}\]?(?!\S)", re.I)
    for look, name in _NAMES.items()
}
# Tailwind's `[&>i]:line-through` and `*:line-through` style other elements than the one that bears them.
_VARIANT = re.compile(r"(?<!\S)(?:\[&([>_][^\s&]{1,80})\]|(\*\*?)):(\S+)")
_PRICE = r"(?:price|preis|prix|precio|prezzo|preco|prijs)"
_FORMER = (
    r"(?:old|was|former|previous|before|original|compare(?:[-_]?at)?|alter|ancien|anterior|antes|antigo"
    r"|vecchio|oude?)"
)
_FORMER_PRICE = re.compile(rf"(?<![a-z]){_FORMER}[-_]*{_PRICE}|{_PRICE}[-_]*{_FORMER}(?![a-z])", re.I)
_USUAL_PRICE = re.compile(r"(?<![a-z])regular[-_]*price|price[-_]*regular", re.I)
_REDUCED_PRICE = (
    "[class*=price i]:is([class*=sale i], [class*=special i], [class*=current i], [class*=final i], "
    "[class*=has-discount]):not([class*=wholesale i])"
)
_NUMBER = re.compile(r"\d(?:[\d.,]|\s(?=\d{3}))*")
_TELLING = names(
    "through strik struck crossed gestr tachado barrato riscado sup subscript n-sub expon alpha latin letter "
    "greek roman cjk- -informal -top- align-top text-top price preis prix precio prezzo preco prijs"
)
POWER = re.compile(r"[-−–+]?\d\d?")
_MAX_PRICE_CHARS = 40
_MAX_SCRIPT_CHARS = 12
_MAX_VARIANTS = 20


def apply_looks(body: Element, classes: dict[str, list[Element]], sheet: Sheet) -> None:
    """Say it with the tags that mean the same. `classes` has the elements of each `class` attribute."""
    looks, used = {}, set(" ".join(classes).split())
    for element, styled in dict.fromkeys(sheet.looks(body, used)):
        side, _, sign = styled.partition(" ")
        if sign:
            write_generated(element, sign, is_before=side == "before")
        else:
            looks[element] = styled
    write_rendered(body)
    for listed in with_any_word(classes, _TELLING):
        elements = classes[listed]
        if ":" in listed:
            looks.update(_variant_looks(listed, elements))
        if look := _named_look(listed):
            looks.update(dict.fromkeys(elements, look))
        elif _FORMER_PRICE.search(listed):
            looks.update({price: "s" for price in elements if _is_replaced(price)})
        elif _USUAL_PRICE.search(listed):
            looks.update({price: "s" for price in elements if _is_undercut(price)})
    for element in body.select(
        "[style*=through i], [style*=vertical-align i], [style*=list-style i], [style*=relative i], "
        "[style*=overline i], [style*=bidi-override i]"
    ):
        if look := look_of(element.attr("style") or ""):
            looks[element] = look
    looks.update(dict.fromkeys(body.select("[data-a-strike=true]"), "s"))
    looks.update(dict.fromkeys(body.select("bdo[dir=rtl i]"), "reversed"))
    for steps in body.select("ul"):
        if "decimal" in f"{steps.attr('style')}" or steps.has_class("list-decimal"):
            steps.tag = "ol"
    for element, look in looks.items():
        _apply(element, look)


def _named_look(classes: str) -> str | None:
    return next((look for look, named in _NAMED.items() if named.search(classes)), None)


def _variant_looks(classes: str, holders: list[Element]) -> Iterator[tuple[Element, str]]:
    for path, stars, name in _VARIANT.findall(classes)[:_MAX_VARIANTS]:
        selector = path.replace("_", " ") or ("> *" if stars == "*" else "*")
        if (look := _named_look(name)) and css.is_static(selector):
            for holder in holders:
                yield from ((each, look) for each in css.select(holder, f":scope {selector}"))


def _is_replaced(price: Element) -> bool:
    """Shops give the name to their only price too, when nothing is on sale."""
    own = re.findall(r"\d[\d.,]*", price.text)
    if len(own) != 1 or len(price.text.strip()) > _MAX_PRICE_CHARS or price.parent is None:
        return False
    return has_few_children(price.parent, 20) and bool(
        set(re.findall(r"\d[\d.,]*", price.parent.text[:500])) - set(own)
    )


def _is_undercut(price: Element) -> bool:
    """The regular price is the current one, unless a sale's stands beside it."""
    wrapper = price.parent
    if isinstance(wrapper, Element) and wrapper.tag in ("div", "span") and has_few_children(wrapper, 5):
        price = wrapper if wrapper.text.strip() == price.text.strip() else price
    if price.parent is None or not has_few_children(price.parent, 20):
        return False
    if len(price.text.strip()) > _MAX_PRICE_CHARS or len(_NUMBER.findall(price.text)) != 1:
        return False
    beside = (each for each in child_elements(price.parent) if each.matches(_REDUCED_PRICE))
    return any(0 < _cents(each) < _cents(price) for each in beside)


def _cents(price: Element) -> int:
    """Of its first amount."""
    amount = found[0].rstrip(".,")[:_MAX_PRICE_CHARS] if (found := _NUMBER.search(price.text)) else "0"
    return int(re.sub(r"\D", "", amount)) * (1 if re.search(r"[.,]\d\d$", amount) else 100)


def _apply(element: Element, look: str) -> None:
    if look in LIST_STYLES.values():
        if element.tag in ("ol", "li") or (element.tag == "ul" and not element.attr("type")):
            element.attrs["type"] = look
            element.tag = "li" if element.tag == "li" else "ol"
    elif look == "raised":  # Icons and badges are nudged up too.
        if POWER.fullmatch(element.text):
            _apply(element, "sup")
    elif look == "crossed":  # Dividers and underlines are drawn in the same way.
        if len(element.text.strip()) <= _MAX_PRICE_CHARS and ANY_PRICE.search(element.text):
            _apply(element, "s")
    elif look == "overlined":
        if element.text.isalnum() and len(element.text) <= _MAX_SCRIPT_CHARS:
            element.text = "".join(f"{each}\N{COMBINING OVERLINE}" for each in element.text)
    elif look == "reversed":  # An address or a number that is written backwards, against harvesters.
        if element.text.isascii() and not element.select_one("*"):
            element.text = element.text[::-1]
    elif look == "s":
        lines = [each for each in element.select(ANY_BLOCK) if not each.select_one(ANY_BLOCK)]
        for line in lines or [element]:
            line.wrap_children(Element("s"))
    elif element.tag not in BLOCK_TAGS and len(element.text.strip()) <= _MAX_SCRIPT_CHARS:
        if element.tag == "a":
            element.wrap_children(Element(look))
        elif element.tag in PIECE_TAGS and not element.closest("sup, sub"):
            element.tag = look
