"""Twitter API v1.1, and the personal archive, whose tweets are v1.1 without a user."""

import re

import polars as pl

from vaxgraph.core.errors import UnknownFormatError
from vaxgraph.ingest.model import Draft
from vaxgraph.ingest.records import Block, Nested, Record, Records, under, with_embedded

USER = {
    "author_id": "id_str id",
    "handle": "screen_name",
    "name": "name",
    "bio": "description",
    "location": "location",
    "website": "url",
    "joined_at": "created_at",
    "user_tweets": "statuses_count",
    "user_likes": "favourites_count",
    "followers": "followers_count",
    "following": "friends_count",
    "private": "protected",
    "verified": "verified",
}
ENTITIES = {
    "mentions": "user_mentions[].screen_name",
    "mention_ids": "user_mentions[].id_str user_mentions[].id",
    "hashtags": "hashtags[].text",
    "urls": "urls[].expanded_url urls[].url",
}
TWEET = {
    "id": "id_str id",
    "created_at": "created_at",
    "lang": "lang",
    "conversation_id": "conversation_id_str",
    "reply_to_id": "in_reply_to_status_id_str in_reply_to_status_id",
    "reply_to_user_id": "in_reply_to_user_id_str in_reply_to_user_id",
    "reply_to_handle": "in_reply_to_screen_name",
    "quote_of_id": "quoted_status_id_str quoted_status.id_str",
    "replies": "reply_count",
    "retweets": "retweet_count",
    "likes": "favorite_count",
}
_FIELDS = TWEET | {
    "text": "extended_tweet.full_text full_text text",
    "truncated": "truncated",
    "client": "source",
    "retweet_of_id": "retweeted_status.id_str retweeted_status.id",
}
_EMBEDDED = ("retweeted_status", "quoted_status", "retweeted_status.quoted_status")
_PATHS = [
    *_FIELDS.values(),
    *under("user", USER.values()),
    *under("entities extended_tweet.entities", ENTITIES.values()),
]
_NOTICES = frozenset(
    ("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning")
)


def tweet_table(tweets: Records) -> pl.DataFrame:
    entities = Records(tweets.first("extended_tweet.entities entities"))
    whole = pl.Series([bool(more) for more in tweets.at("extended_tweet").items], dtype=pl.Boolean)
    return pl.concat(
        [tweets.table(_FIELDS), tweets.at("user").table(USER), entities.table(ENTITIES)],
        how="horizontal",
    ).with_columns(truncated=pl.when(whole).then(pl.lit("false")).otherwise("truncated"))


def _recognise(record: Record) -> bool:
    user = record.get("user")
    if isinstance(user, dict) and {"text", "full_text"} & set(record):
        return "id_str" in record or ("screen_name" in user and "created_at" in record)
    return len(record) == 1 and not _NOTICES.isdisjoint(record)


def _draft(block: Block) -> Draft:
    notices = block.records.first(" ".join(_NOTICES))
    tweets, places = with_embedded(*block.keep(notice is None for notice in notices), _EMBEDDED)
    nobody = pl.col("author_id").is_null() & pl.col("handle").is_null()
    posts = tweet_table(tweets).with_columns(
        *places, problem=pl.when(nobody).then(pl.lit("'user.screen_name' is missing"))
    )
    labels = {"handle": "user.screen_name"}
    return Draft("Twitter API v1.1", block.origin, posts, utc=True, labels=labels)


API = Nested(_recognise, _draft, [*_PATHS, *under(" ".join(_EMBEDDED), _PATHS), *_NOTICES])

ARCHIVE_START = b"window.YTD."
_ACCOUNT = {
    "author_id": "accountId",
    "handle": "username",
    "name": "accountDisplayName",
    "joined_at": "createdAt",
}


def _draft_archive(block: Block) -> Draft:
    name = "Twitter archive"
    if block.before.strip().startswith(ARCHIVE_START + b"account."):
        # The file also holds an e-mail address, so none of its text may be kept as rejected.
        block.origin.broken[:] = [(line, why, "") for line, why, _ in block.origin.broken]
        users = block.records.at("account").table(_ACCOUNT).with_row_index("row")
        return Draft(name, block.origin, users=users.drop_nulls("author_id"))
    if block.before and not re.match(rb"\s*window\.YTD\.(community_)?tweets?\.", block.before):
        raise UnknownFormatError("this part of a Twitter archive holds no tweets. Give tweets.js.")
    tweets = Records([record.get("tweet", record) for record in block.records.items])
    account = block.account.decode(errors="replace")
    author = {}
    for field in ("author_id", "handle"):
        found = re.search(rf'"{_ACCOUNT[field]}"\s*:\s*"(\w+)"', account)
        author[field] = pl.lit(found and found[1], pl.String)
    posts = tweet_table(tweets).with_columns(**author).with_row_index("row")
    lone = "account.js is not beside it, so its tweets have no author"
    return Draft(name, block.origin, posts, utc=True, notes=() if account else (lone,))


def _recognise_archive(record: Record) -> bool:
    tweet = record.get("tweet")
    return isinstance(tweet, dict) and "full_text" in tweet and "user" not in tweet


ARCHIVE = Nested(_recognise_archive, _draft_archive)
