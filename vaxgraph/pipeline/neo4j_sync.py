"""Bringing a Neo4j database to a state of the study, by writing only what differs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import polars as pl

from vaxgraph.core.progress import progress
from vaxgraph.graph.remote.connection import Connection
from vaxgraph.graph.remote.digests import Difference, difference, digest, read_back
from vaxgraph.graph.remote.stamp import Stamp, count_kinds, create_indexes, read_stamp
from vaxgraph.graph.remote.writer import RETIRED, Writer
from vaxgraph.graph.schema import (
    TWEET,
    USER,
    Kind,
    Node,
    Tables,
)
from vaxgraph.pipeline.files import remove, replacing
from vaxgraph.pipeline.neo4j_communities import COMMUNITY_PROPERTIES, remove_communities
from vaxgraph.pipeline.records import scan, write_cached
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.tables import all_tables
from vaxgraph.pipeline.tombstones import Tombstones

CLASSES = "classes"


def new_stamp(state: State, tables: Tables, forgotten: Tombstones) -> Stamp:
    properties = {kind.name: table.collect_schema().names() for kind, table in tables.items()}
    properties[USER.name].append("class")
    properties |= COMMUNITY_PROPERTIES
    return Stamp(
        study=state.plan.settings.id,
        revision=state.plan.revision,
        forgotten=len(forgotten),
        properties={
            kind: sorted(set(names) - {"source", "target"}) for kind, names in properties.items()
        },
    )


def save_digests(state: State, digests: dict[str, pl.DataFrame]) -> None:
    """Remember what the server holds, which spares reading it back before the next update."""
    folder = _digest_folder(state, state.plan.revision)
    remove(folder.parent)
    with replacing(folder) as scratch:
        scratch.mkdir()
        for name, table in digests.items():
            write_cached(table, scratch / f"{name}.parquet")


def _digest_folder(state: State, revision: str | None) -> Path:
    return state.cache / "neo4j" / f"{revision}-{pl.__version__}"


def synchronise(connection: Connection, state: State, forgotten: Tombstones) -> None:
    old = read_stamp(connection, state.plan.settings.id)
    if old and old.revision == state.plan.revision and old.counts is None:
        # Just imported: all is there but the indexes.
        create_indexes(connection)
        Writer(connection, old).finish(replace(old, counts=count_kinds(connection)))
    else:
        _Update(connection, state, forgotten, old or Stamp(state.plan.settings.id)).run()


class _Update:
    def __init__(
        self, connection: Connection, state: State, forgotten: Tombstones, old: Stamp
    ) -> None:
        self._connection, self._state = connection, state
        self._forgotten, self._old = forgotten, old
        self._derived = state.derived()
        self._tables = all_tables(state, self._derived)
        stamp = new_stamp(state, self._tables, forgotten)
        ever = {
            kind: sorted({*names, *old.properties.get(kind, [])})
            for kind, names in stamp.properties.items()
        }
        self._stamp = replace(stamp, properties=ever)
        saved = _digest_folder(state, old.revision)
        intact = old.counts == count_kinds(connection) and old.forgotten == len(forgotten)
        self._saved = saved if intact and saved.exists() else None
        self._digests: dict[str, pl.DataFrame] = {}
        self._writer = Writer(connection, replace(old, properties=ever))

    def run(self) -> None:
        create_indexes(self._connection)
        remove_communities(self._connection, self._writer)
        if self._old.forgotten != len(self._forgotten):
            self._erase_forgotten()
        with ThreadPoolExecutor(1) as pool:
            # The next table is compared here while the server writes the one before it.
            found = pool.map(self._compare_table, self._tables)
            differences = {
                kind: self._write(kind, each)
                for kind, each in zip(self._tables, found, strict=True)
            }
        self._write_classes()
        # Nodes go last, once none of our relationships holds them.
        for kind, each in differences.items():
            if isinstance(kind, Node):
                self._writer.remove(kind, each.removed)
        self._writer.pass_on_notes()
        save_digests(self._state, self._digests)
        self._writer.finish(replace(self._stamp, counts=count_kinds(self._connection)))

    def _erase_forgotten(self) -> None:
        def found(label: str, kind: str) -> pl.Series:
            cypher = f"MATCH (x:{label}|{RETIRED}) RETURN x.id AS id"
            ids = self._connection.read(cypher, {}, {"id": pl.String})["id"]
            return self._forgotten.among(ids, kind)

        self._writer.erase(found(USER.name, "user"), found(TWEET.name, "tweet"))

    def _held(self, name: str, kind: Kind, columns: pl.Schema) -> pl.DataFrame:
        if self._saved:
            return scan(self._saved / f"{name}.parquet").collect()
        with progress(f"Checking {kind.name}"):
            return read_back(self._connection, kind, columns)

    def _compare_table(self, kind: Kind) -> Difference:
        table = self._tables[kind].collect()
        # A property that we no longer have, such as an attribute, is written as null.
        dropped = sorted(set(self._stamp.properties[kind.name]) - {*table.columns, "class"})
        table = table.with_columns(pl.lit(None, pl.String).alias(name) for name in dropped)
        self._digests[kind.name] = new = digest(kind, table)
        return difference(kind, table, new, self._held(kind.name, kind, table.schema))

    def _write(self, kind: Kind, found: Difference) -> Difference:
        if not isinstance(kind, Node):
            self._writer.remove(kind, found.removed)
        self._writer.change(kind, found.changed)
        self._writer.add(kind, found.added)
        return found

    def _write_classes(self) -> None:
        classes = self._derived.overall_classes()
        self._digests[CLASSES] = new = digest(USER, classes)
        found = difference(USER, classes, new, self._held(CLASSES, USER, classes.schema))
        self._writer.set_classes(pl.concat([found.added, found.changed]))
