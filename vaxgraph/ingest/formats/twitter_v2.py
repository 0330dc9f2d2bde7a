"""Twitter API v2 as twarc2 writes it: whole response pages, or flattened to a tweet a line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import polars as pl

from vaxgraph.ingest.model import Draft
from vaxgraph.ingest.records import Block, Nested, Record, Records, as_text, under

_USER = {
    "handle": "username",
    "name": "name",
    "bio": "description",
    "location": "location",
    "website": "url",
    "joined_at": "created_at",
    "user_tweets": "public_metrics.tweet_count",
    "user_likes": "public_metrics.like_count",
    "followers": "public_metrics.followers_count",
    "following": "public_metrics.following_count",
    "private": "protected",
    "verified": "verified",
}
_TWEET = {
    "id": "id",
    "author_id": "author_id author.id",
    "created_at": "created_at",
    "text": "note_tweet.text text",
    "lang": "lang",
    "conversation_id": "conversation_id",
    "reply_to_user_id": "in_reply_to_user_id",
    "reply_to_handle": "in_reply_to_user.username",
    "client": "source",
    "replies": "public_metrics.reply_count",
    "retweets": "public_metrics.retweet_count",
    "likes": "public_metrics.like_count",
}
_ENTITIES = {
    "mentions": "mentions[].username",
    "mention_ids": "mentions[].id",
    "hashtags": "hashtags[].tag",
    "urls": "urls[].expanded_url urls[].url",
}
_KINDS = {"replied_to": "reply_to_id", "retweeted": "retweet_of_id", "quoted": "quote_of_id"}
_PATHS = [
    *_TWEET.values(),
    *under("author", _USER.values()),
    *under("entities note_tweet.entities", _ENTITIES.values()),
    *under("referenced_tweets[]", ["type id"]),
]
_MARKS = {"referenced_tweets", "public_metrics", "edit_history_tweet_ids", "__twarc"}


def _table(own: Records, embedded: list[Record]) -> pl.DataFrame:
    tweets = Records(own.items + embedded)
    entities = Records(tweets.first("note_tweet.entities entities"))
    parts = [tweets.table(_TWEET), tweets.at("author").table(_USER), entities.table(_ENTITIES)]
    members, rows = tweets.each("referenced_tweets")
    references = Records(members)
    kinds, ids = references.column("type"), references.column("id")
    targets = [
        as_text([None] * len(tweets))
        .scatter(rows.filter(kinds == kind), ids.filter(kinds == kind))
        .alias(field)
        for kind, field in _KINDS.items()
    ]
    return (
        pl.concat(parts, how="horizontal")
        .with_row_index("row")
        .with_columns(*targets, referenced=pl.col("row") >= len(own), truncated=pl.lit("false"))
    )


def _draft_flat(block: Block) -> Draft:
    references = Records(block.records.each("referenced_tweets")[0])
    posts = _table(block.records, [tweet for tweet in references.items if "text" in tweet])
    return Draft("Twitter API v2", block.origin, posts, utc=True)


def _recognise_flat(record: Record) -> bool:
    nested = any(isinstance(record.get(key), dict) for key in ("author", "entities"))
    marked = not _MARKS.isdisjoint(record) or (nested and "author_id" in record)
    return marked and "text" in record


def _fill_users(tweets: Records, users: Records) -> None:
    """Put a page's users into its tweets, as flattening does."""
    by_id = dict(zip(map(str, users.values("id")), users.items, strict=True))
    for tweet in filter(None, tweets.items):
        tweet["author"] = by_id.get(str(tweet.get("author_id")))
        if "in_reply_to_user_id" in tweet:
            tweet["in_reply_to_user"] = by_id.get(str(tweet["in_reply_to_user_id"]))
    # Until mid 2021 a mention had no id.
    mentions = Records(tweets.each("entities.mentions")[0]).items
    if lacking := [mention for mention in mentions if mention and "id" not in mention]:
        ids = {str(user.get("username")).lower(): user.get("id") for user in users.items}
        for mention in lacking:
            mention["id"] = ids.get(str(mention.get("username")).lower())


def _listed(value: object) -> list[Any]:
    # A stream gives one tweet where a search gives a list.
    return value if isinstance(value, list) else [value] if value else []


def _draft_pages(block: Block) -> Draft:
    pages = block.records
    own: list[Any] = []
    embedded: list[Any] = []
    page_of: list[int] = []
    parts = (pages.values(path) for path in ("data", "includes.tweets", "includes.users"))
    for number, (data, tweets, users) in enumerate(zip(*parts, strict=True)):
        page = pages.items[number]
        data = [page] if "text" in page else _listed(data)
        if users:
            _fill_users(Records(data + _listed(tweets)), Records(_listed(users)))
        own += data
        embedded += _listed(tweets)
        page_of += [number] * len(data)
        block.origin.other += not data

    def locate(rows: Sequence[int]) -> list[tuple[int, str]]:
        places = block.origin.locate([page_of[row] for row in rows])
        raw = (msgspec.json.encode(own[row]).decode() for row in rows)
        return [(line, text) for (line, _), text in zip(places, raw, strict=True)]

    origin, members = replace(block.origin, locate=locate), Records(own)
    if own and all("username" in member for member in members.items):
        table = members.table({"author_id": "id", **_USER}).with_row_index("row")
        return Draft("Twitter API v2 users", origin, users=table)
    return Draft("Twitter API v2", origin, _table(members, embedded), utc=True)


def _recognise_page(record: Record) -> bool:
    data = record.get("data")
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, dict):
        return "id" in first and ("text" in first or "username" in first)
    return "text" not in record and "result_count" in str(record.get("meta"))


FLAT = Nested(_recognise_flat, _draft_flat, [*_PATHS, *under("referenced_tweets[]", _PATHS)])
PAGES = Nested(
    _recognise_page,
    _draft_pages,
    [
        *_PATHS,
        *under("data data[] includes.tweets[]", _PATHS),
        *under("data data[] includes.users[]", ["id", *_USER.values()]),
    ],
)
