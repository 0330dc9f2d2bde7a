"""The counts and times are those that the data's own descriptions give."""

import polars as pl
import pytest

from tests.ingest.support import gather, read_path
from vaxgraph.ingest import ReadOptions, find_files, read_file

# file, format, post records, ids, authors, earliest, latest
SAMPLES = """
twint-csv/*|TWINT|300|300|278|2022-03-23 22:03:52|2022-03-23 22:05:07
twint-csv-old/*|TWINT|300|180|125|2020-02-26 14:21:46|2020-03-26 18:24:52
twint-tsv/*|TWINT|300|300|255|2022-12-03 06:23:06|2022-12-03 10:33:21
twint-jsonl/*|TWINT|300|300|201|2020-12-17 11:41:41|2020-12-17 13:35:58
snscrape-jsonl/*|snscrape|100|100|93|2020-06-30 21:17:52|2020-06-30 23:57:02
snscrape-csv/*|snscrape|246|246|220|2020-11-07 21:42:40|2020-11-29 23:44:04
twitter-v1/api*|Twitter API v1.1|75|75|75|2019-09-28 18:05:23|2019-09-28 18:06:19
twitter-v1/tweets.json|Twitter API v1.1|3|3|1|2019-09-02 14:19:58|2019-09-04 13:51:55
twarc2-paged/*|Twitter API v2|100|100|98|2021-09-22 16:25:51|2021-09-22 16:37:29
twarc2-flat/*|Twitter API v2|69|69|66|2021-04-08 19:32:13|2021-04-08 19:34:16
twarc-csv/*|twarc-csv|30|30|27|2011-12-12 20:48:07|2021-11-30 13:16:56
twitter-archive/tweets.js|Twitter archive|283|283|1|2010-10-25 17:21:38|2022-11-03 08:50:26
kaggle-vaccine/*|Kaggle|300|300|243|2020-12-12 11:55:28|2020-12-20 08:15:20
rtweet-csv/*|rtweet|177|177|36|2019-07-08 20:04:37|2019-07-12 04:36:50
zeeschuimer/*|Zeeschuimer|55|55|51|2026-01-19 17:02:39|2026-01-23 14:02:31
excel-damaged/twint*|TWINT|300|300|276|2021-12-18 23:37:31|2021-12-20 07:14:23
excel-damaged/kaggle*|Kaggle|15|15|14|2020-12-12 17:10:44|2020-12-20 06:06:44
bluesky-api/*|Bluesky|94|92|75|2023-08-29 21:11:23|2025-10-07 21:17:14
bluesky-jetstream/*|Bluesky Jetstream|17|17|15|2026-07-04 14:37:36|2026-07-04 14:38:08
mastodon/*|Mastodon|100|100|87|2023-06-21 19:28:49|2023-06-21 19:30:45
reddit-pushshift/*|Reddit|300|300|136|2006-01-01 00:07:09|2006-01-03 16:10:21
telegram/*|Telegram|300|300|1|2026-02-13 13:35:03|2026-06-17 12:24:01
"""


def authors(posts):
    return posts.select(pl.coalesce("author_handle", "author_id").drop_nulls().n_unique()).item()


@pytest.mark.parametrize("row", SAMPLES.strip().splitlines(), ids=lambda row: row.split("|")[0])
def test_sample(shared_data, row):
    pattern, *expected = row.split("|")
    (path,) = (shared_data / "formats").glob(pattern)
    read = read_path(path)
    times = read.posts["created_at"].dt.to_string("%F %T")
    counts = [read.posts.height, read.posts["id"].n_unique(), authors(read.posts)]
    assert [read.format, *map(str, counts), times.min(), times.max()] == expected
    assert read.rejected.is_empty()


@pytest.mark.parametrize(
    ("folder", "rows", "repeats", "people", "first", "last"),
    [
        ("en-congress-timelines", 529_844, 0, 244, "2010", "2022-05-01"),
        ("en-vaccine-monthly", 104_979, 0, 0, "2020-03-15", "2021-12-27"),
        # 17 March in the US Eastern time of the file.
        ("en-governors-twint", 14_764, 89, 53, "2020-01-01", "2021-03-18 00"),
        ("en-vaccine-april-2021", 30_000, 3_015, 24_242, "2021-04-14", "2021-04-17"),
        ("en-vaccine-hashtags", 15_178, 388, 5_823, "2015", "2020-04"),
        ("fa-stream-2018", 53_514, 26, 0, "2018-05-05", "2018-05-28"),
    ],
)
def test_corpus(shared_data, folder, rows, repeats, people, first, last):
    options = ReadOptions(handle_from_filename="congress" in folder)
    paths = (shared_data / "corpora" / folder).glob("*.gz")
    read = gather(batch for path in paths for batch in read_file(path, options))
    times = read.posts["created_at"].dt.to_string("%F %T")
    assert (read.posts.height, read.posts["id"].n_unique()) == (rows, rows - repeats)
    assert (authors(read.posts), read.rejected.height) == (people, 0)
    assert times.min().startswith(first) and times.max().startswith(last)


def test_bare_carriage_returns_stay_in_their_tweets(shared_data):
    read = read_path(shared_data / "corpora/en-congress-timelines/RepRonKind.csv.gz")
    text = read.posts.filter(id="68703949317869568")["text"].item()
    assert text.split("\r")[1].startswith("http://")


def test_roster_is_a_table_of_users(shared_data):
    (file,) = find_files([shared_data / "corpora/en-congress-timelines/roster"])
    read = read_path(file.path)
    assert (
        read.profiles.height + read.rejected.height == len(file.path.read_bytes().splitlines()) - 1
    )
    assert {"name": "Party", "value": "D"} in read.profiles["attributes"][0].to_list()


def test_persian_corpus_with_rounded_ids(shared_data):
    read = read_path(shared_data / "corpora/fa-remote-work/labeled_data.csv.gz")
    assert (read.posts["id"].n_unique(), authors(read.posts)) == (1_500, 1_306)
    assert "362 rounded user ids were treated as missing" in read.notes


def test_indonesian_corpus_of_display_names(shared_data):
    (path,) = (shared_data / "corpora/id-vaccination").iterdir()
    read = read_path(path)
    assert (read.posts["id"].n_unique(), read.profiles["name"].n_unique()) == (10_058, 2_268)
    assert round(read.posts["truncated"].mean(), 2) == 0.71


def test_cut_texts_are_marked(shared_data):
    (path,) = (shared_data / "formats/kaggle-vaccine").iterdir()
    assert sum(read_path(path)["truncated"]) == 241
