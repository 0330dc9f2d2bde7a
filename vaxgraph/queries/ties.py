"""The weighted ties between users."""

from dataclasses import replace

import polars as pl

from vaxgraph.core.slice import Slice
from vaxgraph.queries.context import Context


def ties(context: Context, part: Slice, *, monthly: bool) -> pl.DataFrame:
    """Who addressed whom and how often, in each month or over the whole slice."""
    ends = dict.fromkeys(["month", "source", "target"], pl.String)
    counts = dict.fromkeys(["weight", "mentions", "replies"], pl.Int64)
    return context.read("ties", replace(part, retweets=True), {**ends, **counts}, monthly=monthly)


def ties_by_kind(context: Context, part: Slice) -> pl.DataFrame:
    """The same interactions as `ties` has, in each month, with a row for each `kind`."""
    columns = dict.fromkeys(["month", "source", "target", "kind"], pl.String)
    found = context.read(
        "ties_by_kind", replace(part, retweets=True), {**columns, "weight": pl.Int64}
    )
    # A reply that also quotes is here as a quote if replies were not asked for.
    kind = pl.col("kind")
    return found.with_columns(pl.when(kind.is_in(part.ties)).then(kind).otherwise(pl.lit("quote")))


def numbered(sources: pl.Series, targets: pl.Series) -> tuple[pl.Series, list[tuple[int, ...]]]:
    """The users in order of id, and each tie as their places in that order."""
    users = pl.concat([sources, targets]).unique().sort()
    return users, list(
        zip(*(users.search_sorted(end).to_list() for end in (sources, targets)), strict=True)
    )
