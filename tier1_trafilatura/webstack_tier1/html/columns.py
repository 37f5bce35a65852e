"""The named columns that the model reads. A change to any of them needs the model rebuilt."""

from collections.abc import Iterable, Sequence
from functools import cache

from webstack_tier1.html.shape import SPANS, Flags, Floats, Indexes, Shape

Columns = dict[str, Floats | Flags | Indexes | float]
"""A value for each block, or one for the whole page."""


def over(name: str, rows: Floats | Indexes, spans: Sequence[str] = SPANS) -> Columns:
    return {column: rows[row] for column, row in _span_columns(name, spans)}


@cache
def _span_columns(name: str, spans: Sequence[str]) -> list[tuple[str, int]]:
    return [(f"{name}_in_{span}", SPANS.index(span)) for span in spans]


def neighbours(name: str, values: Floats, shape: Shape, steps: Iterable[int]) -> Columns:
    return {f"{name}_at_{step:+}": shape.shifted(values, step) for step in steps}
