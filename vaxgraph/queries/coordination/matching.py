"""Which accounts post the same value at the same time, without listing every pair of tweets.

A burst of n tweets holds n² pairs, so three things are skipped, none of which changes a result:
an account's quick repeats, which count as one run; its last few tweets in order of burst size,
which cannot reach the threshold alone (prefix filtering); and pairs that are in one group already.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.errors import InputError
from vaxgraph.queries.arrays import Ints, pack, unpack

Flags = NDArray[np.bool_]

MOST_PAIRS = 5_000_000
_BATCH = 1_000_000


def accompanied(posts: pl.DataFrame, keys: list[str], window: int) -> pl.DataFrame:
    """Keep the posts for which another `user` has one with the same keys within the window."""
    return (
        posts.drop_nulls(keys)
        .filter(pl.struct(keys).is_duplicated())
        .sort(*keys, "time")
        .with_columns(same=pl.struct(keys).rle_id())
        .filter(_near(1, window) | _near(-1, window))
    )


def _near(step: int, window: int) -> pl.Expr:
    """Whether the last (1) or next (-1) post by another user is a match."""
    turn = pl.col("user") != pl.col("user").shift(step)
    same, time = (
        pl.when(turn)
        .then(pl.col(name).shift(step))
        .fill_null(strategy="forward" if step == 1 else "backward")
        for name in ("same", "time")
    )
    return (same == pl.col("same")) & ((time - pl.col("time")).abs() <= window)


class Matches:
    """One signal's posts in order of value and time, so that a post's matches stand around it."""

    def __init__(self, posts: pl.DataFrame, signal: str, window: int, repeats: int) -> None:
        """`posts` has the signal, `time` in the window's unit, and `user` as a number."""
        posts = accompanied(posts.select(signal, "user", "time"), [signal], window)
        gap = pl.when(pl.col("same").diff() == 0).then(pl.col("time").diff())
        # Long gaps shrink to just over the window, which puts all values on one clock.
        steps = posts.select(gap.clip(0, window + 1).fill_null(window + 1)).to_series().to_numpy()
        clock = steps.cumsum()
        placed = pl.DataFrame(
            {
                "user": posts["user"],
                "place": np.arange(posts.height),
                "burst": (steps > window).cumsum(),
                "low": clock.searchsorted(clock - window),
                "high": clock.searchsorted(clock + window, "right"),
            }
        ).sort("user", "place")
        self._repeats = repeats
        self._posts = pack(placed["user"].to_numpy(), placed["place"].to_numpy())
        self._runs = _runs(placed, repeats)

    def weights(self, sources: Ints, targets: Ints) -> Ints:
        """For each pair, how many of the source's tweets have a match by the target."""
        user, low, high = (self._runs[name].to_numpy() for name in ("user", "low", "high"))
        starts, ends = user.searchsorted(targets), user.searchsorted(targets, "right")
        weights = np.zeros(len(sources), np.int64)
        for pair, run in _ranges(starts, ends):
            before, after = (
                self._posts.searchsorted(pack(sources[pair], edge[run])) for edge in (low, high)
            )
            np.add.at(weights, pair, after - before)
        return weights

    def pairs(self) -> pl.DataFrame:
        """Every `source` with enough tweets matched by a `target`, and their number, `weight`."""
        runs = self._runs.sort("first")
        user, found = runs["user"].to_numpy(), pl.Series([], dtype=pl.Int64)
        order, starts, ends = _later_runs(runs, ~runs["needed"].to_numpy())
        for one, other in _ranges(starts, ends):
            met = _unordered(user[one], user[order[other]])
            found = pl.concat([found, met]).unique()
            if len(found) > MOST_PAIRS:
                raise InputError(
                    f"Over {MOST_PAIRS:,} pairs of accounts match, which is too many to list. "
                    "List the groups or the accounts, raise --repeats, or narrow the period."
                )
        a, b = unpack(found.sort().to_numpy())
        sources, targets = np.concatenate([a, b]), np.concatenate([b, a])
        weights = self.weights(sources, targets)
        table = pl.DataFrame({"source": sources, "target": targets, "weight": weights})
        return table.filter(pl.col("weight") >= self._repeats)

    def join(self, groups: Ints) -> Ints:
        """Merge the groups of every two users who each have enough tweets matched by the other."""
        runs = self._runs.filter("needed").sort("first")
        user = runs["user"].to_numpy()
        # The first run of each burst goes first, since it often joins all the others.
        place = runs.select(pl.int_range(pl.len()).over("burst")).to_series().to_numpy()
        waiting, budget = place.argsort(kind="stable"), 1_000
        while len(waiting):
            order, starts, ends = _later_runs(runs, _in_largest_group(runs["burst"], groups[user]))
            taken = 1 + (ends - starts)[waiting].cumsum().searchsorted(budget)
            now, waiting, budget = waiting[:taken], waiting[taken:], min(4 * budget, _BATCH)
            for one, other in _ranges(starts[now], ends[now]):
                a, b = user[now[one]], user[order[other]]
                apart = groups[a] != groups[b]
                groups = self._link(groups, *unpack(_unordered(a[apart], b[apart]).to_numpy()))
        return groups

    def _link(self, groups: Ints, a: Ints, b: Ints) -> Ints:
        for _ in ("one way", "and back"):
            enough = self.weights(a, b) >= self._repeats
            a, b = b[enough], a[enough]
        if not len(a):
            return groups
        from scipy.sparse import coo_array, csgraph

        links = coo_array((np.ones(len(a), bool), (groups[a], groups[b])), [len(groups)] * 2)
        merged: Ints = csgraph.connected_components(links, directed=False)[1].astype(np.int64)
        return merged[groups]


