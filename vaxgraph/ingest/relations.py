"""Finish what a post says of other users and posts."""

import polars as pl

from vaxgraph.ingest import values

_NO_LIST = pl.lit(None, pl.List(pl.String))


def add_mentions(posts: pl.DataFrame) -> pl.DataFrame:
    """Join the parallel lists of mentioned handles and ids into one list of users."""
    parts = []
    for names in (("mentions", "mention_ids"), ("more_mentions", "more_mention_ids")):
        handles, ids = (pl.col(name) if name in posts.columns else _NO_LIST for name in names)
        if handles is ids:
            continue
        named, numbered = (people.list.len().fill_null(0) for people in (handles, ids))
        # Lists of unequal length cannot be paired, so then the handles stand alone.
        paired = pl.when((named == numbered) | (named == 0)).then(ids)
        count = pl.when(named > 0).then(named).otherwise(numbered)
        lists = posts.lazy().with_row_index().filter(count > 0)
        blanks = pl.lit(None, pl.String).repeat_by(count)
        parts.append(
            lists.select(
                "index",
                "platform",
                handle=pl.when(named > 0).then(handles).otherwise(blanks),
                id=paired.fill_null(blanks),
            ).explode("handle", "id")
        )
    if not parts:
        return posts
    flat = pl.concat(parts).sort("index", maintain_order=True).collect(engine="in-memory")
    prefix = pl.when(pl.col("platform") != "twitter").then(pl.col("platform") + ":")
    flat = flat.with_columns(
        handle=values.handle(pl.col("handle")),
        id=prefix.otherwise(pl.lit("")) + values.exact_ids(flat["id"])[0],
    ).filter(pl.any_horizontal(pl.col("id", "handle").is_not_null()))
    users = flat[["id", "handle"]].to_struct()
    return posts.with_columns(values.regroup(users, flat["index"], posts.height).alias("mentions"))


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


def mark_retweets_and_cuts(posts: pl.DataFrame) -> pl.DataFrame:
    text = pl.col("text")
    targets = ("retweet_of_id", "retweet_of_user_id", "retweet_of_handle")
    retweet = [pl.col(name).is_not_null() for name in targets if name in posts.columns]
    if "is_retweet" in posts.columns:
        retweet.append(pl.col("is_retweet").fill_null(False))
    # Twitter cuts at 140 characters: a retweet in mid-word, any other post before a link to itself.
    cut = text.str.starts_with("RT @") & text.str.contains(r"…(?: \S*)?$")
    guess = text.str.contains(r"…(?: https?://t\.co/\w+)?$") & text.str.len_chars().is_between(
        100, 144
    )
    stated = pl.col("truncated") if "truncated" in posts.columns else pl.lit(None, pl.Boolean)
    cut |= stated.fill_null(guess & (pl.col("platform") == "twitter"))
    return posts.with_columns(
        is_retweet=pl.any_horizontal(retweet) if retweet else False, truncated=cut.fill_null(False)
    )
