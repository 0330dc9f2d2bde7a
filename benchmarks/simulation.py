"""Generated debates with a known truth, as the arrays that the verdicts are computed from.

Nothing in them is steady: weeks and days come in bursts, weekends differ, accounts come and go,
and the habits that the measures respond to drift.
"""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from vaxgraph.queries.verdicts.activity import Activity, Interactions, Stances

CAMP_SHARES = np.array([0.25, 0.35, 0.4])
CAMPS = len(CAMP_SHARES)
ADDRESSING, SECOND_MENTION = 0.8, 0.15
RECENT_PARTNERS, NOBODY = 3, -1
# So many interactions happen at once, unaware of each other.
_MOMENT = 200
# The days that a drift remembers: the news of a week, and the mood of a season.
MEMORIES = (5, 90)


@dataclass(frozen=True)
class World:
    """A pair is the value before the date and from it on or, if `smooth`, at the two ends."""

    volume: tuple[float, float] = (1, 1)  # of each person
    people: tuple[float, float] = (1, 1)
    preference: tuple[float, float] = (0.5, 0.5)  # of choosing a new partner in one's own camp
    closing: tuple[float, float] = (0.25, 0.25)  # of addressing a partner's partner
    returning: tuple[float, float] = (0.2, 0.2)  # of addressing a recent partner again
    smooth: bool = False
    slow_start: bool = False  # the first half of the earlier period grows from 1% of the volume
    tweets: int = 80_000
    accounts: int = 2_000  # at any one time; about twice as many take part in all


@dataclass(frozen=True)
class Errors:
    """How tweets are mislabelled. Pairs are as in `World`."""

    wrong: tuple[float, float] = (0.35, 0.35)
    # The share of a user's tweets that all get one and the same label, right or wrong.
    repeating: tuple[float, float] = (0, 0)
    smooth: bool = False


@dataclass(frozen=True)
class Debate:
    first: int
    end: int
    day: np.ndarray  # of each tweet
    author: np.ndarray
    camp: np.ndarray  # of each user
    interactions: Interactions

    def by_camp(self) -> Activity:
        return Activity(self.first, self.end, self.interactions, self.camp)

    def labelled(self, errors: Errors, seed) -> Activity:
        rng, users, tweets = np.random.default_rng(seed), len(self.camp), len(self.day)
        wrong, repeating = (
            _course(pair, self.first, self.end, errors.smooth)[self.day - self.first]
            for pair in (errors.wrong, errors.repeating)
        )
        habit = rng.random(tweets) < repeating
        luck = np.where(habit, rng.random(users)[self.author], rng.random(tweets))
        stray = np.where(
            habit, rng.integers(1, CAMPS, users)[self.author], rng.integers(1, CAMPS, tweets)
        )
        stance = (self.camp[self.author] + stray * (luck < wrong)) % CAMPS
        labels = Stances(self.day, self.author, stance)
        return Activity(self.first, self.end, self.interactions, labels)


