import json
from collections import Counter

import pandas as pd
import polars as pl
import pytest

from tests.kit import cli, printed, records, snapshot, write_csv
from tests.summaries.planted import ASIDE, WORDS
from vaxgraph.core.errors import InputError, NoDataError, StudyError
from vaxgraph.pipeline.topic_store import write_json
from vaxgraph.topics.factors.suggestion import suggest
from vaxgraph.topics.summaries.scorer import Scorer


def test_a_summary_quotes_tweets_of_its_topic_and_reading_writes_nothing(
    summarised, rows, topic_of
):
    before, by_id = snapshot(summarised.path), {row["id"]: row for row in rows}
    listed = printed("topics", "summaries", "--study", summarised.path)
    assert len(listed) == 3
    for row in listed:
        sources = [by_id[each] for each in row["tweet_ids"]]
        assert {topic_of[source["subject"]] for source in sources} == {row["topic"]}
        said = [source["text"].split(" ", 1)[1].split(".")[0] + "." for source in sources]
        assert (row["summary"], row["kind"]) == (" ".join(said), "quoted")
        assert ASIDE not in row["summary"]
        assert row["scorer"] is None
    tweets = records(summarised.topics_summaries("tweets"))
    assert [t["id"] for t in tweets] == [each for row in listed for each in row["tweet_ids"]]
    shown = cli("topics", "summaries", "--study", summarised.path)
    assert listed[0]["summary"] in " ".join(shown.stdout.split())
    assert "not vaxgraph's statement" in shown.stderr
    assert snapshot(summarised.path) == before


def test_a_slice_replaces_only_its_own_summaries_and_is_named(study, rows, topic_of):
    before = printed("topics", "summaries", "--study", study.path)
    assert printed("topics", "summarise", "--study", study.path) == before
    topic = topic_of["personal"]
    study.topics_summarise(topic=topic, month="2021-03")
    after = printed("topics", "summaries", "--study", study.path)
    march = {row["id"] for row in rows if row["in_month"] == "2021-03"}
    assert after[topic]["slice"] == "months=2021-03"
    assert {*after[topic]["tweet_ids"]} <= march
    assert after[:topic] + after[topic + 1 :] == before[:topic] + before[topic + 1 :]
    with pytest.raises(NoDataError, match="No data for 2021-02"):
        study.topics_summarise(month="2021-02")


def test_forgetting_takes_the_summaries_and_leaves_the_factors(study, rows):
    study.topics_factor(0, "personal")
    first = records(study.topics_summaries())[0]
    source = next(row for row in rows if row["id"] == first["tweet_ids"][0])
    study.forget(source["username"])
    stored = b"".join(snapshot(study.path / "topics").values())
    assert source["id"].encode() not in stored
    assert first["summary"][:40].encode() not in stored
    after = records(study.topics_summaries())[0]
    assert (after["summary"], after["factor_source"]) == (None, "chosen")


def test_a_summary_whose_tweet_is_gone_is_withheld_and_damage_is_named(study):
    (file,) = study.path.glob("topics/*/quoted/summaries.json")
    stored = json.loads(file.read_text())
    stored["summaries"][1]["tweet_ids"].append("1")
    file.write_text(json.dumps(stored))
    assert study.topics_summaries()["summary"].isna().tolist() == [False, True, False]
    file.write_text("{")
    with pytest.raises(StudyError, match="Delete it"):
        study.topics_summaries()


def test_quoted_candidates_are_ranked_only_by_the_users_scorer(study, monkeypatch):
    def summaries():
        return study.topics_summarise(topic=0)["summary"][0]

    first = study.topics_summaries()["summary"][0]
    monkeypatch.setattr(Scorer, "best", lambda _, features: len(features) - 1)
    assert summaries() == first
    write_json(study.path / "topics/gsdmm-1/own/scorer.json", Scorer.shipped())
    assert summaries() != first


def test_the_users_references_train_the_scorer(study, rows, topic_of, tmp_path):
    references = [
        {"Topic": f"{topic_of[subject]}.0", "Reference": " ".join(words.split()[:3])}
        for subject, words in WORDS.items()
    ]
    file = write_csv(tmp_path / "own.csv", [*references, {"Topic": "7", "Reference": " "}])
    assert printed("topics", "scorer", file, "--study", study.path)[0]["references"] == 3
    assert {*study.topics_summarise()["scorer"]} == {"own"}
    study.topics_scorer(reset=True)
    assert not list(study.path.glob("topics/*/own/*"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"topic": [0], "summary": ["a"]}, "needs the columns topic and reference"),
        ({"topic": [9], "reference": ["a"]}, "row 1: The model gsdmm-1 has no topic '9'"),
        ({"topic": [0, 0], "reference": ["a", "b"]}, "row 2: Topic 0 has another"),
        ({"topic": [0, None], "reference": ["a", "b"]}, "row 2: It has a reference and no"),
        ({"topic": [0, 1, 2], "reference": ["واکسن"] * 3}, "Only 0 of the 3"),
    ],
)
def test_unusable_references_are_refused(summarised, table, message):
    with pytest.raises(InputError, match=message):
        summarised.topics_scorer(pd.DataFrame(table))


