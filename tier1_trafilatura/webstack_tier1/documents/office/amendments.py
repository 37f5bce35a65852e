"""What anydoc has no notion of, carried through it as characters that no text uses."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from webstack_tier1.documents.marks import escape, is_address, link, raised

RAISE, END_RAISE, STRIKE, END_STRIKE, _HOLD, _END_HOLD = map(chr, range(0xFDD0, 0xFDD6))
UNMARKED = "Its raised, struck and hidden text cannot be told from the rest: 10^6 reads 106."

Convert = Callable[[bytes], str]

_PAGE_NUMBER = re.compile(r"\W*(?:page|seite|p\.)?[\W\d]*(?:of|von|/)?[\W\d]*", re.I)
_RAISED = re.compile(f"{RAISE}([^{RAISE}{END_RAISE}\n]*){END_RAISE}")
_STRUCK = re.compile(f"{STRIKE}([^{STRIKE}{END_STRIKE}\n]*){END_STRIKE}")
_HELD = re.compile(f"{_HOLD}([0-9]{{1,9}}){_END_HOLD}")
_ANY = re.compile(f"[{RAISE}-{_END_HOLD}]")


@dataclass
class Amendments:
    headers: list[str] = field(default_factory=list)
    footers: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    """What lies over a workbook's cells. It follows the tables, so that a number stays a number."""
    warnings: list[str] = field(default_factory=list)
    cuts: list[str] = field(default_factory=list)
    """Warnings that a limit was reached."""
    _held: list[str] = field(default_factory=list)

    def hold(self, markdown: str) -> str:
        """A stand-in for Markdown that anydoc must leave as it is."""
        self._held.append(markdown)
        return f"{_HOLD}{len(self._held) - 1}{_END_HOLD}"

    def hold_slide_marker(self, number: int) -> str:
        return self.hold(f"<!-- slide {number} -->")

    def linked(self, text: str, url: str) -> str:
        if not text.strip() or not is_address(url) or url.removeprefix("mailto:").rstrip("/") in text:
            return text
        return self.hold("[") + text + self.hold(link("", url)[1:])

    def add_cell_comment(self, cell: str, author: str | None, text: str) -> None:
        if words := text.removeprefix(f"{author}:").split():  # Excel starts a note with its author.
            self.asides.append(f"{cell}{comment(author, ' '.join(words))}")

    def add_text_box(self, sheet: str, text: str) -> None:
        if words := text.split():
            self.asides.append(f"Text box on {sheet}: {' '.join(words)}")

    def name_left_out(self, what: str, names: list[str]) -> None:
        if names:
            self.warnings.append(f"Hidden {what} were left out: {listed(names)}.")

    def apply(self, markdown: str) -> str:
        parts = [
            *(f"Header: {escape(text)}" for text in dict.fromkeys(self.headers)),
            markdown.strip(),
            *map(escape, self.asides),
            *(f"Footer: {escape(text)}" for text in dict.fromkeys(self.footers)),
        ]
        return self.resolve("\n\n".join(filter(None, parts)))

    def resolve(self, text: str) -> str:
        """Its marks and stand-ins, as Markdown."""
        if not _ANY.search(text):
            return text
        text = text.replace(END_RAISE + RAISE, "").replace(END_STRIKE + STRIKE, "")
        text = _RAISED.sub(_raised, text)
        text = _STRUCK.sub(lambda match: _around(match[1], f"~~{match[1].strip()}~~"), text)
        text = _HELD.sub(lambda match: "".join(self._held[int(match[1]) : int(match[1]) + 1]), text)
        return _ANY.sub("", text)


def listed(names: list[str]) -> str:
    return ", ".join(names[:30]) + (f" and {len(names) - 30:,} more" if len(names) > 30 else "")


def marked(text: str, *, is_raised: bool = False, is_struck: bool = False) -> str:
    """Line by line, since a mark ends with its line."""
    lines = (f"{RAISE}{line}{END_RAISE}" if is_raised and line else line for line in text.split("\n"))
    return "\n".join(f"{STRIKE}{line}{END_STRIKE}" if is_struck and line else line for line in lines)


def is_shifted_up(text: str, half_points: int) -> bool:
    """Like an exponent. Converters shift whole lines a little."""
    return half_points >= 6 and len(text) <= 12


def without_page_numbers(texts: Iterable[str]) -> list[str]:
    return [text for text in texts if len(text) > 40 or not _PAGE_NUMBER.fullmatch(text)]


def comment(author: str | None, text: str) -> str:
    return f" (Comment{f' by {author}' if author else ''}: {' '.join(text.split())})"


def _raised(match: re.Match[str]) -> str:
    text = _around(match[1], raised(match[1].strip()))
    runs_on = (
        text[-1:].isalnum() and text != match[1] and match.string[match.end() : match.end() + 1].isalnum()
    )
    return f"{text} " if runs_on else text


def _around(text: str, marked: str) -> str:
    """`marked`, within the spaces that `text` has at its ends."""
    return text.replace(text.strip(), marked, 1) if text.strip() else text
