"""A linear stance model on word and character n-grams, with one set of weights per language."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance.features import SLOTS, Features, Indices, featurise

CARD = "card.json"

_BATCH = 20_000

Floats = NDArray[np.floating]


@dataclass(frozen=True)
class Weights:
    """What training learns for one language."""

    # The slots in use and, for each, the size of its feature and its weight for each stance.
    slots: NDArray[np.integer]
    scales: Floats
    coefficients: Floats
    intercepts: Floats
    # Added to a text's squared length: one for its word n-grams, one for its character n-grams.
    damping: Floats
    # The label is the stance whose probability, times this, is highest. Without it the rarest
    # stance would be given far less often than it occurs.
    priorities: Floats

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            slots=self.slots.astype(np.uint32),
            scales=self.scales.astype(np.float16),
            coefficients=self.coefficients.astype(np.float16),
            intercepts=self.intercepts,
            damping=self.damping,
            priorities=self.priorities,
        )


class NgramModel:
    """The model in a folder: `card.json`, and a file such as `en.npz` for each language."""

    def __init__(self, folder: Path) -> None:
        card = json.loads((folder / CARD).read_text(encoding="utf-8"))
        self._folder = folder
        self._accuracy: dict[str, str] = {
            lang: entry["accuracy"] for lang, entry in card["languages"].items()
        }
        self.name: str = card["name"]
        self.fingerprint: str = card["fingerprint"]
        self.languages = tuple(self._accuracy)

    def describe_accuracy(self, lang: str) -> str:
        untrained = f"The stance model was not trained for {lang!r} and labels no such tweet."
        return self._accuracy.get(lang, untrained)

    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        rows = texts.select(pl.col("text", "folded", "lang").cast(pl.String)).with_row_index()
        found = np.full((len(rows), len(STANCES)), np.nan, np.float32)
        labels = np.full(len(rows), len(STANCES))
        for lang in self.languages:
            for batch in rows.drop_nulls().filter(lang=lang).iter_slices(_BATCH):
                weights, table = _load(self._folder / f"{lang}.npz", self.fingerprint)
                features = featurise(batch["text"], batch["folded"])
                probabilities = _probabilities(features, table, weights)
                probabilities = probabilities[features.has_words]
                index = batch["index"].to_numpy()[features.has_words]
                found[index] = probabilities
                labels[index] = (probabilities * weights.priorities).argmax(axis=1)
        columns = pl.DataFrame(found, [f"p_{name}" for name in STANCES], orient="row")
        stance = pl.Series("stance", [*STANCES, None]).gather(labels)
        return columns.fill_nan(None).insert_column(0, stance)


@lru_cache(maxsize=8)
def _load(path: Path, fingerprint: str) -> tuple[Weights, Floats]:
    """Read weights, and lay out each slot's score for each stance and its squared size.

    The fingerprint is part of the cache's key, so a model trained again is read again.
    """
    with np.load(path, allow_pickle=False) as arrays:
        weights = Weights(**arrays)
    scales = weights.scales.astype(np.float32)[:, None]
    table = np.zeros((SLOTS, len(STANCES) + 1), np.float32)
    table[weights.slots] = np.hstack([weights.coefficients * scales, scales**2])
    return weights, table


def _probabilities(features: Features, table: Floats, weights: Weights) -> Floats:
    grams = _sums(features.gram_text, table.take(features.gram_slot, 0), features.texts)
    by_word = _sums(
        features.piece_word, table.take(features.piece_slot, 0), features.distinct_words
    )
    pieces = _sums(features.token_text, by_word.take(features.token_word, 0), features.texts)
    scores = weights.intercepts + sum(map(_scaled, (grams, pieces), weights.damping))
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


def _sums(groups: Indices, rows: Floats, count: int) -> Floats:
    return np.column_stack([np.bincount(groups, column, count) for column in rows.T])


def _scaled(sums: Floats, damping: float) -> Floats:
    """Divide each text's scores by its length, damped so that a few words stay weak evidence."""
    scores: Floats = sums[:, :-1] / np.sqrt(sums[:, -1:] + damping)
    return scores
