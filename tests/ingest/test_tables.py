import shlex

import polars as pl
import pytest

from tests.ingest.support import HEADER, IDS, ROWS, TEXTS, TIMES, lines, snowflake, table, utc
from vaxgraph.core.errors import InputError
from vaxgraph.ingest import ReadOptions, language_codes, read_table


def one_row(**cells):
    return table([list(cells.values())], list(cells))


def with_column(name, cells):
    return table([[*row, cell] for row, cell in zip(ROWS, cells, strict=False)], [*HEADER, name])


def user(id, handle):
    return {"id": id, "handle": handle}


@pytest.mark.parametrize(
    "header", [["id", "when", "who", "text"], ["id", "when", "who", "said what"]]
)
def test_the_refusal_of_unknown_columns_gives_a_line_that_works(read, header):
    with pytest.raises(InputError, match="id, when, who") as refusal:
        read(table(header=header))
    words = shlex.split(str(refusal.value).partition("Say which is which: ")[2])
    found = read(table(header=header), columns=dict(word.split("=") for word in words[1::2]))
    assert (found["text"], found["author_handle"]) == (TEXTS, ["ana", "bo", "cyrus"])


def test_mapping_a_column_that_is_not_there(read):
    with pytest.raises(InputError, match="stance=lable names no column"):
        read(with_column("label", "abc"), columns={"stance": "lable"})
    assert "passed over" in read(table(), columns={"author": "who"}).notes


def test_a_table_without_authors_says_so(read):
    found = read(one_row(id=IDS[0], text="hello"))
    assert found["author_id"] == found["author_handle"] == [None]
    assert "no column names the author" in found.notes


@pytest.mark.parametrize(
    ("cell", "id", "handle"),
    [
        ("123", "123", None),
        ("@Ana", None, "ana"),
        ("Ana Ruiz", "name:Ana Ruiz", None),
        ("[deleted]", None, None),
    ],
)
def test_an_author_column_is_read_by_its_values(read, cell, id, handle):
    found = read(one_row(id=IDS[0], user=cell, text="hello"))
    assert (found["author_id"], found["author_handle"]) == ([id], [handle])


def test_handle_from_the_name_of_the_file(read):
    found = read(one_row(id=IDS[0], user="7", text="hi"), "RepAna.csv", handle_from_filename=True)
    assert (found["author_id"], found["author_handle"]) == (["7"], ["repana"])


def test_stances(read):
    assert read(with_column("Stance", ["AGAINST", "0", "pro-vax"]))["stance"] == [
        "anti",
        "neutral",
        "pro",
    ]
    labelled = with_column("label", ["-1", "", "1.0"])
    assert read(labelled)["stance"] == [None] * 3
    assert read(labelled, columns={"stance": "label"})["stance"] == ["anti", None, "pro"]
    with pytest.raises(InputError, match="'2', 'maybe'"):
        read(with_column("stance", ["maybe", "2", "pro"]))


def test_language_codes():
    given = ["EN", "fa-IR", "in", "und", "qme", "zxx", "Persian", "", None]
    codes = pl.DataFrame({"lang": given}).select(language_codes(pl.col("lang")))["lang"]
    assert codes.to_list() == ["en", "fa", "id", None, None, None, "fa", None, None]


def test_entities_are_decoded_once(read):
    assert read(one_row(id=IDS[0], text="a &amp; b &lt;3 &amp;gt;"))["text"] == ["a & b <3 &gt;"]


def test_a_cut_text_is_told_from_a_trailing_thought(read):
    texts = ["word " * 23 + "wor… https://t.co/abc", "RT @ana: cut her…", "well…"]
    assert read(table([[IDS[0], text] for text in texts], ["id", "text"]))["truncated"] == [
        True,
        True,
        False,
    ]


def test_ids_of_other_platforms_have_a_prefix(read):
    found = read(with_column("platform", ["Bluesky", "X", "iPhone"]))
    assert found["id"] == [f"bluesky:{IDS[0]}", *IDS[1:]]


