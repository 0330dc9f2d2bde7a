"""Telling a text's language from its words and letters.

Each word gives points to each language, more where it is more frequent (naive Bayes). Letters
that few languages use give points too, so that rare and misspelt words still count.
"""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.nlp.text import fold_chunks, number_items, words

UNKNOWN = "und"
# A row for each word and a column for each language. Ten points are a tenfold frequency.
WORD_POINTS = Path(__file__).with_name("language.parquet")

_BATCH = 50_000
# Points for each chunk of text that holds such a letter. Folding would erase most of them.
_LETTER_POINTS = (
    ("[پچژگ]", {"fa": 8, "ur": 8, "ckb": 8, "ps": 8}),
    ("[یک]", {"fa": 6, "ur": 6, "ckb": 6, "ps": 6}),
    (r"\p{Arabic}", {"fa": 7, "ar": 6, "ur": 6, "ckb": 6, "ps": 6}),
    ("[ةإ]", {"ar": 8}),
    ("[ےںٹڈڑہ]", {"ur": 25}),
    ("[ێۆڵڕە]", {"ckb": 45}),
    ("[ټډړږښځڅڼېۍ]", {"ps": 90}),
    (r"[\p{sc=Hiragana}\p{sc=Katakana}]", {"ja": 150}),
    (r"\p{sc=Han}", {"ja": 80, "zh": 90}),
    (r"\p{sc=Hangul}", {"ko": 40}),
    (r"\p{sc=Thai}", {"th": 90}),
    (
        r"[\p{L}--[\p{Latin}\p{Arabic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Common}]]{2}",
        {UNKNOWN: 20},
    ),
)
# Every plain word adds this to "und", which wins where no language knows enough of the words.
_UNKNOWN_POINTS = 9
# People tag tweets in English whatever they write in.
_HASHTAG_DIVISOR = 4


def detect_languages(texts: pl.Series) -> pl.Series:
    """Give each text an ISO 639 code, or "und" where its words do not tell.

    >>> detect_languages(pl.Series(["got my jab lol", "واکسن زدم", "ya me vacuné", "💉"])).to_list()
    ['en', 'fa', 'es', 'und']
    """
    texts = texts.cast(pl.String).fill_null("")
    best = [_detect(texts.slice(start, _BATCH)) for start in range(0, len(texts) or 1, _BATCH)]
    return pl.Series(texts.name, _word_points()[0]).gather(np.concatenate(best))


@cache
def _word_points() -> tuple[list[str], pl.Series, NDArray[np.uint8]]:
    """Return the languages, the words in sorted order, and their points."""
    table = pl.read_parquet(WORD_POINTS)
    by_letters = (language for _, points in _LETTER_POINTS for language in points)
    # "und" comes first, so that it wins when nothing has points.
    languages = list(dict.fromkeys([UNKNOWN, *table.columns[1:], *by_letters]))
    points = np.zeros((len(table), len(languages)), np.uint8)
    points[:, 1 : table.width] = table.drop("word").to_numpy()
    return languages, table["word"], points


def _detect(texts: pl.Series) -> NDArray[np.intp]:
    chunks, codes = number_items(texts.str.split(" "))
    return _sum_rows(_chunk_points(chunks), codes).argmax(axis=1)


def _chunk_points(chunks: pl.Series) -> NDArray[np.int32]:
    languages, known, word_points = _word_points()
    distinct, codes = number_items(words(fold_chunks(chunks)))
    nearest = known.search_sorted(distinct).clip(upper_bound=len(known) - 1)
    is_known = (known.gather(nearest) == distinct).to_numpy()
    points = _sum_rows(word_points[nearest.to_numpy()] * is_known[:, None], codes)
    points[chunks.str.contains(r"^[\p{Ll}&&\p{Latin}]{2,}[.,!?]*$").to_numpy(), 0] = _UNKNOWN_POINTS
    foreign = chunks.str.contains(r"[\p{L}--\p{Latin}]").arg_true()
    letters = chunks.gather(foreign).str.normalize("NFKC")
    for pattern, gains in _LETTER_POINTS:
        rows = foreign.filter(letters.str.contains(pattern)).to_numpy()
        for language, gain in gains.items():
            points[rows, languages.index(language)] += gain
    points[chunks.str.starts_with("#").to_numpy()] //= _HASHTAG_DIVISOR
    return points


def _sum_rows(table: NDArray[np.integer], lists: pl.Series) -> NDArray[np.int32]:
    """Add up the rows of `table` that each list names."""
    lengths = lists.list.len().to_numpy().astype(np.intp)
    rows = lists.explode().drop_nulls().to_numpy()
    starts = np.cumsum(lengths) - lengths
    totals = np.zeros((len(lists), table.shape[1]), np.int32)
    # Lists of one length make a cube, which NumPy sums far faster than ragged runs.
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        totals[alike] = table[rows[np.arange(length)[:, None] + starts[alike]]].sum(0, np.int32)
    return totals
