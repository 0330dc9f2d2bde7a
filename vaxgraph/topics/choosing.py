"""Choosing how many topics a language has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from vaxgraph.core.errors import InputError
from vaxgraph.core.progress import progress
from vaxgraph.topics.card import Trial
from vaxgraph.topics.coherence import TOP_WORDS, diversity
from vaxgraph.topics.lemmas import LANGUAGES
from vaxgraph.topics.method import Candidate, Fitter
from vaxgraph.topics.reading import Sample
from vaxgraph.topics.recipe import Recipe
from vaxgraph.topics.tokens import Floats, Numbers

_FIRST_TRIALS = 7
# A range as short as the Persian study's 5 to 10 is tried whole.
_SHORT_RANGE = 9
# With fewer, C_v rewards topics that are only the words of one text.
_TEXTS_FOR_A_TOPIC = 25


@dataclass(frozen=True)
class Scored:
    """A candidate whose topics are in order of size, and the share of texts in the first."""

    candidate: Candidate
    trial: Trial
    largest: float

    @classmethod
    def of(cls, candidate: Candidate, sample: Sample) -> Self:
        """Score a candidate, without any topic that is no text's main one."""
        sizes = np.bincount(candidate.topics.weights(sample.corpus.counts).argmax(axis=1))
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        topics, scores = candidate.topics.only(order), candidate.scores[order]
        words = best_words(scores, TOP_WORDS)
        c_v, umass = sample.reference.score(words).mean().row(0)
        variety = diversity([topic.tolist() for topic in words])
        return cls(
            replace(candidate, topics=topics, scores=scores, points=candidate.points[order]),
            Trial(sample.lang, len(words), c_v, umass, variety, candidate.perplexity, chosen=False),
            float(sizes.max() / sizes.sum()),
        )

    @property
    def merit(self) -> tuple[bool, float]:
        """C_v decides, but a topic of over half the texts says little, however coherent."""
        return self.largest <= 0.5, self.trial.c_v


def sizes_to_try(samples: Sequence[Sample], recipe: Recipe) -> list[list[int]]:
    """Return the numbers of topics to try first in each language."""
    room = np.array([sample.room for sample in samples])
    if recipe.topics is None:
        every = np.arange(recipe.fewest, recipe.most + 1)
        spread = np.geomspace(recipe.fewest, recipe.most, _FIRST_TRIALS).round().astype(int)
        tried = every if len(every) <= _SHORT_RANGE else spread
        filled = [max(sample.size // _TEXTS_FOR_A_TOPIC, recipe.fewest) for sample in samples]
        return [np.unique(np.minimum(tried, most)).tolist() for most in np.minimum(room, filled)]
    if recipe.topics > room.sum():
        raise InputError(
            f"These tweets have texts and words for at most {room.sum()} topics, not "
            f"{recipe.topics}. Ask for fewer, or choose a wider slice."
        )
    if recipe.topics < 2 * len(samples):
        raise InputError(
            f"{recipe.topics} topics would only tell English from Persian, which are fitted apart. "
            f"Ask for {2 * len(samples)} or more, or choose one language with --lang."
        )
    # Shared by the square root of size: twice the texts do not hold twice the subjects.
    claims, given = np.sqrt([sample.size for sample in samples]), np.full(len(samples), 2)
    while given.sum() < recipe.topics:
        given[np.argmax(claims / (given + 0.5) * (given < room))] += 1
    return [[int(size)] for size in given]


def choose(sample: Sample, fitter: Fitter, sizes: list[int]) -> tuple[Scored, list[Trial]]:
    """Fit each size, then those halfway to the best one's neighbours. Return the best and all."""
    found: dict[int, Scored] = {}

    def best_after(trying: list[int]) -> int:
        with progress(f"Fitting {LANGUAGES[sample.lang]} topics", len(trying)) as advance:
            for size in trying:
                found[size] = Scored.of(fitter(size), sample)
                advance(1)
        return max(sorted(found), key=lambda size: found[size].merit)

    best = best_after(sizes)
    beside = sizes[max(sizes.index(best) - 1, 0) : sizes.index(best) + 2]
    best = best_after(sorted({(best + size) // 2 for size in beside} - set(sizes)))
    return found[best], [replace(found[size].trial, chosen=size == best) for size in sorted(found)]


def best_words(scores: Floats, most: int) -> list[Numbers]:
    """Return the numbers of each topic's best words: two, and more only while they score over 0."""
    order = np.argsort(-scores, axis=1, kind="stable")[:, :most]
    telling = (np.take_along_axis(scores, order, axis=1) > 0).sum(axis=1)
    return [words[: max(count, 2)] for words, count in zip(order, telling, strict=True)]
