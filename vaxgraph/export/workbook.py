"""A table as an Excel workbook, in which an id is text and so keeps all its digits."""

from typing import IO

import polars as pl
import xlsxwriter

from vaxgraph.core.errors import InputError
from vaxgraph.core.rendering import text_cells

_MOST_ROWS = 1_048_575


def write_workbook(file: IO[bytes], table: pl.DataFrame) -> None:
    if table.height > _MOST_ROWS:
        raise InputError(
            f"Excel holds {_MOST_ROWS:,} rows, and this table has {table.height:,}. "
            "Narrow the slice, as with --month, or export a .csv or .parquet file."
        )
    # XlsxWriter takes a string between these two tags for XML of its own.
    cells = pl.DataFrame(
        {
            column.name: column
            if column.dtype.is_numeric()
            else text_cells(column).str.replace(r"(?s)^<r>.*</r>$", "$0 ")
            for column in table
        }
    )
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
        # Unlike `write`, these take no text for a formula or a link.
        writers = [
            sheet.write_string if c.dtype == pl.String else sheet.write_number for c in cells
        ]
        for row, values in enumerate(cells.iter_rows(), 1):
            for column, (write, value) in enumerate(zip(writers, values, strict=True)):
                if value not in (None, ""):
                    write(row, column, value)
