"""Drawing texts at random, whatever their order, with each copied text only once."""

import numpy as np
import polars as pl
import xxhash

from vaxgraph.nlp.text import fold, number_items, words
from vaxgraph.topics.tokens import Numbers, Tokens

# Some are drawn to spare, since copies are dropped afterwards.
_SPARE = 1.5
# Fewer originals each keep a few copies, so that a handful of repeated texts can be fitted.
_SMALL = 200
# Texts are compared only if they agree on a band of three hashes.
_BANDS = 16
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
    original = pl.Series("original", originals(rows["folded"]))
    each = -(-_SMALL // max(original.n_unique(), 1))
    kept = rows.with_columns(original).filter(pl.int_range(pl.len()).over("original") < each)
    sample = kept.drop("original").head(size)
    # Shuffled again, since the first rows are likelier to have been copied.
    return sample[random.permutation(len(sample))], len(rows) - len(kept)


def originals(folded: pl.Series) -> Numbers:
    """Return for each text the row of the first one that it is a near copy of, or its own.

    A near copy has half of its pairs of adjacent words in common with an earlier text, by
    Jaccard's measure as MinHash estimates it. Numbers do not count; every text needs a word.
    """
    distinct, codes = number_items(words(folded).list.filter(pl.element().str.contains(r"\p{L}")))
    tokens = Tokens.from_lists(codes, len(distinct))
    hashes = np.array([xxhash.xxh64_intdigest(word.encode()) for word in distinct], np.uint64)
    word, first = hashes[tokens.word], tokens.places() == 0
    pairs = np.where(first, np.uint64(0), np.roll(word, 1)) * _MIXER + word
    starts = np.flatnonzero(first)
    odd = np.random.default_rng(0).integers(2**63, size=3 * _BANDS, dtype=np.uint64) * 2 + 1
    least = np.array([np.minimum.reduceat(pairs * number, starts) for number in odd])
    original = np.arange(len(folded))
    for band in np.split(least, _BANDS):
        key = (band[0] * _MIXER + band[1]) * _MIXER + band[2]
        _, firsts, bucket = np.unique(key, return_index=True, return_inverse=True)
        alike = (least == least[:, firsts[bucket]]).mean(axis=0) >= _ALIKE
        original = np.where(alike, np.minimum(original, firsts[bucket]), original)
    while not np.array_equal(further := original[original], original):
        original = further
    return original
