"""Fitting, keeping and choosing models."""

import shutil
from collections import Counter

import polars as pl
import pytest

from tests.kit import load, printed, records, tweet
from tests.topic_study.planted import ON_VACCINES, subjects
from vaxgraph.core.errors import InputError, NoDataError, StudyError
from vaxgraph.pipeline import topic_fitting
from vaxgraph.topics import TopicModel


def graphs(study):
    return sorted((study.path / "cache").glob("graph-*"))


def test_fitting_changes_no_other_result(unfitted, fitted):
    for analysis in ("status", "keywords", "stance", "influencers"):
        before, after = (getattr(study, analysis)() for study in (unfitted, fitted))
        assert (records(after), after.attrs) == (records(before), before.attrs)


def test_models_stand_side_by_side_with_their_names(study, rows):
    built = graphs(study)
    study.topics_rename(0, " Sore   arms ")
    assert study.topics_list()["name"][0] == "Sore arms"
    assert records(study.stance(topic="sore arms")) == records(study.stance(topic=0))
    assert graphs(study) == built

    first = printed("topics", "fit", "--method", "gsdmm", "--topics", 3, "--study", study.path)
    assert first == printed("topics", "list", "--study", study.path)
    topic_of = subjects(study.topics_list())
    assert {row["topic"]: row["size"] for row in first} == Counter(
        topic_of[row["subject"]] for row in rows if row["keyword"] and row["original"]
    )
    with pytest.raises(InputError, match="knows no other subject"):
        study.topics_adopt(0)
    with pytest.raises(InputError, match="Only relevant tweets have a topic"):
        study.keywords(view="share", topic=0)

    compared = study.topics_compare()
    assert compared["method"].tolist() == ["lda", "gsdmm"]
    assert compared["texts"].nunique() == 1
    assert study.topics_compare("candidates")["topics"].tolist() == [5, 3]

    with pytest.raises(InputError, match="another topic model named wide"):
        study.topics_fit(topics=4, name="wide")
    with pytest.raises(InputError, match=r"\(names\) would be lost"):
        study.topics_remove("wide")
    again = study.topics_fit(topics=5, all_tweets=True)
    assert (again["model"][0], again["name"][0]) == ("wide", "Sore arms")
    assert study.topics_models()["current"].tolist() == [True, False]
    assert study.topics_remove("wide", force=True)["current"].tolist() == [True]


def test_later_tweets_are_assigned_and_no_text_twice(study, topic_of, monkeypatch):
    before, seen, assign = study.topics_list()["size"], [], TopicModel.assign
    monkeypatch.setattr(
        TopicModel, "assign", lambda model, texts: seen.append(len(texts)) or assign(model, texts)
    )
    later = [
        tweet("new", "garlic soup with bread", "2021-04-02"),
        tweet("new", "zebra xylophone", "2021-04-02"),
        tweet("new", "le vaccin est arrivé", "2021-04-02", lang="fr"),
    ]
    load(study, later)
    after = study.topics_list()
    assert (after["size"] - before).tolist() == [n == topic_of["cooking"] for n in range(5)]
    assert after["unassigned_share"][0] == pytest.approx(2 / (before.sum() + 3))
    assert seen == [3]


def test_each_brand_is_fitted_apart(study, rows):
    listed = study.topics_fit(topics=3, by_brand=True)
    assert "covaxin (" in " ".join(listed.attrs["notes"])
    assert listed["topic"].tolist() == list(range(6))
    for brand in ("moderna", "pfizer"):
        own = study.topics_list(brand=brand)
        topic_of = subjects(own)
        assert sorted(topic_of) == sorted(ON_VACCINES)
        named = [row for row in rows if brand in row["text"] and row["original"]]
        true = Counter(topic_of[row["subject"]] for row in named)
        assert dict(zip(own["topic"], own["size"], strict=True)) == true
        assert own["share"].sum() == pytest.approx(1)
        # A tweet that names both brands is in a topic of each.
        assert study.stance(by="all", topic=topic_of["arm"])["tweets"][0] == true[topic_of["arm"]]
    assert len(study.topics_show(top=1)) == 6
    with pytest.raises(InputError, match="no topics for covaxin"):
        study.topics_list(brand="covaxin")


def test_a_model_covers_its_own_slice_only(study, rows):
    listed = study.topics_fit(topics=3, month="2021-02", stance="anti")
    assert listed["size"].sum() == sum(
        row["keyword"] and row["original"] and row["stance"] == "anti"
        for row in rows
        if row["created_at"].startswith("2021-02")
    )
    # Other months would read as ones in which nobody raised the topic.
    series = study.stance(topic=0)
    assert series["period"].tolist() == ["2021-02"]
    with pytest.raises(InputError, match="covers only"):
        study.stance(topic=0, since="2021-03-01")


def test_a_topic_can_be_divided(study, topic_of):
    size = study.topics_list()["size"][topic_of["football"]]
    listed = study.topics_fit(topics=2, all_tweets=True, topic=topic_of["football"])
    assert listed["size"].sum() + round(listed["unassigned_share"][0] * size) == size
    with pytest.raises(InputError, match="divides a topic of wide"):
        study.topics_remove("wide")


def test_a_fit_that_breaks_off_leaves_nothing(study, monkeypatch):
    def fail(*_):
        raise OSError("disk full")

    monkeypatch.setattr(topic_fitting, "write_json", fail)
    with pytest.raises(OSError, match="disk full"):
        study.topics_fit(topics=3)
    assert sorted(path.name for path in (study.path / "topics").iterdir()) == [
        "current.txt",
        "wide",
    ]


def test_a_damaged_or_newer_model_says_what_to_do(study):
    manifest = study.path / "topics" / "wide" / "model.json"
    manifest.write_text('{"version": 99}')
    with pytest.raises(StudyError, match="Upgrade"):
        study.stance()
    shutil.rmtree(manifest.parent)
    with pytest.raises(StudyError, match="topics remove wide"):
        study.stance()
    study.topics_remove("wide")
    with pytest.raises(NoDataError, match="no topic model yet"):
        study.topics_list()


def test_forgetting_leaves_no_id_or_text(study, rows, tmp_path):
    theirs = [row for row in rows if row["username"] == "user3"]
    study.topics_rename(0, "kept")
    study.topics_sheet(tmp_path / "sheet.csv", task="topic", size=600)
    quoted = study.path / "topics" / "wide" / "quoted"
    quoted.mkdir()
    (quoted / "summaries.json").write_text(f"{theirs[0]['id']} {theirs[0]['text']}")
    assert "Deleted the topic summaries of wide" in " ".join(study.forget("user3").attrs["notes"])
    assert not quoted.exists()
    listed = study.topics_list(retweets=True)
    assert listed["name"][0] == "kept"
    retweets = sum(row["text"].startswith("RT @user3:") for row in rows if row not in theirs)
    assert listed["size"].sum() == len(rows) - len(theirs) - retweets
    for path in filter(lambda path: path.is_file(), (study.path / "topics").rglob("*")):
        held = (
            pl.read_parquet(path).write_json()
            if path.suffix == ".parquet"
            else str(path.read_bytes())
        )
        assert not any(row["id"] in held or row["text"] in held for row in theirs), path
