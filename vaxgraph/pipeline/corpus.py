"""The first stage: from the record to distinct tweets, users and ties."""

from pathlib import Path

import polars as pl

from vaxgraph.pipeline.identity import FORGOTTEN, ROLES, Directory, sightings, without_row_numbers
from vaxgraph.pipeline.links import link
from vaxgraph.pipeline.merge import merge_copies
from vaxgraph.pipeline.records import Records
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.users import users_table


def build_corpus(records: Records, forgotten: Tombstones, into: Path) -> None:
    posts = records.scan("posts")
    profiles = without_row_numbers(records.scan("profiles"), posts)
    tweets = merge_copies(posts, records.sources)
    links = link(tweets, Directory(sightings(posts, profiles)), forgotten)
    people = [column for pair in ROLES.values() for column in pair]
    tweets = (
        tweets.drop(*people, "mentions")
        .with_columns(author_id=links.authors, collected=~pl.col("referenced"))
        .drop("referenced")
        .rename({"is_retweet": "retweet", "lang": "file_lang", "stance": "own_stance"})
    )
    ids = pl.concat([links.authors, links.ties["target"]])
    tables = {
        "tweets": tweets,
        "ties": links.ties,
        "users": users_table(ids, profiles, links.directory, records.sources),
        "handles": links.directory.pairs.filter(pl.col("id") != FORGOTTEN),
    }
    for name, table in tables.items():
        write_cached(table, into / f"{name}.parquet")


def write_cached(table: pl.DataFrame, path: Path) -> None:
    table.write_parquet(path, compression="lz4", statistics=False)
