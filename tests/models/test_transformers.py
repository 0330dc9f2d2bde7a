import json
import shutil
import threading

import numpy as np
import polars as pl
import pytest

from tests.kit import cli, records, snapshot, study_of
from tests.models.planted import frame, notes, planted, unlabelled
from vaxgraph.core.errors import InputError
from vaxgraph.nlp.stance import encoder
from vaxgraph.nlp.stance.own import transformer
from vaxgraph.nlp.stance.own.pretrained import Source, calibrated_sharpness
from vaxgraph.pipeline import memo
from vaxgraph.pipeline.stages import Pipeline

ROWS = planted(12, seed=7)
TEXTS = frame(ROWS).select("text", "lang")
NUMBERED = ("LABEL_0", "LABEL_1", "LABEL_2")


@pytest.fixture(scope="module")
def classifier(tiny_bert):
    return tiny_bert("ProVax", "anti-vaccine", "Neutral")


def accuracy(study):
    """Bring the labels up to date, and return what results will say of them."""
    return Pipeline(study._folder).update().labelling().accuracy["en"]


def library_says(folder):
    import transformers

    found = transformers.pipeline("text-classification", str(folder), top_k=None, device="cpu")
    return pl.DataFrame(
        [{x["label"]: x["score"] for x in row} for row in found(list(TEXTS["text"]))]
    )


def test_plain_labels_give_what_the_library_gives(study, classifier):
    study.models_use(classifier, lang="en")
    found, expected = study.classify(TEXTS), library_says(classifier)
    for ours, theirs in (("p_pro", "ProVax"), ("p_anti", "anti-vaccine")):
        np.testing.assert_allclose(found[ours], expected[theirs], atol=2e-4)
    assert "135 in fr" in notes(study.models_use("bert"))
    with pytest.raises(InputError, match="another model named bert"):
        study.models_use(classifier, lang="fr")


def test_given_labels_are_added_up(study, tiny_bert):
    folder = tiny_bert(*NUMBERED, "LABEL_3")
    meanings = ["LABEL_0=pro", "LABEL_1=neutral", "LABEL_2=anti", "LABEL_3=neutral"]
    options = [part for meaning in meanings for part in ("--label", meaning)]
    assert (
        cli("models", "use", folder, "--lang", "en", *options, "--study", study.path).exit_code == 0
    )
    expected = library_says(folder)
    found = study.classify(TEXTS)["p_neutral"]
    np.testing.assert_allclose(found, expected["LABEL_1"] + expected["LABEL_3"], atol=2e-4)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (NUMBERED, {}, "--label LABEL_0=STANCE"),
        (("negative", "neutral", "positive"), {}, "Sentiment is not stance"),
        (("against", "none", "favor"), {}, "cannot tell"),
        (("anti", "pro"), {}, "must cover"),
        (NUMBERED, {"labels": {"LABEL_9": "pro"}}, "no label 'LABEL_9'"),
        (NUMBERED, {"labels": dict.fromkeys(NUMBERED, "pro")}, "must cover"),
        ((), {}, "models train --base"),
        (("anti", "neutral", "pro"), {"lang": ()}, "which languages"),
    ],
)
def test_nothing_is_guessed(labelled, tiny_bert, labels, options, message):
    before = snapshot(labelled.path)
    with pytest.raises(InputError, match=message):
        labelled.models_use(tiny_bert(*labels), **{"lang": "en", **options})
    assert snapshot(labelled.path) == before


def test_a_folder_without_its_tokenizer_is_refused(labelled, classifier, tmp_path):
    folder = shutil.copytree(classifier, tmp_path / "b", ignore=shutil.ignore_patterns("token*"))
    with pytest.raises(InputError, match="tokenizer"):
        labelled.models_use(folder, lang="en")


def test_code_that_comes_with_a_model_is_not_run(labelled, classifier, tmp_path):
    folder = shutil.copytree(classifier, tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="never run"):
        labelled.models_use(folder, lang="en")
    assert not (tmp_path / "ran").exists()


