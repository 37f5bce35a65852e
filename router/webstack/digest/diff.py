"""What changed between two texts, line by line."""

import difflib
from typing import Any

_CONTEXT_LINES = 2


class _Matcher(difflib.SequenceMatcher[str]):
    """difflib groups the changes, but would take minutes to find many in a long text."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__()
        self._lines = before, after

    def get_opcodes(self) -> list[Any]:
        from rapidfuzz.distance import Levenshtein

        # The hint makes the time follow the number of changes, and not the square of the length.
        return list(map(tuple, Levenshtein.opcodes(*self._lines, score_hint=64)))


def unified_diff(before: str, after: str) -> str:
    """The hunks, as `diff -U2` prints them below its file names. Empty if no line differs."""
    old, new = _lines(before), _lines(after)
    lines = []
    for group in _Matcher(old, new).get_grouped_opcodes(_CONTEXT_LINES):
        lines.append(f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@")
        for tag, old_start, old_end, new_start, new_end in group:
            lines += [f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_start:old_end]]
            lines += [f"+{line}" for line in new[new_start:new_end] if tag != "equal"]
    return "".join(f"{line}\n" for line in lines)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
