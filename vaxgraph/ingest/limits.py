"""How much is read at once, and what is refused. docs/formats.md states the limits."""

from vaxgraph.core.errors import InputError

MB = 1 << 20

CHUNK_BYTES = 16 * MB
CHUNK_ROWS = 100_000

RECORD_BYTES = 32 * MB
DEPTH = 200
COLUMNS = 2_000
# Objects and lists in one JSON record. Each takes far more memory than its two brackets.
OBJECTS = 500_000
# Cells of the table that one block of JSON records spreads into.
SPREAD_CELLS = 20_000_000
# Posts pack about tenfold. The ratio is only held against a file past the free amount.
UNPACKED_RATIO = 250
UNPACKED_FREE_BYTES = 64 * MB
# Workbooks cannot be streamed, so they are bounded as a whole.
WORKBOOK_BYTES = 500 * MB
WORKBOOK_CELLS = 20_000_000
RAW_CHARACTERS = 100_000

TOO_DEEP = f"the JSON is nested deeper than the limit of {DEPTH} levels"


def check_record(size: int, line: int) -> None:
    if size > RECORD_BYTES:
        raise InputError(
            f"the record at line {line} is longer than the limit of {RECORD_BYTES // MB} MB. "
            "Remove it, or write one post a line."
        )


def check_objects(record: bytes, line: int) -> None:
    if len(record) > OBJECTS and record.count(b"{") + record.count(b"[") > OBJECTS:
        raise InputError(
            f"the record at line {line} holds more objects than the limit of {OBJECTS:,}. "
            "Remove it, or write one post a line."
        )


def check_columns(count: int, rows: int = 0) -> None:
    most = min(COLUMNS, SPREAD_CELLS // max(rows, 1))
    if count > most:
        raise InputError(
            f"the table has more columns than the limit of {most:,}. Keep those that you need."
        )


def check_unpacked(unpacked: int, packed: int) -> None:
    if unpacked > max(UNPACKED_FREE_BYTES, UNPACKED_RATIO * packed):
        raise InputError(
            f"it unpacks to more than the limit of {UNPACKED_RATIO} times its size. "
            "If you trust it, unpack it yourself and load the result."
        )
