"""Coordination, against a search of every pair of tweets and against planted groups."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit import cli, degrees, printed, study_of, tweet
from vaxgraph.core.calendar import Calendar
from vaxgraph.core.errors import InputError
from vaxgraph.queries.coordination import matching
from vaxgraph.queries.coordination.groups import Coordination, Rule

START = datetime(2021, 3, 1, 12, tzinfo=UTC)


def search(users, texts, seconds, rule, start=START):
    table = pl.DataFrame({"author_id": users, "text": texts, "seconds": seconds})
    tweets = table.select(
        pl.col("author_id", "text").cast(pl.String),
        id=pl.int_range(pl.len()).cast(pl.String),
        created_at=start + pl.duration(seconds="seconds"),
    )
    return Coordination(tweets.lazy(), rule, Calendar())


def members(found):
    return {frozenset(own["user_id"]) for _, own in found.accounts.group_by("group")}


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(0, 12), st.integers(1, 4), st.sampled_from([7, 10**6]))
def test_pairs_groups_and_evidence_equal_a_search_of_every_pair(seed, window, repeats, batch):
    chance = np.random.default_rng(seed)
    size, spans = chance.integers(2, 120), chance.integers(2, [25, 6, 200])
    users, texts, times = (chance.integers(0, span, size).tolist() for span in spans)
    posts = list(zip(map(str, users), texts, times, strict=True))
    partners = [
        {b for b, other, then in posts if b != a and other == text and abs(then - at) <= window}
        for a, text, at in posts
    ]
    counts = Counter((a, b) for (a, _, _), own in zip(posts, partners, strict=True) for b in own)
    weights = {pair: weight for pair, weight in counts.items() if weight >= repeats}
    links = nx.Graph([(a, b) for a, b in weights if (b, a) in weights])
    groups = set(map(frozenset, nx.connected_components(links)))
    evidence = {
        str(n)
        for n, (a, _, _) in enumerate(posts)
        if any(a in group and partners[n] & group for group in groups)
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_BATCH", batch)
        found = search(users, texts, times, Rule(window, repeats, ("text",)))
        assert {(a, b): weight for a, b, weight, _ in found.pairs().rows()} == weights
        assert members(found) == groups
    assert set(found.evidence["id"]) == evidence


@pytest.mark.parametrize(
    ("accounts", "bursts", "grouped"), [(50_000, 1, 0), (500, 1, 500), (50_000, 3, 50_000)]
)
def test_a_text_posted_50_000_times_in_a_minute_takes_linear_work(
    accounts, bursts, grouped, monkeypatch
):
    ranges, work = matching._ranges, []

    def counted(starts, ends):
        work.append((ends - starts).sum())
        assert sum(work) < 20 * len(tweets)
        return ranges(starts, ends)

    monkeypatch.setattr(matching, "_ranges", counted)
    tweets = np.arange(50_000 * bursts)
    seconds = np.random.default_rng(0).integers(0, 60, len(tweets)) + tweets // 50_000 * 3600
    found = search(tweets % accounts, ["jab"] * len(tweets), seconds, Rule(60, 3, ("text",)))
    assert found.groups["accounts"].to_list() == [grouped] * bool(grouped)


def test_too_many_pairs_to_list_are_refused(monkeypatch):
    monkeypatch.setattr(matching, "MOST_PAIRS", 100)
    with pytest.raises(InputError, match="List the groups"):
        search(range(50), ["jab"] * 50, [0] * 50, Rule(60, 1, ("text",))).pairs()


def test_days_without_times_are_not_taken_for_the_same_second():
    rows = ["a", "b"] * 3, list("xxyyzz"), [day * 86_400 for day in (0, 0, 1, 1, 2, 2)]
    rule = Rule(60, 3, ("text",))
    assert members(search(*rows, rule)) == {frozenset("ab")}
    undated = search(*rows, rule, START - timedelta(hours=12))
    assert (members(undated), undated.untimed) == (set(), 6)


def together(day, texts, gap=5):
    """Each handle posts its text, a few seconds after the one before."""
    times = (datetime(2021, 3, day, 9) + timedelta(seconds=gap * n) for n in range(len(texts)))
    return [tweet(*post, str(at)) for post, at in zip(texts.items(), times, strict=True)]


def planted(day):
    word = ["one", "two", "three"][day - 1]
    return [
        *together(
            day, {"a": f"Vaccine {word} @hub", "b": f"@x vaccine  {word}", "c": f"vaccine {word}"}
        ),
        *together(day + 3, {h: f"{h}{h}x vaccine https://example.org/{day}" for h in "de"}),
        *together(day + 6, {h: f"{h}{h}x #Vaccine #no #{word}" for h in "fg"}),
        *together(day + 9, {"h": f"واکسن را نمی‌زنیم {word}!", "i": f"واكسن را نمی زنيم {word}"}),
        # None of these is coordination: too slow, retweets, not about vaccines, cut links.
        *together(day + 12, dict.fromkeys(["slow1", "slow2"], f"vaccine {word}"), gap=61),
        *together(day + 15, dict.fromkeys(["rt1", "rt2"], f"RT @a: vaccine {word}")),
        *together(day + 18, dict.fromkeys(["cat1", "cat2"], f"my cat is {word}")),
        *together(day + 21, {h: f"{h} vaccine https://t.co/…" for h in ("cut1", "cut2")}),
    ]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    others = [tweet("fan", "vaccine @a @hub"), tweet("a", "vaccine, alone"), tweet("a", "a cat")]
    rows = [*planted(1), *planted(2), *planted(3), *others]
    return study_of(tmp_path_factory.mktemp("coordination"), rows)


def test_each_signal_finds_its_planted_group(study):
    rows = printed("coordination", "--study", study.path)
    assert [(r["group"], "".join(r["top_users"]), r["tweets"], r["signals"]) for r in rows] == [
        ("2021-03-01-1", "abc", 9, ["text"]),
        ("2021-03-04-1", "de", 6, ["link"]),
        ("2021-03-07-1", "fg", 6, ["hashtags"]),
        ("2021-03-10-1", "hi", 6, ["wording"]),
    ]
    assert (rows[0]["first"], rows[0]["example"]) == (
        "2021-03-01T09:00:00+00:00",
        "Vaccine one @hub",
    )


def test_the_options_change_the_rule(study):
    def users(**options):
        return set(study.coordination(view="users", signals="text", **options)["handle"])

    assert users(seconds=61) == {*"abc", "slow1", "slow2"}
    assert users(retweets=True) == {*"abc", "rt1", "rt2"}
    assert users(repeats=4) == users(seconds=4) == users(until="2021-03-03") == set()
    pairs = study.coordination(view="pairs", signals="text", seconds=5)
    assert (pairs["source_handle"] + pairs["target_handle"]).tolist() == ["ab", "ba", "bc", "cb"]
    for options in ({"signals": "mood"}, {"seconds": -1}, {"repeats": 0}, {"view": "bots"}):
        with pytest.raises(InputError):
            study.coordination(**options)


def test_one_command_reaches_the_evidence(study):
    rows = printed("tweets", "--group", "2021-03-04-1", "--study", study.path)
    assert [(row["handle"], row["text"][-1], row["signals"]) for row in rows] == [
        (handle, day, ["link"]) for day in "123" for handle in "de"
    ]
    assert "vaxgraph coordination" in cli("tweets", "--group", "7", "--study", study.path).stderr


def test_an_analysis_without_them_loses_their_tweets_and_the_ties_to_them(study):
    assert degrees(study)["@hub"] == 2
    assert degrees(study, drop_coordinated=True) == {"@fan": 1, "@hub": 1}
    authors = study.classes(users=True, drop_coordinated=True)["handle"]
    assert set(authors) == {"fan", "slow1", "slow2", "cut1", "cut2"}
    days = study.keywords("share", drop_coordinated=True)
    assert (days["relevant"].sum(), days["tweets"].sum()) == (13, 19)


def test_the_settings_decide_who_is_dropped(tmp_path):
    study = study_of(tmp_path, [*together(1, dict.fromkeys("ab", "vaccine")), tweet("c")])
    assert len(study.classes(users=True, drop_coordinated=True)) == 3
    path = study.path / "study.toml"
    path.write_text(path.read_text().replace("repeats = 3", "repeats = 1"))
    assert study.classes(users=True, drop_coordinated=True)["handle"].tolist() == ["c"]
