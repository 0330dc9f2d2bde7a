"""Happiness and anger over time."""

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import finish, ratio, roll_up, slice_notes

_EMOTIONS = ["happiness", "anger"]


def emotion_series(context: Context, part: Slice, by: str = "month", window: int = 1) -> Result:
    """The mean score of the tweets that have one, from 1 to 9 with 5 neutral."""
    counts = ["tweets", *_EMOTIONS, *(f"{name}_tweets" for name in _EMOTIONS)]
    daily = context.read("emotion", part, {"day": pl.String} | dict.fromkeys(counts, pl.Int64))
    table = roll_up(context, part, by, daily).with_columns(
        ratio(pl.col(name) / 10_000, f"{name}_tweets") for name in _EMOTIONS
    )
    return Result(finish(table, _EMOTIONS, window), slice_notes(context, part))
