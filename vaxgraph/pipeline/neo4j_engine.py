"""Neo4j as a study's engine."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

from vaxgraph.core.errors import BusyError, EngineError
from vaxgraph.graph.local import LocalServer
from vaxgraph.graph.remote.connection import Connection, checked_address
from vaxgraph.graph.remote.stamp import count_kinds, read_stamp
from vaxgraph.pipeline.engines import Neo4jChoice
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.neo4j_sync import synchronise
from vaxgraph.pipeline.state import State
from vaxgraph.pipeline.tombstones import Tombstones

_LEAVE = "or go back to the embedded engine with `vaxgraph neo4j down`."
_RESTART = f"Start it with `vaxgraph neo4j up`, {_LEAVE}"
_LOOPBACK = re.compile(r"(?<=//)(127\.0\.0\.1|localhost|\[::1\])(?=:|$)")


class Neo4jEngine:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def holds(self, state: State) -> bool:
        stamp = read_stamp(self.connection, state.plan.settings.id)
        return (
            stamp is not None
            and stamp.revision == state.plan.revision
            and stamp.counts == count_kinds(self.connection)
        )

    def load(self, state: State, forgotten: Tombstones) -> None:
        synchronise(self.connection, state, forgotten)

    @contextmanager
    def reading(self, state: State) -> Iterator[Connection]:
        try:
            yield self.connection
        except Exception as error:
            # Half a graph can break a query or an analysis. A lost server is not asked again.
            if not isinstance(error, EngineError) or error.__cause__:
                self._require_unchanged(state)
            raise
        self._require_unchanged(state)

    def _require_unchanged(self, state: State) -> None:
        # A load that began meanwhile has cleared the revision, and may have mixed two states.
        stamp = read_stamp(self.connection, state.plan.settings.id)
        if stamp is None or stamp.revision != state.plan.revision:
            raise BusyError("The graph was updated while this command read it. Run it again.")


@contextmanager
def open_engine(folder: StudyFolder, choice: Neo4jChoice) -> Iterator[Neo4jEngine]:
    if choice.server == "local":
        server = LocalServer(folder.neo4j)
        if (endpoint := server.running()) is None:
            where = f" at {choice.address}" if choice.address else ""
            raise EngineError(f"This study's Neo4j{where} is not running. {_RESTART}")
        connection = Connection(endpoint.address, server.credentials(), None, _RESTART)
    else:
        password = os.environ.get("NEO4J_PASSWORD")
        login = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
        revive = f"Start that server and check the address, {_LEAVE}"
        address = checked_address(choice.address)
        if host := os.environ.get("VAXGRAPH_NEO4J_HOST"):
            # In a container, what the study knows as this computer has another name.
            address = checked_address(_LOOPBACK.sub(lambda _: host, address))
        connection = Connection(address, login, choice.database or None, revive)
    with closing(connection):
        yield Neo4jEngine(connection)
