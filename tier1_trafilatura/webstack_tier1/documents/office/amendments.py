"""What anydoc has no notion of, carried through it as characters that no text uses."""

import re
from dataclasses import dataclass, field

from webstack_tier1.documents.marks import escape, raised

RAISE, END_RAISE, STRIKE, END_STRIKE, _HOLD, _END_HOLD = map(chr, range(0xFDD0, 0xFDD6))

_RAISED = re.compile(f"{RAISE}([^{RAISE}{END_RAISE}\n]*){END_RAISE}")
_STRUCK = re.compile(f"{STRIKE}([^{STRIKE}{END_STRIKE}\n]*){END_STRIKE}")
_HELD = re.compile(f"{_HOLD}([0-9]{{1,9}}){_END_HOLD}")
_ANY = re.compile(f"[{RAISE}-{_END_HOLD}]")


@dataclass
class Amendments:
    headers: list[str] = field(default_factory=list)
    footers: list[str] = field(default_factory=list)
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

    def name_left_out(self, what: str, names: list[str]) -> None:
        if names:
            more = f" and {len(names) - 30:,} more" if len(names) > 30 else ""
            self.warnings.append(f"Hidden {what} were left out: {', '.join(names[:30])}{more}.")

    def apply(self, markdown: str) -> str:
        parts = [
            *(f"Header: {escape(text)}" for text in dict.fromkeys(self.headers)),
            markdown.strip(),
            *(f"Footer: {escape(text)}" for text in dict.fromkeys(self.footers)),
        ]
        text = "\n\n".join(filter(None, parts))
        if not _ANY.search(text):
            return text
        text = text.replace(END_RAISE + RAISE, "").replace(END_STRIKE + STRIKE, "")
        text = _RAISED.sub(_raised, text)
        text = _STRUCK.sub(lambda match: _around(match[1], f"~~{match[1].strip()}~~"), text)
        text = _HELD.sub(lambda match: "".join(self._held[int(match[1]) : int(match[1]) + 1]), text)
        return _ANY.sub("", text)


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
