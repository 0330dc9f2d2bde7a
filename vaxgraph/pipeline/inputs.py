"""Files and frames that are about to be loaded, and how each is known again later."""

import os
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest import Batch, ReadOptions, find_files, read_file, read_frame
from vaxgraph.pipeline.files import file_digest, fingerprint

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pl.DataFrame"

DEMO_KEY = "demo"


@dataclass(frozen=True)
class Input:
    path: str  # as the user gave it
    place: str  # the same from any working folder
    key: Callable[[], str]
    read: Callable[[ReadOptions], Iterator[Batch]]
    signature: str | None = None
    size: int = 1
    # False for a file that was only found in a folder, which may be skipped.
    named: bool = True
    # Tells apart inputs that share a key on purpose, so that each replaces the last.
    variant: str = ""


def gather(sources: tuple[Source, ...]) -> list[Input]:
    if not sources:
        raise InputError("Name at least one file, folder or frame to load.")
    paths = [Path(source) for source in sources if isinstance(source, str | os.PathLike)]
    files = [_file(found.path, found.named) for found in find_files(paths)] if paths else []
    return files + [_frame(s) for s in sources if not isinstance(s, str | os.PathLike)]


def _file(path: Path, named: bool) -> Input:
    place, stat = path.resolve(), path.stat()
    return Input(
        path=str(path),
        place=str(place).encode(errors="replace").decode(),
        # The name belongs to the key because a timeline's author can come from it.
        key=lambda: fingerprint(path.name, file_digest(path)),
        read=partial(read_file, path),
        signature=fingerprint(path.name, place, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns),
        size=max(stat.st_size, 1),
        named=named,
    )


def _frame(frame: "pd.DataFrame | pl.DataFrame") -> Input:
    if not hasattr(frame, "columns"):
        raise InputError(
            f"Cannot load a {type(frame).__name__}. Pass paths or frames, each as an argument."
        )
    # A frame has no name to be known by, so it is always read; its repeats merge like any others.
    key = uuid.uuid4().hex
    return Input("a frame", "a frame", lambda: key, partial(read_frame, frame))
