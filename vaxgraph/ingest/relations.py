"""Finish what a post says of other users and posts."""

import polars as pl

from vaxgraph.ingest import values

_NO_LIST = pl.lit(None, pl.List(pl.String))


def add_mentions(posts: pl.DataFrame) -> pl.DataFrame:
    """Join the parallel lists `mentions` (handles) and `mention_ids` into one list of users."""
    handles, ids = (
        pl.col(name) if name in posts.columns else _NO_LIST for name in ("mentions", "mention_ids")
    )
    if handles is ids:
        return posts
    lists = posts.select("platform", handle=handles, id=ids).with_row_index()
    named, numbered = (pl.col(name).list.len().fill_null(0) for name in ("handle", "id"))
    # Lists of unequal length cannot be paired, so then the handles stand alone.
    parts = [
        lists.filter(named > 0, named == numbered).explode("handle", "id"),
        lists.filter(named > 0, named != numbered).drop("id").explode("handle"),
        lists.filter(named == 0, numbered > 0).drop("handle").explode("id"),
    ]
    flat = pl.concat(parts, how="diagonal").sort("index", maintain_order=True)
    prefix = pl.when(pl.col("platform") != "twitter").then(pl.col("platform") + ":")
    flat = flat.with_columns(
        handle=values.handles(flat["handle"]),
        id=prefix.otherwise(pl.lit("")) + values.exact_ids(flat["id"])[0],
    ).filter(pl.any_horizontal(pl.col("id", "handle").is_not_null()))
    users = flat.select("id", "handle").to_struct()
    return posts.with_columns(mentions=values.regroup(users, flat["index"], posts.height))


def complete_from_originals(posts: pl.DataFrame) -> pl.DataFrame:
    """Take the author of a post's target, and a cut retweet's whole text, from embedded posts."""
    if not posts["referenced"].any():
        return posts
    originals = (
        posts.filter("referenced", pl.col("text").is_not_null())
        .sort("truncated", maintain_order=True)
        .unique("id", keep="first")
        .select(key="id", to_user_id="author_id", to_handle="handle", whole="text", cut="truncated")
    )
    for kind in ("reply_to", "retweet_of", "quote_of"):
        if f"{kind}_id" not in posts.columns:
            continue
        posts = posts.join(
            originals, left_on=f"{kind}_id", right_on="key", how="left", maintain_order="left"
        )
        posts = posts.with_columns(
            pl.coalesce(*{f"{kind}_{part}"} & set(posts.columns), f"to_{part}").alias(
                f"{kind}_{part}"
            )
            for part in ("user_id", "handle")
        )
        if kind == "retweet_of":
            lead = pl.col("text").str.extract(r"^RT @[A-Za-z0-9_]+: ", 0)
            mend = pl.col("truncated") & (lead + pl.col("whole")).is_not_null()
            posts = posts.with_columns(
                text=pl.when(mend).then(lead + pl.col("whole")).otherwise("text"),
                truncated=pl.when(mend).then("cut").otherwise("truncated"),
            )
        posts = posts.drop("to_user_id", "to_handle", "whole", "cut")
    return posts
