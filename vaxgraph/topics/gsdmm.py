"""GSDMM: a mixture in which a whole text has one topic (Yin and Wang 2014).

The sampler is theirs, with a word counted once in a text, but it draws texts in blocks: a
twentieth of them leave their topics together, and each draws a new one given all the others.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from vaxgraph.topics.method import (
    Candidate,
    Corpus,
    Fitter,
    generative,
    tally,
    word_chances,
    word_weights,
)
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.tokens import Floats, Numbers
from vaxgraph.topics.weighing import WholeTopics

_ALPHA, _BETA = 0.1, 0.1
_SWEEPS, _BLOCKS = 12, 20
_SPARE_TOPICS = 15


def prepare(corpus: Corpus, recipe: Recipe) -> Fitter:
    return partial(_fit, corpus, recipe)


def clusters(counts: csr_array, weights: Floats, size: int, random: np.random.Generator) -> Numbers:
    """Return one of `size` topics for each text, given what each word counts for.

    Moving one text at a time cannot part two subjects that share a topic. So the sampler starts
    with topics to spare, and goes on after the likeliest pairs have been merged.
    """
    held, many = _held(counts, weights), size + _SPARE_TOPICS
    topic = _sample(held, random.integers(many, size=held.shape[0]), many, random)
    return _sample(held, _merged(held, topic, size), size, random)


def _fit(corpus: Corpus, recipe: Recipe, size: int) -> Candidate:
    weights = word_weights(corpus.counts, recipe.weighting)
    drawn = clusters(corpus.counts, weights, size, np.random.default_rng(recipe.seed))
    _, topic, texts = np.unique(drawn, return_inverse=True, return_counts=True)
    uses = tally(_held(corpus.counts, weights), topic, len(texts))
    evidence = np.log(word_chances(uses, _BETA)) * weights[:, None]
    topics = WholeTopics(evidence.astype(np.float32), np.log(texts / len(topic), dtype=np.float32))
    return generative(topics, uses, _BETA, corpus)


def _held(counts: csr_array, weights: Floats) -> csr_array:
    return csr_array((weights[counts.indices], counts.indices, counts.indptr), counts.shape)


def _sample(held: csr_array, topic: Numbers, size: int, random: np.random.Generator) -> Numbers:
    uses, texts = tally(held, topic, size), np.bincount(topic, minlength=size)
    blocks = [(topic[start::_BLOCKS], held[start::_BLOCKS]) for start in range(_BLOCKS)]
    for _ in range(_SWEEPS):
        for own, block in blocks:
            uses -= tally(block, own, size)
            texts -= np.bincount(own, minlength=size)
            totals = uses.sum(axis=0) + _BETA * len(uses)
            logits = block @ np.log(uses + _BETA) + np.log(texts + _ALPHA)
            logits += gammaln(totals) - gammaln(totals + block.sum(axis=1)[:, None])
            own[:] = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
            uses += tally(block, own, size)
            texts += np.bincount(own, minlength=size)
    return topic


def _merged(held: csr_array, topic: Numbers, size: int) -> Numbers:
    """Merge the pair of topics that costs the words the least likelihood, until `size` are left."""
    topic = np.unique(topic, return_inverse=True)[1]
    uses = tally(held, topic, int(topic.max()) + 1)
    gains = np.array([_gains(uses, one) for one in range(uses.shape[1])])
    for _ in range(len(gains) - size):
        kept, gone = sorted(divmod(int(gains.argmax()), len(gains)))
        uses[:, kept] += uses[:, gone]
        uses, gains = np.delete(uses, gone, 1), np.delete(np.delete(gains, gone, 0), gone, 1)
        gains[kept] = gains[:, kept] = _gains(uses, kept)
        topic = np.where(topic == gone, kept, topic - (topic > gone))
    return topic


def _gains(uses: Floats, one: int) -> Floats:
    """Return the change in the words' log likelihood if one topic were merged with each other."""

    def joined(own: Floats, others: Floats, prior: float) -> Floats:
        apart = gammaln(own + prior) + gammaln(others + prior) - gammaln(prior)
        return np.asarray(gammaln(own + others + prior) - apart)

    shared, totals = uses[uses[:, one] > 0], uses.sum(axis=0)
    gains = joined(shared[:, [one]], shared, _BETA).sum(axis=0)
    gains -= joined(totals[one], totals, _BETA * len(uses))
    gains[one] = -np.inf
    return np.asarray(gains)
