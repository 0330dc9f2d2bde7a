"""The node that says whose graph a database holds, and whether it is whole."""

import json
from dataclasses import dataclass, field

import neo4j

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.remote.connection import Connection
from vaxgraph.graph.schema import COMMUNITY, KINDS, Node

LABEL = "VaxgraphStudy"

_INDEXES = {
    "user_handle": "(x:User) ON (x.handle)",
    "tweet_month": "(x:Tweet) ON (x.month)",
    "tweet_conversation": "(x:Tweet) ON (x.conversation_id)",
    "community_period": "(x:LeidenCommunity) ON (x.period)",
    "interacted_month": "()-[x:INTERACTED]-() ON (x.month)",
    "active_in_rank": "()-[x:ACTIVE_IN]-() ON (x.rank)",
}
_NODES = [kind for kind in KINDS if isinstance(kind, Node)]
_KEYED = [*_NODES, COMMUNITY]


@dataclass(frozen=True)
class Stamp:
    study: str
    # None from the first write of a load until its last.
    revision: str | None = None
    # How many of each kind there were, to notice deletions. None just after an import.
    counts: list[int] | None = None
    forgotten: int = 0
    # By kind, every property that we have written. All others are the analyst's.
    properties: dict[str, list[str]] = field(default_factory=dict)

    def stored(self) -> dict[str, object]:
        return {**vars(self), "properties": json.dumps(self.properties)}


def read_stamp(connection: Connection, study: str) -> Stamp | None:
    """Return this study's stamp, or None if it may claim the database. Refuse anyone else's."""
    stamps = [record[0] for record in connection.fetch(f"MATCH (s:{LABEL}) RETURN properties(s)")]
    if any(stamp.get("study") != study for stamp in stamps):
        raise _refusal(connection, "another study")
    if stamps:
        known = {name: stamps[0][name] for name in Stamp.__annotations__ if name in stamps[0]}
        return Stamp(**known | {"properties": json.loads(known["properties"])})
    counts = dict(zip(KINDS, count_kinds(connection), strict=True))
    if taken := [f":{node.name}" for node in _NODES if counts[node]]:
        raise _refusal(connection, f"other data under our labels ({', '.join(taken)})")
    return None


def _refusal(connection: Connection, what: str) -> EngineError:
    return EngineError(
        f"The database at {connection.address} holds {what}, so it was left untouched. "
        "Connect to an empty one, or start one for this study with `vaxgraph neo4j up`."
    )


def count_kinds(connection: Connection) -> list[int]:
    """Neo4j keeps these counts, so this takes no time on any graph."""
    patterns = [
        f"(x:{kind.name})"
        if isinstance(kind, Node)
        else f"(:{kind.source.name})-[x:{kind.name}]->()"
        for kind in KINDS
    ]
    calls = [f"CALL () {{ MATCH {x} RETURN count(x) AS n{n} }}" for n, x in enumerate(patterns)]
    names = ", ".join(f"n{n}" for n in range(len(KINDS)))
    return list(connection.fetch(f"{' '.join(calls)} RETURN {names}")[0])


def create_indexes(connection: Connection) -> None:
    """The constraints are ready on return. The indexes only add speed, and fill afterwards."""
    ours = "SHOW INDEXES YIELD name WHERE name STARTS WITH 'vaxgraph_'"
    if len(connection.fetch(ours)) == len(_KEYED) + len(_INDEXES):
        return
    for node in _KEYED:
        connection.execute(
            f"CREATE CONSTRAINT vaxgraph_{node.name.lower()} IF NOT EXISTS "
            f"FOR (x:{node.name}) REQUIRE x.{node.key} IS UNIQUE"
        )

    def together(tx: neo4j.ManagedTransaction) -> None:
        # Indexes that are created together are filled by one pass over the store.
        for name, pattern in _INDEXES.items():
            tx.run(f"CREATE INDEX vaxgraph_{name} IF NOT EXISTS FOR {pattern}").consume()

    connection.writing(together)
