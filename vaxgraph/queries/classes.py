"""Users classed by the stances of their tweets."""

import polars as pl

from vaxgraph.core.errors import require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import CLASS_STEPS, CLASSES, STANCES
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import complete, finish, period_days, ratio, slice_notes
from vaxgraph.queries.stance import label_notes

# A user who was only addressed posted nothing that could give a class.
CLASS = pl.col("class").fill_null("unclassified")


def user_classes(
    context: Context, part: Slice, *, monthly: bool = True, author: str | None = None
) -> pl.DataFrame:
    """Each author's stance counts and class, in each month or over the whole slice."""
    keys = dict.fromkeys(["month", "user_id"], pl.String)
    columns = keys | dict.fromkeys(["tweets", *STANCES], pl.Int64)
    counts = context.read("author_stances", part, columns, monthly=monthly, author=author)
    return counts.select(*keys, class_rule(context.settings.class_majority), "tweets", *STANCES)


def class_rule(majority: int) -> pl.Expr:
    """From the counts of each stance. Whole numbers are compared, so 3 of 5 is not above 60%."""
    labelled = pl.sum_horizontal(STANCES)
    cases = [
        (labelled == 0, "unclassified"),
        *((100 * pl.col(name) > labelled * majority, name) for name in STANCES),
        (pl.col("anti") == 0, "pro"),
        (pl.col("pro") == 0, "anti"),
    ]
    found = (pl.when(holds).then(pl.lit(name)) for holds, name in cases)
    return pl.coalesce(*found, pl.lit("mixed")).alias("class")


def is_monthly(by: str) -> bool:
    require_choice("step", by, CLASS_STEPS)
    return by == "month"


def class_notes(context: Context, part: Slice) -> tuple[str, ...]:
    return *slice_notes(context, part), *label_notes(context, part)


def class_table(context: Context, part: Slice, users: bool = False, by: str = "month") -> Result:
    """Each period's authors by class, or with `users` the authors themselves."""
    context.require_authors()
    classes = user_classes(context, part, monthly=is_monthly(by))
    notes = class_notes(context, part)
    if users:
        table = context.with_handles(classes.sort("month", "user_id"))
        return Result(
            table.select("month", "user_id", "handle", "class", "tweets", *STANCES), notes
        )
    return Result(class_shares(period_days(context, part, by), classes), notes)


def class_shares(days: pl.DataFrame, users: pl.DataFrame) -> pl.DataFrame:
    """Count rows of `month` and `class`, for each period that the days fall in."""
    counts = users.select(
        period="month",
        users=pl.lit(1, pl.Int64),
        **{name: CLASS.eq(name).cast(pl.Int64) for name in CLASSES},
    )
    table = complete(days, counts).with_columns(
        ratio(name, "users").alias(f"{name}_share") for name in CLASSES
    )
    return finish(table.drop("start").rename({"period": "month"}), [])
