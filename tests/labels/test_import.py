import shutil
from pathlib import Path

import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.kit import load, records, snapshot, study_of, tweet, write_csv
from tests.labels.support import IDS, TRUTH, TWEETS, draw, label, said, stored
from vaxgraph.core.errors import InputError
from vaxgraph.pipeline import models
from vaxgraph.pipeline.labels import labelled_tweets
from vaxgraph.pipeline.stages import Pipeline

A, B, C = IDS[1], IDS[2], IDS[4]
TEXT = {row["id"]: row["text"] for row in TWEETS}
ONE = {("ali", A): "anti", ("ali", B): "pro"}
TWO = ONE | {("sara", A): "neutral"}


def saved(text, name="Ali.csv", encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


@pytest.mark.parametrize(
    "text, expected",
    [
        (f"Round 1\n\nTweet ID;Label;note\n{A}; Anti ;pro?\n\n'{B};+1;\n{C};?;\n", ONE),
        (f"id\tstance\tlikes\tmodel_stance\n{A}\tمخالف\t1\tpro\nx{B}\tموافق\t0\tpro\n", ONE),
        (f"id,text,stance\n1.36962E+18,{TEXT[A]},anti\n{B[:15]}0000,{TEXT[B]}  ,pro\n", ONE),
        (f"text,stance\n{TEXT[A]},anti\n{TEXT[B]},pro\n", ONE),
        (f"id,stance,Ali,Sara,majority\n{A},,anti,neutral,\n{B},,pro,,pro\n", TWO),
        (f"id,annotator,stance\n{A},Ali,anti\n{B},ali ,pro\n{A},Sara,0\n", TWO),
        (f"id,rater 1,rater 2\n{A},-1,1\n", {("rater 1", A): "anti", ("rater 2", A): "pro"}),
    ],
    ids=["titled", "persian", "rounded", "no ids", "wide", "long", "numbered"],
)
def test_files_as_raters_save_them(study, text, expected):
    study.labels_import(saved(text))
    assert stored(study) == expected


def test_a_bad_file_names_its_fault_and_nothing_changes(study):
    study.labels_import(saved(f"id,stance\n{A},anti\n"))
    before, good = snapshot(study.path), saved(f"id,stance\n{A},pro\n", "reza.csv")
    for name, text, cause in [
        ("b.csv", f"id,stance\n{A},pro\n{B},prro\n", "row 2 of the column stance holds 'prro'"),
        ("b.csv", f"id,stance\n{A},\n", "holds no labels"),
        ("b.csv", f"id,stance,p_anti\n{A},pro,0.1\n", "holds no labels"),
        ("b.csv", f"id,stance\n{A},pro\n{A},anti\n", "two stances"),
        ("b.csv", f"id,rater,stance\n{A},x,pro\n{B},,anti\n", "row 2 has a label and no rater"),
        ("b.csv", f"id,stance\n{A},pro\n1.36962E+18,pro\n", "row 2 has no whole id"),
        ("b.csv", f"id,text,stance\n{A},{TEXT[B]},pro\n{B},{TEXT[A]},anti\n", "sorted alone"),
        ("b.csv", "id,stance\n12345,pro\n", "none of its tweets"),
        ("other/ali.csv", f"id,stance\n{A},pro\n", "--rater"),
        ("ali (1).csv", f"id,stance\n{A},pro\n", "--rater"),
    ]:
        with pytest.raises(InputError, match=cause):
            study.labels_import(good, saved(text, name))
    assert snapshot(study.path) == before


def test_a_corrected_file_replaces_and_another_part_adds(study):
    study.labels_import(saved(f"id,stance\n{A},anti\n{B},anti\n{C},anti\n"))
    rest = saved(f"id,stance\n{A},\n{IDS[5]},pro\n999,pro\n", "rest.csv")
    assert "left out 1 labels" in said(study.labels_import(rest, rater="Ali"))
    changes = study.labels_import(saved(f"id,stance\n{A},pro\n{B},\n"))
    assert records(changes) == [
        {"rater": "ali", "added": 0, "changed": 1, "removed": 2, "labels": 2}
    ]
    assert stored(study) == {("ali", A): "pro", ("ali", IDS[5]): "pro"}


def sheet(labelled, blank=(), name="Ali.csv"):
    rows = [f"{id},pro" for id in labelled] + [f"{id}," for id in blank]
    return saved("\n".join(["id,stance", *rows]), name)


@pytest.mark.parametrize("name", ["Ali.csv", "second.csv"])
@pytest.mark.parametrize("shared", [0, 2])
def test_the_sheet_of_another_sample_never_removes_labels(study, name, shared):
    study.labels_import(sheet(IDS[:20]))
    for end in (30, 40):
        study.labels_import(sheet(IDS[20 - shared : end], IDS[:3], name), rater="ali")
        assert {id for _, id in stored(study)} == set(IDS[:end])


def test_an_export_brings_back_only_what_raters_gave(study):
    rows = [f"{A},ali,people,anti", f"{B},gpt,model,pro", f"{C},(loaded file),people,pro"]
    found = study.labels_import(saved("\n".join(["id,rater,by,stance", *rows])))
    assert stored(study) == {("ali", A): "anti"} and "left out 2 labels" in said(found)
    with pytest.raises(InputError, match="not a rater's"):
        study.labels_import(saved(f"id,rater,by,stance\n{rows[1]}"))


def test_the_majority_wins_over_the_model_and_a_tie_gives_no_label(study):
    def in_graph():
        with Pipeline(study._folder).context() as (context, _):
            own = "MATCH (t:Tweet) WHERE t.stance_source = 'user' RETURN t.id AS id, t.stance AS s"
            return dict(context.store.read(own, {}, {"id": pl.String, "s": pl.String}).rows())

    label(study, [A, B], "ali", "anti")
    label(study, [A], "reza", "anti")
    assert "tie on 1 tweets" in said(label(study, [A, B], "sara", "pro"))
    assert in_graph() == {A: "anti"}
    assert labelled_tweets(Pipeline(study._folder))["id", "by"].rows() == [(A, "people")]
    assert records(study.labels_remove("Ali")) == [{"rater": "ali", "by": "people", "removed": 2}]
    assert in_graph() == {B: "pro"}
    with pytest.raises(InputError, match="reza, sara"):
        study.labels_remove("ali")


def test_labels_outlive_the_cache_and_a_file_that_reuses_their_short_ids(tmp_path):
    study = study_of(tmp_path, [tweet("a", "vaccine one") | {"id": "1"}])
    label(study, ["1"], stance="anti")
    load(
        study, [tweet("b", "vaccine two") | {"id": "1"}, tweet("c", "vaccine three", stance="pro")]
    )
    shutil.rmtree(study.path / "cache")
    found = labelled_tweets(Pipeline(study._folder)).sort("text")["text", "stance"]
    assert found.rows() == [("vaccine one", "anti"), ("vaccine three", "pro")]


def test_forget_takes_their_tweets_out_of_labels_and_samples(study, monkeypatch):
    label(study, draw(study, 100))
    theirs, told = set(IDS[3::10]), []
    monkeypatch.setattr(models, "forget_tweets", lambda _, ids: told.extend(ids) or ["Retrain."])
    before = {id for _, id in stored(study)}
    assert "Retrain." in said(study.forget("u3"))
    assert set(told) == theirs and before & theirs
    left = [set(pl.read_parquet(path)["id"]) for path in sorted(study.path.glob("labels/*"))]
    assert left == [before - theirs, set(IDS) - theirs]


def test_agreement_and_the_models_accuracy_on_what_it_was_not_trained_on(study, monkeypatch):
    ids = draw(study, 60, lang="en")
    second = [TRUTH[id] if n % 4 else "anti" for n, id in enumerate(ids)]
    rows = [{"id": id, "a": TRUTH[id], "b": b} for id, b in zip(ids, second, strict=True)]
    study.labels_import(write_csv(Path("both.csv"), rows))
    monkeypatch.setattr(models, "trained_on", lambda _: pl.Series(ids[:20]))
    found = {row["measure"]: row for row in records(study.labels_agreement())}
    kappa = cohen_kappa_score([TRUTH[id] for id in ids], second)
    assert found["cohen_kappa"]["value"] == pytest.approx(kappa)
    assert found["krippendorff_alpha"]["low"] < kappa < found["fleiss_kappa"]["high"]
    fresh = [id for n, id in enumerate(ids) if n % 4 and n >= 20]
    guesses = study.classify(pl.DataFrame({"text": [TEXT[id] for id in fresh], "lang": "en"}))
    right = sum(guess == TRUTH[id] for guess, id in zip(guesses["stance"], fresh, strict=True))
    assert (found["accuracy"]["on"], found["accuracy"]["tweets"]) == ("random sample 1, en", 30)
    assert found["accuracy"]["value"] == pytest.approx(right / 30)
