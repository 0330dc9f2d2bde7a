"""The networks of all blocks, held as one graph and measured in one pass."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from vaxgraph.queries.arrays import (
    Flags,
    Floats,
    Ints,
    distinct,
    divide,
    pack,
    starts_of_runs,
    unpack,
)

SOURCES = 64  # the bits of one word
_REPAIR_ROUNDS = 50


@dataclass(frozen=True)
class Graphs:
    """Directed simple graphs side by side. A node is one user in one block."""

    bounds: Ints  # block b has the nodes from bounds[b] up to bounds[b + 1]
    ties: Ints  # packed pairs of nodes, sorted

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        return unpack(self.ties)

    @cached_property
    def users(self) -> Floats:
        """The users with a tie in each block."""
        tied = np.zeros(self.bounds[-1])
        for end in self.ends:
            tied[end] = 1
        return self._sum(tied)

    @property
    def tie_bounds(self) -> Ints:
        return np.searchsorted(self.ties, self.bounds << 32)

    def in_degree(self) -> Floats:
        return divide(np.diff(self.tie_bounds), self.users)

    @cached_property
    def clustering(self) -> tuple[Floats, Floats]:
        """Each block's mean local coefficient, and its number of triangles."""
        source, target = self.ends
        pairs = distinct(pack(np.minimum(source, target), np.maximum(source, target)))
        low, high = unpack(pairs)
        nodes = int(self.bounds[-1])
        degree = np.bincount(low, minlength=nodes) + np.bincount(high, minlength=nodes)
        # With each tie pointing to its busier end, a hub's many pairs of partners are never listed.
        turn = (high - low) * (degree[low] > degree[high])
        start, end = unpack(np.sort(pack(low + turn, high - turn)))
        following = np.arange(1, len(start) + 1)
        later = np.cumsum(np.bincount(start))[start] - following
        one, other = np.repeat(following - 1, later), _ranges(following, later)
        wanted = pack(end[one], end[other])
        closed = pairs[np.searchsorted(pairs, wanted).clip(max=len(pairs) - 1)] == wanted
        triangles = np.concatenate([start[one[closed]], *unpack(wanted[closed])])
        corners = np.bincount(triangles, minlength=nodes)
        local = 2 * corners / np.maximum(degree * (degree - 1), 1)
        return divide(self._sum(local), self.users), self._sum(corners) / 3

    def draw_sources(self, rng: np.random.Generator) -> list[Ints]:
        source = self.ends[0]
        senders = source[starts_of_runs(source)]
        by_block = np.split(senders, np.searchsorted(senders, self.bounds[1:-1]))
        return [rng.choice(some, min(SOURCES, len(some)), replace=False) for some in by_block]

    def path_length(self, sources: list[Ints]) -> tuple[Floats, Floats]:
        """Each block's mean distance from its sources, and the connected pairs behind it.

        All searches advance together: a node holds one bit for each source that has reached it.
        """
        source, target = self.ends
        sent = np.bincount(source, minlength=self.bounds[-1])
        first_tie = np.cumsum(sent) - sent
        home = np.repeat(np.arange(len(sources)), np.diff(self.bounds))
        front = np.concatenate(sources)
        bits = np.concatenate([1 << np.arange(len(some), dtype=np.uint64) for some in sources])
        seen = np.zeros(len(sent), np.uint64)
        seen[front] = bits
        (pairs, steps), distance = np.zeros((2, len(sources))), 0
        while front.size:
            distance += 1
            fan = sent[front]
            earlier = seen.copy()
            np.bitwise_or.at(seen, target[_ranges(first_tie[front], fan)], np.repeat(bits, fan))
            front = np.flatnonzero(seen != earlier)
            bits = seen[front] ^ earlier[front]
            reached = np.bincount(home[front], np.bitwise_count(bits), len(sources))
            pairs += reached
            steps += distance * reached
        return divide(steps, pairs), pairs

    def rewired(self, rng: np.random.Generator) -> "Graphs":
        """Random graphs in which each user sends and receives as many ties as here.

        The targets are shuffled, and then loops and doubled ties are swapped away. The rare one
        that no swap mends is dropped.
        """
        source, target = unpack(self.ties)
        bounds = self.tie_bounds
        for low, high in pairwise(bounds):
            rng.shuffle(target[low:high])
        ties = np.sort(pack(source, target))
        for _ in range(_REPAIR_ROUNDS):
            faulty = np.flatnonzero(_faulty(ties))
            if not faulty.size:
                break
            block = np.searchsorted(bounds, faulty, side="right") - 1
            # Several partners for each fault, since a hub's tie has few that fit.
            low, high = np.tile(bounds[block], 4), np.tile(bounds[block + 1], 4)
            _swap(ties, np.tile(faulty, 4), rng.integers(low, high))
            ties.sort(kind="stable")
        return replace(self, ties=ties[~_faulty(ties)])

    def _sum(self, by_node: Floats | Ints) -> Floats:
        total: Floats = np.add.reduceat(by_node, self.bounds[:-1])
        return total


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """
    >>> _ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    return np.repeat(starts + lengths - np.cumsum(lengths), lengths) + np.arange(lengths.sum())


def _faulty(ties: Ints) -> Flags:
    source, target = unpack(ties)
    faulty: Flags = (source == target) | ~starts_of_runs(ties)
    return faulty


def _swap(ties: Ints, one: Ints, other: Ints) -> None:
    """Exchange the targets of pairs of ties, where that makes no loop and no tie that exists."""
    (a, b), (c, d) = unpack(ties[one]), unpack(ties[other])
    swapped = np.column_stack([pack(a, d), pack(c, b)])
    exists = ties[np.searchsorted(ties, swapped).clip(max=len(ties) - 1)] == swapped
    fits = (a != d) & (c != b) & ~exists.any(axis=1)
    places, swapped = np.column_stack([one, other])[fits], swapped[fits]
    # A tie takes part in the first swap that asks for it, and in no other.
    is_first = np.zeros(places.size, bool)
    is_first[np.unique(places, return_index=True)[1]] = True
    free = is_first.reshape(-1, 2).all(axis=1)
    ties[places[free]] = swapped[free]
