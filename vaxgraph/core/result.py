"""What an analysis returns."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import polars as pl

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Layout:
    """How to print a table that is too wide: a small one, some columns, then each row's prose."""

    heading: dict[str, list[str | int]]
    columns: tuple[str, ...]
    prose: tuple[str, ...]
    named_by: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """A table, with what a reader must know to quote it."""

    table: pl.DataFrame
    notes: tuple[str, ...] = ()
    # Columns with one value for the whole table, which a printed table shows once.
    constants: tuple[str, ...] = ()
    layout: Layout | None = None

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def to_pandas(self) -> "pd.DataFrame":
        """The table, with the notes in its `attrs`. Counts stay whole where some are missing."""
        import pandas as pd
        import pyarrow as pa

        def keep(dtype: pa.DataType) -> Any:
            if pa.types.is_integer(dtype):
                return pd.Int64Dtype()
            exact = pa.types.is_date(dtype) or pa.types.is_nested(dtype)
            return pd.ArrowDtype(dtype) if exact else None

        if pl.Object in self.table.dtypes:
            frame = pd.DataFrame(
                {column.name: pd.Series(column.to_list(), dtype=object) for column in self.table}
            )
            # Beside a null, pandas would turn integers into floats and round long ids.
            whole = frame.columns[frame.notna().all()]
            frame[whole] = frame[whole].infer_objects()
        else:
            frame = self.table.to_arrow().to_pandas(types_mapper=keep)
        frame.attrs = {"notes": list(self.notes)}
        return frame


@dataclass(frozen=True)
class PeriodNetwork:
    """The users above the threshold in one period, and the ties among them."""

    first_day: str
    last_day: str
    days: int
    users: pl.DataFrame  # user_id, handle, class, interactions
    ties: pl.DataFrame  # source, target, weight
