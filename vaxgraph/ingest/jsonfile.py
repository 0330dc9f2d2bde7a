"""Recognise the format of JSON records and draft them, as a nested format or as a flat table."""

from collections.abc import Callable, Iterator
from itertools import chain

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.formats.nested import find_nested
from vaxgraph.ingest.jsontext import Pieces, too_deep
from vaxgraph.ingest.model import Draft, Origin, ReadOptions, Rows
from vaxgraph.ingest.records import ANY_RECORD, Block, Records, as_text, decode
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
            nested = find_nested(_sample(pieces), pieces.before, options)
        records, origin = decode(pieces, nested.decoder if nested else ANY_RECORD)
        if nested:
            yield nested.draft(Block(records, origin, pieces.before, beside))
        elif len(records):
            table = table or TableReader(options)
            yield table.draft(flat_rows(records, origin, columns))
        else:
            yield Draft("JSON", origin)


def _sample(pieces: Pieces) -> Iterator[dict[str, object]]:
    for text in pieces.texts[:_SAMPLE]:
        try:
            yield from decode(Pieces([text], [0]), ANY_RECORD)[0].items
        except InputError:
            # The wrong encoding is reported with its line when the records are read.
            continue


def flat_rows(records: Records, origin: Origin, columns: dict[str, None]) -> Rows:
    """Lay records out as a table of text. `columns` gathers the names met so far in the file."""
    found = dict(_columns(records, "", levels=3))
    columns.update(dict.fromkeys(found))
    limits.check_columns(len(columns))
    blank = pl.Series([], dtype=pl.String).clear(len(records))
    frame = pl.DataFrame({name: found.get(name, blank) for name in columns or [""]})

    def absent(name: str) -> pl.Series:
        top = name.partition(".")[0]
        return pl.Series(name, [name not in item and top not in item for item in records.items])

    return Rows(frame, origin, absent)


def _columns(records: Records, prefix: str, levels: int) -> Iterator[tuple[str, pl.Series]]:
    keys = dict.fromkeys(chain.from_iterable(records.items))
    limits.check_columns(len(keys))
    for key in keys:
        values = [item.get(key) for item in records.items]
        # TWINT wrote one object in reply_to for some weeks, which is read like its later lists.
        if levels and key != "reply_to" and set(map(type, values)) - {type(None)} == {dict}:
            yield from _columns(Records(values), f"{prefix}{key}.", levels - 1)
        else:
            yield prefix + key, as_text(values).replace("", None)
