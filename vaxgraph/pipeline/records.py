"""The record of a study: what each file gave, in one folder of Parquet files per load."""

import threading
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from vaxgraph.core.shapes import POSTS, PROFILES, REJECTED
from vaxgraph.pipeline.files import remove

SHAPES = {"posts": POSTS, "profiles": PROFILES, "rejected": REJECTED}

# One row for each time that a file was read. Rows of the three tables carry its `source`.
SOURCES = pl.Schema(
    {
        "source": pl.Int64(),
        # A digest of the file's name and content. The latest reading of a key is the one in use.
        "key": pl.String(),
        "path": pl.String(),
        # Changes whenever the file does, which spares hashing it again.
        "signature": pl.String(),
        "options": pl.String(),
        "all_relevant": pl.Boolean(),
        # Whether it ends the use of all earlier versions of the file at this path.
        "replaces": pl.Boolean(),
        "format": pl.String(),
        "posts": pl.Int64(),
        "rejected": pl.Int64(),
        "profiles": pl.Int64(),
        "other": pl.Int64(),
    }
)

_PART_BYTES = 48 * 2**20


class Records:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.loads = sorted(folder.glob("load-*"))
        readings = [scan(load / "sources.parquet").collect() for load in self.loads]
        self._readings = dict(zip(self.loads, readings, strict=True))
        every = pl.concat([SOURCES.to_frame(), *readings]).sort("source")
        self.next_source = every["source"][-1] + 1 if every.height else 0
        self.history = every
        self.sources = in_use(every)

    def parts(self, table: str) -> Iterator[Path]:
        for load in self.loads:
            yield from sorted(load.glob(f"{table}-*.parquet"))

    def scan(self, table: str) -> pl.LazyFrame:
        """The rows of the readings in use."""
        return self._in_use(table, *self.parts(table))

    def scans(self, table: str) -> list[pl.LazyFrame]:
        """The same rows, a part at a time. There is at least one."""
        return [self._in_use(table, part) for part in self.parts(table)] or [self._in_use(table)]

    def _in_use(self, table: str, *parts: Path) -> pl.LazyFrame:
        if not parts:
            return pl.LazyFrame(schema={**SHAPES[table], "source": pl.Int64})
        return scan(*parts).filter(pl.col("source").is_in(self.sources["source"].implode()))

    def next_load(self) -> Path:
        return self.folder / f"load-{self.next_source:08}"

    def drop_superseded(self) -> None:
        for load, readings in self._readings.items():
            if readings.join(self.sources, "source", "semi").is_empty():
                for part in load.glob("*-*.parquet"):
                    remove(part)


def in_use(history: pl.DataFrame) -> pl.DataFrame:
    source = pl.col("source")
    replaced = source < source.filter("replaces").max().over("path")
    return history.filter(source == source.max().over("key"), ~replaced.fill_null(False))


def scan(*paths: Path, file_column: str | None = None) -> pl.LazyFrame:
    """Read Parquet files whose folder may be named with brackets or an equals sign."""
    files = [path.absolute() for path in paths]
    return pl.scan_parquet(
        files, glob=False, hive_partitioning=False, include_file_paths=file_column
    )


def write_part(table: pl.DataFrame, path: Path) -> None:
    table.write_parquet(path, compression="zstd", compression_level=1, statistics=False)


def write_cached(table: pl.DataFrame, path: Path) -> None:
    table.write_parquet(path, compression="lz4", statistics=False)


class PartWriter:
    """Gathers batches from several threads into Parquet files of a useful size."""

    def __init__(self, folder: Path, table: str) -> None:
        self._folder, self._table = folder, table
        self._waiting: list[pl.DataFrame] = []
        self._bytes = self._written = 0
        self._lock = threading.Lock()

    def add(self, rows: pl.DataFrame) -> None:
        if rows.height:
            with self._lock:
                self._waiting.append(rows)
                self._bytes += int(rows.estimated_size())
            self.flush(_PART_BYTES)

    def flush(self, at_least: int = 0) -> None:
        with self._lock:
            if not self._waiting or self._bytes < at_least:
                return
            batches, self._waiting, self._bytes = self._waiting, [], 0
            self._written += 1
            self._folder.mkdir(exist_ok=True)
            path = self._folder / f"{self._table}-{self._written:05}.parquet"
        write_part(pl.concat(batches, rechunk=len(batches) > 8), path)
