"""Splitting labelled texts so that no copy of a test text is trained on."""

from collections.abc import Callable

import numpy as np
import polars as pl

# From labelled tweets and others without their labels, `StanceModel.predict`'s frame for those.
Learner = Callable[[pl.DataFrame, pl.DataFrame], pl.DataFrame]

# Folding has already dropped links, handles, case and punctuation.
WORDS = pl.col("folded").str.strip_prefix("rt ")
# A cut retweet, or a copy with a hashtag added, starts as its original does.
COPY = WORDS.str.slice(0, 60).alias("copy")


def distinct(tweets: pl.DataFrame) -> pl.DataFrame:
    """Keep each text once, with its commonest stance, or once for each of those that tie."""
    votes = pl.len().over("lang", "words", "stance")
    return (
        tweets.with_columns(words=WORDS)
        .with_columns(votes=votes)
        .filter(pl.col("votes") == pl.col("votes").max().over("lang", "words"))
        .sort("lang", "words", "stance", "folded", "text", maintain_order=True)
        .unique(["lang", "words", "stance"], keep="first", maintain_order=True)
        .drop("words", "votes")
    )


def shuffled(tweets: pl.DataFrame, seed: int) -> pl.Series:
    """For each row, its place in a seeded order of the texts, which copies share."""
    copies = tweets.select(COPY.rank("dense") - 1).to_series()
    return pl.Series(np.random.default_rng(seed).permutation(copies.n_unique())).gather(copies)


def assign_folds(tweets: pl.DataFrame, folds: int, seed: int) -> pl.Series:
    """Deal the texts of each language and stance out in turn, copies together."""
    rows = tweets.select("lang", "stance", place=shuffled(tweets, seed))
    lang, stance = (pl.min(name).over("place") for name in ("lang", "stance"))
    turn = pl.struct(lang, stance, "place").rank("dense")
    return rows.select(fold=(turn % folds).cast(pl.Int64)).to_series()


def cross_validate(learner: Learner, tweets: pl.DataFrame, fold: pl.Series) -> pl.DataFrame:
    """Guess each fold from the others, and return the guesses in the tweets' order."""
    parts = [
        learner(
            tweets.filter(~held), tweets.filter(held).select("text", "folded", "lang")
        ).with_columns(row=held.arg_true())
        for held in (fold == number for number in fold.unique().sort())
    ]
    return pl.concat(parts).sort("row").drop("row")
