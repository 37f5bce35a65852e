"""Rebuild the block model: `python -m bench.quality.train DATA_DIR`."""

import argparse
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from scipy import optimize, sparse, special

from bench.quality.corpus import Sample, load_articles, load_samples
from bench.quality.examples import MAX_TERMS, Example, Vocabulary, prepare
from bench.quality.network import fit_network
from webstack_tier1.html.columns import Columns
from webstack_tier1.html.model import MODEL_PATH, PAGE_TYPES, Model, Network, expected_f1, tabulate
from webstack_tier1.html.shape import Floats
from webstack_tier1.html.terms import Terms
from webstack_tier1.html.verdicts import describe_context, describe_terms, describe_votes

T = TypeVar("T")

INNER_FOLDS = 3
PENALTIES = {"own_names": 2.0, "names": 3.0, "ancestry": 6.0, "wording": 1.0, "section": 3.0, "page": 20.0}
MIN_SITES = 8
"""A term counts only if this many sites use it, so that no one site's markup is learned."""
ARTICLE_SHARE = 0.7
UNSURE_SHARE = 0.2
"""Trafilatura votes on this share of the pages that are most like articles. CPU time sets both."""


def train(examples: list[Example], vocabulary: Vocabulary) -> Model:
    """Each round learns from what the round before says of sites that it has not seen."""
    folds = [zlib.adler32(example.site.encode()) % INNER_FOLDS for example in examples]

    def outside(fold: int, values: Sequence[T]) -> list[T]:
        return [value for value, own in zip(values, folds, strict=True) if own != fold]

    weights = [fit_weights(outside(fold, examples)) for fold in range(INNER_FOLDS)]
    named = [with_terms(example, weights[fold]) for example, fold in zip(examples, folds, strict=True)]
    networks = [fit(outside(fold, named)) for fold in range(INNER_FOLDS)]
    chances = [networks[fold].predict(example.table) for example, fold in zip(named, folds, strict=True)]
    wider = [widen(e, describe_context(e.shape, own)) for e, own in zip(named, chances, strict=True)]
    voted = [
        widen(e, describe_votes(e.shape, own, e.votes))
        for e, own in zip(wider, chances, strict=True)
        if e.votes is not None
    ]
    sureness = [expected_f1(own, e.shape.words).max() for e, own in zip(named, chances, strict=True)]
    likeness = [
        (e.terms["page"] @ weights[fold]["article"])[0] for e, fold in zip(examples, folds, strict=True)
    ]
    article_above = float(np.quantile(likeness, 1 - ARTICLE_SHARE))
    terms = list(vocabulary.numbers)
    return Model(
        weights={
            name: {terms[n]: round(float(row[n]), 3) for n in np.flatnonzero(np.abs(row) >= 0.003)}
            for name, row in fit_weights(examples).items()
        },
        first=fit(named),
        second=fit(wider),
        voted=fit(voted),
        unsure_below=float(
            np.quantile(np.compress(np.array(likeness) > article_above, sureness), UNSURE_SHARE)
        ),
        article_above=article_above,
    )


def widen(example: Example, columns: Columns) -> Example:
    added = tabulate(columns, list(columns), example.table.shape[1])
    return replace(example, names=[*example.names, *columns], table=np.vstack([example.table, added]))


def with_terms(example: Example, weights: dict[str, Floats]) -> Example:
    scores = {kind: example.terms[kind] @ weights[kind] for kind in Terms._fields}
    for kind in ("wording", "section"):
        scores[kind] *= not example.wordless
    columns = describe_terms(example.shape, **scores)
    return widen(example, columns | {f"like_{t}": example.terms["page"] @ weights[t] for t in PAGE_TYPES})


def fit_weights(examples: list[Example]) -> dict[str, Floats]:
    """A logistic regression for each kind of term, and for each type of page."""
    labels, weights = _targets(examples)
    sites = np.unique([example.site for example in examples], return_inverse=True)[1]
    block_sites = np.repeat(sites, [len(example.picked) for example in examples])
    tables = {}
    for kind in Terms._fields:
        rows = sparse.vstack([example.terms[kind] for example in examples], format="csr")
        firsts = np.cumsum([0, *(example.table.shape[1] for example in examples)])
        rows = rows[np.concatenate([e.picked + first for e, first in zip(examples, firsts, strict=False)])]
        tables[kind] = _Regression(rows, block_sites, PENALTIES[kind]).fit(labels, weights)
    pages = _Regression(sparse.vstack([e.terms["page"] for e in examples], "csr"), sites, PENALTIES["page"])
    for name in PAGE_TYPES:
        tables[name] = pages.fit(np.array([e.page_type == name for e in examples]), np.ones(len(examples)))
    return tables


def _targets(examples: list[Example]) -> tuple[Floats, Floats]:
    return np.concatenate([e.labels for e in examples]), np.concatenate([e.weights for e in examples])


class _Regression:
    def __init__(self, rows: Any, sites: Any, penalty: float) -> None:
        by_site = sparse.csr_matrix((np.ones(len(sites)), (sites, np.arange(len(sites))))) @ rows
        self._common = np.flatnonzero(np.bincount(by_site.indices) >= MIN_SITES)
        self._rows, self._penalty = rows[:, self._common].astype(float), penalty

    def fit(self, labels: Floats, weights: Floats) -> Floats:
        def loss(solved: Floats) -> tuple[float, Floats]:
            slopes = solved[:-1]
            logits = self._rows @ slopes + solved[-1]
            errors = weights * (special.expit(logits) - labels)
            value = (
                weights @ (np.logaddexp(0, logits) - labels * logits) + self._penalty / 2 * slopes @ slopes
            )
            return value, np.append(self._rows.T @ errors + self._penalty * slopes, errors.sum())

        start, found = np.zeros(len(self._common) + 1), np.zeros(MAX_TERMS, dtype=np.float32)
        solved = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 30}).x
        found[self._common] = solved[:-1]
        return found


def fit(examples: list[Example]) -> Network:
    table = np.hstack([example.table[:, example.picked] for example in examples])
    return fit_network(examples[0].names, table, *_targets(examples))


def prepare_all(samples: list[Sample]) -> tuple[list[Example], Vocabulary]:
    vocabulary = Vocabulary()
    return [example for sample in samples if (example := prepare(sample, vocabulary))], vocabulary


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the block model from the saved pages.")
    parser.add_argument("data", type=Path, help="the folder that holds extraction/ and articles/")
    data = parser.parse_args().data
    examples, vocabulary = prepare_all(load_samples(data) + load_articles(data))
    train(examples, vocabulary).save(MODEL_PATH)
    print(f"Trained on {len(examples)} pages: {MODEL_PATH} ({MODEL_PATH.stat().st_size // 1024} KiB)")


if __name__ == "__main__":
    main()
