"""The block model: weights for names and words, then two rounds of boosted trees.

`python -m bench.quality.train` rebuilds `model.npz` from WCXB (Murrough Foley, CC BY 4.0).
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.features import Hints, describe, describe_context, describe_names
from webstack_tier1.html.shape import Floats, Shape

MODEL_PATH = Path(__file__).with_name("model.npz")
_WORD = re.compile(r"[^\W\d]+")
_MAX_INHERITED = 200
_ROWS_AT_ONCE = 256

Terms = tuple[frozenset[str], frozenset[str], frozenset[str]]


def terms_of(layout: BoxTree) -> list[Terms]:
    """For each block: the names nearest to it, those of all its ancestors, and its first words."""
    boxes = layout.boxes
    inherited: list[frozenset[str]] = [frozenset()]
    for box in boxes[1:]:
        above = inherited[box.parent]
        inherited.append(above if box.names <= above or len(above) > _MAX_INHERITED else above | box.names)
    return [
        (
            block.names | boxes[block.box].names | boxes[boxes[block.box].parent].names,
            inherited[block.box],
            frozenset(_WORD.findall(block.text[:100].lower())),
        )
        for block in layout.blocks
    ]


@dataclass(frozen=True)
class Forest:
    """Complete binary trees of one depth, a tree a row, in heap order."""

    columns: NDArray[np.int16]
    thresholds: NDArray[np.float32]
    leaves: NDArray[np.float32]

    def predict(self, rows: Floats) -> Floats:
        trees, splits = self.columns.shape
        roots = np.arange(trees) * splits
        columns, thresholds = self.columns.ravel(), self.thresholds.ravel()
        sums = []
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = rows[first : first + _ROWS_AT_ONCE].astype(np.float32, order="C")
            offsets = np.arange(len(part))[:, None] * part.shape[1]
            node = np.zeros((len(part), trees), dtype=np.intp)
            for _ in range(splits.bit_length()):
                at = node + roots
                node = 2 * node + 1 + (part.take(offsets + columns.take(at)) > thresholds.take(at))
            sums.append(self.leaves.take(node + roots + np.arange(trees) - splits).sum(axis=1, dtype=float))
        chances: Floats = 1 / (1 + np.exp(-np.concatenate(sums)))
        return chances


@dataclass(frozen=True)
class Model:
    weights: list[dict[str, float]]
    """One table for each part of `Terms`."""
    first: Forest
    second: Forest

    def chances(self, layout: BoxTree, hints: Hints) -> Floats:
        """How likely each block is to be main content."""
        shape = Shape(layout)
        names = describe_names(shape, weigh(self.weights, terms_of(layout)))
        rows = np.hstack([describe(layout, shape, hints), names])
        return self.second.predict(np.hstack([rows, describe_context(shape, self.first.predict(rows))]))

    def save(self, path: Path) -> None:
        arrays = {}
        for number, table in enumerate(self.weights):
            arrays[f"terms{number}"] = np.array(list(table))
            arrays[f"weights{number}"] = np.array(list(table.values()), dtype=np.float32)
        for name, forest in (("first", self.first), ("second", self.second)):
            arrays |= {f"{name}_{part}": array for part, array in vars(forest).items()}
        np.savez_compressed(path, allow_pickle=False, **arrays)


def weigh(weights: list[dict[str, float]], terms: list[Terms]) -> Floats:
    columns = []
    for table, sets in zip(weights, zip(*terms, strict=True), strict=True):
        sums = {each: sum([table.get(term, 0.0) for term in each]) for each in set(sets)}
        columns.append([sums[each] for each in sets])
    return np.array(columns).T


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    with np.load(path) as saved:
        weights = [
            dict(zip(saved[f"terms{n}"].tolist(), saved[f"weights{n}"].tolist(), strict=True))
            for n in range(3)
        ]
        first, second = (
            Forest(*(saved[f"{name}_{part}"] for part in ("columns", "thresholds", "leaves")))
            for name in ("first", "second")
        )
    return Model(weights, first, second)
