"""One row for each user, with the latest known value of each profile field."""

import polars as pl

from vaxgraph.core.shapes import PROFILES
from vaxgraph.graph.schema import ATTRIBUTE_PREFIX
from vaxgraph.pipeline.identity import FORGOTTEN, UNDATED, Directory, ids_without_handles
from vaxgraph.pipeline.merge import agreed
from vaxgraph.queries.attributes import attribute_name

_FIELDS = [n for n in PROFILES if n not in {"id", "handle", "platform", "seen_at", "attributes"}]


def users_table(
    ids: pl.Series, profiles: pl.LazyFrame, directory: Directory, sources: pl.DataFrame
) -> pl.DataFrame:
    at = pl.col("seen_at").fill_null(UNDATED).alias("at")
    distinct = profiles.group_by("platform", "id", "handle", *_FIELDS).agg(at.max()).collect()
    latest = (
        _resolve(distinct, directory, ids)
        .sort("at", *_FIELDS)
        .group_by(id="user")
        .agg(pl.col(_FIELDS).last(ignore_nulls=True))
    )
    described = profiles.filter(pl.col("attributes").list.len() > 0)
    attributes = described.select("platform", "id", "handle", at, "source", "attributes").collect()
    bare_handle = pl.col("id").str.extract(r"^(?:[a-z]+:)?@(.+)$")
    return (
        pl.concat([ids.rename("id"), latest["id"]])
        .drop_nulls()
        .unique()
        .to_frame()
        .join(directory.latest_handles(), "id", "left")
        .with_columns(handle=pl.coalesce("handle", bare_handle))
        .join(latest, "id", "left")
        .join(_attributes(_resolve(attributes, directory, ids), sources), "id", "left")
    )


def _resolve(profiles: pl.DataFrame, directory: Directory, ids: pl.Series) -> pl.DataFrame:
    """A researcher's table does not say which platform a handle is on, so look it up."""
    tabled = (pl.col("at") == UNDATED) & pl.col("id").is_null()
    if profiles.select(tabled.any()).item():
        bare = (
            ids.drop_nulls().unique().str.extract_groups(r"^(?:([a-z]+):)?@(.+)$").struct.unnest()
        )
        known = pl.concat(
            [
                directory.pairs.select("platform", "handle"),
                bare.select(platform=pl.nth(0).fill_null("twitter"), handle=pl.nth(1)),
            ]
        )
        only = known.unique().unique("handle", keep="none").rename({"platform": "only"})
        profiles = profiles.join(only, "handle", "left").with_columns(
            platform=pl.coalesce(pl.when(tabled).then("only"), "platform")
        )
    resolved = directory.resolve(profiles, ids_without_handles(profiles), profiles.columns)
    return resolved.filter(pl.col("user") != FORGOTTEN)


def _attributes(rows: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    long = rows.select("source", "attributes", id="user").explode("attributes").unnest("attributes")
    if long.is_empty():
        return long.select("id")
    names = {name: ATTRIBUTE_PREFIX + attribute_name(name) for name in long["name"].unique()}
    values = agreed(long.with_columns(pl.col("name").replace(names)), ["id", "name"], sources)
    return values.pivot("name", index="id", values="value", sort_columns=True)
