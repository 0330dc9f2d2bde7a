"""TWINT's CSV and JSON lines, in every version."""

import polars as pl

NAMES = {
    "handle": "username",
    "created_at": "created_at date",
    # The collector's zone on the day of collection: a last resort where no id tells the time.
    "zone": "timezone",
    "other_id": "retweet_id",
    "other_user_id": "user_rt_id",
    "other_user": "user_rt",
    "retweet_date": "retweet_date",
    "day": "date",
}


def adjust(posts: pl.DataFrame) -> pl.DataFrame:
    if {"created_at", "day", "time"} <= set(posts.columns):
        # A spreadsheet rounds the old form's milliseconds to 1.58524E+12.
        rounded = pl.col("created_at").str.contains("E+", literal=True)
        local = pl.col("day") + " " + pl.col("time")
        posts = posts.with_columns(created_at=pl.when(rounded).then(local).otherwise("created_at"))
    if "zone" in posts.columns:
        # A spreadsheet turns -0400 into -400 and +0700 into 700.
        number = pl.col("zone").cast(pl.Int64, strict=False)
        sign = pl.when(number < 0).then(pl.lit("-")).otherwise(pl.lit("+"))
        digits = number.abs().cast(pl.String).str.zfill(4)
        posts = posts.with_columns(
            zone=pl.when(number.abs() > 14)
            .then(sign + digits)
            .when(number == 0)
            .then(pl.lit("Z"))
            .otherwise("zone")
        )
    needed = {"id", "author_id", "handle", "other_id", "other_user_id", "other_user"}
    if not needed <= set(posts.columns) or posts["other_id"].null_count() == posts.height:
        return posts
    # Until October 2020 the row was the original, and these columns told of the later retweet.
    own, other = (pl.col(name).cast(pl.Float64, strict=False) for name in ("id", "other_id"))
    old = ((other > own) & pl.col("other_user").str.contains(r"^@?\w+$")).fill_null(False)
    originals = posts.filter(old)
    kept = [name for name in ("row", "text", "lang", "zone") if name in posts.columns]
    retweets = originals.select(
        *kept,
        id="other_id",
        author_id="other_user_id",
        handle="other_user",
        created_at="retweet_date" if "retweet_date" in posts.columns else pl.lit(None, pl.String),
        retweet_of_id="id",
        retweet_of_user_id="author_id",
        retweet_of_handle="handle",
    )
    rest = posts.filter(~old).with_columns(
        retweet_of_id="other_id", retweet_of_user_id="other_user_id"
    )
    parts = [rest, retweets, originals.with_columns(referenced=True, is_retweet=pl.lit("false"))]
    joined = pl.concat(parts, how="diagonal").with_columns(pl.col("referenced").fill_null(False))
    return joined.sort("referenced", "row")
