"""Texts as runs of word numbers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.floating]
Numbers = NDArray[np.integer]


@dataclass(frozen=True)
class Tokens:
    """The words of `texts` texts in order: `word` numbers each, and `text` says whose it is."""

    text: Numbers
    word: Numbers
    texts: int
    words: int

    @classmethod
    def from_lists(cls, lists: pl.Series, words: int) -> Self:
        """Take a list of word numbers for each text."""
        lengths = lists.list.len().fill_null(0).to_numpy()
        word = lists.explode().drop_nulls().to_numpy().astype(np.int32)
        return cls(np.repeat(np.arange(len(lists)), lengths), word, len(lists), words)

    def lengths(self) -> Numbers:
        return np.bincount(self.text, minlength=self.texts)

    def places(self) -> Numbers:
        """Return each word's place in its text, from 0."""
        lengths = self.lengths()
        places: Numbers = np.arange(len(self.text)) - (np.cumsum(lengths) - lengths)[self.text]
        return places

    def only(self, kept: NDArray[np.bool_]) -> Self:
        """Keep some of the words, and every text."""
        return type(self)(self.text[kept], self.word[kept], self.texts, self.words)

    def counts(self) -> "csr_array":
        """Return how often each text (a row) holds each word."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self.text), np.float32)
        return csr_array((ones, (self.text, self.word)), shape=(self.texts, self.words))