def test_a_hub_name_is_pinned_to_its_commit(classifier, tmp_path, monkeypatch):
    commit, repository = "c0ffee".ljust(40, "0"), tmp_path / "models--lab--stance"
    shutil.copytree(classifier, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/v2").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    source = Source.find("lab/stance@v2")
    assert str(source) == f"lab/stance@{commit}"
    assert source.load_trained()[0].config.id2label[0] == "ProVax"


def test_it_is_measured_once_there_are_labels_and_no_tweet_is_labelled_twice(
    tmp_path, classifier, monkeypatch
):
    rows, seen, scores = planted(45), [], encoder.scores
    study = study_of(tmp_path, unlabelled(rows))
    study.models_use(classifier, lang="en")
    assert "not measured" in accuracy(study)
    said = Pipeline(study._folder).annotator.model.predict(frame(rows))["stance"]
    study.labels_import(pl.DataFrame(rows[:39]).select("id", "stance"), rater="a")
    study.models_use("default")
    accuracy(study)
    study.models_use(classifier, lang="en")
    monkeypatch.setattr(encoder, "scores", lambda *given: seen.append(given) or scores(*given))
    share = np.mean([guess == row["stance"] for guess, row in zip(said[:39], rows, strict=False)])
    assert f"{share:.0%} of labels right, on 39" in accuracy(study) and not seen


def test_a_crash_loses_one_small_batch_and_one_thread_works(tmp_path, classifier, monkeypatch):
    study, batches, scores = study_of(tmp_path, unlabelled(planted(40))), [], encoder.scores
    study.models_use(classifier, lang="en")

    def failing(model, tokenizer, texts):
        batches.append((threading.get_ident(), id(model), len(texts)))
        if len(batches) >= 3:
            raise MemoryError
        return scores(model, tokenizer, texts)

    monkeypatch.setattr(memo, "_HEAVY_BATCH", 10)
    monkeypatch.setattr(encoder, "scores", failing)
    with pytest.raises(MemoryError):
        study.annotate()
    assert len(set(batches)) == 1 and batches[0][2] == 10
    batches.clear()
    labels = Pipeline(study._folder).update().tweets().collect()["stance"]
    assert labels.count() == 40 and len(batches) == 2


def test_a_dask_worker_labels_from_its_own_copy(study, classifier, monkeypatch):
    from distributed import LocalCluster

    study.models_use(classifier, lang="en")
    expected, opened, load = study.classify(TEXTS), [], Source.load
    monkeypatch.setattr(Source, "load", lambda source: opened.append(source.name) or load(source))
    monkeypatch.setattr(memo, "_HEAVY_BATCH", 4)
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **here) as cluster:
        assert study.classify(TEXTS, scheduler=cluster).equals(expected)
        assert [name.startswith(cluster.workers[0].local_directory) for name in opened] == [True]


def test_fine_tuning_learns_the_planted_words(study, tiny_bert):
    table = study.models_train("tuned", base=tiny_bert(), folds=2, epochs=12, rate=0.01)
    assert table["lang"].tolist() == ["en", "fr"] and table["macro_f1"].min() > 0.9
    study.models_use("tuned")
    assert study.classify(TEXTS)["stance"].tolist() == [row["stance"] for row in ROWS]
    assert not [path for path in study.path.glob("models/**/*") if path.suffix in (".bin", ".pt")]


def test_temperature_is_recovered():
    random = np.random.default_rng(0)
    true = random.dirichlet([2, 2, 2], 4000)
    stances = pl.Series(["anti", "neutral", "pro"]).gather(random.multinomial(1, true).argmax(1))
    assert calibrated_sharpness(true**3, stances) == pytest.approx(1 / 3, abs=0.03)


def test_without_the_extra_the_message_says_how_to_get_it(study, classifier, monkeypatch):
    study.models_use(classifier, lang="en")
    monkeypatch.setattr(transformer, "find_spec", lambda _: None)
    for attempt in (
        study.stance,
        lambda: study.models_use("lab/other", lang="en"),
        lambda: study.models_train(base=classifier),
        lambda: study.models_compare("svm", transformers=classifier),
    ):
        with pytest.raises(InputError, match=r"vaxgraph\[transformers\]"):
            attempt()
    assert records(study.status())[0]["tweets"] == 234
