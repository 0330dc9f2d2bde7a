"""The comparison that a report shows, and its two networks laid out."""

from collections.abc import Callable

import polars as pl

from vaxgraph.core.result import PeriodNetwork
from vaxgraph.queries import layout
from vaxgraph.queries.changes.question import Question
from vaxgraph.queries.compare import compare, data_notes
from vaxgraph.report.disclosure import Disclosure
from vaxgraph.report.findings import SIDES, Drawing, Networks

# More than this is unreadable, and makes the page large and slow.
MOST_USERS, MOST_LINES = 600, 12_000


def gather_networks(question: Question, names: pl.DataFrame, shown: Disclosure) -> Networks:
    found = compare(question)
    return Networks(
        comparison=shown.result(found.result.noting(*data_notes(question))),
        blocks=found.blocks.table,
        drawings={
            side: drawing(network, names, shown.in_order)
            for side, network in zip(SIDES, found.networks, strict=True)
        },
    )


def drawing(
    network: PeriodNetwork, names: pl.DataFrame, in_order: Callable[[pl.DataFrame], pl.DataFrame]
) -> Drawing:
    """Place the most active users. Only those in `names` can be recognised."""
    users = in_order(network.users).head(MOST_USERS)
    pairs = layout.tied_pairs(users["user_id"], network.ties)
    drawn = pairs.head(MOST_LINES)
    x, y = layout.places(users.height, drawn).T
    users = users.join(names, "user_id", "left", maintain_order="left")
    return Drawing(
        users.select("user", "class", "interactions", x=x, y=y),
        drawn,
        complete=users.height == network.users.height and drawn.height == pairs.height,
    )
