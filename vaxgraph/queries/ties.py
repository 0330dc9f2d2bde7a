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
