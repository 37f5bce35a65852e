"""Links, images and literal text, made ready for the Markdown writer."""

import re
from itertools import islice

from turbohtml import Element, Text

from webstack_tier1.html.anchors import MARK_START
from webstack_tier1.html.dom import ANY_BLOCK, ANY_HEADING, in_sentence, label, plain
from webstack_tier1.html.formulas import TEX_TAG
from webstack_tier1.html.links import Resolver

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_DECORATION = re.compile(r"avatar|(?<![a-z])icon|logo|spinner|spacer|placeholder", re.I)
_FILE_NAME = re.compile(r"\S+\.(?:png|jpe?g|gif|webp|svg|avif)|image|img|photo|picture|[\d\W_]+", re.I)
_IMAGE_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|avif)\b", re.I)
_MIN_IMAGE_PIXELS = 50
_GRADE = re.compile(r"[A-G]\+*|\d\d?\+|PG(?:-13)?|[✓✔✗✘✅❌]")
_MAX_ALT_CHARS = 300
_MAX_LOOK_BACK = 6
# Only what a Markdown reader would take for syntax. TeX that the page left for a script stays as it is.
_SYNTAX = re.compile(
    r"(?P<tex>\$\$[^$]{1,2000}\$\$|\$(?=[^$\s])(?=[^$]{0,300}?[\\_^])[^$\n]{1,300}(?<!\s)\$(?!\d)"
    r"|\\\(.{1,500}?\\\)|\\\[(?s:.{1,2000}?)\\\])"
    r"|`|\\(?=[!-/:-@\[-`{-~]|$)|\*(?!\s)|(?<![^\W_])_(?=_{0,3}+[^\s_](?s:.{0,300}?)_(?![^\W_]))|~(?=~)"
    r"|<(?=[A-Za-z/!?])|&(?=#?\w{1,30};)|(?<=\])\("
)
_SUSPECT = re.compile(rf"[`\\*_~<&#>\[\]\xa0\xad\u200b\ufeff{MARK_START}=-](?:(?<![=-])|(?<=-)--|(?<==)==)")
_INVISIBLE = str.maketrans({"\xa0": " ", "\xad": "", "\u200b": "", "\ufeff": ""})
_LINE_SYNTAX = re.compile(r"^\s*+(?=#{1,6}\s|>|(?:-{3,}|={3,})\s*$|\[[^\]]{1,100}\]:)")


def rewrite_links(body: Element, resolver: Resolver, *, targets: bool) -> None:
    for link in body.select("a"):
        href = link.attr("href")
        url = resolver.any(href) if targets and href and href != "#" else None
        if not url or not _is_worth_a_target(link, url, resolver):
            link.tag = "span"
        elif link.select_one(ANY_BLOCK):
            _move_into_card(link, url)
        else:
            link.attrs.pop("title", None)
            link.attrs["href"] = url
            link.remove("img")
            for line_break in link.select("br"):
                line_break.replace_with(Text(" "))


def _is_worth_a_target(link: Element, url: str, resolver: Resolver) -> bool:
    text = plain(link)
    if url.startswith("mailto:"):
        return text not in url
    # A heading's link to itself, or the number of a footnote.
    is_marker = url.partition("#")[0] == resolver.page and link.closest(f"{ANY_HEADING}, sup, a:has(sup)")
    return bool(text) and url.startswith(("http:", "https:", "ftp:")) and not is_marker


def _move_into_card(link: Element, url: str) -> None:
    """A Markdown link cannot hold blocks, so a card's link goes on its heading, or its first line."""
    link.tag = "div"
    lines = [each for each in link.select(ANY_BLOCK) if not each.select_one(ANY_BLOCK) and each.text.strip()]
    lines = [line for line in lines if line.tag != "pre" and not line.select_one("a")]
    named = [line for line in lines if line.matches(f"{ANY_HEADING}, [class*=title i], [class*=name i]")]
    if lines:
        (named or lines)[0].wrap_children(Element("a", {"href": url}))
    elif not link.select_one("pre, a"):
        link.tag = "a"


def rewrite_images(body: Element, resolver: Resolver, *, targets: bool) -> None:
    """An image stays if it has something to say: a description, or a caption."""
    seen = set()
    for image in body.select("img"):
        alt = " ".join((image.attr("alt") or "").split())[:_MAX_ALT_CHARS]
        is_a_grade = _GRADE.fullmatch(alt) and in_sentence(image)
        if alt and (is_a_grade or "emoji" in label(image) or "smil" in label(image)):
            image.replace_with(Text(alt))
            continue
        alt = "" if _FILE_NAME.fullmatch(alt) else alt
        url = next(filter(None, (resolver.web(image.attr(name)) for name in _LAZY_SOURCES)), None)
        figure = image.closest("figure")
        described = alt or (figure and figure.select_one("figcaption"))
        if not (url and described) or url in seen or _is_decoration(image):
            image.extract()
        elif targets:
            image.replace_with(Element("img", {"src": url, "alt": alt.replace(MARK_START, "")}))
        else:
            image.replace_with(Text(f" {alt} "))
        seen.add(url)


def _is_decoration(image: Element) -> bool:
    sizes = (image.attr(side) or "" for side in ("width", "height"))
    link = image.closest("a[href]")
    return (
        (link is not None and not _IMAGE_FILE.search(link.attr("href") or ""))  # A thumbnail, or a badge.
        or any(size.isdecimal() and len(size) < 3 and 0 < int(size) < _MIN_IMAGE_PIXELS for size in sizes)
        or image.attr("role") in ("presentation", "none")
        or image.attr("aria-hidden") == "true"
        or bool(_DECORATION.search(label(image)))
    )


def escape_text(body: Element) -> None:
    for node in [node for node in body.descendants if type(node) is Text and _SUSPECT.search(node.data)]:
        text, parent = node.data.replace(MARK_START, ""), node.parent
        if isinstance(parent, Element) and parent.tag not in ("pre", "code", TEX_TAG):
            text = text.translate(_INVISIBLE)
            link = parent.closest("a[href]")
            if link is None or link.attr("href") != text:
                text = _SYNTAX.sub(lambda match: match["tex"] or f"\\{match[0]}", text)
            if link is not None and link.text.count("[") != link.text.count("]"):
                text = re.sub(r"[\[\]]", r"\\\g<0>", text)
            after = node.next_sibling
            # With the next element's text, as in `Option<` and `T>`, it would open a tag.
            if (
                text.endswith("<")
                and isinstance(after, Element)
                and after.tag == "span"
                and after.text[:1].isalpha()
            ):
                text = f"{text[:-1]}\\<"
            before = node.previous_sibling
            if link is None and (before is None or not before.text.strip()):
                text = _LINE_SYNTAX.sub(r"\g<0>\\", text)
        node.data = text


def escape_before_links(body: Element) -> None:
    """An exclamation mark would make an image of the link after it, as in Rust's `impl !Send`."""
    for link in body.select("a[href]"):
        for node in islice(link.preceding, _MAX_LOOK_BACK):
            if isinstance(node, Text) and (text := node.data):
                holder = node.parent
                if text.endswith("!") and isinstance(holder, Element) and _shares_line(holder, link):
                    node.data = f"{text[:-1]}\\!"
                break


def _shares_line(holder: Element, link: Element) -> bool:
    return not holder.closest("a, code, pre") and holder.closest(ANY_BLOCK) == link.closest(ANY_BLOCK)
