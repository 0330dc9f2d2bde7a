"""What every analysis is given: one finished state of a study."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from vaxgraph.core.calendar import require_inside
from vaxgraph.core.errors import InputError, NoDataError, require_choice
from vaxgraph.core.settings import Settings
from vaxgraph.core.slice import Slice, SliceOptions
from vaxgraph.graph.schema import TIES
from vaxgraph.graph.store import Columns, Store
from vaxgraph.queries.conditions import conditions
from vaxgraph.queries.days import collected_days, day_and_month
from vaxgraph.queries.topic_model import NO_MODEL, CurrentTopics, StoredTopics

_CYPHER = Path(__file__).with_name("cypher")


@dataclass(frozen=True)
class Labelling:
    """How the tweets were annotated."""

    model: str
    accuracy: dict[str, str]  # by language
    keywords: list[str]
    brands: list[str]
    themes: dict[str, list[str]]  # by stance
    concerns: str  # their accuracy


@dataclass(frozen=True)
class Sampling:
    """What the user's random samples say of each relevant tweet. No `tweets` if none is usable."""

    # id, user_id, stratum, drawn, and for each stance the model's p_ and the label's y_ or null.
    # `asked` says whether a model gave that label.
    tweets: pl.LazyFrame | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Context:
    store: Store
    settings: Settings
    labelling: Labelling
    # Texts and profiles are read from the folder: no query of ours searches them.
    tweets: pl.LazyFrame
    users: pl.LazyFrame
    # The stored ranking of the default slice.
    leaders: pl.LazyFrame
    # Its argument says whether the labels of models that were asked may stand in for people's.
    sampling: Callable[[bool], Sampling] = lambda _: Sampling()
    # These two read the study's topics/ folder, so only an analysis of topics calls them.
    current_topics: Callable[[], CurrentTopics | None] = lambda: None
    topic_models: Callable[[], list[StoredTopics]] = list

    def slice(self, options: SliceOptions) -> Slice:
        part = Slice.parse(options, self.settings.dates)
        if part.theme is not None:
            themes = {name for names in self.labelling.themes.values() for name in names}
            require_choice("theme", part.theme, sorted(themes))
        if part.brand is not None:
            require_choice("brand", part.brand, self.labelling.brands)
        if part.lang is not None:
            present = self.tweets.select(pl.col("lang").drop_nulls().unique().sort()).collect()
            require_choice("tweet in the language", part.lang, present["lang"].to_list())
        if (topic := options.get("topic")) is not None:
            model = self.topics.model
            part = model.manifest.scope.narrow(replace(part, topic=model.find(topic)))
        return part

    @cached_property
    def topics(self) -> CurrentTopics:
        if (current := self.current_topics()) is None:
            raise NoDataError(NO_MODEL)
        return current

    def read(
        self, query: str, part: Slice, columns: Columns, *, monthly: bool = True, **values: Any
    ) -> pl.DataFrame:
        """Run a `.cypher` file. Only fixed fragments enter its text; values are parameters."""
        # A tweet that quotes the user whom it addresses has one relationship, marked `quoted`.
        quotes = "quote" in part.ties
        kinds = {*part.ties, "mention", "reply"} if quotes else set(part.ties)
        fragments = {
            "slice": " AND ".join(cypher for cypher, _ in conditions(part)) or "true",
            "period": "t.month" if monthly else "'all'",
            "tie_types": "|".join(tie.name for kind, tie in TIES.items() if kind in kinds),
            "tie_kinds": "(r.kind IN $ties OR r.quoted)" if quotes else "r.kind IN $ties",
            "author": "a.id = $author" if values.get("author") else "true",
            "addressed": "b.in_coordinated_group IS NULL" if part.drop_coordinated else "true",
        }
        cypher = _fill(query, fragments)
        known = {**values, **vars(part)}
        parameters = {name: _plain(known[name]) for name in re.findall(r"\$(\w+)", cypher)}
        return self.store.read(cypher, parameters, columns)

    def collected(self, part: Slice) -> pl.LazyFrame:
        """The slice's tweets, relevant or not, with `day` and `month`.

        They are read from the folder, since the embedded graph holds the relevant ones alone.
        """
        more = list(day_and_month(self.days["day"], self.settings.dates))
        if part.topic is not None:
            ids = self.topics.assigned.filter(topic=part.topic).select("id").collect()["id"]
            more.append(pl.col("id").is_in(ids.implode()).alias("in_topic"))
        if part.drop_coordinated:
            ids = self.read("coordinated", part, {"id": pl.String})["id"]
            inside = pl.col("author_id").is_in(ids.implode())
            more.append(pl.when(inside).then(True).alias("author_coordinated"))
        wanted = (condition for _, condition in conditions(part))
        return self.tweets.with_columns(more).filter("collected", *wanted)

    @cached_property
    def remembered(self) -> dict[tuple[str, Slice], pl.DataFrame]:
        """Answers, by query and slice, that several analyses of one report need."""
        return {}

    @cached_property
    def days(self) -> pl.DataFrame:
        return collected_days(self.tweets, self.settings.dates)

    def periods(self, part: Slice, step: str) -> pl.DataFrame:
        """The slice's days, each with its period, that period's start, and `has_data`."""
        dates, days = self.settings.dates, self.days
        if part.since:
            days = days.filter(pl.col("day") >= part.since)
        if part.until:
            days = days.filter(pl.col("day") < part.until)
        if part.months is not None:
            days = days.filter(dates.periods(days["day"], "month")["period"].is_in(part.months))
        return dates.periods(days["day"], step).with_columns(days["has_data"])

    def span_around(self, part: Slice, split: date) -> tuple[date, date]:
        """The slice's first and last day with data, which must lie on both sides of the split."""
        days = self.periods(part, "day").filter("has_data")["day"]
        if days.is_empty():
            raise InputError("No data in that period. Widen --since and --until.")
        require_inside(split, days[0], days[-1])
        return days[0], days[-1]

    def any_tweet(self, condition: pl.Expr) -> bool:
        return bool(self.tweets.select(condition.any()).collect().item())

    def require_authors(self) -> None:
        if not self.any_tweet(pl.col("collected") & pl.col("author_id").is_not_null()):
            raise NoDataError(
                "No tweet in this study has an author, so there are no users to class or "
                "connect. Load files with an author column (--column author=NAME names one), "
                "or timelines with --handle-from-filename."
            )

    def with_handles(self, table: pl.DataFrame) -> pl.DataFrame:
        handles = self.users.select("handle", user_id="id")
        return table.lazy().join(handles, "user_id", "left", maintain_order="left").collect()


def _fill(query: str, fragments: Mapping[str, str]) -> str:
    """Replace each {{name}} with that fragment, or else with the file of that name."""
    text = (_CYPHER / f"{query}.cypher").read_text("utf-8")
    return re.sub(
        r"{{(\w+)}}",
        lambda m: fragments[m[1]] if m[1] in fragments else _fill(m[1], fragments),
        text,
    )


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return value.isoformat() if hasattr(value, "isoformat") else value
