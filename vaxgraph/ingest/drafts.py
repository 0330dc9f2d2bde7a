"""Draft records and rows, as a nested format where they are one and otherwise as a flat table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import limits
from vaxgraph.ingest.decoding import decode
from vaxgraph.ingest.finish import Finished, Finisher
from vaxgraph.ingest.formats.nested import FORMATS, find_nested
from vaxgraph.ingest.formats.snscrape import FORMAT as SNSCRAPE
from vaxgraph.ingest.formats.twitter_v1 import ARCHIVE
from vaxgraph.ingest.frames import spelled
from vaxgraph.ingest.jsontext import Pieces, too_deep
from vaxgraph.ingest.literals import as_records, object_columns
from vaxgraph.ingest.model import Draft, Origin, ReadOptions, Rows
from vaxgraph.ingest.names import inert, key
from vaxgraph.ingest.records import ANY_RECORD, Block, Nested, Record, Records, as_text
from vaxgraph.ingest.source import Source
from vaxgraph.ingest.tables import TableReader
from vaxgraph.ingest.workers import shared_map

_SAMPLE = 50
_TOP_KEYS = {key(name): name for name in re.findall(r"(?<!\S)\w+", " ".join(SNSCRAPE.paths))}


def json_drafts(
    blocks: Iterator[Pieces], source: Source, options: ReadOptions
) -> Iterator[Draft | Finished]:
    """Draft a JSON file. The blocks of a nested format stand alone, so they come finished."""
    blocks = (pieces for pieces in blocks if pieces.texts)
    for first in blocks:
        if too_deep(first.texts[0]):
            raise InputError(f"line {first.lines[0]}: {limits.TOO_DEEP}. Remove that record.")
        if sample := _sample(first):
            break
        yield Draft("JSON", decode(first, ANY_RECORD)[1])
    else:
        return
    if len(first.texts) == 1 and (rows := _pandas_rows(sample[0])):
        sample = rows[:_SAMPLE]
        first = Pieces(list(map(msgspec.json.encode, rows)), first.lines * len(rows))
    blocks = chain([first], blocks)
    if nested := _choose(sample, first.before, options):
        account = source.beside("account.js") if nested is ARCHIVE else b""
        work = partial(_finish_nested, FORMATS.index(nested), options, source.name, account)
        yield from shared_map(work, blocks)
        return
    table, columns = TableReader(options), dict[str, None]()
    for pieces in blocks:
        yield table.draft(flat_rows(*decode(pieces, ANY_RECORD), columns))


def _pandas_rows(document: Record) -> list[Record]:
    """Unfold the one object of numbered rows, or of their columns, that pandas writes."""
    parts = list(document.values())
    if not parts or not all(isinstance(part, dict) for part in parts):
        return []
    if all(map(str.isdigit, document)):
        return parts
    if not all(part.keys() == parts[0].keys() for part in parts):
        return []
    numbers = filter(str.isdigit, parts[0])
    return [{name: column[number] for name, column in document.items()} for number in numbers]


def _finish_nested(
    number: int, options: ReadOptions, name: str, account: bytes, pieces: Pieces
) -> Finished:
    nested = FORMATS[number]
    decoder = ANY_RECORD if "stance" in options.columns else nested.decoder
    block = Block(*decode(pieces, decoder), pieces.before, account)
    return Finisher(name, options).finish(_draft(nested, block, options))


def table_drafts(blocks: Iterator[Rows], options: ReadOptions) -> Iterator[Draft]:
    """Draft a table. One with objects in its cells may be nested records that were saved flat."""
    table, nested, columns = TableReader(options), None, dict[str, None]()
    for rows in blocks:
        rows = _without_fillers(spelled(rows.frame), rows.origin)
        frame = rows.frame
        holders = [] if nested else object_columns(frame)
        if holders:
            nested = _choose(as_records(_respelled(frame.head(_SAMPLE))), b"", options)
        if nested:
            records = Records(as_records(_respelled(frame)))
            yield _draft(nested, Block(records, rows.origin), options)
            continue
        if holders:
            spread = flat_rows(Records(as_records(frame.select(holders))), rows.origin, columns)
            frame = frame.drop(holders).with_columns(spread.frame)
        yield table.draft(replace(rows, frame=frame))


def _without_fillers(frame: pl.DataFrame, origin: Origin) -> Rows:
    """Leave out empty rows, and the headers that joining files leaves between rows."""
    fullest = max(reversed(frame.get_columns()), key=pl.Series.count, default=None)
    if fullest is None or not (fullest.has_nulls() or (fullest == fullest.name).any()):
        return Rows(frame, origin)
    repeats = pl.DataFrame([column == column.name for column in frame]).sum_horizontal()
    header = repeats.fill_null(0) * 2 > frame.width
    kept = (
        frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series() & ~header
    ).arg_true()

    def locate(rows: Sequence[int]) -> list[tuple[int, str]]:
        return origin.locate(kept.gather(list(rows)).to_list())

    return Rows(frame[kept], Origin(locate, origin.broken, origin.other + int(header.sum())))


def _respelled(frame: pl.DataFrame) -> pl.DataFrame:
    """Give back the capitals of snscrape's keys, which a spreadsheet's user may have changed."""
    names = {_TOP_KEYS.get(key(column.name), column.name): column for column in frame}
    return pl.DataFrame(names)


def _sample(pieces: Pieces) -> list[Record]:
    sample, size = [], 0
    for text in pieces.texts:
        # The wrong encoding is reported with its line when the records are read.
        with suppress(InputError):
            sample += decode(Pieces([text], [0]), ANY_RECORD)[0].items
        size += len(text)
        if len(sample) >= _SAMPLE or (sample and size > limits.MB):
            break
    return sample


def _choose(sample: Sequence[Record], before: bytes, options: ReadOptions) -> Nested | None:
    """Find the nested format, unless the user maps keys of these records in their own way."""
    mapped = {column for field, column in options.columns.items() if field != "stance"}
    plain = {name for record in sample for name, value in record.items() if isinstance(value, str)}
    return None if mapped and mapped <= plain else find_nested(sample, before)


def _draft(nested: Nested, block: Block, options: ReadOptions) -> Draft:
    draft = nested.draft(block)
    stances = as_text(block.records.under_key(options.columns.get("stance", "stance")))
    if draft.posts is not None and stances.count() and draft.origin is block.origin:
        own = pl.col("row")
        if "referenced" in draft.posts.columns:
            own = pl.when(~pl.col("referenced")).then(own)
        rows = draft.posts.select(own).to_series()
        draft.posts = draft.posts.with_columns(stance=stances.gather(rows))
    return draft


def flat_rows(records: Records, origin: Origin, columns: dict[str, None]) -> Rows:
    """Lay records out as a table of text. `columns` gathers the names met so far in the file."""
    found = {}
    for name, column in _columns(records, "", levels=3):
        found[inert(name)] = column
        limits.check_columns(len(found), len(records))
    columns.update(dict.fromkeys(found))
    limits.check_columns(len(columns), len(records))
    blank = pl.Series([], dtype=pl.String).clear(len(records))
    frame = pl.DataFrame({name: found.get(name, blank) for name in columns or [""]})

    def absent(name: str) -> pl.Series:
        top = name.partition(".")[0]
        lacking = [name not in item and top not in item for item in records.items]
        return pl.Series(name, lacking, pl.Boolean)

    return Rows(frame, origin, absent)


def _columns(records: Records, prefix: str, levels: int) -> Iterator[tuple[str, pl.Series]]:
    keys = dict.fromkeys(chain.from_iterable(records.items))
    limits.check_columns(len(keys), len(records))
    for name in keys:
        values = records.under_key(name)
        # TWINT wrote one object in reply_to for some weeks, which is read like its later lists.
        spread = levels and name != "reply_to" and type(next(filter(None, values), None)) is dict
        if spread and set(map(type, values)) <= {dict, type(None)}:
            yield from _columns(Records(values), f"{prefix}{name}.", levels - 1)
        else:
            column = as_text(values)
            yield prefix + name, column.set(column == "", None)
