"""The reasons that anti tweets give."""

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import CONCERNS, WHOLE_SLICE
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import finish, ratio, roll_up, slice_notes
from vaxgraph.queries.stance import label_notes

_COLUMNS = {"day": pl.String(), "concerns": pl.List(pl.String), "tweets": pl.Int64()}


def concern_series(context: Context, part: Slice, by: str = WHOLE_SLICE, window: int = 1) -> Result:
    """Each concern's share of the anti tweets that the model could read."""
    if part.stance not in (None, "anti"):
        raise InputError("Only anti tweets have concerns. Leave out the stance.")
    counts = context.read("concerns", part, _COLUMNS)
    is_read = pl.col("concerns").list.len().fill_null(0) > 0
    read, groups = counts.filter(is_read), pl.DataFrame({"concern": CONCERNS})
    voiced = read.explode("concerns").group_by("day", concern="concerns").agg(pl.sum("tweets"))
    daily = (
        read.group_by("day")
        .agg(anti_tweets=pl.sum("tweets"))
        .join(groups, how="cross")
        .join(voiced, ["day", "concern"], "left")
        .select("day", "concern", "tweets", "anti_tweets")
    )
    table = roll_up(context, part, by, daily, groups)
    table = table.with_columns(share=ratio("tweets", "anti_tweets"))
    notes = [*slice_notes(context, part), *label_notes(context, part), context.labelling.concerns]
    if unread := counts.filter(~is_read)["tweets"].sum():
        notes.append(f"{unread:,} anti tweets are left out: the model reads English words only.")
    return Result(finish(table, ["share"], window, "concern"), tuple(notes))
