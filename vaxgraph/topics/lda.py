"""Latent Dirichlet allocation, by collapsed variational Bayes (CVB0; Asuncion et al. 2009).

Each use of a word has a share in each topic. A sweep sets all shares at once in proportion to
(the text's other words in the topic + alpha) x (the word's other uses in the topic + beta) /
(the topic's size + beta for each word). The shares start near GSDMM's topics, from where a few
sweeps find more coherent topics in short texts than a hundred do from a random start.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from vaxgraph.topics.gsdmm import clusters
from vaxgraph.topics.method import Candidate, Corpus, Fitter, generative, word_chances, word_weights
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.tokens import Numbers
from vaxgraph.topics.weighing import MixedTopics, Uses, normalised

_ALPHA, _BETA = 0.1, 0.05
_SWEEPS = 20


def prepare(corpus: Corpus, recipe: Recipe) -> Fitter:
    return partial(_fit, corpus, recipe)


def _fit(corpus: Corpus, recipe: Recipe, size: int) -> Candidate:
    counts, random = corpus.counts, np.random.default_rng(recipe.seed)
    weights = word_weights(counts, recipe.weighting)
    uses = Uses(counts, weights)
    by_word = csr_array((uses.by_text.data, (counts.indices, np.arange(counts.nnz))))
    shares = random.random((counts.nnz, size), np.float32) / size
    start = _filled(clusters(counts, weights, size, random), size)
    shares[np.arange(counts.nnz), start[uses.text]] += 1
    shares = normalised(shares)
    for _ in range(_SWEEPS):
        in_words, own = by_word @ shares, shares * uses.own
        shares = (uses.by_text @ shares + _ALPHA)[uses.text] - own
        shares *= (in_words + _BETA)[counts.indices] - own
        shares /= in_words.sum(axis=0) + _BETA * len(in_words)
        shares = normalised(shares)
    in_words = by_word @ shares
    topics = MixedTopics(word_chances(in_words, _BETA), np.full(size, _ALPHA, np.float32), weights)
    return generative(topics, in_words, _BETA, corpus)


def _filled(topic: Numbers, size: int) -> Numbers:
    """Give each topic that GSDMM left empty half of the largest one's texts."""
    for empty in np.setdiff1d(np.arange(size), topic):
        topic[np.flatnonzero(topic == np.bincount(topic).argmax())[::2]] = empty
    return topic
