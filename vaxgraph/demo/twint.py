"""Write generated tweets as TWINT has written them since late October 2020."""

from pathlib import Path

import polars as pl

_BATCH = 100_000
# TWINT writes the collecting machine's local time, and its offset on the day of collection.
_ZONE, _OFFSET = "Europe/Berlin", "+0200"
_COLUMNS = (
    *("id", "conversation_id", "created_at", "date", "time", "timezone", "user_id", "username"),
    *("name", "place", "tweet", "language", "mentions", "urls", "photos", "replies_count"),
    *("retweets_count", "likes_count", "hashtags", "cashtags", "link", "retweet", "quote_url"),
    *("video", "thumbnail", "near", "geo", "source", "user_rt_id", "user_rt", "retweet_id"),
    *("reply_to", "retweet_date", "translate", "trans_src", "trans_dest"),
)


def write_twint(posts: pl.DataFrame, users: pl.DataFrame, path: Path, *, labelled: bool) -> None:
    """Write the 36 columns, and after them `stance` if `labelled`."""
    posts = posts.with_columns(
        replies_count=_times_named(posts, "reply_to_id"),
        retweets_count=_times_named(posts, "retweet_of_id"),
    )
    fields = _fields()
    empty = pl.lit(None, pl.String)
    columns = [fields.get(name, empty).alias(name) for name in _COLUMNS]
    if labelled:
        columns.append(pl.col("stance"))
    local = pl.col("created_at").dt.convert_time_zone(_ZONE).dt.strftime("%Y-%m-%d %H:%M:%S %Z")
    mentioned = pl.concat_list("retweet_of_user_id", "mentions")
    lower_cased = users.with_columns(pl.col("name").str.to_lowercase())
    with path.open("wb") as file:
        for number, batch in enumerate(posts.iter_slices(_BATCH)):
            rows = batch.with_columns(
                local=local,
                mentions=_user_lists(batch.select(mentioned), lower_cased),
                reply_to=_user_lists(batch.select(pl.concat_list("reply_to_user_id")), users),
            )
            rows.select(columns).write_csv(file, include_header=number == 0)


def _times_named(posts: pl.DataFrame, column: str) -> pl.Series:
    counts = posts.group_by(id=column).len()
    named = posts.select("id").join(counts, on="id", how="left", maintain_order="left")
    return named["len"].fill_null(0)


def _user_lists(lists: pl.DataFrame, users: pl.DataFrame) -> pl.Series:
    """Turn a frame's one column, lists of user ids, into Python literals."""
    # Generated handles and names hold no quote mark or backslash, so they need no escaping.
    user = pl.format("{{'screen_name': '{}', 'name': '{}', 'id': '{}'}}", "handle", "name", "id")
    return (
        lists.select(id=pl.first())
        .with_row_index()
        .explode("id")
        .join(users, on="id", how="left", maintain_order="left")
        .select("index", user=user)
        .group_by("index", maintain_order=True)
        .agg("user")
        .select(pl.format("[{}]", pl.col("user").list.join(", ")))
        .to_series()
    )


def _fields() -> dict[str, pl.Expr]:
    """Return the columns that hold a value."""
    text, retweet = pl.col("text"), pl.col("is_retweet")
    hashtags = text.str.extract_all(r"#\w+").list.eval(
        pl.format("'{}'", pl.element().str.slice(1).str.to_lowercase())
    )
    return {
        **{name: pl.col(name) for name in ("id", "conversation_id", "user_id", "mentions")},
        **{name: pl.col(name) for name in ("reply_to", "replies_count", "retweets_count")},
        "created_at": pl.col("local"),
        "date": pl.col("local").str.slice(0, 10),
        "time": pl.col("local").str.slice(11, 8),
        "timezone": pl.lit(_OFFSET),
        "username": pl.col("handle"),
        "name": pl.col("name"),
        "tweet": text,
        "language": pl.col("lang"),
        "urls": pl.format("['{}']", text.str.extract(r"(https://\S+)")).fill_null("[]"),
        "photos": pl.lit("[]"),
        "likes_count": pl.col("likes"),
        "hashtags": pl.format("[{}]", hashtags.list.join(", ")),
        "cashtags": pl.lit("[]"),
        "link": pl.format("https://twitter.com/{}/status/{}", "handle", "id"),
        "retweet": pl.when(retweet).then(pl.lit("True")).otherwise(pl.lit("False")),
        "video": pl.lit(0),
        "user_rt_id": pl.col("retweet_of_user_id"),
        "user_rt": pl.when(retweet).then(text).str.replace(r"^RT @\w+: ", ""),
        "retweet_id": pl.col("retweet_of_id"),
    }
