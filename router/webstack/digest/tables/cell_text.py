"""A cell of Markdown as the text that it shows. Struck text keeps its `~~`, or it would pass for current."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token

from webstack_common.markdown import LINK

_MARKUP = re.compile(r"[\\`*_<&\[]")
_ONE_MARK = re.compile(r"`([^`]+)`|\*\*([^\\`*_<&\[]+)\*\*")
_TEX = re.compile(r"\$\$[^$]{1,2000}\$\$|\$(?=[^$\s])(?=[^$]{0,300}?[\\_^])[^$\n]{1,300}(?<!\s)\$(?!\d)")
_TAG = re.compile(r"<(/?)([A-Za-z]+)(?=[\s/>])")
_BREAKS = frozenset({"br", "p", "div", "li"})
# Any other is more likely text, such as `List<String>`.
_TAGS = _BREAKS | {*"a abbr b code del em i img ins kbd mark ol s small span strong sub sup tt u ul".split()}  # noqa: SIM905
_DEFINED = re.compile(r"^ {0,3}\[(?!\^)([^\[\]\n]{1,200})\]:", re.M)
_ALT = re.compile(r"""\balt=(["'])(.*?)\1""")
_BRACKET_ESCAPE = re.compile(r"\\(?=[\[\]])")
_ADDRESSES = ("http:", "https:", "mailto:", "ftp:")
_PDF_ESCAPE = re.compile(r"^\\(?=[#`~>])|(?<=<)\\(?=!--)")


def link_labels(markdown: str) -> dict[str, Any]:
    """Those that the file defines, as the parser wants them. Without one, `[text][label]` is no link."""
    return {normalizeReference(label): {"href": "", "title": ""} for label in _DEFINED.findall(markdown)}


def from_markdown(cell: str, *, is_ours: bool, labels: dict[str, Any]) -> str:
    """`is_ours`: a converter wrote it, which escapes each `*` that is no emphasis."""
    cell = " ".join(cell.split()) if is_ours and "`" not in cell else cell
    if not _MARKUP.search(cell):
        return cell
    if simple := _ONE_MARK.fullmatch(cell):
        return simple[simple.lastindex or 0].strip()
    if (link := LINK.fullmatch(cell)) and link["url"].startswith("http") and not _MARKUP.search(link["text"]):
        return link["text"].strip()
    parser = _parser()
    state = (_OurState if is_ours else StateInline)(cell, parser, {"references": labels}, [])
    parser.inline.tokenize(state)
    for rule in parser.inline.ruler2.getRules(""):
        rule(state)
    text = "".join(_words(state.tokens)).strip() or " ".join(_descriptions(state.tokens))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def from_pdf(cell: str) -> str:
    """A PDF's text is not escaped, so `2*3*4` is no emphasis."""
    cell = LINK.sub(_label, cell) if "](" in cell else cell
    return _PDF_ESCAPE.sub("", cell) if "\\" in cell else cell


def _label(link: re.Match[str]) -> str:
    """`a[i](x)` is no link, and a PDF has no images."""
    if not link["url"].lower().startswith(_ADDRESSES):
        return link[0]
    return "!" * link[0].startswith("!") + _BRACKET_ESCAPE.sub("", link["text"])


class _OurState(StateInline):
    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        """CommonMark sees no emphasis between punctuation and a letter, which is most of it in Chinese."""
        scanned = super().scanDelims(start, canSplitWord)
        if self.src[start] != "*":
            return scanned
        before, after = self.src[start - 1 : start], self.src[start + scanned.length :][:1]
        return Scanned(bool(after.strip()), bool(before.strip()), scanned.length)


def _words(tokens: Sequence[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type != "html_inline":
            yield "" if token.type == "image" else token.content
        elif (tag := _TAG.match(token.content)) and (name := tag[2].lower()) in _TAGS:
            opens_power = name == "sup" and not tag[1]
            yield "\n" if name in _BREAKS else "~~" if name in ("s", "del") else "^" * opens_power
        elif not token.content.startswith("<!--"):
            yield token.content


def _descriptions(tokens: Sequence[Token]) -> Iterator[str]:
    """For a cell that holds only pictures, such as a tick."""
    for token in tokens:
        if token.type == "image":
            yield "".join(_words(token.children or ()))
        elif token.content.startswith("<img") and (alt := _ALT.search(token.content)):
            yield alt[2]


def _tex(state: StateInline, silent: bool) -> bool:
    if not (formula := _TEX.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += formula[0]
    state.pos = formula.end()
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark")
    parser.inline.ruler.before("escape", "tex", _tex)
    return parser
