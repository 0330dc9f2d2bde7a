"""Who was forgotten, kept as salted digests."""

import hashlib
from pathlib import Path

import polars as pl

from vaxgraph.core.shapes import TIME
from vaxgraph.pipeline.records import scan

# What each kind is the digest of. A handle is written `platform:handle`.
#   user, tweet   an id
#   held          a handle that they had from `first` to `last`
#   handle        one that nobody has had since, so that a row with no id is taken for them
#   bare          that of a user who had no id, so that any row with it is taken for them
#   listed        a handle, with no platform, that means them in a table of users
#   word          a handle, name or id as it may stand in free text
TOMBSTONES = pl.Schema({"kind": pl.String(), "digest": pl.String(), "first": TIME, "last": TIME})


def on_platform(handle: str | pl.Expr) -> pl.Expr:
    return pl.concat_str("platform", handle, separator=":")


class Tombstones:
    def __init__(self, records: Path, salt: str) -> None:
        self.path = records / "forgotten.parquet"
        self.table = scan(self.path).collect() if self.path.exists() else TOMBSTONES.to_frame()
        self._salt = salt

    def __len__(self) -> int:
        return self.table.height

    def digests(self, values: pl.Series) -> pl.Series:
        return pl.Series(
            "digest",
            [hashlib.sha256(f"{self._salt}:{v}".encode()).hexdigest()[:32] for v in values],
            pl.String,
        )

    def among(self, values: pl.Series, *kinds: str) -> pl.Series:
        """The distinct values that are forgotten."""
        stones = self.table.filter(pl.col("kind").is_in(kinds))["digest"]
        if stones.is_empty():
            return values.clear()
        distinct = values.drop_nulls().unique()
        return distinct.filter(self.digests(distinct).is_in(stones.implode()))

    def covers(self, table: pl.DataFrame, value: str | pl.Expr, *kinds: str) -> pl.Series:
        """For each row, whether its value is forgotten."""
        values = table.select(value).to_series()
        return values.is_in(self.among(values, *kinds).implode()).fill_null(False)

    def handle_spans(self, names: pl.DataFrame) -> pl.DataFrame:
        """When forgotten users held any of these pairs of platform and handle."""
        names = names.select("platform", "handle").drop_nulls().unique()
        digests = self.digests(names.select(on_platform("handle")).to_series())
        return names.with_columns(digests).join(self.table.drop_nulls("first"), "digest")
