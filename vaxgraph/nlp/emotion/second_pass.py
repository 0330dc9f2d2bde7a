"""The second pass: rating the words that a lexicon lacks by the texts that hold them."""

from collections.abc import Iterable

import polars as pl

from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.nlp.emotion.lexicon import DECIMALS, RATINGS, Lexicon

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
        totals.append(_totals(lexicon, batch))
        # Merging only once the new rows outnumber the merged ones keeps the work linear.
        if sum(map(len, totals)) > 2 * len(totals[0]):
            totals = [_merged(totals)]
    if not totals:
        return lexicon
    means = (
        pl.when(pl.col(f"{name}_texts") > 0).then(pl.col(name) / pl.col(f"{name}_texts") / _SCALE)
        for name in EMOTIONS
    )
    return lexicon.extended(_merged(totals).with_columns(means).select(RATINGS.names()))


def _totals(lexicon: Lexicon, batch: pl.DataFrame) -> pl.DataFrame:
    scores = batch.select("lang", (pl.col(EMOTIONS) * _SCALE).round().cast(pl.Int64))
    held = lexicon.entries(batch["folded"], batch["lang"]).filter(pl.col("word") != "").unique()
    return (
        held.hstack(scores[held["row"]])
        .group_by("lang", "word")
        .agg(pl.col(EMOTIONS).sum(), pl.col(EMOTIONS).count().cast(pl.Int64).name.suffix("_texts"))
    )


def _merged(totals: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(totals).group_by("lang", "word").sum()
