import gzip

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from tests.kit import printed, records
from tests.models.planted import CUES, FILLER, frame, notes, planted
from vaxgraph.core.errors import InputError
from vaxgraph.core.vocabulary import CLASSICAL_MODELS, NETWORKS, STANCES
from vaxgraph.nlp.stance.comparison import classical, networks
from vaxgraph.nlp.stance.comparison.variants import Variant, variants
from vaxgraph.nlp.stance.comparison.vectors import read_vectors
from vaxgraph.nlp.stance.guesses import guesses
from vaxgraph.nlp.stance.own import transformer
from vaxgraph.pipeline.model_tables import VIEWS


def test_the_table_and_its_views_train_once(study, tiny_bert, monkeypatch):
    names, encoder = [*CLASSICAL_MODELS, "default", "adapted"], tiny_bert()
    options = {"lang": "en", "folds": 2, "transformers": encoder, "epochs": 1}
    rows = records(study.models_compare(names, **options))
    assert [row["model"] for row in rows] == [*names, str(encoder)]
    assert [row["model"] for row in rows if row["macro_f1"] > 0.9] == [*CLASSICAL_MODELS, "adapted"]
    monkeypatch.setattr("vaxgraph.pipeline.model_comparison.cross_validate", None)
    table = study.models_compare(names, view="confusion", **options)
    for row in rows:
        counts = table[table["model"] == row["model"]][list(STANCES)].to_numpy(int)
        assert counts.sum(1).tolist() == [20] * 3 and counts.trace() / 60 == row["accuracy"]


def test_each_language_is_compared_apart(study):
    rows = printed(
        "models", "compare", "--model", "default", "--model", "svm", "--study", study.path
    )
    found = [(row["lang"], row["model"]) for row in rows]
    assert found == [("en", "default"), ("en", "svm"), ("fr", "svm")]


def test_the_measures_are_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.choice(3, 200, p=[0.2, 0.3, 0.5])
    rows = guesses(random.normal(size=(200, 3)) + np.eye(3)[truth]).with_columns(
        truth=pl.Series(STANCES).gather(truth), fold=np.arange(200) % 4
    )
    pair, parts = (rows["truth"].to_list(), rows["stance"].to_list()), rows.partition_by("fold")
    classes, [summary] = pl.DataFrame(VIEWS["classes"](rows)), VIEWS["summary"](rows)
    np.testing.assert_allclose(
        classes["precision", "recall", "f1", "tweets"].to_numpy().T,
        metrics.precision_recall_fscore_support(*pair, average=None),
    )
    others = [metrics.recall_score(*(np.array(pair) != name)) for name in STANCES]
    assert classes["specificity"].to_list() == pytest.approx(others)
    assert summary["macro_f1"] == pytest.approx(metrics.f1_score(*pair, average="macro"))
    f1 = [metrics.f1_score(part["truth"], part["stance"], average="macro") for part in parts]
    assert summary["macro_f1_sd"] == pytest.approx(np.std(f1, ddof=1))
    areas = [
        metrics.roc_auc_score(p["truth"], p[:, 1:4].to_numpy(), multi_class="ovr") for p in parts
    ]
    assert summary["roc_auc"] == pytest.approx(np.mean(areas))


def test_precision_is_null_for_a_stance_never_given():
    rows = guesses(np.tile([0.0, 0, 1], (3, 1))).with_columns(truth=pl.Series(STANCES), fold=0)
    assert [row["precision"] for row in VIEWS["classes"](rows)] == [None, None, 1 / 3]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_learns_and_padding_changes_nothing(name, monkeypatch):
    monkeypatch.setattr(networks, "_MOST_EPOCHS", 8)
    test = frame(planted(30, seed=1))
    longer = test.head(1).with_columns(text=pl.lit("vaccine mimsy " * 9))
    others = pl.concat([test, test.head(1), longer, test.head(1)])
    found = networks.fit_and_guess(name, {}, 0, frame(planted(114)), others)
    assert (found["stance"].head(30) == test["stance"]).mean() > 0.8
    np.testing.assert_allclose(found[0, 1:].to_numpy(), found[-1, 1:].to_numpy(), atol=1e-5)


@pytest.mark.parametrize("name", ["svm", "cnn"])
def test_other_test_texts_teach_a_model_nothing(name, monkeypatch):
    monkeypatch.setattr(networks, "_MOST_EPOCHS", 1)
    train, test = frame(planted(30)), frame(planted(9, seed=1))
    test = test.with_columns(pl.col("text") + " unseen")
    learn = classical.fit_and_guess if name == "svm" else networks.fit_and_guess
    given = (name, 0) if name == "svm" else (name, {}, 0)
    alone, among = (learn(*given, train, rows)[0, 1:].to_numpy() for rows in (test[:1], test))
    np.testing.assert_allclose(alone, among, atol=1e-6)


