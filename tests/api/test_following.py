"""One server, and a study that changes under it. The steps build on each other."""

import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest

from tests.api.support import every_file, serving
from tests.kit import load, printed, study_of, tweet
from vaxgraph.api import server as starting


def star(hub, spokes):
    return [tweet(f"fan{n}", f"vaccine news @{hub}") for n in range(spokes)]


def leader(server, query=""):
    [row] = server.rows(f"/influencers?top=1&{query}")
    return row["handle"], row["degree"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("following"), star("first_hub", 2))


@pytest.fixture(scope="module")
def server(study):
    before = every_file(study.path)
    with serving(study) as running:
        running.untouched = every_file(study.path) == before
        yield running


def test_a_study_that_was_only_ingested_is_served_and_not_written_to(server, study):
    assert leader(server) == leader(server, "lang=en") == ("first_hub", 2)
    assert server.untouched
    assert not (study.path / "cache").exists()
    assert server.rows("/status") == printed("status", "--study", study.path)
    assert server.rows("/status")[0]["pending"] == "annotations, graph"
    study.annotate()
    assert server.rows("/status")[0]["pending"] is None


def test_the_report_is_the_one_that_was_written_last(server, study):
    for text in ("<p>یک</p>", "<p>another</p>"):
        (study.path / "report.html").write_text(text, "utf-8")
        assert server.get("/").text == text


def test_it_answers_from_the_last_state_until_the_next_is_whole(server, study):
    done, seen = Event(), set()

    def ask():
        for top in range(600, 10**6):
            rows = server.rows(f"/influencers?top={top}")
            seen.add((rows[0]["handle"], len(rows)))
            if done.wait(0.2):
                return

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask)
        try:
            # As a writer leaves it during a stage.
            (working := study.path / "cache" / ".unfinished-corpus").mkdir()
            load(study, star("second_hub", 4))
            meanwhile = server.get("/influencers?top=1")
            assert meanwhile.headers["x-study"] == server.rows("/health")["study"] == "updating"
            assert meanwhile.json()[0]["handle"] == "first_hub"
            working.rmdir()
            server.wait_for("current")
        finally:
            done.set()
        asking.result()
    assert leader(server) == ("second_hub", 4)
    assert {("first_hub", 3)} <= seen <= {("first_hub", 3), ("second_hub", 6)}
    assert server.get(f"/status?state={meanwhile.headers['x-state']}").status_code == 409


def test_a_broken_word_list_is_reported_and_the_last_state_kept(server, study):
    keywords = study.path / "keywords.toml"
    sound = keywords.read_bytes()
    keywords.write_text("[[[")
    assert str(keywords) in server.wait_for("stale")["problem"]
    assert leader(server, "ties=mention") == ("second_hub", 4)
    keywords.write_bytes(sound)


def test_a_forgotten_person_vanishes_at_once(server, study):
    copies = {path for path in server.scratch.rglob("state-*") if (path / "records").exists()}
    workers = psutil.Process(server.process.pid).children()
    assert copies and workers
    study.forget("second_hub")
    assert leader(server) == ("first_hub", 2)
    assert server.get("/users/second_hub").status_code == 404
    assert not any(path.exists() for path in copies)
    assert not any(each.is_running() for each in workers)


def test_a_worker_that_dies_is_replaced(server):
    server.wait_for("current")
    for worker in (workers := psutil.Process(server.process.pid).children()):
        worker.kill()
    psutil.wait_procs(workers)
    assert leader(server, "rank-by=in_degree") == ("first_hub", 2)


def test_only_the_scratch_of_a_dead_server_is_swept(server, monkeypatch):
    [own] = server.scratch.iterdir()
    (dead := server.scratch / "vaxgraph-serve-dead").mkdir()
    (dead / "in-use").touch()
    monkeypatch.setattr("tempfile.tempdir", str(server.scratch))
    with starting._scratch():
        assert (own.exists(), dead.exists()) == (True, False)


def test_ctrl_c_leaves_nothing_behind(server):
    workers = psutil.Process(server.process.pid).children()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    assert server.log.read_text("utf-8").endswith("Stopped.\n")
    assert list(server.scratch.iterdir()) == []
    assert not any(each.is_running() for each in workers)
