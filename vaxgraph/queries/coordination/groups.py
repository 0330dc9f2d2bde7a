"""Coordinated groups, their accounts, and the tweets that are the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from vaxgraph.core.calendar import Calendar
from vaxgraph.core.errors import InputError, require_positive
from vaxgraph.core.settings import LONGEST_WINDOW, Settings
from vaxgraph.core.slice import chosen
from vaxgraph.core.vocabulary import SIGNALS
from vaxgraph.queries.coordination.matching import Matches, accompanied
from vaxgraph.queries.coordination.signals import timed_posts


@dataclass(frozen=True)
class Rule:
    """Two accounts are linked if each has `repeats` tweets that the other matches in `seconds`."""

    seconds: int
    repeats: int
    signals: tuple[str, ...] = SIGNALS

    @classmethod
    def of(
        cls,
        settings: Settings,
        seconds: int | None = None,
        repeats: int | None = None,
        signals: str | Sequence[str] = SIGNALS,
    ) -> Self:
        """The study's rule, with whatever is given in its place."""
        require_positive("repeats", repeats)
        if seconds is not None and not 0 <= seconds <= LONGEST_WINDOW:
            raise InputError(f"seconds must be from 0 to {LONGEST_WINDOW}, not {seconds}.")
        return cls(
            settings.coordination_seconds if seconds is None else seconds,
            repeats or settings.coordination_repeats,
            chosen("signal", signals or SIGNALS, SIGNALS),
        )


class Coordination:
    def __init__(self, tweets: pl.LazyFrame, rule: Rule, calendar: Calendar) -> None:
        self.rule, self._calendar, self._window = rule, calendar, rule.seconds * 1_000_000
        posts, self.untimed = timed_posts(tweets, rule.signals, calendar)
        self.searched = posts.height
        repeated = [
            pl.col(name).is_duplicated() & pl.col(name).is_not_null() for name in rule.signals
        ]
        posts = posts.filter(pl.any_horizontal(repeated))
        self._users = posts["user_id"].unique().sort()
        self._posts = posts.with_columns(
            user=self._users.search_sorted(posts["user_id"]).cast(pl.Int64),
            time=pl.col("created_at").dt.epoch("us"),
        )
        self._matches = {
            name: Matches(self._posts, name, self._window, rule.repeats) for name in rule.signals
        }

    def pairs(self) -> pl.DataFrame:
        """source, target, signal and weight: the source's tweets that the target matches."""
        pairs = pl.concat(
            matches.pairs().with_columns(signal=pl.lit(name))
            for name, matches in self._matches.items()
        )
        return pairs.with_columns(
            self._users.gather(pairs[end]).alias(end) for end in ("source", "target")
        )

    @cached_property
    def evidence(self) -> pl.DataFrame:
        """group, id, user_id, created_at and signals of each tweet that another member matches."""
        groups = np.arange(len(self._users))
        for matches in self._matches.values():
            groups = matches.join(groups)
        posts = self._posts.with_columns(group=pl.Series(groups).gather(self._posts["user"]))
        columns = ["group", "id", "user_id", "created_at"]
        found = (
            pl.concat(
                accompanied(posts, ["group", name], self._window).select(
                    *columns, signals=pl.lit(name)
                )
                for name in self.rule.signals
            )
            .group_by(columns)
            .agg("signals")
            .sort("created_at", "id")
        )
        # A name from the first day stays the same as tweets are added, and identifies nobody.
        day = self._calendar.day_of(pl.col("created_at"))
        names = found.unique("group", keep="first", maintain_order=True).select(
            "group", name=pl.format("{}-{}", day, pl.int_range(1, pl.len() + 1).over(day))
        )
        named = found.join(names, "group", maintain_order="left")
        return named.with_columns(group="name").drop("name")

    @cached_property
    def accounts(self) -> pl.DataFrame:
        """group, user_id, and the number, first and last time of the account's evidence."""
        return self.evidence.group_by("group", "user_id").agg(_SPAN)

    @cached_property
    def groups(self) -> pl.DataFrame:
        found = pl.col("signals").explode().unique().cast(pl.Enum(SIGNALS)).sort().cast(pl.String)
        return self.evidence.group_by("group").agg(
            pl.col("user_id").n_unique().cast(pl.Int64).alias("accounts"), *_SPAN, found
        )


_SPAN = [
    pl.len().cast(pl.Int64).alias("tweets"),
    pl.col("created_at").min().alias("first"),
    pl.col("created_at").max().alias("last"),
]


def in_whole_study(tweets: pl.LazyFrame, settings: Settings) -> Coordination:
    """The groups that the graph holds and that `drop_coordinated` leaves out."""
    return Coordination(
        tweets.filter("relevant", ~pl.col("retweet")), Rule.of(settings), settings.dates
    )
