"""The days that a study covers, and the day and month of each tweet."""

import polars as pl

from vaxgraph.core.calendar import Calendar


def collected_days(tweets: pl.LazyFrame, dates: Calendar) -> pl.DataFrame:
    """Every day from the first collected tweet to the last, and whether it has any."""
    day = dates.day_of(pl.col("created_at")).alias("day")
    seen = tweets.filter("collected").select(day.unique()).collect()
    span = seen.select(pl.date_range(pl.min("day"), pl.max("day"))) if seen.height else seen
    return span.with_columns(has_data=pl.col("day").is_in(seen["day"].implode()))


def day_and_month(days: pl.Series, dates: Calendar) -> tuple[pl.Expr, pl.Expr]:
    """The graph's `day` and `month` of a tweet that was written on one of these days."""
    named, own = dates.periods(days, "month"), dates.day_of(pl.col("created_at"))

    def name(names: pl.Series) -> pl.Expr:
        return own.replace_strict(named["day"], names, default=None, return_dtype=pl.String)

    return name(named["day"].cast(pl.String)).alias("day"), name(named["period"]).alias("month")
