"""A table as JSON or CSV, alike for commands, routes and exports.

Python's own way of writing each value is the definition. Long columns are written by Polars,
to the same text.
"""

import json
from collections.abc import Callable, Iterator
from datetime import date
from typing import Any

import polars as pl

_FORMULA = r"^(?:[\s\x1c-\x1f]*[=+\-@]|[\t\r])"
# A number or a bare handle can call nothing, and other programs need them unchanged.
_HARMLESS = r"^(?:-?\d+(?:\.\d+)?|@[\p{L}\p{N}_]+)$"
# Below this many rows, setting Polars to work takes longer than doing without it.
_LONG = 200
_BATCH = 100_000

_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_ESCAPES = {char: _json(char)[1:-1] for char in ('"', "\\", *map(chr, range(32)))}


def as_json(table: pl.DataFrame) -> str:
    if table.height < _LONG:
        values = zip(*map(plain_values, table), strict=True)
        rows = ",\n ".join(_json(dict(zip(table.columns, row, strict=True))) for row in values)
    else:
        pairs = [f"{_json(column.name)}: " + _json_cells(_unnamed(column)) for column in table]
        row = pl.format("{{{}}}", pl.concat_str(map(pl.lit, pairs), separator=", "))
        rows = pl.select(row.str.join(",\n ")).item()
    return f"[{rows}]\n"


def as_csv(table: pl.DataFrame, *, excel: bool = False) -> str:
    return "".join(csv_pieces(table, excel=excel))


def csv_pieces(table: pl.DataFrame, *, excel: bool = False) -> Iterator[str]:
    """The text of `as_csv`, in pieces of bounded size."""
    # Excel takes a file for UTF-8 only by this mark, which other programs read as data.
    yield "\ufeff" if excel else ""
    names = _csv_cells(pl.Series(table.columns, dtype=pl.String))
    yield _csv_lines([pl.Series([name]) for name in names]) if table.width else "\r\n"
    for batch in table.iter_slices(_BATCH):
        yield _csv_lines([_csv_cells(column) for column in batch])


def plain_values(column: pl.Series) -> list[Any]:
    return [value.isoformat() if isinstance(value, date) else value for value in column.to_list()]


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return _json(value) if isinstance(value, list | dict | bool) else str(value)


def text_cells(column: pl.Series) -> pl.Series:
    """`as_text` of each value."""
    column = _unnamed(column)
    if column.dtype == pl.String:
        return column.fill_null("")
    if len(column) < _LONG:
        return _one_by_one(column, as_text)
    if _is_list_of_texts(column):
        return column.list.join("; ").fill_null("")
    scalars = _scalars(column, as_text)
    return _one_by_one(column, as_text) if scalars is None else scalars.fill_null("")


def _csv_lines(columns: list[pl.Series]) -> str:
    cells = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
    # Polars would quote an empty text. Python does only where the line would be empty.
    return cells.select(pl.all().replace("", None)).write_csv(
        include_header=False, line_terminator="\r\n", null_value='""' if len(columns) == 1 else ""
    )


def _csv_cells(column: pl.Series) -> pl.Series:
    cells = text_cells(column)
    if column.dtype.is_numeric():
        return cells
    risky = cells.str.contains(_FORMULA)
    if column.dtype == pl.Object:
        risky &= pl.Series([not isinstance(value, int | float) for value in column])
    if not risky.any():
        return cells
    return ("'" + cells).zip_with(risky & ~cells.str.contains(_HARMLESS), cells)


def _json_cells(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        cells = '"' + column.str.replace_many(_ESCAPES) + '"'
    elif _is_list_of_texts(column):
        items = column.list.eval('"' + pl.element().str.replace_many(_ESCAPES) + '"')
        cells = "[" + items.list.join(", ") + "]"
    elif (scalars := _scalars(column, _json)) is None:
        cells = _one_by_one(column, _json)
    else:
        cells = '"' + scalars + '"' if column.dtype.is_temporal() else scalars
    return cells.fill_null("null")


def _unnamed(column: pl.Series) -> pl.Series:
    """Polars would take some names, such as *, for patterns."""
    return column.alias("cell")


def _is_list_of_texts(column: pl.Series) -> bool:
    return column.dtype == pl.List(pl.String) and not column.list.contains(None).any()


def _scalars(column: pl.Series, write: Callable[[Any], str]) -> pl.Series | None:
    """Numbers, truths and times as text, or None for a type that Polars writes in another way."""
    dtype = column.dtype
    if dtype.is_integer() or dtype in (pl.Boolean, pl.Date):
        return column.cast(pl.String)
    if dtype in (pl.Datetime("us", "UTC"), pl.Datetime("us")):
        zone = "" if dtype == pl.Datetime("us") else "+00:00"
        return column.dt.to_string(f"%FT%T%.6f{zone}").str.replace(".000000", "", literal=True)
    if dtype.is_float():
        numbers = column.cast(pl.Float64)
        # The two differ in exponents, and in the words for what is no number.
        odd = (~numbers.abs().is_between(1e-4, 1e15) & (numbers != 0)).arg_true()
        return numbers.cast(pl.String).scatter(odd, _one_by_one(numbers.gather(odd), write))
    return None


def _one_by_one(column: pl.Series, write: Callable[[Any], str]) -> pl.Series:
    return pl.Series(column.name, [write(value) for value in plain_values(column)], pl.String)
