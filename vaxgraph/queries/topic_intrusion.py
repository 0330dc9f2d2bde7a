"""Word and topic intrusion (Chang et al. 2009): the questions, and the scores of the answers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from vaxgraph.core.errors import NoDataError
from vaxgraph.core.slice import Slice
from vaxgraph.queries.context import Context
from vaxgraph.queries.topics import WORDING, assigned_tweets, shown_topics

# `answer` is the intruder's place among the `options`, from 0.
QUESTIONS = pl.Schema(
    {
        "topic": pl.Int64(),
        "lang": pl.String(),
        "text": pl.String(),
        "options": pl.List(pl.String),
        "answer": pl.Int64(),
    }
)
_OWN_WORDS, _OWN_TOPICS, _WORDS_OF_A_TOPIC = 5, 3, 8
# Some tweets give no question, so more are drawn.
_SPARE = 20
_Z = 1.96


def word_questions(
    context: Context, part: Slice, size: int, rng: np.random.Generator
) -> pl.DataFrame:
    """A topic's first five words, and a leading word of another that is not among its own.

    A topic gets one question, since a second with the same five words would give both away.
    """
    model, rows = context.topics.model, []
    every = model.words().group_by("topic").agg("word")
    asked = shown_topics(context, part, model.topics).join(every, "topic").sort("topic")
    for topic in asked[rng.permutation(asked.height)].iter_rows(named=True):
        peers = model.places.filter(pl.col("brand").eq_missing(topic["brand"]), lang=topic["lang"])
        leading = set(peers["words"].explode()) - set(topic["word"])
        # A word that stands in another question could be told from there.
        unseen = leading - set(peers["words"].list.head(_OWN_WORDS).explode())
        if leading and len(topic["word"]) >= _OWN_WORDS:
            intruder = str(rng.choice(sorted(unseen or leading)))
            mixed = _mixed(topic["word"][:_OWN_WORDS], intruder, rng)
            rows.append((topic["topic"], topic["lang"], None, *mixed))
    if not rows:
        raise NoDataError(
            "These topics have too few words of their own to ask about. Fit on more tweets."
        )
    return pl.DataFrame(rows[:size], QUESTIONS, orient="row")


def topic_questions(
    context: Context, part: Slice, size: int, rng: np.random.Generator
) -> pl.DataFrame:
    """A tweet with its three weightiest topics, and one from the lighter half of the rest."""
    model, rows = context.topics.model, []
    tweets = assigned_tweets(context, part).sort("id", "topic")
    drawn = tweets[rng.permutation(tweets.height)[: _SPARE * size]]
    drawn = drawn.filter(WORDING.is_first_distinct()).with_row_index("place")
    shown = model.places["words"].list.head(_WORDS_OF_A_TOPIC).list.join(", ").to_list()
    for index, each in enumerate(model.manifest.parts):
        topics = model.places.filter(pl.col("brand").eq_missing(each.brand))
        own = drawn.join(topics, "topic", "semi", maintain_order="left")
        weights = model.open(index).weights(own)
        for tweet, weight in zip(own.iter_rows(named=True), weights, strict=True):
            peers = topics.filter(lang=tweet["lang"])["topic"].to_numpy()
            ranked = peers[np.argsort(-weight[peers - each.offset], kind="stable")]
            best, rest = ranked[:_OWN_TOPICS], ranked[_OWN_TOPICS:]
            light = rest[len(rest) // 2 :]
            light = light[weight[light - each.offset] < weight[best[-1] - each.offset]]
            if len(light):
                mixed = _mixed([shown[topic] for topic in best], shown[rng.choice(light)], rng)
                rows.append((tweet["place"], tweet["topic"], tweet["lang"], tweet["text"], *mixed))
    if not rows:
        raise NoDataError(
            f"Topic intrusion needs tweets, and {_OWN_TOPICS + 1} topics in their language. Widen "
            "the slice, fit more topics, or use --task word."
        )
    return pl.DataFrame([row[1:] for row in sorted(rows)[:size]], QUESTIONS, orient="row")


def _mixed(own: Sequence[str], intruder: str, rng: np.random.Generator) -> tuple[list[str], int]:
    order = rng.permutation(len(own) + 1).tolist()
    return [[*own, intruder][place] for place in order], order.index(len(own))


def scores(answers: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """For each group of `question`, `correct` and `chance`: the share found, and its interval.

    The interval is Wilson's. Answers to one question are not independent, so each question counts
    once, with the mean of its answers.
    """
    share, n = pl.col("share"), pl.col("questions")
    middle, scale = share + _Z**2 / (2 * n), 1 + _Z**2 / n
    half = _Z * (share * (1 - share) / n + _Z**2 / (4 * n * n)).sqrt()
    return (
        answers.group_by(*keys, "question")
        .agg(pl.first("chance"), answers=pl.len(), found=pl.sum("correct"))
        .sort("question")
        .group_by(keys)
        .agg(
            pl.len().alias("questions"),
            pl.sum("answers", "found"),
            share=(pl.col("found") / pl.col("answers")).mean(),
            chance=pl.first("chance"),
        )
        .cast({pl.UInt32: pl.Int64})
        .with_columns(
            low=((middle - half) / scale).clip(0, 1), high=((middle + half) / scale).clip(0, 1)
        )
        .select(pl.exclude("chance"), "chance")
        .sort(keys)
    )
