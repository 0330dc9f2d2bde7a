"""Taking the traces of forgotten users out of the tables of a record."""

from dataclasses import dataclass, replace

import polars as pl

from vaxgraph.core.shapes import REJECTED
from vaxgraph.ingest import Batch
from vaxgraph.pipeline.identity import ROLES
from vaxgraph.pipeline.merge import RETWEETED_HANDLE
from vaxgraph.pipeline.short_ids import SHORT_ID
from vaxgraph.pipeline.tombstones import Tombstones, on_platform

_REASON = "it belongs to a forgotten user, or is a retweet of one"
# Words, then ids and dotted handles, then whole cells, which may hold a display name.
_TOKENS = (r"\w+", r"[\w.:-]+(?:@[\w.-]+)?", r'[^,;|\t"\n]+')


@dataclass(frozen=True)
class Scrubber:
    forgotten: Tombstones

    def batch(self, batch: Batch) -> Batch:
        """Scrub new rows, and count the ones that go as rejected."""
        posts, profiles = self.posts(batch.posts, by_handle=True), self.profiles(batch.profiles)
        dropped = len(batch.posts.filter(referenced=False)) - len(posts.filter(referenced=False))
        dropped += batch.profiles["seen_at"].null_count() - profiles["seen_at"].null_count()
        refused = pl.DataFrame([(None, _REASON, None)] * dropped, REJECTED, orient="row")
        rejected = pl.concat([self.rejected(batch.rejected), refused])
        return replace(batch, posts=posts, profiles=profiles, rejected=rejected)

    def posts(self, posts: pl.DataFrame, *, by_handle: bool = False) -> pl.DataFrame:
        """Drop their posts and the retweets of them, and clear the fields that point to them.

        `by_handle` also takes an author with their handle and no id for them. Stored rows do not
        need that, since their ids are known, and an earlier holder must keep their posts.
        """
        covers, retweeted = (
            self.forgotten.covers,
            pl.coalesce("retweet_of_handle", RETWEETED_HANDLE),
        )
        gone = (
            covers(posts, "id", "tweet")
            | covers(posts, "retweet_of_id", "tweet")
            | self._person(posts, "author_id", "author_handle", by_handle)
            | self._person(posts, "retweet_of_user_id", retweeted, by_handle)
        )
        # A reply to their post 1 must not pass to the post 1 of another file.
        file = pl.col("source") if "source" in posts else pl.lit(0)
        places = posts.filter(gone).select(pl.format("{} {}", file, SHORT_ID)).to_series().implode()
        posts = posts.filter(~gone)
        cleared = [
            pl.when(~self._person(posts, *ROLES[role])).then(name).alias(name)
            for role in ("reply", "quote")
            for name in ROLES[role]
        ]
        cleared += [
            pl.when(~pl.format("{} {}", file, name).is_in(places), ~self._their_post(posts, name))
            .then(name)
            .alias(name)
            for name in ("conversation_id", "reply_to_id", "quote_of_id")
        ]
        mentions = posts.select("platform", "mentions").explode("mentions")
        theirs = mentions.filter(self._person(mentions.unnest("mentions"), "id", "handle"))
        links = posts.select(pl.col("urls").explode().drop_nulls().unique())
        return posts.with_columns(
            *cleared,
            _without(theirs["mentions"]),
            _without(links.filter(self._names_them(links, "urls"))["urls"]),
        )

    def profiles(self, profiles: pl.DataFrame) -> pl.DataFrame:
        tabled = profiles["seen_at"].is_null() & profiles["id"].is_null()
        return profiles.filter(
            ~self._person(profiles, "id", "handle"),
            ~(tabled & self.forgotten.covers(profiles, "handle", "listed")),
        )

    def rejected(self, rejected: pl.DataFrame) -> pl.DataFrame:
        return self._blank(
            self._blank(rejected, "raw", "(names a forgotten user)"), "reason", _REASON
        )

    def sources(self, sources: pl.DataFrame) -> pl.DataFrame:
        """A timeline's file is named after its author."""
        return self._blank(sources, "path", "(forgotten)")

    def labels(self, labels: pl.DataFrame) -> pl.DataFrame:
        """The user's labels, or the rows of a sample."""
        return labels.filter(~self.forgotten.covers(labels, "id", "tweet"))

    def _person(
        self, table: pl.DataFrame, user: str, handle: str | pl.Expr, by_handle: bool = True
    ) -> pl.Series:
        covers, name = self.forgotten.covers, on_platform(handle)
        known = covers(table, user, "user") | covers(table, name, "bare")
        return (
            known | (table[user].is_null() & covers(table, name, "handle")) if by_handle else known
        )

    def _their_post(self, posts: pl.DataFrame, column: str) -> pl.Series:
        # A Bluesky post's id holds its author's, also where we never had the post.
        author = "bluesky:" + pl.col(column).str.extract(r"(did:[^/]+)")
        covers = self.forgotten.covers
        return covers(posts, column, "tweet") | covers(posts, author, "user")

    def _names_them(self, table: pl.DataFrame, column: str) -> pl.Series:
        text = pl.col(column).str.to_lowercase()
        tokens = table.select(pl.concat_list(map(text.str.extract_all, _TOKENS))).to_series()
        named = self.forgotten.among(tokens.explode(), "word", "tweet").implode()
        return tokens.list.eval(pl.element().is_in(named)).list.any().fill_null(False)

    def _blank(self, table: pl.DataFrame, column: str, instead: str) -> pl.DataFrame:
        blanked = pl.when(self._names_them(table, column)).then(pl.lit(instead)).otherwise(column)
        return table.with_columns(blanked.alias(column))


def _without(items: pl.Series) -> pl.Expr:
    """The list column of that name, less these items."""
    unwanted = pl.element().is_in(items.unique().implode(), nulls_equal=True)
    return pl.col(items.name).list.filter(~unwanted)
