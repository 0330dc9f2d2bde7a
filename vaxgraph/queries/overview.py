"""The analyses' tables, summed up as the report's figures show them."""

from collections.abc import Iterator

import polars as pl

from vaxgraph.core.slice import Slice
from vaxgraph.core.vocabulary import EMOTIONS, STANCES, STEPS
from vaxgraph.graph.schema import ATTRIBUTE_PREFIX
from vaxgraph.ingest.dated import read_dated
from vaxgraph.queries.class_views import ABSENT
from vaxgraph.queries.context import Context
from vaxgraph.queries.correlation import Comparison
from vaxgraph.queries.emotion import emotion_series
from vaxgraph.queries.outside import on_grid
from vaxgraph.queries.scoring import Scoring
from vaxgraph.queries.series import ratio, roll_up

_WHOLE = Slice()
_MOST_GROUPS, _SMALLEST_GROUP = 6, 10
_WELL_COVERED = 0.75


def relevant_share(context: Context, daily: pl.DataFrame, step: str) -> pl.DataFrame:
    """The keywords' `daily` share, by another step."""
    counts = daily.select("tweets", "relevant", day=pl.col("start").cast(pl.String))
    table = roll_up(context, _WHOLE, step, counts)
    return table.with_columns(share=ratio("relevant", "tweets"))


def admitted(context: Context) -> dict[str, int]:
    """How many tweets each rule made relevant."""
    counts = context.tweets.filter("relevant").group_by("relevant_by").len().collect()
    return dict(counts.sort("len", "relevant_by", descending=[True, False]).iter_rows())


def label_sources(context: Context) -> pl.DataFrame:
    """`tweets` by `lang` and by the `source` of their stance: model, user or null."""
    texts = dict.fromkeys(["day", "stance", "lang", "source"], pl.String)
    counts = context.read("stance", _WHOLE, {**texts, "tweets": pl.Int64})
    sums = counts.group_by("lang", "source").agg(pl.sum("tweets"))
    return sums.sort("tweets", "lang", "source", descending=[True, False, False])


def brand_stances(context: Context) -> pl.DataFrame:
    """A row for each brand that is named, most named first, with its counts and shares."""
    columns = {"brand": pl.String, "stance": pl.String, "tweets": pl.Int64}
    tweets = pl.col("tweets")
    return (
        context.read("brands", _WHOLE, columns)
        .group_by("brand")
        .agg(
            tweets.sum(),
            labelled=tweets.filter(pl.col("stance").is_not_null()).sum(),
            **{name: tweets.filter(stance=name).sum() for name in STANCES},
        )
        .with_columns(ratio(name, "labelled").alias(f"{name}_share") for name in STANCES)
        .sort("tweets", "brand", descending=[True, False])
    )


def grouping_attributes(context: Context) -> Iterator[tuple[str, list[str]]]:
    """The user's own attributes that sort authors into a few large groups, and those groups."""
    names = [name for name in context.users.collect_schema() if name.startswith(ATTRIBUTE_PREFIX)]
    if not names:
        return
    writers = context.tweets.filter("relevant").select(id="author_id")
    authors = context.users.select("id", *names).join(writers, "id", "semi").collect()
    for name in sorted(names):
        sizes = authors[name].drop_nulls().rename("group").value_counts()
        large = sizes.filter(pl.col("count") >= _SMALLEST_GROUP)["group"]
        if len(large) > 1 and sizes.height <= _MOST_GROUPS:
            yield name.removeprefix(ATTRIBUTE_PREFIX), large.sort().to_list()


def all_moves(moves: pl.DataFrame) -> pl.DataFrame:
    """The moves of all months together, among users who tweeted in both months of a move."""
    stayed = moves.filter(pl.col("was") != ABSENT, pl.col("became") != ABSENT)
    users = pl.col("users")
    counts = stayed.group_by("was", "became").agg(users.sum()).sort("was", "became")
    return counts.with_columns(share=users / users.sum().over("was"))


def finest_step(scoring: Scoring, least: int) -> str:
    """The shortest step at which most scored tweets lie in periods that have `least` of them."""
    scored = pl.col(f"{EMOTIONS[0]}_tweets")
    covered = scored.filter(scored >= least).sum() >= _WELL_COVERED * scored.sum()
    for step in STEPS[:-1]:
        if emotion_series(scoring, _WHOLE, step).table.select(covered).item():
            return step
    return STEPS[-1]


def outside_means(context: Context, asked: Comparison, step: str, names: list[str]) -> pl.DataFrame:
    """For each `period` of the study, each series' mean level, or its mean count a day."""
    assert asked.source is not None
    days, numbers = read_dated(asked.source, asked.options)
    periods = context.periods(_WHOLE, step).select("day", "period")
    means = []
    for name in names:
        series = on_grid(days, numbers[name], asked.kind, starts=asked.week_starts)
        spread = pl.lit(1) if series.kind == "level" else pl.len().over("period")
        daily = series.days.join(series.values, "period").select(
            "day", value=pl.col("value") / spread
        )
        placed = periods.join(daily, "day", "left", maintain_order="left")
        mean = placed.group_by("period", maintain_order=True).agg(pl.mean("value"))
        means.append(mean.with_columns(series=pl.lit(name), kind=pl.lit(series.kind)))
    return pl.concat(means)
