"""Reading files into a study's record: all of them, or on any error none."""

import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from pathlib import Path
from typing import Any

import polars as pl

from vaxgraph.core.calendar import require_inside
from vaxgraph.core.errors import InputError, UnknownFormatError
from vaxgraph.core.progress import progress
from vaxgraph.core.result import Result
from vaxgraph.ingest import Batch, ReadOptions
from vaxgraph.pipeline.files import replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.inputs import DEMO_KEY, Input
from vaxgraph.pipeline.records import SHAPES, SOURCES, PartWriter, Records, in_use, write_part
from vaxgraph.pipeline.scrubbing import Scrubber
from vaxgraph.pipeline.tally import Reading, Tally
from vaxgraph.pipeline.tombstones import Tombstones

_READERS = min(4, os.cpu_count() or 1)


def load(
    folder: StudyFolder,
    inputs: Sequence[Input],
    options: ReadOptions,
    *,
    all_relevant: bool = False,
    replace: bool = False,
    split: date | None = None,
) -> Result:
    """Store what is new. With `split`, store nothing unless it falls inside the data."""
    records = Records(folder.records)
    with folder.writing(), replacing(records.next_load(), durable=True) as scratch:
        job = _Load(folder, records, options, all_relevant, replace)
        job.read(inputs, scratch)
        if split and job.new:
            require_inside(split, *job.span())
        summary = job.tally.summary(records)
        if job.new:
            scratch.mkdir(exist_ok=True)
            write_part(job.new_sources(), scratch / "sources.parquet")
    Records(folder.records).drop_superseded()
    return summary


def refuse_mixing_with_demo(folder: StudyFolder) -> None:
    if Records(folder.records).sources.filter(key=DEMO_KEY).height:
        raise InputError(
            f"{folder.path} holds the demo's generated tweets, which would mix with yours. "
            "Delete that folder, or name another with --study."
        )


def preview(folder: StudyFolder, inputs: Sequence[Input], options: ReadOptions) -> Result:
    """What a load would read from each file. It writes nothing."""
    records = Records(folder.records)
    job = _Load(folder, records, options, all_relevant=False, again=True)
    job.read(inputs, None)
    return job.tally.by_file(records)


