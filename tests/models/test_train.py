import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit import cli, records, snapshot, study_of, tweet
from tests.models.planted import FILLER, frame, notes, planted, unlabelled
from vaxgraph import Study
from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import default_model, guesses
from vaxgraph.nlp.stance.own import open_model
from vaxgraph.nlp.stance.own.adapted import load_correction
from vaxgraph.nlp.stance.own.adapting import adapt, adapt_and_guess
from vaxgraph.nlp.stance.own.card import read_card
from vaxgraph.nlp.stance.own.folds import assign_folds, cross_validate, distinct
from vaxgraph.pipeline import models
from vaxgraph.pipeline.model_scores import caveats, fairest
from vaxgraph.pipeline.stages import Pipeline

TEXTS = [
    "sibe kipo zorblat vaccine wode",
    "gila vaccine kipo mimsy duke",
    "hemo quexil vaccine bofa sibe",
]
FRESH = [*planted(30, seed=8), *planted(30, "fr", 9)]


@pytest.fixture(scope="module")
def trained(labelled, tmp_path_factory):
    study = Study(shutil.copytree(labelled.path, tmp_path_factory.mktemp("trained") / "study"))
    return study, study.models_train(folds=2)


@pytest.fixture
def copy(trained, tmp_path):
    return Study(shutil.copytree(trained[0].path, tmp_path / "copy"))


def guessed(study):
    return Pipeline(study._folder).update().tweets().select("lang", "model_stance").collect()


def right(study, rows=FRESH):
    found = study.classify(frame(rows).select("text", "lang"))["stance"]
    return np.mean([guess == row["stance"] for guess, row in zip(found, rows, strict=True)])


def test_the_curve_stands_beside_the_default_on_the_same_tweets(trained):
    _, table = trained
    last = {row["lang"]: row for row in records(table)}
    assert set(last) == {"en", "fr"} and "Too few labels in de" in notes(table)
    assert last["en"]["accuracy"] > 0.9 and last["fr"]["accuracy"] > 0.9
    english = frame(planted(60))
    shipped = (default_model().predict(english)["stance"] == english["stance"]).mean()
    assert last["en"]["default_accuracy"] == pytest.approx(shipped)
    assert last["fr"]["default_accuracy"] is None
    assert table[table["lang"] == "fr"]["labels"].tolist() == pytest.approx([26, 52], abs=1)


def test_switching_relabels_the_study_and_names_the_model(trained, copy):
    before = guessed(copy)
    assert before.filter(lang="fr")["model_stance"].count() == 0
    assert "9 in de" in notes(copy.models_use("model-1"))
    after = copy.stance(lang="fr")
    assert [records(after)[0][name] for name in STANCES] == [45, 45, 45]
    figure = records(trained[1])[-1]["macro_f1"]
    assert "model-1@" in notes(after) and f"macro-F1 {figure:.2f}" in notes(after)
    with pytest.raises(InputError, match="Switch first"):
        copy.models_remove("model-1")
    copy.models_use("default")
    assert guessed(copy).equals(before)
    assert set(copy.models_remove("model-1")["model"]) == {"default", "thorough"}


def test_a_language_without_labels_is_labelled_as_by_the_default(trained):
    model = open_model(trained[0].path / "models/model-1")
    texts = {"واکسن نمی‌زنم": "fa", "Impfung": "de", "@b": "en"}
    rows = frame([tweet("a", text, lang=lang, stance=None) for text, lang in texts.items()])
    assert model.predict(rows).equals(default_model().predict(rows))
    assert model.describe_accuracy("fa") == default_model().describe_accuracy("fa")


def test_a_result_depends_on_no_batch_and_the_model_pickles(trained):
    model, rows = open_model(trained[0].path / "models/model-1"), frame(FRESH[28:32])
    alone = pl.concat(model.predict(row) for row in rows.iter_slices(1))
    assert alone.equals(pickle.loads(pickle.dumps(model)).predict(rows))


