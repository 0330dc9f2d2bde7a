import os
import re
import subprocess
import sys
from datetime import UTC, datetime

import networkx as nx
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vaxgraph.core.errors import InputError
from vaxgraph.demo import SPLIT, generate

AFTER = pl.col("created_at") >= datetime.fromisoformat(SPLIT).replace(tzinfo=UTC)
VACCINE = "(?i)vaccin|vax|pfizer|astra|moderna|sputnik|sinopharm|وا[کك]س|فایزر|سینوفارم|برکت"


@pytest.fixture(scope="module")
def demo():
    return generate(40_000)


def interactions(posts):
    target = pl.concat_list("mentions", "reply_to_user_id").list.drop_nulls()
    return posts.select("user_id", "created_at", target=target).explode("target").drop_nulls()


@settings(max_examples=15)
@given(st.integers(1, 400), st.integers(0, 99), st.sampled_from([0, 0.5, 1]))
def test_any_size_gives_that_many_distinct_tweets(tweets, seed, share):
    demo = generate(tweets, seed=seed, relevant_share=share)
    assert demo.posts["id"].n_unique() == demo.posts.height == tweets
    assert demo.posts["text"].null_count() == 0
    assert set(demo.posts["user_id"]) <= set(demo.users["id"])
    if share != 0.5:
        assert demo.posts["relevant"].mean() == share


@pytest.mark.parametrize("options", [{"tweets": 0}, {"relevant_share": 1.5}, {"seed": -1}])
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError):
        generate(**options)


def test_the_seed_alone_decides_the_file(tmp_path):
    code = (
        "import sys, pathlib, vaxgraph.demo as d; d.generate(500).write(pathlib.Path(sys.argv[1]))"
    )
    other = {**os.environ, "PYTHONHASHSEED": "7", "POLARS_MAX_THREADS": "1", "TZ": "Asia/Tokyo"}
    subprocess.run([sys.executable, "-c", code, tmp_path / "there"], env=other, check=True)
    generate(500).write(tmp_path / "here")
    generate(500, seed=1).write(tmp_path / "reseeded")
    here = (tmp_path / "here").read_bytes()
    assert here == (tmp_path / "there").read_bytes()
    assert here != (tmp_path / "reseeded").read_bytes()


def test_ids_carry_the_times(demo):
    for tweet_id, time in demo.posts.select("id", "created_at").gather_every(50).iter_rows():
        assert (int(tweet_id) >> 22) + 1288834974657 == time.timestamp() * 1000
    assert demo.posts["id"].cast(pl.Int64).diff().min() > 0
    assert demo.posts["created_at"].dt.truncate("1mo").n_unique() == 16


def test_handles_are_distinct_and_valid(demo):
    assert demo.users["handle"].str.contains("^[a-z0-9_]{4,15}$").all()
    assert demo.users["handle"].is_unique().all()
    assert demo.users["id"].is_unique().all()


def test_only_relevant_tweets_name_a_vaccine(demo):
    posts = demo.posts
    assert posts["text"].str.contains(VACCINE).equals(posts["relevant"])
    assert posts["relevant"].mean() == pytest.approx(0.7, abs=0.01)
    assert posts["stance"].is_not_null().equals(posts["relevant"])
    assert posts["theme"].drop_nulls().n_unique() == 19


def test_some_tweets_have_a_vaccine_topic_and_no_keyword(demo):
    on_subject = demo.posts.group_by("relevant").agg((pl.col("topic") != "everyday").mean())
    assert dict(on_subject.rows()) == {True: 1, False: pytest.approx(0.1, abs=0.01)}
    pairs = demo.posts.filter("relevant").select("stance", "topic").unique()
    assert sorted(pairs.rows()) == [("anti", "refusal"), ("neutral", "news"), ("pro", "uptake")]


def test_texts_are_varied_and_in_their_language(demo):
    own = demo.posts.filter(~pl.col("is_retweet"))
    wording = own["text"].str.replace_all(r"@\w+|https\S+", "").str.strip_chars()
    assert wording.n_unique() > 0.999 * own.height
    assert own["text"].str.len_chars().is_between(100, 200).mean() > 0.9
    assert not wording.str.contains("[{}]").any()
    assert demo.posts["text"].str.contains(r"\p{Arabic}").equals(demo.posts["lang"] == "fa")
    counts = wording.str.extract_all(r"\w+").explode().value_counts()["count"]
    assert len(counts) > 15_000
    assert (counts == 1).mean() > 0.5


def test_the_text_names_exactly_the_planted_users(demo):
    handle = dict(demo.users.select("id", "handle").iter_rows())
    for post in demo.posts.filter(~pl.col("is_retweet")).tail(3000).iter_rows(named=True):
        named = [user for user in (post["reply_to_user_id"], *post["mentions"]) if user]
        assert re.findall(r"@(\w+)", post["text"]) == [handle[user] for user in named]
        assert len({post["user_id"], *named}) == len(named) + 1


def test_replies_follow_their_parents_in_threads(demo):
    replies = demo.posts.join(demo.posts, left_on="reply_to_id", right_on="id", suffix="_parent")
    assert replies.height == demo.posts["reply_to_id"].count() > 8000
    assert (replies["created_at"] > replies["created_at_parent"]).all()
    assert replies["reply_to_user_id"].equals(replies["user_id_parent"])
    assert replies["conversation_id"].equals(replies["conversation_id_parent"])
    assert (replies["conversation_id"] != replies["reply_to_id"]).any()


def test_retweets_repeat_their_originals(demo):
    pairs = demo.posts.join(demo.posts, left_on="retweet_of_id", right_on="id", suffix="_first")
    assert pairs.height == demo.posts["is_retweet"].sum() > 2000
    assert pairs["text"].equals("RT @" + pairs["handle_first"] + ": " + pairs["text_first"])
    assert pairs["stance"].equals(pairs["stance_first"])


@pytest.mark.parametrize(("period", "pro", "homophily"), [(~AFTER, 0.29, 0.6), (AFTER, 0.49, 0.25)])
def test_stance_shifts_and_homophily_falls_at_the_split(demo, period, pro, homophily):
    posts = demo.posts.filter(period, "relevant", ~pl.col("is_retweet"))
    assert (posts["stance"] == "pro").mean() == pytest.approx(pro, abs=0.02)
    graph = nx.MultiDiGraph(interactions(posts).select("user_id", "target").rows())
    nx.set_node_attributes(graph, dict(demo.users.select("id", "camp").iter_rows()), "camp")
    measured = nx.attribute_assortativity_coefficient(graph, "camp")
    assert measured == pytest.approx(homophily, abs=0.04)


def test_the_planted_influencers_are_addressed_most(demo):
    top = interactions(demo.posts)["target"].value_counts(sort=True)["target"].head(6)
    assert set(top) == set(demo.users.filter("influencer")["id"])
