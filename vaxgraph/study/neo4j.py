"""The study on a Neo4j server."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from vaxgraph.study.base import StudyBase

if TYPE_CHECKING:
    import pandas as pd


class Neo4j(StudyBase):
    def neo4j_up(self, bolt_port: int | None = None, http_port: int | None = None) -> pd.DataFrame:
        """Start a local Neo4j with Browser, load the study, and compute there from now on."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.up(self._folder, bolt_port, http_port))

    def neo4j_connect(self, address: str, database: str | None = None) -> pd.DataFrame:
        """Load the study into your own Neo4j, and compute there from now on."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.connect(self._folder, address, database))

    def neo4j_down(self) -> pd.DataFrame:
        """Stop the study's local Neo4j, if any, and return to the embedded engine."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.down(self._folder))

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> pd.DataFrame:
        """Run read-only Cypher on Neo4j. Nodes and paths become dicts, and times ISO text."""
        from vaxgraph.pipeline import neo4j_control

        return self._present(neo4j_control.query(self._folder, cypher, parameters or {}, timeout))
