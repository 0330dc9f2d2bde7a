"""Fits the n-gram models."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.svm import LinearSVC

from vaxgraph.nlp.stance.features import Floats, featurise
from vaxgraph.nlp.stance.fitting import count_ngrams, regress
from vaxgraph.nlp.stance.network import Network
from vaxgraph.nlp.stance.ngram import Ngrams
from vaxgraph.nlp.text import fold

FEWEST_TEXTS = 3
# The share of the median squared length that is added to every text's.
DAMPING = 0.5
# An intercept's feature is this large, which all but frees it from the penalty.
_INTERCEPT = 3.0


class Design:
    """Texts as rows of n-grams, each weighted by its inverse document frequency."""

    def __init__(self, texts: pl.Series, targets: Floats | None = None) -> None:
        """With `targets`, an n-gram weighs more the more unevenly it falls across them."""
        counts = count_ngrams(featurise(texts, fold(texts)))
        present = ((counts[0] + counts[1]) > 0).astype(np.float32)
        frequency = present.sum(axis=0)
        self.slots = np.flatnonzero(frequency >= FEWEST_TEXTS)
        self.present = present[:, self.slots]
        scales = np.log((1 + len(texts)) / (1 + frequency[self.slots])) + 1
        if targets is not None:
            by_target = self.present.T @ targets + 1
            scales *= np.sqrt(np.log(by_target / by_target.sum(axis=0)).std(axis=1) + 0.1)
        # Rounded as they will be stored.
        self.scales = scales.astype(np.float16)
        sizes = self.scales.astype(np.float32)
        blocks = [block[:, self.slots] for block in counts]
        lengths = [block @ sizes**2 for block in blocks]
        self.damping = DAMPING * np.median(lengths, axis=1)
        grams, pieces = (
            sparse.diags_array(1 / np.sqrt(length + extra)) @ block
            for block, length, extra in zip(blocks, lengths, self.damping, strict=True)
        )
        self.rows = (grams + pieces) @ sparse.diags_array(sizes)

    def model(self, coefficients: Floats, intercepts: Floats) -> Ngrams:
        slots, rounded = self.slots.astype(np.uint32), coefficients.astype(np.float16)
        return Ngrams(slots, self.scales, rounded, intercepts, self.damping)


def fit_one_of(texts: pl.Series, targets: Floats, share: float = 1.0) -> Ngrams:
    """Fit a logistic regression to each text's weight on each stance, and scale it by `share`."""
    design = Design(texts, targets)
    constant = np.full((len(texts), 1), _INTERCEPT)
    rows = sparse.hstack([design.rows, constant], format="csr", dtype=np.float32)
    fitted = share * regress(rows, targets, penalty=1.0)
    return design.model(fitted[:-1], _INTERCEPT * fitted[-1])


def fit_each_of(texts: pl.Series, labels: Floats) -> Ngrams:
    """Fit a support vector machine to each column of `labels`, after Wang and Manning (2012)."""
    design, coefficients, intercepts = Design(texts), [], []
    for has in labels.T:
        inside, outside = (design.present.T @ side + 1 for side in (has, 1 - has))
        size = (np.abs(np.log(inside / inside.sum() * outside.sum() / outside)) + 0.1) ** 0.75
        rows = design.rows @ sparse.diags_array(size)
        rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows)
        rarity = {0: 1, 1: np.sqrt(1 / has.mean() - 1)}
        fitted = LinearSVC(C=0.07, tol=0.05, class_weight=rarity, random_state=0).fit(rows, has)
        coefficients.append(fitted.coef_[0] * size)
        intercepts.append(fitted.intercept_[0])
    return design.model(np.column_stack(coefficients), np.array(intercepts))


def save(part: Ngrams | Network, path: Path) -> None:
    np.savez_compressed(path, **asdict(part))
