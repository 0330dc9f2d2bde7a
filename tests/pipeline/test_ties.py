"""Who is who, and what makes a tie."""

import json

import pytest

from tests.kit import degrees, load, records, snowflake, study_of, tweet, write_csv
from vaxgraph import Study


def interactions(study, **options):
    return {row["user_id"]: row["interactions"] for row in records(study.influencers(**options))}


def test_a_reply_with_its_mention_is_one_interaction(tmp_path):
    with_field = [tweet("a", "@b vaccine @B", in_reply_to_screen_name="b", mentions="b")]
    study = study_of(tmp_path, with_field, [tweet("a", "@b vaccine too, says @a")])
    assert interactions(study) == {"@a": 2, "@b": 2}
    assert interactions(study, ties="reply") == interactions(study, ties="mention")


def test_only_real_mentions_count(tmp_path):
    text = "vaccine .@one (@two) mail@three.org https://medium.com/@four سلام@five @six@host.org"
    assert set(degrees(study_of(tmp_path, [tweet("a", text)]))) == {"@a", "@one", "@two", "@five"}


def test_an_unflagged_retweet_makes_no_mention(tmp_path):
    study = study_of(tmp_path, [tweet("a", "RT @b: vaccine news from @c")])
    assert degrees(study) == {}
    assert degrees(study, ties="retweet") == {"@a": 1, "@b": 1}
    assert study.stance()["tweets"][0] == 0
    assert study.stance(retweets=True)["tweets"][0] == 1


def test_a_quote_of_the_addressed_user_counts_once_and_for_each_kind(tmp_path):
    original = tweet("b")
    study = study_of(
        tmp_path, [original, tweet("a", "vaccine @b", quoted_status_id=original["id"])]
    )
    for kinds in ("mention", "quote", "mention,quote"):
        assert interactions(study, ties=kinds) == {"@a": 1, "@b": 1}
    assert interactions(study, ties="reply") == {}


def test_a_renamed_user_stays_one(tmp_path):
    rows = [tweet("old", user_id="7", when="2021-01-05"), tweet("new", user_id="7")]
    study = study_of(tmp_path, rows, [tweet("a", "vaccine @OLD"), tweet("b", "vaccine @new")])
    top = records(study.influencers())[0]
    assert (top["user_id"], top["handle"], top["degree"]) == ("7", "new", 2)


def test_a_reused_handle_goes_to_the_holder_nearest_in_time(tmp_path):
    holders = [
        tweet("x", user_id="7", when="2021-01-05"),
        tweet("x", user_id="8", when="2021-06-05"),
    ]
    fans = [tweet("a", "vaccine @x", "2021-02-01"), tweet("a", "vaccine @x", "2021-05-01")]
    study = study_of(tmp_path, fans, holders)
    assert set(degrees(study, month="2021-02")) == {"@a", "7"}
    assert set(degrees(study, month="2021-05")) == {"@a", "8"}


@pytest.mark.parametrize(
    "fields", [{"in_reply_to_user_id": "90210555"}, {"mentions": "['90210555']"}]
)
def test_an_id_in_a_field_and_its_handle_in_the_text_are_one_user(tmp_path, fields):
    study = study_of(tmp_path, [tweet("a", "@zed vaccine", **fields)])
    assert interactions(study) == {"@a": 1, "90210555": 1}


def test_a_reply_reaches_the_author_of_its_loaded_parent(tmp_path):
    parent = tweet("b", user_id="2")
    study = study_of(tmp_path, [parent, tweet("a", in_reply_to_status_id=parent["id"])])
    assert degrees(study, ties="reply") == {"@a": 1, "2": 1}


def test_a_full_text_replaces_a_cut_one_in_either_order(tmp_path):
    whole = tweet("a", "a long thought " * 9 + "for @someone about the vaccine")
    cut = whole | {"text": "a long thought " * 9 + "for @som…"}
    assert degrees(study_of(tmp_path / "cut", [cut], all_relevant=True)) == {}
    for name, files in (("one", ([cut], [whole])), ("two", ([whole], [cut]))):
        assert degrees(study_of(tmp_path / name, *files)) == {"@a": 1, "@someone": 1}


def api_tweet(user, text, **fields):
    return {
        "id_str": snowflake("2021-03-10 12:00:00"),
        "created_at": "Wed Mar 10 12:00:00 +0000 2021",
        "user": {"id_str": str(len(user)), "screen_name": user},
        "full_text": text,
        "lang": "en",
        **fields,
    }


def test_an_embedded_original_is_counted_apart_and_completes_its_retweet(tmp_path):
    original = api_tweet("source", "many words " * 15 + "vaccine")
    posts = [api_tweet("a", f"tea {n}") for n in range(5)]
    posts.append(
        api_tweet("bb", "RT @source: " + "many words " * 11 + "ma…", retweeted_status=original)
    )
    path = tmp_path / "stream.jsonl"
    path.write_text("\n".join(map(json.dumps, posts)))
    study = Study(tmp_path / "study")
    counts, status = records(study.ingest(path))[0], records(study.status())[0]
    assert (counts["stored"], counts["referenced"]) == (6, 1)
    assert (status["tweets"], status["referenced"], status["relevant"]) == (6, 1, 1)
    assert status["authors"] == 2


def test_contradicting_labels_cancel_but_an_edited_file_replaces_its_own(tmp_path):
    row = tweet("a", lang="tr")
    study = study_of(tmp_path)
    for label in ("anti", "pro"):
        study.ingest(write_csv(tmp_path / "labels.csv", [row | {"stance": label}]))
        assert study.stance()[label][0] == 1
    load(study, [row | {"stance": "neutral"}])
    assert study.stance()["labelled"][0] == 0
