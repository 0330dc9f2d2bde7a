"""Texts as hashed n-grams. Training and prediction both read texts through this module.

The hash is plain integer arithmetic written here, so no library's version can change it.
Any change to this module, or to folding, needs the weights to be trained again.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.nlp.text import number_items, words

BITS = 20
SLOTS = 1 << BITS

_LONGEST_PIECE = 5
_BASE = np.uint64(0x100000001B3)
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
# What folding drops and stance shows in. Each mark is read as one more word.
MARKS = {
    "<link>": "https?://",
    "<reply>": "^@",
    "<question>": "[?؟]",
    "<exclamation>": "!",
    "<quotation>": '["“«]',
    "<hashtag>": "#",
}
# An English word this soon after a negation counts as another word: "not safe" is not "safe".
_NEGATION = (
    "^(no|not|never|cannot|nobody|(do|does|did|is|are|was|were|wo|ca|ai|[wc]ould|should)nt)$"
)
_NEGATION_REACH = 3

Floats = NDArray[np.floating]
Indices = NDArray[np.intp]
Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class Features:
    """The n-grams of a batch, as slots in a table of weights.

    A word's pieces are worked out once for the batch, however often the word occurs.
    """

    texts: int
    # One entry for each distinct word.
    word_hashes: Hashes
    # One entry for each word of each text: the text, and which distinct word it is.
    token_text: Indices
    token_word: Indices
    # One entry for each run of two to five characters in each distinct word.
    piece_word: Indices
    piece_slot: Indices
    # One entry for each word, and each pair of neighbouring words, of each text.
    gram_text: Indices
    gram_slot: Indices

    @property
    def distinct_words(self) -> int:
        return len(self.word_hashes)


def featurise(texts: pl.Series, folded: pl.Series) -> Features:
    """Find the word and character n-grams of texts, none of which is null."""
    marks = (
        pl.when(pl.lit(texts).str.contains(pattern)).then(pl.lit(f" {mark}")).otherwise(pl.lit(""))
        for mark, pattern in MARKS.items()
    )
    marked = pl.select(pl.concat_str(pl.lit(folded), *marks).str.strip_chars()).to_series()
    distinct, codes = number_items(words(marked))
    token_word = codes.explode().drop_nulls().to_numpy().astype(np.intp)
    token_text = np.repeat(np.arange(len(texts)), codes.list.len().to_numpy())

    padded = pl.select(pl.format(" {} ", pl.lit(distinct))).to_series()
    sizes = padded.str.len_chars().to_numpy().astype(np.intp)
    characters = np.frombuffer(padded.str.join().item().encode("utf-32-le"), np.uint32).astype(
        np.uint64
    )
    owner = np.repeat(np.arange(len(distinct)), sizes)
    piece_word, piece_slot = _pieces(characters, owner)

    word_hashes = _word_hashes(characters, sizes)
    tokens = word_hashes[token_word]
    negations = distinct.str.contains(_NEGATION).to_numpy()[token_word]
    tokens += _negated(negations, token_text)
    paired = np.flatnonzero(token_text[:-1] == token_text[1:])
    pairs = _mix(tokens[paired]) + tokens[paired + 1]
    return Features(
        texts=len(texts),
        word_hashes=word_hashes,
        token_text=token_text,
        token_word=token_word,
        piece_word=piece_word,
        piece_slot=piece_slot,
        gram_text=np.concatenate([token_text, token_text[paired]]),
        gram_slot=_slots(np.concatenate([tokens, pairs])),
    )


def _negated(negations: NDArray[np.bool_], token_text: Indices) -> NDArray[np.bool_]:
    negated = np.zeros_like(negations)
    for gap in range(1, _NEGATION_REACH + 1):
        negated[gap:] |= negations[:-gap] & (token_text[gap:] == token_text[:-gap])
    return negated


def _pieces(characters: Hashes, owner: Indices) -> tuple[Indices, Indices]:
    owners, slots = [], []
    hashes = characters
    for extra in range(1, _LONGEST_PIECE):
        hashes = hashes[:-1] * _BASE + characters[extra:]
        inside = np.flatnonzero(owner[:-extra] == owner[extra:])
        owners.append(owner[inside])
        slots.append(_slots(hashes[inside]))
    return np.concatenate(owners), np.concatenate(slots)


def _word_hashes(characters: Hashes, sizes: Indices) -> Hashes:
    starts = np.cumsum(sizes) - sizes
    place = (np.arange(len(characters)) - np.repeat(starts, sizes)).astype(np.uint64)
    return np.add.reduceat(_mix(characters + (place << np.uint64(32))), starts)


def _mix(hashes: Hashes) -> Hashes:
    spread = hashes * _SPREAD
    return (spread ^ (spread >> np.uint64(29))) * _SPREAD


def _slots(hashes: Hashes) -> Indices:
    return (_mix(hashes) >> np.uint64(64 - BITS)).astype(np.intp)
