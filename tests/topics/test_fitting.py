import os
import subprocess
import sys
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from tests.topics.planted import WORDS, english, planted, top_words
from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.demo import generate
from vaxgraph.topics import Recipe, embedding, fit, lemmas, load
from vaxgraph.topics.recipe import METHODS

TEXTS = planted()


@pytest.fixture(autouse=True)
def _few_texts_for_the_encoder(monkeypatch):
    monkeypatch.setattr(embedding, "_MOST_CHECKED", 20)


@cache
def model_of(method):
    return fit(TEXTS, Recipe(method, most=6))


@pytest.mark.parametrize("method", METHODS)
def test_coherence_finds_the_planted_number_and_their_words(method):
    model = model_of(method)
    assert adjusted_rand_score(TEXTS["subject"], model.assign(TEXTS)["topic"]) == 1
    assert len(model.card.tried) == 3
    assert [trial.topics for trial in model.card.tried if trial.chosen] == [5]
    assert model.card.c_v == max(trial.c_v for trial in model.card.tried)
    # Neither "vaccine" nor "covid", which all subjects share, names a topic.
    assert all(any(set(words) <= set(own) for own in WORDS.values()) for words in top_words(model))
    assert model.card.diversity == 1
    if method == "embedding":
        assert model.card.agreement > 0.9
    else:
        # Twelve words a subject and the odd "covid"; knowing no subject gives about sixty.
        assert 11 < model.card.perplexity < 22


@pytest.mark.parametrize("method", METHODS)
def test_the_demo_topics_and_its_unnamed_tweets_are_found(method):
    posts = generate(1_500, seed=2).posts
    model = fit(posts, Recipe(method, topics=8))
    posts = posts.with_columns(found=model.assign(posts)["topic"])
    for own in posts.partition_by("lang"):
        assert adjusted_rand_score(own["topic"], own["found"]) > 0.8
        assert set(own["found"]) == set(model.places.filter(lang=own["lang"][0])["topic"])
    shares = posts.group_by("found").agg(pl.col("relevant").mean())
    vaccine = shares.filter(pl.col("relevant") > 0.5)["found"].to_list()
    missed = posts.filter(relevant=False)
    adopted, on_subject = (
        model.weights(missed)[:, vaccine].sum(axis=1) >= 0.5,
        missed["topic"] != "everyday",
    )
    assert adopted[on_subject].mean() > 0.9
    assert adopted[~on_subject].mean() < 0.02


@pytest.mark.parametrize("method", METHODS)
def test_weights_follow_the_words_and_not_the_batch(method):
    model = model_of(method)
    odd = english(
        "fever headache sore arm", "fever headache church prayer", "zzz vaccine", "", None
    )
    odd = pl.concat([odd, pl.DataFrame({"text": "fever", "lang": ["fr", None]})])
    weights, found = model.weights(odd), model.assign(odd)
    np.testing.assert_allclose(weights.sum(axis=1), [1, 1, 0, 0, 0, 0, 0], atol=1e-6)
    assert found["topic"].is_null().to_list() == [False] * 2 + [True] * 5
    assert found["weight"][0] > 0.95
    if method == "lda":
        np.testing.assert_allclose(np.sort(weights[1])[-2:], 0.5, atol=0.02)
    together = model.weights(TEXTS)
    for row in range(0, len(TEXTS), 57):
        np.testing.assert_array_equal(model.weights(TEXTS[row])[0], together[row])
    assert model.assign(english()).is_empty()


def test_order_threads_and_process_change_nothing(tmp_path):
    TEXTS.reverse().write_parquet(tmp_path / "texts")
    code = (
        "import pathlib, polars as pl; from vaxgraph.topics import Recipe, fit\n"
        "for m in 'lda', 'gsdmm':\n"
        "    fit(pl.read_parquet('texts'), Recipe(m, most=6)).save(pathlib.Path(m))"
    )
    other = {"PYTHONHASHSEED": "5", "POLARS_MAX_THREADS": "3", "OMP_NUM_THREADS": "3"}
    subprocess.run([sys.executable, "-c", code], env=os.environ | other, cwd=tmp_path, check=True)
    again = {method: load(tmp_path / method) for method in ("lda", "gsdmm")}
    again["embedding"] = fit(TEXTS.reverse(), Recipe("embedding", most=6))
    for method, there in again.items():
        here = model_of(method)
        assert there.card == here.card
        assert there.words.equals(here.words) and there.places.equals(here.places)
        np.testing.assert_array_equal(there.weights(TEXTS), here.weights(TEXTS))


