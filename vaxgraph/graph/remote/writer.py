"""Batched writes that touch only what we wrote. An analyst's additions outlive every update."""

import uuid
from typing import Any

import neo4j
import polars as pl

from vaxgraph.core.errors import BusyError
from vaxgraph.core.progress import progress
from vaxgraph.core.shapes import TIME
from vaxgraph.graph.remote.connection import Connection, quoted
from vaxgraph.graph.remote.stamp import LABEL, Stamp
from vaxgraph.graph.schema import CLASS_LABELS, MARK, USER, Kind, Node, Relationship

_BATCH = 10_000
RETIRED = "VaxgraphRetired"
_CLASS_LABELS = ":".join(CLASS_LABELS.values())

# A user known by handle alone can turn out to be one with an id, who then inherits the notes.
_INHERIT = f"""
MATCH (old:{RETIRED} {{was: 'User'}}) WHERE old.id CONTAINS '@'
MATCH (u:User {{handle: split(old.id, '@')[-1]}})
WITH old, collect(u) AS heirs, [k IN keys(old) WHERE NOT k IN ['id', 'was']] AS own
WITH old, own, heirs[0] AS heir
WHERE size(heirs) = 1 AND all(k IN own WHERE heir[k] IS NULL OR heir[k] = old[k])
FOREACH (k IN own | SET heir[k] = old[k])
FOREACH (name IN [name IN labels(old) WHERE name <> '{RETIRED}'] | SET heir:$(name))
WITH old, heir
CALL (old, heir) {{
  MATCH (old)-[r]-()
  WITH DISTINCT r, old, heir
  WITH r, CASE startNode(r) WHEN old THEN heir ELSE startNode(r) END AS a,
          CASE endNode(r) WHEN old THEN heir ELSE endNode(r) END AS b
  CREATE (a)-[moved:$(type(r))]->(b) SET moved = properties(r)
  DELETE r
}}
DELETE old
"""


