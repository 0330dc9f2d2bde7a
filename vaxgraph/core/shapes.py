"""The tables that readers produce and that a study stores under `records/`.

These shapes are the stored format: changing one needs a new format version and a migration.

Ids are text. Twitter's stay bare, and every other platform's start with `<platform>:`.
Handles are lower case, without `@`. A value that the file lacks is null, never an empty string.
"""

import polars as pl

TIME = pl.Datetime("us", "UTC")

POSTS = pl.Schema(
    {
        "id": pl.String(),
        "platform": pl.String(),
        # True for a copy that came inside another post, such as a retweet's original.
        "referenced": pl.Boolean(),
        "author_id": pl.String(),
        "author_handle": pl.String(),
        "created_at": TIME,
        "text": pl.String(),
        "truncated": pl.Boolean(),
        "lang": pl.String(),
        "conversation_id": pl.String(),
        "reply_to_id": pl.String(),
        "reply_to_user_id": pl.String(),
        "reply_to_handle": pl.String(),
        "is_retweet": pl.Boolean(),
        "retweet_of_id": pl.String(),
        "retweet_of_user_id": pl.String(),
        "retweet_of_handle": pl.String(),
        "quote_of_id": pl.String(),
        "quote_of_user_id": pl.String(),
        "quote_of_handle": pl.String(),
        # These three hold the file's own fields. What the text holds is added when copies merge.
        "mentions": pl.List(pl.Struct({"id": pl.String, "handle": pl.String})),
        "hashtags": pl.List(pl.String),
        "urls": pl.List(pl.String),
        "client": pl.String(),
        "replies": pl.Int64(),
        "retweets": pl.Int64(),
        "likes": pl.Int64(),
        # The researcher's own label.
        "stance": pl.String(),
    }
)

PROFILES = pl.Schema(
    {
        "id": pl.String(),
        "handle": pl.String(),
        "platform": pl.String(),
        # The time of the post that carried this profile; null in a table of users.
        "seen_at": TIME,
        "name": pl.String(),
        "bio": pl.String(),
        "location": pl.String(),
        "url": pl.String(),
        "joined_at": TIME,
        "tweets": pl.Int64(),
        "likes": pl.Int64(),
        "followers": pl.Int64(),
        "following": pl.Int64(),
        "private": pl.Boolean(),
        "verified": pl.Boolean(),
        # The researcher's own columns in a table of users, such as party.
        "attributes": pl.List(pl.Struct({"name": pl.String, "value": pl.String})),
    }
)

REJECTED = pl.Schema({"line": pl.Int64(), "reason": pl.String(), "raw": pl.String()})
