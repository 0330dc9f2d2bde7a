"""GSDMM: a mixture in which a whole text has one topic (Yin and Wang 2014).

The sampler is theirs, with a word counted once in a text, but it draws texts in blocks: a
twentieth of them leave their topics together, and each draws a new one given all the others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from vaxgraph.topics.method import (
    Candidate,
    Corpus,
    generative,
    softmax,
    word_chances,
    word_weights,
)
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.tokens import Floats, Numbers

_ALPHA, _BETA = 0.1, 0.1
_SWEEPS, _BLOCKS = 30, 20


@dataclass(frozen=True)
class GsdmmTopics:
    """The log chance of each word (a row) in each topic, of each topic, and each word's weight."""

    log_chances: Floats
    log_prior: Floats
    word_weights: Floats

    def weights(self, counts: csr_array) -> Floats:
        return softmax(_held(counts, self.word_weights) @ self.log_chances + self.log_prior)

    def only(self, topics: Numbers) -> Self:
        return replace(
            self, log_chances=self.log_chances[:, topics], log_prior=self.log_prior[topics]
        )


def candidates(corpus: Corpus, sizes: Sequence[int], recipe: Recipe) -> Iterator[Candidate]:
    weights = word_weights(corpus.counts, recipe.weighting)
    held = _held(corpus.counts, weights)
    for size in sizes:
        random = np.random.default_rng(recipe.seed)
        topic = _sample(held, random.integers(size, size=held.shape[0]), size, random)
        uses, texts = _tally(held, topic, size)
        uses, texts = uses[:, texts > 0], texts[texts > 0]
        logs = np.log(word_chances(uses, _BETA)), np.log(texts / texts.sum())
        topics = GsdmmTopics(*(log.astype(np.float32) for log in logs), weights)
        yield generative(topics, uses, _BETA, corpus)


def _held(counts: csr_array, weights: Floats) -> csr_array:
    return csr_array((weights[counts.indices], counts.indices, counts.indptr), counts.shape)


def _tally(held: csr_array, topic: Numbers, size: int) -> tuple[Floats, Numbers]:
    """Return each word's (row's) uses in each topic, and each topic's texts."""
    cells = held.indices * size + np.repeat(topic, np.diff(held.indptr))
    uses = np.bincount(cells, held.data, held.shape[1] * size).reshape(-1, size)
    return uses, np.bincount(topic, minlength=size)


def _sample(held: csr_array, topic: Numbers, size: int, random: np.random.Generator) -> Numbers:
    uses, texts = _tally(held, topic, size)
    blocks = [(slice(start, None, _BLOCKS), held[start::_BLOCKS]) for start in range(_BLOCKS)]
    for _ in range(_SWEEPS):
        for rows, block in blocks:
            own_uses, own_texts = _tally(block, topic[rows], size)
            uses, texts = uses - own_uses, texts - own_texts
            total = uses.sum(axis=0) + _BETA * len(uses)
            logits = block @ np.log(uses + _BETA) + np.log(texts + _ALPHA)
            logits += gammaln(total) - gammaln(total + block.sum(axis=1)[:, None])
            topic[rows] = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
            own_uses, own_texts = _tally(block, topic[rows], size)
            uses, texts = uses + own_uses, texts + own_texts
    return topic
