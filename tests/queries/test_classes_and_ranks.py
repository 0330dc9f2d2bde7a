"""The views of classes and influencers and the tweets behind them, against the planted truth."""

import itertools
import json
import math
import statistics
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest

from tests import reference
from tests.kit import cli, printed, records, study_of, tweet
from vaxgraph.core.errors import InputError
from vaxgraph.core.vocabulary import CLASSES, STANCES
from vaxgraph.nlp.stance import DEFAULT_MODEL
from vaxgraph.queries.class_noise import class_chances

MONTH = "2021-03"


@pytest.fixture(scope="module")
def posts(demo):
    return reference.relevant_posts(demo)


@pytest.fixture(scope="module")
def months(posts):
    return reference.by_month(posts)


def test_classes_and_tweets_per_user_over_the_whole_period(demo_study, posts):
    classes, tweets = reference.classes(posts), defaultdict(list)
    users = records(demo_study.classes(by="all", users=True))
    assert {row["user_id"]: row["class"] for row in users} == classes
    for user, count in Counter(p["user_id"] for p in posts if not p["is_retweet"]).items():
        tweets[classes[user]].append(count)
    rows = [row for row in records(demo_study.classes(by="all", view="tweets")) if row["users"]]
    assert {
        r["class"]: (r["users"], r["tweets_per_user"], r["median"], r["most"]) for r in rows
    } == {
        name: (len(own), sum(own) / len(own), statistics.median(own), max(own))
        for name, own in tweets.items()
    }


def test_moves_between_classes(demo_study, months):
    classes, moves = {month: reference.classes(own) for month, own in months.items()}, Counter()
    for (_, was), (month, became) in itertools.pairwise(classes.items()):
        moves.update((month, was.get(u, "absent"), became.get(u, "absent")) for u in was | became)
    rows = records(demo_study.classes(view="moves"))
    assert {(row["month"], row["was"], row["became"]): row["users"] for row in rows} == moves
    for row in rows:
        origin = sum(n for key, n in moves.items() if key[:2] == (row["month"], row["was"]))
        assert row["share"] == row["users"] / origin


@pytest.fixture(scope="module")
def guessed(tmp_path_factory):
    """January and March only, labelled by the model."""
    rows = [tweet("ann", "vaccine @bob", day) for day in ("2021-01-05", "2021-03-05")]
    return study_of(tmp_path_factory.mktemp("guessed"), rows)


def test_a_month_without_data_is_not_users_leaving(guessed):
    rows = records(guessed.classes(view="moves"))
    assert [(row["month"], row["users"], row["note"]) for row in rows] == [
        ("2021-02", None, "no data"),
        ("2021-03", None, "no data"),
    ]


@pytest.mark.parametrize("odds", [(0.65, 0.175, 0.175), (0.1, 0.6, 0.3), (0, 1, 0), (0, 0, 1)])
def test_class_chances_equal_a_count_of_every_outcome(odds):
    for tweets in range(1, 8):
        chances = Counter()
        for labels in itertools.product(range(3), repeat=tweets):
            name = reference.user_class(STANCES[label] for label in labels)
            chances[name] += math.prod(odds[label] for label in labels)
        [found] = class_chances(np.array([tweets]), np.array([odds], float), 60)
        assert found == pytest.approx([chances[name] for name in CLASSES[:4]], abs=1e-12)


def test_steady_users_with_noisy_labels_give_what_noise_alone_would(tmp_path):
    chance = np.random.default_rng(0)
    truth = chance.choice(3, (500, 1), p=[0.6, 0.1, 0.3])
    labels = (truth + chance.choice(3, (500, 10), p=[0.65, 0.175, 0.175])) % 3
    rows = [tweet(f"u{u}", stance=STANCES[s]) for u, own in enumerate(labels) for s in own]
    study = study_of(tmp_path, rows)
    table = study.classes(view="activity", wrong=0.35).set_index("class")
    assert (set(table["tweets"]), table["users"].sum()) == ({"10 to 19"}, 500)
    assert table["noise_share"].tolist() == pytest.approx(table["share"].tolist(), abs=0.04)
    assert round(table["if_anti"]["mixed"], 2) == 0.46
    unknown = study.classes(view="activity")
    assert unknown["noise_share"].isna().all()
    assert "--wrong" in " ".join(unknown.attrs["notes"])


