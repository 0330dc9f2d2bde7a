"""Cutting the days around a date into blocks of equal length."""

from dataclasses import dataclass

import numpy as np

from vaxgraph.core.vocabulary import BLOCK_DAYS
from vaxgraph.queries.arrays import Flags, Ints, distinct, pack, unpack
from vaxgraph.queries.verdicts.activity import Activity

LEAST_INTERACTIONS, LEAST_AUTHORS = 100, 30
# Farther out, a straight line is no fair account of the trend.
MOST_BLOCKS = 28
# Every block is thinned to the smallest, so one thin outer block would waste all the others.
_THINNEST_OUTER = 1 / 3


def needed(days: int) -> int:
    """Blocks needed on each side. In two weeks of days, a weekly rhythm can pass for a step."""
    return 10 if days == 1 else 6


@dataclass(frozen=True)
class Blocks:
    """So many blocks before the date, and so many from it on."""

    days: int
    before: int
    after: int

    def __len__(self) -> int:
        return self.before + self.after

    @property
    def enough(self) -> bool:
        return min(self.before, self.after) >= needed(self.days)

    @property
    def length(self) -> str:
        return "1 day" if self.days == 1 else f"{self.days} days"

    @property
    def first(self) -> int:
        return -self.before * self.days

    @property
    def end(self) -> int:
        return self.after * self.days

    def of(self, day: Ints) -> Ints:
        return day // self.days + self.before

    def narrowed(self, usable: Flags) -> "Blocks":
        """The unbroken run of usable blocks on each side of the date.

        >>> Blocks(7, 3, 2).narrowed(np.array([True, False, True, True, True]))
        Blocks(days=7, before=1, after=2)
        """
        sides = usable[: self.before][::-1], usable[self.before :]
        before, after = (int(np.logical_and.accumulate(side).sum()) for side in sides)
        return Blocks(self.days, before, after)

    def within(self, whole: "Blocks") -> slice:
        return slice(whole.before - self.before, whole.before + self.after)


def complete(activity: Activity, days: int) -> Blocks:
    """The blocks that lie wholly inside the data, however little they hold."""
    return Blocks(
        days, *(min(side // days, MOST_BLOCKS) for side in (-activity.first, activity.end))
    )


def cut(activity: Activity, days: int) -> Blocks:
    """The complete blocks next to the date that hold enough."""
    blocks = complete(activity, days)
    inside = activity.interactions.between(blocks.first, blocks.end)
    block = blocks.of(inside.day)
    interactions = np.bincount(block, minlength=len(blocks))
    authors = np.bincount(unpack(distinct(pack(block, inside.source)))[0], minlength=len(blocks))
    usable = (interactions >= LEAST_INTERACTIONS) & (authors >= LEAST_AUTHORS)
    if blocks.narrowed(usable).enough:
        inner = Blocks(days, needed(days), needed(days)).within(blocks)
        usable &= interactions >= _THINNEST_OUTER * interactions[inner].min()
    return blocks.narrowed(usable)


def choose(activity: Activity, days: int | None = None) -> Blocks:
    """The longest blocks of which there are enough or, failing that, those that come nearest."""
    tried = []
    for length in [days] if days else BLOCK_DAYS:
        tried.append(cut(activity, length))
        if tried[-1].enough:
            return tried[-1]
    return max(tried, key=lambda blocks: min(blocks.before, blocks.after) / needed(blocks.days))
