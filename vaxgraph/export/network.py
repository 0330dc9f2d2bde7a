"""A slice's network, as tables and as the graphs of other libraries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from vaxgraph.core.colours import COLOURS
from vaxgraph.export.tables import Tables

if TYPE_CHECKING:
    import igraph
    import networkx as nx

ENDS = ("source", "target")


@dataclass(frozen=True)
class Network:
    """The users who have a tie, the best connected first, and a tie for each directed pair."""

    users: pl.DataFrame  # user_id, then the attributes
    ties: pl.DataFrame  # source, target, then the attributes
    notes: tuple[str, ...]

    @classmethod
    def of(cls, tables: Tables) -> Self:
        users = (
            tables.users(monthly=False)
            .filter(pl.col("degree") > 0)
            .drop("name", "bio", "location", "joined_at", strict=False)
            .with_columns(color=pl.col("class").replace_strict(COLOURS, return_dtype=pl.String))
        )
        return cls(users, tables.ties(monthly=False, handles=False), tables.network_notes())

    def to_networkx(self) -> nx.DiGraph[str]:
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph(notes=list(self.notes))
        graph.add_nodes_from(zip(self.users["user_id"], _attributes(self.users, 1), strict=True))
        graph.add_edges_from(
            zip(self.ties["source"], self.ties["target"], _attributes(self.ties, 2), strict=True)
        )
        return graph

    def to_igraph(self) -> igraph.Graph:
        import igraph

        rows = pl.int_range(self.users.height, eager=True)
        ends = self.ties.select(
            pl.col(ENDS).replace_strict(self.users["user_id"], rows, return_dtype=pl.Int64)
        )
        return igraph.Graph(
            self.users.height,
            ends.to_numpy(order="c"),
            directed=True,
            graph_attrs={"notes": list(self.notes)},
            vertex_attrs=self.users.rename({"user_id": "name"}).to_dict(as_series=False),
            edge_attrs=self.ties.drop(ENDS).to_dict(as_series=False),
        )


def _attributes(table: pl.DataFrame, keys: int) -> Iterator[dict[str, Any]]:
    """NetworkX marks a missing value by its absence, and cannot write None."""
    for row in table[:, keys:].iter_rows(named=True):
        yield {name: value for name, value in row.items() if value is not None}
