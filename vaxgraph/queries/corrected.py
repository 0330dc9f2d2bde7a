"""Corrected shares beside the counted ones, for each row of a stance table."""

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES, WHOLE_SLICE
from vaxgraph.queries.context import Context
from vaxgraph.queries.correction import FEWEST_LABELS, MOST_UNKNOWN, Shares, correct, reliance
from vaxgraph.queries.series import period_days

GUESSES = [f"p_{name}" for name in STANCES]
LABELS = [f"y_{name}" for name in STANCES]

_COLUMNS = [f"{name}_{what}" for name in STANCES for what in ("corrected", "low", "high")]
_KNOWN = pl.col(LABELS[0]).is_not_null()
_SAMPLED = pl.col("drawn") & _KNOWN
_METHOD = "prediction-powered inference"


def sliced_tweets(context: Context, part: Slice) -> pl.DataFrame:
    return context.read("sliced_tweets", part, {"id": pl.String, "day": pl.String})


def rests_on_stance(context: Context, part: Slice) -> bool:
    """Whether a tweet's label decides if it is in the slice. A sample of that is no fair one."""
    shared = all(part.theme in themes for themes in context.labelling.themes.values())
    return part.stance is not None or (part.theme is not None and not shared)


def with_corrections(
    counted: Result,
    context: Context,
    part: Slice,
    step: str,
    members: pl.DataFrame | None,
    model_labels: bool,
) -> Result:
    """Add the corrected shares of all of each row's tweets, or say how to get them."""
    if rests_on_stance(context, part):
        return counted.noting("No corrected shares: this slice is itself chosen by stance.")
    sampling = context.sampling(model_labels)
    if sampling.tweets is None:
        lead = "For corrected shares with intervals, label a sample: `vaxgraph labels sample`."
        return counted.noting(*(sampling.notes or [lead]))
    days = period_days(context, part, step).select("day", "period")
    sliced = sliced_tweets(context, part).join(days, "day")
    # Sums of floats depend on their order, which differs between the engines.
    tweets = sampling.tweets.collect().join(sliced, "id").sort("id")
    keys = ["period"]
    if members is not None:
        tweets, keys = tweets.join(members, "user_id", maintain_order="left"), ["period", "group"]
    sample = tweets.filter(_SAMPLED)
    on = reliance(sample[GUESSES].to_numpy(), sample[LABELS].to_numpy())
    rows = tweets.group_by(keys).agg(sampled=_SAMPLED.sum().cast(pl.Int64))
    found = _by_row(tweets, keys, on)
    whole = _shares(tweets, on) if sample.height else None
    if found.is_empty() and whole is None:
        return counted.noting(
            *sampling.notes,
            f"No corrected shares: they need {FEWEST_LABELS} labels from random samples that cover "
            "these tweets. Choose the slice that you drew from, or give `vaxgraph labels sample` "
            "this one.",
        )
    asked = tweets["asked"].any()
    method = _METHOD + (", from a model's labels" if asked else "")
    table = counted.table
    for added in (found, rows):
        table = table.join(added, keys, "left", nulls_equal=True, maintain_order="left")
    by_model = f", {sample['asked'].sum():,} of them by a model. The shares carry its errors"
    whose = by_model if asked else " by people"
    notes = [f"Corrected shares and 95% intervals: {_METHOD} on {sample.height:,} labels{whose}."]
    if whole and (step != WHOLE_SLICE or members is not None):
        notes.append(f"Over all rows: {_in_words(whole)}.")
    if lacking := rows.height - found.height:
        notes.append(
            f"{lacking:,} of {rows.height:,} rows are not corrected: each needs {FEWEST_LABELS} "
            "labels from a random sample that covers it. Try `--by all`, or label more."
        )
    table = table.select(pl.exclude("note"), pl.lit(method).alias("method"), "note")
    return Result(table, (*counted.notes, *notes, *sampling.notes), ("method",))


def _by_row(tweets: pl.DataFrame, keys: list[str], on: float) -> pl.DataFrame:
    rows = []
    hopeful = (_SAMPLED.sum() >= FEWEST_LABELS) | (_KNOWN.mean() >= 1 - MOST_UNKNOWN)
    for key, part in tweets.filter(hopeful.over(keys)).group_by(keys):
        if shares := _shares(part, on):
            ends = zip(shares.estimate, shares.low, shares.high, strict=True)
            # Beyond that, digits differ between processors.
            rows.append((*key, *(round(float(value), 6) for three in ends for value in three)))
    schema = dict.fromkeys(keys, pl.String()) | dict.fromkeys(_COLUMNS, pl.Float64())
    return pl.DataFrame(rows, schema, orient="row")


def _shares(tweets: pl.DataFrame, on: float) -> Shares | None:
    guesses, labels = tweets[GUESSES].to_numpy(), tweets[LABELS].to_numpy()
    return correct(guesses, labels, tweets["drawn"].to_numpy(), tweets["stratum"].to_numpy(), on)


def _in_words(shares: Shares) -> str:
    ends = zip(STANCES, shares.estimate, shares.low, shares.high, strict=True)
    return ", ".join(f"{name} {at:.1%} ({low:.1%} to {high:.1%})" for name, at, low, high in ends)
