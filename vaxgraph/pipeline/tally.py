"""The counts of a load: every row is stored, repeated or rejected."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar

import numpy as np
import numpy.typing as npt
import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.shapes import TIME
from vaxgraph.ingest import Batch
from vaxgraph.pipeline.records import Records

_Hashes = npt.NDArray[np.uint64]
_MOST_NOTES = 12


@dataclass
class Reading:
    """What one file gave."""

    STORED: ClassVar = ("format", "posts", "rejected", "profiles", "other")

    path: str
    format: str | None = None
    posts: int = 0
    rejected: int = 0
    profiles: int = 0  # rows of a user table
    other: int = 0
    first: datetime | None = None
    last: datetime | None = None
    notes: list[str] = field(default_factory=list)


class Tally:
    def __init__(self) -> None:
        self.readings: list[Reading] = []
        # Eight bytes an id keep the count of a 10 GB file in little memory.
        self._collected: list[_Hashes] = []
        self._referenced: list[_Hashes] = []

    def add(self, reading: Reading, batch: Batch) -> None:
        posts = batch.posts.select("referenced", "created_at", pl.col("id").hash())
        own = posts.filter(~posts["referenced"])
        self._collected.append(own["id"].to_numpy())
        self._referenced.append(posts.filter("referenced")["id"].to_numpy())
        reading.format = batch.format
        reading.posts += own.height
        reading.rejected += batch.rejected.height
        reading.profiles += batch.profiles["seen_at"].null_count()
        reading.other += batch.other
        reading.notes += [note for note in batch.notes if note not in reading.notes]
        times = pl.Series([reading.first, reading.last], dtype=TIME).append(own["created_at"])
        reading.first, reading.last = (
            times.to_frame("t").select(first=pl.col("t").min(), last=pl.col("t").max()).row(0)
        )

    def summary(self, before: Records) -> Result:
        totals = self._totals(before)
        notes = self._notes()
        if totals["rejected"]:
            notes.append(f"`vaxgraph rejected` lists the {totals['rejected']:,} rejected rows.")
        return Result(pl.DataFrame([totals]), tuple(notes))

    def by_file(self, before: Records) -> Result:
        table = pl.DataFrame(
            [
                (r.path, r.format, r.posts, r.rejected, r.profiles, r.other, r.first, r.last)
                for r in self.readings
            ],
            {"file": pl.String, "format": pl.String}
            | dict.fromkeys(Reading.STORED[1:], pl.Int64)
            | dict.fromkeys(["first", "last"], TIME),
            orient="row",
        )
        outcome = f"Nothing was written. A load would give {_describe(self._totals(before))}"
        return Result(table, (*self._notes(), outcome))

    def _totals(self, before: Records) -> dict[str, int]:
        collected, referenced = _distinct(self._collected), _distinct(self._referenced)
        stored = embedded = 0
        if len(collected) or len(referenced):
            known = before.scan("posts").select("referenced", pl.col("id").hash()).collect()
            stored = _count_missing(collected, known.filter(~known["referenced"])["id"].to_numpy())
            embedded = _count_missing(
                referenced, np.concatenate([collected, known["id"].to_numpy()])
            )
        posts, rejected, profiles, other = (
            sum(getattr(reading, name) for reading in self.readings) for name in Reading.STORED[1:]
        )
        return {
            "files": sum(reading.format is not None for reading in self.readings),
            "rows": posts + rejected,
            "stored": stored,
            "repeated": posts - stored,
            "rejected": rejected,
            "referenced": embedded,
            "profiles": profiles,
            "other": other,
        }

    def _notes(self) -> list[str]:
        files = defaultdict(list)
        for reading in self.readings:
            empty = reading.format and not (reading.posts or reading.profiles or reading.rejected)
            for note in reading.notes + (["It holds no posts."] if empty else []):
                files[note].append(reading.path)
        notes = [
            note
            if paths[0] in note
            else f"{paths[0]}{f' and {len(paths) - 1:,} more' if paths[1:] else ''}: {note}"
            for note, paths in files.items()
        ]
        if len(notes) > _MOST_NOTES:
            notes.sort(key=lambda note: not note.startswith("Skipped"))
            notes[_MOST_NOTES:] = [f"And {len(notes) - _MOST_NOTES:,} more notes like these."]
        return notes


def as_notes(summary: Result) -> list[str]:
    """A load's summary in words, for a command whose table is something else."""
    return [f"Read {_describe(summary.table.row(0, named=True))}", *summary.notes]


def _describe(totals: dict[str, int]) -> str:
    files = "1 file" if totals["files"] == 1 else f"{totals['files']:,} files"
    return (
        "{rows:,} rows from {files}: {stored:,} stored, {repeated:,} repeated, "
        "{rejected:,} rejected."
    ).format_map({**totals, "files": files})


def _distinct(parts: list[_Hashes]) -> _Hashes:
    hashes = np.concatenate([np.empty(0, np.uint64), *parts])
    parts.clear()
    hashes.sort()
    return np.concatenate([hashes[:1], hashes[1:][hashes[1:] != hashes[:-1]]])


def _count_missing(distinct: _Hashes, known: _Hashes) -> int:
    """How many of the sorted, distinct hashes are not among the known ones."""
    if not len(distinct) or not len(known):
        return len(distinct)
    known = np.sort(known)
    return int((known.take(known.searchsorted(distinct), mode="clip") != distinct).sum())
