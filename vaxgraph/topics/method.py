"""What the three methods take, give and share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np
import polars as pl

from vaxgraph.topics.tokens import Floats, Numbers, Tokens

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Topics(Protocol):
    """The fitted topics of one language: a dataclass of arrays, which are what is stored."""

    def weights(self, counts: "csr_array") -> Floats:
        """Return each text's weights, which sum to 1. Every text must hold a word."""

    def only(self, topics: Numbers) -> Self:
        """Keep the given topics, in the given order."""


@dataclass(frozen=True)
class Corpus:
    """The sample of one language. `counts` has a row for each fitted text that holds a word."""

    counts: "csr_array"
    words: pl.Series
    held_out: Tokens
    held_out_texts: pl.Series


@dataclass(frozen=True)
class Candidate:
    """Topics, with a row for each: every word's score as its name, and a point for the map."""

    topics: Topics
    scores: Floats
    points: Floats
    perplexity: float | None = None


def word_weights(counts: "csr_array", weighting: str) -> Floats:
    """Return what one use of each word counts for: 1, or its IDF scaled to keep the total."""
    if weighting == "counts":
        return np.ones(counts.shape[1], np.float32)
    uses = counts.sum(axis=0)
    idf = np.log(counts.shape[0] / np.bincount(counts.indices, minlength=len(uses))) + 1e-3
    return np.asarray(idf * uses.sum() / (idf * uses).sum(), np.float32)


def generative(topics: Topics, uses: Floats, smoothing: float, corpus: Corpus) -> Candidate:
    """Describe topics that are distributions of words, from each word's (row's) `uses` in each.

    A word scores p log(p / its share of all words), its part in the topic's divergence from the
    corpus. Plain p would head every topic with the same common words.
    """
    chances = word_chances(uses, smoothing).T
    overall = word_chances(uses.sum(axis=1, keepdims=True), smoothing).T
    scores = np.where(uses.T >= 0.5, chances * np.log(chances / overall), -np.inf)
    return Candidate(
        topics, scores, np.sqrt(chances), _perplexity(topics, chances, corpus.held_out)
    )


def word_chances(uses: Floats, smoothing: float) -> Floats:
    """Return the chance of each word (a row) in each topic."""
    return np.asarray((uses + smoothing) / (uses.sum(axis=0) + smoothing * len(uses)))


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _perplexity(topics: Topics, chances: Floats, texts: Tokens) -> float | None:
    """Weigh each text by every other word, and score the words between (Wallach et al. 2009)."""
    odd = texts.places() % 2 == 1
    if not odd.any():
        return None
    rows, asked = np.unique(texts.text[odd], return_inverse=True)
    weights = topics.weights(texts.only(~odd).counts()[rows])
    found = (weights[asked] * chances.T[texts.word[odd]]).sum(axis=1)
    return float(np.exp(-np.log(found).mean()))
