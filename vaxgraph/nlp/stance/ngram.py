"""A linear model on word and character n-grams."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vaxgraph.nlp.stance.features import SLOTS, Features, Floats, Indices


@dataclass(frozen=True)
class Ngrams:
    # The slots in use and, for each, the size of its feature and its weight for each output.
    slots: NDArray[np.integer]
    scales: Floats
    coefficients: Floats
    intercepts: Floats
    # Added to a text's squared length: one for its word n-grams, one for its character n-grams.
    damping: Floats

    def scores(self, features: Features) -> Floats:
        """Return the log odds of each output, a row for each text."""
        places, table = self._lookup

        def weights(slots: Indices) -> Floats:
            return table.take(places.take(slots), 0)

        grams = _sums(features.gram_text, weights(features.gram_slot), features.texts)
        by_word = _sums(features.piece_word, weights(features.piece_slot), features.distinct_words)
        pieces = _sums(features.token_text, by_word.take(features.token_word, 0), features.texts)
        scores: Floats = self.intercepts + sum(map(_scaled, (grams, pieces), self.damping))
        return scores

    @cached_property
    def _lookup(self) -> tuple[NDArray[np.int32], Floats]:
        """Each slot's row in a table of its score for each output and its squared size."""
        places = np.zeros(SLOTS, np.int32)
        places[self.slots] = np.arange(1, len(self.slots) + 1)
        scales = self.scales.astype(np.float32)[:, None]
        return places, np.pad(np.hstack([self.coefficients * scales, scales**2]), ((1, 0), (0, 0)))


def _sums(groups: Indices, rows: Floats, count: int) -> Floats:
    return np.column_stack([np.bincount(groups, column, count) for column in rows.T])


def _scaled(sums: Floats, damping: float) -> Floats:
    """Divide each text's scores by its length, damped so that a few words stay weak evidence."""
    scores: Floats = sums[:, :-1] / np.sqrt(sums[:, -1:] + damping)
    return scores
