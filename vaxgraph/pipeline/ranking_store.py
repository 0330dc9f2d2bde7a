"""The stage that holds each month's leading users, with all that is needed to list them."""

from pathlib import Path

import msgspec

from vaxgraph.pipeline.records import scan, write_cached
from vaxgraph.queries.derived import Derived
from vaxgraph.queries.ranking import Ranking

LEADERS, _MONTHS, _NOTES = "leaders.parquet", "months.parquet", "notes.json"


def write_ranking(into: Path, derived: Derived, notes: tuple[str, ...]) -> None:
    write_cached(derived.leaders(), into / LEADERS)
    write_cached(derived.months(), into / _MONTHS)
    (into / _NOTES).write_bytes(msgspec.json.encode(notes))


def read_ranking(folder: Path, *more_notes: str) -> Ranking:
    notes = msgspec.json.decode((folder / _NOTES).read_bytes(), type=tuple[str, ...])
    leaders, months = (scan(folder / name).collect() for name in (LEADERS, _MONTHS))
    return Ranking(leaders, months, (*notes, *more_notes))
