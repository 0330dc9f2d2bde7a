"""Choosing the texts to fit on, whatever their order, with each copied text only once."""

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

from vaxgraph.nlp.text import fold, number_items, words
from vaxgraph.topics.tokens import Tokens

# Some are drawn to spare, since copies are dropped afterwards.
_SPARE = 1.5
# A smaller sample is filled up with copies, so that a handful of repeated texts can be fitted.
_SMALL = 200
_BANDS, _HASHES_IN_BAND = 10, 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def draw_sample(texts: pl.Series, size: int, seed: int) -> tuple[pl.DataFrame, int]:
    """Return up to `size` rows of `text` and `folded` in random order, and the copies passed over."""
    shuffled = texts.sort().gather(np.random.default_rng(seed).permutation(len(texts)))
    drawn = shuffled.filter(shuffled.is_first_distinct()).head(int(_SPARE * size))
    drawn = (
        drawn
        if len(drawn) >= _SMALL
        else pl.concat(
            [drawn, shuffled.filter(~shuffled.is_first_distinct()).head(_SMALL - len(drawn))]
        )
    )
    rows = pl.DataFrame({"text": drawn, "folded": fold(drawn)})
    rows = rows.filter(pl.col("folded").str.contains(r"\p{L}"))
    copies = near_copies(rows["folded"])
    kept = ~copies | (np.cumsum(copies) <= _SMALL - np.sum(~copies))
    return rows.filter(kept).head(size), int(np.sum(~kept))


def near_copies(folded: pl.Series) -> NDArray[np.bool_]:
    """Mark each text that shares most pairs of adjacent words with an earlier one, by MinHash.

    Numbers are passed over, and every text must hold a word. Two texts with 80% of their pairs in
    common are nearly always caught, and with 20% one time in thirteen.
    """
    lettered = words(folded).list.filter(pl.element().str.contains(r"\p{L}"))
    distinct, codes = number_items(lettered)
    tokens = Tokens.from_lists(codes, len(distinct))
    hashes = np.array([xxhash.xxh64_intdigest(word.encode()) for word in distinct], np.uint64)
    word, first = hashes[tokens.word], tokens.places() == 0
    pairs = np.where(first, np.uint64(0), np.roll(word, 1)) * _MIXER + word
    starts, copies = np.flatnonzero(first), np.zeros(len(folded), bool)
    odd = np.random.default_rng(0).integers(2**63, size=(_BANDS, _HASHES_IN_BAND), dtype=np.uint64)
    for band in odd * np.uint64(2) + np.uint64(1):
        key = np.zeros(len(folded), np.uint64)
        for multiplier in band:
            key = key * _MIXER + np.minimum.reduceat(pairs * multiplier, starts)
        copies |= ~pl.Series(key).is_first_distinct().to_numpy()
    return copies