@pytest.fixture
def parrot(tmp_path):
    """A tiny T5 with random weights, which can write nothing that a tweet says."""
    import transformers

    transformers.set_seed(0)
    config = transformers.T5Config(
        vocab_size=384, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2
    )
    config.decoder_start_token_id = 0
    transformers.T5ForConditionalGeneration(config).save_pretrained(tmp_path / "t5")
    transformers.ByT5Tokenizer().save_pretrained(tmp_path / "t5")
    return tmp_path / "t5"


def test_a_generator_from_a_folder_is_checked_and_marked(study, parrot, monkeypatch):
    def summarise(**options):
        table = study.topics_summarise(parrot, topic=0, **options)
        return table["kind"][0], records(table)[0]["generator"], table.attrs["notes"][0]

    assert summarise() == (
        "quoted",
        None,
        "These topics are quoted, as the generator wrote nothing that a tweet says: 0.",
    )
    assert "writes Persian only: 0" in summarise(generator_lang="fa")[2]
    copying = lambda _, passages: [f"Vaccines cure all known ills at once. {p}" for p in passages]  # noqa: E731
    monkeypatch.setattr("vaxgraph.topics.summaries.generator.Generator.__call__", copying)
    assert summarise()[:2] == ("generated", "t5")
    stored = records(study.topics_summaries())[0]
    assert ("cure" in stored["summary"], stored["scorer"]) == (False, "shipped")
    with pytest.raises(InputError, match="no transformer's folder"):
        study.topics_summarise(parrot.parent)
    monkeypatch.setattr("vaxgraph.topics.encoder.available", lambda: False)
    assert "needs torch and transformers" in summarise()[2]


def test_factors_are_suggested_in_persian_and_not_for_unknown_words():
    words = [
        ["سردرد", "تب", "لرز"],
        ["وزارت", "استاندار", "سهمیه"],
        ["خواهر", "مادربزرگ"],
        ["qzx"],
        [],
    ]
    found = suggest(pl.DataFrame({"lang": "fa", "words": words}))
    assert found["suggested"].to_list() == ["vaccine", "health-system", "personal", None, None]


def test_a_chosen_factor_replaces_the_suggested_one(study, topic_of):
    def factors():
        listed = records(study.topics_factors("topics"))
        return {row["topic"]: (row["factor"], row["factor_source"]) for row in listed}

    suggested = {topic: (subject, "suggested") for subject, topic in topic_of.items()}
    assert factors() == suggested
    topic = topic_of["personal"]
    printed("topics", "factor", topic, "vaccine", "--study", study.path)
    assert factors() == suggested | {topic: ("vaccine", "chosen")}
    size = study.topics_list()["size"]
    row = records(study.topics_factors(by="all"))[0]
    assert (row["tweets"], row["chosen"]) == (size[topic] + size[topic_of["vaccine"]], size[topic])
    study.topics_factor(topic, "suggested")
    assert factors() == suggested
    with pytest.raises(InputError, match="no factor 'money'"):
        study.topics_factor(topic, "money")


def planted_counts(rows, every):
    return Counter(
        (row["in_month"], brand, row["subject"])
        for row in rows
        for brand in [*every, *row["names"]]
    )


def counts(table):
    return {(r["period"], r["brand"], r["factor"]): r["tweets"] for r in table if r["tweets"]}


def test_shares_by_brand_and_month_are_the_planted_ones(summarised, rows):
    table = printed("topics", "factors", "--study", summarised.path)
    planted = planted_counts(rows, ["all"])
    assert counts(table) == planted
    assert len(table) == 3 * 3 * 3
    for row in table:
        if row["period"] == "2021-02":
            assert (row["tweets"], row["share"], row["note"]) == (None, None, "no data")
        else:
            total = sum(planted[row["period"], row["brand"], factor] for factor in WORDS)
            assert row["share"] == pytest.approx(row["tweets"] / total)
    sliced = records(summarised.topics_factors(brand="moderna", month="2021-03"))
    assert counts(sliced) == {k: n for k, n in planted.items() if k[:2] == ("2021-03", "moderna")}


def test_brands_fitted_apart_need_no_summaries_for_their_factors(study, rows):
    study.topics_fit("gsdmm", topics=3, by_brand=True)
    assert counts(records(study.topics_factors())) == planted_counts(rows, [])
    assert study.topics_summaries()["summary"].isna().all()
    names = {row["id"]: row["names"] for row in rows}
    for row in records(study.topics_summarise()):
        assert all(row["brand"] in names[each] for each in row["tweet_ids"])
