"""Ids such as 1 or t2, which mean something only within a file.

The record keeps each as `row:<hash>:<id>`, so that two files that both count from 1 lose nothing.
"""

import polars as pl

SHORT_ID = pl.col("id").str.replace(r"row:[0-9a-f]+:", "")
_REFERENCES = ("conversation_id", "reply_to_id", "retweet_of_id", "quote_of_id")


class ShortIds:
    def __init__(self, posts: pl.DataFrame) -> None:
        """From the `id` and `source` of every post."""
        self._any = posts["id"].str.contains(r"row:[0-9a-f]+:").any()
        shared = (
            (posts if self._any else posts.clear())
            .with_columns(short=SHORT_ID)
            .filter(pl.col("short").hash().is_duplicated())
            .filter(pl.col("id").n_unique().over("short") > 1)
        )
        self._shared = shared["id"]
        self._in_file = (
            shared.select("source", "short", meant="id")
            .unique()
            .unique(["source", "short"], keep="none")
        )

    def settle(self, posts: pl.LazyFrame) -> pl.LazyFrame:
        """Give a post its short id back if no other has it. Else replies look in their own file.

        `record_id` keeps the id under which a renamed post is stored.
        """
        if not self._any:
            return posts.with_columns(record_id=pl.lit(None, pl.String))
        for name in _REFERENCES if self._in_file.height else ():
            meant = self._in_file.lazy().rename({"short": name})
            posts = (
                posts.join(meant, ["source", name], "left", maintain_order="left")
                .with_columns(pl.coalesce("meant", name).alias(name))
                .drop("meant")
            )
        shared = pl.col("id").is_in(self._shared.implode())
        return posts.with_columns(id=pl.when(shared).then("id").otherwise(SHORT_ID), record_id="id")
