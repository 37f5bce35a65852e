"""A region that liteparse takes for a table, as rows of cells that hold PDFium's words.

liteparse is good at where a table is and at its columns. It splits wrapped cells into rows and joins close
rows, so rows are found again here, from the rules and the spacing.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from webstack_tier1.documents.pdf.lines import PdfLine, split_at_gaps
from webstack_tier1.documents.pdf.regions import Grid, Regions
from webstack_tier1.documents.pdf.words import Rectangle, Word

_NUMBER = re.compile(r"[-−–+~∼<>$€£(]?\s?\d[\d.,\s]*[%)]?")
_PAGE_NUMBER = re.compile(r"[0-9]{1,4}")
PHRASE_GAP_EMS = 0.55
_HEADER_REACH_EMS = 4
_MAX_NAME_WORDS = 3
_MAX_CROSSING_SHARE = 0.3

Cell = list[PdfLine]


@dataclass
class PdfTable:
    rows: list[list[Cell]]

    @property
    def words(self) -> list[Word]:
        return [word for row in self.rows for cell in row for line in cell for word in line.words]


@dataclass
class _Level:
    """The words that stand on one baseline, by column."""

    baseline: float
    size: float
    cells: dict[int, list[Word]]
    crossings: int
    """How many of its phrases run from one column into the next."""

    def text(self, column: int) -> str:
        return " ".join(word.text for word in self.cells.get(column, ()))

    @property
    def numbers(self) -> set[int]:
        return {column for column in self.cells if _NUMBER.fullmatch(self.text(column))}


def with_first_column(grid: Grid, lines: Sequence[PdfLine]) -> Grid:
    """liteparse may leave out a column of names in other type, which the page draws with their rows."""
    box = grid.box
    rows = [line for line in lines if box.holds(line.words[-1].middle, 1)]
    names = [[word for word in line.words if word.right < box.left] for line in rows]
    if 2 * sum(map(bool, names)) <= len(rows) or median(map(len, names)) > _MAX_NAME_WORDS:
        return grid
    left = min(words[0].left for words in names if words)
    right = median(words[-1].right for words in names if words)
    cells: list[list[Rectangle | None]] = [
        [next((cell._replace(left=left, right=right) for cell in row if cell), None), *row]
        for row in grid.cells
    ]
    return Grid(box._replace(left=left), cells)


def read_table(grid: Grid, words: Sequence[Word], regions: Regions) -> PdfTable | None:
    """None if it is prose or a chart after all."""
    box = grid.box
    inside = [word for word in words if box.holds(word.middle, 1)]
    uprights = [rule for rule in regions.upright_rules if _overlaps(rule, box)]
    lines = _by_baseline(inside)
    borders = _find_borders(grid, [phrase for line in lines for phrase in _phrases(line, uprights)])
    if not borders:
        return None
    levels = [_level(line, borders, uprights) for line in lines]
    # A title or a note that the region took in.
    for end in (0, -1):
        while (
            levels
            and len(levels[end].cells) == 1
            and levels[end].crossings
            and not _is_boxed(levels[end], uprights)
        ):
            del levels[end]
    if len(levels) < 2:
        return None
    levels = _header_above(levels[0], box, words, borders) + levels
    levels += _rest_below(levels[-1], box, words, borders)
    rules = [rule for rule in regions.level_rules if _overlaps(rule, box, levels[0].size * _HEADER_REACH_EMS)]
    ruled = _find_ruled(levels, rules)
    if not _holds_data(levels, len(borders) + 1, is_ruled=any(ruled)):
        return None
    rows = _find_rows(levels, ruled, grid, has_walls=bool(uprights))
    used = sorted({column for level in levels for column in level.cells})
    if len(rows) < 2 or len(used) < 2 or (len(rows) < 4 and _is_chart(levels, len(used))):
        return None
    return PdfTable(
        [[[PdfLine(level.cells[at]) for level in row if at in level.cells] for at in used] for row in rows]
    )


def _overlaps(rule: Rectangle, box: Rectangle, slack: float = 0) -> bool:
    is_level = rule.bottom < box.top + slack and box.bottom - slack < rule.top
    return is_level and rule.left <= box.right + 3 and box.left - 3 <= rule.right


def _by_baseline(words: Sequence[Word]) -> list[list[Word]]:
    """Top down, and each from left to right."""
    lines: list[list[Word]] = []
    main = None
    for word in sorted(words, key=lambda word: -word.baseline):
        if main and main.baseline - word.baseline < 0.5 * max(main.style.size, word.style.size):
            lines[-1].append(word)
            main = word if word.style.size > main.style.size else main
        else:
            lines.append([main := word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _phrases(line: list[Word], uprights: Sequence[Rectangle]) -> list[list[Word]]:
    height = line[0].middle.imag
    walls = sorted(rule.left for rule in uprights if rule.bottom <= height <= rule.top)
    phrases = []
    for run in split_at_gaps(line, PHRASE_GAP_EMS * max(word.style.size for word in line)):
        phrases.append([run[0]])
        for before, word in pairwise(run):
            if walls and bisect_left(walls, before.middle.real) != bisect_left(walls, word.middle.real):
                phrases.append([])
            phrases[-1].append(word)
    return phrases


def _find_borders(grid: Grid, phrases: Sequence[list[Word]]) -> list[float]:
    """Between each two of liteparse's columns, the place that the fewest phrases cross."""
    width = max(map(len, grid.cells), default=0)
    columns = [[box for row in grid.cells if at < len(row) and (box := row[at])] for at in range(width)]
    edges = [
        (median(box.left for box in boxes), median(box.right for box in boxes)) for boxes in columns if boxes
    ]
    lefts, rights = sorted(each[0].left for each in phrases), sorted(each[-1].right for each in phrases)
    borders = []
    for (left, right), (next_left, next_right) in pairwise(edges):
        likely = (right + next_left) / 2
        starts = lefts[
            bisect_left(lefts, (left + right) / 2) : bisect_left(lefts, (next_left + next_right) / 2)
        ]
        places = [likely, *(start - 0.5 for start in starts)]
        borders.append(
            min(places, key=lambda x: (bisect_left(lefts, x) - bisect_left(rights, x), abs(x - likely)))
        )
    return sorted(borders)


