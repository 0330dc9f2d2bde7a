"""Suggesting a topic's factor from its words, with the word vectors of the shipped stance model."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from vaxgraph.nlp.stance import DEFAULT_MODEL
from vaxgraph.nlp.stance.features import Floats, featurise
from vaxgraph.nlp.stance.network import Network, word_rows
from vaxgraph.nlp.stance.shipped import NETWORK
from vaxgraph.nlp.text import fold
from vaxgraph.topics.factors import FACTORS

_WORDS = Path(__file__).with_name("words.toml")
SIMILARITIES = tuple(f"cosine_{factor.replace('-', '_')}" for factor in FACTORS)


def suggest(topics: pl.DataFrame) -> pl.DataFrame:
    """From `lang` and `words`: the `suggested` factor, its `margin`, and the three similarities.

    A similarity is the mean, over the topic's words, of the cosine with the factor's nearest word.
    The margin is the best one's lead over the next. A topic with no known word has nulls.

    >>> words = [["fever", "headache", "sore"], ["governor", "pharmacies", "shipments"]]
    >>> suggest(pl.DataFrame({"lang": "en", "words": words}))["suggested"].to_list()
    ['vaccine', 'health-system']
    """
    rows: list[tuple[str | float | None, ...]] = []
    for lang, words in topics.select("lang", "words").iter_rows():
        if not len(own := _vectors(words)):
            rows.append((None,) * (2 + len(FACTORS)))
            continue
        cosines = np.array([(own @ each.T).max(axis=1).mean() for each in _factors(lang)]).round(4)
        second, best = np.sort(cosines)[-2:]
        rows.append((FACTORS[cosines.argmax()], round(best - second, 4), *cosines))
    schema = {"suggested": pl.String, **dict.fromkeys(["margin", *SIMILARITIES], pl.Float64)}
    return pl.DataFrame(rows, schema, orient="row")


@cache
def _factors(lang: str) -> list[Floats]:
    described = tomllib.loads(_WORDS.read_text("utf-8"))
    return [_vectors(described[factor][lang].split()) for factor in FACTORS]


def _vectors(words: list[str]) -> Floats:
    """A vector of length 1 for each word that has one."""
    if (folded := fold(pl.Series([" ".join(words)])))[0] == "":
        return np.zeros((0, 0))
    features, network = featurise(folded, folded), _network()
    rows = word_rows(network.words, features)[features.token_word]
    found = network.vectors[rows[rows > 0]].astype(float)
    unit: Floats = found / np.linalg.norm(found, axis=1, keepdims=True)
    return unit


@cache
def _network() -> Network:
    with np.load(DEFAULT_MODEL / NETWORK) as arrays:
        return Network(**arrays)
