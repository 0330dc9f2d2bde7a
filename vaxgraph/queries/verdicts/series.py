"""One value for each block, measure and view."""

from typing import Literal

import numpy as np

from vaxgraph.queries.arrays import Floats, Ints, distinct, divide, pack, starts_of_runs, unpack
from vaxgraph.queries.verdicts.activity import Activity
from vaxgraph.queries.verdicts.blocks import Blocks
from vaxgraph.queries.verdicts.graphs import Graphs
from vaxgraph.queries.verdicts.homophily import homophily
from vaxgraph.queries.verdicts.steps import may_have_moved

Series = dict[str, Floats]

_DRAWS = 2


def block_series(
    activity: Activity,
    blocks: Blocks,
    seed: int = 0,
    thin: Literal["never", "as needed", "always"] = "as needed",
) -> Series:
    """Measure each block in full, and thinned to equal volume and to equal pace."""
    rng = np.random.default_rng(seed)
    inside = activity.interactions.between(blocks.first, blocks.end)
    block = blocks.of(inside.day)
    ends = np.concatenate([pack(block, inside.source), pack(block, inside.target)])
    nodes, node = np.unique(ends, return_inverse=True)
    source, target = np.split(node, 2)
    home = unpack(nodes)[0]
    bounds = np.searchsorted(home, np.arange(len(blocks) + 1))
    pairs = pack(source, target)

    opens_tweet = starts_of_runs(inside.tweet)
    tweet = np.cumsum(opens_tweet) - 1
    tweets = np.bincount(block[opens_tweet])

    def thinned(keep: Ints) -> Graphs:
        kept = np.concatenate([rng.permutation(n) < k for n, k in zip(tweets, keep, strict=True)])
        return Graphs(bounds, distinct(pairs[kept[tweet]]))

    full = Graphs(bounds, distinct(pairs))
    posted = np.bincount(source[opens_tweet], minlength=len(nodes))
    views = {"full": [_structure(full, rng) for _ in range(_DRAWS)]}
    pace = divide(tweets, np.bincount(home[posted > 0]))
    if thin != "never":
        # Thinned clustering and paths take half of the time, and only check a step in the pace.
        wanted = thin == "always" or any(
            may_have_moved(np.log(pace), blocks, trend) for trend in (True, False)
        )
        at_pace = np.ceil(_equal_pace(home, posted) * tweets).astype(np.int64)
        least = np.full_like(tweets, tweets.min())
        views["equal volume"] = [_degree(thinned(least)) for _ in range(_DRAWS)]
        paced = [thinned(at_pace) for _ in range(_DRAWS)]
        views["equal pace"] = [_structure(g, rng) if wanted else _degree(g) for g in paced]
    return {
        "users": full.users,
        "interactions": np.bincount(block).astype(np.float64),
        "pace": pace,
        **{
            f"{name}, {view}": np.mean([draw[name] for draw in drawn], axis=0)
            for view, drawn in views.items()
            for name in drawn[0]
        },
        **({} if activity.labels is None else homophily(blocks, inside, activity.labels)),
    }


def _degree(graphs: Graphs) -> Series:
    return {"in_degree": np.log(graphs.in_degree())}


def _structure(graphs: Graphs, rng: np.random.Generator) -> Series:
    chance, sources = graphs.rewired(rng), graphs.draw_sources(rng)
    clustering, triangles = graphs.clustering
    distance, connected = graphs.path_length(sources)
    return {
        **_degree(graphs),
        "clustering": clustering - chance.clustering[0],
        "path_length": np.log(distance / chance.path_length(sources)[0]),
        "plain clustering": clustering,
        "plain path_length": np.log(distance),
        "triangles": triangles,
        "reach": divide(connected, np.array([len(some) for some in sources])),
    }


def _equal_pace(home: Ints, posted: Ints) -> Floats:
    """The share of each block to keep, so that its authors are as active as the slowest block's.

    Of authors with k tweets each, a share q leaves q·Σk among Σ(1 - (1 - q)^k) authors.
    """
    kinds, authors = np.unique(pack(home, posted)[posted > 0], return_counts=True)
    block, k = unpack(kinds)

    def pace(share: Floats) -> Floats:
        left = np.bincount(block, authors * (1 - (1 - share[block]) ** k))
        return divide(share * np.bincount(block, authors * k), left)

    low, high = np.zeros(block[-1] + 1), np.ones(block[-1] + 1)
    slowest = pace(high).min()
    for _ in range(20):
        middle = (low + high) / 2
        too_fast = pace(middle) > slowest + 1e-9
        low, high = np.where(too_fast, low, middle), np.where(too_fast, middle, high)
    return high