def test_mentions_that_are_numbers_are_ids(read):
    found = read(one_row(id=IDS[0], text="@Bo hi @cy", mentions="['22222', '33333']"))
    assert found["mentions"] == [[user("22222", None), user("33333", None)]]


def twint(**cells):
    return {
        "id": IDS[1],
        "conversation_id": IDS[0],
        "created_at": "2021-03-14 11:30:41 ساعت ایران",
        "date": "2021-03-14",
        "time": "11:30:41",
        "timezone": "+0430",
        "user_id": 11,
        "username": "ana",
        "tweet": "@Bo @cy ask @dee",
        **cells,
    }


@pytest.mark.parametrize("save", [lambda row: one_row(**row), lines])
def test_late_twint(read, save):
    people = [
        {"screen_name": name, "name": "O'Neil", "id": id}
        for id, name in [("2", "Bo"), ("3", "cy"), ("4", "dee")]
    ]
    row = twint(
        reply_to=people[:2],
        mentions=people[2:],
        hashtags=["واکسن\u200cها"],
        quote_url=f"https://twitter.com/Eve/status/{IDS[2]}",
    )
    post = read(save(row)).post()
    assert (post["created_at"], post["reply_to_user_id"], post["reply_to_handle"]) == (
        TIMES[1],
        "2",
        "bo",
    )
    assert post["mentions"] == [user("4", "dee"), user("3", "cy")]
    assert (post["quote_of_id"], post["quote_of_handle"]) == (IDS[2], "eve")
    assert post["hashtags"] == ["واکسن\u200cها"]
    assert "reply_to_id" not in post


def test_old_twint_lists_the_author_first(read):
    people = [{"user_id": "11", "username": "Ana"}, {"user_id": "2", "username": "Bo"}]
    assert read(one_row(**twint(reply_to=people))).post()["reply_to_handle"] == "bo"
    alone = read(one_row(**twint(reply_to=people, conversation_id=IDS[1], tweet="ask @Bo"))).post()
    assert ("reply_to_handle" not in alone, alone["mentions"]) == (True, [user("2", "bo")])


def test_twint_of_mid_october_2020(read):
    post = read(lines(twint(reply_to={"user_id": "2", "username": "Bo"}, mentions=["dee"]))).post()
    assert (post["reply_to_handle"], post["mentions"]) == ("bo", [user(None, "dee")])


def test_twint_without_ids_falls_back_on_its_zone(read):
    assert read(one_row(**twint(id="", timezone="330")))["created_at"] == [TIMES[1]]


def test_twint_retweets_old_and_late(read):
    old = read(one_row(**twint(user_rt_id=5, user_rt="eve", retweet_id=IDS[2], retweet_date="")))
    post = old.post()
    assert (post["id"], post["author_handle"], post["created_at"]) == (IDS[2], "eve", TIMES[2])
    assert (post["retweet_of_id"], post["retweet_of_user_id"], old.embedded["id"].item()) == (
        IDS[1],
        "11",
        IDS[1],
    )
    post = read(one_row(**twint(user_rt_id=5, user_rt="hello", retweet_id=IDS[0]))).post()
    assert (post["id"], post["retweet_of_id"], post["retweet_of_user_id"]) == (IDS[1], IDS[0], "5")
    assert post["is_retweet"]


def test_json_lines_with_one_lacking_the_handle(read):
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    del records[1]["username"]
    found = read(lines(*records))
    assert found["id"] == IDS[::2]
    assert found.rejected.select("line", "reason").rows() == [(2, "'username' is missing")]


def test_a_post_with_an_author_id_but_no_handle_is_kept_and_named(read):
    lacking = {key: value for key, value in twint().items() if key != "username"}
    found = read(lines(twint(), lacking, twint()))
    assert found["author_id"] == ["11"] * 3
    assert "'username'" in found.notes and "line 2" in found.notes


