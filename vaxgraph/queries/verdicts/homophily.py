"""Homophily in each block: by a user attribute, or by stance with what corrects its errors."""

import numpy as np

from vaxgraph.core.vocabulary import STANCES
from vaxgraph.queries.arrays import Floats, Ints, distinct, divide, pack, unpack
from vaxgraph.queries.verdicts.activity import NO_GROUP, Interactions, Stances
from vaxgraph.queries.verdicts.blocks import Blocks


def homophily(blocks: Blocks, inside: Interactions, labels: Stances | Ints) -> dict[str, Floats]:
    """`between` is the assortativity of interactions, and `within` that of a user's own tweets."""
    if isinstance(labels, Stances):
        return _by_stance(blocks, inside, labels)
    known = (labels[inside.source] != NO_GROUP) & (labels[inside.target] != NO_GROUP)
    block, source, target = blocks.of(inside.day)[known], inside.source[known], inside.target[known]
    groups = int(labels.max(initial=0)) + 1
    sent, received = (
        np.bincount(block * groups + labels[end], minlength=len(blocks) * groups).reshape(
            -1, groups
        )
        for end in (source, target)
    )
    alike = np.bincount(block, labels[source] == labels[target], len(blocks))
    return {
        "between": _assortativity(alike, sent, received),
        "labelled_ties": _count_ties(blocks, block, source, target),
    }


def _by_stance(blocks: Blocks, inside: Interactions, labels: Stances) -> dict[str, Floats]:
    kept = (labels.day >= blocks.first) & (labels.day < blocks.end)
    nodes, node = np.unique(
        pack(blocks.of(labels.day[kept]), labels.user[kept]), return_inverse=True
    )
    kinds = len(STANCES)
    cells = np.bincount(node * kinds + labels.stance[kept], minlength=len(nodes) * kinds)
    counts = cells.reshape(-1, kinds)
    tweets = counts.sum(axis=1, keepdims=True)
    shares = counts / tweets

    def total(block: Ints, columns: Floats) -> Floats:
        return np.column_stack([np.bincount(block, column, len(blocks)) for column in columns.T])

    block = blocks.of(inside.day)
    # The last entry matches no user, and gives every search a place to land.
    padded = np.append(nodes, np.iinfo(np.int64).max)
    wanted = np.stack([pack(block, inside.source), pack(block, inside.target)])
    found = np.searchsorted(padded, wanted)
    known = (padded[found] == wanted).all(axis=0)
    block, (source, target) = block[known], found[:, known]
    # One label says less of a user than many do, so it counts for half as much.
    trust = tweets / (tweets + 1)
    weight = trust[source] * trust[target]
    sent, received = weight * shares[source], weight * shares[target]
    alike = total(block, sent * shares[target]).sum(axis=1)

    home = unpack(nodes)[0]
    agreeing, paired = total(home, shares * (counts - 1)), total(home, shares * (tweets - 1))
    return {
        "between": _assortativity(alike, total(block, sent), total(block, received)),
        "within": _assortativity(agreeing.sum(axis=1), paired, paired),
        "labelled_ties": _count_ties(blocks, block, source, target),
        "further_tweets": paired.sum(axis=1).round(),
    }


def _assortativity(alike: Floats, sent: Floats | Ints, received: Floats | Ints) -> Floats:
    """Newman's coefficient (2003, equation 2) from each mixing matrix's trace and margins."""
    total = sent.sum(axis=1)
    by_chance = divide((sent * received).sum(axis=1), total**2)
    return divide(divide(alike, total) - by_chance, (1 - by_chance).round(12))


def _count_ties(blocks: Blocks, block: Ints, source: Ints, target: Ints) -> Floats:
    by_block = np.split(pack(source, target), np.searchsorted(block, np.arange(1, len(blocks))))
    return np.array([len(distinct(pairs)) for pairs in by_block], np.float64)
