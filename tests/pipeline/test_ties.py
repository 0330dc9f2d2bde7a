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


def typed(tmp_path, *files):
    """A study of small tables, as someone would type them."""
    study = study_of(tmp_path)
    for n, lines in enumerate(files):
        (path := tmp_path / f"{n}.csv").write_text("\n".join(lines), "utf-8")
        study.ingest(path, all_relevant=True)
    return study


REPLIES = "id,user,date,text,reply_to"


def test_files_that_each_count_from_one_keep_their_posts_and_their_replies(tmp_path):
    january = [REPLIES, "1,ann,2021-01-05,hello,", "2,bob,2021-01-06,no,1"]
    february = [REPLIES, "1,cy,2021-02-05,hi,", "2,dee,2021-02-06,yes,1"]
    study = typed(tmp_path, january, february, january)
    assert study.status()["tweets"][0] == 4
    assert degrees(study, month="2021-01") == {"@ann": 1, "@bob": 1}
    assert degrees(study, month="2021-02") == {"@cy": 1, "@dee": 1}
    study.forget("ann")
    assert study.status()["tweets"][0] == 3
    assert degrees(study) == {"@cy": 1, "@dee": 1}


@pytest.mark.parametrize("prefix", ["", "t"])
def test_a_short_id_is_found_from_another_file(tmp_path, prefix):
    first = ["id,user,date,text", f"{prefix}1,ann,2021-01-05,hello"]
    second = [REPLIES, f"{prefix}2,bob,2021-01-06,no,{prefix}1"]
    assert degrees(typed(tmp_path, first, second)) == {"@ann": 1, "@bob": 1}


@pytest.mark.parametrize(
    ("header", "one", "two", "text", "mention"),
    [
        ("user_id", "u1", "U2", "hello", "U2"),
        ("author", "علی", "مریم", "hello", "مریم"),
        ("author", "john.doe", "mary-ann", "hello @mary-ann.", ""),
    ],
)
def test_an_author_and_a_mention_of_them_are_one_user(tmp_path, header, one, two, text, mention):
    rows = [f"{one},2021-01-05,{text},{mention}", f"{two},2021-01-06,hi,"]
    study = typed(tmp_path, [f"{header},date,text,mentions", *rows])
    assert (study.status()["users"][0], list(degrees(study).values())) == (2, [1, 1])


def test_a_tweet_has_no_more_ties_than_the_users_it_names(tmp_path):
    study = study_of(tmp_path, [tweet("a", "vaccine @x and @y", mentions="['90210555']")])
    assert degrees(study)["@a"] == 2


def test_row_numbers_in_a_table_of_users_are_not_user_ids(tmp_path):
    posts = [
        "user_id,username,date,text",
        "146569971,zed,2021-01-05,a",
        "250697076,kim,2021-01-05,b",
    ]
    study = typed(tmp_path, posts, ["id,handle,party", "1,zed,D"], ["id,handle,party", "1,kim,R"])
    assert study.status()["users"][0] == 2
    assert study.stance(attribute="party")["group"].tolist() == ["D", "R"]
