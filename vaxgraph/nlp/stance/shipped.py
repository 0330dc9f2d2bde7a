"""The shipped stance model: one network for all its languages, and n-grams for each."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from vaxgraph.nlp.stance.features import Floats, featurise
from vaxgraph.nlp.stance.guesses import HAS_WORDS, guesses, overwritten, unlabelled
from vaxgraph.nlp.stance.network import Network
from vaxgraph.nlp.stance.ngram import Ngrams
from vaxgraph.nlp.stance.stored import load

CARD = "card.json"
NETWORK = "network.npz"

_BATCH = 25_000


class ShippedModel:
    """The model in a folder: the card, the network, and a file such as `en.npz` per language."""

    slow = False

    def __init__(self, folder: Path) -> None:
        card = json.loads((folder / CARD).read_text(encoding="utf-8"))
        self._folder = folder
        self._entries = card["languages"]
        self.name: str = card["name"]
        self.fingerprint: str = card["fingerprint"]
        self.languages = tuple(self._entries)

    def describe_accuracy(self, lang: str) -> str:
        if lang not in self._entries:
            return f"The stance model was not trained for {lang!r} and labels no such tweet."
        return str(self._entries[lang]["accuracy"])

    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        rows = texts.select(pl.col("text", "folded", "lang").cast(pl.String)).with_row_index()
        found = unlabelled(len(rows))
        for lang, entry in self._entries.items():
            for batch in rows.filter(HAS_WORDS, lang=lang).iter_slices(_BATCH):
                scores = self.scores(batch, lang) + np.array(entry["shift"])
                guessed = guesses(scores, np.array(entry["leaning"]), entry["sharpness"])
                found = overwritten(found, batch["index"], guessed)
        return found

    def scores(self, texts: pl.DataFrame, lang: str) -> Floats:
        """Return the log odds of each stance before calibration, for texts that have words."""
        network = load(Network, self._folder / NETWORK, self.fingerprint)
        ngrams = load(Ngrams, self._folder / f"{lang}.npz", self.fingerprint)
        features = featurise(texts["text"], texts["folded"])
        return network.scores(features) + ngrams.scores(features)
