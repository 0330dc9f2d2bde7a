"""Tables whose cells have types: Parquet files and the frames of pandas and Polars."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.model import Origin, Rows
from vaxgraph.ingest.names import distinct_names

PARQUET = b"PAR1"


def _json(value: Any) -> str:
    def plain(odd: Any) -> Any:
        return odd.tolist() if hasattr(odd, "tolist") else str(odd)

    return msgspec.json.encode(value, enc_hook=plain).decode()


def spelled(frame: pl.DataFrame) -> pl.DataFrame:
    """Write every column as text, the way that a CSV file would hold it."""
    if all(kind == pl.String for kind in frame.dtypes):
        return frame
    return pl.DataFrame([_spelled(column) for column in frame])


def _spelled(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind.is_nested() or kind == pl.Object:
        cells = [None if cell is None else _json(cell) for cell in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    if isinstance(kind, pl.Datetime):
        return column.dt.to_string("%Y-%m-%d %H:%M:%S" + "%:z" * bool(kind.time_zone))
    if kind == pl.Duration:
        return column.dt.to_string()
    if kind == pl.Binary:
        cells = [cell and cell.decode(errors="replace") for cell in column.to_list()]
        return pl.Series(column.name, [cell or None for cell in cells], pl.String)
    if kind.is_float():
        # A whole float is exact up to a bound. Past it, the point or exponent marks it as rounded.
        column = column.fill_nan(None)
        exact = (column.abs() < (2**53 if kind == pl.Float64 else 2**24)) & (column % 1 == 0)
        whole = column.cast(pl.Int64, strict=False).cast(pl.String)
        rounded = column.cast(pl.String)
        if kind != pl.Float64:
            rounded = rounded.set(column.abs() >= 2**24, "1e+99")
        return whole.zip_with(exact.fill_null(False), rounded)
    return column.cast(pl.String).replace("", None)


def numbered_rows(frame: pl.DataFrame, first_line: int) -> Iterator[Rows]:
    """Cut a frame into blocks whose rows count as lines."""
    limits.check_columns(frame.width)
    frame = pl.DataFrame(dict(zip(distinct_names(frame.columns), frame, strict=True)))
    step = max(1, min(limits.CHUNK_ROWS, 2_000_000 // max(frame.width, 1)))
    for start in range(0, max(frame.height, 1), step):
        block = frame.slice(start, step)

        def locate(
            rows: Sequence[int], block: pl.DataFrame = block, line: int = first_line + start
        ) -> list[tuple[int, str]]:
            records = spelled(block[list(rows)]).to_dicts()
            return [(line + row, _json(cells)) for row, cells in zip(rows, records, strict=True)]

        yield Rows(block, Origin(locate))


def frame_rows(frame: Any) -> Iterator[Rows]:
    if isinstance(frame, pl.DataFrame):
        return numbered_rows(frame, 1)
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"it is a {type(frame).__name__}. Give a pandas or Polars DataFrame.")
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    columns = {}
    for at, name in enumerate(distinct_names(map(str, frame.columns))):
        column = frame.iloc[:, at]
        if column.dtype == object or isinstance(column.dtype, pd.PeriodDtype):
            # Arrow would round the integers of a mixed column, or refuse it.
            cells = [
                None if gap else _json(cell) if pd.api.types.is_list_like(cell) else str(cell)
                for cell, gap in zip(column, column.isna(), strict=True)
            ]
            columns[name] = pl.Series(cells, dtype=pl.String)
        else:
            zoned = isinstance(column.dtype, pd.DatetimeTZDtype)
            columns[name] = pl.from_pandas(column.dt.tz_convert("UTC") if zoned else column)
    return numbered_rows(pl.DataFrame(columns), 1)


def parquet_rows(file: Any) -> Iterator[Rows]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        size = file.seek(0, 2)
        parquet = pq.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
        facts, line, unpacked = parquet.metadata, 1, 0
        groups = (facts.row_group(at) for at in range(facts.num_row_groups))
        stated = sum(group.total_byte_size for group in groups)
        limits.check_unpacked(max(stated, facts.num_rows * 8), size)
        if not facts.num_rows:
            yield from numbered_rows(pl.DataFrame(parquet.schema_arrow.empty_table()), line)
        step = max(64, min(32_768, limits.CHUNK_BYTES * facts.num_rows // max(stated, 1)))
        for batch in parquet.iter_batches(step):
            batch.validate(full=True)
            unpacked += batch.nbytes
            limits.check_unpacked(unpacked, size)
            yield from numbered_rows(pl.DataFrame(batch), line)
            line += batch.num_rows
    except (pa.ArrowException, pl.exceptions.PolarsError, UnicodeError) as error:
        raise InputError(f"it is not a whole Parquet file ({error}). Write it again.") from None
