"""A transformer that labels a study. Opening one imports nothing heavy."""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.stance.guesses import HAS_WORDS, guesses, overwritten, unlabelled
from vaxgraph.nlp.stance.own.card import Stance, StoredModel

if TYPE_CHECKING:
    from vaxgraph.nlp.stance.own.pretrained import Classifier

WEIGHTS = "transformer"
INSTALL = "Install the extra: pip install 'vaxgraph[transformers]'."


class TransformerModel(StoredModel):
    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        texts = texts.select(pl.col("text", "folded", "lang").cast(pl.String))
        chosen = texts.with_row_index().filter(HAS_WORDS, pl.col("lang").is_in(self.languages))
        found = unlabelled(len(texts))
        if chosen.is_empty():
            return found
        require_extra(f"The model {self.folder.name}")
        classifier = _load(self.folder / WEIGHTS, self.card.outputs, self.fingerprint)
        scores = classifier.scores(chosen["text"])
        guessed = guesses(scores, np.array(self.card.leaning), self.card.sharpness)
        return overwritten(found, chosen["index"], guessed)


def installed(package: str) -> bool:
    return find_spec(package) is not None


def require_extra(subject: str) -> None:
    if not (installed("torch") and installed("transformers")):
        raise InputError(f"{subject} needs torch and transformers. {INSTALL}")


@lru_cache(maxsize=1)
def _load(folder: Path, outputs: tuple[Stance, ...], fingerprint: str) -> "Classifier":
    from vaxgraph.nlp.stance.own.pretrained import Classifier, Source

    return Classifier(*Source(str(folder)).load_trained(), outputs)
