"""The picture of a period's network. Only the users in `names` can be recognised in it."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import igraph
import numpy as np
import polars as pl
from numpy.typing import NDArray

from vaxgraph.core.colours import COLOURS
from vaxgraph.core.result import PeriodNetwork
from vaxgraph.core.vocabulary import STANCES
from vaxgraph.report.style import CLASS_WORDS, SYMBOLS, Figure, layout, plain

# More than this is unreadable, and makes the page large and slow.
MOST_USERS, MOST_LINES = 600, 12_000
_SEED = 0
_RADIUS = 1000
_ACROSS = "#7d8595"


@dataclass(frozen=True)
class Drawing:
    figure: Figure
    # False if the least active users or the weakest ties had to be left out.
    complete: bool


def draw_network(network: PeriodNetwork, names: Mapping[str, str]) -> Drawing:
    """Draw users as dots, sized by their interactions, and each tied pair as one line."""
    users = network.users.sort("interactions", "user_id", descending=[True, False]).head(MOST_USERS)
    users = users.with_row_index("node")
    pairs = _pairs(network.ties, users)
    lines = pairs.head(MOST_LINES)
    places = _places(users.height, lines)
    hidden = {"visible": False, "range": [-1.06 * _RADIUS, 1.06 * _RADIUS], "constrain": "domain"}
    figure = {
        "data": [*_line_traces(lines, users["class"], places), _dot_trace(users, places, names)],
        "layout": layout(
            margin=dict.fromkeys("lrtb", 0),
            showlegend=False,
            hovermode="closest",
            xaxis=hidden,
            yaxis={**hidden, "scaleanchor": "x"},
        ),
    }
    return Drawing(figure, users.height == network.users.height and lines.height == pairs.height)


def _pairs(ties: pl.DataFrame, users: pl.DataFrame) -> pl.DataFrame:
    """Return the tied pairs of nodes, whatever the direction, strongest first."""
    for end in ("source", "target"):
        ties = ties.join(users.select(**{end: "user_id", f"{end}_node": "node"}), on=end)
    ends = ("source_node", "target_node")
    return (
        ties.group_by(a=pl.min_horizontal(ends), b=pl.max_horizontal(ends))
        .agg(pl.col("weight").sum())
        .sort("weight", "a", "b", descending=[True, False, False])
    )


def _places(users: int, lines: pl.DataFrame) -> NDArray[np.int64]:
    """Return whole coordinates: tied users by force inside a disc, the others on its rim."""
    graph = igraph.Graph(users, lines.select("a", "b").rows())
    graph.es["strength"] = np.log1p(lines["weight"].to_numpy()).tolist()
    tied = np.array(graph.degree()) > 0
    places = np.zeros((users, 2))
    angles = np.linspace(0, 2 * np.pi, users - tied.sum(), endpoint=False)
    places[~tied] = np.column_stack([np.cos(angles), np.sin(angles)])
    if tied.any():
        spread = _force_layout(graph.induced_subgraph(np.flatnonzero(tied).tolist()))
        # Lay the long axis flat, and make a long thin shape rounder, to fill the frame.
        axes, lengths, _ = np.linalg.svd(spread - spread.mean(axis=0), full_matrices=False)
        spread = axes * np.sqrt(lengths)
        distance = np.linalg.norm(spread, axis=1, keepdims=True) + 1e-9
        # A few stragglers would otherwise squeeze everyone else into the middle.
        pulled_in = np.tanh(distance / np.quantile(distance, 0.9))
        places[tied] = spread / distance * pulled_in / pulled_in.max() * 0.94
    return np.rint(places * _RADIUS).astype(np.int64)


def _force_layout(graph: igraph.Graph) -> NDArray[np.float64]:
    # igraph has one generator for the whole process, which is `random` unless it is told otherwise.
    igraph.set_random_number_generator(random.Random(_SEED))
    try:
        return np.array(graph.layout_fruchterman_reingold("strength", niter=300, grid=False).coords)
    finally:
        igraph.set_random_number_generator(random)


def _line_traces(
    lines: pl.DataFrame, classes: pl.Series, places: NDArray[np.int64]
) -> list[dict[str, Any]]:
    """Return the ties within each stance in its colour, and all others in grey."""
    first, second = (classes.gather(lines[end]) for end in "ab")
    within = {COLOURS[name]: (first == name) & (second == name) for name in STANCES}
    groups = {_ACROSS: (first != second) | ~first.is_in(STANCES), **within}
    opacity = round(float(np.clip(10 / np.sqrt(lines.height + 1), 0.06, 0.6)), 2)
    traces = []
    for colour, chosen in groups.items():
        ends = places[lines.filter(chosen).select("a", "b").to_numpy()]
        x, y = ([v for pair in ends[..., axis].tolist() for v in (*pair, None)] for axis in (0, 1))
        red, green, blue = bytes.fromhex(colour[1:])
        line = {"color": f"rgba({red},{green},{blue},{opacity})", "width": 0.7}
        traces.append(
            {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}
        )
    return traces


def _dot_trace(
    users: pl.DataFrame, places: NDArray[np.int64], names: Mapping[str, str]
) -> dict[str, Any]:
    # Reversed, so that the most active users are drawn last, on top.
    users, places = users.reverse(), places[::-1]
    activity = users["interactions"].to_numpy()
    labels = [
        f"<b>{plain(names[user]) if user in names else 'Unnamed user'}</b><br>"
        f"{CLASS_WORDS[name]}<br>{interactions:,} interactions"
        for user, name, interactions in users.select("user_id", "class", "interactions").rows()
    ]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": places[:, 0].tolist(),
        "y": places[:, 1].tolist(),
        "hovertext": labels,
        "hoverinfo": "text",
        "marker": {
            "color": [COLOURS[name] for name in users["class"]],
            "symbol": [SYMBOLS[name] for name in users["class"]],
            "size": np.round(4 + 18 * np.sqrt(activity / activity.max(initial=1)), 1).tolist(),
            "opacity": 1,
            "line": {"color": "white", "width": 0.7},
        },
    }
