"""What is asked of a comparison, and the tweets that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

import polars as pl

from vaxgraph.core.errors import (
    InputError,
    NoDataError,
    require_choice,
    require_positive,
    require_seed,
)
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import BLOCK_DAYS, STANCES
from vaxgraph.queries.arrays import Ints
from vaxgraph.queries.attributes import attribute_groups
from vaxgraph.queries.context import Context
from vaxgraph.queries.verdicts.activity import NO_GROUP, Activity, Interactions, Stances


@dataclass(frozen=True)
class Span:
    """The days from `first` up to `end`, which is left out."""

    first: date
    end: date

    @property
    def last(self) -> date:
        return self.end - timedelta(1)

    @property
    def days(self) -> int:
        return (self.end - self.first).days

    def of(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.filter(pl.col("day").is_between(self.first, self.end, closed="left"))


@dataclass(frozen=True)
class Question:
    context: Context
    part: Slice
    splits: Sequence[date]  # in order
    threshold: int | None = None
    seed: int = 0
    attribute: str | None = None
    block_days: int | None = None
    # Narrows the slice to the tweets with these ids.
    only: pl.Series | None = None

    def __post_init__(self) -> None:
        self.context.require_authors()
        require_positive("threshold", self.threshold)
        if not self.splits:
            raise InputError("There is no date to compare at. Give one, such as 2021-02-09.")
        require_seed(self.seed)
        if self.block_days is not None:
            require_choice("block length", str(self.block_days), [str(n) for n in BLOCK_DAYS])

    @cached_property
    def periods(self) -> list[Span]:
        first, last = [self.context.span_around(self.part, day) for day in self.splits][-1]
        return [Span(*ends) for ends in pairwise([first, *self.splits, last + timedelta(1)])]

    @property
    def sides(self) -> list[tuple[Span, Span]]:
        """The periods that meet at each date."""
        return list(pairwise(self.periods))

    @cached_property
    def interactions(self) -> pl.DataFrame:
        """tweet, day, month, source and target, in an order that no file or engine decides."""
        table = self._read("addressed", replace(self.part, retweets=True), "month source target")
        return table.sort("day", "tweet", "target")

    @cached_property
    def groups(self) -> tuple[str, pl.DataFrame] | None:
        """The attribute's name, and the `group` of each `user_id` that has one."""
        if self.attribute is None:
            return None
        name, values = attribute_groups(self.context, self.attribute)
        if (known := values.drop_nulls()).is_empty():
            raise NoDataError(f"No user has a value for {name}. Load a table of users that has it.")
        return name, known

    def activities(self) -> list[Activity]:
        """The two periods around each date, as numbers."""
        users = self.context.users.select("id").collect()["id"].sort()
        as_number = pl.Enum(users)

        def numbers(column: pl.Series, names: pl.Enum = as_number) -> Ints:
            return column.cast(names).to_physical().cast(pl.Int64).to_numpy()

        def days(table: pl.DataFrame, split: date) -> Ints:
            return (table["day"] - split).dt.total_days().to_numpy()

        table = self.interactions
        tweet = table["tweet"].rle_id().cast(pl.Int64).to_numpy()
        source, target = numbers(table["source"]), numbers(table["target"])
        labels: Sequence[Stances | Ints | None]
        if self.groups:
            known = users.to_frame("user_id").join(
                self.groups[1], "user_id", "left", maintain_order="left"
            )
            group = (known["group"].rank("dense").cast(pl.Int64) - 1).fill_null(NO_GROUP)
            labels = [group.to_numpy()] * len(self.splits)
        elif self._of_one_stance():
            labels = [None] * len(self.splits)
        else:
            said = self._read("stance_of_each", self.part.on_any_subject(), "user_id stance")
            user, stance = numbers(said["user_id"]), numbers(said["stance"], pl.Enum(STANCES))
            labels = [Stances(days(said, split), user, stance) for split in self.splits]
        return [
            Activity(
                -before.days,
                after.days,
                Interactions(days(table, after.first), tweet, source, target),
                label,
            )
            for (before, after), label in zip(self.sides, labels, strict=True)
        ]

    def _of_one_stance(self) -> bool:
        stances = sum(self.part.theme in names for names in self.context.labelling.themes.values())
        return self.part.stance is not None or stances == 1

    def _read(self, query: str, part: Slice, columns: str) -> pl.DataFrame:
        names = dict.fromkeys(["tweet", "day", *columns.split()], pl.String)
        table = self.context.read(query, part, names).with_columns(pl.col("day").str.to_date("%F"))
        return (
            table if self.only is None else table.filter(pl.col("tweet").is_in(self.only.implode()))
        )
