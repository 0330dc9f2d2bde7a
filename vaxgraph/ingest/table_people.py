"""Read the columns of a flat table that name people, whose meaning lies in their values."""

import polars as pl

from vaxgraph.ingest import cells, values
from vaxgraph.ingest.names import key

_NUMBER = r"^[x']?[0-9]+(?:[.,][0-9]+)?(?:[eE]\+?[0-9]+)?$"
_HANDLE = r"^(?:@\S+|https?://\S+|[A-Za-z0-9_.@:-]+|\[deleted\])$"
_IN_TEXT = r"\B@[A-Za-z0-9_]{1,15}"


def author_kind(fields: pl.DataFrame, column: str) -> str | None:
    """Tell whether a column such as `user` holds ids, handles or display names."""
    given = values.blank_to_null(fields["author"]).drop_nulls()
    if given.is_empty():
        return None
    numbers = int(given.str.contains(_NUMBER).sum())
    if numbers > 0.9 * len(given) and key(column) != "username":
        return "author_id"
    handles = int(given.str.contains(_HANDLE).sum())
    return "handle" if handles >= 0.75 * len(given) and "handle" not in fields.columns else "name"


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
    """Make the lists `mentions` and `mention_ids`, and spread `reply_to` over our fields."""
    if not filled & {"mentions", "mention_ids", "reply_to", "reply_to_user_id"}:
        return posts
    lacking = ["id", "conversation_id", "author_id", "handle", "mentions", "mention_ids", "text"]
    lacking += ["reply_to_id", "reply_to_user_id", "reply_to_handle"]
    posts = posts.with_columns(
        pl.lit(None, pl.String).alias(name) for name in lacking if name not in posts.columns
    )
    handles, ids = cells.people(posts["mentions"])
    if "mention_ids" in filled:
        ids = cells.words(posts["mention_ids"])
    bare_ids = posts["mentions"].str.contains(r"""^[\['" ]*[0-9]{5,}[\]'", ;|0-9]*$""")
    if bare_ids.any() or "mentions" not in filled:
        numbers = bare_ids.fill_null("mentions" not in filled)
        ids = handles.zip_with(bare_ids.fill_null(False), ids)
        # The text names the same people in the same order. Unpaired, each would count twice.
        handles = (
            posts["text"].str.extract_all(_IN_TEXT).zip_with(numbers & ids.is_not_null(), handles)
        )
    posts = posts.with_columns(mentions=handles, mention_ids=ids)
    if "reply_to_user_id" in filled and "reply_to_handle" not in filled:
        # For the same reason: a reply to someone else starts with their handle.
        other = values.exact_ids(posts["reply_to_user_id"])[0].replace("0", None)
        other = other != values.exact_ids(posts["author_id"])[0]
        first = pl.col("text").str.extract(r"^@([A-Za-z0-9_]{1,15})")
        posts = posts.with_columns(reply_to_handle=pl.when(other).then(first))
    return _spread_reply_to(posts) if "reply_to" in filled else posts


def _spread_reply_to(posts: pl.DataFrame) -> pl.DataFrame:
    """`reply_to` is a post's id, or a list of users of whom the first other one is replied to."""
    given = posts["reply_to"]
    is_post = given.str.contains(_NUMBER).fill_null(False)
    handles, ids = cells.people(given.set(is_post, None))
    named, numbered = pl.col("to"), pl.col("to_ids")
    posts = posts.with_columns(to=handles, to_ids=ids).with_columns(
        to_ids=pl.when(named.list.len() == numbered.list.len()).then(numbered),
        own=(named.list.first().str.to_lowercase() == pl.col("handle").str.to_lowercase())
        .fill_null(False)
        .cast(pl.Int64),
    )
    # Old TWINT lists the author and everyone mentioned, even on a post that starts a thread.
    starts_thread = (pl.col("id") == pl.col("conversation_id")).fill_null(False)
    replies = (pl.col("own") == 0) | ~starts_thread | pl.col("text").str.starts_with("@")
    rest = pl.col("own") + replies.fill_null(False).cast(pl.Int64)

    def target(people: pl.Expr) -> pl.Expr:
        return pl.when(replies).then(people.list.get(pl.col("own"), null_on_oob=True))

    def with_ids(handles: pl.Expr, ids: pl.Expr) -> pl.Expr:
        count = handles.list.len().fill_null(0)
        unknown = pl.lit(None, pl.String).repeat_by(count)
        return pl.when(ids.list.len() == count).then(ids).otherwise(unknown)

    def joined(first: pl.Expr, second: pl.Expr) -> pl.Expr:
        return pl.concat_list(first.fill_null([]), second.fill_null([]))

    mentions = pl.col("mentions")
    return posts.with_columns(
        pl.col("reply_to_id").fill_null(given.set(~is_post, None)),
        pl.col("reply_to_handle").fill_null(target(named)),
        pl.col("reply_to_user_id").fill_null(target(numbered)),
        mentions=joined(mentions, named.list.slice(rest)),
        mention_ids=joined(
            with_ids(mentions, pl.col("mention_ids")), with_ids(named, numbered).list.slice(rest)
        ),
    )
