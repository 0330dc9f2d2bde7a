"""What the three methods take, give and share.

Each method's module has `prepare(corpus, recipe)`, which returns a `Fitter`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vaxgraph.topics.tokens import Floats, Numbers, Tokens
from vaxgraph.topics.weighing import Topics

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Corpus:
    """The sample of one language. `counts` has a row for each fitted text that holds a word."""

    counts: "csr_array"
    words: pl.Series
    held_out: Tokens
    held_out_texts: pl.Series


@dataclass(frozen=True)
class Candidate:
    """Topics, with a row for each: every word's score as its name, and a point for the map.

    `agrees` says of some held-out texts whether the encoder gives them the same topic.
    """

    topics: Topics
    scores: Floats
    points: Floats
    perplexity: float | None = None
    agrees: tuple[bool, ...] = ()


Fitter = Callable[[int], Candidate]


def word_weights(counts: "csr_array", weighting: str) -> Floats:
    """Return what one use of each word counts for: 1, or its IDF scaled to keep the total."""
    if weighting == "counts":
        return np.ones(counts.shape[1], np.float32)
    uses, rarity = counts.sum(axis=0), idf(counts)
    return np.asarray(rarity * uses.sum() / (rarity * uses).sum(), np.float32)


def idf(counts: "csr_array") -> Floats:
    return np.asarray(np.log((counts.shape[0] + 1) / counts.sign().sum(axis=0)))


def tally(held: "csr_array", topic: Numbers, size: int) -> Floats:
    """Return each word's (row's) uses in each topic, given one topic for each text."""
    cells = held.indices.astype(np.intp) * size + np.repeat(topic, np.diff(held.indptr))
    return np.bincount(cells, held.data, held.shape[1] * size).reshape(-1, size).astype(float)


def word_chances(uses: Floats, smoothing: float) -> Floats:
    """Return the chance of each word (a row) in each topic."""
    return np.asarray((uses + smoothing) / (uses.sum(axis=0) + smoothing * len(uses)))


def divergence(shares: Floats, overall: Floats) -> Floats:
    """Score each word (a column) by its part in each topic's divergence from the `overall` uses.

    Its share alone would head every topic with the same common words.
    """
    return np.asarray(shares * np.log(shares * overall.sum() / overall))


def generative(topics: Topics, uses: Floats, smoothing: float, corpus: Corpus) -> Candidate:
    """Describe topics that are distributions of words, from each word's (row's) `uses` in each."""
    shares = word_chances(uses, 1e-9).T
    scores = divergence(shares, uses.sum(axis=1))
    chances = word_chances(uses, smoothing)
    return Candidate(topics, scores, np.sqrt(shares), _perplexity(topics, chances, corpus.held_out))


def _perplexity(topics: Topics, chances: Floats, texts: Tokens) -> float | None:
    """Weigh each text by every other word, and score the words between (Wallach et al. 2009)."""
    odd = texts.places() % 2 == 1
    if not odd.any():
        return None
    rows, asked = np.unique(texts.text[odd], return_inverse=True)
    weights = topics.weights(texts.only(~odd).counts()[rows])
    found = (weights[asked] * chances[texts.word[odd]]).sum(axis=1)
    return float(np.exp(-np.log(found).mean()))
