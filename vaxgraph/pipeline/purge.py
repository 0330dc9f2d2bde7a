"""Erasing forgotten users from the folder. Repeating it after a crash finishes the job."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from vaxgraph.pipeline.files import UNFINISHED, remove, replacing
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import Records, scan, write_part
from vaxgraph.pipeline.tombstones import Tombstones


def purge_marker(folder: StudyFolder) -> Path:
    """Exists from before a user is marked as forgotten until the folder is clean."""
    return folder.records / "purging"


def finish_purge(folder: StudyFolder) -> None:
    if not purge_marker(folder).exists():
        return
    records, forgotten = Records(folder.records), Tombstones(folder.records, folder.settings().id)
    scrubbers: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
        "posts": partial(forgotten.scrub_posts, by_handle=False),
        "profiles": forgotten.scrub_profiles,
        "rejected": forgotten.scrub_rejected,
    }
    parts = [(part, scrub) for table, scrub in scrubbers.items() for part in records.parts(table)]
    # A timeline's file is named after its author.
    rename = partial(forgotten.blank_where_named, column="path", instead="(forgotten)")
    parts += [(load / "sources.parquet", rename) for load in records.loads]
    for part, scrub in parts:
        before = scan(part).collect()
        if not (after := scrub(before)).equals(before):
            with replacing(part, durable=True) as scratch:
                write_part(after, scratch)
    leftovers = [*folder.records.rglob(f"{UNFINISHED}*"), *folder.path.glob(f"{UNFINISHED}*")]
    for path in (*leftovers, folder.report_file, folder.cache, purge_marker(folder)):
        remove(path)
