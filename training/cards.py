"""A model's card: its fingerprint, and what it scores on held-out texts."""

import hashlib
import json
from pathlib import Path

import numpy as np
import polars as pl

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import StanceModel
from vaxgraph.nlp.stance.fitting import one_hot
from vaxgraph.nlp.stance.shipped import CARD
from vaxgraph.nlp.text import fold
from vaxgraph.pipeline.model_scores import confusion
from vaxgraph.queries.agreement import accuracy, macro_f1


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
    table = confusion(tweets["stance"], found["stance"])
    # Resampling tweets comes to the same as drawing the cells of the confusion matrix.
    cells = np.random.default_rng(0).multinomial(len(tweets), table.ravel() / len(tweets), 1000)
    low, high = np.quantile(macro_f1(cells.reshape(-1, *table.shape)), [0.025, 0.975])
    of_label = (found.drop("stance").to_numpy() * one_hot(found["stance"])).sum(axis=1)
    figures = {
        "macro_f1": macro_f1(table),
        "low": low,
        "high": high,
        "accuracy": accuracy(table),
        "mean_probability_of_label": of_label.mean(),
    }
    return {
        "tweets": len(tweets),
        **{name: round(float(value), 3) for name, value in figures.items()},
        "true_by_given": {
            name: dict(zip(STANCES, row, strict=True))
            for name, row in zip(STANCES, table.astype(int).tolist(), strict=True)
        },
    }