class Writer:
    """One load. Making it marks the graph as unfinished, until `finish`."""

    def __init__(
        self, connection: Connection, stamp: Stamp, *, keep_revision: bool = False
    ) -> None:
        """With `keep_revision` the graph stays readable, for writes that no query of ours reads."""
        self._connection, self._properties = connection, stamp.properties
        self._token = uuid.uuid4().hex
        claim = (
            f"MATCH (s:{LABEL} {{revision: $stamp.revision}})"
            if keep_revision
            else f"MERGE (s:{LABEL} {{study: $stamp.study}}) SET s += $stamp, s.revision = null"
        )
        connection.execute(
            f"{claim} SET s.loader = $token", stamp=stamp.stored(), token=self._token
        )

    def finish(self, stamp: Stamp) -> None:
        self._run(f"MATCH (s:{LABEL}) SET s = $stamp", stamp=stamp.stored())

    def add(self, kind: Kind, rows: pl.DataFrame) -> None:
        if isinstance(kind, Node):
            self.change(kind, rows)
        else:
            values = _values(rows)
            create = f"CREATE (s)-[x:{kind.name}]->(t)"
            self._batches(kind, f"{_ends(kind, values)} {create} {_set(values)}", rows)

    def change(self, kind: Kind, rows: pl.DataFrame) -> None:
        values = _values(rows)
        if isinstance(kind, Node):
            find = f"MERGE {_end('x', kind, values.pop(kind.key))}"
        else:
            find = _find(kind, values)
        self._batches(kind, f"{find} {_set(values)}", rows)

    def set_classes(self, rows: pl.DataFrame) -> None:
        for name, label in CLASS_LABELS.items():
            self._batches(
                USER,
                f"MATCH (x:User {{id: row[0]}}) REMOVE x:{_CLASS_LABELS} "
                f"SET x:{label}, x.class = '{name}'",
                rows.filter(pl.col("class") == name).select("id"),
            )

    def remove(self, kind: Kind, keys: pl.DataFrame) -> None:
        """Delete what is ours. What an analyst added to it stays, marked as retired."""
        ours = [MARK, *self._properties[kind.name]]
        if isinstance(kind, Relationship):
            cypher = f"""{_find(kind, _values(keys))}
                FOREACH (_ IN [k IN keys(x) WHERE NOT k IN $ours][..1] |
                  CREATE (s)-[kept:VAXGRAPH_RETIRED]->(t)
                  SET kept = properties(x), kept.was = '{kind.name}', kept.{MARK} = null)
                DELETE x"""
        else:
            cleared = ", ".join(f"x.{quoted(name)}" for name in ours if name != kind.key)
            cypher = f"""MATCH {_end("x", kind, "row[0]")}
                REMOVE x:{kind.name}:{_CLASS_LABELS}, {cleared}
                WITH x, size(labels(x)) > 0 OR size(keys(x)) > 1 OR EXISTS {{ (x)--() }} AS noted
                CALL (x, noted) {{ WITH x WHERE noted SET x:{RETIRED}, x.was = '{kind.name}' }}
                WITH x WHERE NOT noted DELETE x"""
        self._batches(kind, cypher, keys, ours=ours)

    def remove_plain(self, kind: Relationship, targets: pl.DataFrame) -> None:
        """Delete our relationships to these nodes, except those that an analyst added to."""
        cypher = f"""UNWIND $keys AS key
            MATCH {_end("t", kind.target, "key")}<-[x:{kind.name}]-()
            WHERE x.{MARK} AND all(k IN keys(x) WHERE k IN $ours)
            WITH x LIMIT {_BATCH * 5} DELETE x"""
        keys, ours = targets.to_series().to_list(), [MARK, *self._properties[kind.name]]
        while self._run(cypher, keys=keys, ours=ours).relationships_deleted:
            pass

    def pass_on_notes(self) -> None:
        self._run(_INHERIT)

    def erase(self, users: pl.Series, tweets: pl.Series) -> None:
        """Delete these and the users' tweets outright, with all that anyone attached to them."""
        for cypher, ids in (
            ("MATCH (:User {id: row[0]})-[:POSTED]->(x:Tweet)", users),
            ("MATCH (x:User {id: row[0]})", users),
            ("MATCH (x:Tweet {id: row[0]})", tweets),
            (f"MATCH (x:{RETIRED} {{id: row[0]}})", pl.concat([users, tweets])),
        ):
            self._batches(USER, f"{cypher} DETACH DELETE x", ids.to_frame())

    def _batches(self, kind: Kind, cypher: str, rows: pl.DataFrame, **parameters: Any) -> None:
        if rows.is_empty():
            return
        with progress(f"Writing {kind.name}", rows.height) as advance:
            for batch in rows.cast({TIME: pl.Int64}).iter_slices(_BATCH):
                self._run(f"UNWIND $rows AS row {cypher}", rows=batch.rows(), **parameters)
                advance(batch.height)

    def _run(self, cypher: str, **parameters: Any) -> neo4j.SummaryCounters:
        def work(tx: neo4j.ManagedTransaction) -> neo4j.SummaryCounters:
            # The write locks the stamp, so a later load starts after this batch or stops it.
            claim = f"MATCH (s:{LABEL}) SET s.batches = coalesce(s.batches, 0) + 1 RETURN s.loader"
            if tx.run(claim).value() != [self._token]:
                raise BusyError(
                    f"A copy of this study is loading into {self._connection.address}. "
                    "Give each copy a database of its own."
                )
            return tx.run(cypher, parameters).consume().counters

        return self._connection.writing(work)


def _values(rows: pl.DataFrame) -> dict[str, str]:
    """For each column, the Cypher that takes its value from `row`."""
    time = "datetime({{epochMillis: 0}}) + duration({{microseconds: {}}})"
    return {
        name: f"CASE WHEN row[{n}] IS NOT NULL THEN {time.format(f'row[{n}]')} END"
        if dtype == TIME
        else f"row[{n}]"
        for n, (name, dtype) in enumerate(rows.schema.items())
    }


def _end(variable: str, node: Node, key: str) -> str:
    return f"({variable}:{node.name} {{{node.key}: {key}}})"


def _ends(kind: Relationship, values: dict[str, str]) -> str:
    source = _end("s", kind.source, values["source"])
    return f"MATCH {source}, {_end('t', kind.target, values['target'])}"


def _find(kind: Relationship, values: dict[str, str]) -> str:
    same = "".join(f" AND x.{name} = {values[name]}" for name in kind.qualifiers)
    between = f"MATCH (s)-[x:{kind.name}]->(t) WHERE x.{MARK}{same}"
    # Finding both ends first lets Neo4j walk from the one with fewer relationships.
    return f"{_ends(kind, values)} WITH row, s, t SKIP 0 {between}"


def _set(values: dict[str, str]) -> str:
    pairs = [
        f"{quoted(name)}: {v}" for name, v in values.items() if name not in ("source", "target")
    ]
    return f"SET x += {{{', '.join([f'{MARK}: true', *pairs])}}}"
