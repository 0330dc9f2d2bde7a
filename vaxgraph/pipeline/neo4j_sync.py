"""Bringing a Neo4j database to a state of the study, by writing only what differs."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import polars as pl

from vaxgraph.core.progress import progress
from vaxgraph.graph import schema
from vaxgraph.graph.remote.connection import Connection
from vaxgraph.graph.remote.digests import Difference, difference, digest, read_back
from vaxgraph.graph.remote.stamp import Stamp, count_kinds, create_indexes, read_stamp
from vaxgraph.graph.remote.writer import RETIRED, Writer
from vaxgraph.graph.schema import ACTIVE_IN, INTERACTED, TWEET, USER, Kind, Node, Tables
from vaxgraph.pipeline.corpus import write_cached
from vaxgraph.pipeline.files import fingerprint, remove, replacing
from vaxgraph.pipeline.records import scan
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.tables import all_tables
from vaxgraph.pipeline.tombstones import Tombstones
from vaxgraph.pipeline.versions import code_version
from vaxgraph.queries import derived

CLASSES = "classes"
_MONTH_OF: dict[Kind, str] = {ACTIVE_IN: "target", INTERACTED: "month"}


def new_stamp(state: State, tables: Tables, forgotten: Tombstones) -> Stamp:
    properties = {kind.name: table.collect_schema().names() for kind, table in tables.items()}
    properties[USER.name].append("class")
    properties |= {kind.name: list(columns) for kind, columns in derived.SCHEMAS.items()}
    settings = state.plan.settings
    return Stamp(
        study=settings.id,
        revision=state.plan.revision,
        rules=fingerprint(code_version("queries"), settings.class_majority),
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
        self._connection, self._state, self._forgotten, self._old = (
            connection,
            state,
            forgotten,
            old,
        )
        self._tables = all_tables(state)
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
        if self._old.forgotten != len(self._forgotten):
            self._erase_forgotten()
        differences = {
            kind: self._apply(kind, self._with_dropped_properties(kind, table.collect()))
            for kind, table in self._tables.items()
        }
        self._derive(self._touched_months(differences))
        # Nodes go last, once none of our relationships holds them.
        for kind, found in differences.items():
            if isinstance(kind, Node):
                self._writer.remove(kind, found.removed)
        self._writer.pass_on_notes()
        save_digests(self._state, self._digests)
        self._writer.finish(replace(self._stamp, counts=count_kinds(self._connection)))

    def _erase_forgotten(self) -> None:
        def found(label: str, kind: str) -> pl.Series:
            cypher = f"MATCH (x:{label}|{RETIRED}) RETURN x.id AS id"
            ids = self._connection.read(cypher, {}, {"id": pl.String})["id"]
            return self._forgotten.among(ids, kind)

        self._writer.erase(found(USER.name, "user"), found(TWEET.name, "tweet"))

    def _with_dropped_properties(self, kind: Kind, table: pl.DataFrame) -> pl.DataFrame:
        """A property that we no longer have, such as an attribute, is written as null."""
        dropped = set(self._stamp.properties[kind.name]) - {*table.columns, "class"}
        return table.with_columns(pl.lit(None, pl.String).alias(name) for name in sorted(dropped))

    def _held(self, name: str, kind: Kind, columns: pl.Schema) -> pl.DataFrame:
        if self._saved:
            return scan(self._saved / f"{name}.parquet").collect()
        with progress(f"Checking {kind.name}"):
            return read_back(self._connection, kind, columns)

    def _apply(
        self, kind: Kind, table: pl.DataFrame, months: tuple[str, ...] | None = None
    ) -> Difference:
        """Write the rows that differ. With `months`, the table holds only those months."""
        held, new = self._held(kind.name, kind, table.schema), digest(kind, table)
        inside = pl.lit(True) if months is None else pl.col(_MONTH_OF[kind]).is_in(months)
        found = difference(kind, table, new, held.filter(inside))
        if not isinstance(kind, Node):
            self._writer.remove(kind, found.removed)
        self._writer.change(kind, found.changed)
        self._writer.add(kind, found.added)
        self._digests[kind.name] = pl.concat([held.filter(~inside), new])
        return found

    def _touched_months(self, differences: dict[Kind, Difference]) -> tuple[str, ...] | None:
        """The months whose results can have changed, or None for all."""
        if not self._saved or self._old.rules != self._stamp.rules:
            return None
        tweets = pl.concat(
            [
                differences[schema.POSTED].touched["target"],
                *(differences[tie].touched["source"] for tie in schema.TIES.values()),
            ]
        )
        linked = self._digests[TWEET.name].filter(pl.col("id").is_in(tweets.implode()))
        return tuple(sorted({*linked["month"], *differences[TWEET].touched["month"]}))

    def _derive(self, months: tuple[str, ...] | None) -> None:
        context = self._state.context(self._connection)
        with progress("Computing monthly results"), ThreadPoolExecutor(3) as pool:
            active = pool.submit(derived.active_in, context, months)
            interacted = pool.submit(derived.interacted, context, months)
            classes = derived.overall_classes(context)
        self._apply(ACTIVE_IN, active.result(), months)
        self._apply(INTERACTED, interacted.result(), months)
        self._digests[CLASSES] = new = digest(USER, classes)
        found = difference(USER, classes, new, self._held(CLASSES, USER, classes.schema))
        self._writer.set_classes(pl.concat([found.added, found.changed]))
