"""Trains the model of concerns, measures it on the CAVES splits and writes its card."""

import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, jaccard_score, precision_recall_curve

from training import cards, datasets, losses
from training.fit import fit_each_of, save
from training.mixture import renamed
from training.student import HIDDEN, Student
from vaxgraph.core.vocabulary import CONCERNS
from vaxgraph.nlp import concerns
from vaxgraph.nlp.stance import default_model
from vaxgraph.nlp.stance.features import Features, Floats, featurise
from vaxgraph.nlp.stance.network import Network
from vaxgraph.nlp.stance.ngram import Ngrams
from vaxgraph.nlp.stance.shipped import NETWORK
from vaxgraph.nlp.text import fold

LOSSES = {
    "cross-entropy": losses.cross_entropy,
    "distribution-balanced": losses.distribution_balanced,
}
FOLDS = 3
ACCURACY = (
    "Concerns are a model's estimate: macro-F1 {macro_f1:.2f} and Jaccard {jaccard:.2f} on"
    " {tweets:,} human-labelled English anti tweets (CAVES) that it was not trained on."
)


def build(data: Path, stance_network: Student) -> dict[str, float]:
    """Store the model of the loss that does best on the validation split. Return their scores."""
    held_out, validation = datasets.caves_held_out(data), datasets.caves(data, "val")
    graded = datasets.without(datasets.graded_concerns(data), held_out)
    tweets = datasets.without(datasets.half_as_typed(datasets.caves(data, "train")), held_out)

    torch.manual_seed(0)
    start = copy.deepcopy(stance_network)
    start.output = torch.nn.Linear(HIDDEN, len(CONCERNS))
    start.fit(renamed(graded["text"]), losses.cross_entropy(_marks(graded)), epochs=4, pace=2)

    fold_of = np.arange(len(tweets)) % FOLDS
    parts = [*(tweets.filter(fold_of != number) for number in range(FOLDS)), tweets]
    ngrams = [fit_each_of(part["text"], _marks(part)) for part in parts]
    models, scores = {}, {}
    for name, loss in LOSSES.items():
        networks = []
        for part in parts:
            student = copy.deepcopy(start)
            student.fit(part["text"], loss(_marks(part)), epochs=4, pace=0.8)
            networks.append(student.rounded())
        models[name] = _blend(networks, ngrams, [tweets.filter(fold_of == n) for n in range(FOLDS)])
        chosen = concerns.choose(sum(each.scores(_features(validation)) for each in models[name]))
        scores[name] = round(f1_score(_marks(validation), chosen, average="macro"), 3)
    network, linear = models[max(scores, key=scores.get)]
    save(network, concerns.FOLDER / NETWORK)
    save(linear, concerns.FOLDER / concerns.NGRAMS)
    cards.write(concerns.FOLDER, {"fingerprint": cards.fingerprint({}, concerns.FOLDER)})
    return scores


def measure(data: Path, by_loss: dict[str, float]) -> None:
    test = figures(datasets.caves(data, "test"))
    card = {
        "fingerprint": cards.fingerprint({}, concerns.FOLDER),
        "accuracy": ACCURACY.format(**test),
        "validation_macro_f1": by_loss,
        "test": test,
    }
    cards.write(concerns.FOLDER, card)
    print(card["accuracy"])


def figures(tweets: pl.DataFrame) -> dict:
    """Score the stored model, also where it reads only the tweets that the stance model finds."""
    texts = tweets.select("text", folded=fold(tweets["text"]), lang=pl.lit("en"))
    true, given = _marks(tweets), _marks(concerns.find_concerns(texts).to_frame())
    anti = default_model().predict(texts)["stance"].eq_missing("anti").to_numpy()
    each = f1_score(true, given, average=None)
    return {
        "tweets": len(tweets),
        "macro_f1": round(each.mean(), 3),
        "jaccard": round(jaccard_score(true, given, average="samples"), 3),
        "called_anti": round(anti.mean(), 3),
        "macro_f1_after_stance": round(f1_score(true, given * anti[:, None], average="macro"), 3),
        "f1": dict(zip(CONCERNS, each.round(2).tolist(), strict=True)),
        "true_tweets": dict(zip(CONCERNS, true.sum(axis=0).tolist(), strict=True)),
        "given_tweets": dict(zip(CONCERNS, given.sum(axis=0).tolist(), strict=True)),
    }


def _blend(
    networks: list[Network], ngrams: list[Ngrams], held_out: list[pl.DataFrame]
) -> tuple[Network, Ngrams]:
    """Weigh the last network and n-grams, by how the earlier ones did on tweets kept from them.

    Each concern's scores are then moved so that 0 is where its F1 is highest: at a calibrated
    probability of half that F1 (Lipton et al. 2014).
    """
    features = [_features(tweets) for tweets in held_out]
    scores = [
        np.vstack([model.scores(each) for model, each in zip(models, features, strict=False)])
        for models in (networks, ngrams)
    ]
    slopes, shifts = [], []
    for pair, has in zip(np.transpose(scores), _marks(pl.concat(held_out)).T, strict=True):
        fitted = LogisticRegression().fit(pair, has)
        precision, recall, _ = precision_recall_curve(has, fitted.decision_function(pair))
        best = np.max(2 * precision * recall / (precision + recall + 1e-9))
        slopes.append(fitted.coef_[0])
        shifts.append(fitted.intercept_[0] - logit(best / 2))
    (of_network, of_ngrams), network, linear = np.transpose(slopes), networks[-1], ngrams[-1]
    return (
        replace(
            network,
            output=network.output * of_network,
            output_biases=network.output_biases * of_network,
        ),
        replace(
            linear,
            coefficients=(linear.coefficients * of_ngrams).astype(np.float16),
            intercepts=linear.intercepts * of_ngrams + shifts,
        ),
    )


def _features(tweets: pl.DataFrame) -> Features:
    return featurise(tweets["text"], fold(tweets["text"]))


def _marks(tweets: pl.DataFrame) -> Floats:
    has = (tweets["concerns"].list.contains(name).fill_null(False) for name in CONCERNS)
    return np.column_stack([column.to_numpy() for column in has]).astype(int)
