"""One row for each tweet, whatever copies the files gave and in whatever order."""

import polars as pl

from vaxgraph.core.shapes import POSTS
from vaxgraph.pipeline.short_ids import settle_short_ids

RETWEETED_HANDLE = pl.col("text").str.extract(r"^RT @([A-Za-z0-9_]+)").str.to_lowercase()

_COUNTS = ["replies", "retweets", "likes"]
_LISTS = ["mentions", "hashtags", "urls"]
_FIRST_KNOWN = [
    name
    for name in POSTS
    if name not in {"id", "referenced", "is_retweet", "stance", *_COUNTS, *_LISTS}
]
# Over the copies that came from one path: a file that was edited overrules its earlier version.
_OUTDATED = pl.col("source") < pl.col("source").max()


def merge_copies(posts: pl.LazyFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """A full text beats a cut one, a value beats a null, and counts take the maximum."""
    on_subject = pl.col("source").is_in(sources.filter("all_relevant")["source"].implode())
    rows = posts.with_columns(on_subject=on_subject & ~pl.col("referenced")).collect()
    rows = settle_short_ids(rows)
    repeated = rows["id"].hash().is_duplicated()
    if repeated.any():
        merged = _merge(rows.filter(repeated), sources)
        rows = pl.concat([rows.filter(~repeated), merged], how="diagonal")
    return _complete_retweets(rows.drop("source", strict=False))


def _merge(copies: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    author = pl.col("author_id")
    named_only = author.str.starts_with("name:").fill_null(False)
    identified = (author.is_not_null() & ~named_only) | pl.col("author_handle").is_not_null()
    ranked = (
        copies.join(sources.select("source", "path"), "source")
        .with_columns(
            # A display name stands in for an author only until a copy has the real one.
            pl.when(~(named_only & identified.any().over("id"))).then(author).alias("author_id"),
            outdated=_OUTDATED.over("id", "path"),
            brevity=-pl.col("text").str.len_chars().cast(pl.Int64),
        )
        .sort("truncated", "referenced", "outdated", "brevity", *_FIRST_KNOWN, nulls_last=True)
    )
    current = ~pl.col("outdated") | (pl.int_range(pl.len()) == 0)
    merged = ranked.group_by("id").agg(
        pl.col(_FIRST_KNOWN).first(ignore_nulls=True),
        pl.col(*_COUNTS, "record_id").max(),
        pl.col("referenced").all(),
        pl.col("is_retweet", "on_subject").any(),
        *(
            pl.col(name).filter(current).explode().drop_nulls().unique(maintain_order=True)
            for name in _LISTS
        ),
    )
    labels = agreed(copies.select("id", "source", value="stance"), ["id"], sources)
    return merged.join(labels.select("id", stance="value"), "id", "left")


def agreed(values: pl.DataFrame, keys: list[str], sources: pl.DataFrame) -> pl.DataFrame:
    """The researcher's own `value` for each key, where the files do not contradict each other."""
    value = pl.col("value")
    return (
        values.drop_nulls("value")
        .join(sources.select("source", "path"), "source")
        .filter(~_OUTDATED.over(*keys, "path"))
        .group_by(keys)
        .agg(value.first(), distinct=value.n_unique())
        .filter(distinct=1)
        .drop("distinct")
    )


def _complete_retweets(tweets: pl.DataFrame) -> pl.DataFrame:
    """Flag what starts with `RT @`, and give a cut retweet the whole text of its original."""
    tweets = tweets.with_columns(
        is_retweet=pl.col("is_retweet") | pl.col("text").str.starts_with("RT @"),
        retweet_of_handle=pl.coalesce("retweet_of_handle", RETWEETED_HANDLE),
    )
    if not (tweets["truncated"] & tweets["retweet_of_id"].is_not_null()).any():
        return tweets
    originals = tweets.filter(~pl.col("truncated")).select(retweet_of_id="id", whole="text")
    mend = pl.col("truncated") & pl.col("whole").is_not_null()
    prefix = pl.col("text").str.extract(r"^(RT @\w+: )").fill_null("")
    return (
        tweets.join(originals, "retweet_of_id", "left")
        .with_columns(
            text=pl.when(mend).then(prefix + pl.col("whole")).otherwise("text"),
            truncated=pl.col("truncated") & ~mend,
        )
        .drop("whole")
    )
