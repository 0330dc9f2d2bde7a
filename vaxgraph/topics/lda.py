"""Latent Dirichlet allocation, by collapsed variational Bayes (CVB0; Asuncion et al. 2009).

Each use of a word has a share in each topic. A sweep sets all shares at once to what a collapsed
Gibbs sampler would draw from: (the text's other words in the topic + alpha) x (the word's other
uses in the topic + beta) / (the topic's size + beta for each word).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from vaxgraph.topics.method import Candidate, Corpus, generative, word_chances, word_weights
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.tokens import Floats, Numbers

_ALPHA, _BETA = 0.1, 0.01
_SWEEPS, _ASSIGNING_SWEEPS = 100, 12


@dataclass(frozen=True)
class LdaTopics:
    """`chances` of each word (a row) in each topic, each topic's `prior`, and each word's weight."""

    chances: Floats
    prior: Floats
    word_weights: Floats

    def weights(self, counts: csr_array) -> Floats:
        uses = _Uses(counts, self.word_weights)
        chances = self.chances[counts.indices]
        shares = _normalised(chances * self.prior)
        for _ in range(_ASSIGNING_SWEEPS):
            others = (uses.by_text @ shares + self.prior)[uses.text] - shares * uses.own
            # Half steps, or the two words of a short text would swap topics for ever.
            shares = (shares + _normalised(others * chances)) / 2
        return _normalised(uses.by_text @ shares)

    def only(self, topics: Numbers) -> Self:
        return replace(self, chances=self.chances[:, topics], prior=self.prior[topics])


def candidates(corpus: Corpus, sizes: Sequence[int], recipe: Recipe) -> Iterator[Candidate]:
    weights = word_weights(corpus.counts, recipe.weighting)
    uses = _Uses(corpus.counts, weights)
    by_word = csr_array((uses.by_text.data, (corpus.counts.indices, uses.by_text.indices)))
    for size in sizes:
        shares = np.random.default_rng(recipe.seed).random((len(uses.text), size), np.float32)
        shares = _normalised(shares)
        for _ in range(_SWEEPS):
            in_words = by_word @ shares
            own = shares * uses.own
            others = (uses.by_text @ shares + _ALPHA)[uses.text] - own
            others *= (in_words + _BETA)[corpus.counts.indices] - own
            others /= in_words.sum(axis=0) + _BETA * len(in_words)
            shares = _normalised(others)
        in_words = by_word @ shares
        prior = np.full(size, _ALPHA, np.float32)
        topics = LdaTopics(word_chances(in_words, _BETA), prior, weights)
        yield generative(topics, in_words, _BETA, corpus)


class _Uses:
    """Each word of each text: its `text`, its `own` weight, and the sum over a text's words."""

    def __init__(self, counts: csr_array, weights: Floats) -> None:
        own = weights[counts.indices]
        self.own = own[:, None]
        self.text = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        self.by_text = csr_array((counts.data * own, np.arange(counts.nnz), counts.indptr))


def _normalised(rows: Floats) -> Floats:
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
