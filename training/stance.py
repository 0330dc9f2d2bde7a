"""Trains the default stance model, and calibrates and measures both shipped ones."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.metrics import f1_score

from training import cards
from training.fit import fit_one_of, save
from training.mixture import Mixture, targets
from training.student import Student
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import DEFAULT_MODEL, StanceModel
from vaxgraph.nlp.stance.features import Floats
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.shipped import CARD, NETWORK, ShippedModel
from vaxgraph.nlp.text import fold

LANGUAGES = ("en", "fa")
EPOCHS = 4
# The network's share of a score. The n-grams have the rest.
NETWORK_SHARE = 0.55
# In English people set the lines between stances. Each set counts the same, whatever its size.
CALIBRATED_ON = {"en": ("poddar-earlier-half", "crowdbreaks"), "fa": ("persian-written",)}
# Persian is calibrated on invented tweets, which are easier than real ones.
DOUBT = {"en": 1.0, "fa": 0.6}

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


def build_network(data: Mixture, taught: Floats, words: pl.Series, vectors: Floats) -> Student:
    """Learn both languages from their labels, and from the teacher's for the other tweets."""
    tweets = data.train.filter(pl.col("lang").is_in(LANGUAGES))
    wanted = torch.tensor(np.vstack([targets(tweets), taught]), dtype=torch.float32)
    torch.manual_seed(0)
    student = Student(words, vectors, len(STANCES))
    student.fit(
        pl.concat([tweets["text"], data.rest["text"]]),
        lambda scores, rows: -(wanted[rows] * scores.log_softmax(dim=1)).sum(),
        EPOCHS,
    )
    save(student.rounded(NETWORK_SHARE), DEFAULT_MODEL / NETWORK)
    return student


def build_ngrams(data: Mixture, taught: Floats) -> None:
    for lang in LANGUAGES:
        tweets = data.train.filter(lang=lang)
        texts, wanted = tweets["text"], targets(tweets)
        if lang == "en":
            texts, wanted = pl.concat([texts, data.rest["text"]]), np.vstack([wanted, taught])
        save(fit_one_of(texts, wanted, 1 - NETWORK_SHARE), DEFAULT_MODEL / f"{lang}.npz")


def calibrate(folder: Path, model: ShippedModel, data: Mixture) -> None:
    """Write in the card how scores become probabilities and labels, from the development sets."""
    languages = {}
    for lang in LANGUAGES:
        sets = {
            name: (
                one_hot(tweets["stance"]),
                model.scores(tweets.with_columns(folded=fold(tweets["text"])), lang),
            )
            for name, tweets in cards.in_language(data.development, lang).items()
        }
        sharpness, shift = _calibration([sets[name] for name in CALIBRATED_ON[lang]])
        leaning = _best_leaning(sets, CALIBRATED_ON[lang])
        languages[lang] = {
            "shift": shift.round(4).tolist(),
            "sharpness": round(sharpness * DOUBT[lang], 4),
            "leaning": (leaning - shift).round(4).tolist(),
            "development_macro_f1": {
                name: round(_f1(true, scores + leaning).mean(), 3)
                for name, (true, scores) in sets.items()
            },
        }
    fingerprint = cards.fingerprint(languages, folder, DEFAULT_MODEL)
    cards.write(folder, {"name": model.name, "fingerprint": fingerprint, "languages": languages})


def measure(folder: Path, model: StanceModel, data: Mixture) -> None:
    """Add to the card what the stored model scores on the tests, loaded as users load it."""
    card = json.loads((folder / CARD).read_text("utf-8"))
    for lang, entry in card["languages"].items():
        tests = cards.in_language(data.tests, lang).items()
        entry["tests"] = {name: cards.stance_figures(model, tweets) for name, tweets in tests}
        entry["accuracy"] = ACCURACY[lang].format(**next(iter(entry["tests"].values())))
        print(f"{model.name}: {entry['accuracy']}")
    cards.write(folder, card)


def _calibration(sets: list[tuple[Floats, Floats]]) -> tuple[float, Floats]:
    """Return a factor for all scores, and what to add to each stance's score before it."""

    def loss(x: Floats) -> float:
        return -sum((true * log_softmax(x[0] * (z + x[1:]), axis=1)).mean() for true, z in sets)

    found = minimize(loss, [1.0, *np.zeros(len(STANCES))]).x
    return float(found[0]), found[1:]


def _best_leaning(sets: dict[str, tuple[Floats, Floats]], whole: tuple[str, ...]) -> Floats:
    """Return what to add to the scores for the best F1, from a grid too coarse to overfit.

    A set outside `whole` counts half, since its labeller calls too few tweets pro.
    """

    def total(leaning: Floats) -> float:
        each = {name: _f1(true, scores + leaning) for name, (true, scores) in sets.items()}
        return sum(f1.mean() * (1 if name in whole else 0.5) for name, f1 in each.items())

    steps = np.linspace(-0.2, 0.4, 4)
    return max((np.array([anti, 0, pro]) for anti in steps for pro in steps), key=total)


def _f1(true: Floats, scores: Floats) -> Floats:
    return f1_score(true.argmax(axis=1), scores.argmax(axis=1), average=None)
