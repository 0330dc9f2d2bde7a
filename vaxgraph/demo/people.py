"""The generated users: their camps, names, activity and popularity."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.demo.grammar import LANGUAGES, compose

# A circle is one camp in one language, numbered language * 3 + camp.
CIRCLES = len(LANGUAGES) * len(STANCES)
LANGUAGE_SHARES = (0.45, 0.55)
_CAMP_SHARES = (0.25, 0.35, 0.4)
_TWEETS_PER_USER = 15
_KINDS = ("personal", "organisation")
_ORGANISATION_SHARE_BY_CAMP = np.array([0.02, 0.2, 0.06])
# Each circle's influencer is this many times as popular as its next user.
_INFLUENCER_LEAD = 5


@dataclass(frozen=True)
class People:
    """Users in order of circle, with the weights by which they are drawn."""

    table: pl.DataFrame
    circle: NDArray[np.int64]
    activity: NDArray[np.float64]
    popularity: NDArray[np.float64]

    def draw(
        self, circle: NDArray[np.int64], weights: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.int64]:
        """Return the row of one user from each given circle."""
        bounds = np.searchsorted(self.circle, np.arange(CIRCLES + 1))
        return draw_between(weights, bounds[circle], bounds[circle + 1], rng)


def draw_between(
    weights: NDArray[np.float64],
    low: NDArray[np.int64],
    high: NDArray[np.int64],
    rng: np.random.Generator,
) -> NDArray[np.int64]:
    """Return a position in each range `low <= position < high`, in proportion to its weight."""
    total = np.concatenate([[0], np.cumsum(weights)])
    point = total[low] + rng.random(len(low)) * (total[high] - total[low])
    position: NDArray[np.int64] = np.searchsorted(total, point, side="right") - 1
    return position.clip(low, high - 1)


def draw_people(tweets: int, rng: np.random.Generator) -> People:
    """Return about one user for every 15 tweets, and at least two in each circle."""
    spare = max(tweets // _TWEETS_PER_USER - 2 * CIRCLES, 0)
    sizes = 2 + rng.multinomial(spare, np.outer(LANGUAGE_SHARES, _CAMP_SHARES).ravel())
    circle = np.repeat(np.arange(CIRCLES), sizes)
    lang, camp = np.divmod(circle, len(STANCES))
    count = len(circle)

    activity = rng.lognormal(0, 1.2, count)
    popularity = np.sqrt(activity) * rng.lognormal(0, 1.2, count)
    influencers = np.cumsum(sizes) - sizes
    activity[influencers] = np.quantile(activity, 0.99)
    popularity[influencers] = _INFLUENCER_LEAD * np.maximum.reduceat(popularity, influencers)

    kind = (rng.random(count) < _ORGANISATION_SHARE_BY_CAMP[camp]).astype(np.int64)
    # The number keeps handles distinct, within Twitter's 15 characters.
    number = pl.Series(rng.permutation(count) + 10).cast(pl.String)
    stem = compose([["handle"]], np.zeros_like(kind), lang, rng).str.to_lowercase()
    table = pl.DataFrame(
        {
            "id": pl.Series(10**8 + rng.choice(4 * 10**9, count, replace=False)).cast(pl.String),
            "handle": stem.str.head(15 - len(str(count + 10))) + number,
            "name": compose([["name"], ["organisation"]], kind, lang, rng),
            "lang": pl.Series(LANGUAGES).gather(lang),
            "camp": pl.Series(STANCES).gather(camp),
            "influencer": np.isin(np.arange(count), influencers),
            "kind": pl.Series(_KINDS).gather(kind),
        }
    )
    return People(table, circle, activity, popularity)
