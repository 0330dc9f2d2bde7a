"""Users classed by the stances of their tweets."""

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import complete, finish, ratio, slice_notes
from vaxgraph.queries.stance import label_notes

# A user who was only addressed posted nothing that could give a class.
CLASS = pl.col("class").fill_null("unclassified")


def user_classes(context: Context, part: Slice, *, monthly: bool = True) -> pl.DataFrame:
    """Each author's stance counts and class, in each month or over the whole slice."""
    columns = dict.fromkeys(["month", "user_id", "class"], pl.String)
    counts = dict.fromkeys(["tweets", *STANCES], pl.Int64)
    return context.read("classes", part, {**columns, **counts}, monthly=monthly)


def class_table(context: Context, part: Slice, users: bool = False) -> Result:
    """Each month's authors by class, or with `users` the authors themselves."""
    context.require_authors()
    classes = user_classes(context, part)
    notes = (*slice_notes(context, part), *label_notes(context, part))
    if users:
        table = context.with_handles(classes.sort("month", "user_id"))
        return Result(
            table.select("month", "user_id", "handle", "class", "tweets", *STANCES), notes
        )
    counts = classes.select(
        period="month",
        users=pl.lit(1, pl.Int64),
        **{name: CLASS.eq(name).cast(pl.Int64) for name in CLASSES},
    )
    table = complete(context.periods(part, "month"), counts).with_columns(
        ratio(name, "users").alias(f"{name}_share") for name in CLASSES
    )
    return Result(finish(table.drop("start").rename({"period": "month"}), []), notes)