def test_dmi_tcat(read):
    content = one_row(
        id=IDS[0],
        time=int(TIMES[0].timestamp()),
        created_at="2021-03-01 22:30:05",
        from_user_name="Ana",
        text="a &amp; b",
        to_user_name="Bo",
        in_reply_to_status_id=IDS[1],
        from_user_id=11,
        from_user_realname="Ana Ruiz",
        mentions="Bo; cy",
    )
    found = read("\ufeff" + content)
    post = found.post()
    assert (found.format, post["text"], post["created_at"]) == ("DMI-TCAT", "a &amp; b", TIMES[0])
    assert (post["author_id"], post["author_handle"], post["reply_to_handle"]) == (
        "11",
        "ana",
        "bo",
    )
    assert post["mentions"] == [user(None, "bo"), user(None, "cy")]
    assert found.profiles["name"].item() == "Ana Ruiz"


@pytest.mark.parametrize("replied", ["replied_user", "replied_author"])
def test_4cat(read, replied):
    found = read(
        one_row(
            thread_id=IDS[0],
            id=IDS[1],
            timestamp="2021-03-14 09:00:41",
            unix_timestamp=int(TIMES[1].timestamp()),
            body="hi",
            author="Ana",
            author_id=11,
            is_retweet="no",
            retweeted_user="",
            mentions="Bo,cy",
            **{replied: "Bo"},
        )
    )
    post = found.post()
    assert (found.format, post["created_at"], post["is_retweet"]) == ("4CAT", TIMES[1], False)
    assert (post["author_handle"], post["reply_to_handle"], len(post["mentions"])) == (
        "ana",
        "bo",
        2,
    )


def test_rtweet_saved_by_r(read):
    post = read(
        one_row(
            user_id="x11",
            status_id=f"x{IDS[0]}",
            created_at="2021-03-01 22:30:05",
            screen_name="Ana",
            text="hi",
            reply_to_status_id="NA",
            reply_to_screen_name="NA",
            retweet_status_id="NA",
            mentions_user_id='c("2", "3")',
            mentions_screen_name='c("Bo", "cy")',
        )
    ).post()
    assert (post["id"], post["author_id"], post["is_retweet"]) == (IDS[0], "11", False)
    assert post["mentions"] == [user("2", "bo"), user("3", "cy")]
    assert "reply_to_handle" not in post


def test_twarc_csv(read):
    cells = {
        "id": IDS[0],
        "text": "one\\ntwo",
        "author.username": "Ana",
        "referenced_tweets.retweeted.id": "",
        "entities.mentions": '["@Bo"]',
        "entities.urls": '[{"url": "https://t.co/a", "expanded_url": "https:\\/\\/who.example/a"}]',
    }
    post = read(one_row(**cells)).post()
    assert (post["text"], post["mentions"], post["urls"]) == (
        "one\ntwo",
        [user(None, "bo")],
        ["https://who.example/a"],
    )


def test_nodexl(read):
    cells = {
        "Vertex 1": "ana",
        "Vertex 2": "bo",
        "Relationship": "Replies to",
        "Relationship Date (UTC)": "3/1/2021 22:30",
        "Tweet": "@bo hi",
        "Imported ID": IDS[0],
    }
    post = read(",,Graph Metrics,Other Columns,,\n" + one_row(**cells)).post()
    assert (post["author_handle"], post["reply_to_handle"], post["created_at"]) == (
        "ana",
        "bo",
        TIMES[0],
    )


def test_reddit_keeps_comments_and_submissions_apart(read):
    common = {"id": "abc", "subreddit": "x", "author": "Ana", "created_utc": "1614637805"}
    comment = common | {
        "body": "no",
        "parent_id": "t3_abc",
        "link_id": "t3_abc",
        "author": "[deleted]",
    }
    found = read(lines(common | {"title": "Dose?", "selftext": "Help"}, comment))
    assert (found["id"], found["text"]) == (
        ["reddit:t3_abc", "reddit:t1_abc"],
        ["Dose?\n\nHelp", "no"],
    )
    assert (found["reply_to_id"], found["author_id"]) == (
        [None, "reddit:t3_abc"],
        ["reddit:ana", None],
    )


