"""What passes between the stages: bytes become Rows or records, then a Draft, then a Batch."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from vaxgraph.core.calendar import require_timezone
from vaxgraph.core.errors import InputError
from vaxgraph.ingest.names import field_named


@dataclass(frozen=True)
class ReadOptions:
    """What a user can say about a file that its content does not."""

    # Our name for a field -> the file's column.
    columns: Mapping[str, str] = field(default_factory=dict)
    handle_from_filename: bool = False
    # The zone of times that name none.
    timezone: str | None = None
    date_order: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", {field_named(k): v for k, v in self.columns.items()})
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f"--date-order is dmy or mdy, not '{self.date_order}'.")
        require_timezone("--timezone", self.timezone or "UTC")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise InputError(
                f"--encoding does not know '{self.encoding}'. Use a name such as cp1256."
            ) from None


@dataclass(frozen=True)
class Batch:
    """A part of a file in the shapes of `vaxgraph.core.shapes`.

    Each post record is one row of `rejected` or one row of `posts` that is not referenced.
    """

    format: str
    posts: pl.DataFrame
    profiles: pl.DataFrame
    rejected: pl.DataFrame
    # Records that are not posts: delete notices, likes, service messages, repeated headers.
    other: int = 0
    notes: tuple[str, ...] = ()


@dataclass
class Origin:
    """Where a block's rows stand in the file, and what in that stretch never became a row."""

    # Row numbers -> (line, raw text). It is asked only about the few rows that need it.
    locate: Callable[[Sequence[int]], list[tuple[int, str]]]
    # (line, reason, raw text)
    broken: list[tuple[int, str, str]] = field(default_factory=list)
    other: int = 0


@dataclass
class Rows:
    """A block of a flat table, under the file's own column names."""

    frame: pl.DataFrame
    origin: Origin
    # Per JSON key that some records lack altogether: which rows those are.
    absent: Callable[[str], pl.Series] | None = None


@dataclass
class Draft:
    """A block under our field names, with the values still as the file spells them.

    `posts` has `row` and any of the fields of `names.POST_KEYS` as text, with these exceptions:
    `hashtags` and `urls` are lists, `mentions` and `mention_ids` (and a second pair of them after
    `more_`) are parallel lists, `referenced` is a flag, and `problem` is why to reject the row.
    """

    format: str
    origin: Origin
    posts: pl.DataFrame | None = None
    users: pl.DataFrame | None = None
    platform: str = "twitter"
    # Whether the source writes &, < and > as entities.
    escaped: bool = True
    # Whether the format says that its unmarked times are UTC.
    utc: bool = False
    # Whether short numeric ids may be mere row numbers.
    numbered: bool = False
    # Our field -> the file's name for it, for messages.
    labels: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def label(self, name: str) -> str:
        return f"'{self.labels.get(name, name)}'"
