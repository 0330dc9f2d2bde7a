"""Stance over time."""

import polars as pl

from vaxgraph.core.errors import NoDataError
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.queries.attributes import attribute_groups
from vaxgraph.queries.context import Context, Labelling
from vaxgraph.queries.corrected import with_corrections
from vaxgraph.queries.series import finish, ratio, roll_up, slice_notes

_COUNTS = {"day": pl.String, "stance": pl.String, "tweets": pl.Int64}


def stance_series(
    context: Context,
    part: Slice,
    by: str = "month",
    window: int = 1,
    attribute: str | None = None,
    model_labels: bool = False,
) -> Result:
    """Counts of each stance, their shares of the tweets that have one, and corrected shares."""
    counts = _counts(context, part)
    notes = (*slice_notes(context, part), *describe_labels(context.labelling, counts))
    uncertain = bool(counts["source"].ne_missing("user").any())
    groups = members = None
    if attribute is not None:
        name, members = attribute_groups(context, attribute)
        counts = _counts_by_group(context, part, name, members)
        groups = counts.select(pl.col("group").unique().sort(nulls_last=True))
    tweets, stance = pl.col("tweets"), pl.col("stance")
    daily = counts.select(
        "day",
        *(["group"] if attribute else []),
        tweets,
        labelled=tweets * stance.is_not_null(),
        **{name: tweets * stance.eq_missing(name) for name in STANCES},
    )
    shares = {f"{name}_share": ratio(name, "labelled") for name in STANCES}
    table = roll_up(context, part, by, daily, groups).with_columns(**shares)
    result = Result(finish(table, list(shares), window, "group" if attribute else None), notes)
    if uncertain:
        return with_corrections(result, context, part, by, members, model_labels)
    return result


def label_notes(context: Context, part: Slice) -> tuple[str, ...]:
    """Where the slice's stances come from, to stand beside any result that rests on them."""
    return describe_labels(context.labelling, _counts(context, part))


def describe_labels(labelling: Labelling, counts: pl.DataFrame) -> tuple[str, ...]:
    """Word a table of `tweets` by `lang` and `source`."""

    def total(rows: pl.Expr) -> int:
        return int(counts.filter(rows)["tweets"].sum())

    source, notes = pl.col("source"), []
    guessed = {
        lang: count
        for lang in labelling.accuracy
        if (count := total((source == "model") & (pl.col("lang") == lang)))
    }
    if guessed:
        listed = " and ".join(f"{count:,} tweets in {lang}" for lang, count in guessed.items())
        model = labelling.model
        notes.append(f"Stance is a guess by the model {model} for {listed}, so counts are biased.")
        notes += [labelling.accuracy[lang] for lang in guessed]
    if own := total(source == "user"):
        notes.append(f"{own:,} tweets carry your own stance labels.")
    if unlabelled := total(source.is_null()):
        notes.append(f"{unlabelled:,} tweets have no stance: the model lacks their language.")
    return tuple(notes)


def _counts(context: Context, part: Slice) -> pl.DataFrame:
    if ("stance", part) not in context.remembered:
        columns = _COUNTS | {"lang": pl.String, "source": pl.String}
        context.remembered["stance", part] = context.read("stance", part, columns)
    return context.remembered["stance", part]


def _counts_by_group(
    context: Context, part: Slice, name: str, members: pl.DataFrame
) -> pl.DataFrame:
    counts = context.read("stance_by_author", part, _COUNTS | {"user_id": pl.String})
    counts = counts.join(members, "user_id")
    if counts.height and counts["group"].null_count() == counts.height:
        raise NoDataError(f"No author has a value for {name}. Load a table of users that has it.")
    return counts