def test_twint_users(read):
    found = read(
        one_row(
            id=11,
            name="Ana R",
            username="Ana",
            bio="Nurse",
            url="https://a.example",
            join_date="5 Mar 2012",
            join_time="3:04 PM",
            tweets="1,204",
            following=2,
            followers=3,
            likes=4,
            media=5,
            private=0,
            verified=1,
            profile_image_url="x",
        )
    )
    profile = found.profiles.row(0, named=True)
    assert found.posts.is_empty()
    assert (profile["id"], profile["handle"], profile["seen_at"]) == ("11", "ana", None)
    assert (profile["tweets"], profile["likes"], profile["verified"]) == (1204, 4, True)
    assert (profile["joined_at"], profile["attributes"]) == (utc(2012, 3, 5, 15, 4), None)


@pytest.mark.parametrize(
    ("key", "cell"), [("user_id", "11"), ("id", snowflake(TIMES[0])), ("Handle", "@11")]
)
def test_an_attribute_table(read, key, cell):
    profiles = read(one_row(**{key: cell, "Party": "Green", "camp": ""})).profiles
    assert profiles.select(pl.coalesce("id", "handle")).item() == cell.lstrip("@")
    assert profiles["attributes"].to_list() == [[{"name": "Party", "value": "Green"}]]


@pytest.mark.parametrize(
    "header", [["id", "date", "user", "words"], ["id", "when", "user", "words"]]
)
def test_posts_with_an_unknown_text_column_are_not_users(read, header):
    with pytest.raises(InputError, match="text=words"):
        read(table(header=header))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        (
            'text\nyes, please\n\n"two\nlines"\n"odd" one; out\n',
            ["yes, please", None, "two\nlines", '"odd" one; out'],
        ),
        ("text\nid, date, text and more\nuser, name\n", ["id, date, text and more", "user, name"]),
        ('n,Tweet\n1,a &amp; b\n2,""\n,\n', ["a &amp; b", None, None]),
        ('{"content": "a"}\n{"n": 2}\n', ["a", None]),
        ('[{"text": "a", "n": 1}]', ["a"]),
    ],
)
def test_read_table_gives_a_row_for_each_row(write, content, texts):
    assert read_table(write(content), ReadOptions())["text"].to_list() == texts


def test_read_table_keeps_other_columns_and_refuses_broken_rows(write):
    found = read_table(write("n,text,clean\n007,A,a\n"), ReadOptions(columns={"text": "clean"}))
    assert (found.row(0), found.columns[2]) == (("007", "A", "a"), "text")
    with pytest.raises(InputError, match="line 3"):
        read_table(write("n,text\n1,a\n2,b,c\n"), ReadOptions())
    with pytest.raises(InputError, match="--column text="):
        read_table(write("n,said\n1,a\n"), ReadOptions())


def test_twint_times_go_by_the_id_where_the_file_misleads(read):
    manila = twint(created_at="2021-03-14 16:00:41 PST")
    rounded = twint(created_at="1.61571E+12", date="3/14/2021")
    assert (
        read(one_row(**manila))["created_at"]
        == read(one_row(**rounded))["created_at"]
        == [TIMES[1]]
    )


@pytest.mark.parametrize("name", ["created_at", "date", "time"])
def test_any_known_name_can_be_mapped(read, name):
    found = read(one_row(when="2021-03-01T22:30:05Z", text="hi"), columns={name: "when"})
    assert found["created_at"] == TIMES[:1]


def test_a_column_name_is_never_a_pattern(read):
    profiles = read(one_row(**{"handle": "ana", "*": "a", "^h.*$": "b"})).profiles
    assert [pair["value"] for pair in profiles["attributes"][0]] == ["a", "b"]


def test_names_with_two_meanings(read):
    post = read(one_row(_id="5f3a", id=IDS[0], text="hi", retweet="12")).post()
    assert (post["id"], post["retweets"], post["is_retweet"]) == (IDS[0], 12, False)
    assert read(one_row(handle="ana", comment="a doctor in Shiraz")).profiles.height == 1
    with pytest.raises(InputError, match="holds the text"):
        read(one_row(id=IDS[0], label="anti"))
