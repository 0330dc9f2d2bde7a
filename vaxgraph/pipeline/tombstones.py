"""Who was forgotten, kept as salted digests, and how their traces are taken out of records."""

import hashlib
from pathlib import Path

import polars as pl

from vaxgraph.core.shapes import TIME
from vaxgraph.pipeline.records import scan

# Kinds: a `user` id, a `tweet` id, a `handle` that the user held from `first` to `last`,
# and a `bare` handle, whose user had no id, so that anyone with that handle is taken for them.
TOMBSTONES = pl.Schema({"kind": pl.String(), "digest": pl.String(), "first": TIME, "last": TIME})

_TARGETS = {
    "reply_to_user_id": "reply_to_handle",
    "retweet_of_user_id": "retweet_of_handle",
    "quote_of_user_id": "quote_of_handle",
}
RETWEETED_HANDLE = pl.col("text").str.extract(r"^RT @([A-Za-z0-9_]+)").str.to_lowercase()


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

    def handle_spans(self, handles: pl.Series) -> pl.DataFrame:
        """When forgotten users held any of these handles."""
        found = self.among(handles, "handle", "bare").rename("handle")
        return pl.DataFrame([found, self.digests(found)]).join(self.table, "digest")

    def _is(self, table: pl.DataFrame, column: str, *kinds: str) -> pl.Expr:
        return pl.col(column).is_in(self.among(table[column], *kinds).implode()).fill_null(False)

    def _person(self, table: pl.DataFrame, user: str, handle: str, by_handle: bool) -> pl.Expr:
        known = self._is(table, user, "user") | self._is(table, handle, "bare")
        if not by_handle:
            return known
        return known | (pl.col(user).is_null() & self._is(table, handle, "handle"))

    def scrub_posts(self, posts: pl.DataFrame, *, by_handle: bool) -> pl.DataFrame:
        """Drop their posts and the retweets of them, and clear the fields that point to them.

        `by_handle` also takes a handle without an id for them. Stored rows do not need it, since
        their tweet ids are known, and a later holder of the handle must keep their posts.
        """
        copied = posts.with_columns(retweeted=pl.coalesce("retweet_of_handle", RETWEETED_HANDLE))
        theirs = (
            self._is(posts, "id", "tweet")
            | self._is(posts, "retweet_of_id", "tweet")
            | self._person(posts, "author_id", "author_handle", by_handle)
            | self._person(copied, "retweet_of_user_id", "retweeted", by_handle)
        )
        kept = copied.filter(~theirs).drop("retweeted")
        for user, handle in _TARGETS.items():
            other = ~self._person(kept, user, handle, by_handle=True)
            kept = kept.with_columns(
                pl.when(other).then(name).name.keep() for name in (user, handle)
            )
        named = kept.select(pl.col("mentions").explode()).unnest("mentions")
        ids = self.among(named["id"], "user").implode()
        handles = self.among(named["handle"], "handle", "bare").implode()
        user_id, name = pl.element().struct["id"], pl.element().struct["handle"]
        mentioned = user_id.is_in(ids) | (user_id.is_null() & name.is_in(handles))
        return kept.with_columns(
            pl.col("mentions").list.filter(~mentioned.fill_null(False)),
            *(
                pl.when(~self._is(kept, column, "tweet")).then(column).alias(column)
                for column in ("reply_to_id", "quote_of_id")
            ),
        )

    def scrub_profiles(self, profiles: pl.DataFrame) -> pl.DataFrame:
        return profiles.filter(~self._person(profiles, "id", "handle", by_handle=True))

    def blank_where_named(self, table: pl.DataFrame, column: str, instead: str) -> pl.DataFrame:
        """Replace free text, such as a rejected row, that holds one of their ids or handles."""
        text = pl.col(column).str.to_lowercase()
        tokens = pl.concat_list(text.str.extract_all(r"\w+"), text.str.extract_all(r"[\w.:@-]+"))
        seen = table.select(tokens.explode()).to_series()
        named = self.among(seen, "user", "tweet", "handle", "bare").implode()
        hit = tokens.list.eval(pl.element().is_in(named)).list.any()
        return table.with_columns(
            pl.when(hit).then(pl.lit(instead)).otherwise(column).alias(column)
        )

    def scrub_rejected(self, rejected: pl.DataFrame) -> pl.DataFrame:
        rejected = self.blank_where_named(rejected, "raw", "(names a forgotten user)")
        return self.blank_where_named(rejected, "reason", FORGOTTEN_REASON)


FORGOTTEN_REASON = "it belongs to a forgotten user, or is a retweet of one"