def simulate(world: World, before: int, after: int, seed) -> Debate:
    """A debate over so many days before the date and after it."""
    rng, days = np.random.default_rng(seed), before + after
    week, weekday = np.divmod(np.arange(days) + rng.integers(7), 7)
    weekend = weekday >= 5

    def course(pair):
        return _course(pair, -before, after, world.smooth)

    def drift(spread):
        return spread * sum(_wander(days, memory, rng) for memory in MEMORIES)

    bursts = _bursts(week[-1] + 1, 0.2, 0.1, rng)[week] * _bursts(days, 0.15, 0.03, rng)
    daily = course(world.volume) * course(world.people) * bursts * np.exp(drift(0.1))
    daily *= np.where(weekend, 0.65, 1)
    if world.slow_start:
        daily[: before // 2] *= np.geomspace(0.01, 1, before // 2)
    day = np.repeat(np.arange(days), rng.multinomial(world.tweets, daily / daily.sum()))

    crowd = _Crowd(world, week, course(world.people), rng)
    author = crowd.draw(crowd.activity, day, crowd.draw_camps(len(day)))
    first = np.flatnonzero(rng.random(len(day)) < ADDRESSING)
    tweet = np.sort(np.concatenate([first, first[rng.random(len(first)) < SECOND_MENTION]]))
    when, source = day[tweet], author[tweet]

    preference = course(world.preference) + drift(0.02) + 0.05 * weekend
    own = rng.random(len(tweet)) < preference[when]
    camp = np.where(own, crowd.camp[source], crowd.draw_camps(len(tweet)))
    target = crowd.draw(crowd.popularity, when, camp)
    closing = (course(world.closing) + drift(0.015) + 0.04 * weekend)[when]
    returning = (course(world.returning) + drift(0.015))[when]
    target = _follow_partners(source, target, closing, returning, rng)

    kept = source != target
    kept[1:] &= (tweet[1:] != tweet[:-1]) | (target[1:] != target[:-1])
    interactions = Interactions(when[kept] - before, tweet[kept], source[kept], target[kept])
    return Debate(-before, after, day - before, author, crowd.camp, interactions)


class _Crowd:
    """Seats in order of camp. Each changes hands now and then, and each week has its own stars."""

    def __init__(self, world, week, people, rng):
        self.rng = rng
        sizes = (CAMP_SHARES * world.accounts * max(world.people)).astype(int)
        self.bounds, seats = np.concatenate([[0], np.cumsum(sizes)]), sizes.sum()
        # A week is cut in two where the number of people changes.
        changes = (np.diff(week, prepend=-1) != 0) | (np.diff(people, prepend=0) != 0)
        self.spell = np.cumsum(changes) - 1
        spells = self.spell[-1] + 1
        turns = np.arange(spells)[:, None] / spells * rng.uniform(0, 2, seats) + rng.random(seats)
        self.user = turns.astype(int) * seats + np.arange(seats)
        self.camp = np.tile(np.repeat(np.arange(CAMPS), sizes), 3)
        activity = rng.lognormal(0, 1.2, len(self.camp))
        popularity = np.sqrt(activity) * rng.lognormal(0, 1.1, len(self.camp))
        present = rng.random(seats) * max(world.people) < people[changes][:, None]
        mood = present * rng.standard_exponential(self.user.shape)
        self.activity, self.popularity = (
            np.concatenate([[0], np.cumsum(weight[self.user] * mood)])
            for weight in (activity, popularity)
        )

    def draw_camps(self, count):
        return self.rng.choice(CAMPS, count, p=CAMP_SHARES)

    def draw(self, cumulative, day, camp):
        start = self.spell[day] * self.user.shape[1]
        low, high = (cumulative[start + self.bounds[edge]] for edge in (camp, camp + 1))
        point = low + self.rng.random(len(day)) * (high - low)
        return self.user.ravel()[np.searchsorted(cumulative, point) - 1]


def _follow_partners(source, target, closing, returning, rng):
    """Turn some interactions to a recent partner, and some to a recent partner of such a one."""
    luck, picks = rng.random(len(source)), rng.integers(RECENT_PARTNERS, size=(2, len(source)))
    closes, returns = luck < closing, luck >= 1 - returning
    # Each user's last partners, newest first. The last row belongs to NOBODY.
    recent = np.full((max(source.max(), target.max()) + 2, RECENT_PARTNERS), NOBODY)
    target = target.copy()
    for start in range(0, len(source), _MOMENT):
        now = slice(start, start + _MOMENT)
        author = source[now]
        near = recent[author, picks[0, now]]
        far = recent[near, picks[1, now]]
        turned = np.where(closes[now], far, np.where(returns[now], near, NOBODY))
        target[now] = np.where((turned == NOBODY) | (turned == author), target[now], turned)
        new = (recent[author] != target[now, None]).all(axis=1)
        recent[author[new]] = np.column_stack([target[now][new], recent[author[new], :-1]])
    return target


def _course(pair, first, end, smooth):
    if smooth:
        return np.linspace(*pair, end - first)
    return np.where(np.arange(first, end) < 0, *pair).astype(float)


def _wander(days, memory, rng):
    """A stationary AR(1) series of unit variance."""
    rho, shocks = np.exp(-1 / memory), rng.normal(size=days)
    shocks[1:] *= np.sqrt(1 - rho**2)
    return lfilter([1], [1, -rho], shocks)


def _bursts(count, spread, chance, rng):
    return rng.lognormal(0, spread, count) * np.where(rng.random(count) < chance, 2.5, 1)
