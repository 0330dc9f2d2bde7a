"""Invented posts, and one call that reads a file whole."""

import csv
import io
import json
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from vaxgraph.core.shapes import POSTS, PROFILES, REJECTED
from vaxgraph.ingest import ReadOptions, read_file


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def snowflake(time, sequence=1):
    return str((int(time.timestamp() * 1000) + 437 - 1288834974657) << 22 | 357 << 12 | sequence)


TIMES = [utc(2021, 3, 1, 22, 30, 5), utc(2021, 3, 14, 8, 0, 41), utc(2021, 4, 2, 15, 45, 59)]
IDS = [snowflake(time) for time in TIMES]
TEXTS = ["First dose done, arm fine", 'She said "wait",\nand I did', "واکسن زدم؛ خوبم"]
HEADER = ["id", "created_at", "username", "text"]
ROWS = [
    [id, time.isoformat(), name, text]
    for id, time, name, text in zip(IDS, TIMES, ["Ana", "bo", "cyrus"], TEXTS, strict=True)
]


def table(rows=ROWS, header=HEADER, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return out.getvalue()


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@dataclass
class Read:
    format: str
    posts: pl.DataFrame
    embedded: pl.DataFrame
    profiles: pl.DataFrame
    rejected: pl.DataFrame
    other: int
    notes: str

    def post(self, row=0):
        """The fields of one post that have a value."""
        return {k: v for k, v in self.posts.row(row, named=True).items() if v is not None}

    def __getitem__(self, name):
        return self.posts[name].to_list()


def gather(batches):
    batches = list(batches)
    for batch in batches:
        assert (batch.posts.schema, batch.profiles.schema) == (POSTS, PROFILES)
        assert batch.rejected.schema == REJECTED
    posts = pl.concat(batch.posts for batch in batches)
    always = ["id", "platform", "referenced", "created_at", "text", "truncated", "is_retweet"]
    assert not any(posts[name].has_nulls() for name in always)
    return Read(
        batches[-1].format,
        posts.filter(~pl.col("referenced")),
        posts.filter("referenced"),
        pl.concat(batch.profiles for batch in batches),
        pl.concat(batch.rejected for batch in batches),
        sum(batch.other for batch in batches),
        "\n".join(note for batch in batches for note in batch.notes),
    )


def read_path(path, **options):
    return gather(read_file(path, ReadOptions(**options)))


def v1_tweet(n=0, **changes):
    return {
        "created_at": TIMES[n].strftime("%a %b %d %H:%M:%S +0000 %Y"),
        "id": int(float(IDS[n])),
        "id_str": IDS[n],
        "text": TEXTS[n],
        "truncated": False,
        "user": {"id_str": str(11 + n), "screen_name": ROWS[n][2], "followers_count": 7},
        **changes,
    }
