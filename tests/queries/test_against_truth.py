"""Each analysis of the demo against a computation from its planted truth."""

from collections import Counter

import pytest

from tests import reference
from tests.kit import records
from vaxgraph.demo import SPLIT


@pytest.fixture(scope="module")
def posts(demo):
    return reference.relevant_posts(demo)


def test_status(demo, demo_study, posts):
    status = records(demo_study.status())[0]
    assert (status["tweets"], status["relevant"]) == (demo.posts.height, len(posts))
    assert status["authors"] == demo.posts["user_id"].n_unique()
    assert status["retweet_share"] == demo.posts["is_retweet"].mean()


@pytest.mark.parametrize("kinds", [("mention", "reply"), ("reply",), ("mention", "retweet")])
@pytest.mark.parametrize("top", [40, 600])
def test_influencers(demo_study, posts, kinds, top):
    found = records(demo_study.influencers(top=top, ties=kinds).drop(columns="handle"))
    assert found == list(reference.influencers(posts, top, kinds))


def test_classes(demo_study, posts):
    for row, own in zip(
        records(demo_study.classes()), reference.by_month(posts).values(), strict=True
    ):
        expected = Counter(reference.classes(own).values())
        assert {name: row[name] for name in expected} == expected
        assert row["users"] == expected.total()
        assert row["anti_share"] == expected["anti"] / expected.total()


def test_stance_shares(demo_study, posts):
    persian = [post for post in posts if post["lang"] == "fa" and not post["is_retweet"]]
    series = records(demo_study.stance(lang="fa", window=2))
    for row, own in zip(series, reference.by_month(persian).values(), strict=True):
        assert row["pro_share"] == sum(post["stance"] == "pro" for post in own) / len(own)
    pair = [row["pro_share"] for row in series[3:5]]
    assert series[4]["pro_share_average"] == pytest.approx(sum(pair) / 2)


def test_comparison(demo_study, posts):
    threshold, before, after = reference.comparison(posts, SPLIT)
    table = demo_study.compare(SPLIT).set_index("measure")
    assert set(table["threshold"]) == {threshold}
    assert table["before"].to_dict() == pytest.approx(before)
    assert table["after"].to_dict() == pytest.approx(after)
    assert after["homophily"] < before["homophily"]


def test_emotion_and_themes_equal_the_sums_of_classified_rows(demo, demo_study):
    own = demo.posts.filter(relevant=True, is_retweet=False)
    rows = demo_study.classify(own.select("text", "lang", "created_at"))
    means = rows.groupby(rows["created_at"].dt.strftime("%Y-%m"))[["happiness", "anger"]].mean()
    series = demo_study.emotion()
    assert series["happiness"].tolist() == pytest.approx(means["happiness"].tolist())
    assert series["anger"].tolist() == pytest.approx(means["anger"].tolist())

    has = rows[(own["stance"] == "anti").to_numpy()]["themes"]
    family, effects = (
        has.map(lambda found, name=name: name in found) for name in ("family", "side_effects")
    )
    shares = demo_study.themes(stance="anti").set_index("theme")
    assert shares.loc["family", "share"] == pytest.approx(family.mean())
    pairs = demo_study.themes("correlation", stance="anti").set_index(["theme", "other"])
    expected = family.astype(float).corr(effects.astype(float))
    assert pairs.loc[("side_effects", "family"), "correlation"] == pytest.approx(expected)
