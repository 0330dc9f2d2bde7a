"""Zeeschuimer's captures of what Twitter's website receives."""

import polars as pl

from vaxgraph.core.errors import UnknownFormatError
from vaxgraph.ingest.formats.twitter_v1 import ENTITIES, TWEET, USER
from vaxgraph.ingest.model import Draft
from vaxgraph.ingest.records import Block, Nested, Record, Records, under

_NOTE = "note_tweet.note_tweet_results.result"
_FIELDS = {
    **{field: " ".join(under("legacy", [paths])) for field, paths in TWEET.items()},
    "id": "rest_id legacy.id_str",
    "author_id": "legacy.user_id_str core.user_results.result.rest_id user.id_str",
    "text": f"{_NOTE}.text legacy.full_text legacy.text",
    "client": "source legacy.source",
}
# Recent captures keep these outside the user's `legacy`. Items of type adaptive have a v1.1 user.
_MOVED = {
    "handle": "core.screen_name",
    "name": "core.name",
    "joined_at": "core.created_at",
    "bio": "profile_bio.description",
    "location": "location.location",
    "private": "privacy.protected",
    "verified": "verification.verified",
}
_USER = {
    field: f"{_MOVED.get(field, '')} legacy.{path}" + f" {path}" * (field != "location")
    for field, path in USER.items()
    if field != "author_id"
}


def _unwrapped(results: list[object]) -> Records:
    """A tweet whose reach is limited comes inside a further `tweet`."""
    outer = Records(results)
    return Records([a or b for a, b in zip(outer.at("tweet").items, outer.items, strict=True)])


def _table(tweets: Records, referenced: bool, originals: Records) -> pl.DataFrame:
    users = Records(tweets.first("core.user_results.result user"))
    entities = Records(tweets.first(f"{_NOTE}.entity_set legacy.entities"))
    parts = [tweets.table(_FIELDS), users.table(_USER), entities.table(ENTITIES)]
    return pl.concat(parts, how="horizontal").with_columns(
        retweet_of_id=originals.column(_FIELDS["id"]),
        referenced=referenced,
        truncated=pl.lit("false"),
    )


def _draft(block: Block) -> Draft:
    platforms = block.records.values("source_platform")
    items, rows = block.keep(name in ("twitter.com", "x.com", None) for name in platforms)
    if len(block.records) and not rows:
        platform = str(platforms[0])[:40]
        raise UnknownFormatError(
            f"it is a Zeeschuimer capture of {platform}. Only Twitter's are read."
        )
    tweets = _unwrapped(items.values("data"))
    originals = _unwrapped(tweets.values("legacy.retweeted_status_result.result"))
    quoted = [_unwrapped(t.values("quoted_status_result.result")) for t in (tweets, originals)]
    nothing = Records([None] * len(tweets))
    tables = [_table(tweets, False, originals)]
    tables += [_table(t, True, nothing) for t in (originals, *quoted) if any(t.items)]
    numbers = pl.Series("row", rows, pl.UInt32)
    posts = pl.concat(table.with_columns(numbers) for table in tables)
    posts = posts.filter(~pl.col("referenced") | pl.col("text").is_not_null())
    return Draft("Zeeschuimer", block.origin, posts, utc=True, labels={"text": "full_text"})


def _recognise(record: Record) -> bool:
    return "source_platform" in record and isinstance(record.get("data"), dict)


FORMAT = Nested(_recognise, _draft)
