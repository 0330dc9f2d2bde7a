"""Where and how large to draw each user of a network of any size."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from vaxgraph.export.network import Network
from vaxgraph.queries.layout import RADIUS, places, tied_pairs

Floats = NDArray[np.float64]

# Forces place this many of the best connected users. The rest go beside their neighbours.
CORE = 1000

_SEED = 0
_MOST_STEPS = 20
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
    found, placed = np.zeros((users, 2)), np.zeros(users, bool)
    found[:CORE] = places(CORE, pairs.filter(pl.col("b") < CORE))
    placed[:CORE] = True
    # A hub's followers need room in proportion to their number.
    reach = np.sqrt(ties.sum(axis=1) / users) * RADIUS / 2
    scatter = _in_a_disc(users)
    for _ in range(_MOST_STEPS):
        neighbours = ties @ placed.astype(float)
        new = ~placed & (neighbours > 0)
        if not new.any():
            break
        means = (ties @ np.column_stack([found, reach * placed]))[new] / neighbours[new, None]
        found[new] = means[:, :2] + scatter[new] * means[:, 2:]
        placed |= new
    rest = np.flatnonzero(~placed)
    found[rest] = _islands(ties[rest][:, rest], RADIUS / np.sqrt(users))
    return found


def _islands(ties: sparse.csr_array, spacing: float) -> Floats:
    """Each component as a cluster of its own, in a ring around the rest."""
    count, island = connected_components(ties, directed=False)
    centres = _in_a_disc(count, hole=0.8) * 1.5 * RADIUS
    radii = spacing * np.sqrt(np.bincount(island, minlength=count))
    spots: Floats = centres[island] + _in_a_disc(len(island))[::-1] * radii[island, None]
    return spots


def _in_a_disc(count: int, hole: float = 0) -> Floats:
    """Even random points at most 1 from the centre, and at least `hole`."""
    area, turn = np.random.default_rng(_SEED).uniform([hole**2, 0], [1, 2 * np.pi], (count, 2)).T
    spots: Floats = np.sqrt(area)[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    return spots
