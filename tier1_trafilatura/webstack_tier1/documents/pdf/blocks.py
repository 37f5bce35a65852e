"""A page's words as paragraphs, code and tables, in reading order."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import mean, median

from webstack_tier1.documents.pdf.aligned import aligned_table
from webstack_tier1.documents.pdf.lines import PdfLine, find_lines, mark_struck
from webstack_tier1.documents.pdf.order import Place, reading_order
from webstack_tier1.documents.pdf.regions import Regions
from webstack_tier1.documents.pdf.tables import PdfTable, read_table, with_first_column

_MAX_DROP_EMS, _DOUBLE_SPACED_EMS = 1.75, 2.5
_COLUMN_WORDS = 4
_SUBSECTION = re.compile(r"\w{1,2}\.\d")


@dataclass
class PdfBlock:
    lines: list[PdfLine]
    table: PdfTable | None = None

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines)


def lay_out(lines: list[PdfLine], quarter_turns: int, regions: Regions) -> list[PdfBlock]:
    """`regions` are measured like the words that have `quarter_turns`."""
    words = [word for line in lines for word in line.words]
    upright = [word for word in words if word.style.quarter_turns == quarter_turns]
    mark_struck(upright, regions.level_rules)
    tables: dict[int, PdfTable] = {}
    for grid in regions.tables:
        free = [word for word in upright if id(word) not in tables]
        if table := read_table(with_first_column(grid, lines), free, regions):
            tables |= dict.fromkeys(map(id, table.words), table)

    blocks: list[PdfBlock] = []
    placed = set()
    if not tables:
        _add_text(blocks, lines, regions)
    for _, group in groupby(words if tables else (), key=lambda word: id(tables.get(id(word)))):
        run = list(group)
        if not (table := tables.get(id(run[0]))):
            _add_text(blocks, find_lines(run), regions)
        elif id(table) not in placed:
            placed.add(id(table))
            blocks.append(_block_of(table))
    return _in_order(blocks, quarter_turns)


def _block_of(table: PdfTable) -> PdfBlock:
    lines = [line for row in table.rows for cell in row for line in cell]
    return PdfBlock(sorted(lines, key=lambda line: -line.baseline), table)


def _add_text(blocks: list[PdfBlock], lines: list[PdfLine], regions: Regions) -> None:
    most_drop = _most_drop(lines)
    for part in _tables_and_text(lines, with_bare_rows=True):
        if isinstance(part, PdfTable):
            blocks.append(_block_of(part))
            continue
        for line in part:
            ends = line.words[0].middle, line.words[-1].middle
            line.is_heading = any(box.holds(ends[0], 1) and box.holds(ends[1], 1) for box in regions.headings)
            if blocks and _continues(blocks[-1], line, most_drop):
                blocks[-1].lines.append(line)
            else:
                blocks.append(PdfBlock([line]))


def _tables_and_text(lines: list[PdfLine], *, with_bare_rows: bool) -> Iterator[PdfTable | list[PdfLine]]:
    for is_split, run in _runs(lines, with_bare_rows=with_bare_rows):
        if not is_split:
            yield run
        elif _is_columns(run):
            yield _column_by_column(run)
        elif (table := aligned_table(run)) or not with_bare_rows:
            yield table or run
        else:
            yield from _tables_and_text(run, with_bare_rows=False)


def _runs(lines: list[PdfLine], *, with_bare_rows: bool) -> list[tuple[bool, list[PdfLine]]]:
    """Lines that have wide gaps, with the lines that go on under a later phrase; and all the others."""
    runs: list[tuple[bool, list[PdfLine]]] = []
    starts: list[float] = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if len(line.phrases) > 1 and not line.monospace:
            starts = [phrase[0].left for phrase in line.phrases[1:]]
        elif starts and not any(abs(line.left - start) < 1 for start in starts):
            is_row = with_bare_rows and following and _is_bare_row(runs[-1][1][-1], line, following)
            starts = starts if is_row else []
        if not runs or runs[-1][0] != bool(starts):
            runs.append((bool(starts), []))
        runs[-1][1].append(line)
    return runs


def _is_bare_row(above: PdfLine, line: PdfLine, below: PdfLine) -> bool:
    """One that has only its name, or whose cells are too full to leave a wide gap."""
    drops = above.baseline - line.baseline, line.baseline - below.baseline
    return (
        len(below.phrases) > 1
        and not (below.is_item or above.is_item or line.monospace or line.bold)
        and abs(drops[0] - drops[1]) < line.size / 4 < drops[0]
        and abs(line.left - above.left) < 1 > abs(line.left - below.left)
        and (line.right < below.phrases[1][0].left or abs(line.right - below.right) < 1)
    )


def _column_by_column(run: list[PdfLine]) -> list[PdfLine]:
    starts = [phrase[0].left - 4 * run[0].size for phrase in run[0].phrases]
    phrases = [phrase for line in run for phrase in line.phrases]
    return [PdfLine(phrase) for phrase in sorted(phrases, key=lambda each: bisect(starts, each[0].left))]


def _is_columns(run: list[PdfLine]) -> bool:
    """Whether columns of prose were drawn straight across, as a table is. Prose fills its column."""
    run = [line for line in run if len(line.phrases) > 1]
    if len(run) < 3 or len({len(line.phrases) for line in run}) > 1:
        return False
    for column in zip(*(line.phrases for line in run), strict=True):
        widths = [phrase[-1].right - phrase[0].left for phrase in column]
        if mean(map(len, column)) < _COLUMN_WORDS or mean(widths) < 0.7 * max(widths):
            return False
    return True


def _most_drop(lines: list[PdfLine]) -> float:
    """From line to line within a paragraph, in ems. Sentences that run on show how wide the spacing is."""
    drops = [
        (upper.baseline - lower.baseline) / upper.size
        for upper, lower in pairwise(lines)
        if lower.text[0].islower() and upper.text[-1].isalpha() and len(upper.words) > _COLUMN_WORDS
    ]
    usual = median(drops) if len(drops) > 2 else 0
    return max(_MAX_DROP_EMS, 1.1 * usual) if usual < _DOUBLE_SPACED_EMS else _MAX_DROP_EMS


def _continues(block: PdfBlock, line: PdfLine, most_drop: float) -> bool:
    last = block.lines[-1]
    drop = (last.baseline - line.baseline) / last.size
    if block.table or last.quarter_turns != line.quarter_turns:
        return False
    is_blank_code = block.lines[0].has_number and line.text.isdigit() and line.size < block.lines[0].size
    if block.lines[0].monospace and (line.monospace or is_blank_code):
        return 0 < drop < 5  # Code has blank lines.
    if last.monospace != line.monospace and not _is_within_prose(block, line):
        return False
    # A paragraph may open in bold for more than a line.
    runs_on = (
        last.words[-1].style.bold == line.words[0].style.bold and abs(last.right - line.right) < line.size
    )
    is_same_type = abs(last.size - line.size) < 0.6 and (last.bold == line.bold or runs_on)
    if last.is_heading and line.is_heading:
        return is_same_type and 0 < drop < 2 and not _SUBSECTION.match(line.text)
    if last.is_heading != line.is_heading and not (last.font == line.font and drop < 1.45):
        return False
    is_indented = 0.8 < (line.left - last.left) / line.size < 4 and last.text.endswith((".", "?", "!", "。"))
    return is_same_type and -0.5 < drop < most_drop and not is_indented


def _is_within_prose(block: PdfBlock, line: PdfLine) -> bool:
    """A URL or a name in monospace may fill a line of a paragraph."""
    last = block.lines[-1]
    is_wrapped = last.right >= block.right - last.size and not last.text.endswith((":", "."))
    is_flush = abs(line.left - last.left) < 1
    return (
        not block.lines[0].monospace and is_wrapped and is_flush and (last.monospace or len(last.words) > 6)
    )


def body_size(blocks: Iterable[PdfBlock]) -> float:
    sizes: Counter[float] = Counter()
    for block in blocks:
        for line in block.lines:
            sizes[line.size] += len(line.text) // (8 if line.monospace else 4 if block.table else 1) + 1
    # Footnotes may fill more of a page than its text does.
    most = max(sizes.values(), default=0)
    common = [size for size, weight in sizes.items() if weight >= 0.4 * most]
    return max((size for size in common if size <= 1.3 * min(common)), default=0)


def _in_order(blocks: list[PdfBlock], quarter_turns: int) -> list[PdfBlock]:
    """Text that runs another way, such as a stamp in the margin, comes last."""
    upright = [block for block in blocks if block.lines[0].quarter_turns == quarter_turns]
    size = body_size(upright)
    places = []
    for block in upright:
        baselines = [line.baseline for line in block.lines]
        own_size = size if block.table or block.lines[0].monospace else block.lines[0].size
        places.append(Place(block.left, block.right, max(baselines), min(baselines), own_size))
    turned = [block for block in blocks if block.lines[0].quarter_turns != quarter_turns]
    return [upright[at] for at in reading_order(places, size)] + turned
