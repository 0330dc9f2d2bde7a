"""The key, the names, the order of rows, notes and words."""

import hashlib
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import polars as pl
import pytest

from vaxgraph.core.errors import StudyError
from vaxgraph.core.result import Result
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.secret import ensure_key
from vaxgraph.privacy import Pseudonyms, Words, keyed
from vaxgraph.privacy.keyed import Keyed

KEY = bytes(range(32))
IDS = pl.Series(["12", "@alice", None, "12", "name:علی"])


def test_names_are_keyed_blake2_and_never_change():
    names = Keyed(KEY).names(IDS, "u").to_list()
    digest = hashlib.blake2b(b"12", key=KEY, person=b"u", digest_size=8).hexdigest()
    assert names[0] == "u-" + "".join("bcdfghjkmnpqrstv"[int(digit, 16)] for digit in digest)
    assert (names[2], names[3], len(set(names))) == (None, names[0], 4)
    assert Keyed(KEY).shuffled(pl.Series([1, 2, None])).to_list() == [340, 581, None]


def test_equal_names_are_refused(monkeypatch):
    monkeypatch.setattr(keyed, "_DIGEST_BYTES", 1)
    with pytest.raises(StudyError, match="Two pseudonyms are equal"):
        Keyed(KEY).names(pl.Series(range(300)), "u")


def test_community_numbers_stay_distinct():
    numbers = Keyed(KEY).shuffled(pl.Series(range(1, 1200)))
    assert numbers.n_unique() == 1199
    assert sorted(numbers[:999]) == list(range(1, 1000)) != list(numbers[:999])


def test_the_key_is_private_and_made_once(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(ensure_key, [tmp_path] * 8))) == 1
    [path] = tmp_path.iterdir()
    assert os.name == "nt" or stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text('version = 1\nkey = "00"')
    with pytest.raises(StudyError, match="is damaged"):
        ensure_key(tmp_path)


def test_names_follow_the_key_and_not_the_study_id(planted, tmp_path):
    def names(path, **options):
        return Pseudonyms.of(StudyFolder(path), planted.state, **options).names(IDS).to_list()

    own = planted.pseudonyms.names(IDS).to_list()
    assert names(planted.study.path) == names(planted.study.path, may_write=False) == own
    (tmp_path / "study.toml").write_bytes((planted.study.path / "study.toml").read_bytes())
    assert set(names(tmp_path)) & set(own) == {None}


def test_a_reader_without_a_key_writes_none_and_says_so(planted, tmp_path):
    pseudonyms = Pseudonyms.of(StudyFolder(tmp_path), planted.state, may_write=False)
    assert "no key yet" in pseudonyms.result(Result(pl.DataFrame())).notes[0]
    assert list(tmp_path.iterdir()) == []


def test_only_a_pseudonym_leads_to_a_user(planted):
    [name] = planted.pseudonyms.names(pl.Series(["@loner_77"]))
    asked = [name, "@loner_77", "loner_77", "", "zzz", name[:-1]]
    assert list(map(planted.pseudonyms.user_id, asked)) == ["@loner_77", *[None] * 5]


def test_what_is_not_decided_is_dropped(planted):
    now = datetime(2021, 3, 1, 10, 11, tzinfo=UTC)
    unknown = {"nickname": "al", "seen": now, "day": now, "aliases": ["al"], "score": 3}
    assert planted.pseudonyms.table(pl.DataFrame([unknown])).columns == ["score"]
    profile = {"user_id": 12, "followers": 5, "tweets": 9, "verified": True, "attr_age": 40}
    assert planted.pseudonyms.table(pl.DataFrame([profile | unknown])).columns == ["user_id"]


def test_the_order_of_rows_tells_nothing(planted):
    study, hide = planted.study, planted.pseudonyms.table
    for result in (
        study.tweets(),
        study.classes(users=True),
        study.coordination(view="pairs"),
        study.communities(by="all", view="users"),
        study.stance("all", attribute="passport"),
    ):
        assert result.table.height > 10
        assert hide(result.table.reverse()).equals(hide(result.table))


@pytest.mark.parametrize("by", ["degree", "in_degree"])
def test_pseudonyms_and_not_ids_rank_equal_users(planted, by):
    real = planted.study.influencers(rank_by=by).table
    hidden = planted.pseudonyms.table(real)
    deciding = ["month", *dict.fromkeys([by, "degree", "interactions"])]
    assert hidden.select("rank", *deciding).equals(real.select("rank", *deciding))
    equals = hidden.group_by(deciding).agg("user_id")["user_id"]
    assert equals.list.len().max() > 3
    assert equals.equals(equals.list.sort())


def test_only_attribute_values_that_many_share_are_shown(planted):
    def groups(attribute):
        table = planted.pseudonyms.table(planted.study.stance("all", attribute=attribute).table)
        return table["group"].drop_nulls()

    assert groups("party").to_list() == ["Blues", "Greens"]
    assert groups("passport").str.starts_with("group-").sum() == 19


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("By @Loner_77, @علی or a.b@c.example.", "By (withheld), (withheld) or (withheld)."),
        # Whoever can guess a word must not learn the pseudonym of the user with that handle.
        ("The series loner_77 (seed 20210209) is 0.0000123456.", None),
        ("No user @stranger or 727189530466459649.", "No user (withheld) or (withheld)."),
        (
            "See https://t.co/a, x.com/a/status/1 and /home/a/b.",
            "See (withheld), (withheld) and (withheld).",
        ),
        (
            "In C:\\data\\a and someone.csv.gz: edit study.toml",
            "In (withheld) and (withheld): edit study.toml",
        ),
        ("At 2021-03-01T10:11:12+00:00, 1,234,567 tweets", "At 2021-03-01, 1,234,567 tweets"),
    ],
)
def test_notes_lose_what_identifies(planted, text, expected):
    assert planted.pseudonyms.note(text) == (expected or text)


def test_a_note_on_a_topic_keeps_only_its_fit_words(planted, monkeypatch):
    topics = planted.state.topics()
    words = pl.lit(["vashtrel", "gladly", "xylophrenia"]).alias("words")
    topics = replace(
        topics, model=replace(topics.model, places=topics.model.places.with_columns(words))
    )
    monkeypatch.setattr(type(planted.state), "topics", lambda _: topics)
    note = Pseudonyms(KEY, planted.state).note
    assert note(topics.model.describe(1)).startswith("Topic 1 (gladly) is")
    assert note(topics.model.describe(0)).startswith("Topic 0 (what (withheld) says) is")


def test_words_fit_to_publish(planted):
    fit = ["vaccine", "Vaccine", "واکسن", "gladly", "vaccine petition", "parlia"]
    named = [
        "zorblat_q",
        "zorblat",
        "sock1puppet",
        "vashtrel",
        "Quillon Vashtrel",
        "said zorblat q",
    ]
    other = ["xylophrenia", "@vaccine", "https", "t.co", "1267454895846330241", "", None]
    words = pl.Series([*fit, *named, *other])
    assert words.filter(Words(planted.state).fit(words)).to_list() == fit