@pytest.mark.parametrize("method", ["lda", "gsdmm"])
def test_tf_idf_weighs_a_rare_word_more(method):
    texts = pl.concat([TEXTS.filter(subject="faith").head(25), TEXTS.filter(subject="school")])
    texts = pl.concat([texts, TEXTS.filter(subject="supply")])
    weights = {}
    for weighting in ("counts", "tfidf"):
        model = fit(texts, Recipe(method, topics=3, weighting=weighting))
        assert adjusted_rand_score(texts["subject"], model.assign(texts)["topic"]) == 1
        weights[weighting] = model.weights(english("church teacher"))[0, 2]
    assert weights["tfidf"] != pytest.approx(weights["counts"], abs=0.02)
    assert method == "gsdmm" or weights["tfidf"] > weights["counts"]


@pytest.mark.parametrize("method", ["lda", "embedding"])
def test_more_topics_than_subjects_are_given_when_asked_for(method):
    model = fit(TEXTS, Recipe(method, topics=12))
    assert model.assign(TEXTS)["topic"].n_unique() == model.card.topics == 12


def test_spam_does_not_become_the_topics():
    towns = [f"{a}{b}ton" for a in ("ash", "elm", "oak", "fir", "yew") for b in "abcdefghij"]
    spam = english(
        *(
            f"Win {n} free crypto tokens in {towns[n % 50]} tonight, claim your lucky prize @u{n}"
            for n in range(2000)
        )
    )
    model = fit(pl.concat([TEXTS.drop("subject"), spam]), Recipe(topics=5))
    assert adjusted_rand_score(TEXTS["subject"], model.assign(TEXTS)["topic"]) == 1
    assert not any("crypto" in words for words in top_words(model))


def test_other_and_rare_languages_are_counted():
    others = pl.DataFrame({"text": "واکسن", "lang": ["fa", "fa", "es", "und", None]})
    card = fit(pl.concat([TEXTS.drop("subject"), others]), Recipe(topics=5, sample=100)).card
    assert (card.languages, card.texts, card.other_languages, card.fitted_on) == (
        ("en",),
        405,
        5,
        100,
    )
    assert "2 Persian tweets have too few" in card.notes[-2]
    assert "3 tweets in other" in card.notes[-1]


@pytest.mark.parametrize("method", METHODS)
def test_a_few_texts_repeated_can_be_fitted(method):
    texts = english(*[f"vaccine {' '.join(words[:4])}" for words in WORDS.values()] * 40)
    assert fit(texts, Recipe(method)).assign(texts)["topic"].n_unique() == 5


@pytest.mark.parametrize(
    ("texts", "recipe", "error", "message"),
    [
        (english(), {}, NoDataError, "at least 30 tweets"),
        (TEXTS.head(29), {}, NoDataError, "there are 29 and 0"),
        (english(*[f"vaccine news {n}" for n in range(200)]), {}, NoDataError, "too few words"),
        (english(*["💉 @me"] * 50), {}, NoDataError, "too few words"),
        (TEXTS, {"topics": 90}, InputError, "at most 30 topics"),
        (TEXTS, {"topics": 1}, InputError, "from 2 to"),
        (TEXTS, {"fewest": 9, "most": 5}, InputError, "smaller one first"),
        (TEXTS, {"method": "nmf"}, InputError, "lda, gsdmm, embedding"),
        (TEXTS, {"sample": 5}, InputError, "too small"),
        (TEXTS, {"seed": -1}, InputError, "from 0 up"),
    ],
)
def test_what_cannot_be_fitted_is_refused(texts, recipe, error, message):
    with pytest.raises(error, match=message):
        fit(texts, Recipe(**recipe))


@pytest.mark.parametrize(
    ("version", "advice"), [(11, "use Python 3.12 or 3.13"), (12, "Install it")]
)
def test_persian_without_hazm_says_what_to_do(monkeypatch, version, advice):
    monkeypatch.setattr(lemmas, "find_spec", lambda name: None)
    monkeypatch.setattr(lemmas, "sys", type("Python", (), {"version_info": (3, version, 0)}))
    with pytest.raises(InputError, match=advice):
        fit(TEXTS.with_columns(lang=pl.lit("fa")), Recipe())


@settings(max_examples=6)
@given(
    st.lists(st.lists(st.sampled_from([*WORDS["faith"], "the", "7"]), max_size=5), min_size=30),
    st.sampled_from(["lda", "gsdmm"]),
)
def test_any_texts_give_a_whole_model_or_a_message(texts, method):
    texts = english(*map(" ".join, texts))
    try:
        model = fit(texts, Recipe(method))
    except NoDataError:
        return
    assert set(model.assign(texts)["topic"]) - {None} == set(range(model.card.topics))
    assert np.isfinite([model.card.c_v, *model.words["weight"], *model.places["x"]]).all()
