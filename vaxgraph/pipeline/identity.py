"""Who is who. A user is an id; a bare handle joins the id seen with it nearest in time."""

from datetime import UTC, datetime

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
_NAME = ["platform", "handle"]


def named_users(posts: pl.LazyFrame, *keep: str) -> pl.LazyFrame:
    """A row for each user that a post's fields name: role, id, handle, platform and time."""
    shared = [pl.col(*keep, "platform"), pl.col("created_at").alias("at")]
    fields = [
        posts.select(*shared, role=pl.lit(role), id=user_id, handle=handle)
        for role, (user_id, handle) in ROLES.items()
    ]
    mentions = posts.select(*shared, pl.lit("mention").alias("role"), "mentions")
    return pl.concat([*fields, mentions.explode("mentions").unnest("mentions")]).filter(
        pl.col("id").is_not_null() | pl.col("handle").is_not_null()
    )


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
        if not forgotten:
            return self
        spans = forgotten.handle_spans(names)
        ends = [spans.select(*_NAME, id=pl.lit(FORGOTTEN), at=end) for end in ("first", "last")]
        return self._with(pl.concat(ends))

    def _with(self, more: pl.DataFrame) -> "Directory":
        if more.is_empty():
            return self
        return Directory(
            pl.concat([self._seen, more.lazy().select(self._seen.collect_schema().names())])
        )

    def resolve(self, names: pl.DataFrame) -> pl.DataFrame:
        """Add `user` to rows of platform, id, handle and at. The order of rows is not kept."""
        has_id, shared = names["id"].is_not_null(), pl.struct(_NAME).is_duplicated()
        sole = self.pairs.filter(~shared).select(*_NAME, user="id")
        reused = self.pairs.filter(shared).select(_NAME).unique()
        # Where a table's users are only ids such as u1, it mentions them by those ids too.
        as_handles = (
            names.filter(pl.col("handle").is_null(), has_id)
            .unique("id")
            .join(self.pairs, "id", "anti")
            .select("platform", handle=pl.col("id").str.to_lowercase(), same="id")
            .unique(_NAME, keep="none")
        )
        bare = names.filter(~has_id)
        own = pl.when(platform="twitter").then(pl.lit("@")).otherwise(pl.col("platform") + ":@")
        plain = (
            bare.join(reused, _NAME, "anti")
            .join(sole, _NAME, "left")
            .join(as_handles, _NAME, "left")
            .with_columns(user=pl.coalesce("user", "same", own + pl.col("handle")))
            .drop("same")
        )
        parts = [names.filter(has_id).with_columns(user="id"), plain]
        if (contested := bare.join(reused, _NAME, "semi")).height:
            parts.append(self._nearest(contested, reused))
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
