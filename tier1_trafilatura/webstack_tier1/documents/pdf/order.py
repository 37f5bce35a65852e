"""Reading order.

The order in which a page draws its text is nearly always the order of reading, so it is kept,
and mended only where the places show it to be wrong.
"""

import math
from collections.abc import Sequence
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from typing import NamedTuple

_MAX_BLOCKS = 200  # The work is quadratic, and a page with more is a map or a chart.
_NOTE_SCALE, _TITLE_SCALE = 0.92, 1.25


class Place(NamedTuple):
    left: float
    right: float
    first_baseline: float
    last_baseline: float
    size: float

    def is_above(self, other: "Place") -> bool:
        return other.first_baseline < self.last_baseline - self.size / 2

    def shares_column(self, other: "Place") -> bool:
        shared = min(self.right, other.right) - max(self.left, other.left)
        return shared > min(self.right - self.left, other.right - other.left) / 2


def reading_order(places: Sequence[Place], body_size: float) -> list[int]:
    """`places` are in the order of drawing. Returns their positions."""
    if not 1 < len(places) <= _MAX_BLOCKS:
        return list(range(len(places)))
    below = [[at for at, other in enumerate(places) if place.is_above(other)] for place in places]
    above_counts = [0] * len(places)
    for at in (at for each in below for at in each):
        above_counts[at] += 1
    heights = [place.last_baseline for place in places]
    lowest_third = min(heights) + (max(heights) - min(heights)) / 3

    followers, is_late = [], []
    for at, place in enumerate(places):
        is_alone = len(below[at]) + above_counts[at] == len(places) - 1
        under = [lower for lower in below[at] if place.shares_column(places[lower])]
        # What stands alone across the page leads the columns to its right, and a title leads them all.
        reach = -math.inf if place.size > _TITLE_SCALE * body_size else place.left - place.size
        followers.append(
            {*under, *(lower for lower in below[at] if is_alone and places[lower].left >= reach)}
        )
        # Footnotes and a footer wait for the next column, where a sentence may go on.
        is_small = all(places[each].size < _NOTE_SCALE * body_size for each in (at, *under))
        is_late.append((is_small and place.last_baseline < lowest_third) or (is_alone and not below[at]))

    # A caption that was drawn last must not hold up the column under it.
    turns = [min([at, *(each for each in followers[at] if not is_late[each])]) for at in range(len(places))]
    graph: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(places)), ()))
    for at, lowers in enumerate(followers):
        for lower in lowers:
            graph.add(lower, at)
    graph.prepare()
    order: list[int] = []
    ready: list[tuple[bool, int, int]] = []
    while graph.is_active():
        for at in graph.get_ready():
            heappush(ready, (is_late[at], turns[at], at))
        order.append(heappop(ready)[-1])
        graph.done(order[-1])
    return order
