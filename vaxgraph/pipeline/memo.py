"""Annotations kept by the hash of their input, so that no text is worked on twice."""

import uuid
from collections.abc import Callable
from pathlib import Path

import polars as pl

from vaxgraph.core.progress import progress
from vaxgraph.pipeline.executor import Job, execute
from vaxgraph.pipeline.files import replacing
from vaxgraph.pipeline.records import scan, write_cached

_BATCH = 25_000
_HEAVY_BATCH = 1000


def memoised(
    folder: Path | None,
    description: str,
    inputs: pl.DataFrame,
    annotate: Callable[[pl.DataFrame], pl.DataFrame],
    heavy: bool = False,
) -> pl.DataFrame:
    """Apply a pure function of rows. Each finished batch is saved, and survives a crash.

    A `heavy` function is slow and uses every core itself, so it gets one small batch at a time.
    """
    if inputs.is_empty():
        return annotate(inputs)
    keys = inputs.hash_rows().rename("key")
    known = _known(folder, keys) if folder else []
    wanted = keys.is_first_distinct()
    if known:
        wanted &= ~keys.is_in(known[0]["key"].implode())
    rows, size = wanted.arg_true(), _HEAVY_BATCH if heavy else _BATCH

    def keep(batch: pl.Series, found: pl.DataFrame) -> None:
        done = found.with_columns(keys[batch])
        if folder:
            with replacing(folder / f"part-{uuid.uuid4().hex}.parquet") as scratch:
                write_cached(done, scratch)
        known.append(done)
        advance(len(batch))

    if batches := [rows.slice(start, size) for start in range(0, len(rows), size)]:
        with progress(description, len(rows)) as advance:
            execute(Job(annotate, heavy, inputs, batches, keep))
    joined = keys.to_frame().join(pl.concat(known), "key", "left", maintain_order="left")
    return joined.drop("key")


def _known(folder: Path, keys: pl.Series) -> list[pl.DataFrame]:
    """What was saved for these keys. Of the other files, only the keys are read."""
    if not (parts := sorted(folder.glob("part-*.parquet"))):
        return []
    # As a filter, `is_in` would hash all these keys again for each file.
    asked = keys.to_frame().lazy()
    held = scan(*parts, file_column="file").select("key", "file").join(asked, "key", "semi")
    files = [Path(name) for name in held.select(pl.col("file").unique()).collect()["file"]]
    return [scan(*files).join(asked, "key", "semi").collect()] if files else []
