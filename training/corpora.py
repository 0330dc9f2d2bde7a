"""Real tweets that carry no labels. Each reader returns the columns `id` and `text`."""

import gzip
import json
from pathlib import Path

import polars as pl


def vaccine_monthly(data: Path) -> pl.DataFrame:
    return _tables(data / "corpora/en-vaccine-monthly").select("id", "text")


def vaccine_hashtags(data: Path) -> pl.DataFrame:
    files = sorted((data / "corpora/en-vaccine-hashtags").glob("*.json.gz"))
    tweets = (tweet for file in files for tweet in json.loads(gzip.decompress(file.read_bytes())))
    rows = [(str(tweet["id"]), tweet["text"]) for tweet in tweets]
    return pl.DataFrame(rows, ["id", "text"], orient="row")


def vaccine_april(data: Path) -> pl.DataFrame:
    rows = _tables(data / "corpora/en-vaccine-april-2021")
    return rows.select(id="tweetid", text=pl.col("message").str.replace_many({"$q$": "'"}))


def english(data: Path) -> pl.DataFrame:
    """Return the three corpora on vaccines, each tweet once."""
    corpora = [vaccine_monthly(data), vaccine_hashtags(data), vaccine_april(data)]
    return pl.concat(corpora).unique("id", keep="first", maintain_order=True)


def persian_stream(data: Path) -> pl.DataFrame:
    days = sorted((data / "corpora/fa-stream-2018").glob("*.txt.gz"))
    lines = pl.Series(
        [line for day in days for line in gzip.decompress(day.read_bytes()).splitlines()]
    )
    fields = lines.cast(pl.String).str.splitn("\t", 2).struct.rename_fields(["id", "text"])
    return fields.struct.unnest().drop_nulls()


def _tables(folder: Path) -> pl.DataFrame:
    files = sorted(folder.glob("*.csv.gz"))
    return pl.concat([pl.read_csv(file, infer_schema=False) for file in files], how="diagonal")
