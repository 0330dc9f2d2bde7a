"""The reasons that English anti-vaccine tweets give: the twelve labels of CAVES."""

import json
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.vocabulary import CONCERNS
from vaxgraph.nlp.stance.features import Floats, featurise
from vaxgraph.nlp.stance.guesses import HAS_WORDS
from vaxgraph.nlp.stance.network import Network
from vaxgraph.nlp.stance.ngram import Ngrams
from vaxgraph.nlp.stance.shipped import CARD, NETWORK
from vaxgraph.nlp.stance.stored import load

FOLDER = Path(__file__).parent
NGRAMS = "ngrams.npz"
LANGUAGE = "en"
_NONE = CONCERNS.index("none")


def describe_accuracy() -> str:
    return str(_card()["accuracy"])


def find_concerns(texts: pl.DataFrame) -> pl.Series:
    """From `text` and `folded`, the concerns of each text, which is taken to be English and anti.

    A text with no words gets null.
    """
    every = texts.with_row_index()
    rows = every.filter(HAS_WORDS)
    if rows.is_empty():
        return pl.Series("concerns", dtype=pl.List(pl.String)).clear(len(texts))
    features, fingerprint = featurise(rows["text"], rows["folded"]), _card()["fingerprint"]
    network = load(Network, FOLDER / NETWORK, fingerprint)
    ngrams = load(Ngrams, FOLDER / NGRAMS, fingerprint)
    text, concern = choose(network.scores(features) + ngrams.scores(features)).nonzero()
    pairs = pl.DataFrame(
        {"index": rows["index"].gather(text), "concerns": pl.Series(CONCERNS).gather(concern)}
    )
    lists = pairs.group_by("index").agg("concerns")
    return every.select("index").join(lists, "index", "left", maintain_order="left")["concerns"]


def choose(scores: Floats) -> NDArray[np.bool_]:
    """Take the concerns that score above 0, or else the best one. `none` excludes the others."""
    chosen = scores > 0
    chosen[:, _NONE] = False
    best = scores.argmax(axis=1)
    chosen[best == _NONE] = False
    chosen[np.arange(len(scores)), best] = True
    return chosen


def _card() -> dict[str, str]:
    card: dict[str, str] = json.loads((FOLDER / CARD).read_text("utf-8"))
    return card
