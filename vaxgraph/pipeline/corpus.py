"""The first stage: from the record to distinct tweets, users and ties."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from vaxgraph.pipeline import pieces
from vaxgraph.pipeline.files import remove
from vaxgraph.pipeline.identity import FORGOTTEN, ROLES, Directory, sightings, without_row_numbers
from vaxgraph.pipeline.links import link
from vaxgraph.pipeline.merge import Distinct
from vaxgraph.pipeline.names import Names, NameSpool
from vaxgraph.pipeline.records import Records, scan, write_cached
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.users import users_table

_PEOPLE = [column for pair in ROLES.values() for column in pair]
_WRITERS = min(4, os.cpu_count() or 1)


def build_corpus(records: Records, forgotten: Tombstones, into: Path) -> None:
    (scratch := into / "scratch").mkdir()
    posts = records.scan("posts")
    profiles = without_row_numbers(records.scan("profiles"), posts)
    names = _write_tweets(Distinct(records, scratch), into, scratch)
    directory = Directory(sightings(posts, profiles))
    links = link(scan(*pieces.files_of(into)), names, directory, forgotten)
    ids = pl.concat([links.authors.unique(), links.ties["target"].unique()])
    tables = {
        "authors": links.authors.to_frame("author_id"),
        "ties": links.ties,
        "users": users_table(ids, profiles, links.directory, records.sources),
        "handles": links.directory.pairs.filter(pl.col("id") != FORGOTTEN),
    }
    for name, table in tables.items():
        write_cached(table, into / f"{name}.parquet")
    remove(scratch)


def _write_tweets(distinct: Distinct, into: Path, scratch: Path) -> NameSpool:
    """Write each piece, and set aside the users that it names."""
    names = NameSpool(scratch, spill=distinct.rows > pieces.ROUND)

    def write(number: int) -> None:
        tweets = distinct.read(number)
        names.add(number, Names.of(tweets))
        pieces.write_first(
            into,
            number,
            tweets.with_columns(collected=~pl.col("referenced"))
            .drop(*_PEOPLE, "mentions", "referenced")
            .rename({"is_retweet": "retweet", "lang": "file_lang", "stance": "own_stance"}),
        )

    with ThreadPoolExecutor(_WRITERS) as pool:
        list(pool.map(write, range(len(distinct))))
    return names
