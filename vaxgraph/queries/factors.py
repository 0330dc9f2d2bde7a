"""Each topic's factor, and the factors' shares by brand and period."""

from collections.abc import Mapping

import polars as pl

from vaxgraph.core.errors import require_choice
from vaxgraph.core.result import Result
from vaxgraph.core.slice import Slice
from vaxgraph.queries.context import Context
from vaxgraph.queries.series import finish, ratio, roll_up, slice_notes
from vaxgraph.queries.topic_model import StoredTopics
from vaxgraph.queries.topics import covered_tweets, shown_topics
from vaxgraph.topics.factors import CHOSEN, FACTOR_VIEWS, FACTORS, SUGGESTED
from vaxgraph.topics.factors.suggestion import SIMILARITIES, suggest

EVERY_BRAND = "all"


def with_factors(topics: pl.DataFrame, chosen: Mapping[int, str]) -> pl.DataFrame:
    """Add `factor`, its `factor_source`, and the columns of the suggestion."""
    own = pl.Series([chosen.get(topic) for topic in topics["topic"]], dtype=pl.String)
    return topics.hstack(suggest(topics)).with_columns(
        factor=pl.coalesce(own, "suggested"),
        factor_source=pl.when(own.is_not_null())
        .then(pl.lit(CHOSEN))
        .when(pl.col("suggested").is_not_null())
        .then(pl.lit(SUGGESTED)),
    )


def sliced_topics(context: Context, part: Slice, chosen: Mapping[int, str]) -> pl.DataFrame:
    """The slice's topics, with their sizes in it and their factors."""
    sized = context.topics.model.sized(covered_tweets(context, part))
    return with_factors(shown_topics(context, part, sized), chosen)


def naming(model: StoredTopics) -> list[str]:
    """The columns that say which topic a row is of."""
    return ["topic", *(["brand"] if model.manifest.by_brand else []), "name"]


def suggestion_notes(topics: pl.DataFrame) -> tuple[str, ...]:
    if not (count := topics.filter(factor_source=SUGGESTED).height):
        return ()
    return (
        f"The factors of {count} of {topics.height} topics are only suggested by their words. In "
        "checks, from a seventh to over half of the suggestions were wrong. Read them with "
        "`vaxgraph topics factors --view topics`, and choose with `vaxgraph topics factor TOPIC "
        "NAME`.",
    )


def factor_view(
    context: Context, part: Slice, chosen: Mapping[int, str], view: str, by: str, window: int
) -> Result:
    require_choice("view", view, FACTOR_VIEWS)
    model, topics = context.topics.model, sliced_topics(context, part, chosen)
    notes = (*suggestion_notes(topics), *slice_notes(context, part))
    if view == "topics":
        columns = ["size", "factor", "factor_source", "suggested", "margin", *SIMILARITIES]
        return Result(topics.select(*naming(model), *columns), notes)
    rows = _by_brand(context, part).join(
        topics.select("topic", "factor", "factor_source"), "topic", "left"
    )
    return Result(
        _shares(context, model.manifest.scope.narrow(part), rows, by, window),
        (
            f"A tweet has the factor of its topic in the model {model.name}, which covers the "
            f"{model.manifest.scope}. `share` is of the brand's relevant tweets that have a factor "
            "(`out_of`), and a tweet counts for every brand that it names. `chosen` of the "
            "`tweets` are in topics whose factor you chose.",
            *notes,
        ),
    )


def _by_brand(context: Context, part: Slice) -> pl.DataFrame:
    """The slice's relevant tweets, each with a row for every brand that it counts for."""
    manifest = context.topics.model.manifest
    rows = covered_tweets(context, part).filter("relevant").select("id", "day", "topic", "brand")
    rows = rows if part.topic is None else rows.filter(topic=part.topic)
    if manifest.by_brand:
        return rows
    if only := part.brand or manifest.scope.brand:
        return rows.with_columns(brand=pl.lit(only))
    brands = context.tweets.select("id", brand="brands").explode("brand").drop_nulls("brand")
    named = rows.lazy().drop("brand").join(brands, "id").collect()
    return pl.concat([rows.with_columns(brand=pl.lit(EVERY_BRAND)), named])


def _shares(
    context: Context, part: Slice, rows: pl.DataFrame, by: str, window: int
) -> pl.DataFrame:
    factors = pl.DataFrame({"factor": FACTORS})
    brands = rows.select("brand").unique().sort(pl.col("brand") != EVERY_BRAND, "brand")
    groups = brands.join(factors, how="cross", maintain_order="left_right")
    totals = rows.group_by("day", "brand").agg(
        out_of=pl.count("factor"), unassigned=pl.col("factor").null_count()
    )
    counts = rows.group_by("day", "brand", "factor").agg(
        tweets=pl.len(), chosen=(pl.col("factor_source") == CHOSEN).sum()
    )
    numbers = pl.col("tweets", "chosen", "out_of", "unassigned").cast(pl.Int64)
    daily = (
        totals.join(factors, how="cross")
        .join(counts, ["day", "brand", "factor"], "left")
        .select("day", "brand", "factor", numbers)
    )
    table = roll_up(context, part, by, daily, groups).with_columns(
        share=ratio("tweets", "out_of"), series=pl.struct("brand", "factor")
    )
    return finish(table, ["share"], window, "series").drop("series")
