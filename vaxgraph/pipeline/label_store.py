"""The user's labels and samples, in the study's `labels/` folder.

A tweet is known here by the id in the record, which no later load changes.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import polars as pl

from vaxgraph.pipeline.files import file_digest, replacing
from vaxgraph.pipeline.records import scan, write_part

STORED_ID = pl.coalesce("record_id", "id").alias("id")
PEOPLE, MODEL = "people", "model"
# The rater of the labels that came in a loaded file's stance column.
FILE_RATER = "(loaded file)"

# One row for each rater and tweet. `origin` is the imported file, or the model's address.
LABELS = pl.Schema(dict.fromkeys(["id", "rater", "stance", "origin"], pl.String()))
# A random sample lists all that it was drawn from, since it says nothing of any other tweet.
# `place` is null for those not drawn. A drawn tweet that had a label is not `on_sheet`.
SAMPLE = pl.Schema({"id": pl.String(), "place": pl.Int64(), "on_sheet": pl.Boolean()})


class LabelStore:
    """What the folder holds when it is first read. Only a holder of the lock may write."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[str, pl.DataFrame] = {}

    def labels(self, by: str) -> pl.DataFrame:
        if by not in self._read:
            path = self.folder / f"{by}.parquet"
            self._read[by] = scan(path).collect() if path.exists() else LABELS.to_frame()
        return self._read[by]

    def save(self, by: str, labels: pl.DataFrame) -> None:
        self._read[by] = labels.select(list(LABELS)).sort("rater", "id")
        self._write(self._read[by], f"{by}.parquet")

    @cached_property
    def samples(self) -> dict[int, tuple[str, pl.LazyFrame]]:
        """Each sample's kind and rows, by its number."""
        paths = sorted(self.folder.glob("sample-*.parquet"))
        named = [(path.stem.split("-"), path) for path in paths]
        return {int(number): (kind, scan(path)) for (_, number, kind), path in named}

    def add_sample(self, number: int, kind: str, rows: pl.DataFrame) -> None:
        self._write(rows.select(list(SAMPLE)).cast(SAMPLE), f"sample-{number:04}-{kind}.parquet")

    def drawn(self) -> pl.DataFrame:
        """The drawn rows of all samples, with `number` and `sample`, which is the kind."""
        empty = pl.LazyFrame(schema={**SAMPLE, "number": pl.Int32, "sample": pl.String})
        parts = [
            rows.drop_nulls("place").with_columns(number=number, sample=pl.lit(kind))
            for number, (kind, rows) in self.samples.items()
        ]
        return pl.concat([empty, *parts]).collect()

    def parts(self) -> Iterator[Path]:
        """Every table, each of which has an `id` column."""
        for pattern in (f"{PEOPLE}.parquet", f"{MODEL}.parquet", "sample-*.parquet"):
            yield from sorted(self.folder.glob(pattern))

    def digests(self) -> list[str]:
        """Changes whenever a label or a sample does, and so whenever a corrected share may."""
        return [file_digest(path) for path in self.parts()]

    def _write(self, table: pl.DataFrame, name: str) -> None:
        with replacing(self.folder / name, durable=True) as scratch:
            write_part(table, scratch)


def leading(labels: pl.DataFrame) -> pl.DataFrame:
    """For each tweet, the stance with the most votes, or each of those that tie."""
    votes = labels.group_by("id", "stance").len()
    return votes.filter(pl.col("len") == pl.col("len").max().over("id")).select("id", "stance")


def majority(labels: pl.DataFrame) -> pl.DataFrame:
    """The `id` and `stance` of the tweets on which one stance has the most votes."""
    return leading(labels).unique("id", keep="none").sort("id")


def label_of(votes: pl.DataFrame) -> pl.Expr:
    """For a table of the study's tweets, each one's stance in `votes`."""
    found = STORED_ID.replace_strict(
        votes["id"], votes["stance"], default=None, return_dtype=pl.String
    )
    return found if votes.height else pl.lit(None, pl.String)
