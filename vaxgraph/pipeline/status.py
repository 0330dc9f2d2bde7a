"""What a study holds, how good the data is, and what is pending."""

import polars as pl

from vaxgraph.core.result import Result
from vaxgraph.pipeline.engines import engine_name
from vaxgraph.pipeline.stages import Pipeline
from vaxgraph.pipeline.state import State
from vaxgraph.queries.influencers import name_some
from vaxgraph.queries.keywords import adoption_notes
from vaxgraph.queries.stance import describe_labels

_MOST_GAPS_NAMED = 3


def status(pipeline: Pipeline, state: State) -> Result:
    tweets, at = state.tweets("relevance"), pl.col("created_at")
    collected = tweets.filter("collected")
    counts = collected.select(
        tweets=pl.len(),
        relevant=pl.sum("relevant"),
        authors=pl.col("author_id").drop_nulls().n_unique(),
        users=pl.lit(state.table("users").select(pl.len()).collect().item()),
        first=at.min(),
        last=at.max(),
        engine=pl.lit(engine_name(pipeline.folder)),
        referenced=pl.lit(tweets.select((~pl.col("collected")).sum()).collect().item()),
        files=pl.lit(pipeline.records.sources.height),
        rejected=pl.lit(pipeline.records.sources["rejected"].sum()),
        cut_off_share=pl.mean("truncated"),
        no_author_share=pl.col("author_id").is_null().mean(),
        retweet_share=pl.mean("retweet"),
        no_model_share=(~pl.col("lang").is_in(pipeline.annotator.model.languages)).mean(),
    )
    days = collected.select(day=state.plan.settings.dates.day_of(at).unique().sort()).collect()
    gaps, notes = _gaps(state, days)
    notes += adoption_notes(collected)
    table = counts.collect().with_columns(
        **gaps, pending=pl.lit(", ".join(pipeline.pending()) or None, pl.String)
    )
    return Result(table.cast({pl.UInt32: pl.Int64, pl.Int32: pl.Int64}), notes)


def _gaps(state: State, days: pl.DataFrame) -> tuple[dict[str, int], tuple[str, ...]]:
    day = pl.col("day")
    gaps = (
        days.select(
            start=day.shift() + pl.duration(days=1),
            end=day - pl.duration(days=1),
            days=day.diff().dt.total_days() - 1,
        )
        .filter(pl.col("days") > 0)
        .sort("days", "start", descending=[True, False])
    )
    missing = gaps.select(day=pl.date_ranges("start", "end").explode()).drop_nulls()
    dates = state.plan.settings.dates
    seen, unseen = (dates.periods(table["day"], "month")["period"] for table in (days, missing))
    months = unseen.filter(~unseen.is_in(seen.implode())).unique()
    counts = {
        "days_without_data": missing.height,
        "longest_gap_days": gaps["days"][0] if gaps.height else 0,
        "months_without_data": len(months),
    }
    longest = [f"{start} to {end}" for start, end, _ in gaps.head(_MOST_GAPS_NAMED).iter_rows()]
    notes = [f"The longest gaps in time: {'; '.join(longest)}."] if longest else []
    notes += [f"No data for {name_some(months)}."] if len(months) else []
    return counts, tuple(notes)


def rejected_rows(pipeline: Pipeline) -> Result:
    files = pipeline.records.sources.lazy().select("source", file="path")
    rows = pipeline.records.scan("rejected").join(files, "source").sort("file", "line", "reason")
    return Result(rows.select("file", "line", "reason", "raw").collect())


def annotation_counts(state: State) -> Result:
    relevant = state.tweets().filter("relevant")
    counts = relevant.select(
        relevant=pl.len(),
        with_stance=pl.count("stance"),
        with_emotion=(pl.col("happiness").is_not_null() | pl.col("anger").is_not_null()).sum(),
        with_themes=(pl.col("themes").list.len() > 0).sum(),
        with_brands=(pl.col("brands").list.len() > 0).sum(),
        with_concerns=pl.count("concerns"),
    )
    sources = relevant.group_by("lang", source="stance_source").len("tweets").collect()
    return Result(counts.collect(), describe_labels(state.labelling(), sources))
