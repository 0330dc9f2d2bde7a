"""The second pass: rating the words that a lexicon lacks by the texts that hold them."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.nlp.emotion.lexicon import DECIMALS, RATINGS, Lexicon
from vaxgraph.nlp.text import number_items

# Scores added as whole numbers give the same sum in any order.
_SCALE = 10**DECIMALS


def second_pass(lexicon: Lexicon, batches: Iterable[pl.DataFrame]) -> Lexicon:
    """Give each word outside the lexicon the mean score of the texts that hold it.

    A batch has `folded`, `lang` and the first pass's scores. A text counts once however often it
    uses the word, and each language is apart. Memory grows with the words, not with the texts.

    >>> lexicon = Lexicon(pl.DataFrame([("en", "joy", 9.0, 1.0)], RATINGS, orient="row"))
    >>> texts = pl.DataFrame({"folded": ["joy at last", "at last"], "lang": "en"})
    >>> first = lexicon.score(texts["folded"], texts["lang"])
    >>> second = second_pass(lexicon, [texts.hstack(first)]).score(texts["folded"], texts["lang"])
    >>> first.row(1), second.row(1)
    ((None, None), (9.0, 1.0))
    """
    totals: list[pl.DataFrame] = []
    for batch in batches:
        totals += [_totals(lexicon, texts) for texts in batch.partition_by("lang")]
        # Merging only once the new rows outnumber the merged ones keeps the work linear.
        if totals and sum(map(len, totals)) > 2 * len(totals[0]):
            totals = [_merged(totals)]
    if not totals:
        return lexicon
    means = (
        pl.when(pl.col(f"{name}_texts") > 0).then(pl.col(name) / pl.col(f"{name}_texts") / _SCALE)
        for name in EMOTIONS
    )
    return lexicon.extended(_merged(totals).with_columns(means).select(RATINGS.names()))


def _totals(lexicon: Lexicon, texts: pl.DataFrame) -> pl.DataFrame:
    """For texts of one language, each word's sums of scores and numbers of scored texts."""
    uses = lexicon.entries(texts["folded"], texts["lang"]).filter(pl.col("word") != "")
    words, codes = number_items(uses["word"].implode())
    # Sorting pairs as single integers drops repeats several times faster than hashing them.
    pairs = np.sort(uses["row"].to_numpy().astype(np.int64) << 32 | codes[0].to_numpy())
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    rows, held = pairs >> 32, pairs & 0xFFFFFFFF
    score = pl.col(EMOTIONS)
    values = texts.select((score * _SCALE).round(), score.is_not_null().name.suffix("_texts"))
    sums = {
        column.name: np.bincount(held, column.to_numpy()[rows], len(words)).astype(np.int64)
        for column in values.cast(pl.Float64).fill_null(0)
    }
    lang = pl.lit(texts["lang"][0], pl.String)
    return pl.DataFrame({"word": words, **sums}).select(lang.alias("lang"), pl.all())


def _merged(totals: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(totals).group_by("lang", "word").sum()
