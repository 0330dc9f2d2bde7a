"""Filling an empty local database with the offline importer, which is far faster than Bolt."""

import polars as pl

from vaxgraph.core.progress import progress
from vaxgraph.graph.local import LocalServer, NodeFile, RelationshipFile
from vaxgraph.graph.remote.digests import digest
from vaxgraph.graph.remote.stamp import LABEL
from vaxgraph.graph.schema import CLASS_LABELS, MARK, USER, Node
from vaxgraph.pipeline.neo4j_sync import CLASSES, new_stamp, save_digests
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.tables import all_tables
from vaxgraph.pipeline.tombstones import Tombstones


def import_study(server: LocalServer, state: State, forgotten: Tombstones) -> None:
    with progress("Preparing the graph"):
        derived = state.derived()
        tables = {kind: table.collect() for kind, table in all_tables(state, derived).items()}
        classes = derived.overall_classes()
    lazy = {kind: table.lazy() for kind, table in tables.items()}
    stamp = pl.DataFrame([new_stamp(state, lazy, forgotten).stored()]).drop("counts")
    digests = {kind.name: digest(kind, table) for kind, table in tables.items()}
    save_digests(state, digests | {CLASSES: digest(USER, classes)})
    labels = pl.concat_list(pl.col("class").replace(CLASS_LABELS))
    tables[USER] = tables[USER].join(classes, "id").with_columns(labels=labels)
    nodes, relationships = [NodeFile(LABEL, "study", stamp)], []
    for kind, table in tables.items():
        marked = table.with_columns(pl.lit(True).alias(MARK))
        if isinstance(kind, Node):
            nodes.append(NodeFile(kind.name, kind.key, marked))
        else:
            relationships.append(
                RelationshipFile(kind.name, kind.source.name, kind.target.name, marked)
            )
    server.import_tables(nodes, relationships)
