"""Tweets whose stance is planted in made-up words, which no shipped model knows."""

import random

import polars as pl

from tests.kit import tweet
from vaxgraph.nlp.text import fold

CUES = {"anti": "zorblat", "neutral": "mimsy", "pro": "quexil"}
FILLER = [start + end for start in ("bo", "gi", "ja", "lu", "ra") for end in ("fa", "ke", "su")]


def planted(count, lang="en", seed=0, noise=0.0):
    draw, rows = random.Random(seed), []
    for number in range(count):
        stance = list(CUES)[number % 3]
        cue = draw.choice(list(CUES.values())) if draw.random() < noise else CUES[stance]
        words = ["vaccine", cue, *draw.sample(FILLER, 3)]
        draw.shuffle(words)
        rows.append(tweet(f"u{number % 10}", " ".join(words), lang=lang, stance=stance))
    return rows


def unlabelled(rows):
    return [row | {"stance": ""} for row in rows]


def frame(rows):
    table = pl.DataFrame(rows).select("text", "lang", "stance")
    return table.with_columns(folded=fold(table["text"]))


def notes(result):
    return " ".join(result.attrs["notes"])
