"""A PDF's blocks as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from urllib.parse import unquote

import regex

from webstack_common.markdown import fenced
from webstack_common.words import UNSPACED
from webstack_tier1.documents.marks import escape, link, pipe_table
from webstack_tier1.documents.pdf.blocks import PdfBlock
from webstack_tier1.documents.pdf.headings import LEADER
from webstack_tier1.documents.pdf.letters import SOFT_HYPHEN
from webstack_tier1.documents.pdf.lines import PdfLine
from webstack_tier1.documents.pdf.words import Word

_BULLET = re.compile(r"^[•◦▪‣●■➢]\s*", re.M)
_ITEM = re.compile(r"[•◦▪‣●■➢]|(?:[-–*]|\(?\w{1,2}[.)]|\[\d+\]|\[[x ]\])\s")
_UNSPACED = regex.compile(f"[{UNSPACED}。，、]")
_ADDRESS = re.compile(r"://|^\W*www\.|\w@\w|^\W*(?:doi:)?10\.\d{4,}/", re.I)
_REST_OF_ADDRESS = re.compile(r"\S*\w[/.=_-]\w|\w+/")
_SUSPENDED = frozenset({"and", "or", "to", "und", "oder", "bzw.", "en", "of", "og", "och"})
_WRAPPED_WORDS = 7
_NARROW_EMS = 11
"""An address or a column of figures, and no paragraph."""
_PUNCTUATION = ".,;:()[]\"'“”‘’"


def find_compounds(blocks: Iterable[PdfBlock]) -> set[str]:
    words = (word.text for block in blocks for line in block.lines for word in line.words)
    return {word.strip(_PUNCTUATION).lower() for word in words if "-" in word}


class Writer:
    def __init__(self, compounds: set[str], *, link_targets: bool) -> None:
        self._compounds = compounds
        self._link_targets = link_targets

    def write(self, block: PdfBlock, heading_level: int | None) -> str:
        if block.table:
            header, *rows = ([self._one_line(cell) for cell in row] for row in block.table.rows)
            return pipe_table(header, rows)
        if block.lines[0].monospace and not all(word.url for line in block.lines for word in line.words):
            return _code(block)
        if heading_level:
            return f"{'#' * heading_level} {self._one_line(block.lines)}"
        return self.prose(block.lines)

    def prose(self, lines: Sequence[PdfLine]) -> str:
        return escape(_BULLET.sub("- ", self._text(lines)))

    def _one_line(self, lines: Sequence[PdfLine]) -> str:
        return escape(self._text(lines).replace("\n", " ")) if lines else ""

    def _text(self, lines: Sequence[PdfLine]) -> str:
        def marks(piece: tuple[str, Word]) -> tuple[str | None, bool]:
            return piece[1].url if self._link_targets else None, piece[1].is_struck

        runs = (
            _marked("".join(text for text, _ in run), *key)
            for key, run in groupby(self._pieces(lines), marks)
        )
        text = "".join(runs).replace(SOFT_HYPHEN, "")
        return LEADER.sub(" …", text) if ".." in text or ". ." in text else text

    def _pieces(self, lines: Sequence[PdfLine]) -> Iterator[tuple[str, Word]]:
        right, joint, token = max(line.right for line in lines), "", ""
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            pieces = [(line.text, line.words[0])] if line.is_plain else list(line.pieces())
            pieces[0] = joint + pieces[0][0], pieces[0][1]
            # An address may run over three lines.
            token = (token if len(line.words) == 1 and not joint else "") + line.words[-1].text
            if token.endswith(SOFT_HYPHEN) and (not following or self._keeps_hyphen(token[:-1], following)):
                pieces[-1] = pieces[-1][0][:-1] + "-", pieces[-1][1]
            yield from pieces
            joint = _joint(line, token, following, right) if following else ""
            # Only a paragraph's first line is indented. Any other ends an entry, whose bullet may be a shape.
            if joint == " " and following and line is not lines[0] and _is_outdented(following, line, right):
                joint = "\n"

    def _keeps_hyphen(self, start: str, following: PdfLine) -> bool:
        """A hyphen at a line's end stays in an address, or if the document writes the word so elsewhere."""
        rest = following.words[0].text
        compound = f"{start}-{rest}".strip(_PUNCTUATION).lower()
        is_word = rest[0].islower() or (start.isupper() and rest.isupper() and len(start) > 4)
        return not is_word or compound in self._compounds or bool(_ADDRESS.search(compound))


def _joint(line: PdfLine, token: str, following: PdfLine, right: float) -> str:
    """Join the lines that were wrapped, and keep the breaks that were meant."""
    last, first = line.words[-1], following.words[0]
    if token.endswith(SOFT_HYPHEN):
        return ""
    if _ADDRESS.search(token):
        is_one_link = last.url and last.url == first.url and token[-8:] + first.text[:3] in unquote(last.url)
        is_open = token.endswith(("-", "_", "=", "&", "?", "//"))
        is_path = (
            token.endswith("/") and _REST_OF_ADDRESS.match(first.text) and not _ADDRESS.search(first.text)
        )
        if is_one_link or is_open or is_path:
            return ""
    if (
        right - line.right > (min(len(first.text), 20) + 2) * line.size * 0.6
        or _ITEM.match(following.text)
        or len(line.phrases) > 1 < len(following.phrases)
        or LEADER.search(line.text)
        or (
            right - line.left < _NARROW_EMS * line.size
            and (first.text[0].isupper() or first.text[0].isdigit())
        )
    ):
        return "\n"
    if token.endswith("-") and token[-2:-1].isalnum():
        return " " if first.text in _SUSPENDED else ""
    return "" if _UNSPACED.match(token[-1]) and _UNSPACED.match(first.text) else " "


def _is_outdented(line: PdfLine, above: PdfLine, right: float) -> bool:
    """A long line that ends at the margin was wrapped, whatever its indent."""
    is_wrapped = right - above.right < 1 and len(above.words) > _WRAPPED_WORDS
    return line.left < above.left - line.size and line.text[0].isupper() and not is_wrapped


def _marked(text: str, url: str | None, is_struck: bool) -> str:
    if not (url or is_struck):
        return text
    words = text.lstrip()
    space, words = text[: len(text) - len(words)], words.replace(SOFT_HYPHEN, "")
    if url and url.removeprefix("mailto:").rstrip("/") not in words:
        label = words.rstrip(".,;:") or words
        bracketed = label.replace("[", "\\[").replace("]", "\\]").replace("\n", " ")
        words = link(bracketed, url) + words[len(label) :]
    return space + (f"~~{words}~~".replace("\n", "~~\n~~") if is_struck else words)


def _code(block: PdfBlock) -> str:
    """Spaces and blank lines are not in a PDF, so they are counted from the places of the words."""
    margin, lines = block.left, block.lines
    longest = max((word for line in lines for word in line.words), key=lambda word: len(word.text))
    pitch = max((longest.right - longest.left) / len(longest.text), 1)
    drops = (upper.baseline - lower.baseline for upper, lower in pairwise(lines))
    leading = max(min([2.3 * lines[0].size, *drops]), 1)
    texts: list[str] = []
    for above, line in pairwise([lines[0], *lines]):
        texts += [""] * min(round((above.baseline - line.baseline) / leading) - 1, 2)
        text, end = "", margin
        for word in line.words:
            spaces = min(round((word.left - end) / pitch), 300)
            text += " " * max(spaces, bool(text) and word.follows_space) + word.text
            end = word.right
        texts.append(text)
    return fenced("\n".join(texts).replace(SOFT_HYPHEN, "-"))
