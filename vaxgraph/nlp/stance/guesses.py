"""Between arrays of scores and the frame that `StanceModel.predict` returns."""

import numpy as np
import polars as pl

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance.features import Floats

PROBABILITIES = [f"p_{name}" for name in STANCES]
HAS_WORDS = pl.col("text").is_not_null() & (pl.col("folded") != "")

# How far labels lean to rare stances: at 0 not at all, at 1 as if all were equally common.
_LEANING = 0.75


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


def leaning(shares: Floats) -> Floats:
    """What to add to each stance's score, or the rarest would be given far too seldom."""
    added: Floats = -_LEANING * np.log(shares)
    return added


def guesses(scores: Floats, lean: Floats | float = 0.0, sharpness: float = 1.0) -> pl.DataFrame:
    """From each text's log odds of each stance, its label and probabilities."""
    found = pl.DataFrame(softmax(scores * sharpness), PROBABILITIES, orient="row")
    stance = pl.Series("stance", STANCES).gather((scores + lean).argmax(axis=1))
    return found.cast(pl.Float32).insert_column(0, stance)


def unlabelled(count: int) -> pl.DataFrame:
    return guesses(np.zeros((0, len(STANCES)))).clear(count)


def overwritten(found: pl.DataFrame, rows: pl.Series, better: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column.clone().scatter(rows, better[column.name]) for column in found])
