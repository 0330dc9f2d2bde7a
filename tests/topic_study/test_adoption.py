"""Relevance by adopted topics."""

import pandas as pd
import pytest

from tests.kit import load, records, snapshot, study_of, tweet
from tests.topic_study.planted import ON_VACCINES
from vaxgraph.core.errors import InputError
from vaxgraph.pipeline.stages import Pipeline


def by_topic(study):
    tweets = Pipeline(study._folder).update().tweets()
    return tweets.filter(relevant_by="topic").collect()


def results(study):
    frames = study.stance(), study.emotion(second_pass=True), study.influencers(), study.status()
    return [(records(frame), frame.attrs) for frame in frames]


def test_the_vaccine_topics_are_suggested(fitted, rows, topic_of):
    table = fitted.topics_adopt().set_index("topic")
    assert set(table.index[table["suggested"]]) == {topic_of[name] for name in ON_VACCINES}
    arm = [row for row in rows if row["subject"] == "arm"]
    matched = [row["keyword"] for row in arm if row["original"]]
    assert table["keyword_share"][topic_of["arm"]] == pytest.approx(sum(matched) / len(matched))
    assert table["adds_alone"][topic_of["arm"]] == sum(not row["keyword"] for row in arm)


def test_adopting_adds_what_keywords_missed_until_it_is_undone(study, rows, topic_of):
    before, files, missing = results(study), snapshot(study.path), study.keywords(view="missing")
    missed = {r["id"]: r["text"] for r in rows if r["subject"] in ON_VACCINES and not r["keyword"]}
    adopted = study.topics_adopt(*(topic_of[name] for name in ON_VACCINES))
    assert adopted["added"][0] == len(missed)
    examples = [note[2:] for note in adopted.attrs["notes"] if note.startswith("- ")]
    assert len(examples) == 10
    assert set(examples) <= set(missed.values())
    added = by_topic(study)
    assert set(added["id"]) == set(missed)
    assert added["model_stance"].null_count() == 0

    on_subject = [row for row in rows if row["subject"] in ON_VACCINES]
    assert study.status()["relevant"][0] == len(on_subject)
    stance = study.stance(by="all", retweets=True)
    assert stance["tweets"][0] == len(on_subject)
    assert "adopted topics" in " ".join(stance.attrs["notes"])
    assert study.keywords(view="share", retweets=True)["relevant"].sum() == len(on_subject)
    assert records(study.keywords(view="missing")) == records(missing)
    texts = pd.DataFrame({"text": ["sore arm and fever", "garlic soup", "vaccine"], "lang": "en"})
    assert study.classify(texts)["relevant"].tolist() == [True, False, True]
    assert "no_adopted_topics" in study.compare(split="2021-02-15", view="top").columns
    with pytest.raises(InputError, match="--undo"):
        study.topics_remove("wide", force=True)

    study.topics_adopt(undo=True)
    assert results(study) == before
    assert snapshot(study.path) == files


def test_the_rule_outlasts_other_fits_and_holds_for_later_loads(study, topic_of):
    warned = study.topics_adopt(f"{topic_of['arm']},{topic_of['cooking']}").attrs["notes"]
    assert f"Few tweets of topic {topic_of['cooking']} match" in " ".join(warned)
    earlier = set(by_topic(study)["id"])
    study.topics_fit(topics=3)
    later = {
        "sore arm, fever and nausea": True,
        # Neither topic has half the weight, but together they do.
        "sore arm fever garlic onion soup goal striker referee": True,
        "sore arm goal striker referee stadium": False,
        "zebra xylophone": False,
    }
    new = [tweet("new", text, "2021-05-01") for text in later]
    load(study, new)
    assert set(by_topic(study)["id"]) - earlier == {row["id"] for row in new if later[row["text"]]}


def test_a_collection_on_the_subject_has_nothing_to_adopt(rows, tmp_path):
    study = study_of(tmp_path, [row for row in rows if row["keyword"]])
    study.topics_fit(topics=3, all_tweets=True)
    with pytest.raises(InputError, match="% were relevant already"):
        study.topics_adopt(0)
