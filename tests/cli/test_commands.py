import csv
import io
import os
import subprocess
import sys

import pytest

from tests.kit import COMMAND, cli, printed, records, snapshot, study_of, tweet, write_csv
from vaxgraph import Study
from vaxgraph.cli import main
from vaxgraph.pipeline.folder import StudyFolder

ROWS = [tweet("a", "vaccine @b", "2021-01-05"), tweet("b", "vaccine @a @c", "2021-02-05")]


def test_every_command_is_a_method_of_study():
    for name, command in main.commands.items():
        for method in [f"{name}_{each}" for each in getattr(command, "commands", [])] or [name]:
            assert method == "serve" or getattr(Study, method.replace("-", "_")).__doc__


def test_help_imports_nothing_heavy():
    code = "import sys, vaxgraph.cli; print({'polars', 'pandas', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_three_formats_and_python_agree(demo_study):
    arguments = ("influencers", "--month", "2021-03", "--top", 3, "--study", demo_study.path)
    expected = records(demo_study.influencers(month="2021-03", top=3))
    assert printed(*arguments) == expected
    as_text = [{name: str(value) for name, value in row.items()} for row in expected]
    assert list(csv.DictReader(io.StringIO(cli(*arguments, "--format", "csv").stdout))) == as_text
    lines = [line.split() for line in cli(*arguments).stdout.splitlines()]
    assert [dict(zip(lines[0], line, strict=True)) for line in lines[1:]] == as_text


def test_json_has_iso_times_and_notes_stay_out_of_it(tmp_path, monkeypatch):
    monkeypatch.setenv("VAXGRAPH_STUDY", str(study_of(tmp_path, ROWS).path))
    assert printed("status")[0]["first"].startswith("2021-01-05T12:00:00")
    assert printed("stance")[0]["start"] == "2021-01-01"
    assert "macro-F1" in cli("stance").stderr


def test_run_writes_the_report_once(tmp_path):
    arguments = ("run", write_csv(tmp_path / "t.csv", ROWS), "--study", tmp_path / "s")
    first = cli(*arguments, "--split", "2021-02-01")
    assert "2 stored" in first.stderr
    assert "description" in first.stdout
    page = tmp_path / "s" / "report.html"
    written = page.stat().st_mtime_ns
    again = cli(*arguments, "--split", "2021-02-01")
    assert (again.stdout, page.stat().st_mtime_ns) == (first.stdout, written)
    assert "2 repeated" in again.stderr
    assert cli(*arguments, "--split", "2021-01-20").stdout != first.stdout
    assert "2021-01-20" in page.read_text("utf-8")


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    ("content", "split", "words"),
    [
        (None, "2021-02-01", "bad.csv"),
        ("", "2021-02-01", "empty"),
        ("wer,wann,was\nann,2021-01-05,hello\n", "2021-02-01", "--column"),
        ("username,created_at,text\nann,2021-02-30 10:00:00,hello\n", "2021-02-01", "2021-02-30"),
        ("username,created_at,text\nann,2021-01-09 10:00:00,hi\n", "2021-02-30", "no date"),
        ("username,created_at,text\nann,2021-01-09 10:00:00,hi\n", "2030-01-01", "2021-02-05"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(tmp_path, exists, content, split, words):
    study = study_of(tmp_path, *([[tweet("z", when="2021-01-07")]] if exists else []))
    before = snapshot(study.path)
    bad = tmp_path / "bad.csv"
    if content is not None:
        bad.write_text(content)
    good = write_csv(tmp_path / "good.csv", ROWS)
    result = cli("run", good, bad, "--split", split, "--study", study.path)
    assert (result.exit_code, result.stdout, result.stderr.count("Error:")) == (1, "", 1)
    assert words in result.stderr
    assert (snapshot(study.path), study.path.exists()) == (before, exists)


def test_a_second_writer_is_refused(tmp_path):
    study = study_of(tmp_path, ROWS)
    before, more = snapshot(study.path), write_csv(tmp_path / "more.csv", [tweet("z")])
    with StudyFolder(study.path).writing():
        command = [*COMMAND, "ingest", more, "--study", study.path]
        result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: Another vaxgraph command is writing")
    assert snapshot(study.path) == before


def test_reading_a_study_that_is_not_there_makes_none(tmp_path):
    result = cli("influencers", "--study", tmp_path / "typo")
    assert result.exit_code == 1
    assert "no study" in result.stderr
    assert not (tmp_path / "typo").exists()


def test_classify_keeps_rows_and_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["=1+1 I love my Pfizer vaccine", "", "واکسن زدم و خیلی خوشحالم", "\x1b[2J two\nlines"]
    path = write_csv(tmp_path / "t.csv", [{"n": n, "text": t} for n, t in enumerate(texts)])
    rows = printed("classify", path)
    assert [row["text"] or "" for row in rows] == texts
    assert (rows[0]["brands"], rows[1]["stance"], rows[2]["lang"]) == (["pfizer"], None, "fa")
    assert rows[2]["happiness"] > 5
    assert "'=1+1" in cli("classify", path, "--format", "csv").stdout
    assert "\x1b" not in cli("classify", path).stdout
    assert cli("classify", path, "--format", "excel").stdout_bytes.startswith(b"\xef\xbb\xbfn,text")
    assert list(tmp_path.iterdir()) == [path]


def test_labels_do_not_depend_on_the_hash_seed(demo, tmp_path):
    demo.posts.select("text").head(300).write_csv(tmp_path / "t.csv")
    command = [*COMMAND, "classify", tmp_path / "t.csv", "--format", "json"]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second
    assert b'"anti"' in first
