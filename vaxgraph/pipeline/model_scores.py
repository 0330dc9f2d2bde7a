"""Which labels a model can learn from, and what its guesses for them say of it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from vaxgraph.core.errors import InputError, NoDataError
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.nlp.stance.guesses import HAS_WORDS
from vaxgraph.nlp.stance.own.card import Language
from vaxgraph.nlp.stance.own.folds import COPY, distinct
from vaxgraph.pipeline.label_store import PEOPLE
from vaxgraph.pipeline.labels import labelled_tweets
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.queries import agreement
from vaxgraph.queries.arrays import Floats

FEWEST_TEXTS = 30
_FEWEST_TO_MEASURE = 50
_BY_PEOPLE = pl.col("by") == PEOPLE
_ORDINARY = pl.col("sample").ne_missing("informative")
_GET_MORE = "Label more with `vaxgraph labels sample` and `labels import`."


@dataclass(frozen=True)
class Score:
    macro_f1: float | None
    low: float | None
    high: float | None
    accuracy: float

    @classmethod
    def of(cls, stances: pl.Series, guessed: pl.Series) -> "Score":
        table = confusion(stances, guessed)
        f1 = agreement.of_pairs(agreement.macro_f1, table)
        return cls(f1.value, f1.low, f1.high, float(agreement.accuracy(table)))


def confusion(stances: pl.Series, guessed: pl.Series) -> Floats:
    """A row for each true stance and a column for each guess."""
    pairs = pl.DataFrame({"true": stances, "guess": guessed}).drop_nulls()
    true, guess = pairs.select(pl.all().cast(pl.Enum(STANCES)).to_physical()).to_numpy().T
    table = np.zeros((len(STANCES), len(STANCES)))
    np.add.at(table, (true, guess), 1)
    return table


def readable_labels(pipeline: Pipeline) -> pl.DataFrame:
    return labelled_tweets(pipeline).filter(HAS_WORDS, pl.col("lang").is_not_null())


def by_language(
    tweets: pl.DataFrame, folds: int, known: tuple[str, ...], fewest_if_new: int
) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """The distinct texts of each language that has enough, and what the others lack."""
    if folds < 2:
        raise InputError(f"folds must be 2 or more, not {folds}.")
    if tweets.is_empty():
        raise NoDataError(
            "There are no labels of yours to learn from. Start with `vaxgraph labels sample`."
        )
    usable, lacking = {}, []
    for (lang,), rows in distinct(tweets).group_by("lang", maintain_order=True):
        # A text counts for the stance that `assign_folds` deals it out by.
        stances = rows.group_by(COPY).agg(pl.min("stance"))["stance"]
        counts = {name: int((stances == name).sum()) for name in STANCES}
        fewest = FEWEST_TEXTS if lang in known else fewest_if_new
        if len(stances) >= fewest and min(counts.values()) >= folds:
            usable[lang] = rows
        else:
            has = ", ".join(f"{count:,} {name}" for name, count in counts.items())
            lacking.append(
                f"Too few labels in {lang}: it needs {fewest} different texts, with {folds} of "
                f"each stance, and has {has}."
            )
    if not usable:
        raise NoDataError(" ".join([*lacking, _GET_MORE]))
    return usable, lacking


def fairest(tweets: pl.DataFrame) -> pl.Series:
    """The rows to measure on: where there are enough, people's labels and no hard cases."""
    wishes = _BY_PEOPLE & _ORDINARY, _BY_PEOPLE, _ORDINARY
    choices = (tweets.select(wish).to_series() for wish in wishes)
    every = pl.repeat(True, len(tweets), eager=True)
    return next((rows for rows in choices if rows.sum() >= _FEWEST_TO_MEASURE), every)


def caveats(tweets: pl.DataFrame) -> str:
    """Sentences on why a figure from these tweets may not hold for the study."""
    by_model, hard, undrawn = tweets.select(
        a=(~_BY_PEOPLE).sum(), b=(~_ORDINARY).sum(), c=pl.col("sample").null_count()
    ).row(0)
    counted = {
        "were labelled by a model": by_model,
        "were drawn as hard cases": hard,
        "came from no random sample": undrawn,
    }
    parts = [f"{count:,} {what}" for what, count in counted.items() if count]
    return f" Of those texts, {' and '.join(parts)}." if parts else ""


def measured(tweets: pl.DataFrame, guessed: pl.Series, how: str, labels: int) -> Language:
    """A card's entry for the language of these tweets."""
    rows = fairest(tweets)
    tweets, score = (
        tweets.filter(rows),
        Score.of(tweets["stance"].filter(rows), guessed.filter(rows)),
    )
    sentence = (
        f"In {tweets['lang'][0]} the model has macro-F1 {score.macro_f1:.2f} (95% interval "
        f"{score.low:.2f} to {score.high:.2f}), with {score.accuracy:.0%} of labels right, on "
        f"{len(tweets):,} labelled texts, {how}.{caveats(tweets)}"
    )
    return Language(sentence, score.macro_f1, labels)
