import csv
from ast import literal_eval
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from vaxgraph.demo import generate, twint


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def demo():
    return generate(3000)


def test_the_columns_are_those_of_a_real_file(demo, tmp_path, shared_data):
    demo.write(tmp_path / "demo.csv")
    real = read(shared_data / "formats" / "twint-csv" / "twint_ukraine.csv")
    assert list(read(tmp_path / "demo.csv")[0]) == list(real[0])


def test_every_row_tells_the_truth(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(twint, "_BATCH", 700)
    demo.write(tmp_path / "demo.csv", labelled=True)
    handle = dict(demo.users.select("id", "handle").iter_rows())
    rows = read(tmp_path / "demo.csv")
    for row, post in zip(rows, demo.posts.iter_rows(named=True), strict=True):
        assert (row["id"], row["user_id"], row["tweet"]) == (
            post["id"],
            post["user_id"],
            post["text"],
        )
        assert (row["stance"] or None) == post["stance"]
        local = post["created_at"].astimezone(ZoneInfo("Europe/Berlin"))
        assert row["created_at"] == f"{row['date']} {row['time']} {local.tzname()}"
        assert datetime.fromisoformat(row["created_at"][:19]) == local.replace(tzinfo=None)
        for column, users in (
            ("reply_to", [post["reply_to_user_id"]]),
            ("mentions", [post["retweet_of_user_id"], *post["mentions"]]),
        ):
            written = [(user["id"], user["screen_name"]) for user in literal_eval(row[column])]
            assert written == [(user, handle[user]) for user in users if user]
        words = post["text"].split(" ")
        assert literal_eval(row["hashtags"]) == [w[1:].lower() for w in words if w[0] == "#"]
        assert literal_eval(row["urls"]) == [w for w in words if w.startswith("https:")]
        assert literal_eval(row["retweet"]) == post["text"].startswith("RT @")
    assert sum(int(row["replies_count"]) for row in rows) == demo.posts["reply_to_id"].count()
