"""How a study is cut into pieces, and which of them are worked on again, changes no result."""

import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.kit import load, records, study_of, tweet
from vaxgraph.nlp import annotators
from vaxgraph.pipeline import merge, pieces
from vaxgraph.pipeline.annotation import Annotator
from vaxgraph.pipeline.stages import Pipeline


def tables(study):
    state = Pipeline(study._folder).update()
    tweets, ties = state.tweets().collect(), state.table("ties").collect()
    ties = ties.with_columns(row=tweets["id"].gather(ties["row"]))
    users = state.table("users").collect()
    return tweets.sort("id"), ties.sort("row", "target"), users.sort("id")


def assert_same_from_scratch(study, found):
    shutil.rmtree(study.path / "cache")
    for one, other in zip(found, tables(study), strict=True):
        assert_frame_equal(one, other)


def test_many_rounds_give_what_one_does(demo_file, tmp_path, monkeypatch):
    rows = pl.read_csv(demo_file, infer_schema=False).head(1500)
    rows = rows.sample(fraction=1, shuffle=True, seed=2)
    original = tweet("ann", "the whole text on a vaccine", user_id="7")
    cut = {"retweeted_status_id": original["id"], "truncated": "true"}
    study = study_of(
        tmp_path,
        [original, tweet("cy", "vaccine @Late.Comer and @an…", in_reply_to_user_id="7")],
        [tweet("bob", "RT @ann: the whole te…", **cut), tweet("late.comer", user_id="8")],
        [tweet("dee", "vaccine, I agree", in_reply_to_status_id=original["id"])],
    )
    for start in range(0, 1500, 300):
        study.ingest(rows.slice(start, 400))
    with monkeypatch.context() as patch:
        patch.setattr(pieces, "ROUND", 2)
        patch.setattr(merge, "_BUCKET", 300)
        found = tables(study)
    tweets, ties, _ = found
    assert "RT @ann: the whole text on a vaccine" in tweets["text"]
    assert {("8", "mention"), ("7", "reply")} <= set(ties["target", "kind"].rows())
    assert tweets.height == 1505
    assert_same_from_scratch(study, found)


def test_a_load_works_on_the_pieces_that_it_changes(tmp_path, monkeypatch):
    twice = tweet("b", "vaccines are safe")
    study = study_of(tmp_path, [tweet("a", "vaccine @b"), tweet("a", "tea")], [twice, tweet("c")])
    study.influencers()
    seen, relevance = [], Annotator.relevance
    monkeypatch.setattr(
        Annotator,
        "relevance",
        lambda self, rows: seen.extend(rows["text"]) or relevance(self, rows),
    )
    load(study, [tweet("d", "vaccine @b", "2021-03-01"), twice | {"stance": "anti"}])
    found = tables(study)
    assert sorted(seen) == ["vaccine @b", "vaccine news", "vaccines are safe"]
    assert found[0].filter(text="vaccine @b").sort("created_at")["repeated_text"].to_list() == [
        False,
        True,
    ]
    assert_same_from_scratch(study, found)


@pytest.mark.parametrize("on_subject", [True, False])
def test_ranking_labelled_tweets_takes_no_model_and_no_graph(tmp_path, monkeypatch, on_subject):
    rows = [
        tweet("a", "vaccine @b @c", stance="pro"),
        tweet("b", "vaccine @a", stance="anti"),
        tweet("c", "tea with @b", stance="neutral"),
    ]
    study = study_of(tmp_path, rows, all_relevant=on_subject)
    with monkeypatch.context() as patch:
        patch.delattr(annotators, "Stance")
        quick = records(study.influencers())
    made = {path.name.partition("-")[0] for path in (study.path / "cache").iterdir()}
    assert made == {"corpus", "ranking"} | (set() if on_subject else {"keywords", "relevance"})
    assert {row["handle"]: (row["degree"], row["class"]) for row in quick} == {
        "a": (2, "pro"),
        "b": (1 + on_subject, "anti"),
        "c": (1 + on_subject, "neutral" if on_subject else "unclassified"),
    }
    assert quick == records(study.influencers(top=1000))
