"""Embedding topics: embed, reduce, cluster by density, and name by class TF-IDF.

The encoder reads each word of the vocabulary once, and a text is the sum of its words' vectors.
It is too slow to read every text, so it reads only a few held-out ones, to measure how often it
would agree.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from scipy.special import log_softmax
from threadpoolctl import threadpool_limits

from vaxgraph.core.errors import InputError
from vaxgraph.topics import encoder
from vaxgraph.topics.density import dense_groups, principal_axes, regroup, unit
from vaxgraph.topics.method import Candidate, Corpus, Fitter, idf, tally
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.tokens import Floats
from vaxgraph.topics.weighing import WholeTopics

_DIMENSIONS = 96
# How much the words around a word weigh beside itself, and in how many texts they count by half.
_CONTEXT, _CONTEXT_TEXTS = 2, 10
_FEWEST_CHECKED, _MOST_CHECKED = 20, 300
# A word names a topic only if it is this much commoner there than in the other topics.
_TELLING = 2


def prepare(corpus: Corpus, recipe: Recipe) -> Fitter:
    alone = encoder.embed(corpus.words, recipe.encoder)
    if np.ptp(alone, axis=0).max() < 1e-4:
        raise InputError(
            f"The encoder {recipe.encoder!r} reads all words alike, such as {corpus.words[0]!r} "
            f"and {corpus.words[1]!r}. Choose one that knows their language."
        )
    checked = np.flatnonzero(corpus.held_out.lengths())[:_MOST_CHECKED]
    checked = checked if len(checked) >= _FEWEST_CHECKED else checked[:0]
    encoded = encoder.embed(corpus.held_out_texts.gather(checked), recipe.encoder)
    encoded = encoded - encoded.sum(axis=0) / max(len(encoded), 1)
    held, held_out = corpus.counts.sign(), corpus.held_out.counts().sign()[checked]
    with threadpool_limits(1):
        words = _in_context(held, alone)
        spread, axes = principal_axes(unit(held @ words), _DIMENSIONS)
        # Half whitened, so that the few widest axes do not decide everything.
        axes = axes / spread**0.25
        words, encoded = words @ axes, encoded @ axes
        texts = unit(held @ words)
        groups = dense_groups(texts)

    def fit(size: int) -> Candidate:
        with threadpool_limits(1):
            centres = regroup(texts, groups, size)
            evidence, encoders = words @ centres.T, (encoded @ centres.T).argmax(axis=1)
        sharpened = evidence * np.float32(_sharpness(held, evidence, recipe.seed))
        topics = WholeTopics(sharpened, np.zeros(len(centres), np.float32))
        uses = tally(held, (held @ evidence).argmax(axis=1), len(centres))
        agrees = (held_out @ evidence).argmax(axis=1) == encoders
        return Candidate(topics, class_tf_idf(uses.T), centres, agrees=tuple(agrees.tolist()))

    return fit


def _in_context(held: csr_array, alone: Floats) -> Floats:
    """Add to each word's vector the mean of the other words in its texts, and weigh it by rarity.

    The encoder cannot tell from "shot" or "Gates" alone what they mean in these texts.
    """
    texts, rarity = held.sum(axis=0), np.sqrt(idf(held))[:, None]
    centred = alone - np.average(alone, axis=0, weights=texts * rarity[:, 0])
    weighted, share = centred * rarity, 1 / held.sum(axis=1)[:, None]
    around = held.T @ (held @ weighted * share) - held.T @ share * weighted
    around /= texts[:, None] + _CONTEXT_TEXTS
    lengths = [np.sqrt(texts @ (vectors**2).sum(axis=1)) for vectors in (centred, around)]
    scale = _CONTEXT * lengths[0] / max(lengths[1], 1e-3 * lengths[0])
    return np.asarray((centred + scale * around) * rarity, np.float32)


def _sharpness(held: csr_array, evidence: Floats, seed: int) -> float:
    """Return the factor on the evidence by which half of a text best foretells the rest's topic."""
    halves = held.copy()
    halves.data = np.random.default_rng(seed).integers(2, size=held.nnz).astype(np.float32)
    known = halves.sum(axis=1)
    both = np.flatnonzero((known > 0) & (known < held.sum(axis=1)))
    if not len(both):
        both, halves = np.arange(held.shape[0]), held / 2
    logits, topic = halves[both] @ evidence, ((held - halves)[both] @ evidence).argmax(axis=1)
    spread = float(logits.std()) or 1.0

    def loss(factor: float) -> float:
        return -float(log_softmax(logits * factor / spread, 1)[np.arange(len(topic)), topic].mean())

    return float(minimize_scalar(loss, bounds=(0.1, 20), options={"xatol": 0.01}).x / spread)


def class_tf_idf(uses: Floats) -> Floats:
    """Score each word (a column) in each topic by Grootendorst's (2022) class TF-IDF.

    That is multiplied by the root of the topic's share of the word, or topics would share names.
    """
    sizes, overall = uses.sum(axis=1, keepdims=True), uses.sum(axis=0)
    inside = uses / np.maximum(sizes, 1)
    outside = (overall - uses) / np.maximum(sizes.sum() - sizes, 1)
    scores = inside * np.log1p(sizes.mean() / overall) * np.sqrt(uses / overall)
    telling_first: Floats = np.where(inside >= _TELLING * outside, scores, scores - scores.max())
    return telling_first
