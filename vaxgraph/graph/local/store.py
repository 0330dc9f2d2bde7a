"""The server's data folder, changed only in steps that survive a crash."""

from pathlib import Path

from vaxgraph.graph.local.account import Login
from vaxgraph.graph.local.files import holds, remove_folder, write_private


class Store:
    """Call the methods that change it only while no process of ours is using it."""

    def __init__(self, home: Path) -> None:
        self._data = home / "data"
        self.scratch = home / "scratch"
        self._initial_user = self._data / "dbms" / "auth.ini"
        # Neo4j cannot recover a database that it was killed in the middle of creating.
        self._graph_unfinished = self._data / "graph-unfinished"
        self._users_unfinished = self._data / "users-unfinished"

    def is_empty(self) -> bool:
        return self._graph_unfinished.exists() or not (self._data / "databases" / "neo4j").exists()

    def was_prepared_for(self, login: Login) -> bool:
        return holds(self._initial_user, login.initial_user)

    def prepare(self, login: Login) -> None:
        """Get ready for a start. Users live in a database of their own, apart from the graph."""
        remove_folder(self.scratch)
        if self.is_empty():
            self.clear()
            write_private(self._graph_unfinished, "")
        if self._users_unfinished.exists() or not self.was_prepared_for(login):
            write_private(self._users_unfinished, "")
            remove_folder(self._data / "databases" / "system")
            remove_folder(self._data / "transactions" / "system")
            write_private(self._initial_user, login.initial_user)

    def mark_started(self) -> None:
        self._users_unfinished.unlink(missing_ok=True)
        self._graph_unfinished.unlink(missing_ok=True)

    def adopt(self, data: Path) -> None:
        """Make a finished data folder the server's, after `clear`."""
        data.rename(self._data)

    def clear(self) -> None:
        remove_folder(self.scratch)
        if self._data.exists():
            self._data.rename(self.scratch)
            remove_folder(self.scratch)
