"""One user, month by month."""

from dataclasses import replace

import polars as pl

from vaxgraph.core.errors import require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES, USER_VIEWS
from vaxgraph.queries.classes import CLASS, class_notes, user_classes
from vaxgraph.queries.context import Context
from vaxgraph.queries.influencers import DEGREES
from vaxgraph.queries.series import complete, no_data_notes, period_days
from vaxgraph.queries.tweets import find_user

_NAMED = 5
_WHOLE = "Language, stance, theme and brand narrow the ties, and not the class or its tweets."


def user_table(context: Context, part: Slice, name: str, view: str) -> Result:
    context.require_authors()
    require_choice("view", view, USER_VIEWS)
    user = find_user(context, name)
    ties = _ties(context, part, user)
    if view == "ties":
        return Result(ties, no_data_notes(context, part))
    whole = part.on_any_subject()
    notes = class_notes(context, whole) + ((_WHOLE,) if whole != part else ())
    table = _months(context, whole, user, ties)
    return Result(table, notes, ("user_id", "handle") if table.height else ())


def _ties(context: Context, part: Slice, user: str) -> pl.DataFrame:
    columns = dict.fromkeys(["month", "source", "target", "kind"], pl.String)
    each = context.read("user_ties", replace(part, retweets=True), columns, user=user)
    kind = pl.col("kind")
    ties = each.group_by("month", "source", "target").agg(
        weight=pl.len(), mentions=(kind == "mention").sum(), replies=(kind == "reply").sum()
    )
    for end in ("source", "target"):
        handles = context.with_handles(ties.select(user_id=end))["handle"]
        ties = ties.with_columns(handles.alias(f"{end}_handle"))
    return ties.sort("month", -pl.col("weight").cast(pl.Int64), "source", "target").select(
        *("month", "source", "source_handle", "target", "target_handle"),
        pl.col("weight", "mentions", "replies").cast(pl.Int64),
    )


def _months(context: Context, part: Slice, user: str, ties: pl.DataFrame) -> pl.DataFrame:
    sent = pl.col("source") == user
    other = pl.when(sent).then("target").otherwise("source")
    handle = pl.when(sent).then("target_handle").otherwise("source_handle")
    partners = (
        ties.group_by(period="month", partner=other, shown=pl.coalesce(handle, other))
        .agg(in_degree=(~sent).sum(), out_degree=sent.sum(), interactions=pl.sum("weight"))
        .with_columns(degree=1)
        .sort("interactions", "partner", descending=[True, False])
    )
    named = partners.group_by("period").agg(top_users=pl.col("shown").head(_NAMED))
    classes = user_classes(context, part, author=user).rename({"month": "period"})
    counts = pl.concat(
        [
            classes.select("period", "tweets", *STANCES),
            partners.select("period", pl.col(DEGREES).cast(pl.Int64)),
        ],
        how="diagonal",
    )
    table = complete(period_days(context, part, "month"), counts)
    for more in (classes.select("period", "class"), named):
        table = table.join(more, "period", "left", maintain_order="left")
    known = pl.col("note").is_null()
    return context.with_handles(table.with_columns(user_id=pl.lit(user))).select(
        pl.col("period").alias("month"),
        pl.col("user_id", "handle"),
        pl.when(known).then(CLASS),
        pl.col("tweets", *STANCES, *DEGREES),
        pl.when(known).then(pl.col("top_users").fill_null([])),
        "note",
    )