def test_vectors_carry_over_to_words_that_were_never_trained_on(monkeypatch):
    monkeypatch.setattr(networks, "_MOST_EPOCHS", 8)
    vectors = {word: 3 * np.eye(4, dtype="f4")[n] for n, word in enumerate(CUES.values())}
    vectors |= {f"{word}s": row for word, row in vectors.items()}
    test = frame(planted(30, seed=1))
    test = test.with_columns(pl.col("text").str.replace(f"({'|'.join(CUES.values())})", "${1}s"))
    found = networks.fit_and_guess("cnn", vectors, 0, frame(planted(114)), test)
    assert (found["stance"] == test["stance"]).mean() > 0.8


def test_the_share_of_words_with_a_vector_is_told(study, tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "_MOST_EPOCHS", 1)
    path = tmp_path / "glove.txt"
    path.write_text("".join(f"{word} 1 {n}\n" for n, word in enumerate(FILLER)))
    with pytest.raises(InputError, match="--lang"):
        study.models_compare("cnn", vectors=path)
    assert "60% of the words" in notes(
        study.models_compare("cnn", vectors=path, lang="en", folds=2)
    )


def binary(word, *values):
    return f"{word} ".encode() + np.array(values, "<f4").tobytes() + b"\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", "Shot 1 2\n. . . 0 0\nواکسن 3 -4e-1\nshot 9 9\n".encode()),
        ("fast.vec", "\ufeff2 2\r\nshot 1 2 \r\n\r\nواکسن 3 -0.4 \r\n".encode()),
        ("fast.vec.gz", gzip.compress("2 2\nshot 1 2\nواکسن 3 -0.4".encode())),
        ("news.bin", b"2 2\n" + binary("shot", 1, 2) + binary("واکسن", 3, -0.4)),
    ],
    ids=range(4),
)
def test_each_format_of_vectors(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    found = read_vectors(tmp_path / name, ["shot", "واکسن", "absent"])
    np.testing.assert_allclose(list(found.values()), [[1, 2], [3, -0.4]])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b""),
        ("a.txt", b"shot,1,2\n"),
        ("a.txt", b"shot 1 nan\n"),
        ("a.txt", b"jab 1 2 3\nshot 1 2\n"),
        ("a.txt", b"jab 1 2\n"),
        ("a.gz", b"shot 1 2\n"),
        ("a.bin", b"2 2\n" + binary("shot", 1, 2)),
    ],
)
def test_broken_vectors_are_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_vectors(tmp_path / name, ["shot"])


def test_without_torch_the_rest_still_run(study, monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda _: None)
    table = study.models_compare(["svm", "lstm"], lang="en", folds=2)
    assert table["model"].tolist() == ["svm"] and "need torch: lstm" in notes(table)
    with pytest.raises(InputError, match="torch"):
        study.models_compare("lstm")
    found, why = variants("fa")
    assert len(found) == 6 and "vaxgraph[hazm]" in why


def test_variants_have_a_row_each(study):
    table = study.models_compare(["svm", "default"], variants=True, lang="en", folds=2)
    ways = table[["model", "repeated_letters", "cleaning", "lemmas", "stop_words"]]
    assert len(ways.drop_duplicates()) == len(table) == 19 and "18 of the 36" in notes(table)


@pytest.mark.parametrize(
    ("way", "expected"),
    [
        (Variant(cleaning="none"), "@bob The jab is NOT goooood, 100%! https://t.co/x"),
        (Variant(), "@user The jab is NOT goooood, 100%! http"),
        (Variant("removed", "extreme"), "the jab is not good"),
        (Variant(cleaning="extreme", stop_words="moderate"), "jab not goooood"),
        (Variant(cleaning="extreme", stop_words="extreme"), "jab goooood"),
    ],
)
def test_what_a_variant_does(way, expected):
    text = pl.Series(["@bob The jab is NOT goooood, 100%! https://t.co/x"])
    assert way.apply(text, "en").item() == expected


def test_the_36_persian_variants_all_differ():
    pytest.importorskip("hazm")
    text = pl.Series(["@ali واکسن‌ها را در ۲ روز نمی‌زنم، خیلییییی خوب نیست!"])
    found = {way: way.apply(text, "fa").item() for way in variants("fa")[0]}
    assert len(set(found.values())) == 36
    assert found[Variant("kept", "extreme", True, "moderate")].startswith("واکسن")
