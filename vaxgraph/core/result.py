"""What an analysis returns."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Result:
    """A table, with what a reader must know to quote it."""

    table: pl.DataFrame
    notes: tuple[str, ...] = ()
    # Columns with one value for the whole table, which a printed table shows once.
    constants: tuple[str, ...] = ()


@dataclass(frozen=True)
class PeriodNetwork:
    """The users above the threshold in one period, and the ties among them."""

    first_day: str
    last_day: str
    days: int
    users: pl.DataFrame  # user_id, handle, class, interactions
    ties: pl.DataFrame  # source, target, weight
