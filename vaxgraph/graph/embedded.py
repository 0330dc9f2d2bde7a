"""The embedded engine, LadybugDB. It runs our tested queries and no user's Cypher."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ladybug
import polars as pl

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.schema import Kind, Node
from vaxgraph.graph.store import Columns

_TYPES = {
    pl.String(): "STRING",
    pl.Int64(): "INT64",
    pl.Float64(): "DOUBLE",
    pl.Boolean(): "BOOLEAN",
    pl.List(pl.String): "STRING[]",
}
_GIGABYTE = 2**30
_LONG_ANSWER = 2_000_000


class EmbeddedStore:
    def __init__(self, path: Path, *, tweets: int, writable: bool = False) -> None:
        # Left to itself the engine reserves 8 TB of address space and 80% of the memory.
        # A gigabyte can be too little for a million tweets, if all are relevant.
        self._bytes = _GIGABYTE * 2 ** (tweets // 500_000).bit_length()
        self._path, self._writable = path, writable
        self._open()

    def _open(self) -> None:
        try:
            self._database = ladybug.Database(
                self._path,
                read_only=not self._writable,
                buffer_pool_size=self._bytes,
                max_db_size=2 * self._bytes,
            )
        except RuntimeError as error:
            raise _failure(error) from None
        self._connection = ladybug.Connection(self._database)

    def close(self) -> None:
        self._connection.close()
        self._database.close()

    def load(self, kind: Kind, table: pl.DataFrame) -> None:
        """Create a kind of node or relationship, and fill it."""
        if isinstance(kind, Node):
            ends, create = [], f"CREATE NODE TABLE {kind.name}({{}}, PRIMARY KEY({kind.key}))"
        else:
            ends = ["source", "target"]
            create = f"CREATE REL TABLE {kind.name}({{}})"
        properties = table.drop(ends).schema
        parts = [f"`{name}` {_TYPES[dtype]}" for name, dtype in properties.items()]
        if not isinstance(kind, Node):
            parts.insert(0, f"FROM {kind.source.name} TO {kind.target.name}")
        self._execute(create.format(", ".join(parts)), {})
        if table.height:
            # COPY goes by position.
            rows = table.select(*ends, *properties).to_arrow()
            self._execute(f"COPY {kind.name} FROM $rows", {"rows": rows})

    def read(self, cypher: str, parameters: Mapping[str, Any], columns: Columns) -> pl.DataFrame:
        table = self._execute(cypher, parameters).get_as_pl()
        if table.height > _LONG_ANSWER and self._path.exists():
            # The engine keeps the gigabytes that it needed for this until it is closed.
            self.close()
            self._open()
        return table.select(pl.col(name).cast(dtype) for name, dtype in columns.items())

    def _execute(self, cypher: str, parameters: Mapping[str, Any]) -> ladybug.QueryResult:
        try:
            result = self._connection.execute(cypher, dict(parameters))
        except RuntimeError as error:
            raise _failure(error) from None
        assert isinstance(result, ladybug.QueryResult)
        return result


def _failure(error: RuntimeError) -> EngineError:
    return EngineError(
        f"The embedded graph failed ({error}). Check the free disk space and memory, "
        "then delete the study's cache folder, which is built again."
    )
