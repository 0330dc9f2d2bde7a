"""Annotations kept by the hash of their input, so that no text is worked on twice."""

import os
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
from threadpoolctl import threadpool_limits

from vaxgraph.core.progress import progress
from vaxgraph.pipeline.corpus import write_cached
from vaxgraph.pipeline.files import replacing
from vaxgraph.pipeline.records import scan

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
    size, threads = (_HEAVY_BATCH, 1) if heavy else (_BATCH, os.cpu_count())
    if inputs.is_empty():
        return annotate(inputs)
    keys = inputs.hash_rows().rename("key")
    parts = sorted(folder.glob("part-*.parquet")) if folder else []
    known = [scan(*parts).collect()] if parts else []
    wanted = keys.is_first_distinct()
    if known:
        wanted &= ~keys.is_in(known[0]["key"].implode())
    rows = wanted.arg_true()

    def work(start: int) -> pl.DataFrame:
        batch = rows.slice(start, size)
        done = annotate(inputs[batch]).with_columns(keys[batch])
        if folder:
            with replacing(folder / f"part-{uuid.uuid4().hex}.parquet") as scratch:
                write_cached(done, scratch)
        advance(len(batch))
        return done

    with (
        # Each core has a batch already, and BLAS's own threads would spin beside ours.
        threadpool_limits(None if heavy else 1, "blas"),
        progress(description, len(rows)) as advance,
        ThreadPoolExecutor(threads) as pool,
    ):
        known += pool.map(work, range(0, len(rows), size))
    joined = keys.to_frame().join(pl.concat(known), "key", "left", maintain_order="left")
    return joined.drop("key")
