"""snscrape's Twitter scraper, and twscrape, which keeps its names."""

import polars as pl

from vaxgraph.ingest.model import Draft
from vaxgraph.ingest.records import Block, Nested, Record, under, with_embedded

_FIELDS = {
    "id": "id_str id",
    "link": "url",
    "created_at": "date",
    "text": "rawContent content renderedContent",
    "lang": "lang",
    "conversation_id": "conversationId",
    "reply_to_id": "inReplyToTweetId",
    "reply_to_user_id": "inReplyToUser.id",
    "reply_to_handle": "inReplyToUser.username",
    "retweet_of_id": "retweetedTweet.id",
    "quote_of_id": "quotedTweet.id",
    "mentions": "mentionedUsers[].username",
    "mention_ids": "mentionedUsers[].id",
    "hashtags": "hashtags[]",
    "urls": "outlinks[]",
    "links": "links[].url",
    "client": "sourceLabel source",
    "replies": "replyCount",
    "retweets": "retweetCount",
    "likes": "likeCount",
    "author_id": "user.id",
    "handle": "user.username username",
    "name": "user.displayname",
    "bio": "user.rawDescription user.description",
    "location": "user.location",
    "website": "user.linkUrl user.link.url",
    "joined_at": "user.created",
    "user_tweets": "user.statusesCount",
    "user_likes": "user.favouritesCount",
    "followers": "user.followersCount",
    "following": "user.friendsCount",
    "private": "user.protected",
    "verified": "user.verified",
}
_EMBEDDED = ("retweetedTweet", "quotedTweet", "retweetedTweet.quotedTweet")


def _recognise(record: Record) -> bool:
    has_text = not {"content", "rawContent", "renderedContent"}.isdisjoint(record)
    user = record.get("user")
    return has_text and isinstance(user, dict) and "username" in user and "date" in record


def _draft(block: Block) -> Draft:
    tweets, places = with_embedded(block.records, range(len(block.records)), _EMBEDDED)
    nobody = pl.col("author_id").is_null() & pl.col("handle").is_null()
    posts = tweets.table(_FIELDS).with_columns(
        *places,
        urls=pl.coalesce("links", "urls"),
        truncated=pl.lit("false"),
        problem=pl.when(nobody).then(pl.lit("'user.username' is missing")),
    )
    labels = {"handle": "user.username", "created_at": "date", "text": "content"}
    return Draft("snscrape", block.origin, posts, labels=labels)


FORMAT = Nested(
    _recognise, _draft, [*_FIELDS.values(), *under(" ".join(_EMBEDDED), _FIELDS.values())]
)