def _runs(placed: pl.DataFrame, repeats: int) -> pl.DataFrame:
    """Join a user's posts whose windows touch, and mark the runs that a search needs.

    A user who reaches the threshold with another has that many tweets in the smallest burst that
    they share and in larger ones. So a run is needed only if that many remain.
    """
    apart = (pl.col("user").diff() != 0) | (pl.col("burst").diff() != 0)
    new = (apart | (pl.col("low") > pl.col("high").shift())).fill_null(True)
    runs = (
        placed.with_columns(size=pl.len().over("burst"))
        .group_by(run=new.cum_sum())
        .agg(
            pl.col("user", "burst", "size", "low").first(),
            pl.col("high").last(),
            first=pl.col("place").first(),
            tweets=pl.len(),
        )
        .sort("size", "burst", descending=True)
        .with_columns(remaining=pl.col("tweets").cum_sum().over("user"))
    )
    needed = pl.col("remaining").max().over("user", "burst") >= repeats
    return runs.with_columns(needed=needed).sort("run")


def _in_largest_group(bursts: pl.Series, groups: Ints) -> Flags:
    group = pl.col("group")
    table = pl.DataFrame({"burst": bursts, "group": groups})
    sized = table.with_columns(size=pl.len().over("burst", "group"))
    largest = group.get(pl.col("size").arg_max()).over("burst")
    return sized.select(group == largest).to_series().to_numpy()


def _later_runs(runs: pl.DataFrame, idle: Flags) -> tuple[Ints, Ints, Ints]:
    """For each run, the later ones in its window, as a range of the first array.

    Two idle runs are not paired.
    """
    own = np.arange(runs.height)
    ends = runs["first"].to_numpy().searchsorted(runs["high"].to_numpy())
    busy = own[~idle]
    starts, ends = (np.where(idle, len(own) + busy.searchsorted(x), x) for x in (own + 1, ends))
    return np.concatenate([own, busy]), starts, ends


def _ranges(starts: Ints, ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield, in bounded batches, each range's number beside each value in it.

    >>> [part.tolist() for part in next(_ranges(np.array([5, 2]), np.array([7, 3])))]
    [[0, 0, 1], [5, 6, 2]]
    """
    sizes = ends - starts
    cuts = np.flatnonzero(np.diff(sizes.cumsum() // _BATCH)) + 1
    for rows in np.split(np.arange(len(sizes)), cuts):
        counts = sizes[rows]
        offsets = (starts[rows] - counts.cumsum() + counts).repeat(counts)
        yield rows.repeat(counts), offsets + np.arange(len(offsets))


def _unordered(a: Ints, b: Ints) -> pl.Series:
    return pl.Series(pack(np.minimum(a, b), np.maximum(a, b))[a != b]).unique().sort()
