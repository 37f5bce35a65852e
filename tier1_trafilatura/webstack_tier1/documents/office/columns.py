"""A sheet's columns, counted from 0, and those of them that are hidden."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

LAST_COLUMN = 16_383


class HiddenColumns:
    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        """Each is a first and a last column."""
        self._ranges: list[tuple[int, int]] = []
        for first, last in sorted(ranges):
            first = max(first, self._ranges[-1][1] + 1 if self._ranges else 0)
            if first <= min(last, LAST_COLUMN):
                self._ranges.append((first, min(last, LAST_COLUMN)))
        self._all = [at for first, last in self._ranges for at in range(first, last + 1)]

    def __contains__(self, column: int) -> bool:
        return not self.count_shown(column, column)

    def names(self, sheet: str) -> list[str]:
        return [f"{sheet}!{':'.join(dict.fromkeys(map(_letters, ends)))}" for ends in self._ranges]

    def count_shown(self, first: int, last: int) -> int:
        return last + 1 - first - (bisect_right(self._all, last) - bisect_left(self._all, first))


def column_of(letters: str) -> int:
    return (26 * (column_of(letters[:-1]) + 1) + ord(letters[-1]) - ord("A")) if letters else -1


def cell_name(sheet: str, row: int, column: int) -> str:
    return f"{sheet}!{_letters(column)}{row + 1}"


def _letters(column: int) -> str:
    return _letters(column // 26 - 1) + chr(ord("A") + column % 26) if column >= 0 else ""
