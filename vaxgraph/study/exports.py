"""Files and graphs to take away."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Unpack

from vaxgraph.core.slice import SliceOptions
from vaxgraph.core.vocabulary import WHOLE_SLICE
from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import igraph
    import networkx as nx
    import pandas as pd

    from vaxgraph.export.files import Export


class Exports(StudyBase):
    def export(
        self,
        file: str | os.PathLike[str],
        *,
        table: str | None = None,
        by: str = WHOLE_SLICE,
        pseudonyms: bool = False,
        overwrite: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """Write the network as .gexf or .graphml, or a table as .csv, .xlsx, .parquet or .ids."""
        return self._present(self._export(part, pseudonyms).write(file, table, by, overwrite))

    def to_pandas(
        self,
        table: str = "tweets",
        *,
        by: str = WHOLE_SLICE,
        pseudonyms: bool = False,
        **part: Unpack[SliceOptions],
    ) -> pd.DataFrame:
        """The table that `export` writes: tweets, users, ties or ids."""
        return self._present(self._export(part, pseudonyms).table(table, by))

    def to_networkx(
        self, *, pseudonyms: bool = False, **part: Unpack[SliceOptions]
    ) -> nx.DiGraph[str]:
        """The network, with user ids as nodes and a `weight` on each edge."""
        return self._export(part, pseudonyms).network().to_networkx()

    def to_igraph(self, *, pseudonyms: bool = False, **part: Unpack[SliceOptions]) -> igraph.Graph:
        """The network, with each user's id as `name` and a `weight` on each edge."""
        return self._export(part, pseudonyms).network().to_igraph()

    def _export(self, part: SliceOptions, pseudonyms: bool) -> Export:
        from vaxgraph.export.files import Export

        return Export(self._folder, part, pseudonyms)
