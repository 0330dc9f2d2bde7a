"""How fitted topics weigh a text. Their arrays are stored, so their meaning must not change.

A text's weights sum to 1, and every text must hold a word. Nothing here calls BLAS, whose sums
depend on the size of the batch.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from vaxgraph.topics.tokens import Floats, Numbers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SWEEPS = 12


@dataclass(frozen=True)
class MixedTopics:
    """For LDA, where a text's words may differ in topic. Its weights are the shares of its words.

    `chances` has a row for each word and a column for each topic.
    """

    chances: Floats
    prior: Floats
    word_weights: Floats

    def weights(self, counts: "csr_array") -> Floats:
        uses = Uses(counts, self.word_weights)
        chances = self.chances[counts.indices]
        shares = normalised(chances * self.prior)
        for _ in range(_SWEEPS):
            others = (uses.by_text @ shares + self.prior)[uses.text] - shares * uses.own
            # Half steps, or the two words of a short text would swap topics for ever.
            shares = (shares + normalised(others * chances)) / 2
        return normalised(uses.by_text @ shares)

    def only(self, topics: Numbers) -> Self:
        """Keep the given topics, in the given order."""
        return replace(self, chances=self.chances.take(topics, axis=1), prior=self.prior[topics])


@dataclass(frozen=True)
class WholeTopics:
    """For methods where a whole text has one topic. Its weights are the chances of each.

    A topic's log odds are its `prior` plus the `evidence` of each distinct word (a row).
    """

    evidence: Floats
    prior: Floats

    def weights(self, counts: "csr_array") -> Floats:
        logits = counts.sign() @ self.evidence + self.prior
        return normalised(np.exp(logits - logits.max(axis=1, keepdims=True)))

    def only(self, topics: Numbers) -> Self:
        """Keep the given topics, in the given order."""
        return replace(self, evidence=self.evidence.take(topics, axis=1), prior=self.prior[topics])


Topics = MixedTopics | WholeTopics


class Uses:
    """For each word of each text, its `text` and `own` weight. `by_text` sums a text's rows."""

    def __init__(self, counts: "csr_array", weights: Floats) -> None:
        from scipy.sparse import csr_array

        own = weights[counts.indices]
        self.own = own[:, None]
        self.text = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        self.by_text = csr_array((counts.data * own, np.arange(counts.nnz), counts.indptr))


def normalised(rows: Floats) -> Floats:
    """Scale each row to a sum of 1, in place."""
    rows /= rows.sum(axis=1, keepdims=True)
    return rows
