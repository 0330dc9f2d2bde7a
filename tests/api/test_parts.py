"""The parts of the server that need no server."""

import asyncio
import errno
import json
import os
import time
from functools import partial

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.api.support import every_file
from tests.kit import records, study_of, tweet
from vaxgraph.api import lanes
from vaxgraph.api.answers import Answer, Kept
from vaxgraph.api.refusals import RefusalError
from vaxgraph.api.routes import MOST_ROWS, Question, routes_of
from vaxgraph.cli import main
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.pipeline import snapshot
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.queries.influencers import influencers


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """January and March have ties, February has no data, and April has no ties."""
    rows = [
        tweet("ann", "vaccine @bob @cy @ann", "2021-01-05", stance="pro"),
        tweet("ann", "vaccine again @bob", "2021-01-06", stance="anti"),
        tweet("bob", "vaccine @ann", "2021-01-07", stance="anti"),
        tweet("di", "vaccine @ann @bob", "2021-03-07", stance="pro"),
        tweet("cy", "vaccine @ed", "2021-03-08", stance="pro"),
        tweet("ann", "vaccine at last", "2021-04-01", stance="pro"),
    ]
    study = study_of(tmp_path_factory.mktemp("small"), rows)
    study.annotate()
    return study


def test_one_user_month_by_month(small):
    shown = ["month", "class", "tweets", "degree", "in_degree", "out_degree", "interactions"]
    months = records(small.user("@Ann"))
    assert [[row[name] for name in shown] for row in months] == [
        ["2021-01", "mixed", 2, 2, 1, 2, 4],
        ["2021-02", *[None] * 6],
        ["2021-03", "unclassified", 0, 1, 1, 0, 1],
        ["2021-04", "pro", 1, 0, 0, 0, 0],
    ]
    assert (list(months[0]["top_users"]), months[1]["note"]) == (["bob", "cy"], "no data")
    ties = small.user("ann", view="ties")[["source_handle", "target_handle", "weight"]]
    assert ties.values.tolist() == [
        *(["ann", "bob", 2], ["ann", "cy", 1], ["bob", "ann", 1], ["di", "ann", 1])
    ]
    [narrowed] = records(small.user("ann", stance="anti", month="2021-01"))
    assert (narrowed["class"], narrowed["interactions"]) == ("mixed", 2)


def test_a_cut_of_the_ranking_is_what_the_analysis_gives(small):
    pipeline = Pipeline(StudyFolder(small.path))
    with pipeline.context() as (context, _):
        ranking = pipeline.ranking()
        for month in (None, "2021-01", "2021-03"):
            for top in range(1, 7):
                cut = ranking.cut(month, top)
                asked = influencers(context, Slice(months=month and (month,)), top)
                assert (cut.table.rows(), cut.notes) == (asked.table.rows(), asked.notes)
    assert [ranking.cut(*asked) for asked in [("2021-02", 5), ("May", 5), (None, 500)]] == [
        None
    ] * 3


@pytest.mark.parametrize("links", [True, False])
def test_a_snapshot_runs_no_finished_stage_and_outlives_a_sweep(
    small, tmp_path, monkeypatch, links
):
    def refuse(*_):
        raise OSError(errno.EXDEV, "another drive")

    before = every_file(small.path)
    monkeypatch.setattr(snapshot, "_LINKED_FROM", 0)
    monkeypatch.setattr(Pipeline, "_run", lambda *_: pytest.fail("a stage ran again"))
    if not links:
        monkeypatch.setattr(os, "link", refuse)
    taken, _ = snapshot.take_snapshot(StudyFolder(small.path), tmp_path / "copy", None, None)
    assert every_file(small.path) == before
    assert [path.stat().st_nlink > 1 for path in taken.cache.glob("graph-*/*")] == [links]
    away = small.path.rename(small.path.with_name("away"))
    try:
        with Pipeline(taken).context() as (context, _):
            assert influencers(context, Slice(), 1).table["handle"].to_list() == ["ann", "di"]
    finally:
        away.rename(small.path)
        taken.kept_engine.close()


def test_a_lexicon_outside_the_study_comes_along(tmp_path):
    study = study_of(tmp_path / "home", [tweet("ann", "vaccine zorp")])
    (tmp_path / "home" / "own.csv").write_text("word,happiness,anger\nzorp,8,2\n")
    settings_file = study.path / "study.toml"
    text = settings_file.read_text().replace('lexicon = ""', 'lexicon = "../own.csv"')
    settings_file.write_text(text)
    taken, _ = snapshot.take_snapshot(StudyFolder(study.path), tmp_path / "copy", None, None)
    assert Pipeline(taken).state.tweets().collect()["happiness"].to_list() == [8]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "home"]


@given(st.lists(st.text('a \r\n"\\\x00\x7fو💉', max_size=400), max_size=8))
@settings(max_examples=20)
def test_any_notes_fit_in_a_header(notes):
    result = Result(pl.DataFrame({"n": [1]}), (*notes, "واکسن\r\nSet-Cookie: a=b" * 200))
    header = Answer.of(result, Question("any", {})).headers["x-notes"]
    assert header.isascii() and header.isprintable() and len(header) < 4000
    *shown, last = json.loads(header)
    assert shown == notes[: len(shown)] and "format=notes" in last
    assert tuple(json.loads(Answer.of(result, Question("any", {}, "notes")).body)) == result.notes


def test_a_table_beyond_the_longest_page_says_so():
    [tweets] = [route for route in routes_of(main, {}, False) if route.name == "tweets"]
    result = Result(pl.select(n=pl.int_range(MOST_ROWS + 1)))
    answer = Answer.of(result, tweets.read([("limit", "1000000000"), ("format", "csv")]))
    assert (answer.following, answer.headers["x-total-count"]) == (MOST_ROWS, str(MOST_ROWS + 1))


def test_the_answers_used_longest_ago_are_dropped():
    kept, answer = Kept(most=50_000), Answer(b"x" * 10_000, {})
    for key in "abcdef":
        kept.add(key, answer)
        kept.get("a")
    kept.add("huge", Answer(b"x" * 20_000, {}))
    assert [key for key in [*"abcdef", "huge"] if kept.get(key)] == [*"adef"]


def test_a_lane_bounds_its_queue_and_ends_a_call_that_takes_too_long(tmp_path, monkeypatch):
    monkeypatch.setattr(lanes, "MOST_WAITING", 2)

    async def no():
        return False

    async def ask():
        lane, endless = lanes.Lane(tmp_path, 1, seconds=0.1), partial(time.sleep, 1000)
        calls = lane.run(endless, wanted=no), lane.run(endless), lane.run(endless)
        outcomes = await asyncio.gather(*calls, return_exceptions=True)
        await lane.stop()
        return outcomes

    unwanted, *refused = asyncio.run(ask())
    assert isinstance(unwanted, lanes.StoppedError)
    assert [isinstance(each, RefusalError) and each.status for each in refused] == [503, 429]
