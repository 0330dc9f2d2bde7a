"""How well a topic's words go together in some texts, and how far topics differ."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from vaxgraph.topics.tokens import Floats, Numbers, Tokens

TOP_WORDS = 10
WINDOW = 110
_EPSILON = 1e-12


def coherence(topics: Sequence[Sequence[str]], texts: pl.Series) -> pl.DataFrame:
    """Return `c_v` and `umass` for each list of words, in texts that are lists of words.

    `TopicModel.tokens` makes such texts. Words that no text holds are passed over, and a topic
    with fewer than two left has null scores.

    >>> texts = pl.Series([["sore", "arm"], ["sore", "arm"], ["sore", "loser"], ["queue"]])
    >>> round(coherence([["sore", "arm"]], texts)["umass"][0], 3)  # log(2/3)
    -0.405
    """
    wanted = list(dict.fromkeys(word for topic in topics for word in topic))
    numbers = {word: number for number, word in enumerate(wanted)}
    other = len(wanted)
    number = pl.element().replace_strict(numbers, default=other, return_dtype=pl.Int32)
    tokens = Tokens.from_lists(texts.cast(pl.List(pl.String)).list.eval(number), other + 1)
    return Reference(tokens).score([np.array([numbers[w] for w in t], int) for t in topics])


def diversity(topics: Sequence[Sequence[object]]) -> float:
    """Return the share of the topics' words that are distinct (Dieng, Ruiz and Blei 2020).

    >>> diversity([["sore", "arm"], ["sore", "loser"]])
    0.75
    """
    words = [word for topic in topics for word in topic]
    return len(set(words)) / len(words)


class Reference:
    """Texts to score topics on. Each is one window of C_v's, so a longer one is cut to that."""

    def __init__(self, tokens: Tokens) -> None:
        window = tokens.only(tokens.places() < WINDOW)
        self._texts = window.counts().sign().tocsc().astype(np.float64)
        self._held = np.diff(self._texts.indptr) > 0

    def score(self, topics: Sequence[Numbers]) -> pl.DataFrame:
        """Return `c_v` and `umass` for each run of word numbers, the weightiest word first."""
        rows = [self._score(words[self._held[words]]) for words in topics]
        return pl.DataFrame(rows, {"c_v": pl.Float64, "umass": pl.Float64}, orient="row")

    def _score(self, words: Numbers) -> tuple[float | None, float | None]:
        if len(words) < 2:
            return None, None
        texts = self._texts[:, words]
        together = (texts.T @ texts).toarray() / texts.shape[0]
        return _c_v(together), _umass(together)


def _c_v(together: Floats) -> float:
    """The mean cosine between each word's NPMI with the words and their sum (Röder et al. 2015)."""
    alone, joint = together.diagonal(), together + _EPSILON
    npmi = np.log(joint / np.outer(alone, alone)) / -np.log(joint)
    whole = npmi.sum(axis=0)
    lengths = np.linalg.norm(npmi, axis=1) * np.linalg.norm(whole)
    return float(np.mean(npmi @ whole / lengths))


def _umass(together: Floats) -> float:
    """The mean log chance of a word in the texts that hold a weightier one (Mimno et al. 2011)."""
    later, earlier = np.tril_indices(len(together), -1)
    return float(
        np.log((together[later, earlier] + _EPSILON) / together.diagonal()[earlier]).mean()
    )
