"""Mastodon statuses. Their ids hold on one server only, so addresses take their place."""

import html

import polars as pl

from vaxgraph.ingest.model import Draft
from vaxgraph.ingest.records import Block, Nested, Record, Records, under, with_embedded
from vaxgraph.ingest.values import regroup

_FIELDS = {
    "id": "uri url id",
    "created_at": "created_at",
    "text": "content",
    "lang": "language",
    "retweet_of_id": "reblog.uri",
    "quote_of_id": "quote.quoted_status.uri",
    "hashtags": "tags[].name",
    "client": "application.name",
    "replies": "replies_count",
    "retweets": "reblogs_count",
    "likes": "favourites_count",
    "name": "account.display_name",
    "bio": "account.note",
    "website": "account.url",
    "joined_at": "account.created_at",
    "user_tweets": "account.statuses_count",
    "followers": "account.followers_count",
    "following": "account.following_count",
    "private": "account.locked",
    "local_id": "id",
    "local_author": "account.id",
    "local_parent": "in_reply_to_id",
    "local_parent_author": "in_reply_to_account_id",
}
_EMBEDDED = ("reblog", "quote.quoted_status")
_PATHS = [*_FIELDS.values(), *under("account mentions[]", ["id acct username url"])]


def _plain(markup: pl.Series) -> pl.Series:
    text = markup.str.replace_all(r"(?i)<br\s*/?>|</li>", "\n")
    text = text.str.replace_all(r"(?i)</(?:p|blockquote|h\d)>\s*", "\n\n")
    text = text.str.replace_all(r"<[^>]*>", "").str.strip_chars()
    escaped = text.filter(text.str.contains("&", literal=True)).unique()
    # A number of thousands of digits is no character, and Python refuses to read it.
    bounded = escaped.str.replace_all(r"&#[0-9]{10,}", "")
    return text.replace(escaped, pl.Series([html.unescape(t) for t in bounded], dtype=pl.String))


def _addresses(accounts: Records) -> pl.Series:
    """Return name@host. A server leaves out the host of its own users."""
    name, host = pl.col("name"), pl.col("url").str.extract(r"^https?://([^/]+)")
    full = pl.when(name.str.contains("@") | host.is_null()).then(name).otherwise(name + "@" + host)
    table = accounts.table({"name": "acct username", "url": "url"})
    return table.select(full.str.to_lowercase()).to_series()


def _draft(block: Block) -> Draft:
    statuses, places = with_embedded(block.records, range(len(block.records)), _EMBEDDED)
    members, rows = statuses.each("mentions")
    mentioned = _addresses(Records(members))
    mentions = regroup(mentioned, rows, len(statuses))
    authors = _addresses(statuses.at("account"))
    posts = statuses.table(_FIELDS)
    # A reply mentions its parent's author, unless the author answers their own post.
    local = pl.DataFrame({"row": rows, "local": Records(members).column("id"), "who": mentioned})
    local = local.filter(pl.col("local") == posts["local_parent_author"].gather(rows))
    parent_author = regroup(local["who"], local["row"], len(statuses)).list.first()
    own = pl.col("local_parent_author") == pl.col("local_author")
    parent_author_or_self = pl.when(own).then(authors).otherwise(parent_author)
    known = posts.drop_nulls("local_id").unique("local_id", keep="first")
    text = _plain(posts["text"])
    boosted = _plain(statuses.column("reblog.content"))
    posts = posts.with_columns(
        *places,
        text=boosted.fill_null(text),
        bio=_plain(posts["bio"]),
        urls=text.str.extract_all(r"https?://\S+"),
        author_id=authors,
        handle=authors,
        mentions=mentions,
        mention_ids=mentions,
        reply_to_id=posts["local_parent"].replace_strict(
            known["local_id"], known["id"], default=None
        ),
        reply_to_user_id=parent_author_or_self,
        reply_to_handle=parent_author_or_self,
    )
    labels = {"text": "content"}
    return Draft(
        "Mastodon", block.origin, posts, platform="mastodon", escaped=False, utc=True, labels=labels
    )


def _recognise(record: Record) -> bool:
    account = record.get("account")
    return "content" in record and isinstance(account, dict) and "acct" in account


FORMAT = Nested(_recognise, _draft, [*_PATHS, *under(" ".join(_EMBEDDED), _PATHS)])
