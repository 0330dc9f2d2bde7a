"""A small bidirectional LSTM over word vectors, in NumPy.

Its weights and states are whole numbers of a power-of-two step. Their products and sums are then
exact in 32 bits, so no result depends on the batch or on how a processor orders its sums.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vaxgraph.nlp.stance.features import Features, Floats, Hashes, Indices

# It reads this many words of a text. The n-grams read them all.
LONGEST = 80
VECTOR_STEP, WEIGHT_STEP, STATE_STEP = 2.0**-4, 2.0**-9, 2.0**-7
# Added to a text's length before its states are averaged, so that a few words stay weak evidence.
DAMPING = 4
# Enough texts to outweigh NumPy's overhead, and few enough for the processor's cache.
_TOGETHER = 512
_GATES = 4


@dataclass(frozen=True)
class Network:
    # Sorted hashes of the known words. A word's vector is in the next row; row 0 is for all others.
    words: Hashes
    vectors: NDArray[np.int8]
    # By gate (input, forget, output, cell) and direction. The first three gates' are halved,
    # since the logistic function is (1 + tanh(x / 2)) / 2, and one tanh then serves all four.
    from_word: NDArray[np.int16]
    from_state: NDArray[np.int16]
    gate_biases: Floats
    # From each state's highest and mean value over the text, through one hidden layer.
    hidden: Floats
    hidden_biases: Floats
    output: Floats
    output_biases: Floats

    def scores(self, features: Features) -> Floats:
        """Return the log odds of each output, a row for each text."""
        used, places = np.unique(word_rows(self.words, features), return_inverse=True)
        step = np.float32(VECTOR_STEP * WEIGHT_STEP)
        inputs = self.vectors[used].astype(np.float32) @ (self.from_word * step)
        inputs += self.gate_biases[:, :, None]
        # The backward direction's rows follow the forward one's.
        inputs = inputs.reshape(_GATES, -1, inputs.shape[-1])
        tokens = places[features.token_word]
        counts = np.bincount(features.token_text, minlength=features.texts)
        starts, lengths = np.cumsum(counts) - counts, np.minimum(counts, LONGEST)

        pooled = np.zeros((features.texts, len(self.hidden)))
        order = np.argsort(-lengths)[: np.count_nonzero(lengths)]
        for first in range(0, len(order), _TOGETHER):
            texts = order[first : first + _TOGETHER]
            ahead = np.minimum(np.arange(lengths[texts[0]])[:, None], lengths[texts] - 1)
            forward = tokens[starts[texts] + ahead]
            backward = tokens[starts[texts] + lengths[texts] - 1 - ahead] + len(used)
            pooled[texts] = self._read(inputs, np.stack([forward, backward], 1), lengths[texts])
        hidden = np.maximum(pooled @ self.hidden + self.hidden_biases, 0)
        scores: Floats = hidden @ self.output + self.output_biases
        return scores

    def _read(self, inputs: Floats, steps: Indices, lengths: Indices) -> Floats:
        """Run both directions over texts that are sorted from longest to shortest."""
        from_state = self.from_state * np.float32(STATE_STEP * WEIGHT_STEP)
        state, cell, total = np.zeros((3, 2, len(lengths), inputs.shape[-1]), np.float32)
        highest = np.full_like(state, -np.inf)
        for place, rows in enumerate(steps):
            reading = np.count_nonzero(lengths > place)
            gates = state[:, :reading] @ from_state
            gates += inputs.take(rows[:, :reading], axis=1)
            gates = _tanh(gates)
            gates[:3] += 1
            opened, kept, shown, new = gates
            kept *= cell[:, :reading]
            new *= opened
            cell = np.add(kept, new, out=kept)
            cell *= 0.5
            shown *= _tanh(cell)
            shown *= 0.5 / STATE_STEP
            state = np.rint(shown, out=shown)
            total[:, :reading] += state
            np.maximum(highest[:, :reading], state, out=highest[:, :reading])
        mean = total / (lengths[:, None] + DAMPING)
        pooled: Floats = np.hstack([*highest, *mean]) * STATE_STEP
        return pooled


def _tanh(values: Floats) -> Floats:
    """A rational function within 0.005 of tanh, which NumPy works out in a third of the time."""
    clipped: Floats = values.clip(-3.078, 3.078)
    factor = np.square(clipped)
    factor += 2.7596
    np.divide(2.3796, factor, out=factor)
    factor += 0.1297
    clipped *= factor
    return clipped


def word_rows(words: Hashes, features: Features) -> Indices:
    """Return the row of each distinct word's vector."""
    places = np.searchsorted(words, features.word_hashes).clip(max=len(words) - 1)
    return np.where(words[places] == features.word_hashes, places + 1, 0)
