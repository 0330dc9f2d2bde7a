"""Who posts, with what stance, and to whom: the planted truth, as numbers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.demo.people import CIRCLES, LANGUAGE_SHARES, People, draw_between
from vaxgraph.demo.timeline import DAY, SPLIT, draw_times, unix_seconds

NOBODY = -1
# Each pair holds the value before the split, then from it on.
_TWEET_SHARES_BY_CAMP = ((0.34, 0.38, 0.28), (0.18, 0.3, 0.52))
# The chance of addressing one's own camp on purpose, which is also Newman's assortativity by camp.
_HOMOPHILY = np.array([0.6, 0.25])
_OFF_CAMP_STANCE = 0.1
_OTHER_LANGUAGE = 0.05
_RETWEETS, _REPLIES = 0.08, 0.3
_MENTION_CHANCES = (0.35, 0.1)
_THREAD_LIFE = 3 * DAY


@dataclass(frozen=True)
class Debate:
    """One entry for each tweet, in order of time. Users and tweets are row numbers, or NOBODY."""

    seconds: NDArray[np.int64]
    author: NDArray[np.int64]
    relevant: NDArray[np.bool_]
    stance: NDArray[np.int64]
    replied: NDArray[np.int64]
    retweeted: NDArray[np.int64]
    mentioned: list[NDArray[np.int64]]

    def thread_starts(self) -> NDArray[np.int64]:
        """Return the first tweet of each tweet's thread."""
        start = np.where(self.replied == NOBODY, np.arange(len(self.replied)), self.replied)
        while not np.array_equal(further := start[start], start):
            start = further
        return start


def draw_debate(
    tweets: int, people: People, relevant_share: float, rng: np.random.Generator
) -> Debate:
    """Return tweets whose stance shares shift, and whose homophily falls, at the split."""
    seconds = draw_times(tweets, rng)
    period = (seconds >= unix_seconds(SPLIT)).astype(np.int8)
    relevant = rng.random(tweets) < relevant_share
    lang = rng.choice(len(LANGUAGE_SHARES), tweets, p=LANGUAGE_SHARES)
    camp = _draw_camps(period, rng)
    circle = lang * len(STANCES) + camp
    author = people.draw(circle, people.activity, rng)
    stray = rng.integers(1, len(STANCES), tweets) * (rng.random(tweets) < _OFF_CAMP_STANCE)

    act = rng.random(tweets)
    retweets = act < _RETWEETS
    # A tweet answers or repeats one on the same subject, so relevance is part of the pool.
    parent = _draw_parents(
        seconds,
        pool=np.where(retweets, NOBODY, circle + CIRCLES * relevant),
        wanted=_draw_audience(circle, period, rng) + CIRCLES * relevant,
        appeal=(people.popularity / people.activity)[author],
        rng=rng,
    )
    parent[(act >= _RETWEETS + _REPLIES) | (author[parent] == author)] = NOBODY
    retweeted = np.where(retweets, parent, NOBODY)

    addressed = [author, np.where(parent == NOBODY, NOBODY, author[parent])]
    for chance in _MENTION_CHANCES:
        user = people.draw(_draw_audience(circle, period, rng), people.popularity, rng)
        repeated = np.any([user == other for other in addressed], axis=0)
        user[repeated | (retweeted != NOBODY) | (rng.random(tweets) >= chance)] = NOBODY
        addressed.append(user)
    return Debate(
        seconds=seconds,
        author=author,
        relevant=relevant,
        stance=(camp + stray) % len(STANCES),
        replied=np.where(retweets, NOBODY, parent),
        retweeted=retweeted,
        mentioned=addressed[2:],
    )


def _draw_camps(period: NDArray[np.int8], rng: np.random.Generator) -> NDArray[np.int64]:
    sizes = np.bincount(period, minlength=2)
    return np.concatenate(
        [
            rng.choice(len(STANCES), size, p=shares)
            for size, shares in zip(sizes, _TWEET_SHARES_BY_CAMP, strict=True)
        ]
    )


def _draw_audience(
    circle: NDArray[np.int64], period: NDArray[np.int8], rng: np.random.Generator
) -> NDArray[np.int64]:
    """Return the circle that each tweet addresses."""
    lang, camp = np.divmod(circle, len(STANCES))
    own_camp = rng.random(len(circle)) < _HOMOPHILY[period]
    lang = np.where(rng.random(len(circle)) < _OTHER_LANGUAGE, 1 - lang, lang)
    return lang * len(STANCES) + np.where(own_camp, camp, _draw_camps(period, rng))


def _draw_parents(
    seconds: NDArray[np.int64],
    pool: NDArray[np.int64],
    wanted: NDArray[np.int64],
    appeal: NDArray[np.float64],
    rng: np.random.Generator,
) -> NDArray[np.int64]:
    """Return for each tweet a recent, earlier one from the pool that it wants, if there is any."""
    parent = np.full(len(seconds), NOBODY)
    for number in range(2 * CIRCLES):
        offered, asking = np.flatnonzero(pool == number), np.flatnonzero(wanted == number)
        low = np.searchsorted(seconds[offered], seconds[asking] - _THREAD_LIFE)
        high = np.searchsorted(seconds[offered], seconds[asking])
        found = low < high
        parent[asking[found]] = offered[draw_between(appeal[offered], low[found], high[found], rng)]
    return parent
