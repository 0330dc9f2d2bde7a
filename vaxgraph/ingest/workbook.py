"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator
from typing import Any

import polars as pl

from vaxgraph.core.errors import InputError, UnknownFormatError
from vaxgraph.ingest import limits, names
from vaxgraph.ingest.dialect import TITLE_LINES
from vaxgraph.ingest.frames import numbered_rows
from vaxgraph.ingest.model import ReadOptions, Rows
from vaxgraph.ingest.source import ZIP, is_workbook

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
_TOO_LARGE = "the workbook is past the limit of {}. Save the sheet as CSV or Parquet."


def workbook_tables(file: Any, options: ReadOptions) -> Iterator[Iterator[Rows]]:
    """Yield each sheet that has a column of texts, or else the one that is most like a table."""
    import fastexcel

    if zipfile.is_zipfile(file):
        _check_size(zipfile.ZipFile(file), file.seek(0, 2))
    file.seek(0)
    texts = {*names.POST_KEYS["text"], names.key(options.columns.get("text", "text"))}
    best, found = (-1, pl.DataFrame(), 0), False
    try:
        book = fastexcel.read_excel(file.read())
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            cells = _mark_rounded(sheet.to_polars(), book, name)
            top = [[cell or "" for cell in row] for row in cells.head(TITLE_LINES).iter_rows()]
            if not top:
                continue
            scores = [names.header_score(row, options.columns.values()) for row in top]
            at = max(range(len(top)), key=lambda n: (scores[n], sum(map(bool, top[n]))))
            cells.columns = names.distinct_names(top[at])
            kept = [c for c, head in zip(cells, top[at], strict=True) if head or c.count()]
            table = pl.DataFrame(kept).slice(at + 1)
            if scores[at] > 1 and texts & set(map(names.key, top[at])):
                found = True
                yield numbered_rows(table, at + 2)
            elif scores[at] > best[0]:
                best = (scores[at], table, at + 2)
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"the workbook cannot be read ({cause}). Save it again.") from None
    if not found:
        if not best[1].width:
            raise UnknownFormatError("the workbook is empty. Check that it is the one you meant.")
        yield numbered_rows(best[1], best[2])


def _mark_rounded(cells: pl.DataFrame, book: Any, name: str) -> pl.DataFrame:
    """Give a point to long numbers, as Excel has rounded them. Digits stored as text are whole."""
    long = [column for column in cells if column.str.contains("^[0-9]{16,}$").any()]
    if not long:
        return cells
    # Read as flags, numbers have a value and texts have none.
    flags = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
    return cells.with_columns(
        (column + ".0").zip_with(
            flags[column.name].is_not_null() & column.str.contains("^[0-9]{16,}$"), column
        )
        for column in long
    )


def _check_size(archive: zipfile.ZipFile, packed: int) -> None:
    if not is_workbook(archive):
        raise UnknownFormatError("it is an archive inside an archive. Unpack the outer one.")
    unpacked = sum(info.file_size for info in archive.infolist())
    limits.check_unpacked(unpacked, packed)
    if unpacked > limits.WORKBOOK_BYTES:
        raise InputError(_TOO_LARGE.format(f"{limits.WORKBOOK_BYTES // limits.MB} MB unpacked"))
    # The reader lays a sheet out in full, so one far-off cell would take all memory.
    for info in archive.infolist():
        rows = columns = 0
        with archive.open(info) as part:
            while block := part.read(limits.CHUNK_BYTES):
                filled = re.findall(rb'c r="([A-Z]{1,7})(\d{1,10})"[^>/]*>', block)
                letters = max({name for name, _ in filled}, key=lambda n: (len(n), n), default=b"")
                columns = max(columns, sum((c - 64) * 26**n for n, c in enumerate(letters[::-1])))
                rows = max([rows, *map(int, {row for _, row in filled})])
        if rows * columns > limits.WORKBOOK_CELLS:
            raise InputError(_TOO_LARGE.format(f"{limits.WORKBOOK_CELLS:,} cells a sheet"))
