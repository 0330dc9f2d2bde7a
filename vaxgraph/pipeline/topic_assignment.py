"""Applying stored topic models to a study's tweets: each one's topic, and the adopted rule."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from vaxgraph.core.calendar import Calendar
from vaxgraph.pipeline.files import fingerprint
from vaxgraph.pipeline.memo import memoised
from vaxgraph.pipeline.topic_store import TopicStore
from vaxgraph.pipeline.versions import code_version
from vaxgraph.queries.topic_model import LEAST_WEIGHT, StoredTopics, listed

if TYPE_CHECKING:
    from vaxgraph.topics import TopicModel


def memo_name(model: StoredTopics) -> str:
    """The folder of the cache that remembers what the model said of each text."""
    return f"assigned-{fingerprint(code_version('nlp', 'topics'), model.manifest.id)}"


def assign(
    store: TopicStore, model: StoredTopics, tweets: pl.LazyFrame, dates: Calendar, cache: Path
) -> pl.DataFrame:
    """The id, brand, topic and weight of every tweet in the model's scope, retweets included."""
    scope, day = model.manifest.scope, dates.day_of(pl.col("created_at"))
    inside = [pl.col("collected" if scope.all_tweets else "relevant")]
    inside += [day >= scope.since] if scope.since else []
    inside += [day < scope.until] if scope.until else []
    inside += [pl.col("lang") == scope.lang] if scope.lang else []
    inside += [pl.col("stance") == scope.stance] if scope.stance else []
    inside += [pl.col("themes").list.contains(scope.theme)] if scope.theme else []
    inside += [pl.col("brands").list.contains(scope.brand)] if scope.brand else []
    if scope.within:
        name, topic = scope.within
        outer = assign(store, store.model(name), tweets, dates, cache).filter(topic=topic)
        inside.append(pl.col("id").is_in(outer["id"].implode()))
    chosen, found = tweets.filter(inside), []
    for index, part in enumerate(model.manifest.parts):
        own = chosen.filter(pl.col("brands").list.contains(part.brand)) if part.brand else chosen
        rows = own.select("id", "text", "lang").collect()
        said = memoised(
            cache / memo_name(model) / str(index),
            "Assigning topics",
            rows.drop("id"),
            model.open(index).assign,
        )
        found.append(
            rows.select(
                "id",
                brand=pl.lit(part.brand, pl.String),
                topic=said["topic"].cast(pl.Int64) + part.offset,
                weight=said["weight"].cast(pl.Float64).round(4),
            )
        )
    return pl.concat(found)


@dataclass(frozen=True)
class Adoption:
    """The rule that a tweet is relevant if half its weight lies in these topics."""

    model: StoredTopics
    topics: tuple[int, ...]

    @classmethod
    def of(cls, store: TopicStore) -> "Adoption | None":
        adopted = store.adopted
        return None if adopted is None else cls(store.model(adopted.model), adopted.topics)

    @property
    def version(self) -> str:
        return f"adopted-{fingerprint(memo_name(self.model), self.topics, LEAST_WEIGHT)}"

    @property
    def note(self) -> str:
        return (
            "Relevant tweets include those that only the adopted topics admit "
            f"({listed(self.topics)} of the model {self.model.name})."
        )

    def admits(self, tweets: pl.DataFrame, asked: pl.Series, cache: Path | None) -> pl.Series:
        """From text and lang, which of the `asked` tweets it admits.

        It holds beyond the period that was fitted, or it would bias a comparison of periods.
        """
        weights = memoised(
            cache and cache / self.version,
            "Applying the adopted topics",
            tweets.filter(asked).select("text", "lang"),
            partial(_weight_in, self.model.open(0), self.topics),
        )
        return asked.clone().scatter(asked.arg_true(), weights["weight"] >= LEAST_WEIGHT)


def _weight_in(model: "TopicModel", topics: tuple[int, ...], batch: pl.DataFrame) -> pl.DataFrame:
    weight = model.weights(batch)[:, topics].sum(axis=1, dtype="float64")
    return pl.DataFrame({"weight": weight.round(4)})
