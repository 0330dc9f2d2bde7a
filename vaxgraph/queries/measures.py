"""The five measures of a network. Each takes a directed simple graph and ignores weights."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import igraph
import numpy as np

EXACT_PATHS_UP_TO = 5_000
SAMPLED_SOURCES = 500


class Measure(NamedTuple):
    """A value and what belongs beside it, or None and the reason."""

    value: float | None
    note: str | None = None


_NO_TIES = Measure(None, "no ties")


def in_degree(graph: igraph.Graph) -> Measure:
    """Ties per user."""
    return Measure(graph.ecount() / graph.vcount()) if graph.ecount() else _NO_TIES


def density(graph: igraph.Graph) -> Measure:
    """The share of the possible ties that exist."""
    return Measure(graph.density()) if graph.ecount() else _NO_TIES


def clustering(graph: igraph.Graph) -> Measure:
    """The mean local coefficient, ignoring direction; 0 for a user with under two partners."""
    if not graph.ecount():
        return _NO_TIES
    return Measure(graph.as_undirected().transitivity_avglocal_undirected(mode="zero"))


def path_length(graph: igraph.Graph, seed: int = 0) -> Measure:
    """The mean directed distance over the pairs that are connected.

    On a large graph it is a ratio estimate from sampled sources, with a 95% interval.

    >>> path_length(igraph.Graph([(0, 1), (1, 2)], directed=True))
    Measure(value=1.3333333333333333, note='50.0% of pairs connected')
    """
    if not graph.ecount():
        return _NO_TIES
    users = graph.vcount()
    senders = np.flatnonzero(graph.outdegree()).tolist()
    exact = users <= EXACT_PATHS_UP_TO or len(senders) <= SAMPLED_SOURCES
    sources = senders if exact else random.Random(seed).sample(senders, SAMPLED_SOURCES)
    reached, steps = np.array([_reach(graph, source) for source in sources]).T
    mean = float(steps.sum() / reached.sum())
    note = f"{reached.mean() * len(senders) / (users * (users - 1)):.1%} of pairs connected"
    if not exact:
        error = (steps - mean * reached).std(ddof=1) / reached.mean() / math.sqrt(len(sources))
        note += (
            f", 95% interval {mean - 1.96 * error:.3f} to {mean + 1.96 * error:.3f} "
            f"from {len(sources)} sources (seed {seed})"
        )
    return Measure(mean, note)


def _reach(graph: igraph.Graph, source: int) -> tuple[int, int]:
    """How many users a source reaches, and the sum of their distances."""
    _, layer_starts, _ = graph.bfs(source, mode="out")
    sizes = [end - start for start, end in pairwise(layer_starts)]
    return sum(sizes) - 1, sum(distance * size for distance, size in enumerate(sizes))


def homophily(graph: igraph.Graph, groups: Sequence[str | None], least_ties: int = 1) -> Measure:
    """Newman's assortativity (2003, equation 2) among the users who have a group.

    Beside it stands the E-I index of Krackhardt and Stern (1988), where -1 means closed camps.

    >>> homophily(igraph.Graph([(0, 1), (2, 3)], directed=True), ["a", "a", "b", "b"])
    Measure(value=1.0, note='E-I index -1.000 over 2 ties')
    """
    if not graph.ecount():
        return _NO_TIES
    ends = [(groups[a], groups[b]) for a, b in graph.get_edgelist() if groups[a] and groups[b]]
    if not ends:
        return Measure(None, "no ties between users who have a class")
    if len(ends) < least_ties:
        return Measure(None, f"only {len(ends)} ties between users who have a class")
    ties, within = len(ends), sum(a == b for a, b in ends)
    sent, received = Counter(a for a, _ in ends), Counter(b for _, b in ends)
    by_chance = sum(count * received[group] for group, count in sent.items())
    if by_chance == ties**2:
        return Measure(None, "only one class")
    return Measure(
        (within * ties - by_chance) / (ties**2 - by_chance),
        f"E-I index {(ties - 2 * within) / ties:.3f} over {ties:,} ties",
    )
