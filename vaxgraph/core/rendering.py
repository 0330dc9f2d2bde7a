"""A table as JSON or CSV, alike for commands, routes and exports."""

import csv
import io
import json
import re
from datetime import date
from typing import Any

import polars as pl

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# A number or a bare handle can call nothing, and other programs need them unchanged.
_HARMLESS = re.compile(r"-?\d+(\.\d+)?|@\w+")


def as_json(table: pl.DataFrame) -> str:
    rows = (dict(zip(table.columns, row, strict=True)) for row in _rows(table))
    return "[" + ",\n ".join(map(_json, rows)) + "]\n"


def as_csv(table: pl.DataFrame, *, excel: bool = False) -> str:
    def cell(value: Any) -> str:
        text = as_text(value)
        risky = not isinstance(value, int | float) and _FORMULA.match(text)
        return f"'{text}" if risky and not _HARMLESS.fullmatch(text) else text

    out = io.StringIO()
    # Excel takes a file for UTF-8 only by this mark, which other programs read as data.
    out.write("\ufeff" if excel else "")
    csv.writer(out).writerows(map(cell, row) for row in [table.columns, *_rows(table)])
    return out.getvalue()


def plain_values(column: pl.Series) -> list[Any]:
    return [value.isoformat() if isinstance(value, date) else value for value in column.to_list()]


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return _json(value) if isinstance(value, list | dict | bool) else str(value)


def _rows(table: pl.DataFrame) -> list[tuple[Any, ...]]:
    return list(zip(*map(plain_values, table), strict=True))


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
