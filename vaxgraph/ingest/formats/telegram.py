"""The JSON export of Telegram Desktop, of one chat or a whole account."""

import re

import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.ingest.model import Draft
from vaxgraph.ingest.records import Block, Nested, Record, Records, as_text
from vaxgraph.ingest.values import regroup

_FIELDS = {
    "id": "id",
    "author_id": "from_id",
    "name": "from",
    "local": "date",
    "created_at": "date_unixtime",
    "reply_to_id": "reply_to_message_id",
    "reply_chat": "reply_to_peer_id",
    "retweet_of_user_id": "forwarded_from_id",
}


def _whole(text: object) -> object:
    if not isinstance(text, list):
        return text
    return "".join(str(part.get("text", "") if isinstance(part, dict) else part) for part in text)


def _entities(messages: Records) -> dict[str, pl.Series]:
    members, rows = messages.each("text")
    parts = Records(members).table({key: key for key in ("type", "text", "href", "user_id")})
    kind, text = pl.col("type"), pl.col("text")
    mention = kind.is_in(["mention", "mention_name"])
    picks = {
        "mentions": (mention, pl.when(kind == "mention").then(text)),
        "mention_ids": (mention, "user" + pl.col("user_id")),
        "hashtags": (kind == "hashtag", text.str.strip_prefix("#")),
        "urls": (kind.is_in(["link", "text_link"]), pl.coalesce("href", text)),
    }
    lists = {}
    for field, (wanted, value) in picks.items():
        found = parts.with_columns(row=rows).filter(wanted).select("row", value=value)
        lists[field] = regroup(found["value"], found["row"], len(messages))
    return lists


def _draft(block: Block) -> Draft:
    chats = re.findall(rb'(?<!\\)"id"\s*:\s*"?(-?\d+)', block.before)
    if not chats:
        raise InputError("no chat id stands before the messages. Give result.json as exported.")
    chat = chats[-1].decode()
    messages, rows = block.keep(kind != "service" for kind in block.records.values("type"))
    author = pl.col("author_id").str.replace(r"^\d", "user$0")
    if re.search(rb'"type"\s*:\s*"\w+_channel"', block.before):
        author = author.fill_null(f"channel{chat}")
    reply_chat = pl.col("reply_chat").str.extract(r"\d+", 0).fill_null(chat)
    posts = messages.table(_FIELDS).with_columns(
        pl.Series("row", rows, pl.UInt32),
        **_entities(messages),
        # A message's number is unique only within its chat.
        id=f"{chat}/" + pl.col("id"),
        author_id=author,
        text=as_text(list(map(_whole, messages.values("text")))),
        # Older exports have only the exporting machine's time, which needs --timezone.
        created_at=pl.coalesce("created_at", pl.col("local") + " local"),
        reply_to_id=reply_chat + "/" + pl.col("reply_to_id"),
        is_retweet=as_text(["forwarded_from" in message for message in messages.items]),
    )
    labels = {"created_at": "date"}
    return Draft("Telegram", block.origin, posts, platform="telegram", escaped=False, labels=labels)


def _recognise(record: Record) -> bool:
    marked = not {"from_id", "actor_id", "date_unixtime", "from"}.isdisjoint(record)
    return marked and record.get("type") in ("message", "service") and "date" in record


FORMAT = Nested(_recognise, _draft)
