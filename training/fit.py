"""Fits and calibrates the weights of the n-gram model."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance.features import SLOTS, featurise
from vaxgraph.nlp.stance.ngram import Floats, Weights
from vaxgraph.nlp.text import fold

FEWEST_TEXTS = 2
# How far labels lean to rare stances: at 0 not at all, at 1 as if all were equally common.
LEANING = 0.5
# The share of the median squared length that is added to every text's.
DAMPING = 0.5
# An intercept's feature is this large, which all but frees it from the penalty.
_INTERCEPT = 3.0

Counts = tuple[sparse.csr_array, sparse.csr_array]


def one_hot(stances: pl.Series) -> Floats:
    """Return a row for each label, all zeros where it is not a stance."""
    return (stances.to_numpy()[:, None] == np.array(STANCES)).astype(float)


def fit(texts: pl.Series, targets: Floats, labellers: pl.Series, contrast: float) -> Weights:
    """Fit a logistic regression to `targets`: for each text, its weight on each stance.

    Each labeller has intercepts of its own, so that its habits stay out of the weights; the
    first text's are kept. A feature's size is its inverse document frequency, times how unevenly
    it falls across stances to the power `contrast` (after Wang and Manning 2012).
    """
    counts = _counts(texts)
    present = ((counts[0] + counts[1]) > 0).astype(np.float32)
    frequency = present.sum(axis=0)
    slots = np.flatnonzero(frequency >= FEWEST_TEXTS)
    by_stance = (present.T @ targets)[slots] + 1
    unevenness = np.log(by_stance / by_stance.sum(axis=0)).std(axis=1) + 0.1
    rarity = np.log((1 + len(texts)) / (1 + frequency[slots])) + 1
    # Rounded as they will be stored.
    scales = (rarity * unevenness**contrast).astype(np.float16).astype(np.float32)
    damping = DAMPING * np.array([np.median(block[:, slots] @ scales**2) for block in counts])

    names = labellers.unique(maintain_order=True).to_numpy()
    own = _INTERCEPT * (labellers.to_numpy()[:, None] == names)
    features = _design(counts, slots, scales, damping)
    design = sparse.hstack([features, own], format="csr", dtype=np.float32)
    fitted = _regress(design, targets, penalty=1.0)
    intercepts = _INTERCEPT * fitted[len(slots)]
    return Weights(slots, scales, fitted[: len(slots)], intercepts, damping, _priorities(targets))


def recalibrate(weights: Weights, tweets: pl.DataFrame) -> Weights:
    """Map the scores onto the labels of `tweets`, which moves the lines between stances."""
    targets = one_hot(tweets["stance"])
    design = np.column_stack([scores(weights, tweets["text"]), np.ones(len(tweets))])
    mapping = _regress(sparse.csr_array(design), targets, penalty=0.1)
    return replace(
        weights,
        coefficients=weights.coefficients @ mapping[:-1],
        intercepts=weights.intercepts @ mapping[:-1] + mapping[-1],
        priorities=_priorities(targets),
    )


def temper(weights: Weights, tweets: pl.DataFrame) -> Weights:
    """Scale the scores to be as sure as `tweets` bear out. No label changes."""
    raw, targets = scores(weights, tweets["text"]), one_hot(tweets["stance"])
    factor = minimize(
        lambda factor: -(targets * log_softmax(factor * raw, axis=1)).sum(), 1.0, bounds=[(0.1, 1)]
    ).x[0]
    return replace(
        weights,
        coefficients=weights.coefficients * factor,
        intercepts=weights.intercepts * factor,
        priorities=weights.priorities**factor,
    )


def scores(weights: Weights, texts: pl.Series) -> Floats:
    """Return the log odds of each stance, up to a constant."""
    design = _design(_counts(texts), weights.slots, weights.scales, weights.damping)
    return design @ weights.coefficients + weights.intercepts


def _priorities(targets: Floats) -> Floats:
    return (targets.sum(axis=0) / targets.sum()) ** -LEANING


def _counts(texts: pl.Series) -> Counts:
    """Count each slot in each text: once for word n-grams, once for character n-grams."""

    def tally(rows, columns, shape):
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)

    found = featurise(texts, fold(texts))
    tokens = tally(found.token_text, found.token_word, (found.texts, found.distinct_words))
    pieces = tally(found.piece_word, found.piece_slot, (found.distinct_words, SLOTS))
    return tally(found.gram_text, found.gram_slot, (found.texts, SLOTS)), tokens @ pieces


def _design(counts: Counts, slots, scales: Floats, damping: Floats) -> sparse.csr_array:
    def scaled(block, extra):
        return sparse.diags_array(1 / np.sqrt(block @ scales**2 + extra)) @ block

    grams, pieces = map(scaled, (block[:, slots] for block in counts), damping)
    return (grams + pieces) @ sparse.diags_array(scales)


def _regress(design: sparse.csr_array, targets: Floats, penalty: float) -> Floats:
    """Minimise cross-entropy plus an L2 penalty. Targets may be soft, and sum to any weight."""
    transposed, totals = design.T.tocsr(), targets.sum(axis=1, keepdims=True)

    def loss_and_slope(flat):
        logs = log_softmax(design @ flat.reshape(-1, len(STANCES)).astype(design.dtype), axis=1)
        errors = (np.exp(logs) * totals - targets).astype(design.dtype)
        loss = -(targets * logs).sum() + penalty / 2 * flat @ flat
        return loss, (transposed @ errors).ravel() + penalty * flat

    start = np.zeros(design.shape[1] * len(STANCES))
    found = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return found.x.reshape(-1, len(STANCES))
