from datetime import date

import pytest

from tests.kit import degrees, load, records, study_of, tweet, write_csv
from vaxgraph import Study
from vaxgraph.core.errors import InputError, NoDataError


def test_the_class_rule_at_its_edges(tmp_path):
    cases = {
        "aaap": "anti",
        "aaapp": "mixed",  # exactly 60% is no majority
        "nnnpp": "pro",
        "nnnaa": "anti",
        "nnnnpa": "neutral",
        "anp": "mixed",
    }
    names = {"a": "anti", "n": "neutral", "p": "pro"}
    rows = [tweet(user, stance=names[letter]) for user in cases for letter in user]
    rows += [
        tweet("turk", "vaccine aşı oldum", lang="tr"),
        tweet("anp", "RT @x: vax", stance="pro"),
    ]
    study = study_of(tmp_path, rows)
    found = {row["handle"]: row["class"] for row in records(study.classes(users=True))}
    assert found == cases | {"turk": "unclassified"}

    settings = study.path / "study.toml"
    settings.write_text(settings.read_text().replace("class_majority = 60", "class_majority = 50"))
    assert study.classes(users=True).set_index("handle").loc["aaapp", "class"] == "anti"


def test_a_month_without_data_is_not_a_month_of_zeros(tmp_path):
    rows = [tweet("a", "vaccine @b", "2021-01-17"), tweet("a", "vaccine @b", "2021-03-01")]
    study = study_of(tmp_path, [*rows, tweet("a", "lunch", "2021-04-02")])
    for table, column in ((study.stance(), "tweets"), (study.classes(), "users")):
        found = [(row[column], row["note"]) for row in records(table)]
        assert found == [(1, None), (None, "no data"), (1, None), (0, None)]
    february = study.influencers(month="2021-02")
    assert february.empty
    assert "No data for 2021-02" in february.attrs["notes"][0]
    assert "No ties" in study.influencers(month="2021-04").attrs["notes"][0]
    assert records(study.status())[0]["months_without_data"] == 1


def test_months_break_at_midnight_in_the_study_zone_and_calendar(tmp_path):
    rows = [tweet("a", when="2021-03-20 20:29:59"), tweet("b", when="2021-03-20 20:30:00")]
    study = Study(tmp_path / "study")
    study.init(timezone="Asia/Tehran", calendar="solar-hijri")
    load(study, rows)
    found = [(row["month"], row["handle"]) for row in records(study.classes(users=True))]
    assert found == [("1399-12", "a"), ("1400-01", "b")]
    assert study.stance(since="1400-01-01")["start"].tolist() == [date(2021, 3, 21)]


def test_two_periods_hold_each_tweet_once(tmp_path):
    times = ["2021-01-31 23:59:59", "2021-02-01 00:00:00", "2021-02-03 00:00:00"]
    study = study_of(tmp_path, [tweet("a", "vaccine @b", when) for when in times])
    row = records(study.compare("2021-02-01"))[0]
    assert (row["before_interactions"], row["after_interactions"]) == (1, 2)
    assert (row["before_days"], row["after_days"], row["kind"]) == (1, 3, "description")


def test_weights_move_the_threshold_and_no_measure(tmp_path):
    def table(name, repeats):
        ties = ["a b", "c d", "b a", *["a c"] * repeats]
        rows = [
            tweet(tie[0], f"vaccine @{tie[2]}", day, stance="pro" if tie[0] in "ab" else "anti")
            for tie in [*ties, "d c"]
            for day in ("2021-01-05", "2021-02-05")
        ]
        return study_of(tmp_path / name, rows).compare("2021-02-01")

    light, heavy = table("light", 1), table("heavy", 50)
    assert light["before"].tolist() == heavy["before"].tolist()
    assert heavy["before_interactions"][0] - light["before_interactions"][0] == 49
    assert any("Weights count" in note for note in heavy.attrs["notes"])


def test_homophily_by_kind_of_tie(tmp_path):
    rows = [tweet(user, stance="pro" if user in "ab" else "anti") for user in "abcd"]
    rows += [tweet("a", "RT @b: vaccine"), tweet("c", "RT @d: vaccine")]
    rows += [
        tweet("a", "@c vaccine", stance="pro", in_reply_to_screen_name="c"),
        tweet("d", "@b vaccine", stance="anti", in_reply_to_screen_name="b"),
    ]
    study = study_of(tmp_path, [*rows, tweet("a", when="2021-04-01")])
    for kind, expected in (("retweet", 1), ("reply", -1)):
        homophily = records(study.compare("2021-04-01", ties=kind))[-1]
        assert (homophily["before"], homophily["after"]) == (expected, None)
        assert "after: no ties" in homophily["note"]


