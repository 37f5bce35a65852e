"""The block model: weights for names and words, then two rounds of a small network.

`python -m bench.quality.train` rebuilds `model.npz`. docs/benchmarks.md credits the data behind it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from webstack_tier1.html.blocks import BoxTree
from webstack_tier1.html.columns import Columns
from webstack_tier1.html.features import describe
from webstack_tier1.html.hints import Hints
from webstack_tier1.html.shape import Floats, Shape
from webstack_tier1.html.terms import Bag, Terms, page_terms_of, terms_of
from webstack_tier1.html.verdicts import describe_context, describe_terms, describe_votes

MODEL_PATH = Path(__file__).with_name("model.npz")
PAGE_TYPES = ("article", "forum", "product", "collection", "listing", "service")
_SETTLED_ABOVE = 0.97
"""The F1 that the first round expects. On such pages, a third of all, the second changes next to nothing."""
_NETWORKS = ("first", "second", "voted")
_THRESHOLDS = ("unsure_below", "article_above")

Weights = dict[str, float]
Singles = NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    """One hidden layer of rectifiers."""

    names: NDArray[np.str_]
    """Of the columns that it reads."""
    limits: Singles
    """The least and the most that each column was in training. A network must not guess beyond them."""
    hidden: Singles
    hidden_bias: Singles
    output: Singles
    output_bias: Singles

    def predict(self, table: Singles) -> Floats:
        """`table` has a row for each of `names`."""
        limited = np.maximum(table, self.limits[0])
        units = self.hidden @ np.minimum(limited, self.limits[1], out=limited)
        units += self.hidden_bias
        logits = self.output @ np.maximum(units, 0, out=units) + self.output_bias
        return np.asarray((1 + np.tanh(logits.astype(float) / 2)) / 2)

    def extend(self, table: Singles, columns: Columns) -> Singles:
        """An earlier round's table, with the rows that this round reads besides."""
        return np.vstack([table, tabulate(columns, self.names[len(table) :].tolist(), table.shape[1])])


def tabulate(columns: Columns, names: Sequence[str], blocks: int) -> Singles:
    """A row for each name, on a logarithmic scale, since many are counts."""
    table = np.empty((len(names), blocks), dtype=np.float32)
    for row, name in enumerate(names):
        table[row] = columns[name]
    sizes = np.abs(table)
    sizes += 1
    return np.copysign(np.log(sizes, out=sizes), table, out=table)


@dataclass(frozen=True)
class Model:
    weights: dict[str, Weights]
    """A table for each field of `Terms`, and one for each of `PAGE_TYPES`."""
    first: Network
    second: Network
    voted: Network
    """The second round where the first is unsure. It also reads Trafilatura's vote."""
    unsure_below: float
    """The first round is unsure if the best F1 that it expects is below this."""
    article_above: float
    """Of `like_article`. On a shop's page or a list, the vote costs the most and tells the least."""

    def chances(self, layout: BoxTree, hints: Hints, vote: Callable[[], Floats | None]) -> Floats:
        """How likely each block is to be main content."""
        shape = Shape(layout)
        terms = terms_of(layout, shape)
        scores = {kind: weigh(self.weights[kind], bags) for kind, bags in terms._asdict().items()}
        columns = describe(layout, shape, hints, terms.wording) | describe_terms(shape, **scores)
        likeness = self.likeness(layout, hints)
        columns |= {f"like_{name}": value for name, value in likeness.items()}
        table = tabulate(columns, self.first.names.tolist(), len(layout.blocks))
        first = self.first.predict(table)

        sureness = expected_f1(first, shape.words).max()
        is_unsure = sureness < self.unsure_below
        if sureness > _SETTLED_ABOVE and not is_unsure:
            return first
        network, columns = self.second, describe_context(shape, first)
        if is_unsure and likeness["article"] > self.article_above and (votes := vote()) is not None:
            network, columns = self.voted, columns | describe_votes(shape, first, votes)
        return blend(first, network.predict(network.extend(table, columns)))

    def likeness(self, layout: BoxTree, hints: Hints) -> dict[str, float]:
        """How much the page is like each of `PAGE_TYPES`."""
        page = page_terms_of(layout, hints.said)
        rows, weights = self._page_weights
        sums = weights.take([rows[term] for term in rows.keys() & page], axis=0).sum(axis=0)
        return dict(zip(PAGE_TYPES, sums.tolist(), strict=True))

    @cached_property
    def _page_weights(self) -> tuple[dict[str, int], Floats]:
        """A row for each term, so that it is looked up once for all types."""
        terms = sorted({term for name in PAGE_TYPES for term in self.weights[name]})
        table = np.array([[self.weights[name].get(term, 0) for name in PAGE_TYPES] for term in terms])
        return {term: row for row, term in enumerate(terms)}, table

    def save(self, path: Path) -> None:
        arrays = {name: np.array(getattr(self, name)) for name in _THRESHOLDS}
        for name, table in self.weights.items():
            arrays[f"{name}_terms"] = np.array(list(table))
            arrays[f"{name}_weights"] = np.array(list(table.values()), dtype=np.float32)
        for name in _NETWORKS:
            arrays |= {f"{name}_{part}": array for part, array in vars(getattr(self, name)).items()}
        np.savez_compressed(path, allow_pickle=False, **arrays)


def blend(first: Floats, second: Floats) -> Floats:
    """The two rounds err in different places."""
    return (first + 2 * second) / 3


def weigh(weights: Weights, bags: list[Bag]) -> Floats:
    sums = {bag: sum(map(weights.get, bag, repeat(0.0))) for bag in set(bags)}
    return np.array([sums[bag] for bag in bags])


def expected_f1(chances: Floats, words: Floats) -> Floats:
    """Of the words, on keeping the likeliest block, the likeliest two, and so on."""
    order = np.argsort(-chances, kind="stable")
    return np.asarray(2 * (chances * words)[order].cumsum() / (words[order].cumsum() + chances @ words))


@cache
def load_model(path: Path = MODEL_PATH) -> Model:
    with np.load(path) as saved:
        weights = {
            name: dict(zip(saved[f"{name}_terms"].tolist(), saved[f"{name}_weights"].tolist(), strict=True))
            for name in (*Terms._fields, *PAGE_TYPES)
        }
        first, second, voted = (
            Network(*(saved[f"{name}_{part.name}"] for part in fields(Network))) for name in _NETWORKS
        )
        return Model(weights, first, second, voted, *(float(saved[name]) for name in _THRESHOLDS))
