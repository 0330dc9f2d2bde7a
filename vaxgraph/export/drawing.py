"""Where and how large to draw each user of a network of any size."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from vaxgraph.export.network import Network
from vaxgraph.queries.layout import RADIUS, places, tied_pairs

Floats = NDArray[np.float64]

# Forces place this many of the best connected users. The rest go beside their neighbours.
CORE = 1000

_SEED = 0
_SMALLEST, _LARGEST = 3, 40


def drawn_users(network: Network) -> pl.DataFrame:
    """The users with their `label`, `x`, `y`, `size`, and colour as `r`, `g` and `b`."""
    users, degree = network.users, pl.col("degree")
    x, y = positions(users.height, tied_pairs(users["user_id"], network.ties)).round(1).T
    return users.with_columns(
        label=pl.coalesce("handle", "user_id"),
        x=x,
        y=y,
        size=(_SMALLEST + (_LARGEST - _SMALLEST) * ((degree - 1) / degree.max()).sqrt()).round(1),
        **{
            channel: pl.col("color").str.slice(1 + 2 * place, 2).str.to_integer(base=16)
            for place, channel in enumerate("rgb")
        },
    )


def positions(users: int, pairs: pl.DataFrame) -> Floats:
    """For users who are numbered from the best connected down, and their `tied_pairs`."""
    if users <= CORE:
        return places(users, pairs).astype(float) if users else np.zeros((0, 2))
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    ties = sparse.csr_array((np.ones(2 * len(a)), (np.r_[a, b], np.r_[b, a])), (users, users))
    *_, hub = dijkstra(ties, indices=range(CORE), min_only=True, return_predecessors=True)
    # Hubs are seldom tied themselves, so the ties between their followers count for them.
    one, other = np.sort([hub[a], hub[b]], axis=0)
    between = (
        pairs.with_columns(a=one, b=other)
        .filter(pl.col("a") != pl.col("b"))
        .group_by("a", "b")
        .agg(pl.sum("weight"))
        .sort("a", "b")
    )
    # A component with one hub or none is an island, in a ring around the rest.
    count, component = connected_components(ties, directed=False)
    inland = np.isin(component, component[between["a"].to_numpy()])
    flock = np.where(inland, hub, CORE + component)
    centres = np.vstack([places(CORE, between), _in_a_disc(count, hole=0.8) * 1.4 * RADIUS])[flock]
    found: Floats = ties @ centres / ties.sum(axis=1)[:, None]
    room = np.sqrt(np.bincount(flock)[flock] / users) * RADIUS / 2
    found += _in_a_disc(users)[::-1] * room[:, None]
    found[:CORE] = centres[:CORE]
    return found


def _in_a_disc(count: int, hole: float = 0) -> Floats:
    """Even random points at most 1 from the centre, and at least `hole`."""
    area, turn = np.random.default_rng(_SEED).uniform([hole**2, 0], [1, 2 * np.pi], (count, 2)).T
    spots: Floats = np.sqrt(area)[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    return spots
