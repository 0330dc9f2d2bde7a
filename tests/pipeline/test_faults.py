"""After a fault the study opens, and a repeat finishes the work and does none of it twice.

VAXGRAPH_TEST_KILLS sets the number of random kills.
"""

import os
import random
import shutil
from contextlib import nullcontext
from functools import partial
from signal import SIGKILL

import polars as pl
import pytest

from tests.kit import cli, printed, records, study_of, tweet, write_csv
from tests.pipeline import faults
from tests.pipeline.forked import Forked
from vaxgraph import Study
from vaxgraph.demo import SPLIT, generate
from vaxgraph.pipeline.stages import Pipeline

KILLS = int(os.environ.get("VAXGRAPH_TEST_KILLS", 1))


class Run:
    """One `run`, and what it gives when nothing disturbs it."""

    def __init__(self, folder):
        self.file = folder / "tweets.csv"
        generate(400, seed=5).write(self.file)
        code, self.output, errors, self.changes = self.start(folder / "study", faults.killed).wait()
        assert code == 0, errors
        self.results = results(folder / "study")

    def arguments(self, study):
        return "run", self.file, "--split", SPLIT, "--study", study

    def start(self, study, fault):
        return Forked(self.arguments(study), fault)

    def check_recovery(self, study):
        if (study / "study.toml").exists():
            [status] = printed("status", "--study", shutil.copytree(study, f"{study}-copy"))
            assert status["tweets"] in (0, 400)
        finished = set(study.glob("cache/*/part-*"))
        repeat = cli(*self.arguments(study))
        assert (repeat.exit_code, repeat.stdout) == (0, self.output), repeat.stderr
        assert results(study) == self.results
        assert (study / "report.html").read_text("utf-8").rstrip().endswith("</html>")
        parts = set(study.glob("cache/*/part-*"))
        assert parts and finished <= parts
        for step in {part.parent for part in parts}:
            assert pl.read_parquet(step / "part-*")["key"].is_unique().all()


def results(path):
    study = Study(path)
    return [records(table) for table in (study.influencers(), study.stance(), study.themes())]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("undisturbed"))


@pytest.mark.parametrize("stage", ["load", "annotations", "graph"])
def test_a_kill_just_before_a_stage_is_switched_to(run, tmp_path, stage):
    at = [change.startswith(f"os.rename .unfinished-{stage}") for change in run.changes].index(True)
    assert run.start(tmp_path / "study", partial(faults.killed, at + 1)).wait()[0] == -SIGKILL
    assert any(tmp_path.rglob(f".unfinished-{stage}*"))
    run.check_recovery(tmp_path / "study")


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_at_a_random_moment(run, tmp_path, seed):
    chance = random.Random(seed)
    # Each kill has its own stretch of the run, so that even a few are spread over it.
    at = 1 + int((seed + chance.random()) / KILLS * len(run.changes))
    fault = partial(faults.killed, at, chance.random() ** 3 / 10)
    assert run.start(tmp_path / "study", fault).wait()[0] == -SIGKILL
    run.check_recovery(tmp_path / "study")


def test_a_disk_that_is_full_at_each_kind_of_file(run, tmp_path):
    study = Study(tmp_path / "study")
    for room, unwritten, go_on in (
        (1000, "study.toml", study.init),
        (1000, "records/load-*", lambda: study.ingest(run.file)),
        (1000, "cache/corpus-*", lambda: Pipeline(study._folder).update()),
        (500_000, "cache/graph-*", study.annotate),
        (500_000, "report.html", lambda: run.check_recovery(study.path)),
    ):
        code, output, errors, _ = run.start(study.path, partial(faults.files_up_to, room)).wait()
        assert (code, output, errors.count("\n")) == (1, "", 1), errors
        assert errors.startswith("Error: ") and "disk" in errors
        assert not [*study.path.glob(unwritten), *study.path.rglob(".unfinished*")]
        go_on()


def test_ctrl_c_keeps_the_batches_at_work_and_begins_no_more(run, tmp_path):
    study = tmp_path / "study"
    code, output, errors, begun = run.start(study, faults.interrupted).wait()
    assert (code, output, errors.strip()) == (1, "", "Aborted!")
    assert any(study.glob("cache/stance-*/part-*"))
    assert len(begun) <= 4
    run.check_recovery(study)
    assert pl.read_parquet(study / "cache/stance-*/part-*").height > 3 * sum(begun)


def test_two_writers_that_start_together(run, tmp_path):
    writers = [run.start(tmp_path / "study", nullcontext) for _ in range(2)]
    first, second = sorted(writer.wait()[:3] for writer in writers)
    assert first[:2] == (0, run.output)
    assert second[:2] == first[:2] or second[2].startswith("Error: Another vaxgraph command")
    run.check_recovery(tmp_path / "study")


def test_a_newer_format_is_refused_untouched(tmp_path):
    def everything():
        return {path: path.stat().st_mtime_ns for path in (study, *study.rglob("*"))}

    study = study_of(tmp_path, [tweet("ann")]).path
    settings, file = study / "study.toml", write_csv(tmp_path / "more.csv", [tweet("bob")])
    settings.write_text(settings.read_text().replace("format = 1", "format = 2\nnovelty = true"))
    before = everything()
    for command in (
        *(["run", file], ["ingest", file], ["ingest", file, "--dry-run"], ["classify", file]),
        *(["demo"], ["annotate"], ["status"], ["report"], ["influencers"], ["forget", "ann"]),
        *(["models", "use", "default"], ["labels", "import", file, "--rater", "a"]),
        *(["neo4j", "up"], ["neo4j", "down"]),
    ):
        result = cli(*command, "--study", study)
        assert (result.exit_code, "Upgrade vaxgraph" in result.stderr) == (1, True), command
    assert everything() == before
