"""How a page's blocks lie, as arrays: for summing a value of theirs over what surrounds each one."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.dom import HEADINGS

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Span = tuple[Indexes, Indexes]
"""For each block, where a stretch of blocks starts and ends."""

_ANCESTOR_LEVELS = 4
_ANCESTOR_SHARES = (0.1, 0.35)
_WINDOWS = (4, 15)


class Shape:
    """Each array has an entry for each block, but for `box_share` and `box_twins`."""

    def __init__(self, layout: BoxTree) -> None:
        count = len(layout.blocks)
        self.place = np.arange(count)
        self.words = np.array([block.words for block in layout.blocks], dtype=float)
        self.box = np.array([block.box for block in layout.blocks])
        start, end = np.array([(box.start, box.end) for box in layout.boxes]).T
        self.box_share = total(self.words, (start, end)) / self.words.sum()
        wider, self.box_twins, paths = _read_tree(layout)
        self.kind = paths[self.box]
        """Equal for blocks with the same path of tags and classes."""

        self.ancestors = [np.where(end[self.box] - start[self.box] > 1, self.box, wider[self.box])]
        """The nearest boxes that each hold more than the last, then those with a good share of the page."""
        for _ in range(_ANCESTOR_LEVELS - 1):
            self.ancestors.append(wider[self.ancestors[-1]])
        for share in _ANCESTOR_SHARES:
            self.ancestors.append(first_ancestor(layout, self.box_share >= share)[self.box])
        self.holders: list[Span] = [(start[boxes], end[boxes]) for boxes in self.ancestors]

        is_heading = np.array([box.tag in HEADINGS for box in layout.boxes])[self.box]
        self.heading = np.maximum.accumulate(np.where(is_heading, self.place, 0))
        section = (self.heading, np.append(np.flatnonzero(is_heading), count)[np.cumsum(is_heading)])
        self.surroundings = [*self.holders, section]
        for reach in _WINDOWS:
            self.surroundings.append((np.maximum(self.place - reach, 0), self.place))
            self.surroundings.append((self.place + 1, np.minimum(self.place + 1 + reach, count)))

    def means(self, values: Floats, spans: list[Span]) -> list[Floats]:
        """Weighted by words."""
        sums, words = running(values * self.words), running(self.words)
        return [(sums[end] - sums[start]) / np.maximum(words[end] - words[start], 1) for start, end in spans]

    def mean_of_kind(self, values: Floats) -> Floats:
        sums, words = np.bincount(self.kind, values * self.words), np.bincount(self.kind, self.words)
        return np.asarray(sums[self.kind] / words[self.kind], dtype=float)

    def shifted(self, values: Floats, by: int) -> Floats:
        return values.take(self.place + by, mode="clip")


def running(values: Floats) -> Floats:
    """The sum before each value, and then the whole sum."""
    return np.concatenate(([0.0], values.cumsum()))


def total(values: Floats, span: Span) -> Floats:
    sums = running(values)
    return sums[span[1]] - sums[span[0]]


def first_ancestor(layout: BoxTree, qualifies: NDArray[np.bool_]) -> Indexes:
    """For each box, itself or its nearest ancestor that qualifies."""
    found = [0]
    for number, (box, itself) in enumerate(zip(layout.boxes[1:], qualifies[1:].tolist(), strict=True), 1):
        found.append(number if itself else found[box.parent])
    return np.array(found)


def _read_tree(layout: BoxTree) -> Indexes:
    """For each box: the nearest ancestor that holds more, its siblings of one kind, and its path."""
    boxes = layout.boxes
    siblings = Counter((box.parent, box.kind) for box in boxes)
    paths: dict[tuple[int, str], int] = {}
    rows = [(0, 1, 0)]
    for box in boxes[1:]:
        parent = boxes[box.parent]
        wider, twins, path = rows[box.parent]
        if parent.end - parent.start > box.end - box.start:
            wider, twins = box.parent, siblings[box.parent, box.kind]
        rows.append((wider, twins, paths.setdefault((path, box.kind), len(paths) + 1)))
    return np.array(rows).T
