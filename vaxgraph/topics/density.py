"""Grouping vectors of length 1 around the places where they lie densest."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import HDBSCAN
from sklearn.neighbors import NearestNeighbors

from vaxgraph.topics.tokens import Floats, Numbers

# HDBSCAN's time grows with the square of the points, and more of them find the same places.
_MOST_POINTS = 8_000
_NEIGHBOURS, _SHIFTS = 15, 3
_DIMENSIONS = 24
_SMALLEST_CORE = 10
_ROUNDS = 10


def dense_groups(points: Floats) -> Numbers:
    """Put each point with the nearest of the dense cores that HDBSCAN finds.

    HDBSCAN sees little in many dimensions, so points first move to the mean of their neighbours.
    It takes the leaves of its tree, since its usual choice is often one cluster of nearly all.
    """
    some = points[:_MOST_POINTS]
    few = max(len(some) // 20, 2)
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, few), algorithm="brute").fit(some)
    neighbours, shifted = search.kneighbors_graph(some).astype(np.float32), some
    for _ in range(_SHIFTS):
        shifted = unit(neighbours @ shifted)
    smallest = min(_SMALLEST_CORE, few)
    finder = HDBSCAN(smallest, smallest // 2, cluster_selection_method="leaf", copy=False)
    core = finder.fit_predict(unit(shifted @ principal_axes(shifted, _DIMENSIONS)[1]))
    if core.max() < 0:
        return np.zeros(len(points), np.intp)
    centres = unit(_sums(some[core >= 0], core[core >= 0]))
    return _nearest(points, _settled(points, centres, 2))


def regroup(points: Floats, groups: Numbers, size: int) -> Floats:
    """Merge or split groups until there are `size`, and return their centres once they settle."""
    sums = _sums(points, groups)
    while len(sums) > size:
        # Ward's rule on a sphere: merge the pair whose points lose the least cosine to a centre.
        products = sums @ sums.T
        squares = products.diagonal()
        merged = np.sqrt(np.maximum(squares[:, None] + squares + 2 * products, 0))
        loss = np.sqrt(squares)[:, None] + np.sqrt(squares) - merged
        np.fill_diagonal(loss, np.inf)
        kept, gone = np.unravel_index(loss.argmin(), loss.shape)
        sums[kept] += sums[gone]
        sums = np.delete(sums, gone, axis=0)
    for _ in range(size - len(sums)):
        groups = _split_loosest(points, groups, sums)
        sums = _sums(points, groups)
    return _settled(points, unit(sums), _ROUNDS)


def principal_axes(points: Floats, most: int) -> tuple[Floats, Floats]:
    """Return the points' sum of squares along each of their widest axes, and those as columns."""
    spread, axes = np.linalg.eigh(points.T @ points)
    widest = np.flatnonzero(spread >= 1e-4 * spread[-1])[::-1][:most]
    return spread[widest], axes[:, widest]


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def _split_loosest(points: Floats, groups: Numbers, sums: Floats) -> Numbers:
    """Cut the group that lies farthest from its centre across its widest axis."""
    rows = np.flatnonzero(groups == (np.bincount(groups) - np.linalg.norm(sums, axis=1)).argmax())
    centred = points[rows] - points[rows].mean(axis=0)
    groups = groups.copy()
    groups[rows[centred @ principal_axes(centred, 1)[1][:, 0] > 0]] = len(sums)
    return np.unique(groups, return_inverse=True)[1]


def _settled(points: Floats, centres: Floats, rounds: int) -> Floats:
    """Move each centre to the mean of the points nearest to it. One that has none is dropped."""
    for _ in range(rounds):
        centres = unit(_sums(points, _nearest(points, centres)))
    return centres


def _nearest(points: Floats, centres: Floats) -> Numbers:
    """Number the points by their nearest centre, with no gaps."""
    numbers: Numbers = np.unique((points @ centres.T).argmax(axis=1), return_inverse=True)[1]
    return numbers


def _sums(points: Floats, groups: Numbers) -> Floats:
    members = csr_array((np.ones(len(groups), points.dtype), (groups, np.arange(len(groups)))))
    return np.asarray(members @ points)
