"""When the generated tweets are posted, and the ids that carry those times."""

import numpy as np
from numpy.typing import NDArray

SPLIT = "2021-02-09"
DAY = 86_400
_FIRST_DAY, _END = "2020-06-01", "2021-10-01"
_TWITTER_EPOCH_MS = 1_288_834_974_657
# Relative activity in each hour of the day, UTC.
_HOURS = np.array([3, 2, 2, 2, 3, 4, 5, 6, 7, 7, 7, 7, 8, 8, 8, 9, 10, 10, 10, 9, 8, 6, 5, 4])


def unix_seconds(day: str) -> int:
    """Return the start of a day, UTC."""
    return int(np.datetime64(day, "s").astype(np.int64))


def draw_times(count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Return sorted Unix seconds with slow growth, bursty weeks and a daily rhythm."""
    first = unix_seconds(_FIRST_DAY)
    days = (unix_seconds(_END) - first) // DAY
    weeks = days // 7 + 1
    bursts = rng.lognormal(0, 0.25, weeks) * np.where(rng.random(weeks) < 0.1, 2.5, 1)
    daily = np.linspace(1, 1.6, days) * np.repeat(bursts, 7)[:days] * rng.lognormal(0, 0.15, days)
    hourly = np.outer(daily, _HOURS).ravel()
    hours = np.repeat(np.arange(len(hourly)), rng.multinomial(count, hourly / hourly.sum()))
    return np.sort(first + hours * 3600 + rng.integers(0, 3600, count))


def snowflakes(seconds: NDArray[np.int64], rng: np.random.Generator) -> NDArray[np.int64]:
    """Return rising Twitter ids for sorted times: milliseconds, then 22 bits that tell apart."""
    place_in_second = np.arange(len(seconds)) - np.searchsorted(seconds, seconds)
    low_bits = (place_in_second << 12) + rng.integers(0, 1 << 12, len(seconds))
    return ((seconds * 1000 - _TWITTER_EPOCH_MS) << 22) + low_bits