def _level(line: list[Word], borders: Sequence[float], uprights: Sequence[Rectangle]) -> _Level:
    cells: dict[int, list[Word]] = {}
    crossings = 0
    for phrase in _phrases(line, uprights):
        first, last = bisect_left(borders, phrase[0].left + 1), bisect_left(borders, phrase[-1].right - 1)
        if first != last and len(phrase) > 1 and all(_NUMBER.fullmatch(word.text) for word in phrase):
            for word in phrase:  # Figures in narrow columns stand as close as words do.
                cells.setdefault(bisect_left(borders, word.middle.real), []).append(word)
        else:
            crossings += first != last
            cells.setdefault(first, []).extend(phrase)
    main = max(line, key=lambda word: word.style.size)
    return _Level(main.baseline, main.style.size, cells, crossings)


def _is_boxed(level: _Level, uprights: Sequence[Rectangle]) -> bool:
    return sum(rule.bottom <= level.baseline <= rule.top for rule in uprights) >= 2


def _header_above(
    first: _Level, box: Rectangle, words: Sequence[Word], borders: Sequence[float]
) -> list[_Level]:
    """A row of names that stands over the table's frame."""
    strip = Rectangle(box.left, box.top + 1, box.right, box.top + _HEADER_REACH_EMS * first.size)
    lines = _by_baseline([word for word in words if strip.holds(word.middle)])
    level = _level(lines[-1], borders, []) if lines else None
    if not level or level.crossings or len(level.cells) < max(len(borders), 2):
        return []
    is_spaced = len(split_at_gaps(lines[-1], level.size)) >= len(level.cells)
    return [level] if is_spaced else []


def _rest_below(
    last: _Level, box: Rectangle, words: Sequence[Word], borders: Sequence[float]
) -> list[_Level]:
    """The last cells' further lines, where the region ends too soon."""
    strip = Rectangle(box.left - 1, -math.inf, box.right + 1, box.bottom - 1)
    rest: list[_Level] = []
    for line in _by_baseline([word for word in words if strip.holds(word.middle)]):
        level = _level(line, borders, [])
        is_aligned = all(
            at in last.cells and abs(each[0].left - last.cells[at][0].left) < 1
            for at, each in level.cells.items()
        )
        if level.crossings or not is_aligned or not _goes_on(level, last.baseline - level.baseline):
            break
        rest.append(last := level)
    return rest


def _find_ruled(levels: Sequence[_Level], rules: Sequence[Rectangle]) -> list[bool]:
    """For each level after the first, whether a rule parts half of its cells from the text above them."""
    rules = sorted(rules, key=lambda rule: rule.top)
    heights = [rule.top for rule in rules]

    def is_parted(upper: _Level, lower: _Level, column: int) -> bool:
        low, high = lower.baseline + 0.5 * lower.size, upper.baseline - 0.1 * upper.size
        underlines = {(round(words[0].left), round(words[-1].right)) for words in upper.cells.values()}
        return any(
            rule.left <= lower.cells[column][0].middle.real <= rule.right
            and (round(rule.left), round(rule.right)) not in underlines
            for rule in rules[bisect_left(heights, low) : bisect_left(heights, high)]
        )

    ruled: list[bool] = []
    latest: dict[int, _Level] = {}
    for upper, lower in pairwise(levels):
        latest |= dict.fromkeys(upper.cells, upper)
        parted = [is_parted(latest.get(column, upper), lower, column) for column in lower.cells]
        ruled.append(2 * sum(parted) >= len(parted))
        if ruled[-1]:
            latest = {}
    return ruled


