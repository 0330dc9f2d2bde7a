"""What the reading commands count, against the planted subjects."""

import subprocess
import sys
from collections import Counter

import pytest

from tests.kit import cli, printed, records, snapshot, study_of
from tests.topic_study.planted import WORDS
from vaxgraph.core.slice import Slice
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.queries.topics import assigned_tweets


@pytest.fixture(scope="module")
def originals(rows):
    return [row for row in rows if row["original"]]


def test_the_list_counts_the_planted_subjects(fitted, rows, originals, topic_of):
    def sizes(*options):
        listed = printed("topics", "list", "--study", fitted.path, *options)
        assert sum(row["share"] for row in listed) + listed[0]["unassigned_share"] == pytest.approx(
            1
        )
        return {row["topic"]: row["size"] for row in listed}

    assert sizes() == Counter(topic_of[row["subject"]] for row in originals)
    assert sizes("--retweets") == Counter(topic_of[row["subject"]] for row in rows)
    assert sizes("--month", "2021-02", "--stance", "pro") == Counter(
        topic_of[row["subject"]]
        for row in originals
        if row["created_at"].startswith("2021-02") and row["stance"] == "pro"
    )


def test_shares_by_month_and_by_stance(fitted, originals, topic_of):
    arm = [row for row in originals if row["subject"] == "arm"]
    for view, column, key in (
        ("time", "period", lambda row: row["created_at"][:7]),
        ("stance", "stance", lambda row: row["stance"]),
    ):
        own, every = Counter(map(key, arm)), Counter(map(key, originals))
        shown = records(fitted.topics_show(topic_of["arm"], view))
        assert {row[column]: row["share"] for row in shown} == pytest.approx(
            {value: own[value] / every[value] for value in every}
        )
    assert [row["stance_share"] for row in shown] == pytest.approx(
        [own[stance] / len(arm) for stance in ("anti", "neutral", "pro")]
    )


def test_typical_tweets_words_and_places(fitted, rows, topic_of):
    subject = {row["id"]: row["subject"] for row in rows}
    typical = records(fitted.topics_show(top=4))
    assert len({row["id"] for row in typical}) == 20
    assert all(topic_of[subject[row["id"]]] == row["topic"] for row in typical)
    words = fitted.topics_show(topic_of["cooking"], "words", top=8)
    assert words["rank"].tolist() == list(range(1, 9))
    assert set(words["word"]) <= set(WORDS["cooking"].split())
    assert len(fitted.topics_show(view="map")[["x", "y"]].drop_duplicates()) == 5


def test_the_tweets_for_a_summary(fitted, originals, topic_of):
    with Pipeline(fitted._folder).context() as (context, _):
        found = assigned_tweets(context, Slice(topic=topic_of["trial"]))
    assert found.columns == ["id", "text", "lang", "topic", "weight", "brands", "month"]
    assert set(found["id"]) == {row["id"] for row in originals if row["subject"] == "trial"}
    assert found["weight"].is_sorted(descending=True)


def test_a_slice_by_topic_equals_a_study_of_that_subject_alone(fitted, rows, topic_of, tmp_path):
    alone = study_of(tmp_path, [row for row in rows if row["subject"] == "queue"])
    for analysis, options in [
        ("keywords", {}),
        ("stance", {"retweets": True}),
        ("emotion", {}),
        ("themes", {}),
        ("concerns", {}),
        ("classes", {"users": True}),
        ("tweets", {}),
        ("coordination", {}),
    ]:
        sliced = getattr(fitted, analysis)(topic=topic_of["queue"], **options)
        assert records(sliced) == records(getattr(alone, analysis)(**options)), analysis
    # A user's class is that of all their tweets, whatever the slice.
    ranks = ["month", "rank", "user_id", "degree"]
    for ties in ("mention", "retweet"):
        sliced = fitted.influencers(topic=topic_of["queue"], ties=ties)
        assert records(sliced[ranks]) == records(alone.influencers(ties=ties)[ranks])
    assert "of the model wide" in " ".join(fitted.stance(topic=0).attrs["notes"])


def test_one_word_tweets_are_dropped_without_the_irrelevant_ones(fitted):
    assert fitted.topics_list(drop_one_word=True).equals(fitted.topics_list())
    shares = [fitted.keywords(view="share", drop_one_word=drop) for drop in (True, False)]
    assert records(shares[0]) == records(shares[1])


def test_reading_writes_only_to_the_cache(fitted):
    before = snapshot(fitted.path)
    for call in (
        fitted.topics_list,
        fitted.topics_show,
        fitted.topics_compare,
        fitted.topics_adopt,
    ):
        assert len(call())
    assert snapshot(fitted.path) == before


@pytest.mark.parametrize(
    ("which", "line", "message"),
    [
        ("unfitted", "topics list", "no topic model yet"),
        ("unfitted", "topics compare", "no topic model yet"),
        ("unfitted", "topics rename 0 x", "no topic model yet"),
        ("unfitted", "topics adopt 0", "no topic model yet"),
        ("unfitted", "topics use x", "no topic model yet"),
        ("unfitted", "stance --topic 0", "no topic model yet"),
        ("unfitted", "topics fit --month 2020-01", "No data for 2020-01"),
        ("unfitted", "topics fit --until 2021-01-03", "at least 30 tweets"),
        ("unfitted", "topics fit --by-brand --brand covaxin", "Every brand has too few"),
        ("unfitted", "topics fit --all-tweets --stance pro", "Only relevant tweets have"),
        ("unfitted", "topics fit --name ../out", "cannot be named"),
        ("fitted", "topics show 5", "a number from 0 to 4"),
        ("fitted", "influencers --topic weather", "no topic 'weather'"),
        ("fitted", "topics list --brand sinovac", "holds none of the tweets"),
        ("fitted", "topics rename 0 3", "cannot be named"),
        ("fitted", "topics remove other", "Choose from: wide"),
        ("fitted", "topics adopt 0 1 2 3 4", "would admit every tweet"),
        ("fitted", "topics adopt 0 --undo", "name none with it"),
    ],
)
def test_refusals_name_the_cause_and_store_nothing(request, which, line, message):
    study = request.getfixturevalue(which)
    before = snapshot(study.path)
    result = cli(*line.split(), "--study", study.path)
    assert (result.exit_code, message in result.stderr) == (1, True), result.output
    assert snapshot(study.path) == before


def test_a_study_without_topics_loads_none_of_their_code(unfitted):
    code = (
        "import sys; from vaxgraph.study.plain import PlainStudy; PlainStudy(sys.argv[1]).stance();"
        "print({'vaxgraph.topics.model', 'vaxgraph.queries.topics', 'scipy'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, unfitted.path], capture_output=True, text=True
    )
    assert run.stdout.strip() == "set()", run.stderr
    assert not list((unfitted.path / "cache").glob("topics-*"))
