"""Writes that either finish or leave nothing, and the digests that name their results."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import xxhash

UNFINISHED = ".unfinished-"


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` in one rename, if the block succeeds.

    `durable` also survives a power cut, for what cannot be computed again.
    """
    scratch = path.with_name(UNFINISHED + path.name)
    remove(scratch)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield scratch
        if scratch.exists():
            if durable:
                _flush(scratch)
            scratch.replace(path)
    except pl.exceptions.ComputeError as error:
        # Polars reports a full disk as a faulty Parquet file.
        if found := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1])), str(path)) from None
        raise
    finally:
        remove(scratch)


def write_text(path: Path, text: str) -> None:
    with replacing(path, durable=True) as scratch:
        scratch.write_text(text, "utf-8")


def link_or_copy(path: Path, target: Path) -> None:
    try:
        target.hardlink_to(path)
    except OSError:
        shutil.copyfile(path, target)


def remove(path: Path) -> None:
    if path.is_dir():
        # Renaming first means that a half-deleted folder is never taken for a whole one.
        if not path.name.startswith(UNFINISHED):
            doomed = path.with_name(f"{UNFINISHED}old-{path.name}")
            remove(doomed)
            path = path.rename(doomed)
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def fingerprint(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        # It only has to notice a change, and SHA-256 would take a quarter of a large load.
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _flush(path: Path) -> None:
    for file in filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]:
        with file.open("r+b") as handle:
            os.fsync(handle.fileno())
