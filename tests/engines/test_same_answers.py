"""Every analysis of the graph gives identical output on both engines. Add new ones to ANALYSES."""

import pytest

from tests.kit import records
from vaxgraph import Study
from vaxgraph.pipeline.neo4j_engine import Connection

NARROW = {"since": "2020-10-15", "until": "2021-03-05", "lang": "en", "drop_repeated": True}
ANALYSES = [
    ("keywords", {}),
    ("keywords", {"view": "share", "drop_coordinated": True}),
    ("stance", {}),
    ("stance", {"by": "day", "window": 7, "retweets": True, **NARROW}),
    ("stance", {"by": "ten-days", "brand": "pfizer"}),
    ("stance", {"attribute": "side"}),
    ("stance", {"by": "all"}),
    ("concerns", {}),
    ("concerns", {"by": "month", **NARROW}),
    ("emotion", {}),
    ("emotion", {"by": "day", "second_pass": True}),
    ("emotion_peaks", {"threshold": 1, "min_tweets": 1}),
    ("emotion_shift", {"split": "2020-12-14"}),
    ("emotion_correlation", {}),
    ("emotion", {"by": "day", "stance": "pro", "drop_one_word": True}),
    ("themes", {}),
    ("themes", {"by": "month", **NARROW}),
    ("themes", {"view": "coverage"}),
    ("themes", {"view": "correlation"}),
    ("themes", {"view": "uncovered"}),
    ("classes", {}),
    ("classes", {"users": True, "theme": "family"}),
    ("classes", {"view": "moves"}),
    ("classes", {"view": "tweets", "by": "all"}),
    ("tweets", {"user_class": "pro", "limit": 50}),
    ("communities", {"view": "users", "split": "2020-12-14"}),
    ("influencers", {"rank_by": "in_degree", "view": "classes"}),
    ("influencers", {"month": "2020-12", "top": 500}),
    ("influencers", {"top": 1000, **NARROW}),
    ("influencers", {"ties": "retweet,quote"}),
    ("influencers", {"ties": "reply,mention,quote", "stance": "pro"}),
    ("to_pandas", {"table": "users", "by": "month"}),
    ("to_pandas", {"table": "ties", "ties": "reply,quote,retweet"}),
    ("compare", {"split": "2020-12-14"}),
    ("compare", {"split": ["2020-12-14", "2021-02-09"], "attribute": "side"}),
    ("compare", {"split": "2021-02-09", "threshold": 2, "ties": "mention,retweet", **NARROW}),
]


@pytest.fixture(scope="module", params=["demo", "governors"])
def twins(request, tmp_path_factory):
    """The same files in two studies: one embedded, and one on a local Neo4j."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "demo":
        source = folder / "demo.csv"
        request.getfixturevalue("demo").write(source)
    else:
        source = request.getfixturevalue("shared_data") / "corpora" / "en-governors-twint"
    embedded, served = Study(folder / "embedded"), Study(folder / "served")
    embedded.ingest(source)
    authors = embedded.classes(users=True)[["user_id"]].drop_duplicates()
    sides = authors.assign(
        side=authors["user_id"].str[-1].map(lambda last: f"side {int(last) % 2}")
    )
    embedded.ingest(sides)
    served.ingest(source, sides)
    served.neo4j_up()
    yield embedded, served
    served.neo4j_down()


@pytest.mark.parametrize(("analysis", "options"), ANALYSES, ids=str)
def test_both_engines_agree(twins, analysis, options, monkeypatch):
    embedded, served = twins
    expected = getattr(embedded, analysis)(**options)
    asked, read = [], Connection.read
    monkeypatch.setattr(Connection, "read", lambda *given: asked.append(given) or read(*given))
    found = getattr(served, analysis)(**options)
    assert asked, "the analysis did not run on Neo4j"
    assert len(expected) > 0
    assert (records(found), found.attrs) == (records(expected), expected.attrs)
