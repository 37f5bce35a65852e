"""A table that is drawn column by column, put in the order of its rows."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from webstack_tier1.documents.pdf.lines import PdfLine, find_lines

_MAX_LINES = 2000
_MAX_NAME_WORDS, _ADDRESS_LINES = 7, 5
_MAX_CELL_WORDS, _LEVEL_EMS, _LEAST_GAP_EMS = 3, 0.25, 0.5
_LEVEL_SHARE, _FIGURE_SHARE = 0.8, 0.8
_INDEX_ENTRY = re.compile(r"[^\W\d], \d")
_DIGIT = re.compile(r"\d")
_LONG_WORD = re.compile(r"[^\W\d]{3,}")

Stack = list[PdfLine]
"""Lines that are drawn one under the other."""


def row_by_row(lines: list[PdfLine]) -> list[PdfLine]:
    if len(lines) > _MAX_LINES:
        return lines
    done: list[PdfLine] = []
    at = 0
    while at < len(lines):
        columns, end = _columns_from(lines, at, done)
        # A block under a title of its own, such as an address, may stand beside the table.
        if len(columns) > 2 and _has_name(columns[0]) and not any(column[0].bold for column in columns[1:]):
            columns, end = [], at + len(columns[1])
        if _is_table(columns):
            del done[len(done) - len(columns[0]) :]
            done += _rows(columns)
        else:
            done += lines[at:end]
        at = end
    return done


def _columns_from(lines: Sequence[PdfLine], at: int, done: Sequence[PdfLine]) -> tuple[list[Stack], int]:
    """The stacks that stand beside the end of `done`, which gives the first; and where they end."""
    if not done or not _is_beside(lines[at], [done[-1]]) or lines[at].baseline < done[-1].baseline:
        return [], at + 1
    top, start = lines[at].baseline + _LEVEL_EMS * lines[at].size, len(done) - 1
    while start and done[start].baseline < done[start - 1].baseline < top:
        start -= 1
    columns, end = [list(done[start:])], at
    floor = done[-1].baseline - 1.5 * done[-1].size
    while end < len(lines) and floor < lines[end].baseline < top and _is_beside(lines[end], columns[-1]):
        stack = list(_stack_from(lines, end, columns[-1], floor))
        levels = [line.baseline for column in columns for line in column]
        level = sum(
            any(abs(line.baseline - each) < _LEVEL_EMS * line.size for each in levels) for line in stack
        )
        if level < (_LEVEL_SHARE if len(columns) == 1 else 0.5) * min(len(stack), len(columns[0])):
            break
        columns.append(stack)
        end += len(stack)
    return columns, max(end, at + 1)


def _stack_from(lines: Sequence[PdfLine], at: int, before: Stack, floor: float) -> Iterator[PdfLine]:
    edge = max(line.right for line in before)
    yield (above := lines[at])
    for index in range(at + 1, len(lines)):
        line = lines[index]
        if (
            not (floor < line.baseline < above.baseline and line.left > edge)
            or line.quarter_turns != above.quarter_turns
        ):
            return
        yield (above := line)


def _is_beside(line: PdfLine, stack: Stack) -> bool:
    gap = line.left - max(each.right for each in stack)
    return gap > _LEAST_GAP_EMS * line.size and line.quarter_turns == stack[0].quarter_turns


def _is_table(columns: Sequence[Stack]) -> bool:
    """Columns of prose or of a list are level too, but nothing names them, and they hold no figures."""
    if len(columns) < 2 or min(len(columns[0]), max(map(len, columns[1:]))) < 2:
        return False
    if any(median(len(line.phrases) for line in column) > 1 for column in columns):
        return False  # Whole tables, side by side.
    words = [median(len(line.words) for line in column) for column in columns]
    if all(line.text.endswith(":") for line in columns[0]):
        return True
    is_terse = 2 * sum(count <= _MAX_CELL_WORDS for count in words) > len(columns)
    if is_terse and all(map(_has_name, columns)) and (len(columns) > 2 or len(columns[0]) > _ADDRESS_LINES):
        return True
    figures = [
        count <= _MAX_CELL_WORDS and _holds_figures(column)
        for count, column in zip(words, columns, strict=True)
    ]
    is_list = all(figures) and all(_DIGIT.search(column[0].text) for column in columns)
    if len(columns) == 2 and not _are_pairs(*columns):
        return False
    is_numbered_prose = len(columns) == 2 and words[0] > _MAX_NAME_WORDS
    return any(figures[1:]) and not (is_list or is_numbered_prose)


def _are_pairs(names: Stack, values: Stack) -> bool:
    """Two short blocks may stand side by side, such as an author and a date."""
    is_sums = all(map(str.isupper, _LONG_WORD.findall(values[0].text)))  # At most a currency.
    return 2 * len(names) >= len(values) and (len(values) > 2 or is_sums)


def _has_name(column: Stack) -> bool:
    return column[0].bold and not column[len(column) // 2].bold


def _holds_figures(column: Stack) -> bool:
    """Numbers, dates and codes, which have digits and at most one word."""
    texts = [line.text for line in column[1:] or column]
    figures = sum(
        bool(_DIGIT.search(text)) and len(_LONG_WORD.findall(text)) < 2 and not _INDEX_ENTRY.search(text)
        for text in texts
    )
    return figures >= _FIGURE_SHARE * len(texts)


def _rows(columns: Sequence[Stack]) -> list[PdfLine]:
    rows: list[list[PdfLine]] = []
    for line in sorted((line for column in columns for line in column), key=lambda line: -line.baseline):
        if not rows or rows[-1][0].baseline - line.baseline > _LEVEL_EMS * line.size:
            rows.append([])
        rows[-1].append(line)
    return find_lines(
        [word for row in rows for line in sorted(row, key=lambda line: line.left) for word in line.words]
    )
