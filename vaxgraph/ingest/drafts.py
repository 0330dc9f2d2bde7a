"""Draft records and rows, as a nested format where they are one and otherwise as a flat table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.formats.nested import find_nested
from vaxgraph.ingest.frames import spelled
from vaxgraph.ingest.jsontext import Pieces, too_deep
from vaxgraph.ingest.literals import as_records, object_columns
from vaxgraph.ingest.model import Draft, Origin, ReadOptions, Rows
from vaxgraph.ingest.records import ANY_RECORD, Block, Nested, Record, Records, as_text, decode
from vaxgraph.ingest.tables import TableReader

_SAMPLE = 50


def json_drafts(
    blocks: Iterator[Pieces], options: ReadOptions, beside: Callable[[str], bytes]
) -> Iterator[Draft]:
    nested, table, columns = None, None, dict[str, None]()
    for pieces in blocks:
        if not pieces.texts:
            continue
        if nested is None and table is None:
            if too_deep(pieces.texts[0]):
                raise InputError(f"line {pieces.lines[0]}: {limits.TOO_DEEP}. Remove that record.")
            nested = _choose(_sample(pieces), pieces.before, options)
        if nested:
            records, origin = decode(pieces, nested.decoder(_stance_key(options)))
            yield _draft(nested, Block(records, origin, pieces.before, beside), options)
            continue
        records, origin = decode(pieces, ANY_RECORD)
        if len(records):
            table = table or TableReader(options)
            yield table.draft(flat_rows(records, origin, columns))
        else:
            yield Draft("JSON", origin)


def table_drafts(blocks: Iterator[Rows], options: ReadOptions) -> Iterator[Draft]:
    """Draft a table. One with objects in its cells may be nested records that were saved flat."""
    table, nested, columns = TableReader(options), None, dict[str, None]()
    for rows in blocks:
        frame = spelled(rows.frame)
        holders = [] if nested else object_columns(frame)
        if holders:
            nested = _choose(as_records(frame.head(_SAMPLE)), b"", options)
        if nested:
            records = Records(as_records(frame))
            yield _draft(nested, Block(records, rows.origin), options)
            continue
        if holders:
            spread = flat_rows(Records(as_records(frame.select(holders))), rows.origin, columns)
            frame = frame.drop(holders).with_columns(spread.frame)
        yield table.draft(replace(rows, frame=frame))


def _sample(pieces: Pieces) -> list[Record]:
    sample, size = [], 0
    for text in pieces.texts[:_SAMPLE]:
        # The wrong encoding is reported with its line when the records are read.
        with suppress(InputError):
            sample += decode(Pieces([text], [0]), ANY_RECORD)[0].items
        if (size := size + len(text)) > limits.MB:
            break
    return sample


def _choose(sample: Sequence[Record], before: bytes, options: ReadOptions) -> Nested | None:
    """Find the nested format, unless the user maps keys of these records in their own way."""
    mapped = {column for field, column in options.columns.items() if field != "stance"}
    plain = {key for record in sample for key, value in record.items() if isinstance(value, str)}
    return None if mapped and mapped <= plain else find_nested(sample, before)


def _stance_key(options: ReadOptions) -> str:
    return options.columns.get("stance", "stance")


def _draft(nested: Nested, block: Block, options: ReadOptions) -> Draft:
    draft = nested.draft(block)
    stances = as_text(block.records.under_key(_stance_key(options)))
    if draft.posts is not None and stances.count() and draft.origin is block.origin:
        own = pl.col("row")
        if "referenced" in draft.posts.columns:
            own = pl.when(~pl.col("referenced")).then(own)
        rows = draft.posts.select(own).to_series()
        draft.posts = draft.posts.with_columns(stance=stances.gather(rows))
    return draft


def flat_rows(records: Records, origin: Origin, columns: dict[str, None]) -> Rows:
    """Lay records out as a table of text. `columns` gathers the names met so far in the file."""
    found = dict(_columns(records, "", levels=3))
    columns.update(dict.fromkeys(found))
    limits.check_columns(len(columns))
    blank = pl.Series([], dtype=pl.String).clear(len(records))
    frame = pl.DataFrame({name: found.get(name, blank) for name in columns or [""]})

    def absent(name: str) -> pl.Series:
        top = name.partition(".")[0]
        lacking = [name not in item and top not in item for item in records.items]
        return pl.Series(name, lacking, pl.Boolean)

    return Rows(frame, origin, absent)


def _columns(records: Records, prefix: str, levels: int) -> Iterator[tuple[str, pl.Series]]:
    keys = dict.fromkeys(chain.from_iterable(records.items))
    limits.check_columns(len(keys))
    for key in keys:
        values = records.under_key(key)
        # TWINT wrote one object in reply_to for some weeks, which is read like its later lists.
        if levels and key != "reply_to" and set(map(type, values)) - {type(None)} == {dict}:
            yield from _columns(Records(values), f"{prefix}{key}.", levels - 1)
        else:
            yield prefix + key, as_text(values, empty_is_null=True)
