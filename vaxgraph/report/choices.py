"""What the user chose for the last report, which the next one keeps."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import msgspec
import polars as pl

from vaxgraph.core.errors import StudyError
from vaxgraph.ingest.dated import DatedOptions, read_dated
from vaxgraph.pipeline.files import write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.snapshot import Snapshot
from vaxgraph.queries.correlation import Comparison

_VERSION = 1
_DAY = "(day)"


@dataclass(frozen=True)
class Series:
    """A copy of the user's dated numbers, so that their file may move or go."""

    days: list[date]
    numbers: dict[str, list[float | None]]
    # Whether the user named the columns, rather than leave it at all that hold numbers.
    named: bool
    kind: str | None
    week_starts: bool
    lag: int
    min_tweets: int

    @classmethod
    def read(cls, asked: Comparison, min_tweets: int) -> "Series | None":
        if asked.source is None:
            return None
        days, numbers = read_dated(asked.source, asked.options)
        how = bool(asked.options.columns), asked.kind, asked.week_starts, asked.lag, min_tweets
        return cls(days.to_list(), numbers.to_dict(as_series=False), *how)

    def comparison(self) -> Comparison:
        numbers = pl.DataFrame(self.numbers, dict.fromkeys(self.numbers, pl.Float64))
        table = numbers.with_columns(pl.Series(_DAY, self.days))
        columns = tuple(self.numbers) if self.named else ()
        options = DatedOptions(columns, date_column=_DAY, decimal=".")
        return Comparison(table, options, self.kind, self.week_starts, self.lag)


@dataclass(frozen=True)
class Choices:
    split: date | None = None
    threshold: int | None = None
    series: Series | None = None
    version: int = _VERSION

    def over(self, earlier: "Choices") -> "Choices":
        """Fill in what was not chosen now. A threshold belongs to its split."""
        series = self.series or earlier.series
        if self.split:
            return replace(self, series=series)
        return Choices(earlier.split, self.threshold or earlier.threshold, series)


def last_choices(folder: StudyFolder) -> Choices:
    path = _file(folder)
    if not path.exists():
        return Choices()
    try:
        found = msgspec.json.decode(path.read_bytes(), type=Choices)
    except msgspec.DecodeError:
        found = None
    if found is None or found.version > _VERSION:
        raise StudyError(
            f"{path} is damaged, or a newer vaxgraph wrote it. Run `vaxgraph report --fresh`."
        )
    return found


def remember(folder: StudyFolder, choices: Choices) -> None:
    path, text = _file(folder), msgspec.json.encode(choices).decode()
    if choices == Choices():
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != text.encode():
        write_text(path, text)


def _file(folder: StudyFolder) -> Path:
    # A reader's snapshot has no copy of it.
    return (folder.source if isinstance(folder, Snapshot) else folder).path / "report.json"
