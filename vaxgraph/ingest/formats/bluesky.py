"""Bluesky: posts and feeds from its API, and events from Jetstream."""

from typing import Any

import polars as pl

from vaxgraph.ingest.model import Draft
from vaxgraph.ingest.records import Block, Nested, Record, Records, as_text
from vaxgraph.ingest.values import regroup

_POST = "app.bsky.feed.post"
# The Python client writes the same keys in snake case.
_VIEW = {
    "id": "uri",
    "handle": "author.handle",
    "name": "author.displayName author.display_name",
    "joined_at": "author.createdAt author.created_at",
    "received": "indexedAt indexed_at",
    "replies": "replyCount reply_count",
    "retweets": "repostCount repost_count",
    "likes": "likeCount like_count",
}
_RECORD = {
    "text": "text",
    "created_at": "createdAt created_at",
    "lang": "langs[]",
    "conversation_id": "reply.root.uri",
    "reply_to_id": "reply.parent.uri",
    "quote_of_id": "embed.record.record.uri embed.record.uri",
}
_REPOST = {
    "id": "reason.uri",
    "author_id": "reason.by.did",
    "handle": "reason.by.handle",
    "created_at": "reason.indexedAt reason.indexed_at",
    "retweet_of_id": "post.uri",
    "text": "post.record.text",
}


def _owner(uri: pl.Expr) -> pl.Expr:
    return uri.str.extract(r"^at://([^/]+)/")


def _facets(records: Records) -> dict[str, pl.Series]:
    members, post_of = records.each("facets")
    facets = Records(members)
    marks, facet_of = facets.each("features")
    features, rows = Records(marks), post_of.gather(facet_of)
    texts = records.values("text")
    starts = facets.first("index.byteStart index.byte_start")
    ends = facets.first("index.byteEnd index.byte_end")

    def handle(row: int, facet: int) -> str | None:
        if type(starts[facet]) is not int or type(ends[facet]) is not int:
            return None
        word = str(texts[row]).encode()[starts[facet] : ends[facet]].decode(errors="replace")
        return word.strip() if word.startswith("@") else None

    lists = {}
    for field, key in (("mention_ids", "did"), ("hashtags", "tag"), ("urls", "uri")):
        found = features.column(key)
        has = found.is_not_null()
        lists[field] = regroup(found.filter(has), rows.filter(has), len(records))
        if key == "did":
            handles = as_text(list(map(handle, rows.filter(has), facet_of.filter(has))))
            lists["mentions"] = regroup(handles, rows.filter(has), len(records))
    return lists


def _table(views: Records) -> pl.DataFrame:
    records = Records(views.first("record value"))
    posts = pl.concat([views.table(_VIEW), records.table(_RECORD)], how="horizontal")
    # The time is the client's word. One that lies after the server saw the post is false.
    stated, seen = (
        pl.col(name).str.slice(0, 10).str.to_date("%Y-%m-%d", strict=False)
        for name in ("created_at", "received")
    )
    false = ((stated - seen).dt.total_days() > 1) | (stated.dt.year() < 1990) | stated.is_null()
    # Lists and feeds can be embedded too.
    quoted = pl.when(pl.col("quote_of_id").str.contains(_POST, literal=True)).then("quote_of_id")
    return posts.with_columns(
        **_facets(records),
        author_id=_owner(pl.col("id")),
        handle=pl.col("handle").replace("handle.invalid", None),
        created_at=pl.when(false & seen.is_not_null()).then("received").otherwise("created_at"),
        lang=pl.col("lang").list.first(),
        reply_to_user_id=_owner(pl.col("reply_to_id")),
        quote_of_id=quoted,
        quote_of_user_id=_owner(quoted),
    )


def _draft(block: Block, name: str, posts: pl.DataFrame) -> Draft:
    labels = {"created_at": "createdAt"}
    return Draft(
        name, block.origin, posts, platform="bluesky", escaped=False, utc=True, labels=labels
    )


def _draft_api(block: Block) -> Draft:
    items = block.records
    own = Records([item.get("post", item) for item in items.items])
    inner = [*own.values("embed.record"), *own.values("embed.record.record")]
    inner += [*items.values("reply.parent"), *items.values("reply.root")]
    embedded = [view for view in Records(inner).items if "author" in view]
    posts = _table(Records(own.items + embedded)).with_row_index("row")
    posts = posts.with_columns(referenced=pl.col("row") >= len(own))
    # A feed's item is the post. The repost that brought it there comes along inside it.
    reposts = items.table(_REPOST).with_row_index("row").drop_nulls("author_id")
    made = pl.concat_str("retweet_of_id", "author_id", separator="/repost/")
    reposts = reposts.with_columns(pl.col("id").fill_null(made), referenced=True)
    reposts = reposts.with_columns(retweet_of_user_id=_owner(pl.col("retweet_of_id")))
    return _draft(block, "Bluesky", pl.concat([posts, reposts], how="diagonal"))


def _recognise_api(record: Record) -> bool:
    view = record.get("post", record)
    return (
        isinstance(view, dict)
        and str(view.get("uri")).startswith("at://")
        and (isinstance(view.get("record", view.get("value")), dict))
    )


def _is_post(event: Record) -> bool:
    commit: Any = event.get("commit")
    return (
        isinstance(commit, dict)
        and commit.get("collection") == _POST
        and commit.get("operation") != "delete"
    )


def _draft_jetstream(block: Block) -> Draft:
    events, rows = block.keep(map(_is_post, block.records.items))
    parts = (events.values(path) for path in ("did", "commit.rkey", "commit.record"))
    seen = events.column("time_us").cast(pl.Int64, strict=False).clip(0, 2**52)
    views = [
        {"uri": did and key and f"at://{did}/{_POST}/{key}", "record": record, "indexedAt": time}
        for did, key, record, time in zip(
            *parts, seen.cast(pl.Datetime("us")).dt.to_string("%FT%TZ"), strict=True
        )
    ]
    posts = _table(Records(views)).with_columns(pl.Series("row", rows, pl.UInt32))
    return _draft(block, "Bluesky Jetstream", posts)


API = Nested(_recognise_api, _draft_api)
JETSTREAM = Nested(lambda record: {"did", "time_us"} <= set(record), _draft_jetstream)
