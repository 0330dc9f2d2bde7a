"""Read a table of dated numbers, such as cases and deaths."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from vaxgraph.core.errors import InputError, UnknownFormatError, require_choice
from vaxgraph.ingest.dates import Spelled
from vaxgraph.ingest.frames import spelled
from vaxgraph.ingest.model import ReadOptions
from vaxgraph.ingest.names import key
from vaxgraph.ingest.reader import read_rows
from vaxgraph.ingest.values import EASTERN_DIGITS, MISSING, blank_to_null

if TYPE_CHECKING:
    import pandas as pd

_NO_VALUE = [*MISSING, "-", "–", "—", ".", "..", "na"]
_GIVE = "Give a table with a column of dates and one of numbers."
_DATE_NAME = re.compile("date|day|week|month|time|period|تاریخ")
_PLAIN_SIGNS = EASTERN_DIGITS | {"−": "-", "٫": ".", "٬": ","}
# For each decimal mark, the mark that groups thousands beside it.
_GROUPING = {".": ",", ",": "."}


@dataclass(frozen=True)
class DatedOptions:
    """What a user can say about a table of dated numbers."""

    # The columns to read. With none, every column of numbers is.
    columns: Sequence[str] = ()
    # Keep the rows with this value in this column, such as one country's.
    where: Mapping[str, str] = field(default_factory=dict)
    date_column: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    encoding: str | None = None


def read_dated(
    given: "Path | pd.DataFrame | pl.DataFrame", options: DatedOptions
) -> tuple[pl.Series, pl.DataFrame]:
    """Return the dates in order, each once, and the columns of numbers beside them."""
    if options.decimal is not None:
        require_choice("decimal mark", options.decimal, list(_GROUPING))
    # Names that the user gave help to find a header under title lines.
    named = [name for name in (options.date_column, *options.columns) if name]
    hints = dict(zip(("created_at", "likes"), named, strict=False))
    how = ReadOptions(hints, date_order=options.date_order, encoding=options.encoding)
    label = given if isinstance(given, Path) else "the frame"
    try:
        cells = spelled(read_rows(given, how))
    except UnknownFormatError:
        raise InputError(f"{label} is empty or is not a table. {_GIVE}") from None
    try:
        return _dated(pl.DataFrame([blank_to_null(c, _NO_VALUE) for c in cells]), options)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None


def _dated(cells: pl.DataFrame, options: DatedOptions) -> tuple[pl.Series, pl.DataFrame]:
    cells = cells.filter(pl.any_horizontal(False, pl.all().is_not_null()))
    if cells.is_empty():
        raise InputError(f"it has no rows. {_GIVE}")
    for name, value in options.where.items():
        column = _column(cells, name)
        cells = cells.filter(column.str.to_lowercase() == str(value).strip().lower())
        if cells.is_empty():
            some = ", ".join(column.drop_nulls().unique().sort().head(8))
            raise InputError(f"no row has {value!r} under {column.name!r}. It holds {some}.")
    written = _column(cells, options.date_column) if options.date_column else _date_column(cells)
    days = _days(written, options.date_order)
    asked = {column.name: column for column in (_column(cells, n) for n in options.columns)}
    numbers = _numbers(list(asked.values()) or _numeric(cells.drop(written.name)), options.decimal)
    rows = numbers.select(pl.struct(pl.all()).alias("numbers"), day=days).unique().sort("day")
    if len(repeated := rows.filter(pl.col("day").is_duplicated())):
        raise InputError(
            f"{repeated['day'][0]} has several rows with different numbers. Keep one row for each "
            "date, or choose a part of the file, as in --where country=Iran."
        )
    return rows["day"], rows["numbers"].struct.unnest()


def _column(cells: pl.DataFrame, name: str) -> pl.Series:
    alike = [column for column in cells.columns if key(column) == key(name)]
    if name not in cells.columns and len(alike) != 1:
        raise InputError(f"there is no column {name!r}. Choose from: {', '.join(cells.columns)}.")
    return cells[name if name in cells.columns else alike[0]]


def _date_column(cells: pl.DataFrame) -> pl.Series:
    """The first column that mostly holds dates, those named so first. Counts can look like them."""
    named = [column for column in cells if _DATE_NAME.search(key(column.name))]
    worded = [column for column in cells if column.cast(pl.Float64, strict=False).count() == 0]
    for column in (*(c for c in named if key(c.name) == "date"), *worded, *named):
        if any(2 * _read_days(column, order).count() > len(column) for order in ("dmy", "mdy")):
            return column
    raise InputError(
        f"none of its columns ({', '.join(cells.columns[:12])}) holds dates. Name the columns in "
        "the first line and write dates as YYYY-MM-DD, or give --date-column."
    )


def _read_days(written: pl.Series, order: str) -> pl.Series:
    """Read dates. A month, as in 2021-06, is its first day, and an ISO week its last."""
    months = written.str.replace(r"^(\d{4})[-/](\d\d)$", "$1-$2-01")
    months = months.str.replace(r"^([A-Za-z]{3,9})[ -](\d{4})$", "1 $1 $2")
    weeks = (written + "-7").str.to_date("%G-W%V-%u", strict=False)
    return Spelled(months).read(order)["wall"].dt.date().fill_null(weeks)


def _days(written: pl.Series, order: str | None) -> pl.Series:
    readings = [_read_days(written, each) for each in ([order] if order else ["dmy", "mdy"])]
    days = min(readings, key=pl.Series.null_count)
    if days.has_nulls():
        odd = written.filter(days.is_null())[0] or ""
        raise InputError(
            f"{odd[:60]!r} under {written.name!r} is not a date. Write it as YYYY-MM-DD, or "
            "remove that row."
        )
    if not readings[-1].has_nulls() and (differ := days != readings[-1]).any():
        raise InputError(
            f"{written.name!r} has dates such as {written.filter(differ)[0]}, where the day or the "
            "month may come first. Give --date-order dmy or --date-order mdy."
        )
    return days


def _numeric(cells: pl.DataFrame) -> list[pl.Series]:
    """The named columns that mostly hold numbers. One without a name only numbers the rows."""
    found = [
        column
        for column in cells
        if not re.fullmatch(r"column_\d+|Unnamed: \d+", column.name)
        and any(2 * _read_numbers(column, mark).count() > column.count() for mark in _GROUPING)
    ]
    if not found:
        raise InputError("it has no column of numbers beside the dates. Add one, with a name.")
    return found


def _read_numbers(written: pl.Series, decimal: str) -> pl.Series:
    point, group = re.escape(decimal), rf"[{_GROUPING[decimal]}\s'’]"
    text = written.str.replace_many(_PLAIN_SIGNS).str.replace(r"\s*%$", "")
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    number = text.str.extract(rf"^[-+]?(?:{whole})(?:{point}[0-9]*)?(?:[eE][-+]?[0-9]{{1,2}})?$", 0)
    return number.str.replace_all(group, "").str.replace(point, ".").cast(pl.Float64, strict=False)


def _numbers(columns: list[pl.Series], decimal: str | None) -> pl.DataFrame:
    """Read numbers with the decimal mark that fits the whole table."""
    readings = [
        pl.DataFrame([_read_numbers(column, mark) for column in columns])
        for mark in ([decimal] if decimal else _GROUPING)
    ]
    counts = [sum(column.count() for column in reading) for reading in readings]
    numbers = readings[counts.index(max(counts))]
    for written, values, other in zip(columns, numbers, readings[-1], strict=True):
        if len(odd := written.filter(values.is_null()).drop_nulls()):
            raise InputError(
                f"{odd[0][:60]!r} under {written.name!r} is not a number. Write one, leave the "
                "cell empty, or name other columns with --column."
            )
        if counts[0] == counts[-1] and len(unsure := written.filter(values != other)):
            raise InputError(
                f"{written.name!r} has numbers such as {unsure[0]}, whose mark may stand before "
                "decimals or between thousands. Give the decimal mark: --decimal . or --decimal ,"
            )
    return numbers
