"""The words that moved an emotion between two periods."""

from datetime import date

import polars as pl

from vaxgraph.core.errors import InputError, NoDataError, require_choice, require_positive
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import EMOTIONS
from vaxgraph.queries.scoring import Scoring

OTHERS = "(all other words)"
_SIDES = ("before", "after")
_KEYS = ("word", "lang", "rating")
# Shares added as whole numbers give the same sum in any order.
_WHOLE = 10**10


def word_shift(
    scoring: Scoring,
    part: Slice,
    split: date,
    earlier_until: date | None,
    emotion: str,
    top: int,
) -> Result:
    """Each word's part in the change of the mean score, after Dodds et al. (2011).

    A word's share p of a period is its mean share of the weight of a scored tweet, so the period's
    score is the sum of p * rating. A word contributes (p after - p before) * (rating - score
    before), and the contributions add up to the shift.
    """
    require_choice("emotion", emotion, EMOTIONS)
    require_positive("top", top)
    if earlier_until and earlier_until > split:
        raise InputError(f"The periods overlap: end the earlier one on or before {split}.")
    scoring.context.span_around(part, split)
    words, tweets = _word_sums(scoring, part, (earlier_until or split, split), emotion)
    for side, when in zip(_SIDES, ("earlier", "later"), strict=True):
        if not tweets[side]:
            raise NoDataError(
                f"No tweet of the {when} period has a score for {emotion}. "
                "Choose another split or a wider slice."
            )
    words = words.sort(_KEYS).with_columns(
        pl.col(f"share_{side}") / _WHOLE / tweets[side] for side in _SIDES
    )
    before, after = (words[f"share_{side}"].dot(words["rating"]) or 0.0 for side in _SIDES)
    contribution = (pl.col("share_after") - pl.col("share_before")) * (pl.col("rating") - before)
    ranked = words.with_columns(contribution=contribution).sort(
        pl.col("contribution").abs(), descending=True, maintain_order=True
    )
    rest = ranked.slice(top).select(pl.exclude(_KEYS).sum(), word=pl.lit(OTHERS))
    whole = {
        "emotion": pl.lit(emotion),
        "before": before,
        "after": after,
        "shift": after - before,
        **{f"tweets_{side}": pl.lit(tweets[side], pl.Int64) for side in _SIDES},
    }
    table = pl.concat([ranked.head(top), rest.filter(len(ranked) > top)], how="diagonal")
    return scoring.result(table.with_columns(**whole), part, words["lang"], *whole)


def _word_sums(
    scoring: Scoring, part: Slice, gap: tuple[date, date], emotion: str
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Each word's uses and summed shares on each side of the gap, and each side's scored tweets."""
    day = pl.col("day")
    inside = {"before": day < gap[0].isoformat(), "after": day >= gap[1].isoformat()}
    share = (pl.col("share") * _WHOLE).round().cast(pl.Int64)
    sums = {f"uses_{side}": inside[side].sum().cast(pl.Int64) for side in _SIDES}
    sums |= {f"share_{side}": (share * inside[side]).sum() for side in _SIDES}
    keys = {"word": pl.String(), "lang": pl.String(), "rating": pl.Float64()}
    words = pl.DataFrame(schema=keys | dict.fromkeys(sums, pl.Int64()))
    tweets = dict.fromkeys(_SIDES, 0)
    for texts in scoring.texts(part):
        batch = texts.filter(pl.any_horizontal(inside.values()))
        uses = scoring.lexicon.shares(batch["folded"], batch["lang"], emotion)
        uses = uses.hstack(batch.select("day", "lang")[uses["row"]])
        words = pl.concat([words, uses.group_by(_KEYS).agg(**sums)]).group_by(_KEYS).sum()
        for side in _SIDES:
            tweets[side] += uses.filter(inside[side])["row"].n_unique()
    return words, tweets
