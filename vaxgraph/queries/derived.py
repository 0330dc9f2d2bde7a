"""The results that are written back into the graph, for Browser and for quick answers."""

import polars as pl

from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.graph.schema import ACTIVE_IN, INTERACTED
from vaxgraph.queries.classes import CLASS, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.influencers import DEGREES, STORED_RANKS, ranked_degrees
from vaxgraph.queries.ties import ties

_ENDS = dict.fromkeys(["source", "target"], pl.String)
SCHEMAS = {
    ACTIVE_IN: pl.Schema(
        {
            **_ENDS,
            "class": pl.String,
            **dict.fromkeys(["tweets", *STANCES, *DEGREES, "rank"], pl.Int64),
        }
    ),
    INTERACTED: pl.Schema(
        {**_ENDS, "month": pl.String, **dict.fromkeys(["weight", "mentions", "replies"], pl.Int64)}
    ),
}


def active_in(context: Context, months: tuple[str, ...] | None = None) -> pl.DataFrame:
    """A row for each user who posted or was addressed in a month."""
    part, rank = Slice(months=months), pl.col("rank")
    return (
        user_classes(context, part)
        .join(ranked_degrees(context, part), ["month", "user_id"], "full", coalesce=True)
        .select(
            pl.col("user_id").alias("source"),
            pl.col("month").alias("target"),
            CLASS,
            pl.col("tweets", *STANCES, *DEGREES).fill_null(0),
            pl.when(rank <= STORED_RANKS).then(rank),
        )
    )


def interacted(context: Context, months: tuple[str, ...] | None = None) -> pl.DataFrame:
    return ties(context, Slice(months=months), monthly=True).select(list(SCHEMAS[INTERACTED]))


def overall_classes(context: Context) -> pl.DataFrame:
    """Every user's class over the whole study."""
    classes = user_classes(context, Slice(), monthly=False).select("class", id="user_id")
    return context.users.select("id").collect().join(classes, "id", "left").with_columns(CLASS)
