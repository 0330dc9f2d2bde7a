"""False alarms and power of emotion's correlations and peaks, on generated series."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from scipy.signal import lfilter

from vaxgraph.queries.peaks import extremes, standardised

Pair = tuple[np.ndarray, np.ndarray]


def persistent(random: np.random.Generator, days: int, memory: float) -> np.ndarray:
    """An AR(1) series of variance 1."""
    warm_up = 600
    shocks = random.normal(size=days + warm_up)
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks)[warm_up:]


def unrelated(
    random: np.random.Generator, curves: Sequence[np.ndarray]
) -> dict[str, Callable[[int], Pair]]:
    """Ways to draw an emotion and a series that has nothing to do with it."""

    def both(memory: float) -> Callable[[int], Pair]:
        return lambda days: (persistent(random, days, memory), persistent(random, days, memory))

    def real(days: int) -> Pair:
        curve = curves[random.integers(len(curves))]
        start = random.integers(50, len(curve) - days)
        mood = persistent(random, days, 0.95) + random.normal(size=days)
        return mood, curve[start : start + days]

    def with_gaps(days: int) -> Pair:
        mood, curve = real(days)
        return np.where(random.random(days) < 0.7, mood, np.nan), curve

    def thin_at_peaks(days: int) -> Pair:
        curve = real(days)[1]
        tweets = 1 + random.poisson(60 * (1 - curve / curve.max()) ** 4)
        noise = 2 * random.normal(size=days) / np.sqrt(tweets)
        return 0.1 * persistent(random, days, 0.9) + noise, curve

    return {
        "no persistence": both(0.0),
        "AR(1) 0.8": both(0.8),
        "AR(1) 0.95": both(0.95),
        "random walks": lambda days: tuple(random.normal(size=(2, days)).cumsum(axis=1)),
        "real curves": real,
        "real curves, 30% of days missing": with_gaps,
        "real curves, few tweets at their peaks": thin_at_peaks,
    }


def related(random: np.random.Generator, days: int, memory: float, r: float) -> Pair:
    first, other = persistent(random, days, memory), persistent(random, days, memory)
    return first, r * first + np.sqrt(1 - r**2) * other


def peak_days(random: np.random.Generator, tweets: int, jump: float, days: int = 365) -> list[int]:
    """The peaks and valleys of a drifting mood whose middle day is `jump` higher.

    Days hold about `tweets` tweets, unevenly, whose scores have a spread of 2.
    """
    counts = 1 + random.poisson(tweets * random.lognormal(-0.5, 1, days))
    mood = 5 + 0.2 * persistent(random, days, 0.97) + 0.08 * random.normal(size=days)
    mood[days // 2] += jump
    counts[days // 2] = tweets
    day = np.repeat(np.arange(days), counts)
    scores = pl.DataFrame({"day": day, "score": mood[day] + random.choice([-2, 2], len(day))})
    score = pl.col("score")
    daily = scores.group_by("day").agg(score.mean(), tweets=pl.len(), squares=(score**2).sum())
    return extremes(standardised(daily.sort("day"), 14, 10), 3.5)["day"].to_list()
