"""Which engine holds a study's graph, and building the embedded one."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

import msgspec
import polars as pl

from vaxgraph.core.errors import InputError
from vaxgraph.core.progress import progress
from vaxgraph.graph.embedded import EmbeddedStore
from vaxgraph.graph.store import Store
from vaxgraph.pipeline.files import replacing, write_text
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.tables import queried_tables
from vaxgraph.pipeline.tombstones import Tombstones


class Engine(Protocol):
    def holds(self, state: State) -> bool:
        """Whether the graph is whole, and is that of this state."""
        ...

    def load(self, state: State, forgotten: Tombstones) -> None: ...

    def reading(self, state: State) -> AbstractContextManager[Store]: ...


@runtime_checkable
class Served(Protocol):
    """A folder that brings its own engine, through which nothing is written to Neo4j."""

    @property
    def kept_engine(self) -> Engine: ...


class EmbeddedEngine:
    def holds(self, state: State) -> bool:
        return state.folder("graph").exists()

    def load(self, state: State, forgotten: Tombstones) -> None:
        tables = queried_tables(state)
        with (
            progress("Building the graph", len(tables)) as advance,
            replacing(state.folder("graph")) as scratch,
        ):
            scratch.mkdir()
            with closing(_open(scratch, state, writable=True)) as store:
                for kind, table in tables.items():
                    store.load(kind, table.collect())
                    advance(1)

    def reading(self, state: State) -> AbstractContextManager[Store]:
        return closing(_open(state.folder("graph"), state))


def _open(folder: Path, state: State, *, writable: bool = False) -> EmbeddedStore:
    tweets = state.tweets("relevance").select(pl.sum("relevant")).collect().item()
    return EmbeddedStore(folder / "graph.lbdb", tweets=tweets, writable=writable)


@dataclass(frozen=True)
class Neo4jChoice:
    """The content of `engine.toml`. Without that file, the engine is the embedded one."""

    server: Literal["local", "own"]
    address: str = ""
    database: str = ""

    def save(self, folder: StudyFolder) -> None:
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in asdict(self).items()]
        header = "# Written by `vaxgraph neo4j up` or `connect`, and removed by `down`.\n"
        write_text(folder.engine_file, header + "".join(lines))


def neo4j_choice(folder: StudyFolder) -> Neo4jChoice | None:
    if not folder.engine_file.exists():
        return None
    try:
        return msgspec.convert(tomllib.loads(folder.engine_file.read_text("utf-8")), Neo4jChoice)
    except ValueError as error:
        raise InputError(f"{folder.engine_file} is damaged ({error}). Delete it.") from None


def engine_name(folder: StudyFolder) -> str:
    return "neo4j" if folder.engine_file.exists() else "embedded"


@contextmanager
def choose_engine(folder: StudyFolder) -> Iterator[Engine]:
    if isinstance(folder, Served):
        yield folder.kept_engine
        return
    if (choice := neo4j_choice(folder)) is None:
        yield EmbeddedEngine()
        return
    # The driver takes a while to import, and most studies never need it.
    from vaxgraph.pipeline.neo4j_engine import open_engine

    with open_engine(folder, choice) as engine:
        yield engine
