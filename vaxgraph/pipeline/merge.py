"""One row for each tweet, whatever copies the files gave and in whatever order."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from vaxgraph.core.shapes import POSTS
from vaxgraph.pipeline.records import Records, scan, write_cached
from vaxgraph.pipeline.short_ids import ShortIds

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
_REFERENCED = pl.col("referenced")
_CUT_RETWEET = pl.col("truncated") & pl.col("retweet_of_id").is_not_null()
# The most copies that are merged at once.
_BUCKET = 500_000


class Distinct:
    """The study's tweets in pieces: each part of the record less its repeated ids, then those."""

    def __init__(self, records: Records, scratch: Path) -> None:
        parts, sources = records.scans("posts"), records.sources
        ids = _each(part.select("id", "source") for part in parts)
        short_ids, repeated = ShortIds(pl.concat(ids)), _repeated(pl.concat(ids)["id"])
        self.rows = len(repeated)
        on_subject = pl.col("source").is_in(sources.filter("all_relevant")["source"].implode())

        def settled(posts: pl.LazyFrame) -> pl.LazyFrame:
            return short_ids.settle(posts.with_columns(on_subject=on_subject & ~_REFERENCED))

        self._pieces, copies, start = [], [], 0
        for part, own in zip(parts, ids, strict=True):
            twice, start = repeated.slice(start, own.height), start + own.height
            if twice.any():
                copies.append(settled(part.filter(pl.lit(twice))))
                part = part.filter(~pl.lit(twice))
            self._pieces.append(settled(part).drop("source"))
        buckets, order = int(repeated.sum()) // _BUCKET + 1, self._pieces[0].collect_schema()
        for number, bucket in enumerate(_by_id(copies, buckets, scratch)):
            merged = _merge(bucket.collect(), sources).select(order.names()).sort("id")
            write_cached(merged, path := scratch / f"merged-{number}.parquet")
            self._pieces.append(scan(path))
        self._originals = _originals(self._pieces)

    def __len__(self) -> int:
        return len(self._pieces)

    def read(self, number: int) -> pl.DataFrame:
        return _complete_retweets(self._pieces[number].collect(), self._originals)


def _each(tables: Iterable[pl.LazyFrame]) -> list[pl.DataFrame]:
    # In one query, Polars would take a thread for each scan, and it has only 512.
    return [table.collect() for table in tables]


def _repeated(ids: pl.Series) -> pl.Series:
    # Sorting needs one copy of the keys, where `is_duplicated` would build a table of them.
    keys = ids.hash()
    ordered = np.sort(keys.to_numpy())
    return keys.is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode())


def _by_id(copies: list[pl.LazyFrame], buckets: int, scratch: Path) -> list[pl.LazyFrame]:
    """Divide the rows so that all the copies of a tweet are together."""
    if buckets == 1:
        return [pl.concat(_each(copies)).lazy()] if copies else []
    files: dict[int, list[Path]] = {}
    for number, rows in enumerate(copies):
        for (bucket,), some in rows.collect().group_by(bucket=pl.col("id").hash() % buckets):
            write_cached(some, path := scratch / f"copies-{bucket}-{number}.parquet")
            files.setdefault(bucket, []).append(path)
    return [scan(*files[bucket]) for bucket in sorted(files)]


def _merge(copies: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """A full text beats a cut one, a value beats a null, and counts take the maximum."""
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


def _originals(pieces: list[pl.LazyFrame]) -> pl.DataFrame:
    """The `whole` text of each tweet that a cut retweet repeats."""
    cut = (piece.filter(_CUT_RETWEET).select(pl.col("retweet_of_id").unique()) for piece in pieces)
    wanted = pl.concat(_each(cut)).unique()
    if wanted.is_empty():
        return wanted
    whole = (
        piece.filter(~pl.col("truncated")).select(retweet_of_id="id", whole="text")
        for piece in pieces
    )
    return pl.concat(_each(some.join(wanted.lazy(), "retweet_of_id", "semi") for some in whole))


def _complete_retweets(tweets: pl.DataFrame, originals: pl.DataFrame) -> pl.DataFrame:
    """Flag what starts with `RT @`, and give a cut retweet the whole text of its original."""
    tweets = tweets.with_columns(
        is_retweet=pl.col("is_retweet") | pl.col("text").str.starts_with("RT @"),
        retweet_of_handle=pl.coalesce("retweet_of_handle", RETWEETED_HANDLE),
    )
    originals = originals.join(tweets.filter(_CUT_RETWEET), "retweet_of_id", "semi")
    if originals.is_empty():
        return tweets
    mend = pl.col("truncated") & pl.col("whole").is_not_null()
    prefix = pl.col("text").str.extract(r"^(RT @\w+: )").fill_null("")
    return (
        tweets.join(originals, "retweet_of_id", "left", maintain_order="left")
        .with_columns(
            text=pl.when(mend).then(prefix + pl.col("whole")).otherwise("text"),
            truncated=pl.col("truncated") & ~mend,
        )
        .drop("whole")
    )
