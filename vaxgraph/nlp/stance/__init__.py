"""Stance on vaccines: what every model offers, and the model that ships."""

from pathlib import Path
from typing import Protocol

import polars as pl

DEFAULT_MODEL = Path(__file__).with_name("default")


class StanceModel(Protocol):
    """A stance classifier. It can be pickled, and no text's result depends on its batch."""

    @property
    def name(self) -> str:
        """What a study records as the source of its labels."""

    @property
    def fingerprint(self) -> str:
        """A value that changes whenever the predictions may."""

    @property
    def languages(self) -> tuple[str, ...]:
        """The ISO codes of the languages that the model was trained for."""

    @property
    def slow(self) -> bool:
        """Whether it is a transformer, which uses every core by itself."""

    def describe_accuracy(self, lang: str) -> str:
        """Say in one sentence how well the model did in a language, and on what."""

    def predict(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Return `stance`, `p_anti`, `p_neutral` and `p_pro` (Float32), a row for each text.

        The columns given are `text`, `lang`, and `folded`, which is the text after `fold`.

        The probabilities are calibrated. The label leans to rarer stances, so in a close call it
        may not be the likeliest one.

        A row is all null if its language is not one of the model's, or its text has no words.
        """


def default_model(folder: Path = DEFAULT_MODEL) -> StanceModel:
    """Return the shipped model, or a copy of it. Its weights load at the first prediction."""
    from vaxgraph.nlp.stance.shipped import ShippedModel

    return ShippedModel(folder)