def test_noise_comes_from_the_models_held_out_errors(guessed):
    card = json.loads((DEFAULT_MODEL / "card.json").read_text("utf-8"))
    name, test = next(iter(card["languages"]["en"]["tests"].items()))
    table = guessed.classes(view="activity").set_index("class")
    for true, given in test["true_by_given"].items():
        shares = [given[label] / sum(given.values()) for label in STANCES]
        assert table[f"if_{true}"].tolist() == pytest.approx([*shares, 0], abs=1e-6)
    assert name in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    "options",
    [
        {"view": "moves", "by": "all"},
        {"view": "tweets", "users": True},
        {"view": "activity", "wrong": 35},
        {"wrong": 0.3},
        {"by": "day"},
    ],
    ids=str,
)
def test_options_that_make_no_sense_are_refused(guessed, options):
    with pytest.raises(InputError):
        guessed.classes(**options)


@pytest.mark.parametrize("measure", ["in_degree", "out_degree", "interactions"])
def test_other_rankings_equal_networkx(demo_study, months, measure):
    every = list(reference.influencers(months[MONTH], 10**6))
    top = sorted(every, key=lambda row: -row[measure])[:15]
    found = records(demo_study.influencers(month=MONTH, top=15, rank_by=measure))
    assert [(r["user_id"], r[measure]) for r in found] == [(r["user_id"], r[measure]) for r in top]


def test_pagerank_equals_networkx(demo_study, months):
    rows = records(demo_study.influencers(rank_by="pagerank", top=10**6))
    for month, own in months.items():
        graph = nx.MultiDiGraph(list(reference.interactions(own)))
        found = {row["user_id"]: row["pagerank"] for row in rows if row["month"] == month}
        assert found == pytest.approx(nx.pagerank(graph, tol=1e-13, max_iter=1000), rel=1e-6)
        assert list(found.values()) == sorted(found.values(), reverse=True)


def test_nobody_is_ranked_by_a_measure_of_zero(guessed):
    assert set(guessed.influencers(rank_by="in_degree")["handle"]) == {"bob"}


def test_the_classes_of_the_influencers(demo_study, posts):
    rows = records(demo_study.influencers(view="classes"))
    assert {(r["month"], name): r[name] for r in rows for name in CLASSES if r[name]} == Counter(
        (row["month"], row["class"]) for row in reference.influencers(posts, 40)
    )


def test_one_command_reaches_the_tweets_behind_a_tie_or_a_class(demo_study, posts, months):
    def behind(*options):
        return sorted(row["id"] for row in printed("tweets", *options, "--study", demo_study.path))

    def ids(among, wanted):
        return sorted(post["id"] for post in among if wanted(post))

    [((source, target), weight)] = Counter(reference.interactions(posts)).most_common(1)
    tie = behind("--user", source, "--to", target)
    assert tie == ids(posts, lambda post: (source, target) in reference.interactions([post]))
    assert len(tie) == weight
    assert behind("--to", target, "--ties", "retweet") == ids(
        posts, lambda post: post["retweet_of_user_id"] == target != post["user_id"]
    )
    own = [post for post in months[MONTH] if not post["is_retweet"]]
    assert behind("--user", "@" + own[0]["handle"].upper(), "--month", MONTH) == ids(
        own, lambda post: post["user_id"] == own[0]["user_id"]
    )
    originals = [post for post in posts if not post["is_retweet"]]
    for among, options in ((own, ["--month", MONTH]), (originals, ["--by", "all"])):
        anti = {user for user, name in reference.classes(among).items() if name == "anti"}
        theirs = sorted(post["id"] for post in among if post["user_id"] in anti)
        assert behind("--class", "anti", *options) == theirs
    assert "no user nobody" in cli("tweets", "--to", "nobody", "--study", demo_study.path).stderr
