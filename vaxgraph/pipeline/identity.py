"""Who is who. A user is an id; a bare handle joins the id seen with it nearest in time."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

import polars as pl

from vaxgraph.pipeline.tombstones import Tombstones

FORGOTTEN = "(forgotten)"

# A table of users has no time. It counts as the latest word, and as far from every tweet.
UNDATED = datetime(2500, 1, 1, tzinfo=UTC)

ROLES = {
    "author": ("author_id", "author_handle"),
    "reply": ("reply_to_user_id", "reply_to_handle"),
    "retweet": ("retweet_of_user_id", "retweet_of_handle"),
    "quote": ("quote_of_user_id", "quote_of_handle"),
}
# A tweet has one relationship with a user: the first of these that applies.
ROLE = pl.Enum(["retweet", "reply", "mention", "quote", "author"])
_NAME = ["platform", "handle"]


def named_users(posts: pl.LazyFrame, *keep: str) -> pl.LazyFrame:
    """A row for each user that a post's fields name: role, id, handle, platform and time."""
    shared = [pl.col(*keep, "platform"), pl.col("created_at").alias("at")]
    fields = [
        posts.select(*shared, role=pl.lit(role, ROLE), id=user_id, handle=handle)
        for role, (user_id, handle) in ROLES.items()
    ]
    mentions = posts.select(*shared, pl.lit("mention", ROLE).alias("role"), "mentions")
    return pl.concat([*fields, mentions.explode("mentions").unnest("mentions")]).filter(
        pl.col("id").is_not_null() | pl.col("handle").is_not_null()
    )


def ids_without_handles(names: pl.DataFrame) -> pl.DataFrame:
    return names.filter(pl.col("handle").is_null())["platform", "id"].drop_nulls("id").unique()


def without_row_numbers(profiles: pl.LazyFrame, posts: pl.LazyFrame) -> pl.LazyFrame:
    """A table of users that counts 1, 2, 3, in ids that no post uses, is joined by its handles."""
    number, tabled = pl.col("id").cast(pl.Int64, strict=False), pl.col("seen_at").is_null()
    counting = (
        (number.min() <= 1)
        & (number.max() - number.min() + 1 == pl.len())
        & (pl.col("handle").null_count() == 0)
    )
    numbered = (
        profiles.filter(tabled).filter(counting.over("source")).select("source", "id").collect()
    )
    if numbered.is_empty():
        return profiles
    used = numbered.lazy().join(named_users(posts), "id", "semi").collect()["source"]
    ignored = numbered["source"].filter(~numbered["source"].is_in(used.implode())).implode()
    return profiles.with_columns(pl.when(~pl.col("source").is_in(ignored)).then("id").alias("id"))


def sightings(posts: pl.LazyFrame, profiles: pl.LazyFrame) -> pl.LazyFrame:
    """Every time that any file showed an id and a handle together."""
    seen = profiles.select("platform", "id", "handle", at=pl.col("seen_at").fill_null(UNDATED))
    in_posts = named_users(posts).select("platform", "id", "handle", "at")
    return pl.concat([in_posts, seen]).drop_nulls()


class Directory:
    def __init__(self, seen: pl.LazyFrame) -> None:
        self._seen = seen
        self.pairs = (
            seen.group_by(*_NAME, "id").agg(first=pl.min("at"), last=pl.max("at")).collect()
        )

    def with_guesses(self, guesses: pl.DataFrame) -> "Directory":
        """Add inferred sightings, for ids and handles that no file pairs with anything."""
        fresh = guesses.join(self.pairs, _NAME, "anti").join(self.pairs, "id", "anti")
        return self._with(fresh)

    def with_forgotten(self, names: pl.DataFrame, forgotten: Tombstones) -> "Directory":
        """Keep a forgotten user's handles from passing to someone else who held them."""
        spans = forgotten.handle_spans(names)
        ends = [spans.select(*_NAME, id=pl.lit(FORGOTTEN), at=end) for end in ("first", "last")]
        return self._with(pl.concat(ends))

    def _with(self, more: pl.DataFrame) -> "Directory":
        if more.is_empty():
            return self
        return Directory(
            pl.concat([self._seen, more.lazy().select(self._seen.collect_schema().names())])
        )

    @cached_property
    def _holders(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The handles that one user has had, with that user, and those that several have had."""
        shared = self.pairs.select(_NAME).is_duplicated()
        sole = self.pairs.filter(~shared).select(*_NAME, user="id")
        return sole, self.pairs.filter(shared).select(_NAME).unique()

    def resolve(
        self, names: pl.DataFrame, bare_ids: pl.DataFrame, kept: Sequence[str]
    ) -> pl.DataFrame:
        """Give the `kept` columns and `user` for rows of platform, id, handle and at, in no order.

        `bare_ids` are the `ids_without_handles` of all such rows.
        """
        has_id, (sole, reused) = pl.col("id").is_not_null(), self._holders
        # Where a table's users are only ids such as u1, it mentions them by those ids too.
        as_handles = (
            bare_ids.unique("id")
            .join(self.pairs, "id", "anti")
            .select("platform", handle=pl.col("id").str.to_lowercase(), user="id")
            .unique(_NAME, keep="none")
        )
        known = pl.concat([sole, as_handles.join(sole, _NAME, "anti")])
        bare = names.filter(~has_id)
        own = pl.when(platform="twitter").then(pl.lit("@")).otherwise(pl.col("platform") + ":@")
        plain = (
            bare.lazy()
            .join(reused.lazy(), _NAME, "anti")
            .join(known.lazy(), _NAME, "left")
            .select(*kept, user=pl.coalesce("user", own + pl.col("handle")))
        )
        parts = pl.collect_all([names.lazy().filter(has_id).select(*kept, user="id"), plain])
        if reused.height and (contested := bare.join(reused, _NAME, "semi")).height:
            parts.append(self._nearest(contested, reused).select(*kept, "user"))
        return pl.concat(parts)

    def _nearest(self, names: pl.DataFrame, reused: pl.DataFrame) -> pl.DataFrame:
        seen = self._seen.join(reused.lazy(), _NAME, "semi")
        holders = seen.group_by(*_NAME, "at").agg(user=pl.min("id")).sort("at").collect()
        return names.sort("at").join_asof(
            holders, on="at", by=_NAME, strategy="nearest", check_sortedness=False
        )

    def latest_handles(self) -> pl.DataFrame:
        latest = self.pairs.sort("last", "handle").unique("id", keep="last")
        return latest.select("id", "handle")
