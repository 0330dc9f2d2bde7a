"""Run Neo4j's offline importer."""

import os
from collections.abc import Sequence
from pathlib import Path

from vaxgraph.core.errors import EngineError
from vaxgraph.core.progress import progress
from vaxgraph.graph.local.config import heap_option
from vaxgraph.graph.local.distribution import jar_folder
from vaxgraph.graph.local.files import write_private
from vaxgraph.graph.local.java import Java, failure_in
from vaxgraph.graph.local.tables import NodeFile, RelationshipFile, write_tables


def run_import(
    java: Java,
    marks: list[str],
    scratch: Path,
    nodes: Sequence[NodeFile],
    relationships: Sequence[RelationshipFile],
) -> Path:
    """Build a database under `scratch`, and return its data folder."""
    jar_folder()
    write_private(
        scratch / "conf" / "neo4j.conf",
        "db.tx_log.preallocate=false\ndb.store.files.preallocate=false\n",
    )
    log = scratch / "console.log"
    with progress("Importing into Neo4j"):
        arguments = [
            heap_option(java.memory),
            # In so short a run, deep inlining costs more to compile than it saves.
            *("-XX:FreqInlineSize=100", "-XX:InlineSmallCode=500", "-XX:MaxInlineLevel=6"),
            "-Xmn128m",
            *marks,
            "org.neo4j.cli.AdminTool",
            *("database", "import", "full", "neo4j", "--bad-tolerance=0"),
            *write_tables(scratch, nodes, relationships),
        ]
        status = java.launch(arguments, scratch, log).wait()
    if status:
        raise EngineError(
            f"Neo4j's importer failed with status {status}: {failure_in(log).rstrip('.')}. "
            "Check that memory and disk space are free, then try again."
        )
    # Whatever its settings say, the importer pads its log of a few hundred bytes to 256 MB.
    for padded in scratch.glob("data/transactions/neo4j/neostore.transaction.db.*"):
        os.truncate(padded, min(padded.stat().st_size, 2**20))
    return scratch / "data"
