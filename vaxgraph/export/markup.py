"""XML made by Polars, a column at a time. XML libraries need an object for each element."""

from collections.abc import Iterable
from typing import IO

import polars as pl

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_BATCH = 100_000
_ESCAPES = {
    # XML forbids these even as references. Each has a picture of its own, so ids stay distinct.
    **{chr(code): chr(0x2400 + code) for code in range(32)},
    **dict.fromkeys("\ufffe\uffff", "\ufffd"),
    **{char: f"&#{ord(char)};" for char in "\t\n\r"},
    **{"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"},
}


def escaped(text: str) -> str:
    return text.translate(str.maketrans(_ESCAPES))


def escaped_table(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.String).str.replace_many(_ESCAPES))


def type_name(column: pl.Series, whole: str) -> str:
    """GEXF and GraphML differ only in `whole`, their name for an integer of 32 bits."""
    if column.dtype.is_integer():
        return "long" if (column.abs() >= 2**31).any() else whole
    if column.dtype.is_float():
        return "double"
    return "boolean" if column.dtype == pl.Boolean else "string"


def joined(pieces: Iterable[pl.Expr]) -> pl.Expr:
    """The pieces in a row. One that holds a missing value is left out."""
    return pl.concat_str(pieces, ignore_nulls=True)


def write_lines(file: IO[bytes], table: pl.DataFrame, line: pl.Expr) -> None:
    for batch in table.iter_slices(_BATCH):
        batch.select(line).write_csv(file, include_header=False, quote_style="never")
