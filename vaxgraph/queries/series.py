"""Daily counts rolled up into periods, where a period without data is not a zero."""

import polars as pl

from vaxgraph.core.errors import require_choice, require_positive
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STEPS, WHOLE_SLICE
from vaxgraph.queries.context import Context

NO_DATA = "no data"


def roll_up(
    context: Context,
    part: Slice,
    step: str,
    daily: pl.DataFrame,
    groups: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Sum the numbers of `daily` for each period of the slice, and for each row of `groups`."""
    days = period_days(context, part, step)
    sums = daily.join(days.select("day", "period"), "day").drop("day")
    return complete(days, sums, groups)


def period_days(context: Context, part: Slice, step: str) -> pl.DataFrame:
    """The slice's days, written as the graph writes them, each with its period."""
    require_choice("step", step, (*STEPS, WHOLE_SLICE))
    if step == WHOLE_SLICE:
        days = context.periods(part, "day").with_columns(period=pl.lit(step), start=pl.min("day"))
    else:
        days = context.periods(part, step)
    return days.with_columns(pl.col("day").cast(pl.String))


def complete(
    days: pl.DataFrame, counts: pl.DataFrame, groups: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Give every period a row: zeros if nothing counted, nulls if nothing was collected."""
    grid = days.group_by("period", "start", maintain_order=True).agg(pl.col("has_data").any())
    keys = ["period"]
    if groups is not None:
        grid = grid.join(groups, how="cross", maintain_order="left_right")
        keys += groups.columns
    numbers = counts.drop(keys).columns
    return (
        grid.join(
            counts.group_by(keys).sum(), keys, "left", nulls_equal=True, maintain_order="left"
        )
        .with_columns(pl.when("has_data").then(pl.col(name).fill_null(0)) for name in numbers)
        .with_columns(note=pl.when(~pl.col("has_data")).then(pl.lit(NO_DATA)))
        .drop("has_data")
    )


def ratio(part: str | pl.Expr, whole: str) -> pl.Expr:
    """A share, which is null where there is nothing to take a share of."""
    top = pl.col(part) if isinstance(part, str) else part
    return pl.when(pl.col(whole) > 0).then(top / pl.col(whole))


def finish(
    table: pl.DataFrame, averaged: list[str], window: int = 1, by: str | None = None
) -> pl.DataFrame:
    """Add trailing means over `window` periods, and move the note to the end."""
    require_positive("window", window)
    if window > 1:
        for name in averaged:
            mean = pl.col(name).rolling_mean(window, min_samples=1)
            average = pl.when(pl.col(name).is_not_null()).then(mean.over(by) if by else mean)
            table = table.with_columns(average.alias(f"{name}_average"))
    return table.select(pl.exclude("note"), "note")


def no_data_notes(context: Context, part: Slice) -> tuple[str, ...]:
    """Say so when nothing was collected in the period, or nothing at all is relevant."""
    if not context.periods(part, "day")["has_data"].any():
        asked = ", ".join(part.months) if part.months else "that period"
        days = context.days["day"]
        return (f"No data for {asked}: the study's tweets run from {days[0]} to {days[-1]}.",)
    if not context.any_tweet(pl.col("relevant")):
        return (
            "No tweet matches a vaccine keyword. Edit keywords.toml or, if the files are all on "
            "the subject, load them again with --all-relevant.",
        )
    return ()


def slice_notes(context: Context, part: Slice) -> tuple[str, ...]:
    """What a count of tweets leaves out."""
    notes = no_data_notes(context, part)
    if part.topic is not None:
        notes += (context.topics.model.describe(part.topic),)
    if not part.retweets and context.any_tweet(pl.col("relevant") & pl.col("retweet")):
        notes += ("Retweets are left out of shares and classes.",)
    return notes
