"""Drawing texts at random, whatever their order, with each copied text only once."""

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
# Texts are compared only if they agree on a band of three hashes.
_BANDS = 10
_ALIKE = 0.5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def draw_sample(texts: pl.Series, size: int, seed: int) -> tuple[pl.DataFrame, int]:
    """Return up to `size` random rows of `text` and `folded`, and how many near copies went."""
    random = np.random.default_rng(seed)
    shuffled = texts.sort().gather(random.permutation(len(texts)))
    first = shuffled.is_first_distinct()
    drawn = shuffled.filter(first).head(int(_SPARE * size))
    drawn = pl.concat([drawn, shuffled.filter(~first).head(max(_SMALL - len(drawn), 0))])
    rows = pl.DataFrame({"text": drawn, "folded": fold(drawn)})
    rows = rows.filter(pl.col("folded").str.contains(r"\p{L}"))
    copies = near_copies(rows["folded"])
    kept = ~copies | (np.cumsum(copies) <= _SMALL - np.sum(~copies))
    rows = rows.filter(kept).head(size)
    # Shuffled again, since the first rows are likelier to have been copied.
    return rows[random.permutation(len(rows))], int(np.sum(~kept))


def near_copies(folded: pl.Series) -> NDArray[np.bool_]:
    """Mark each text that has half of its pairs of adjacent words in common with an earlier one.

    The share is Jaccard's, estimated by MinHash. Numbers do not count; every text needs a word.
    """
    lettered = words(folded).list.filter(pl.element().str.contains(r"\p{L}"))
    distinct, codes = number_items(lettered)
    tokens = Tokens.from_lists(codes, len(distinct))
    hashes = np.array([xxhash.xxh64_intdigest(word.encode()) for word in distinct], np.uint64)
    word, first = hashes[tokens.word], tokens.places() == 0
    pairs = np.where(first, np.uint64(0), np.roll(word, 1)) * _MIXER + word
    starts = np.flatnonzero(first)
    odd = np.random.default_rng(0).integers(2**63, size=3 * _BANDS, dtype=np.uint64)
    least = np.array([np.minimum.reduceat(pairs * (2 * number + 1), starts) for number in odd])
    rows, copies = np.arange(len(folded)), np.zeros(len(folded), bool)
    for band in np.split(least, _BANDS):
        key = (band[0] * _MIXER + band[1]) * _MIXER + band[2]
        _, firsts, bucket = np.unique(key, return_index=True, return_inverse=True)
        earlier = firsts[bucket]
        copies |= (earlier < rows) & ((least == least[:, earlier]).mean(axis=0) >= _ALIKE)
    return copies
