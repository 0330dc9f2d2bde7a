"""Twitter API v2 as twarc2 writes it: whole response pages, or flattened to a tweet a line."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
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


def _table(tweets: Records, authors: Records, own: int) -> pl.DataFrame:
    """Lay out tweets, of which all after the first `own` are embedded ones."""
    entities = Records(tweets.first("note_tweet.entities entities"))
    parts = [tweets.table(_TWEET), authors.table(_USER), entities.table(_ENTITIES)]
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
        .with_columns(*targets, referenced=pl.col("row") >= own, truncated=pl.lit("false"))
    )


def _draft_flat(block: Block) -> Draft:
    references = Records(block.records.each("referenced_tweets")[0])
    tweets = Records([*block.records.items, *compress(references.items, references.values("text"))])
    posts = _table(tweets, tweets.at("author"), len(block.records))
    return Draft("Twitter API v2", block.origin, posts, utc=True)


def _recognise_flat(record: Record) -> bool:
    nested = any(isinstance(record.get(key), dict) for key in ("author", "entities"))
    marked = not _MARKS.isdisjoint(record) or (nested and "author_id" in record)
    return marked and "text" in record


def _listed(value: object) -> list[Any]:
    # A stream gives one tweet where a search gives a list.
    return value if isinstance(value, list) else [value] if value else []


def _draft_pages(block: Block) -> Draft:
    pages = block.records
    # A flattened tweet among the pages stands for itself.
    parts = zip(pages.items, pages.values("data"), pages.values("text"), strict=True)
    lists = [_listed(data) if text is None else [page] for page, data, text in parts]
    block.origin.other += lists.count([])
    own = [tweet for data in lists for tweet in data]
    own_page = [page for page, data in enumerate(lists) for _ in data]

    def locate(rows: Sequence[int]) -> list[tuple[int, str]]:
        places = block.origin.locate([own_page[row] for row in rows])
        raw = (msgspec.json.encode(own[row]).decode() for row in rows)
        return [(line, text) for (line, _), text in zip(places, raw, strict=True)]

    origin = replace(block.origin, locate=locate)
    if own and all(Records(own).values("username")):
        table = Records(own).table({"author_id": "id", **_USER}).with_row_index("row")
        return Draft("Twitter API v2 users", origin, users=table)

    embedded, embedded_page = pages.each("includes.tweets")
    tweets, page_of = Records(own + embedded), own_page + embedded_page.to_list()
    included, user_page = pages.each("includes.users")
    users = Records(included)
    # Profiles change between pages, so each tweet takes the users of its own page.
    by_id = dict(zip(zip(user_page, users.column("id"), strict=True), users.items, strict=True))

    def users_at(path: str) -> Records:
        return Records(list(map(by_id.get, zip(page_of, tweets.column(path), strict=True))))

    found = zip(users_at("author_id").items, tweets.values("author"), strict=True)
    posts = _table(tweets, Records([user or inline for user, inline in found]), len(own))
    replied = users_at("in_reply_to_user_id").column("username")
    posts = posts.with_columns(pl.col("reply_to_handle").fill_null(replied))
    return Draft("Twitter API v2", origin, _with_mention_ids(posts, users), utc=True)


def _with_mention_ids(posts: pl.DataFrame, users: Records) -> pl.DataFrame:
    """Until mid 2021 a mention had no id, which the page's users supply."""
    lacking = pl.col("mention_ids").list.first().is_null() & pl.col("mentions").is_not_null()
    if not posts.select(lacking.any()).item():
        return posts
    known = users.table({"id": "id", "handle": "username"}).drop_nulls().unique()
    known = known.with_columns(pl.col("handle").str.to_lowercase()).unique("handle", keep="none")
    lookup = (
        pl.element().str.to_lowercase().replace_strict(known["handle"], known["id"], default=None)
    )
    ids = pl.when(lacking).then(pl.col("mentions").list.eval(lookup)).otherwise("mention_ids")
    return posts.with_columns(mention_ids=ids)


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
