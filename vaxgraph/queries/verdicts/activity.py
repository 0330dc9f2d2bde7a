"""What the procedure is given. Users are numbers, and day 0 is the date in question."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

NO_GROUP = -1


@dataclass(frozen=True)
class Interactions:
    """One entry for each interaction, in order of day. A tweet's entries stand together."""

    day: Ints
    tweet: Ints
    source: Ints
    target: Ints

    def between(self, first: int, end: int) -> "Interactions":
        rows = slice(*np.searchsorted(self.day, [first, end]))
        return Interactions(self.day[rows], self.tweet[rows], self.source[rows], self.target[rows])


@dataclass(frozen=True)
class Stances:
    """One entry for each tweet that has a stance."""

    day: Ints
    user: Ints
    stance: Ints


@dataclass(frozen=True)
class Activity:
    """The days from `first` up to `end`. Homophily is by stances, or by each user's group."""

    first: int
    end: int
    interactions: Interactions
    labels: Stances | Ints | None


def distinct(values: Ints) -> Ints:
    """The sorted distinct values. NumPy's `unique` hashes, which is several times slower here."""
    ordered = np.sort(values)
    return ordered[starts_of_runs(ordered)]


def starts_of_runs(values: Ints) -> Flags:
    """Mark each value that differs from the one before.

    >>> starts_of_runs(np.array([4, 4, 7])).tolist()
    [True, False, True]
    """
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def pack(high: Ints, low: Ints) -> Ints:
    """Pairs as single numbers that sort as the pairs do."""
    return high << 32 | low


def unpack(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def divide(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    """NaN where the divisor is zero."""
    quotient: Floats = top / np.where(bottom == 0, np.nan, bottom)
    return quotient
