"""Agreement between raters, and a model's accuracy, with 95% intervals.

Each measure takes weights with any leading axes, so that one call serves the whole bootstrap.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vaxgraph.queries.arrays import Floats

_DRAWS = 4000
# Invented tweets, spread evenly over all pairs of labels. Without them, raters who agree on ten
# tweets would be certain to agree on all.
_PRIOR = 1.5


@dataclass(frozen=True)
class Measured:
    """All None where the measure is undefined, as when every label is the same."""

    value: float | None
    low: float | None
    high: float | None


def cohen_kappa(table: Floats) -> Floats:
    """Cohen (1960), from the counts of each pair of two raters' labels.

    >>> round(float(cohen_kappa(np.array([[20.0, 5], [10, 15]]))), 2)
    0.4
    """
    chance = (table.sum(-1) * table.sum(-2)).sum(-1) / table.sum((-1, -2)) ** 2
    return _beyond(accuracy(table), chance)


def accuracy(table: Floats) -> Floats:
    share: Floats = np.trace(table, axis1=-2, axis2=-1) / table.sum((-1, -2))
    return share


def macro_f1(table: Floats) -> Floats:
    """The mean F1 of the labels that either side gave."""
    both = table.sum(-1) + table.sum(-2)
    mean: Floats = np.nanmean(2 * np.diagonal(table, axis1=-2, axis2=-1) / both, -1)
    return mean


def fleiss_kappa(votes: Floats, weights: Floats) -> Floats:
    """Fleiss (1971), from each tweet's votes for each label. Tweets may have unequal raters."""
    raters = votes.sum(1)
    agreeing = (votes * (votes - 1)).sum(1) / (raters * (raters - 1))
    weights = weights / weights.sum(-1, keepdims=True)
    return _beyond(weights @ agreeing, ((weights @ (votes / raters[:, None])) ** 2).sum(-1))


def krippendorff_alpha(votes: Floats, weights: Floats) -> Floats:
    """Krippendorff's alpha for nominal labels, from the same votes."""
    agreeing = weights @ ((votes * (votes - 1)).sum(1) / (votes.sum(1) - 1))
    totals = weights @ votes
    total = totals.sum(-1)
    return _beyond(agreeing / total, (totals * (totals - 1)).sum(-1) / (total * (total - 1)))


def of_pairs(measure: Callable[[Floats], Floats], table: Floats) -> Measured:
    prior = np.full(table.size, _PRIOR / table.size)
    return _bootstrap(
        lambda w: measure(w.reshape(*w.shape[:-1], *table.shape)), table.ravel(), prior
    )


def of_votes(measure: Callable[[Floats, Floats], Floats], votes: Floats) -> Measured:
    """Each row of `votes` is a tweet with two or more."""
    kinds, counts = np.unique(votes, axis=0, return_counts=True)
    single = np.eye(votes.shape[1])
    pairs = (single[:, None] + single).reshape(-1, len(single))
    every = np.vstack([kinds, pairs])
    seen = np.concatenate([counts, np.zeros(len(pairs))])
    prior = np.where(seen == 0, _PRIOR / len(pairs), 0)
    return _bootstrap(lambda weights: measure(every, weights), seen, prior)


def _beyond(observed: Floats, chance: Floats) -> Floats:
    return (observed - chance) / (1 - chance)


def _bootstrap(measure: Callable[[Floats], Floats], counts: Floats, prior: Floats) -> Measured:
    """Rubin's (1981) Bayesian bootstrap over tweets, of which there are `counts` of each kind."""
    weights = np.random.default_rng(0).dirichlet(counts + prior, _DRAWS) * (counts + prior).sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(measure(counts))
        if not np.isfinite(value):
            return Measured(None, None, None)
        low, high = np.nanquantile(measure(weights), [0.025, 0.975])
    return Measured(value, min(float(low), value), max(float(high), value))
