"""A model's card: its fingerprint, and what it scores on held-out texts."""

import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import confusion_matrix, f1_score

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import StanceModel
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.shipped import CARD
from vaxgraph.nlp.text import fold


def write(folder: Path, card: dict) -> None:
    (folder / CARD).write_text(json.dumps(card, indent=2) + "\n")


def fingerprint(settings: dict, *folders: Path) -> str:
    files = sorted({file for folder in folders for file in folder.glob("*.npz")})
    weights = b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(weights + json.dumps(settings).encode()).hexdigest()[:16]


def in_language(sets: dict[str, pl.DataFrame], lang: str) -> dict[str, pl.DataFrame]:
    return {name: tweets for name, tweets in sets.items() if tweets["lang"][0] == lang}


def stance_figures(model: StanceModel, tweets: pl.DataFrame) -> dict:
    """Score a model on labelled tweets. The interval is from 1,000 bootstrap samples."""
    found = model.predict(tweets.with_columns(folded=fold(tweets["text"])))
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
