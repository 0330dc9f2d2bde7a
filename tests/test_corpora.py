"""The main job on real corpora, against values that were computed independently."""

import pytest

from tests.kit import printed
from vaxgraph.nlp.stance.guesses import unlabelled
from vaxgraph.nlp.stance.shipped import ShippedModel


@pytest.mark.parametrize(
    ("corpus", "options", "tweets", "authors", "highest"),
    [
        (
            "en-governors-twint",
            [],
            14_675,
            53,
            # cdcgov's 21st partner, govhawaii, only retweeted it, in a row that TWINT did not flag.
            {"cdcgov": 20, "govparsonmo": 21, "louisianagov": 16, "govpritzker": 15},
        ),
        (
            "en-congress-timelines",
            ["--handle-from-filename"],
            529_844,
            244,
            {"repfrenchhill": 92, "leaderhoyer": 89, "realdonaldtrump": 88, "joebiden": 71},
        ),
    ],
)
def test_counts_and_degrees(
    shared_data, tmp_path, monkeypatch, corpus, options, tweets, authors, highest
):
    if tweets > 100_000:
        # No value here rests on stance, which would take most of the time.
        monkeypatch.setattr(ShippedModel, "predict", lambda _, texts: unlabelled(len(texts)))
    files, study = (shared_data / "corpora" / corpus).glob("*.gz"), ("--study", tmp_path)
    table = printed("run", *files, *options, "--all-relevant", "--split", "2020-12-14", *study)
    assert all(row["before"] > 0 and row["after"] > 0 for row in table[:4])
    [status] = printed("status", *study)
    assert (status["tweets"], status["authors"]) == (tweets, authors)
    top = printed("influencers", "--month", "2020-12", "--top", 4, *study)
    assert {row["handle"]: row["degree"] for row in top} == highest
    if "cdcgov" in highest:
        top = printed(
            "influencers", "--month", "2020-12", "--ties", "mention,reply,retweet", *study
        )
        assert {row["handle"]: row["degree"] for row in top}["cdcgov"] == 21
