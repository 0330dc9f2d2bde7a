"""Ids such as 1 or t2, which mean something only within a file.

The record keeps each as `row:<hash>:<id>`, so that two files that both count from 1 lose nothing.
"""

import polars as pl

SHORT_ID = pl.col("id").str.replace(r"row:[0-9a-f]+:", "")
_REFERENCES = ("conversation_id", "reply_to_id", "retweet_of_id", "quote_of_id")


def settle_short_ids(posts: pl.DataFrame) -> pl.DataFrame:
    """Give a post its short id back if no other has it. Else replies look in their own file.

    `record_id` keeps the id under which a renamed post is stored.
    """
    stored = pl.col("id")
    if not posts["id"].str.contains(r"row:[0-9a-f]+:").any():
        return posts.with_columns(record_id=pl.lit(None, pl.String))
    shared = stored.n_unique().over("short") > 1
    posts = posts.with_columns(short=SHORT_ID).with_columns(shared=shared)
    in_file = (
        posts.filter("shared")
        .select("source", "short", meant="id")
        .unique()
        .unique(["source", "short"], keep="none")
    )
    for name in _REFERENCES:
        posts = (
            posts.join(in_file.rename({"short": name}), ["source", name], "left")
            .with_columns(pl.coalesce("meant", name).alias(name))
            .drop("meant")
        )
    return posts.with_columns(
        id=pl.when("shared").then("id").otherwise("short"), record_id="id"
    ).drop("short", "shared")
