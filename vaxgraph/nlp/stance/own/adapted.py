"""The default model, plus for some languages a linear correction from the user's labels."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance import StanceModel, default_model
from vaxgraph.nlp.stance.features import Floats, featurise
from vaxgraph.nlp.stance.guesses import HAS_WORDS, PROBABILITIES, guesses, overwritten
from vaxgraph.nlp.stance.own.card import StoredModel

if TYPE_CHECKING:
    from scipy import sparse

# The copy of the default that was corrected, since a later release's has other weights.
BASE = "base"

_BATCH = 10_000
_LEAST_PROBABILITY = 1e-4


@dataclass(frozen=True)
class Vocabulary:
    """The n-grams that a correction reads."""

    slots: NDArray[np.integer]
    rarity: Floats
    # Added to a text's squared length, so that a few known words stay weak evidence.
    damping: Floats

    def weigh(self, counts: "tuple[sparse.csr_array, ...]") -> "sparse.csr_array":
        """TF-IDF, with word and character n-grams each scaled to about unit length."""
        blocks = [block[:, self.slots].log1p().multiply(self.rarity) for block in counts]
        words, pieces = (
            block.multiply(1 / np.sqrt(block.power(2).sum(axis=1) + extra)[:, None])
            for block, extra in zip(blocks, self.damping, strict=True)
        )
        return (words + pieces).tocsr()


@dataclass(frozen=True)
class Correction:
    vocabulary: Vocabulary
    # A row for each slot, then one for the base's score of each stance, then the intercepts.
    weights: Floats
    leaning: Floats

    def scores(self, counts: "tuple[sparse.csr_array, ...]", base: Floats) -> Floats:
        ngrams, slopes, intercepts = np.split(self.weights, [-len(STANCES) - 1, -1])
        found: Floats = self.vocabulary.weigh(counts) @ ngrams + base + base @ slopes + intercepts
        return found

    def apply(self, texts: pl.DataFrame, guessed: pl.DataFrame) -> pl.DataFrame:
        """Correct what the base model guessed for texts that have words."""
        return guesses(self.scores(ngram_counts(texts), log_odds(guessed)), self.leaning)

    def save(self, path: Path) -> None:
        arrays = asdict(self.vocabulary)
        np.savez_compressed(path, weights=self.weights, leaning=self.leaning, **arrays)


class AdaptedModel(StoredModel):
    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        texts = texts.select(pl.col("text", "folded", "lang").cast(pl.String))
        found = _open_base(self.folder / BASE, self.fingerprint).predict(texts)
        for lang in self.languages:
            if (name := f"{lang}.npz") in self.card.files:
                chosen = texts.with_row_index().filter(HAS_WORDS, lang=lang)
                for batch in chosen.iter_slices(_BATCH):
                    correction = load_correction(self.folder / name, self.fingerprint)
                    rows = batch["index"]
                    found = overwritten(found, rows, correction.apply(batch, found[rows]))
        return found


@lru_cache(maxsize=2)
def _open_base(folder: Path, fingerprint: str) -> StanceModel:
    return default_model(folder)


def ngram_counts(texts: pl.DataFrame) -> "tuple[sparse.csr_array, ...]":
    from vaxgraph.nlp.stance.fitting import count_ngrams

    return count_ngrams(featurise(texts["text"], texts["folded"]))


def log_odds(guessed: pl.DataFrame) -> Floats:
    """The base's centred scores, which are 0 in a language that it lacks."""
    probabilities = guessed.select(pl.col(PROBABILITIES).cast(pl.Float64).fill_null(1.0))
    logs = np.log(probabilities.to_numpy() + _LEAST_PROBABILITY)
    centred: Floats = logs - logs.mean(axis=1, keepdims=True)
    return centred


@lru_cache(maxsize=8)
def load_correction(path: Path, fingerprint: str) -> Correction:
    with np.load(path, allow_pickle=False) as arrays:
        vocabulary = Vocabulary(arrays["slots"], arrays["rarity"], arrays["damping"])
        return Correction(vocabulary, arrays["weights"], arrays["leaning"])
