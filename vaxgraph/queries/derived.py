"""The results that are written back into the graph, for Browser and for quick answers."""

import polars as pl

from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.graph.schema import ACTIVE_IN, INTERACTED
from vaxgraph.queries.classes import CLASS, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.influencers import DEGREES, STORED_RANKS, degrees, ranked
from vaxgraph.queries.ties import ties

_COUNTS = ["tweets", *STANCES]
_KEY = ["month", "user_id"]


def _schema(text: str, numbers: list[str]) -> pl.Schema:
    texts = dict.fromkeys(["source", "target", text], pl.String)
    return pl.Schema({**texts, **dict.fromkeys(numbers, pl.Int64)})


SCHEMAS = {
    ACTIVE_IN: _schema("class", [*_COUNTS, *DEGREES, "rank"]),
    INTERACTED: _schema("month", ["weight", "mentions", "replies"]),
}


def active_in(context: Context) -> pl.DataFrame:
    """A row for each user who posted or was addressed in a month."""
    return _activity(user_classes(context, Slice()), degrees(context, Slice()))


def stored_active_in(context: Context) -> pl.DataFrame:
    return context.read("stored_activity", Slice(), SCHEMAS[ACTIVE_IN])


def updated_active_in(
    context: Context, before: pl.DataFrame, posted: pl.DataFrame, tied: pl.DataFrame
) -> pl.DataFrame:
    """Compute again only for the users and months whose posts or stored ties have changed."""
    old = before.rename({"source": "user_id", "target": "month"})
    classes = old.filter(pl.col("tweets") > 0).select(*_KEY, "class", *_COUNTS)
    partners = old.filter(pl.col("degree") > 0).select(*_KEY, *DEGREES)
    return _activity(
        pl.concat(
            [classes.join(posted, _KEY, "anti"), user_classes(context.within(posted), Slice())]
        ),
        pl.concat([partners.join(tied, _KEY, "anti"), degrees(context.within(tied), Slice())]),
    )


def _activity(classes: pl.DataFrame, partners: pl.DataFrame) -> pl.DataFrame:
    rank = pl.col("rank")
    return classes.join(ranked(partners), _KEY, "full", coalesce=True).select(
        pl.col("user_id").alias("source"),
        pl.col("month").alias("target"),
        CLASS,
        pl.col(*_COUNTS, *DEGREES).fill_null(0),
        pl.when(rank <= STORED_RANKS).then(rank),
    )


def interacted(context: Context) -> pl.DataFrame:
    return ties(context, Slice(), monthly=True).select(list(SCHEMAS[INTERACTED]))


def overall_classes(context: Context, before: pl.DataFrame | None = None) -> pl.DataFrame:
    """Every user's class over the whole study. Those outside the context's scope keep `before`."""
    classes = user_classes(context, Slice(), monthly=False).select(
        pl.col("user_id").alias("id"), "class"
    )
    if before is not None and context.scope is not None:
        others = before.join(context.scope, how="anti", left_on="id", right_on="user_id")
        classes = pl.concat([classes, others])
    return context.users.select("id").collect().join(classes, "id", "left").with_columns(CLASS)
