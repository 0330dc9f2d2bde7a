"""Splitting each period's network into communities, and following them through the periods."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from vaxgraph.core.progress import progress
from vaxgraph.queries.ties import numbered

# A match needs this overlap, and this many users in common unless one community is smaller.
LEAST_OVERLAP = 0.3
FEWEST_KEPT = 3

_MEMBERS = pl.Schema(
    {
        "period": pl.String(),
        "user_id": pl.String(),
        "degree": pl.Int64(),
        "interactions": pl.Int64(),
        "part": pl.Int64(),
        "modularity": pl.Float64(),
    }
)


@dataclass(frozen=True)
class Followed:
    # period, community, users, modularity, kept, overlap; by period, and the largest first.
    communities: pl.DataFrame
    members: pl.DataFrame


def leiden(ties: pl.DataFrame, periods: list[str], resolution: float, seed: int) -> pl.DataFrame:
    """Give each period's users a `part`, numbered on through the periods. Traag et al. (2019).

    `ties` has period, source, target and weight. Its order changes nothing.
    """
    import igraph
    import leidenalg

    ends = "source", "target"
    undirected = (
        ties.group_by("period", a=pl.min_horizontal(ends), b=pl.max_horizontal(ends))
        .agg(pl.col("weight").sum())
        .sort("a", "b")
    )
    tables, first = [_MEMBERS.to_frame()], 0
    with progress("Finding communities", undirected.height) as advance:
        for period in periods:
            if (own := undirected.filter(period=period)).is_empty():
                continue
            users, edges = numbered(own["a"], own["b"])
            graph, weights = igraph.Graph(len(users), edges), own["weight"].to_list()
            found = leidenalg.find_partition(
                graph,
                leidenalg.RBConfigurationVertexPartition,
                weights=weights,
                resolution_parameter=resolution,
                seed=seed,
            )
            columns = {
                "period": period,
                "user_id": users,
                "degree": graph.degree(),
                "interactions": graph.strength(weights=weights),
                "part": np.array(found.membership) + first,
                "modularity": round(graph.modularity(found.membership, weights), 6),
            }
            tables.append(pl.DataFrame(columns).cast(_MEMBERS))
            first += len(found)
            advance(own.height)
    return pl.concat(tables)


def followed(members: pl.DataFrame) -> Followed:
    """Number the communities, the largest over all periods first. Matched ones share a number."""
    members = members.with_columns(
        step=pl.col("period").rle_id(), users=pl.len().over("part").cast(pl.Int64)
    )
    matches = _matches(members)
    parts = members.unique("part").join(matches, "part", "left").sort("part")
    origin = np.arange(parts.height)
    for (_,), step in matches.sort("part").group_by("step", maintain_order=True):
        origin[step["part"].to_numpy()] = origin[step["earlier"].to_numpy()]
    parts = (
        parts.with_columns(origin=origin)
        .sort(pl.col("users").sum().over("origin"), "origin", descending=[True, False])
        .with_columns(community=pl.col("origin").rle_id().cast(pl.Int64) + 1)
        .sort("step", "users", "community", descending=[False, True, False])
    )
    return Followed(
        parts.select("period", "community", "users", "modularity", "kept", "overlap"),
        members.join(parts.select("part", "community"), "part"),
    )


def _matches(members: pl.DataFrame) -> pl.DataFrame:
    """Pair each part with the `earlier` one of which it is the best match, and the other way.

    The overlap is Jaccard's among the users of both periods, so that turnover does not lower it.
    """
    earlier = members.select("user_id", step=pl.col("step") + 1, earlier="part", had="users")
    kept = pl.col("kept")
    either = kept.sum().over("part") + kept.sum().over("earlier") - kept
    return (
        members.join(earlier, ["user_id", "step"])
        .group_by("step", "part", "earlier", "users", "had")
        .agg(kept=pl.len().cast(pl.Int64))
        .with_columns(overlap=kept / either)
        .filter(kept >= pl.min_horizontal("users", "had", FEWEST_KEPT))
        .sort("overlap", "kept", "part", "earlier", descending=[True, True, False, False])
        .filter(pl.col("part").is_first_distinct() & pl.col("earlier").is_first_distinct())
        .filter(pl.col("overlap") >= LEAST_OVERLAP)
        .select("step", "part", "earlier", "kept", "overlap")
    )
