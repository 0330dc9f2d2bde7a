import pandas as pd
import pytest

from tests.kit import degrees, load, records, snapshot, study_of, tweet, write_csv
from vaxgraph import Study
from vaxgraph.core.errors import InputError, StudyError


def test_the_counts_add_up_and_rejected_rows_keep_their_reasons(tmp_path):
    rows = [tweet("a", f"vaccine {n}") for n in range(5)]
    broken = tweet("b") | {"id": "", "created_at": "2021-02-30 10:00:00+00:00"}
    path = write_csv(tmp_path / "seven.csv", [*rows, rows[0], broken])
    study = Study(tmp_path / "study")
    names = ["rows", "stored", "repeated", "rejected"]
    assert study.ingest(path)[names].iloc[0].tolist() == [7, 5, 1, 1]
    stored = snapshot(study.path)
    assert study.ingest(path)[names].iloc[0].tolist() == [7, 0, 6, 1]
    assert snapshot(study.path) == stored
    [row] = records(study.rejected())
    assert row["line"] == 8
    assert "created_at" in row["reason"]
    assert "2021-02-30" in row["raw"]


def test_a_dry_run_counts_and_writes_nothing(tmp_path):
    path = write_csv(tmp_path / "t.csv", [tweet("a"), tweet("b")])
    study = Study(tmp_path / "study")
    assert records(study.ingest(path, dry_run=True))[0]["posts"] == 2
    assert not study.path.exists()


def test_a_frame_loads_like_its_file(tmp_path):
    rows = [tweet("a", "vaccine @b"), tweet("b", "vaccine @c")]
    study = Study(tmp_path / "frame")
    study.ingest(pd.DataFrame(rows))
    assert degrees(study) == degrees(study_of(tmp_path, rows)) == {"@a": 1, "@b": 2, "@c": 1}


def test_other_options_replace_the_earlier_reading_of_a_file(tmp_path):
    path = write_csv(tmp_path / "t.csv", [tweet("a", "tea"), tweet("a", "vaccine")])
    study = Study(tmp_path / "study")
    for all_relevant, relevant in ((True, 2), (False, 1), (True, 2)):
        study.ingest(path, all_relevant=all_relevant)
        assert study.status()[["tweets", "relevant", "files"]].iloc[0].tolist() == [2, relevant, 1]


def test_a_file_collected_again_under_its_name_adds_to_the_study(tmp_path):
    study = Study(tmp_path / "study")
    for author in "ab":
        study.ingest(write_csv(tmp_path / "today.csv", [tweet(author)]))
    assert study.status()["authors"][0] == 2


def test_a_folder_skips_what_is_not_data_and_says_so(tmp_path):
    (data := tmp_path / "data [2021]").mkdir()
    write_csv(data / "t.csv", [tweet("a")])
    (data / "notes.txt").write_text("Collected in spring.\n")
    study = Study(data / "study=1 [a]")
    for _ in range(2):
        counts = study.ingest(data)
        assert counts["rows"][0] == 1
        assert any("Skipped" in note and "notes.txt" in note for note in counts.attrs["notes"])
    assert study.stance()["tweets"][0] == 1


def test_a_folder_with_someone_elses_cache_does_not_become_a_study(tmp_path):
    (tmp_path / "cache").mkdir()
    with pytest.raises(StudyError, match="not a study"):
        Study(tmp_path).ingest(write_csv(tmp_path / "t.csv", [tweet("a")]))


def test_demo_and_real_tweets_do_not_mix_unawares(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Study().demo(300)
    Study().demo(200)
    assert Study().status()["tweets"][0] == 200
    with pytest.raises(InputError, match="demo"):
        load(Study(), [tweet("a")])
    named = Study(tmp_path / "study")
    load(named, [tweet("a")])
    assert any("200 generated" in note for note in named.stance().attrs["notes"])
    with pytest.raises(InputError, match="your own data"):
        named.demo(200)


def test_an_edited_file_overrules_its_earlier_versions(tmp_path):
    row, study = tweet("alcie", "vaccine @bob", mentions="bob", stance="pro"), Study(tmp_path / "s")
    mended = row | {"username": "alice", "text": "vaccine @cy", "mentions": "cy", "stance": "anti"}
    for version, users in ((row, "alcie bob"), (mended, "alice cy"), (row, "alcie bob")):
        study.ingest(write_csv(tmp_path / "t.csv", [version]))
        assert set(degrees(study)) == {f"@{user}" for user in users.split()}
        assert study.stance()[version["stance"]][0] == 1


def test_an_edit_that_would_count_twice_needs_replace(tmp_path):
    path, study = tmp_path / "t.csv", Study(tmp_path / "study")
    path.write_text("user,date,text\nann,2021-01-05,vacine\nbob,2021-01-06,hi\ncy,never,hi\n")
    study.ingest(path)
    path.write_text("user,date,text\nann,2021-01-05,vaccine\nbob,2021-01-06,hi\n")
    with pytest.raises(InputError, match="--replace"):
        study.ingest(path)
    for options in ({"replace": True}, {"all_relevant": True}):
        study.ingest(path, **options)
        assert study.status()[["tweets", "files", "rejected"]].iloc[0].tolist() == [2, 1, 0]


def test_the_output_of_classify_is_not_taken_for_own_labels(tmp_path):
    study = Study(tmp_path / "study")
    once = study.classify(pd.DataFrame([tweet("a", stance="pro"), tweet("b", 3)]))
    assert "file_file_stance" in study.classify(once)
    study.ingest(once.drop(columns="file_stance"))
    assert "a guess by the model" in study.stance().attrs["notes"][0]
