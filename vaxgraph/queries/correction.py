"""Shares corrected for a model's errors by a random sample of labels.

This is prediction-powered inference (Angelopoulos et al. 2023): the model's mean probability, plus
its mean error on the sample. Rows are tweets, and the columns of an array are stances.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vaxgraph.queries.arrays import Floats

FEWEST_LABELS = 10
# The largest share of tweets that no label speaks for. The interval allows them any stance.
MOST_UNKNOWN = 0.2


@dataclass(frozen=True)
class Shares:
    estimate: Floats
    low: Floats
    high: Floats


def reliance(guesses: Floats, labels: Floats) -> float:
    """How far to lean on the model, from 0 to 1: the slope of the labels on its probabilities.

    With it a poor model leaves the interval as narrow as the labels alone would.
    """
    if len(labels) < FEWEST_LABELS:
        return 0.0
    centred = guesses - guesses.mean(axis=0)
    spread = float((centred**2).sum())
    return float(np.clip((centred * labels).sum() / spread, 0, 1)) if spread > 1e-9 else 0.0


def correct(
    guesses: Floats, labels: Floats, drawn: NDArray[np.bool_], strata: NDArray[np.int64], on: float
) -> Shares | None:
    """The shares among these tweets, with 95% intervals, or None if too little is known.

    `labels` is NaN where there is none. The tweets of one stratum had the same chance to be
    `drawn`. `on` is the `reliance`.
    """
    known = ~np.isnan(labels[:, 0])
    floor = labels[known].sum(axis=0) / len(labels)
    if known.all():
        return Shares(floor, floor, floor)
    _, stratum, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    # A stratum that is labelled whole needs no estimate.
    whole = (np.bincount(stratum, known) == sizes)[stratum]
    sample = drawn & ~whole
    taken = np.bincount(stratum, sample)
    unreached = ~whole & (taken[stratum] == 0)
    rest = ~(whole | sample | unreached)
    # How many other tweets each drawn one stands for.
    weights = (sizes / np.maximum(taken, 1) - 1)[stratum[sample]]
    unknown = (unreached & ~known).sum() + (weights + 1)[~known[sample]].sum()
    too_few = rest.any() and (sample & known).sum() < FEWEST_LABELS
    if too_few or unknown > MOST_UNKNOWN * len(labels):
        return None

    def total(blank: Floats, side: int) -> Floats:
        filled = np.where(known[:, None], labels, blank)
        counted: Floats = filled[~rest].sum(axis=0)
        if not rest.any():
            return counted
        errors = filled[sample] - on * guesses[sample]
        error = _limit(errors, weights, on, side) if side else weights @ errors / weights.sum()
        return counted + on * guesses[rest].sum(axis=0) + rest.sum() * error

    # Whatever the sample says, the labels that exist bound the share.
    open_share = 1 - known.mean()
    above = np.maximum(total(guesses, 0) / len(labels) - floor, 0) + 1e-12
    estimate = floor + open_share * above / above.sum()
    low = np.clip(total(np.zeros(1), -1) / len(labels), floor, estimate)
    high = np.clip(total(np.ones(1), 1) / len(labels), estimate, floor + open_share)
    return Shares(estimate, low, high)


def _limit(errors: Floats, weights: Floats, on: float, side: int) -> Floats:
    """One end of the 95% interval for the mean error of the tweets that were not drawn.

    A normal interval is too narrow where errors or a stance are rare. So, as Clopper and Pearson's
    does, this adds one case of the worst kind and takes the quantile of a beta distribution.
    """
    from scipy.special import betaincinv

    scaled = np.vstack([(errors + on) / (1 + on), np.full(errors.shape[1], float(side > 0))])
    weights = np.append(weights, weights.max())
    mean = np.clip(weights @ scaled / weights.sum(), 1e-9, 1 - 1e-9)
    variance = (weights * (weights + 1)) @ (scaled - mean) ** 2 / weights.sum() ** 2
    size = np.clip(mean * (1 - mean) / np.maximum(variance, 1e-18) - 1, 1e-3, 1e9)
    quantile: Floats = betaincinv(mean * size, (1 - mean) * size, 0.5 + side * 0.475)
    return quantile * (1 + on) - on
