"""The current topic model, laid out as the graph's tables."""

import polars as pl

from vaxgraph.graph.schema import IN_TOPIC, TOPIC, TWEET, Kind
from vaxgraph.pipeline.state import State
from vaxgraph.queries.topic_model import CurrentTopics

_TOPICS = pl.Schema(
    {
        **dict.fromkeys(["id", "model", "method", "brand", "lang", "name"], pl.String()),
        "words": pl.List(pl.String),
        **dict.fromkeys(["topic", "size"], pl.Int64()),
        **dict.fromkeys(["share", "x", "y"], pl.Float64()),
        "adopted": pl.Boolean(),
    }
)
_MEMBERS = pl.Schema({"source": pl.String(), "target": pl.String(), "weight": pl.Float64()})


def queried_topics(state: State) -> dict[Kind, pl.LazyFrame]:
    """What a slice by topic reads. It holds no name, so renaming builds nothing again."""
    if (current := state.topics()) is None:
        return {}
    return {
        TOPIC: current.model.places.lazy().select("topic", id=_node_id(current)),
        IN_TOPIC: _members(current).drop("weight"),
    }


def with_topics(tables: dict[Kind, pl.LazyFrame], state: State) -> dict[Kind, pl.LazyFrame]:
    """Without a model the tables are empty, so that an update takes the last one's out."""
    if (current := state.topics()) is None:
        return tables | {
            TOPIC: _TOPICS.to_frame(eager=False),
            IN_TOPIC: _MEMBERS.to_frame(eager=False),
        }
    heaviest = (
        current.assigned.drop_nulls("topic")
        .sort("weight", "topic", descending=[True, False])
        .unique("id", keep="first")
        .select("id", "topic")
    )
    return tables | {
        TWEET: tables[TWEET].join(heaviest, "id", "left"),
        TOPIC: _topics(current, state),
        IN_TOPIC: _members(current),
    }


def _topics(current: CurrentTopics, state: State) -> pl.LazyFrame:
    model, originals = current.model, state.table("tweets").filter(~pl.col("retweet"))
    counted = current.assigned.join(originals, "id", "semi").collect()
    return (
        model.sized(counted)
        .with_columns(
            id=_node_id(current),
            model=pl.lit(model.name),
            method=pl.lit(model.manifest.method),
            adopted=pl.col("topic").is_in(current.adopted),
        )
        .select(list(_TOPICS))
        .cast(_TOPICS)
        .lazy()
    )


def _members(current: CurrentTopics) -> pl.LazyFrame:
    assigned = current.assigned.drop_nulls("topic")
    return assigned.select(source="id", target=_node_id(current), weight="weight")


def _node_id(current: CurrentTopics) -> pl.Expr:
    """In another model a number means another topic, which must not inherit an analyst's notes."""
    model = current.model
    return pl.format("{}/{}/{}", pl.lit(model.name), "topic", pl.lit(model.manifest.id[:8]))
