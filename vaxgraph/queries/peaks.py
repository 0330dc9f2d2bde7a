"""Peaks and valleys: periods whose emotion stands out from that of the periods around them."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
import polars as pl

from vaxgraph.core.errors import InputError, require_choice, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import EMOTIONS, STEPS
from vaxgraph.queries.scoring import SCALE, Scoring, mean_score, scored_languages
from vaxgraph.queries.series import roll_up

_FEWEST_NEIGHBOURS = 4
_FEWEST_PERIODS = 10
_QUARTILE = NormalDist().inv_cdf(0.75)


def emotion_peaks(
    scoring: Scoring, part: Slice, by: str, around: int, threshold: float, min_tweets: int
) -> Result:
    """The most extreme period of each run that lies `threshold` standard errors off its baseline.

    The whole study is searched and the slice's dates applied last, so they cannot move a peak.
    """
    require_choice("step", by, STEPS)
    require_positive("min_tweets", min_tweets)
    if 2 * around < _FEWEST_NEIGHBOURS:
        raise InputError(f"around must be {_FEWEST_NEIGHBOURS // 2} or more, not {around}.")
    if not threshold > 0:
        raise InputError(f"threshold must be above 0, not {threshold}.")
    context, always = scoring.context, replace(part, since=None, until=None, months=None)
    daily = scoring.daily(always)
    sums = roll_up(context, always, by, daily.drop("lang"))
    shown = pl.col("period").is_in(context.periods(part, by)["period"].implode())
    found, notes = [], []
    for emotion in EMOTIONS:
        periods = sums.select(
            "period",
            "start",
            emotion=pl.lit(emotion),
            score=mean_score(emotion),
            tweets=f"{emotion}_tweets",
            squares=pl.col(f"{emotion}_squares") / SCALE,
        )
        measured = standardised(periods, around, min_tweets)
        found.append(extremes(measured, threshold).filter(shown))
        judged = measured.filter(shown)["z"]
        notes.append(f"{judged.count():,} of {len(judged):,} for {emotion}")
    table = pl.concat(found).sort("start", maintain_order=True)
    columns = ("period", "start", "emotion", "kind", "score", "baseline", "z", "tweets")
    return scoring.result(table.select(columns), part, scored_languages(daily)).noting(
        f"Listed: {threshold:g} standard errors or more from the median of the {around} periods on "
        f"each side. Periods that could be judged: {', '.join(notes)}. That takes {min_tweets} "
        f"scored tweets, in {_FEWEST_PERIODS} periods or more; a longer --by gathers more."
    )


def standardised(periods: pl.DataFrame, around: int, min_tweets: int) -> pl.DataFrame:
    """To consecutive periods' `score`, `tweets` and sum of `squares`, add `baseline` and `z`.

    z = (score - baseline) / sqrt(s² / tweets + t²), where s² is the variance of tweets within
    periods and t² what ordinary periods vary beyond it. So a thin day has to stray further.
    """
    score, tweets = pl.col("score"), pl.col("tweets")
    trusted = pl.when(tweets >= min_tweets).then(score)
    reach = min(around, len(periods))
    near = pl.concat_list(trusted.shift(step) for step in range(-reach, reach + 1) if step)
    near = near.list.drop_nulls()
    baseline = pl.when(near.list.len() >= _FEWEST_NEIGHBOURS).then(near.list.median())
    periods = periods.with_columns(baseline=baseline, gap=trusted - baseline)
    judged = periods.drop_nulls("gap")
    if len(judged) < _FEWEST_PERIODS:
        return periods.with_columns(z=pl.lit(None, pl.Float64))
    freedom = (tweets - 1).sum().clip(1)
    within = judged.select((pl.col("squares") - tweets * score**2).sum() / freedom).item()
    # Scores are rounded, so even tweets that are all alike are this uncertain.
    within = max(within, 1 / SCALE)
    # Half of ordinary periods lie within one quartile of the normal distribution.
    beyond = (judged["gap"] / _QUARTILE) ** 2 - within / judged["tweets"]
    between = max(float(np.median(beyond.to_numpy())), 0.0)
    return periods.with_columns(z=pl.col("gap") / (within / tweets + between).sqrt())


def extremes(periods: pl.DataFrame, threshold: float) -> pl.DataFrame:
    """Keep one period of each unbroken run of peaks, or of valleys: the furthest out."""
    z = pl.col("z")
    kind = pl.when(z >= threshold).then(pl.lit("peak")).when(z <= -threshold).then(pl.lit("valley"))
    runs = periods.with_columns(kind=kind, run=kind.rle_id()).drop_nulls("kind")
    furthest = runs.filter(z.abs() == z.abs().max().over("run"))
    return furthest.unique("run", keep="first", maintain_order=True)
