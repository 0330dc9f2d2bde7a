"""The monthly results of the default slice, for Browser and for quick answers.

They are counted in the study's tables, so they need no graph.
"""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from vaxgraph.core.settings import Settings
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.queries.classes import CLASS, class_rule
from vaxgraph.queries.days import collected_days, day_and_month
from vaxgraph.queries.influencers import DEGREES, STORED_RANKS, degrees, leading, months_of

_COUNTS = ["tweets", *STANCES]
_KEY = ["month", "user_id"]


@dataclass(frozen=True)
class Derived:
    tweets: pl.LazyFrame
    # `row` numbers the tweets.
    ties: pl.LazyFrame
    users: pl.LazyFrame
    settings: Settings

    def months(self) -> pl.DataFrame:
        periods = self.settings.dates.periods(self._days["day"], "month")
        return months_of(periods.with_columns(self._days["has_data"]))

    def leaders(self) -> pl.DataFrame:
        """The table of `influencers`, down to the last stored rank."""
        leaders = leading(self._degrees, STORED_RANKS)
        own = self._posts.filter(pl.col("user_id").is_in(leaders["user_id"].implode()))
        handles = self.users.select("handle", user_id="id")
        return (
            leaders.join(self._classes(own, _KEY), _KEY, "left")
            .lazy()
            .join(handles, "user_id", "left")
            .select("month", "rank", "user_id", "handle", *DEGREES, CLASS)
            .sort("month", "rank")
            .collect()
        )

    def active_in(self) -> pl.DataFrame:
        """A row for each user who posted or was addressed in a month."""
        ranks = leading(self._degrees, STORED_RANKS).select(*_KEY, "rank")
        return (
            self._classes(self._posts, _KEY)
            .join(self._degrees, _KEY, "full", coalesce=True)
            .join(ranks, _KEY, "left")
            .select(
                pl.col("user_id").alias("source"),
                pl.col("month").alias("target"),
                CLASS,
                pl.col(*_COUNTS, *DEGREES).fill_null(0),
                "rank",
            )
        )

    @cached_property
    def interacted(self) -> pl.DataFrame:
        kind, authors = pl.col("kind"), self._posts.lazy().select("row", "month", source="user_id")
        return (
            self.ties.filter(kind.is_in(Slice().ties))
            .join(authors, "row")
            .group_by("source", "target", "month")
            .agg(
                weight=pl.len(), mentions=(kind == "mention").sum(), replies=(kind == "reply").sum()
            )
            .cast({pl.UInt32: pl.Int64})
            .collect()
        )

    def overall_classes(self) -> pl.DataFrame:
        """Every user's class over the whole study."""
        classes = self._classes(self._posts, ["user_id"]).select("class", id="user_id")
        return self.users.select("id").collect().join(classes, "id", "left").with_columns(CLASS)

    @cached_property
    def _days(self) -> pl.DataFrame:
        return collected_days(self.tweets, self.settings.dates)

    @cached_property
    def _posts(self) -> pl.DataFrame:
        """The relevant tweets that have an author."""
        _, month = day_and_month(self._days["day"], self.settings.dates)
        return (
            self.tweets.with_row_index("row")
            .filter("relevant", pl.col("author_id").is_not_null())
            .select("row", "retweet", "stance", month, user_id="author_id")
            .collect()
        )

    @cached_property
    def _degrees(self) -> pl.DataFrame:
        return degrees(self.interacted)

    def _classes(self, posts: pl.DataFrame, key: list[str]) -> pl.DataFrame:
        return (
            posts.lazy()
            .filter(~pl.col("retweet"))
            .group_by(key)
            .agg(tweets=pl.len(), **{name: (pl.col("stance") == name).sum() for name in STANCES})
            .cast({pl.UInt32: pl.Int64})
            .with_columns(class_rule(self.settings.class_majority))
            .collect()
        )
