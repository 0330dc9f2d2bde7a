"""Annotation on a real Dask scheduler, with worker processes on loopback."""

import os
import shutil
import signal
import socket
from pathlib import Path
from unittest import mock

import dask
import polars as pl
import pytest
from distributed import Client, LocalCluster
from distributed.comm import tcp

from tests.kit import cli, snapshot, study_of, tweet
from tests.models.planted import planted, unlabelled
from vaxgraph import Study
from vaxgraph.core.errors import InputError
from vaxgraph.nlp.stance.own.card import CARD, read_card
from vaxgraph.pipeline import cluster as extra
from vaxgraph.pipeline import memo
from vaxgraph.pipeline.cluster import coordinator
from vaxgraph.pipeline.models import seal
from vaxgraph.pipeline.stages import Pipeline

VERSIONS = "vaxgraph.pipeline.versions"
THEMES = '[invented]\napplies_to = "both"\nterms = ["zorblat"]\n'


@pytest.fixture
def own_model(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "models" / "stored", tmp_path / "own")
    card = read_card(folder)
    (folder / CARD).unlink()
    seal(folder, card, pl.Series(["1"]))
    return folder


def start(workers):
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.worker.profile.enabled": False}),
        start(2) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2, 60)
    return client.scheduler.address


def annotations(study):
    return Pipeline(study._folder).update().tweets().collect().sort("id")


def test_every_step_gives_the_local_result(client, address, demo, tmp_path, monkeypatch):
    demo.posts.select("text").head(300).write_csv(file := tmp_path / "texts.csv")
    command = ("classify", file, "--format", "json", "--study", tmp_path)
    expected = cli(*command)
    assert all(word in expected.stdout for word in ('"fa"', '"anti"', "pfizer", "side_effects"))
    monkeypatch.setattr(memo, "_BATCH", 150)
    monkeypatch.setattr(memo, "Job", job_that_only_a_worker_can_do(memo.Job))
    assert cli(*command, "--scheduler", address).output == expected.output
    assert "vaxgraph" not in str(list(client.cluster.scheduler.worker_plugins))


def job_that_only_a_worker_can_do(job):
    here = os.getpid()

    def made(annotate, *rest):
        return job(lambda batch: annotate(batch) if os.getpid() != here else None, *rest)

    return made


def test_workers_assign_topics_and_apply_the_adopted_ones(address, tmp_path, monkeypatch):
    def stored_topics(name):
        study, stored = Study(tmp_path / name), Path(__file__).parents[1] / "topic_study/stored/1"
        study.ingest(stored / "tweets.csv")
        shutil.copytree(stored / "topics", study.path / "topics")
        return study

    def results(study):
        state = Pipeline(study._folder).update("topics")
        rules = state.tweets().select("id", "relevant_by")
        return state.topics().assigned.join(rules, "id").sort("id", "brand").collect()

    expected, remote = results(stored_topics("local")), stored_topics("remote")
    assert expected["topic"].n_unique() > 1 and "topic" in expected["relevant_by"]
    monkeypatch.setattr(memo, "Job", job_that_only_a_worker_can_do(memo.Job))
    remote.annotate(scheduler=address)
    assert results(remote).equals(expected)


def test_a_users_model_travels_once_and_reaches_workers_that_were_killed(
    client, address, own_model, tmp_path, monkeypatch
):
    rows = unlabelled(planted(80, "fr"))
    local, remote = (study_of(tmp_path / name, rows) for name in ("local", "remote"))
    for study in (local, remote):
        study.models_use(own_model)
        (study.path / "themes.toml").write_text(THEMES)
        study.status()
    expected = annotations(local)
    assert (expected["stance"].n_unique(), expected["themes"].n_unique()) == (3, 2)

    weights, copies = (own_model / "fr.npz").read_bytes(), []
    victims = list(client.run(os.getpid).values())
    to_frames, write = tcp.to_frames, memo.write_cached

    async def counting(*given, **options):
        frames = await to_frames(*given, **options)
        copies.append(sum(bytes(frame).count(weights[200:264]) for frame in frames))
        return frames

    def killing(*given):
        if victims:
            assert len(client.cluster.scheduler.tasks) <= 4
            # From here on, no worker could find the model on the study's disk.
            (remote.path / "models/own/fr.npz").unlink()
            monkeypatch.setattr(memo, "_BATCH", 100)
        while victims:
            os.kill(victims.pop(), signal.SIGKILL)
        write(*given)

    monkeypatch.setattr(tcp, "to_frames", counting)
    monkeypatch.setattr(memo, "write_cached", killing)
    monkeypatch.setattr(memo, "_BATCH", 10)
    monkeypatch.setattr(coordinator, "_PIECE_BYTES", len(weights) // 2)
    assert remote.annotate(scheduler=address)["with_stance"][0] == 80
    assert annotations(remote).equals(expected)
    assert len(list(remote.path.glob("cache/stance-*/part-*"))) == 8
    # To the scheduler, to both workers, and to one or both of those that replaced them.
    assert sum(copies) in (4, 5)
    client.wait_for_workers(2, 60)
    left = client.run(lambda dask_worker: [*Path(dask_worker.local_directory).glob("vax*")])
    assert not any(left.values())


@pytest.mark.parametrize("joins_later", [False, True])
@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (lambda: mock.patch("polars.__version__", "1.0"), "with Polars 1.0, and this command has"),
        (lambda: mock.patch(f"{VERSIONS}.code_version", return_value="other"), "(code other)"),
        (lambda: mock.patch.dict("sys.modules", {VERSIONS: None}), "no working vaxgraph"),
    ],
    ids=["polars", "vaxgraph", "none"],
)
def test_a_worker_with_other_code_labels_nothing(
    client, address, tmp_path, monkeypatch, patch, words, joins_later
):
    def change(dask_worker):
        dask_worker.patch = patch()
        dask_worker.patch.start()

    study = study_of(tmp_path, [tweet("ann")])
    if joins_later:
        monkeypatch.setattr(coordinator.Coordinator, "check", lambda _: None)
    client.run(change)
    try:
        result = cli("annotate", "--scheduler", address, "--study", study.path)
    finally:
        client.run(lambda dask_worker: dask_worker.patch.stop())
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: The worker tcp://127.0.0.1:") and words in result.stderr
    assert not list(study.path.glob("cache/*/part-*"))


def test_a_cluster_that_cannot_work_is_named_before_anything_is_loaded(tmp_path, monkeypatch):
    study, more = study_of(tmp_path, [tweet("ann")]), pl.DataFrame([tweet("bob")])
    before = snapshot(study.path)
    with start(0) as empty, socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        for scheduler, seconds, words in (
            (empty, 2, "has no workers"),
            (f"127.0.0.1:{port}", 0.2, "Cannot reach"),
            (f"tls://127.0.0.1:{port}", 0.2, "certificates"),
            (f"http://127.0.0.1:{port}", 0.2, "tcp://HOST:8786"),
        ):
            monkeypatch.setattr(coordinator, "_START_SECONDS", seconds)
            with pytest.raises(InputError, match=words):
                study.run(more, scheduler=scheduler)
        monkeypatch.setattr(extra, "find_spec", lambda _: None)
        with pytest.raises(InputError, match=r"vaxgraph\[cluster\]"):
            study.run(more, scheduler=empty)
    assert snapshot(study.path) == before