def test_a_colleague_needs_only_the_folder(copy, tmp_path, monkeypatch):
    other = study_of(tmp_path / "other", unlabelled(FRESH))
    sent = shutil.move(copy.path / "models/model-1", tmp_path / "ours")
    other.models_use(sent)
    assert set(other.models_use(sent)["model"]) == {"ours"}
    shutil.rmtree(sent)
    monkeypatch.setattr("vaxgraph.nlp.stance.DEFAULT_MODEL", tmp_path / "of a later release")
    assert right(other) > 0.9
    assert len(models.trained_on(other._folder)) == 165


def test_a_correction_of_format_1_guesses_as_it_did():
    folder, rows = (
        Path(__file__).with_name("stored"),
        frame([tweet("a", text, stance=None) for text in TEXTS]),
    )
    correction = load_correction(folder / "fr.npz", read_card(folder).fingerprint)
    found = correction.apply(rows, guesses.unlabelled(3))
    assert found["stance"].to_list() == list(STANCES)
    assert found["p_anti"].to_list() == pytest.approx([0.5589, 0.1714, 0.0817], abs=1e-4)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("fr.npz", lambda data: data[:-9], "missing or changed"),
        ("model.json", lambda data: data[:-9], "damaged"),
        ("model.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "Upgrade"),
        ("model.json", lambda data: data.replace(b'"fr.npz"', b'"../fr.npz"'), "damaged"),
        ("trained_on.parquet", lambda data: data[:-9], "damaged"),
    ],
)
def test_a_broken_folder_is_refused(trained, study, tmp_path, file, change, message):
    sent = shutil.copytree(trained[0].path / "models/model-1", tmp_path / "sent")
    (sent / file).write_bytes(change((sent / file).read_bytes()))
    before = snapshot(study.path)
    with pytest.raises(InputError, match=message):
        study.models_use(sent)
    assert snapshot(study.path) == before


def test_a_lost_model_names_the_way_out(copy):
    copy.models_use("model-1")
    shutil.rmtree(copy.path / "models/model-1")
    with pytest.raises(InputError, match="models use default"):
        copy.stance()
    result = cli("models", "use", "default", "--study", copy.path, "--format", "json")
    assert {row["model"] for row in json.loads(result.stdout)} == {"default"}


@pytest.mark.parametrize("name", ["model-1", "default", "../up", "", "active.txt"])
def test_a_name_must_be_free(trained, name):
    with pytest.raises(InputError, match="--name"):
        trained[0].models_train(name)


def test_forget_takes_the_ids_out_of_every_model(copy):
    assert models.trained_on(copy._folder).is_empty()
    copy.models_use("model-1")
    before = set(models.trained_on(copy._folder))
    assert "model-1 was trained on 17 of these tweets" in notes(copy.forget("u3"))
    left = set(copy.labels_list("tweets")["id"])
    assert set(models.trained_on(copy._folder)) == before & left != before


def test_a_sample_can_be_kept_for_correcting_shares(tmp_path):
    rows = planted(75)
    study, stances = (
        study_of(tmp_path, unlabelled(rows)),
        {row["id"]: row["stance"] for row in rows},
    )
    with pytest.raises(NoDataError, match="labels sample"):
        study.models_train()
    for number, size in ((1, 45), (2, 25)):
        study.labels_sample(tmp_path / f"{number}.csv", size=size, seed=number)
    drawn = [
        pl.read_parquet(path).drop_nulls("place") for path in sorted(study.path.glob("labels/*"))
    ]
    study.labels_import(
        pl.DataFrame({"id": list(stances), "stance": list(stances.values())}), rater="a"
    )
    said = notes(study.models_train("kept", leave_out=2, folds=2))
    assert "random sample 1 trained" in said and "sample 2" not in said
    assert set(models.fitted_ids(study.path / "models/kept")) == set(stances) - set(drawn[1]["id"])


