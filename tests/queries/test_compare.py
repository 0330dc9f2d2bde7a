from collections import Counter

import networkx as nx
import polars as pl
import pytest

from tests.kit import cli, printed, records, study_of, tweet
from vaxgraph import Study
from vaxgraph.core.errors import InputError
from vaxgraph.core.vocabulary import COMPARE_VIEWS, MEASURES
from vaxgraph.demo import SPLIT, generate


@pytest.fixture(scope="module")
def planted():
    return generate(12_000, seed=1, relevant_share=1)


@pytest.fixture(scope="module")
def study(planted, tmp_path_factory):
    """Homophily by camp falls from 0.6 to 0.25 at the split."""
    path = tmp_path_factory.mktemp("planted") / "tweets.csv"
    planted.write(path, labelled=True)
    study = Study(path.with_name("study"))
    study.ingest(path, planted.users.select("handle", "camp", user_id="id"))
    return study


@pytest.fixture(scope="module")
def table(study):
    return study.compare(SPLIT).set_index("measure")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Three busy days before 4 March, and two quiet ones from it on."""
    ties = {"03-01": ["x y"] * 5, "03-02": ["a b", "b c", "c a"], "03-03": ["a d", "d e", "e f"]}
    ties |= {"03-04": ["a b", "a z"], "03-05": ["b a"]}
    rows = [
        tweet(tie[0], f"vaccine @{tie[2]}", f"2021-{day}", stance="pro" if tie[0] < "c" else "anti")
        for day, pairs in ties.items()
        for tie in pairs
    ]
    return study_of(tmp_path_factory.mktemp("small"), rows)


@pytest.mark.parametrize("attribute", [None, "camp"])
def test_the_planted_step_is_found_and_its_interval_holds_it(study, attribute):
    *others, row = records(study.compare(SPLIT, attribute=attribute))
    assert (row["verdict"], row["homophily_by"]) == ("changed", attribute or "class")
    assert row["low"] < -0.35 < row["high"] < 0
    assert (row["tested_before"], row["tested_after"]) == pytest.approx((0.6, 0.25), abs=0.05)
    assert f"fell by {-row['step']:.2f} at about {SPLIT}" in row["sentence"]
    assert ("label errors" in row["sentence"]) == (attribute is None)
    assert "changed" not in {other["verdict"] for other in others}


def test_blocks_count_what_was_planted(study, planted, table):
    blocks = study.compare(SPLIT, view="blocks").query("measure == 'homophily'")
    sent = pl.col("mentions").list.len() + pl.col("reply_to_user_id").is_not_null()
    day = pl.col("created_at").dt.date().cast(pl.String)
    for row in records(blocks):
        inside = planted.posts.filter(day >= row["first"], day <= row["last"])
        assert row["interactions"] == inside.select(sent.sum()).item()
    before, after = (blocks[blocks["side"] == side] for side in ("before", "after"))
    assert (after["first"].iloc[0], len(before), len(after)) == (SPLIT, 9, 8)
    assert before["value"].mean() == pytest.approx(table.loc["homophily", "tested_before"])
    assert table.loc["homophily", "picture"].index("│") == 9


def test_the_step_is_largest_at_the_planted_date(study, table):
    steps = study.compare(SPLIT, view="other-dates").query("measure == 'homophily'")
    largest = steps.loc[steps["step"].idxmin()]
    assert (largest["date"], largest["chosen"], len(steps)) == (SPLIT, True, 12)
    assert largest["step"] == pytest.approx(table.loc["homophily", "step"])


def test_several_dates_share_their_periods(study):
    dates = ["2021-06-01", SPLIT]
    table = study.compare(dates, attribute="camp").set_index(["split", "measure"])
    periods = study.compare(dates, view="periods", attribute="camp")
    assert periods["first"].tolist() == ["2020-06-01", SPLIT, "2021-06-01"]
    assert table.loc[SPLIT, "after"].tolist() == periods.loc[1, list(MEASURES)].tolist()
    assert table.loc[SPLIT, "after"].tolist() == table.loc["2021-06-01", "before"].tolist()
    assert table.loc[(SPLIT, "homophily"), ["block_days", "blocks_after"]].tolist() == [14, 8]
    assert table.loc[(SPLIT, "homophily"), "verdict"] == "changed"
    assert table.loc[("2021-06-01", "homophily"), "verdict"] == "no change detected"


def test_a_note_says_when_homophily_rests_on_fewer_blocks(study):
    table = study.compare(SPLIT, lang="en")
    first, *_, row = records(table)
    counts = row["blocks_before"], row["blocks_after"]
    assert counts != (first["blocks_before"], first["blocks_after"])
    assert "only {} blocks before and {} after".format(*counts) in " ".join(table.attrs["notes"])


def test_check_foretells_which_measures_get_a_verdict(study):
    seen = set()
    for part in ({}, {"lang": "fa", "ties": "reply"}, {"until": "2021-02-12"}, {"stance": "pro"}):
        ready = study.compare(SPLIT, check=True, **part)["ready"].tolist()
        assert ready == (study.compare(SPLIT, **part)["verdict"] != "too little data").tolist()
        seen |= set(ready)
    assert seen == {True, False}


def test_one_stance_gives_no_verdict_on_how_stances_mix(study):
    assert "one stance" in study.compare(SPLIT, stance="neutral")["sentence"].iloc[-1]


def test_robustness_equals_asking_each_way(study):
    table = study.compare(SPLIT, view="robustness", attribute="camp")
    rows = table[table["measure"] == "homophily"].set_index("variant")
    asked = records(study.compare(SPLIT, attribute="camp", ties="mention"))[-1]
    assert rows.loc["mention_ties", "step"] == asked["step"]
    assert rows.loc[["mention_ties", "all_ties", "paper_keywords"], "agrees"].tolist() == [True] * 3
    assert 0 < rows.loc["paper_keywords", "interactions"] < rows.loc["as_chosen", "interactions"]
    assert {"no_repeated_texts", "no_coordinated", "another_seed"} < set(rows.index)
    assert "quote_ties" in table.attrs["notes"][2]


def test_the_stability_of_the_top_equals_comparing_two_rankings(study):
    stable = study.compare(SPLIT, view="top", top=10).set_index("month")
    usual, replies = (
        set(study.influencers(top=10, **part).set_index(["month", "user_id"]).index)
        for part in ({}, {"ties": "reply"})
    )
    assert stable["reply_ties"].to_dict() == Counter(month for month, _ in usual & replies)
    assert stable["half_the_tweets"].between(3, 10).all()


def test_the_mixing_matrix_gives_the_printed_homophily(study, table):
    after = study.compare(SPLIT, view="mixing").query("period == 2")
    graph = nx.MultiDiGraph()
    for row in records(after):
        graph.add_edges_from([(row["source"], row["target"])] * row["ties"])
    nx.set_node_attributes(graph, {name: name for name in graph}, "class")
    expected = nx.attribute_assortativity_coefficient(graph, "class")
    assert table.loc["homophily", "after"] == pytest.approx(expected)


def test_without_a_verdict_equal_windows_are_described(small):
    row, *_, homophily = records(small.compare("2021-03-04"))
    assert (row["verdict"], row["step"], row["equal_after"]) == ("too little data", None, 1)
    assert "100 interactions by 30 authors" in row["sentence"]
    assert homophily["equal_before"] is None
    equal = records(small.compare("2021-03-04", view="equal"))[0]
    assert (equal["before_first"], equal["before_interactions"]) == ("2021-03-02", 3)
    assert equal["before"] == row["equal_before"]
    same = records(small.compare("2021-03-04", view="same-users"))[0]
    assert (same["before_users"], same["after_users"], same["after_interactions"]) == (2, 2, 1)


@pytest.mark.parametrize("view", COMPARE_VIEWS)
def test_each_view_prints_where_there_is_no_tie(small, view):
    arguments = ("compare", "--split", "2021-03-04", "--view", view, "--study", small.path)
    assert cli(*arguments, "--ties", "quote").exit_code == 0
    assert printed(*arguments) == records(small.compare("2021-03-04", view=view))


def test_the_terminal_and_the_report_show_each_verdict(study, table):
    shown = " ".join(cli("report", "--split", SPLIT, "--study", study.path).stdout.split())
    page = (study.path / "report.html").read_text("utf-8").replace("&#39;", "'")
    for row in records(table):
        assert row["sentence"] in shown
        assert row["sentence"] in page
    assert table.loc["homophily", "picture"] in shown
    assert page.count('class="chart" id="blocks-') == 4


def test_the_terminal_keeps_the_step_apart_from_the_description(study, table):
    shown = cli("compare", "--split", SPLIT, "--study", study.path).stdout
    sizes, measures, *_ = (
        [line.split() for line in part.splitlines()] for part in shown.split("\n\n")
    )
    assert measures[0] == ["measure", "before", "after", "verdict", "picture"]
    for side, row in zip(("before", "after"), sizes[1:], strict=True):
        for name, value in list(zip(sizes[0], row, strict=True))[1:7]:
            assert value == str(table.loc["density", f"{side}_{name}"])
    assert "before_first" not in shown


def test_the_terminal_says_once_what_is_lacking_and_lists_each_period_once(small):
    dates = ("--split", "2021-03-02", "--split", "2021-03-04")
    shown = cli("compare", *dates, "--ties", "quote", "--study", small.path).stdout
    firsts = [line.split()[1] for line in shown.split("\n\n")[0].splitlines()]
    assert firsts == ["first", "2021-03-01", "2021-03-02", "2021-03-04"]
    assert " ".join(shown.split()).count("No verdict") == 1


def test_a_short_collection_is_not_told_that_it_needs_a_year(small):
    assert "or 10 of one day" in small.compare("2021-03-04")["sentence"].iloc[0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"split": []}, "no date"),
        ({"split": ["2021-03-04", "2021-04-01"]}, "2021-04-01"),
        ({"block_days": 3}, "28, 14, 7, 1"),
        ({"attribute": "party"}, "party"),
        ({"seed": -1}, "seed"),
        ({"view": "blocks", "check": True}, "--view"),
    ],
)
def test_bad_input_names_its_cause(small, options, words):
    with pytest.raises(InputError, match=words):
        small.compare(**{"split": "2021-03-04", **options})
