"""What the procedure is given. Users are numbers, and day 0 is the date in question."""

from dataclasses import dataclass

import numpy as np

from vaxgraph.queries.arrays import Ints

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
