"""A series from outside the study, laid on a grid of days, weeks or months."""

import math
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from vaxgraph.core.calendar import Calendar

_NAMES = {1: "day", 7: "week"}
_MONTH = range(28, 32)
_FEWEST_RISES = 5
# Corrections are rare: of a total's moves at most a tenth fall, and of a count's values a 20th.
_MOST_FALLS = 0.1
_MOST_NEGATIVE = 0.05


@dataclass(frozen=True)
class Outside:
    """One `value` for each `period`, which is a number, and the periods that `days` lie in."""

    values: pl.DataFrame  # period, value: consecutive, with null where there is none
    days: pl.DataFrame  # day, period
    step: str
    kind: str
    corrections: int


def on_grid(days: pl.Series, values: pl.Series, kind: str | None, *, starts: bool) -> Outside:
    """Prepare values whose `days` are distinct and in order. At least one has a value.

    A running total rises whatever happens and so correlates with any trend: it becomes its change
    since the period before. A count below zero corrects earlier periods, and is left out.
    """
    known = pl.DataFrame({"day": days, "value": values}).drop_nulls()
    step, grid = _grid(known["day"], starts=starts)
    kind = kind or _kind(known["value"])
    placed = known.join(grid, "day", maintain_order="left").unique("period", keep="first")
    periods = grid.select(pl.col("period").unique().sort()).join(
        placed.drop("day"), "period", "left", maintain_order="left"
    )
    value = pl.col("value").diff() if kind == "total" else pl.col("value")
    correction = (value < 0) & (kind != "level")
    return Outside(
        periods.with_columns(pl.when(~correction).then(value)),
        grid,
        step,
        kind,
        periods.select(correction.sum()).item(),
    )


def _kind(values: pl.Series) -> str:
    """Tell a running total from a count of each period, and both from a level such as a rate."""
    moves = values.diff()
    rises, falls = moves.filter(moves > 0), -moves.filter(moves < 0)
    if (
        len(rises) >= _FEWEST_RISES
        and len(falls) <= _MOST_FALLS * len(rises)
        and float(falls.sum()) <= _MOST_FALLS * float(rises.sum())
    ):
        return "total"
    whole = (values % 1 == 0).all()
    return "count" if whole and (values < 0).sum() <= _MOST_NEGATIVE * len(values) else "level"


def _grid(days: pl.Series, *, starts: bool) -> tuple[str, pl.DataFrame]:
    """Number the period of each day. Dates that keep no rhythm stand for themselves alone."""
    gaps = days.diff().dt.total_days().drop_nulls()
    if gaps.min() in _MONTH and (gaps % 7 > 0).any():
        return "month", _months(days)
    # A file may end in a part of a week, which is then left out.
    length = math.gcd(*gaps.head(-1)) or 1
    first = days[0] - timedelta(0 if starts else length - 1)
    count = (days[-1] - days[0]).days // length + 1
    every = pl.date_range(first, first + timedelta(count * length - 1), eager=True)
    grid = every.to_frame("day").with_columns(period=pl.int_range(pl.len()) // length)
    return _NAMES.get(length, f"{length} days"), grid


def _months(days: pl.Series) -> pl.DataFrame:
    """The months that hold the dates: Solar Hijri if each date begins or ends one of those."""
    solar = Calendar(system="solar-hijri")
    edges = (days, days.dt.offset_by("1d"))
    is_solar = any((solar.periods(edge, "month")["start"] == edge).all() for edge in edges)
    margin = timedelta(_MONTH.stop)
    every = pl.date_range(days[0] - margin, days[-1] + margin, eager=True)
    months = (solar if is_solar else Calendar()).periods(every, "month")
    return months.select("day", period=pl.col("period").rle_id().cast(pl.Int64))
