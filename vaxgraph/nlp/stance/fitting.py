"""Logistic regression on n-grams, for the shipped models and for those that users train."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance.features import SLOTS, Features, Floats, Indices

Counts = tuple[sparse.csr_array, sparse.csr_array]


def one_hot(stances: pl.Series) -> Floats:
    """Return a row for each label, all zeros where it is not a stance."""
    matches: Floats = (stances.to_numpy()[:, None] == np.array(STANCES)).astype(float)
    return matches


def count_ngrams(found: Features) -> Counts:
    """Count each slot in each text: once for word n-grams, once for character n-grams."""

    def tally(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)

    tokens = tally(found.token_text, found.token_word, (found.texts, found.distinct_words))
    pieces = tally(found.piece_word, found.piece_slot, (found.distinct_words, SLOTS))
    return tally(found.gram_text, found.gram_slot, (found.texts, SLOTS)), tokens @ pieces


def regress(
    design: sparse.csr_array, targets: Floats, penalty: float, offset: Floats | float = 0.0
) -> Floats:
    """Minimise cross-entropy plus an L2 penalty. Targets may be soft, and sum to any weight.

    `offset` is added to each text's scores, so that only a correction to them is learnt.
    """
    transposed, totals = design.T.tocsr(), targets.sum(axis=1, keepdims=True)
    shape = design.shape[1], targets.shape[1]

    def loss_and_slope(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(design @ flat.reshape(shape).astype(design.dtype) + offset, axis=1)
        errors = (np.exp(logs) * totals - targets).astype(design.dtype)
        loss = -(targets * logs).sum() + penalty / 2 * flat @ flat
        return loss, (transposed @ errors).ravel() + penalty * flat

    start = np.zeros(shape).ravel()
    found = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    weights: Floats = found.x.reshape(shape)
    return weights