@dataclass
class _Load:
    folder: StudyFolder
    records: Records
    options: ReadOptions
    all_relevant: bool
    replace: bool = False
    again: bool = False
    tally: Tally = field(default_factory=Tally)
    new: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        salt = self.folder.settings().id if self.folder.exists() else ""
        self._scrubber = Scrubber(Tombstones(self.folder.records, salt))
        self._how = json.dumps(asdict(self.options), sort_keys=True, default=dict)
        self._by_key = self.records.sources.rows_by_key("key", named=True, unique=True)
        self._keys = dict(self.records.sources.select("signature", "key").iter_rows())
        files = self.records.sources.drop_nulls("signature")
        self._versions = dict(files.group_by("path").agg("source").iter_rows())
        self._stop = threading.Event()

    def read(self, inputs: Sequence[Input], scratch: Path | None) -> None:
        writers = {table: PartWriter(scratch, table) for table in SHAPES} if scratch else {}
        with (
            progress("Reading", sum(item.size for item in inputs)) as advance,
            ThreadPoolExecutor(_READERS) as pool,
        ):
            try:
                jobs = [
                    pool.submit(
                        self._read_one, item, self.records.next_source + n, writers, advance
                    )
                    for n, item in enumerate(inputs)
                ]
                self.tally.readings = [job.result() for job in jobs]
            finally:
                self._stop.set()
        if not any(r.posts or r.profiles or r.rejected for r in self.tally.readings):
            reasons = [note for reading in self.tally.readings for note in reading.notes]
            raise InputError(
                f"Found no posts or users in {inputs[0].path}"
                + (f" and {len(inputs) - 1:,} more files" if len(inputs) > 1 else "")
                + ". Check that these are the files you meant."
                + (f" {reasons[0]}" if reasons else "")
            )
        for writer in writers.values():
            writer.flush()

    def _read_one(
        self,
        item: Input,
        source: int,
        writers: dict[str, PartWriter],
        advance: Callable[[float], None],
    ) -> Reading:
        reading = Reading(item.path)
        if self._stop.is_set():
            return reading
        key = self._keys.get(item.signature) if item.signature else None
        key = key or item.key()
        earlier = None if self.again else self._by_key.get(key)
        how = {"options": self._how + item.variant, "all_relevant": self.all_relevant}
        # What other versions of this file gave, before it was edited or collected again.
        others = set(self._versions.get(item.place, [])) - {earlier and earlier["source"]}
        is_latest = earlier and not (others and (self.replace or max(others) > earlier["source"]))
        if earlier and is_latest and how.items() <= earlier.items():
            advance(item.size)
            return Reading(item.path, **{name: earlier[name] for name in Reading.STORED})
        ids = []
        try:
            for batch in self._batches(item):
                self.tally.add(reading, batch)
                ids += [batch.posts["id"].hash()] if others else []
                for table, writer in writers.items():
                    writer.add(getattr(batch, table).with_columns(source=pl.lit(source, pl.Int64)))
        except UnknownFormatError as error:
            if item.named or reading.format:
                raise
            reading.notes.append(f"Skipped: {error}")
        else:
            if others and not self.replace:
                reading.notes += self._compare_versions(item, others, pl.concat(ids))
            elif earlier and not (item.variant or others):
                reading.notes.append("Read again with these options, in place of the earlier ones.")
            counts = {name: getattr(reading, name) for name in Reading.STORED}
            found = {"source": source, "key": key, "path": item.place, "signature": item.signature}
            self.new.append(found | how | counts | {"replaces": self.replace and bool(others)})
        advance(item.size)
        return reading

    def _batches(self, item: Input) -> Iterator[Batch]:
        for batch in item.read(self.options):
            if self._stop.is_set():
                return
            yield self._scrubber.batch(batch) if self._scrubber.forgotten else batch

    def _compare_versions(self, item: Input, others: set[int], ids: pl.Series) -> list[str]:
        before = self.records.scan("posts").filter(pl.col("source").is_in(others))
        gone = ~pl.col("id").hash().is_in(ids.implode())
        staying, lost, unkeyed = (
            before.select(
                staying=(~gone).sum(),
                lost=gone.sum(),
                unkeyed=(gone & pl.col("id").str.contains("row:", literal=True)).sum(),
            )
            .collect()
            .row(0)
        )
        # Without real ids, a corrected row cannot be told from a new one, and would count twice.
        if staying and unkeyed:
            raise InputError(
                f"{item.path} has changed since it was loaded: {lost:,} of its posts are gone or "
                "were edited. Add --replace to take this version in place of the earlier one, "
                "or give the file another name to keep the posts of both."
            )
        kept = f"The {lost:,} posts that only an earlier version of it has are kept"
        return [f"{kept}. To drop them, load it with --replace."] if lost else []

    def new_sources(self) -> pl.DataFrame:
        return self._scrubber.sources(pl.DataFrame(self.new, SOURCES))

    def span(self) -> tuple[date, date]:
        """The first and last day of the study, once this load is in it."""
        sources = in_use(pl.concat([self.records.history, self.new_sources()]))
        staying = ~pl.col("referenced") & pl.col("source").is_in(sources["source"].implode())
        at = pl.col("created_at")
        stored = self.records.scan("posts").filter(staying).select(at.min(), last=at.max())
        read = [time for r in self.tally.readings for time in (r.first, r.last)]
        times: list[datetime] = [time for time in (*stored.collect().row(0), *read) if time]
        if not times:
            raise InputError("These files hold no posts. Add the files of posts to the command.")
        days = pl.select(self.folder.settings().dates.day_of(pl.lit(pl.Series(sorted(times)))))
        return days.item(0, 0), days.item(-1, 0)
