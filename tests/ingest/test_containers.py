import bz2
import gzip
import io
import json
import lzma
import zipfile
from datetime import time

import openpyxl
import pandas as pd
import polars as pl
import pytest

from tests.ingest.support import (
    HEADER,
    IDS,
    ROWS,
    TEXTS,
    TIMES,
    gather,
    lines,
    read_path,
    table,
    v1_tweet,
)
from vaxgraph.core.errors import InputError, UnknownFormatError
from vaxgraph.ingest import InputFile, ReadOptions, find_files, limits, read_frame, read_table
from vaxgraph.ingest.source import zstd


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def parquet(frame):
    out = io.BytesIO()
    frame.write_parquet(out)
    return out.getvalue()


PACKERS = [
    gzip.compress,
    bz2.compress,
    lzma.compress,
    zstd.compress,
    lambda data: zipped({"a": data}),
]


@pytest.mark.parametrize("pack", PACKERS)
def test_packed_files(read, pack):
    for content in (table().encode(), parquet(pl.DataFrame(ROWS, HEADER, orient="row"))):
        assert read(pack(content))["text"] == TEXTS


def test_a_damaged_gzip_is_refused(read):
    packed = gzip.compress(table().encode())
    with pytest.raises(InputError, match="damaged"):
        read(packed[:-8] + bytes(8))


def test_a_zip_of_mixed_files(read):
    files = {
        "b.json.gz": gzip.compress(lines(v1_tweet()).encode()),
        "a.csv": table(),
        "c.md": "Notes",
        "__MACOSX/._a.csv": "x",
    }
    found = read(zipped(files))
    assert found["id"] == [*IDS, IDS[0]]
    assert found.notes.startswith("skipped c.md")
    with pytest.raises(UnknownFormatError):
        read(zipped({"c.md": "Notes"}))


def test_a_personal_archive_packed_and_unpacked(read, write):
    def part(name, records):
        return f"window.YTD.{name}.part0 = {json.dumps(records, indent=2)}"

    tweets = [{"tweet": {"id_str": id, "full_text": "hi"}} for id in IDS]
    account = {"email": "ana@mail.example", "accountId": "11", "username": "Ana"}
    files = {
        "data/tweets.js": part("tweets", tweets[:2]),
        "data/tweets-part1.js": part("tweets", tweets[2:]),
        "data/account.js": part("account", [{"account": account}]),
        "data/like.js": part("like", [{"like": {"tweetId": IDS[0], "fullText": "theirs"}}]),
    }
    found = read(zipped(files))
    assert (sorted(found["id"]), found["author_id"], found["author_handle"]) == (
        IDS,
        ["11"] * 3,
        ["ana"] * 3,
    )
    paths = [write(content, name) for name, content in files.items()]
    assert read_path(paths[0])["author_id"] == ["11"] * 2
    profiles = read_path(paths[2]).profiles
    assert profiles["handle"].item() == "ana" and "mail.example" not in profiles.write_json()
    with pytest.raises(UnknownFormatError, match="no tweets"):
        read_path(paths[3])


def test_excel(read):
    rows = [
        [id, at.replace(tzinfo=None), name, text]
        for (id, _, name, text), at in zip(ROWS, TIMES, strict=True)
    ]
    rows[1][0] = int(IDS[1])
    content = workbook(
        notes=[["About"]], posts=[["Export"], [], HEADER, *rows, [IDS[0], "never", "x", "y"]]
    )
    found = read(content)
    assert (found["text"], found["created_at"], found["id"][::2]) == (TEXTS, TIMES, IDS[::2])
    assert found["id"][1].startswith("row:")
    assert found.rejected["line"].to_list() == [7]


def test_excel_with_date_and_time_apart(read):
    content = workbook(posts=[["date", "time", "text"], [TIMES[0].date(), time(22, 30, 5), "hi"]])
    assert read(content)["created_at"] == TIMES[:1]


def test_frames_and_parquet_keep_exact_ids_only(read, write):
    frame = pd.DataFrame(
        {
            "id": list(map(int, IDS)),
            "date": pd.DatetimeIndex(TIMES).tz_convert("Asia/Tehran"),
            "text": TEXTS,
            "reply_to_id": [None, float(IDS[0]), 20.0],
            "hashtags": [["a", "b"], [], None],
        }
    )
    from_pandas = gather(read_frame(frame.set_index("id"), ReadOptions()))
    assert (from_pandas["id"], from_pandas["created_at"]) == (IDS, TIMES)
    assert (from_pandas["reply_to_id"], from_pandas["hashtags"]) == (
        [None, None, "20"],
        [["a", "b"], None, None],
    )
    polars = pl.from_pandas(frame)
    assert gather(read_frame(polars, ReadOptions())).posts.equals(from_pandas.posts)
    assert read(parquet(polars)).posts.equals(from_pandas.posts)
    assert read_table(write(parquet(polars)), ReadOptions()).equals(polars)


def test_nested_records_in_a_frame(read):
    records = [v1_tweet(0), v1_tweet(1, quoted_status=v1_tweet(2))]
    expected = read(lines(*records))
    for frame in (pd.DataFrame(records), pl.DataFrame(records)):
        assert gather(read_frame(frame, ReadOptions())).posts.equals(expected.posts)
    for orient in ("columns", "index", "records"):
        assert read(pd.DataFrame(records).to_json(orient=orient)).posts.equals(expected.posts)
    assert gather(read_frame(pd.json_normalize(records), ReadOptions()))["author_id"] == [
        "11",
        "12",
    ]


def test_find_files(write, tmp_path):
    wanted = [write("", name) for name in ("in/a.csv", "in/sub/b.csv")]
    for name in ("in/.hidden", "in/.git/c", "in/study/study.toml", "in/study/records/d"):
        write("", name)
    found = find_files([tmp_path / "in", wanted[1]])
    assert found == [InputFile(wanted[0], named=False), InputFile(wanted[1], named=True)]
    for path, cause in (("absent", "does not exist"), ("in/study", "no files")):
        with pytest.raises(InputError, match=cause):
            find_files([tmp_path / path])


PAST_LIMITS = {
    "long row": lambda: table() + "x" * (2 * limits.RECORD_BYTES),
    "long line": lambda: '{"text": "' + "x" * (2 * limits.RECORD_BYTES),
    "long element": lambda: '[{"text": "' + "x" * (2 * limits.RECORD_BYTES),
    "deep line": lambda: '{"text": ' + "[" * 100_000 + "]" * 100_000 + "}",
    "deep array": lambda: "[" * 100_000,
    "many objects": lambda: '{"text": "a", "b": [' + "[]," * limits.OBJECTS + "[]]}",
    "wide table": lambda: "id,text," + ",".join(map(str, range(limits.COLUMNS))),
    "bomb": lambda: zstd.compress(table().encode() + b"\n" * 2 * limits.UNPACKED_FREE_BYTES),
    "zip bomb": lambda: zipped({"a": b"a" * 2 * limits.UNPACKED_FREE_BYTES}),
    "far-off cell": lambda: workbook(a=[HEADER, *[[]] * 2_000, {"XFD": "far"}]),
}


@pytest.mark.parametrize("make", PAST_LIMITS.values(), ids=PAST_LIMITS)
def test_past_a_limit(read, monkeypatch, make):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2 * limits.MB)
    monkeypatch.setattr(limits, "UNPACKED_FREE_BYTES", limits.MB)
    with pytest.raises(InputError, match="limit of"):
        read(make())
