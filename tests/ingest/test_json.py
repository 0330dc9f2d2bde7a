import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.ingest.support import IDS, TEXTS, TIMES, lines, snowflake, table, v1_tweet
from vaxgraph.core.errors import InputError, UnknownFormatError
from vaxgraph.ingest import workers

TWEETS = [v1_tweet(n) for n in range(3)]
LAYOUTS = {
    "lines": lambda records: lines(*records),
    "array": json.dumps,
    "indented array": lambda records: json.dumps(records, indent=2),
    "unindented array": lambda records: json.dumps(records, indent=0),
    "indented objects": lambda records: "\n".join(json.dumps(r, indent=1) for r in records),
    "run together": lambda records: "".join(map(json.dumps, records)),
    "search pages": lambda records: lines(*({"statuses": [r], "meta": {}} for r in records)),
    "array a line": lambda records: lines(records[:1], records[1:]),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(texts=st.lists(st.text('a{}[]",\\\nی😷', max_size=30), min_size=2, max_size=12))
def test_records_come_back_from_any_layout(read, small_chunks, monkeypatch, layout, texts):
    monkeypatch.setattr(workers, "ITEMS_ALONE", 100)
    found = read(layout([v1_tweet(text=text) for text in texts]))
    assert (found["text"], found.rejected.height) == (texts, 0)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_cut_costs_the_last_record(read, layout):
    content = layout(TWEETS)
    found = read(content[: content.rindex("cyrus")])
    assert (found["id"], found.rejected.height) == (IDS[:2], 1)


@pytest.mark.parametrize("layout", ["lines", "indented array"])
@pytest.mark.parametrize("damage", ['"bo', '"bo" x', '"bo", "a": {'])
def test_a_broken_record_costs_itself(read, layout, damage):
    content = LAYOUTS[layout](TWEETS)
    found = read(content.replace('"bo"', damage))
    assert found["id"] == IDS[::2]
    start = content.rindex("{", 0, content.index(IDS[1]))
    assert found.rejected["line"].to_list() == [content.count("\n", 0, start) + 1]


def test_what_python_writes_beyond_json(read):
    found = read(lines(v1_tweet(text="half \ud83d", retweet_count=float("nan"))))
    assert (found["text"], found["retweets"]) == (["half ?"], [None])


def test_helper_processes_give_the_same_batches(read, request, monkeypatch):
    records = [v1_tweet(id_str=snowflake(TIMES[0], n)) for n in range(30)]
    content = lines(*records[:20]) + "{broken\n" + lines(*records[20:])
    alone = read(content)
    request.getfixturevalue("small_chunks")
    monkeypatch.setattr(workers, "ITEMS_ALONE", 1)
    shared = read(content)
    assert shared.posts.equals(alone.posts) and shared.rejected.equals(alone.rejected)
    with pytest.raises(InputError, match="'maybe'"):
        read(content + lines(v1_tweet(stance="maybe")))


def test_v1_stream(read):
    entities = {
        "user_mentions": [{"id_str": "5", "screen_name": "Eve"}],
        "hashtags": [{"text": "Vax"}],
    }
    original = v1_tweet(
        0,
        text="The sta…",
        truncated=True,
        extended_tweet={"full_text": "The start &amp; end", "entities": entities},
    )
    retweet = v1_tweet(1, text="RT @Ana: The st…", retweeted_status=original)
    cut = v1_tweet(2, truncated=True, source='<a href="x">Web</a>', stance="pro")
    found = read(lines({"delete": {"status": {"id": 1}}}, retweet, {"limit": {"track": 2}}, cut))
    assert (found["id"], found.embedded["id"].to_list(), found.other) == (IDS[1:], IDS[:1], 2)
    assert (found["text"][0], found["truncated"]) == ("RT @Ana: The start & end", [False, True])
    assert (found["retweet_of_user_id"], found["client"]) == (["11", None], [None, "Web"])
    assert found["stance"] == [None, "pro"]
    assert found.embedded["mentions"].to_list() == [[{"id": "5", "handle": "eve"}]]
    assert found.profiles.filter(id="11").select("seen_at", "followers").row(0) == (TIMES[0], 7)


def test_v1_without_a_user_is_rejected_by_field(read):
    found = read(lines(TWEETS[0], v1_tweet(1, user=None), TWEETS[2]))
    assert found.rejected.select("line", "reason").rows() == [(2, "'user.screen_name' is missing")]


def v2_tweet(n, **more):
    return {
        "id": IDS[n],
        "text": TEXTS[n],
        "author_id": str(11 + n),
        "created_at": TIMES[n].isoformat(),
        **more,
    }


def test_v2_pages_streams_and_flattened_agree(read):
    ana, bo = (
        {"id": "11", "username": "Ana", "name": "A"},
        {"id": "12", "username": "bo", "name": "B"},
    )
    links = [{"type": "replied_to", "id": IDS[0]}, {"type": "quoted", "id": IDS[2]}]
    reply = v2_tweet(
        1,
        in_reply_to_user_id="11",
        referenced_tweets=links,
        entities={"mentions": [{"username": "Ana"}]},
    )
    includes = {"users": [ana, bo], "tweets": [v2_tweet(0)]}
    paged = read(lines({"data": [reply], "includes": includes}, {"meta": {"result_count": 0}}))
    post = paged.post()
    assert (post["author_handle"], post["reply_to_handle"], post["quote_of_id"]) == (
        "bo",
        "ana",
        IDS[2],
    )
    assert (post["mentions"], paged.other) == ([{"id": "11", "handle": "ana"}], 1)
    flat = reply | {
        "author": bo,
        "entities": {"mentions": [ana]},
        "referenced_tweets": [links[0] | v2_tweet(0, author=ana), links[1]],
    }
    for content in (json.dumps({"data": reply, "includes": includes}, indent=1), lines(flat)):
        found = read(content)
        assert found.posts.equals(paged.posts) and found.embedded.equals(paged.embedded)


def test_a_faulty_tweet_in_a_page_costs_itself(read):
    found = read("\n" + lines({"data": [v2_tweet(0), v2_tweet(1, created_at="never")]}))
    assert (found["id"], found.rejected["line"].item()) == (IDS[:1], 2)
    assert json.loads(found.rejected["raw"].item())["id"] == IDS[1]


def test_v2_pages_of_users(read):
    found = read(lines({"data": [{"id": "11", "username": "Ana"}], "meta": {"result_count": 1}}))
    assert found.profiles.select("id", "handle").rows() == [("11", "ana")]


def test_snscrape_in_json_and_as_pandas_saves_it(read):
    def tweet(n, **more):
        user = {
            "username": f"User{n}",
            "id": 11 + n,
            "displayname": 'It\'s "me"',
            "verified": False,
        }
        return {
            "id": int(IDS[n]),
            "date": TIMES[n].isoformat(),
            "rawContent": TEXTS[n],
            "user": user,
            **more,
        }

    record = tweet(
        1, quotedTweet=tweet(0), retweetedTweet=None, mentionedUsers=[{"username": "Eve", "id": 5}]
    )
    found = read(lines(record))
    assert (found["quote_of_handle"], found["mentions"]) == (
        ["user0"],
        [[{"id": "5", "handle": "eve"}]],
    )
    record["mentionedUsers"] = (
        "[User(username='Eve', id=5, created=datetime.datetime(2010, 1, 2, 3, 4))]"
    )
    saved = read(table([list(record.values())], list(record)))
    assert saved.posts.equals(found.posts) and saved.profiles.equals(found.profiles)


def test_zeeschuimer(read):
    def result(n, user, **legacy):
        core = {"user_results": {"result": user}}
        return {
            "rest_id": IDS[n],
            "core": core,
            "legacy": {
                "user_id_str": str(11 + n),
                "created_at": TWEETS[n]["created_at"],
                "full_text": "RT @ana: Lo…",
                **legacy,
            },
        }

    note = {"note_tweet": {"note_tweet_results": {"result": {"text": "Long post"}}}}
    original = result(0, {"legacy": {"screen_name": "Ana"}}) | note
    retweet = result(
        1, {"core": {"screen_name": "Bo"}}, retweeted_status_result={"result": {"tweet": original}}
    )
    lone = result(2, None) | {"quoted_status_result": {"result": {"__typename": "TweetTombstone"}}}
    found = read(
        lines(*({"source_platform": "twitter.com", "data": data} for data in (retweet, lone)))
    )
    assert (found["author_id"], found["author_handle"]) == (["12", "13"], ["bo", None])
    assert (found["text"][0], found["retweet_of_handle"][0], found.embedded.height) == (
        "RT @ana: Long post",
        "ana",
        1,
    )
    with pytest.raises(UnknownFormatError, match=r"tiktok\.com"):
        read(lines({"source_platform": "tiktok.com", "data": {}}))


def test_bluesky_api_and_jetstream_agree(read):
    uri = "at://did:plc:{}/app.bsky.feed.post/k".format
    facet = {"index": {"byteStart": 11, "byteEnd": 22}, "features": [{"did": "did:plc:bo"}]}
    record = {
        "text": "واکسن @bo.example &amp;",
        "createdAt": "2021-03-02T02:00:05.1+03:30",
        "langs": ["fa-IR"],
        "facets": [facet],
        "reply": {"parent": {"uri": uri("cy")}},
        "embed": {"record": {"record": {"uri": uri("dee")}}},
    }
    commit = {
        "operation": "create",
        "collection": "app.bsky.feed.post",
        "rkey": "k",
        "record": record,
    }
    event = {"did": "did:plc:ana", "time_us": 1615708841000000, "commit": commit}
    from_future = event | {
        "commit": commit | {"record": record | {"createdAt": "2040-01-01T00:00:00Z"}}
    }
    stream = read(lines(event, event | {"commit": commit | {"operation": "delete"}}, from_future))
    post = stream.post()
    assert (post["id"], post["text"], post["lang"]) == (
        "bluesky:" + uri("ana"),
        record["text"],
        "fa",
    )
    assert (stream["created_at"], stream.other) == (TIMES[:2], 1)
    assert post["mentions"] == [{"id": "bluesky:did:plc:bo", "handle": "bo.example"}]
    assert (post["reply_to_user_id"], post["quote_of_user_id"]) == (
        "bluesky:did:plc:cy",
        "bluesky:did:plc:dee",
    )
    view = {"uri": uri("ana"), "author": {"handle": "ana.example"}, "record": record}
    reason = {"by": {"did": "did:plc:eve"}, "indexedAt": TIMES[2].isoformat()}
    feed = read(json.dumps({"cursor": "x", "feed": [{"post": view, "reason": reason}]}))
    assert feed.post() == post | {"author_handle": "ana.example"}
    assert feed.embedded.select("author_id", "retweet_of_id").row(0) == (
        "bluesky:did:plc:eve",
        post["id"],
    )


def test_mastodon(read):
    def status(n, acct, **more):
        account = {"id": str(n), "acct": acct, "url": "https://home.example/@x"}
        return {
            "id": f"10{n}",
            "uri": f"https://a.example/{n}",
            "created_at": TIMES[n].isoformat(),
            "account": account,
            "content": "",
            **more,
        }

    first = status(
        0,
        "Ana",
        content="<p>a &lt;b&gt; &#39;c&#39;<br/>d</p><p><a href='x'>#<span>e</span></a></p>",
    )
    mention = {"id": "0", "acct": "Ana", "url": "https://home.example/@Ana"}
    reply = status(
        1, "bo@far.example", in_reply_to_id="100", in_reply_to_account_id="0", mentions=[mention]
    )
    found = read(json.dumps([first, reply, status(2, "cy", reblog=first)]))
    assert found["text"][::2] == ["a <b> 'c'\nd\n\n#e"] * 2
    assert found["author_handle"] == ["ana@home.example", "bo@far.example", "cy@home.example"]
    assert found["reply_to_id"][1] == found["retweet_of_id"][2] == "mastodon:https://a.example/0"
    assert found["reply_to_user_id"][1] == found["retweet_of_user_id"][2] == found["author_id"][0]


def chat(id, *messages):
    return {"name": 'The "id": 9', "type": "public_supergroup", "id": id, "messages": messages}


MESSAGE = {
    "id": 1,
    "type": "message",
    "date": "2021-03-02T02:00:05",
    "from": "Ana",
    "from_id": "user11",
    "text": "hi",
}


@pytest.mark.parametrize("indent", [None, 1])
def test_telegram_account(read, indent):
    first = MESSAGE | {"date_unixtime": "1614637805"}
    parts = [
        "ask ",
        {"type": "mention", "text": "@Bo"},
        {"type": "mention_name", "text": " Cy", "user_id": 13},
    ]
    reply = first | {
        "id": 2,
        "text": parts,
        "reply_to_message_id": 1,
        "reply_to_peer_id": "channel70",
    }
    service = {"id": 3, "type": "service", "date": MESSAGE["date"], "actor_id": "user11"}
    export = {
        "about": "x",
        "chats": {"list": [chat(70, first), chat(75), chat(80, first, reply, service)]},
    }
    found = read(json.dumps(export, indent=indent))
    assert (found["id"], found.other) == (["telegram:70/1", "telegram:80/1", "telegram:80/2"], 1)
    post = found.post(2)
    assert (post["text"], post["reply_to_id"], post["created_at"]) == (
        "ask @Bo Cy",
        "telegram:70/1",
        TIMES[0],
    )
    assert post["mentions"] == [
        {"id": None, "handle": "bo"},
        {"id": "telegram:user13", "handle": None},
    ]


def test_an_old_telegram_export_needs_its_zone(read):
    content = json.dumps(chat(70, MESSAGE))
    with pytest.raises(InputError, match="--timezone"):
        read(content)
    assert read(content, timezone="Asia/Tehran")["created_at"] == TIMES[:1]