def _holds_data(levels: Sequence[_Level], width: int, *, is_ruled: bool) -> bool:
    if sum(bool(level.crossings) for level in levels) > max(_MAX_CROSSING_SHARE * len(levels), is_ruled):
        return False
    if is_ruled:
        return True
    words = [word for level in levels for cell in level.cells.values() for word in cell]
    if sum(word.style.monospace for word in words) > 0.9 * len(words):  # A listing, which keeps its spaces.
        return False
    if max(level.size for level in levels[:2]) > 1.4 * levels[-1].size:  # Panels, each under its title.
        return False
    cells = [words for level in levels for words in level.cells.values()]
    if len(cells) < 0.45 * width * len(levels) or _is_contents(levels, width):
        return False
    # Justified lines have gaps that line up by chance, and columns of prose go on in lower case.
    lower = [words for words in cells if words[0].text[0].islower() and not words[0].style.monospace]
    gaps = [
        (right[0].left - left[-1].right) / level.size
        for level in levels
        for left, right in pairwise(level.cells.values())
    ]
    is_prose = median(gaps or [0]) < 1.5 or median(map(len, lower or [[]])) >= 4
    return not (is_prose and len(lower) > len(cells) / 2)


def _is_chart(levels: Sequence[_Level], width: int) -> bool:
    """The figures along its axes and on its bars line up, but nothing names them."""
    figures = sum(len(level.numbers) for level in levels)
    cells = sum(len(level.cells) for level in levels)
    return figures == cells or (figures > cells / 2 and cells < 0.6 * width * len(levels))


def _is_contents(levels: Sequence[_Level], width: int) -> bool:
    """Titles, and page numbers that only rise."""
    ends = [text for level in levels if (text := level.text(width - 1))]
    pages = [int(text) for text in ends if _PAGE_NUMBER.fullmatch(text)]
    is_paged = all(_PAGE_NUMBER.fullmatch(text) or not text.strip("ivxl") for text in ends)
    return width <= 3 and is_paged and pages == sorted(pages) and len(ends) > 2


def _find_rows(
    levels: Sequence[_Level], ruled: Sequence[bool], grid: Grid, *, has_walls: bool
) -> list[list[_Level]]:
    tops = sorted(-max(box.top for box in row if box) for row in grid.cells if any(row))
    given = [bisect_left(tops, -level.baseline - 0.3 * level.size) for level in levels]
    parted = [upper != lower for upper, lower in pairwise(given)]
    drops = [upper.baseline - lower.baseline for upper, lower in pairwise(levels)]
    usual_drop = median([drop for drop, is_parted in zip(drops, parted, strict=True) if is_parted] or drops)
    is_grid = sum(ruled) >= 3 or (2 * sum(ruled) >= sum(parted) > 0 and has_walls)
    bands = [[0]]
    for index, is_ruled in enumerate(ruled, start=1):
        if is_ruled:
            bands.append([])
        bands[-1].append(index)
    width = max(len(level.cells) for level in levels)
    names_end = max((level.cells[0][-1].right for level in levels if 0 in level.cells), default=0)

    rows: list[list[_Level]] = []
    for band in bands:
        rows.append([levels[band[0]]])
        # Rules may part groups of rows, and not single ones.
        is_group = all(_is_record(levels[index], width) for index in band)
        for index in band[1:]:
            level, drop = levels[index], drops[index - 1]
            repeats_figure = len(level.cells) > 1 and any(level.numbers & above.numbers for above in rows[-1])
            if repeats_figure or (
                len(rows) == 1 and parted[index - 1] and _ends_header(rows[0], level, drop)
            ):
                starts_row = True
            elif is_grid:
                starts_row = parted[index - 1] and is_group
            elif parted[index - 1]:
                is_wrapped = drop < 1.35 * level.size and drop < 0.8 * usual_drop
                starts_row = not (is_wrapped or _goes_on(level, drop))
            else:
                is_apart = len(level.cells) > 1 and drop > max(0.9 * usual_drop, 1.45 * level.size)
                is_like_others = is_group and len(band) > 2 and drop > 0.9 * usual_drop
                is_unwrapped = band[0] > 0 and _would_have_fitted(levels[index - 1], level, names_end)
                starts_row = is_apart or is_like_others or is_unwrapped
            if starts_row:
                rows.append([])
            rows[-1].append(level)
    return rows


def _ends_header(header: Sequence[_Level], level: _Level, drop: float) -> bool:
    """A shaded header may have no rule under it."""
    names = [word.style.bold for each in header for words in each.cells.values() for word in words]
    others = [word.style.bold for words in level.cells.values() for word in words]
    return all(names) and not any(others) and drop > 1.6 * level.size and len(header[0].cells) > 1


def _would_have_fitted(upper: _Level, lower: _Level, column_end: float) -> bool:
    """Whether the lower level's first word had room on the line above, and so was not wrapped from it."""
    if 0 not in upper.cells or 0 not in lower.cells or len(lower.cells) < 2:
        return False
    word = lower.cells[0][0]
    return upper.cells[0][-1].right + lower.size / 2 + word.right - word.left < column_end


def _is_record(level: _Level, width: int) -> bool:
    return len(level.cells) == width and not level.text(min(level.cells))[0].islower()


def _goes_on(level: _Level, drop: float) -> bool:
    """The rest of a sentence, in a row that has no name of its own."""
    is_close = drop < 1.35 * level.size
    return (
        is_close
        and 0 not in level.cells
        and all(words[0].text[0].islower() for words in level.cells.values())
    )
