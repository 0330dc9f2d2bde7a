"""The entry points: a file or a frame in, batches or one table out."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import polars as pl

from vaxgraph.core.errors import InputError, UnknownFormatError
from vaxgraph.ingest import names
from vaxgraph.ingest.columns import column_advice, match_columns
from vaxgraph.ingest.decoding import decode
from vaxgraph.ingest.delimited import read_delimited
from vaxgraph.ingest.drafts import flat_rows, json_drafts, table_drafts
from vaxgraph.ingest.finish import Finished, Finisher
from vaxgraph.ingest.frames import PARQUET, frame_rows, parquet_rows
from vaxgraph.ingest.jsontext import is_json, split_records
from vaxgraph.ingest.model import Batch, Draft, Origin, ReadOptions, Rows
from vaxgraph.ingest.records import ANY_RECORD
from vaxgraph.ingest.source import DAMAGE, Source, open_sources
from vaxgraph.ingest.workbook import SIGNATURES, workbook_tables

if TYPE_CHECKING:
    import pandas as pd

_Block = TypeVar("_Block", Rows, Draft)
_CUT = "the compressed file is cut off; what came before the cut was read"


@contextmanager
def _naming(name: object) -> Iterator[None]:
    """Put the file's name before whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from None
    except (*DAMAGE, EOFError, NotImplementedError) as error:
        raise InputError(f"{name} is damaged ({error}). Copy or download it again.") from None


def read_file(path: Path, options: ReadOptions) -> Iterator[Batch]:
    """Read a file of posts or users, whose format is recognised by its content."""
    with _naming(path):
        skipped: list[str] = []
        last = None
        for source, member in open_sources(Path(path)):
            if not member:
                yield from _batches(_drafts(source, options), options, source)
                return
            try:
                with _naming(source.name):
                    for batch in _batches(_drafts(source, options), options, source):
                        if last:
                            yield last
                        last = batch
            except UnknownFormatError as error:
                skipped.append(str(error))
        if last is None:
            raise UnknownFormatError(skipped[0] if skipped else "the archive holds no files.")
        yield replace(last, notes=(*last.notes, *(f"skipped {why}" for why in skipped[:20])))


def read_frame(frame: "pd.DataFrame | pl.DataFrame", options: ReadOptions) -> Iterator[Batch]:
    """Read a pandas or Polars frame as if it were a file. Its lines count rows from 1."""
    with _naming("the frame"):
        options = replace(options, handle_from_filename=False)
        yield from _batches(table_drafts(frame_rows(frame), options), options)


def _whole(path: Path, options: ReadOptions) -> Iterator[Rows]:
    for number, (source, _) in enumerate(open_sources(path)):
        if number:
            raise InputError("the archive holds several files. Give one table.")
        yield from _rows(source, options)
        if source.cut:
            raise InputError("the compressed file is cut off. Copy or download it again.")


def read_rows(given: "Path | pd.DataFrame | pl.DataFrame", options: ReadOptions) -> pl.DataFrame:
    """Read a flat table whole, row for row, under its own column names."""
    with _naming(given if isinstance(given, Path) else "the frame"):
        frames = []
        for rows in _whole(given, options) if isinstance(given, Path) else frame_rows(given):
            if rows.origin.broken:
                line, reason, _raw = rows.origin.broken[0]
                raise InputError(f"line {line}: {reason}. Mend or remove that row.")
            frames.append(rows.frame)
        return pl.concat(frames, how="diagonal_relaxed") if frames else pl.DataFrame()


def read_table(given: "Path | pd.DataFrame | pl.DataFrame", options: ReadOptions) -> pl.DataFrame:
    """Read a flat table whole, row for row, with its column of texts renamed `text`."""
    table = read_rows(given, options)
    with _naming(given if isinstance(given, Path) else "the frame"):
        if not table.width:
            return pl.DataFrame(schema={"text": pl.String})
        column = match_columns(
            table.columns, {"text": names.POST_KEYS["text"]}, options.columns
        ).get("text")
        if column is None:
            advice = column_advice(table.select(pl.col(pl.String)), {}, ["text"])
            raise InputError(f"we cannot tell which column holds the text. {advice}")
        if column != "text" and "text" in table.columns:
            table = table.rename({"text": names.distinct_names([*table.columns, "text"])[-1]})
        return table.rename({column: "text"}).with_columns(
            pl.col("text").cast(pl.String).replace("", None)
        )


def _text(source: Source, options: ReadOptions) -> tuple[Iterator[bytes], bool]:
    """Return the chunks of a text file, and whether it is JSON."""
    chunks = source.chunks(options.encoding)
    first = next(chunks)
    if not first or first.isspace():
        if source.cut:
            raise EOFError("it ends before any text")
        raise UnknownFormatError("the file is empty. Check that it is the one you meant.")
    return chain([first], chunks), is_json(first)


def _stored_tables(source: Source, options: ReadOptions) -> Iterator[Iterator[Rows]] | None:
    if source.head.startswith(PARQUET):
        return iter([parquet_rows(source.whole())])
    return workbook_tables(source.whole(), options) if source.head.startswith(SIGNATURES) else None


def _drafts(source: Source, options: ReadOptions) -> Iterator[Draft | Finished]:
    if tables := _stored_tables(source, options):
        return chain.from_iterable(table_drafts(table, options) for table in tables)
    chunks, json = _text(source, options)
    if json:
        return json_drafts(split_records(chunks), source, options)
    return _ahead(table_drafts(_ahead(read_delimited(source, chunks, options)), options))


def _ahead(blocks: Iterator[_Block]) -> Iterator[_Block]:
    """Make each block on another core while the one before it goes on to its next step.

    That pays only where the work is Polars' and NumPy's. Decoding JSON holds Python's lock.
    """
    block = next(blocks, None)
    pool = ThreadPoolExecutor(1)
    try:
        while block:
            coming = pool.submit(next, blocks, None)
            yield block
            block = coming.result()
    finally:
        # After an error the garbage collector gets here, and there joining a thread can deadlock.
        pool.shutdown(wait=False)


def _rows(source: Source, options: ReadOptions) -> Iterator[Rows]:
    if tables := _stored_tables(source, options):
        return chain.from_iterable(tables)
    chunks, json = _text(source, options)
    if not json:
        return read_delimited(source, chunks, options)
    columns: dict[str, None] = {}
    blocks = (pieces for pieces in split_records(chunks) if pieces.texts)
    return (flat_rows(*decode(pieces, ANY_RECORD), columns) for pieces in blocks)


def _batches(
    drafts: Iterator[Draft | Finished], options: ReadOptions, source: Source | None = None
) -> Iterator[Batch]:
    """Finish each draft. The last batch waits for the notes, which cover the whole file."""
    finisher = Finisher(source.name if source else "", options)
    counted, said = Counter[str](), dict[str, str]()
    last, read, first_rejected = None, 0, None
    for draft in drafts:
        if last:
            yield last
        finished = finisher.finish(draft) if isinstance(draft, Draft) else draft
        last, counted, said = finished.batch, counted + finished.counted, finished.said | said
        read += last.posts.height + last.profiles.height
        if first_rejected is None and last.rejected.height:
            first_rejected = last.rejected.row(0)
    if first_rejected and not read:
        line, reason, _ = first_rejected
        raise InputError(f"no row can be read. Line {line}: {reason}.")
    last = last or finisher.finish(Draft("JSON", Origin(lambda rows: []))).batch
    notes = [*said.values(), *(note.format(count) for note, count in counted.items())]
    yield replace(last, notes=(*notes, _CUT) if source and source.cut else tuple(notes))
