"""Trains the shipped stance model, measures it on held-out tweets and writes its card."""

import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import confusion_matrix, f1_score

from training import datasets
from training.fit import fit, one_hot, recalibrate, temper
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import DEFAULT_MODEL
from vaxgraph.nlp.stance.ngram import CARD, NgramModel, Weights
from vaxgraph.nlp.text import fold

NAME = "vaxgraph-ngram"
# Every source has all three stances. One of a single stance would teach that its subjects, such as
# the names of brands, show that stance.
ENGLISH_WEIGHTS = {"model": 1.0, "cotfas": 1.0, "zindi": 0.5, "plain": 2.0}
# Real tweets on other subjects teach that everyday words show no stance. Called plainly neutral,
# they would teach that whatever sounds real is neutral.
BACKGROUND_TWEETS = 4000
BACKGROUND_TARGET = 0.3 * np.array([0.25, 0.5, 0.25])

ACCURACY = {
    "en": (
        "English stance is a model's estimate: macro-F1 {macro_f1:.2f} (95% interval {low:.2f} to"
        " {high:.2f}), with {accuracy:.0%} of labels right, on {tweets} human-labelled tweets of"
        " late 2020 that it was not trained on."
    ),
    "fa": (
        "Persian stance is a rough guess by a model trained on invented tweets: macro-F1"
        " {macro_f1:.2f} (95% interval {low:.2f} to {high:.2f}; chance is 0.33) on only {tweets}"
        " real, model-labelled texts, so label your own sample before you publish."
    ),
}


def build(data: Path) -> None:
    """Write the weights and the card."""
    calibration, later = datasets.poddar(data)
    crowdbreaks, before_covid = datasets.crowdbreaks(data)
    check = datasets.persian_check(data)
    plain = {lang: datasets.plain_check(lang) for lang in ACCURACY}
    english = pl.concat(
        [
            datasets.english_model_labelled(data),
            datasets.cotfas(data),
            crowdbreaks,
            datasets.plain("en"),
        ]
    )
    english = datasets.without(english, pl.concat([calibration, later, before_covid, plain["en"]]))
    persian = pl.concat(
        [
            datasets.persian_invented(data),
            datasets.persian_oblique(),
            datasets.plain("fa"),
            datasets.persian_background(data, BACKGROUND_TWEETS),
        ]
    )
    persian = datasets.without(persian, pl.concat([check, plain["fa"]]))

    DEFAULT_MODEL.mkdir(exist_ok=True)
    recalibrate(_fit_english(english), calibration).save(DEFAULT_MODEL / "en.npz")
    temper(_fit_persian(persian), check).save(DEFAULT_MODEL / "fa.npz")
    # The first test of each language gives the figure that is printed beside results.
    tests = {
        "en": {
            "poddar-later-half": later,
            "crowdbreaks-held-out": before_covid,
            "plain-sentences": plain["en"],
        },
        "fa": {"real-texts": check, "plain-sentences": plain["fa"]},
    }
    _write_card({"en": english, "fa": persian}, tests)


def _fit_english(tweets: pl.DataFrame) -> Weights:
    weights = tweets["source"].replace_strict(ENGLISH_WEIGHTS).to_numpy()[:, None]
    return fit(tweets["text"], one_hot(tweets["stance"]) * weights, tweets["source"], contrast=1.0)


def _fit_persian(tweets: pl.DataFrame) -> Weights:
    targets = one_hot(tweets["stance"])
    targets[(tweets["stance"] == datasets.UNLABELLED).to_numpy()] = BACKGROUND_TARGET
    return fit(tweets["text"], targets, pl.repeat("model", len(tweets), eager=True), contrast=0.5)


def _write_card(
    trained_on: dict[str, pl.DataFrame], tests: dict[str, dict[str, pl.DataFrame]]
) -> None:
    digest = hashlib.sha256(b"".join((DEFAULT_MODEL / f"{x}.npz").read_bytes() for x in tests))
    languages = {
        lang: {"accuracy": "", "trained_on": dict(sorted(tweets["source"].value_counts().rows()))}
        for lang, tweets in trained_on.items()
    }
    card = {"name": NAME, "fingerprint": digest.hexdigest()[:16], "languages": languages}
    # Written twice, so that the figures come from the stored model as users load it.
    (DEFAULT_MODEL / CARD).write_text(json.dumps(card))
    model = NgramModel(DEFAULT_MODEL)
    for lang, sets in tests.items():
        figures = {name: measure(model, tweets, lang) for name, tweets in sets.items()}
        sentence = ACCURACY[lang].format(**next(iter(figures.values())))
        languages[lang] |= {"accuracy": sentence, "tests": figures}
        print(sentence)
    (DEFAULT_MODEL / CARD).write_text(json.dumps(card, indent=2) + "\n")


def measure(model: NgramModel, tweets: pl.DataFrame, lang: str) -> dict:
    """Score a model on labelled tweets. The interval is from 1,000 bootstrap samples."""
    found = model.predict(tweets.with_columns(folded=fold(tweets["text"]), lang=pl.lit(lang)))
    true, given = one_hot(tweets["stance"]).argmax(axis=1), one_hot(found["stance"]).argmax(axis=1)
    confusion = confusion_matrix(true, given)
    # Resampling tweets comes to the same as drawing the cells of the confusion matrix.
    cells = np.random.default_rng(0).multinomial(len(true), confusion.ravel() / len(true), 1000)
    samples = cells.reshape(-1, *confusion.shape)
    f1 = 2 * samples.diagonal(axis1=1, axis2=2) / (samples.sum(axis=1) + samples.sum(axis=2))
    low, high = np.quantile(f1.mean(axis=1), [0.025, 0.975])
    figures = {
        "macro_f1": f1_score(true, given, average="macro"),
        "low": low,
        "high": high,
        "accuracy": (true == given).mean(),
        "mean_probability_of_label": found.drop("stance")
        .to_numpy()[range(len(true)), given]
        .mean(),
    }
    return {
        "tweets": len(tweets),
        **{name: round(float(value), 3) for name, value in figures.items()},
        "true_by_given": {
            name: dict(zip(STANCES, row, strict=True))
            for name, row in zip(STANCES, confusion.tolist(), strict=True)
        },
    }