def test_leaving_out_every_label_is_named_as_the_cause(tmp_path):
    study = study_of(tmp_path, [tweet("a", "vaccine news")])
    study.labels_sample(tmp_path / "sheet.csv")
    study.labels_import(pl.DataFrame({"text": ["vaccine news"], "stance": "pro"}), rater="a")
    with pytest.raises(NoDataError, match="samples that you left out"):
        study.models_train(leave_out=1)


def test_a_missing_stance_is_refused(tmp_path):
    study = study_of(tmp_path, [row for row in planted(60) if row["stance"] != "neutral"])
    with pytest.raises(NoDataError, match="20 anti, 0 neutral, 20 pro"):
        study.models_train()


def test_labels_that_the_default_explains_change_nothing():
    said = ("is safe and saves lives", "is poison, refuse it", "trial starts on Monday")
    rows = frame([tweet("a", f"{w} vaccine {end}", stance=None) for w in FILLER for end in said])
    rows = rows.with_columns(default_model().predict(rows)["stance"])
    assert adapt(default_model(), rows, 0) is None


def test_probabilities_are_calibrated():
    # Half of the cues are random, so a cue is right two times in three.
    train, test = (frame(planted(600, "fr", seed, noise=0.5)) for seed in (0, 1))
    found = adapt_and_guess(default_model(), 0, train, test)
    assert found.drop("stance").max_horizontal().mean() == pytest.approx(2 / 3, abs=0.07)


def test_copies_and_cut_retweets_share_a_fold():
    long = "the vaccine " + "story goes on and on " * 4
    copies = [long + "end", f"RT @a: {long[:75]}…", f"@b {long.upper()}end https://t.co/x"]
    rows = frame(
        [
            *planted(30),
            *(tweet("a", *pair[:1], stance=pair[1]) for pair in zip(copies, STANCES, strict=True)),
        ]
    )
    for seed in range(5):
        assert assign_folds(rows, 5, seed).tail(3).n_unique() == 1


@settings(max_examples=8)
@given(st.integers(2, 6), st.permutations(planted(40)))
def test_folds_are_stratified_and_ignore_order(folds, rows):
    tweets = frame(rows)
    tweets = tweets.with_columns(assign_folds(tweets, folds, 0)).sort("text")
    assert tweets["fold"].equals(assign_folds(tweets, folds, 0))
    sizes = (
        tweets.group_by("stance", "fold")
        .len()
        .group_by("stance")
        .agg(pl.len().alias("folds"), gap=pl.max("len") - pl.min("len"))
    )
    assert sizes["gap"].max() <= 1 and set(sizes["folds"]) == {folds}


def test_a_learner_sees_no_label_or_text_of_its_test_fold():
    tweets = frame(planted(30))

    def learner(train, others):
        assert "stance" not in others and set(train["text"]).isdisjoint(others["text"])
        return others

    found = cross_validate(learner, tweets, assign_folds(tweets, 3, 0))
    assert found["text"].equals(tweets["text"])


def test_a_text_counts_once_with_its_commonest_stance():
    pairs = [
        ("one", "pro"),
        ("RT @a: One!", "pro"),
        ("one", "anti"),
        ("two", "anti"),
        ("two", "pro"),
    ]
    found = distinct(frame([tweet("a", text, stance=stance) for text, stance in pairs]))
    assert found["folded", "stance"].rows() == [("one", "pro"), ("two", "anti"), ("two", "pro")]


def test_accuracy_is_measured_on_peoples_ordinary_labels_where_there_are_enough():
    kinds = [("people", "random")] * 50 + [("people", "informative"), ("model", "random")] * 20
    tweets = pl.DataFrame(kinds, ["by", "sample"], orient="row")
    assert fairest(tweets).arg_true().to_list() == list(range(50))
    assert fairest(tweets[40:]).all()
    assert "20 were labelled by a model and 20 were drawn as hard cases" in caveats(tweets[40:])
