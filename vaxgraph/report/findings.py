"""What a report shows. No user is in here but the influencers, under the names to be shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.settings import Settings
from vaxgraph.queries.context import Labelling
from vaxgraph.queries.topic_model import Manifest
from vaxgraph.queries.words import Words
from vaxgraph.report.timeline import Timeline
from vaxgraph.report.wording import day_name

ALL, SIDES = "all", ("before", "after")
WEEK = 7


class PeakRule(NamedTuple):
    around: int
    threshold: float
    min_tweets: int


# The defaults of `emotion-peaks`.
PEAKS = PeakRule(14, 3.5, 10)


@dataclass(frozen=True)
class Stances:
    # By step; and in one row for the whole study and for each side of the split.
    series: Mapping[str, Result]
    totals: Mapping[str, Result]
    by_attribute: Mapping[str, pl.DataFrame]
    sources: pl.DataFrame


@dataclass(frozen=True)
class Emotions:
    step: str
    series: Result
    totals: Mapping[str, Result]
    peaks: Result
    # With the user's series, if there are any, and then the means of those that are drawn.
    correlation: Result | None
    outside: pl.DataFrame | None


@dataclass(frozen=True)
class Content:
    themes: pl.DataFrame
    correlations: pl.DataFrame
    concerns: Result
    brands: pl.DataFrame
    words: Words


@dataclass(frozen=True)
class People:
    classes: Result
    overall: pl.DataFrame
    tweets_per_user: pl.DataFrame
    moves: pl.DataFrame
    # As `influencers` lists them, with `user` in place of the id and the handle.
    ranking: Result
    ranked_classes: pl.DataFrame


@dataclass(frozen=True)
class Drawing:
    users: pl.DataFrame  # user (null unless an influencer), class, interactions, x, y
    pairs: pl.DataFrame  # a, b, weight
    # False if the least active users or the weakest ties had to be left out.
    complete: bool


@dataclass(frozen=True)
class Networks:
    comparison: Result
    blocks: pl.DataFrame
    drawings: Mapping[str, Drawing]


@dataclass(frozen=True)
class Topics:
    model: str
    manifest: Manifest
    # topic, brand, name, size, share, words, factor, factor_source, summary, unassigned_share, x, y
    table: pl.DataFrame
    # How many summaries cannot be shown.
    withheld: int
    factors: pl.DataFrame
    factors_over_time: pl.DataFrame
    over_time: pl.DataFrame
    by_stance: pl.DataFrame
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Findings:
    status: Result
    # What a reader of any result must be told.
    warnings: tuple[str, ...]
    settings: Settings
    labelling: Labelling
    versions: Mapping[str, str]
    pseudonyms: bool
    timeline: Timeline
    # The relevant share by step, and its daily mean on each side of the split.
    relevance: Mapping[str, pl.DataFrame]
    around: pl.DataFrame | None
    # The relevant tweets, by the rule that admitted them.
    admitted: Mapping[str, int]
    stances: Stances
    emotions: Emotions
    content: Content
    topics: Topics | None
    # Both are None without authors, which `no_authors` then explains.
    no_authors: str
    people: People | None
    networks: Networks | None

    @cached_property
    def held(self) -> dict[str, Any]:
        return self.status.table.row(0, named=True)

    @property
    def guessed(self) -> bool:
        """Whether a model gave any of the stances."""
        return "model" in self.stances.sources["source"]

    @property
    def own_labels(self) -> bool:
        return "user" in self.stances.sources["source"]

    @property
    def read_as(self) -> str:
        """A stance describes how a tweet was labelled, never what a person believes."""
        return "read as" if self.guessed else "labelled"

    @property
    def stance_caveat(self) -> str:
        if not self.guessed:
            return "Stances are the study's own labels."
        which = "Some stances" if self.own_labels else "Stances"
        return f"{which} are a model's guesses, not corrected for its errors."

    @property
    def dates(self) -> str:
        days = self.timeline.days
        return " to ".join(dict.fromkeys([self.day(days[0]), self.day(days[-1])]))

    @property
    def split_name(self) -> str:
        return self.day(self.timeline.split) if self.timeline.split else ""

    def day(self, day: date | str, *, short: bool = False) -> str:
        return day_name(day, self.settings.dates, short=short)
