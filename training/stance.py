"""Trains the shipped stance model, measures it on held-out tweets and writes its card."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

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
from vaxgraph.nlp.stance import DEFAULT_MODEL, default_model
from vaxgraph.nlp.stance.features import Floats, featurise
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.network import Network
from vaxgraph.nlp.stance.ngram import Ngrams
from vaxgraph.nlp.stance.shipped import CARD, NETWORK
from vaxgraph.nlp.text import fold

NAME = "vaxgraph-stance"
EPOCHS = 4
# The network's share of a score. The n-grams have the rest.
NETWORK_SHARE = 0.55
# In English people set the lines between stances. Each set counts the same, whatever its size.
CALIBRATED_ON = {"en": ("poddar-earlier-half", "crowdbreaks"), "fa": ("persian-written",)}
# Persian is calibrated on written tweets, which are easier than real ones.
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


def teach(student: Student, texts: pl.Series, wanted: Floats) -> None:
    weights = torch.tensor(wanted, dtype=torch.float32)
    student.fit(texts, lambda scores, rows: -(weights[rows] * scores.log_softmax(1)).sum(), EPOCHS)


def fit_ngrams(tweets: pl.DataFrame) -> Ngrams:
    return fit_one_of(tweets["text"], targets(tweets), 1 - NETWORK_SHARE)


def write(network: Network, ngrams: dict[str, Ngrams], data: Mixture) -> None:
    """Calibrate each language on its development sets, and store the model."""
    save(network, DEFAULT_MODEL / NETWORK)
    languages = {}
    for lang, linear in ngrams.items():
        sets = [data.development[name] for name in CALIBRATED_ON[lang]]
        score = partial(_scores, network, linear)
        scores = [score(tweets) for tweets in sets]
        wanted = [one_hot(tweets["stance"]) for tweets in sets]
        sharpness, shift = _calibration(scores, wanted)
        save(replace(linear, intercepts=linear.intercepts + shift), DEFAULT_MODEL / f"{lang}.npz")
        sources = data.train.filter(lang=lang)["source"].value_counts()
        languages[lang] = {
            "sharpness": round(sharpness * DOUBT[lang], 4),
            "leaning": (_best_leaning(score, data, lang) - shift).round(4).tolist(),
            "trained_on": dict(sorted(sources.rows())),
        }
    fingerprint = cards.fingerprint(DEFAULT_MODEL, languages)
    cards.write(DEFAULT_MODEL, {"name": NAME, "fingerprint": fingerprint, "languages": languages})


def measure(data: Mixture) -> None:
    """Add to the card what the stored model scores, loaded as users load it."""
    card, model = json.loads((DEFAULT_MODEL / CARD).read_text("utf-8")), default_model()
    for lang, entry in card["languages"].items():
        for kind, sets in {"tests": data.tests, "development": data.development}.items():
            chosen = cards.in_language(sets, lang).items()
            entry[kind] = {name: cards.stance_figures(model, tweets) for name, tweets in chosen}
        entry["accuracy"] = ACCURACY[lang].format(**next(iter(entry["tests"].values())))
        print(entry["accuracy"])
    cards.write(DEFAULT_MODEL, card)


def _calibration(scores: list[Floats], wanted: list[Floats]) -> tuple[float, Floats]:
    """Return a factor for all scores, and what to add to each stance's score before it."""

    def loss(x: Floats) -> float:
        pairs = zip(scores, wanted, strict=True)
        return -sum((true * log_softmax(x[0] * (z + x[1:]), axis=1)).mean() for z, true in pairs)

    found = minimize(loss, [1.0, *np.zeros(len(STANCES))]).x
    return float(found[0]), found[1:]


def _best_leaning(score: Callable[[pl.DataFrame], Floats], data: Mixture, lang: str) -> Floats:
    """Return what to add to the scores for the best F1, from a grid too coarse to overfit.

    A set that is not calibrated on counts for anti alone: its labeller calls too few tweets pro.
    """
    sets = [
        (one_hot(tweets["stance"]).argmax(axis=1), score(tweets), name in CALIBRATED_ON[lang])
        for name, tweets in cards.in_language(data.development, lang).items()
    ]

    def total(leaning: Floats) -> float:
        return sum(
            f1_score(true, (z + leaning).argmax(axis=1), average=None)[: None if whole else 1].sum()
            for true, z, whole in sets
        )

    steps = np.linspace(-0.2, 0.4, 4)
    return max((np.array([anti, 0, pro]) for anti in steps for pro in steps), key=total)


def _scores(network: Network, ngrams: Ngrams, tweets: pl.DataFrame) -> Floats:
    features = featurise(tweets["text"], fold(tweets["text"]))
    return network.scores(features) + ngrams.scores(features)
