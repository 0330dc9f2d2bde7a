"""A Neo4j Community server with Browser, kept in a study's folder and run without Docker."""

from vaxgraph.graph.local.server import Endpoint, LocalServer
from vaxgraph.graph.local.tables import NodeFile, RelationshipFile

__all__ = ["Endpoint", "LocalServer", "NodeFile", "RelationshipFile"]
