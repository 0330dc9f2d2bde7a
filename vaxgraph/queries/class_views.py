"""The other tables of classes: tweets per user, moves, and shares by activity."""

import polars as pl

from vaxgraph.core.errors import InputError, require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import CLASS_VIEWS, CLASSES
from vaxgraph.queries.class_noise import by_activity
from vaxgraph.queries.classes import class_notes, class_table, is_monthly, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import NO_DATA, complete, finish, period_days, ratio

ABSENT = "absent"


def classes(
    context: Context, part: Slice, view: str, by: str, users: bool, wrong: float | None
) -> Result:
    require_choice("view", view, CLASS_VIEWS)
    monthly = is_monthly(by)
    if users and view != "shares":
        raise InputError(f"--users lists authors and --view {view} sums them up. Give only one.")
    if wrong is not None and view != "activity":
        raise InputError("--wrong sets the label noise of --view activity. Add that view.")
    if view == "moves" and not monthly:
        raise InputError("Moves are from month to month. Leave out --by.")
    if view == "shares":
        return class_table(context, part, users, by)
    context.require_authors()
    if view == "activity":
        result = by_activity(context, part, monthly, wrong)
    else:
        result = _moves(context, part) if view == "moves" else _tweets_per_user(context, part, by)
    return result.noting(*class_notes(context, part))


def _tweets_per_user(context: Context, part: Slice, by: str) -> Result:
    users = user_classes(context, part, monthly=is_monthly(by)).rename({"month": "period"})
    counts = users.select("period", "class", users=pl.lit(1, pl.Int64), tweets="tweets")
    spread = users.group_by("period", "class").agg(
        median=pl.col("tweets").median(), most=pl.col("tweets").max()
    )
    table = (
        complete(period_days(context, part, by), counts, pl.DataFrame({"class": CLASSES}))
        .with_columns(tweets_per_user=ratio("tweets", "users"))
        .join(spread, ["period", "class"], "left", maintain_order="left")
    )
    return Result(finish(table.drop("start").rename({"period": "month"}), []))


def _moves(context: Context, part: Slice) -> Result:
    """Count users by their class in one month and the next. A month without data has no moves."""
    has_data = pl.col("has_data")
    steps = (
        context.periods(part, "month")
        .group_by(month="period", maintain_order=True)
        .agg(has_data.any())
        .select("month", previous=pl.col("month").shift(), known=has_data & has_data.shift())
        .drop_nulls()
    )
    known, users = steps.filter("known"), user_classes(context, part)
    before = users.select("user_id", previous="month", was="class").join(known, "previous")
    after = users.select("user_id", "month", became="class").join(known, "month")
    order = pl.Enum([*CLASSES, ABSENT])
    counts = (
        before.join(after, ["user_id", "previous", "month"], "full", coalesce=True)
        .with_columns(pl.col("was", "became").fill_null(ABSENT).cast(order))
        .group_by("previous", "month", "was", "became")
        .agg(users=pl.len().cast(pl.Int64))
        .with_columns(share=pl.col("users") / pl.col("users").sum().over("month", "was"))
    )
    gaps = steps.filter(~pl.col("known")).select("previous", "month", note=pl.lit(NO_DATA))
    table = pl.concat([counts, gaps], how="diagonal").sort("month", "was", "became")
    note = (
        f"A share is of the users with the same `was`, and {ABSENT} means no tweet in that month. "
        "With few tweets one wrong label moves a user, so a move need not be a change of mind."
        if steps.height
        else "Moves need two months. Choose the period with --since and --until."
    )
    return Result(table.cast({order: pl.String}), (note,))
