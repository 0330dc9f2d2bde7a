"""Whether a file may be written, which is settled before any work."""

import os
from pathlib import Path

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.export.tables import CHANCES, COUNTS, KIND_COUNTS, LABELS, PROFILE
from vaxgraph.graph.schema import ATTRIBUTE_PREFIX
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.records import Records, scan

NETWORKS = (".gexf", ".graphml")
EXTENSIONS = (*NETWORKS, ".csv", ".xlsx", ".parquet", ".ids")

_OUR_COLUMNS = {
    *("id", "created_at", "month", "user_id", "handle", "lang", "retweet", "link", "text", "class"),
    *("source", "target", "source_handle", "target_handle", "weight", "kind", "topic"),
    *(*LABELS, *CHANCES, *COUNTS, *PROFILE, *KIND_COUNTS.values()),
}
_OUR_MARKS = {"stance_source", "in_degree", "source_handle"}
_LONGEST_HEADER = 2**16


def checked(folder: StudyFolder, file: str | os.PathLike[str], overwrite: bool) -> Path:
    """The place to write to, with links followed."""
    given = Path(file).expanduser()
    if given.suffix.lower() not in EXTENSIONS:
        raise InputError(
            f"The extension picks the format, and {given.name or given} has none that we write. "
            f"End the name with one of: {', '.join(EXTENSIONS)}."
        )
    settings, path = folder.settings(), Path(os.path.realpath(given))
    ours = (folder.records, folder.labels, folder.models, folder.topics, folder.cache, folder.neo4j)
    if any(path.is_relative_to(own.resolve()) for own in ours) or (
        path.parent == folder.path.resolve() and path.suffix.lower() not in EXTENSIONS
    ):
        raise InputError(f"{given} is among the study's own files. Write it somewhere else.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {given.parent}. Make it, or name another.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"You may not write in {given.parent}. Name another folder.")
    if not path.exists():
        return path
    if not path.is_file():
        raise InputError(f"{given} is a folder or a device. Name a file.")
    inputs = [folder.path / settings.lexicon, *Records(folder.records).history["path"].unique()]
    if any(os.path.exists(each) and path.samefile(each) for each in inputs):  # noqa: PTH110
        raise InputError(f"{given} is one of the study's inputs. Name another file.")
    if not overwrite and path.stat().st_size and not _is_replaceable(path):
        raise InputError(
            f"{given} exists, and is not an export as we wrote it. Name another file, or "
            "give --overwrite."
        )
    return path


def _is_replaceable(path: Path) -> bool:
    """A table that is not ours, or that gained a column, may hold someone's data or labels."""
    suffix = path.suffix.lower()
    if suffix in NETWORKS:
        return True
    try:
        if suffix == ".parquet":
            names = scan(path).collect_schema().names()
        elif suffix == ".xlsx":
            names = _workbook_columns(path)
        else:
            with path.open(encoding="utf-8-sig") as file:
                names = file.readline(_LONGEST_HEADER).strip().split(",")
    except (UnicodeError, pl.exceptions.PolarsError):
        return False
    own = {name for name in names if not name.startswith(ATTRIBUTE_PREFIX)}
    return own <= _OUR_COLUMNS and not own.isdisjoint(_OUR_MARKS)


def _workbook_columns(path: Path) -> list[str]:
    import fastexcel

    try:
        book = fastexcel.read_excel(path)
        if len(book.sheet_names) > 1:
            return []
        return [column.name for column in book.load_sheet(0, n_rows=1).available_columns()]
    except fastexcel.FastExcelError:
        return []
