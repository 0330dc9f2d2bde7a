"""Happiness and anger over time."""

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.queries.scoring import Scoring, mean_score, scored_languages
from vaxgraph.queries.series import finish, roll_up


def emotion_series(scoring: Scoring, part: Slice, by: str = "month", window: int = 1) -> Result:
    """The mean score of the tweets that have one, from 1 to 9 with 5 neutral."""
    daily = scoring.daily(part)
    sums = daily.select("day", "tweets", *EMOTIONS, pl.col("^.*_tweets$"))
    table = roll_up(scoring.context, part, by, sums).with_columns(map(mean_score, EMOTIONS))
    return scoring.result(finish(table, list(EMOTIONS), window), part, scored_languages(daily))
