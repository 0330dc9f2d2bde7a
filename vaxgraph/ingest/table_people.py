"""Read the columns of a flat table that name people, whose meaning lies in their values."""

import polars as pl

from vaxgraph.ingest import cells, values
from vaxgraph.ingest.names import key

_NUMBER = r"^[x']?[0-9]+(?:[.,][0-9]+)?(?:[eE]\+?[0-9]+)?$"
_HANDLE = r"^(?:@\S+|https?://\S+|[\w.@:\x{200C}-]+|\[deleted\])$"


def author_kind(fields: pl.DataFrame, column: str) -> str | None:
    """Tell whether a column such as `user` holds ids, handles or display names."""
    given = values.blank_to_null(fields["author"]).drop_nulls()
    if given.is_empty():
        return None
    numbers = int(given.str.contains(_NUMBER).sum())
    if numbers > 0.9 * len(given) and key(column) != "username":
        return "author_id"
    if "handle" in fields.columns:
        return "name"
    # One word in another script is a display name, unless the table addresses people by it.
    usual = given.str.contains(_HANDLE) & ~given.str.contains(r"[^\x00-\x7f]")
    words = given.filter(given.str.contains(_HANDLE)).unique().implode()
    addressing = {"mentions", "reply_to", "reply_to_handle"} & set(fields.columns)
    is_handle = usual.sum() >= 0.6 * len(given) or any(
        fields[name].str.extract_all(r"[\w.\x{200C}-]+").explode().is_in(words).any()
        for name in addressing
    )
    return "handle" if is_handle else "name"


def split_author(fields: pl.DataFrame, kind: str | None) -> pl.DataFrame:
    author = pl.col("author").str.strip_chars()
    is_handle = author.str.contains(_HANDLE)
    parts = {kind or "handle": author}
    if kind == "handle":
        parts = {
            "handle": pl.when(is_handle).then(author),
            "name": pl.when(~is_handle).then(author),
        }
    elif kind == "name":
        parts = {"name": pl.when(author != "[deleted]").then(author)}
    return fields.with_columns(
        (pl.coalesce(name, value) if name in fields.columns else value).alias(name)
        for name, value in parts.items()
    )


def add_replies_and_mentions(posts: pl.DataFrame, filled: set[str]) -> pl.DataFrame:
    """Make the lists of mentioned handles and ids, and spread `reply_to` over our fields."""

    def column(name: str) -> pl.Expr:
        return pl.col(name) if name in filled else pl.lit(None, pl.String)

    added = {}
    if "mentions" in filled:
        handles, ids = cells.handles(pl.col("mentions")), cells.user_ids(pl.col("mentions"))
        numbers = posts["mentions"].str.contains(r"""^[\['" ]*[0-9][\]'", ;|0-9]*$""")
        if numbers.any():
            ids = pl.when(numbers).then(handles).otherwise(ids)
            handles = pl.when(~numbers).then(handles)
        added = {"mentions": handles, "mention_ids": ids}
    if "mention_ids" in filled:
        added["mention_ids"] = cells.words(pl.col("mention_ids"))
    if "reply_to" not in filled:
        return posts.with_columns(**added)

    # `reply_to` is a post's id, or a list of users of whom the first other one is replied to.
    is_post = pl.col("reply_to").str.contains(_NUMBER)
    if "id" in filled and not posts["id"].head(1).str.contains(_NUMBER).all():
        is_post |= _looks_like_an_id(pl.col("reply_to"), column("handle"))
    people = pl.when(~is_post).then("reply_to")
    posts = posts.with_columns(**added, to=cells.handles(people), to_ids=cells.user_ids(people))
    named, numbered = pl.col("to"), pl.col("to_ids")
    own = named.list.first().str.to_lowercase() == column("handle").str.to_lowercase()
    # Old TWINT lists the author and everyone mentioned, even on a post that starts a thread.
    no_reply = (
        own & (column("id") == column("conversation_id")) & ~column("text").str.starts_with("@")
    )
    posts = posts.with_columns(
        to_ids=pl.when(named.list.len() == numbered.list.len()).then(numbered),
        skip=own.fill_null(False).cast(pl.Int64),
        is_reply=~no_reply.fill_null(False),
    )
    rest = pl.col("skip") + pl.col("is_reply")

    def replied(people: pl.Expr) -> pl.Expr:
        return pl.when("is_reply").then(people.list.get(pl.col("skip"), null_on_oob=True))

    return posts.with_columns(
        reply_to_id=pl.coalesce(column("reply_to_id"), pl.when(is_post).then("reply_to")),
        reply_to_handle=pl.coalesce(column("reply_to_handle"), replied(named)),
        reply_to_user_id=pl.coalesce(column("reply_to_user_id"), replied(numbered)),
        more_mentions=named.list.slice(rest),
        more_mention_ids=numbered.list.slice(rest),
    )


def _looks_like_an_id(value: pl.Expr, authors: pl.Expr) -> pl.Expr:
    """Whether a value is one of the table's ids, or is shaped like one, such as t7 beside t1."""

    def shape(text: pl.Expr) -> pl.Expr:
        return text.str.replace_all("[0-9]+", "0")

    return shape(value).is_in(shape(pl.col("id")).implode()) & ~value.is_in(authors.implode())
