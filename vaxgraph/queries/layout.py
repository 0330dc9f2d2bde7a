"""Where to draw the users of a network."""

import random

import igraph
import numpy as np
import polars as pl
from numpy.typing import NDArray

RADIUS = 1000
_SEED = 0


def tied_pairs(users: pl.Series, ties: pl.DataFrame) -> pl.DataFrame:
    """Rows `a` < `b` of the users who are tied in either direction, strongest `weight` first."""
    rows = users.to_frame("user_id").with_row_index("row")
    for end in ("source", "target"):
        ties = ties.join(rows.select(**{end: "user_id", f"{end}_row": "row"}), on=end)
    ends = ("source_row", "target_row")
    return (
        ties.group_by(a=pl.min_horizontal(ends), b=pl.max_horizontal(ends))
        .agg(pl.col("weight").sum())
        .sort("weight", "a", "b", descending=[True, False, False])
    )


def places(users: int, pairs: pl.DataFrame) -> NDArray[np.int64]:
    """Whole coordinates within `RADIUS`: tied users by force inside, the others on the rim."""
    graph = igraph.Graph(users, pairs.select("a", "b").rows())
    graph.es["strength"] = np.log1p(pairs["weight"].to_numpy()).tolist()
    tied = np.array(graph.degree()) > 0
    found = np.zeros((users, 2))
    angles = np.linspace(0, 2 * np.pi, users - tied.sum(), endpoint=False)
    found[~tied] = np.column_stack([np.cos(angles), np.sin(angles)])
    if tied.any():
        spread = _by_force(graph.induced_subgraph(np.flatnonzero(tied).tolist()))
        # Lay the long axis flat, and make a long thin shape rounder, to fill the frame.
        axes, lengths, _ = np.linalg.svd(spread - spread.mean(axis=0), full_matrices=False)
        spread = axes * np.sqrt(lengths)
        distance = np.linalg.norm(spread, axis=1, keepdims=True) + 1e-9
        # A few stragglers would otherwise squeeze everyone else into the middle.
        pulled_in = np.tanh(distance / np.quantile(distance, 0.9))
        found[tied] = spread / distance * pulled_in / pulled_in.max() * 0.94
    return np.rint(found * RADIUS).astype(np.int64)


def _by_force(graph: igraph.Graph) -> NDArray[np.float64]:
    # igraph has one generator for the whole process, which is `random` unless it is told otherwise.
    igraph.set_random_number_generator(random.Random(_SEED))
    try:
        return np.array(graph.layout_fruchterman_reingold("strength", niter=300).coords)
    finally:
        igraph.set_random_number_generator(random)
