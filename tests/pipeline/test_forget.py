import polars as pl
import pytest

from tests.kit import degrees, load, records, study_of, tweet, write_csv
from vaxgraph.core.errors import InputError
from vaxgraph.pipeline import forget

SECRET = "vaccine worry about my rare illness"
THEIRS = tweet("Zelda_q", f"{SECRET} @bob", user_id="987654321", name="Zelda Quince", stance="anti")
OTHERS = [
    tweet("bob", "vaccine @zelda_q @cy", user_id="2"),
    tweet("cy", "vaccine yes", user_id="3", in_reply_to_user_id="987654321"),
    tweet("cy", f"RT @Zelda_q: {SECRET} @bob", user_id="3"),
    tweet("Zelda_q", SECRET) | {"id": "", "created_at": "never"},
]


def all_stored_text(folder):
    parts = []
    for path in folder.rglob("*"):
        if path.suffix == ".parquet":
            parts.append(str(pl.read_parquet(path).to_dicts()))
        elif path.is_file():
            parts.append(path.read_bytes().decode(errors="ignore"))
    return " ".join(parts).lower()


@pytest.fixture
def study(tmp_path):
    study = study_of(tmp_path, OTHERS)
    study.ingest(write_csv(tmp_path / "zelda_q.csv", [THEIRS]))
    study.ingest(write_csv(tmp_path / "users.csv", [{"handle": "zelda_q", "clinic": "Elm Ward"}]))
    study.report()
    return study


def assert_gone(study):
    stored = all_stored_text(study.path)
    for trace in ("rare illness", "987654321", "quince", "elm ward", THEIRS["id"]):
        assert trace not in stored
    assert "zelda_q" not in stored.replace("vaccine @zelda_q @cy", "")


@pytest.mark.parametrize("name", ["@ZELDA_Q", "987654321"])
def test_nothing_is_left_but_their_handle_in_the_texts_of_others(study, name):
    assert "rare illness" in all_stored_text(study.path)
    result = study.forget(name)
    assert records(result) == [{"posts": 1, "retweets": 1, "ties": 4, "texts_naming_them": 1}]
    assert "What remains" in result.attrs["notes"][1]
    assert_gone(study)
    assert degrees(study, ties="mention,reply,retweet") == {"2": 1, "3": 1}
    study.report()
    assert_gone(study)
    assert "already" in study.forget(name).attrs["notes"][0]


def test_later_loads_leave_them_out(study, tmp_path):
    study.forget("zelda_q")
    renamed, handle_only = tweet("other", SECRET, user_id="987654321"), tweet("zelda_q", SECRET)
    counts = load(study, [THEIRS, renamed, handle_only, *OTHERS])
    assert (counts["stored"], counts["repeated"], counts["rejected"]) == (0, 2, 5)
    study.ingest(write_csv(tmp_path / "more.csv", [{"handle": "zelda_q", "ward": "Elm Ward"}]))
    study.report()
    assert_gone(study)


def test_another_holder_of_the_handle_keeps_their_posts_and_gains_no_ties(study):
    later = [
        tweet("zelda_q", user_id="55", when="2023-01-05"),
        tweet("bob", "vaccine @zelda_q", "2023-01-06", user_id="2"),
    ]
    load(study, later)
    with pytest.raises(InputError, match="55, 987654321"):
        study.forget("zelda_q")
    study.forget("987654321")
    assert degrees(study, month="2021-03") == {"2": 1, "3": 1}
    assert degrees(study, month="2023-01") == {"2": 1, "55": 1}


def test_a_user_known_only_by_handle_stays_out_when_their_id_turns_up(tmp_path):
    study = study_of(tmp_path, [tweet("ann", "vaccine @bob"), tweet("bob")])
    study.forget("bob")
    load(study, [tweet("bob", "vaccine @ann", user_id="2"), tweet("cy", "vaccine @ann @bob")])
    assert degrees(study) == {"@ann": 1, "@cy": 1}


def test_an_interrupted_forget_is_finished_by_the_next_command(study, monkeypatch):
    def crash(folder):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(forget, "finish_purge", crash)
        study.forget("zelda_q")
    assert study.status()["tweets"][0] == 2
    assert_gone(study)


def test_an_unknown_user_is_refused(study):
    with pytest.raises(InputError, match="no user nobody"):
        study.forget("nobody")


def test_the_same_handle_on_another_platform_is_someone_else(tmp_path):
    study = study_of(tmp_path, [tweet("ann"), tweet("ann", platform="reddit"), tweet("bob")])
    study.forget("@ann")
    assert study.classes(users=True)["user_id"].tolist() == ["@bob", "reddit:@ann"]


def test_whoever_took_over_their_old_handle_keeps_their_attributes(tmp_path):
    renamed = [tweet("old", user_id="11", when="2021-01-05"), tweet("new", user_id="11")]
    study = study_of(
        tmp_path, [*renamed, tweet("old", user_id="22")], [{"handle": "old", "party": "D"}]
    )
    study.forget("new")
    assert study.stance(attribute="party")["group"].tolist() == ["D"]


def test_threads_links_and_file_names_do_not_keep_them(study, tmp_path):
    link = f"https://twitter.com/Zelda_q/status/{THEIRS['id']}"
    load(study, [tweet("bob", user_id="2", conversation_id=THEIRS["id"], urls=link)])
    study.forget("zelda_q")
    study.ingest(write_csv(tmp_path / "zelda_q.csv", [tweet("zelda_q", SECRET)]))
    study.annotate()
    assert_gone(study)


def test_an_author_with_only_a_display_name_can_be_forgotten(tmp_path):
    rows = [
        {"name": name, "date": day, "text": "vaccine"}
        for name, day in (
            ("Jane Doe", "2021-01-05"),
            ("Jane Doe", "never"),
            ("Jo Roe", "2021-01-05"),
        )
    ]
    study = study_of(tmp_path, rows)
    assert study.forget("jane doe")["posts"][0] == 1
    assert "jane" not in all_stored_text(study.path)