def test_a_cut_inside_a_tie_is_reported(tmp_path):
    study = study_of(tmp_path, [tweet("a", "vaccine @c @b @d"), tweet("a", "vaccine @d")])
    assert study.influencers(top=3)["handle"].tolist() == ["a", "d", "b"]
    assert "equal degree" in study.influencers(top=3).attrs["notes"][0]
    assert not any("equal degree" in note for note in study.influencers(top=1).attrs["notes"])


def test_a_slice_by_stance_does_not_change_a_class(tmp_path):
    rows = [tweet("a", "vaccine @b", stance="anti"), *(tweet("a", stance="pro") for _ in range(4))]
    listed = study_of(tmp_path, rows).influencers(stance="anti").set_index("handle")
    assert listed.loc["a", "class"] == "pro"


def test_cleaning_is_a_filter_that_is_off_by_default(tmp_path):
    rows = [tweet("a", "same vaccine words @x"), tweet("b", "same vaccine words @x", "2021-03-11")]
    study = study_of(tmp_path, [*rows, tweet("c", "@x vaccine")])
    assert set(degrees(study)) == {"@a", "@b", "@c", "@x"}
    assert set(degrees(study, drop_repeated=True)) == {"@a", "@c", "@x"}
    assert set(degrees(study, drop_one_word=True)) == {"@a", "@b", "@x"}


def test_own_labels_win_and_the_source_is_stated(tmp_path):
    glad = "So happy I got my vaccine today, please get vaccinated everyone!"
    series = study_of(tmp_path, [tweet("a", glad, stance="anti"), tweet("b", glad)]).stance()
    assert (series["anti"][0], series["pro"][0]) == (1, 1)
    notes = " ".join(series.attrs["notes"])
    assert "macro-F1" in notes
    assert "1 tweets carry your own" in notes


def test_stance_by_an_attribute_joined_by_handle_or_id(tmp_path):
    rows = [tweet("Ann", stance="pro", user_id="11"), tweet("bo", stance="anti", user_id="22")]
    study = study_of(tmp_path, [*rows, tweet("cy", stance="pro", user_id="33")])
    study.ingest(write_csv(tmp_path / "one.csv", [{"handle": "@ANN", "Party": "Green"}]))
    study.ingest(write_csv(tmp_path / "two.csv", [{"user_id": "22", "Party": "Blue"}]))
    found = [(r["group"], r["pro"], r["anti"]) for r in records(study.stance(attribute="Party"))]
    assert found == [("Blue", 0, 1), ("Green", 1, 0), (None, 1, 0)]


def test_relevant_share_and_keyword_matches(tmp_path):
    texts = {
        "2021-01-01": ["covid vaccine", "covid", "tea", "tea"],
        "2021-01-02": ["Pfizer vaccine"],
    }
    study = study_of(tmp_path, [tweet("a", text, day) for day in texts for text in texts[day]])
    assert study.keywords("share")["share"].tolist() == [0.25, 1.0]
    assert study.keywords("share", in_context=True)["share"][0] == 0.5
    assert study.keywords("share", split="2021-01-02")["median"].tolist() == [0.25, 1.0]
    assert sorted(count for count in study.keywords()["tweets"] if count) == [1, 2]
    assert study.stance(brand="pfizer")["tweets"].tolist() == [1]


def test_without_authors_texts_are_analysed_and_networks_say_why_not(tmp_path):
    rows = [tweet("", "vaccine @b", day) for day in ("2021-01-05", "2021-02-05")]
    path = write_csv(tmp_path / "t.csv", [{k: v for k, v in r.items() if v} for r in rows])
    study = Study(tmp_path / "study")
    assert records(study.run(path, split="2021-02-01"))[0]["no_author_share"] == 1
    assert study.stance()["tweets"].tolist() == [1, 1]
    for analysis in (study.influencers, study.classes, lambda: study.compare("2021-02-01")):
        with pytest.raises(NoDataError, match="--column author"):
            analysis()


def test_a_study_with_nothing_relevant_gives_empty_results(tmp_path):
    study = study_of(
        tmp_path, [tweet("a", "tea @b", "2021-01-05"), tweet("b", "tea", "2021-02-05")]
    )
    assert study.influencers().empty
    assert study.report("2021-02-01")["before"].isna().all()
    assert study.emotion()["happiness"].isna().all()
    assert study.themes()["share"].isna().all()
    assert study.themes("uncovered").empty
    assert study.keywords("missing").empty


@pytest.mark.parametrize(
    "options",
    [{"theme": "nope"}, {"brand": "nope"}, {"lang": "nope"}, {"ties": "nope"}, {"nope": 1}],
)
def test_an_unknown_slice_is_refused_rather_than_empty(demo_study, options):
    with pytest.raises(InputError, match="nope"):
        demo_study.influencers(**options)
