"""Start, find, fill and stop the Neo4j server of one study."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import msgspec

from vaxgraph.core.errors import EngineError
from vaxgraph.core.progress import progress
from vaxgraph.graph.local.account import Account, Login
from vaxgraph.graph.local.config import heap_option, server_settings
from vaxgraph.graph.local.distribution import jar_folder
from vaxgraph.graph.local.files import remove_folder, write_private
from vaxgraph.graph.local.importer import run_import
from vaxgraph.graph.local.java import find_java
from vaxgraph.graph.local.ports import HOST, USUAL, Ports, choose_ports
from vaxgraph.graph.local.processes import Marked, marks_for, processes_of
from vaxgraph.graph.local.readiness import RefusedLoginError, wait_for_queries
from vaxgraph.graph.local.store import Store
from vaxgraph.graph.local.tables import NodeFile, RelationshipFile


@dataclass(frozen=True)
class Endpoint:
    """Where a running server is: its Bolt address, and the link that opens Browser on it."""

    address: str
    browser: str


class _LastStart(msgspec.Struct):
    """The last server that became ready."""

    pid: int
    started: str
    user: str
    ports: Ports

    def endpoint(self) -> Endpoint:
        login = quote(f"bolt://{quote(self.user)}@{HOST}:{self.ports.bolt}", safe=":/@")
        return Endpoint(
            address=f"bolt://{HOST}:{self.ports.bolt}",
            browser=f"http://{HOST}:{self.ports.http}/browser/?dbms={login}",
        )


class LocalServer:
    """The Neo4j server whose files are in `home`. It outlives the process that starts it."""

    def __init__(self, home: Path) -> None:
        self.home = home.resolve()
        self._account = Account(self.home)
        self._store = Store(self.home)
        self._record = self.home / "server.json"
        self._log = self.home / "logs" / "console.log"

    @property
    def password_file(self) -> Path:
        """The file with the random password. It does not exist if the user chose one."""
        return self._account.password_file

    def credentials(self) -> tuple[str, str]:
        """Return the server's user name and password, choosing them on first use."""
        login = self._login()
        return login.user, login.password

    def running(self) -> Endpoint | None:
        """Return where the server is, or None unless it is alive and has finished starting."""
        last = self._last_start()
        if last and any(
            each.is_server and each.marks["started"] == last.started
            for each in processes_of(self.home, [last.pid])
        ):
            return last.endpoint()
        return None

    def is_empty(self) -> bool:
        """Say whether no database has been made or imported yet."""
        return self._store.is_empty()

    def check_can_start(self, bolt_port: int | None = None, http_port: int | None = None) -> None:
        """Fail now, rather than after a long import, for want of Java, a port or the download."""
        find_java()
        choose_ports(bolt_port, http_port, USUAL)
        jar_folder()

    def import_tables(
        self, nodes: Sequence[NodeFile], relationships: Sequence[RelationshipFile]
    ) -> None:
        """Build the database with the offline importer. It appears whole or not at all."""
        with self._locked():
            if not self.is_empty():
                raise EngineError(
                    f"{self.home} already holds a database, which an import would replace. "
                    "Load into the running server instead, or erase it first."
                )
            java = find_java()
            self._end_processes()
            self._store.clear()
            try:
                marks = marks_for(self.home, "import")
                data = run_import(java, marks, self._store.scratch, nodes, relationships)
                self._store.adopt(data)
            finally:
                self._end_processes()
                remove_folder(self._store.scratch)

    def start(
        self,
        *,
        bolt_port: int | None = None,
        http_port: int | None = None,
        style: Path | None = None,
    ) -> Endpoint:
        """Start the server unless it is running, and return once the database takes queries.

        Browser applies `style`, a .grass file, whenever someone logs in. Like the ports, it
        has no effect on a server that is already running.
        """
        with self._locked():
            login = self._login()
            server = None
            if self._store.was_prepared_for(login):
                if endpoint := self.running():
                    return endpoint
                server = next((each for each in processes_of(self.home) if each.is_server), None)
            if server:
                ports = Ports(int(server.marks["bolt"]), int(server.marks["http"]))
            else:
                server, ports = self._launch(login, bolt_port, http_port, style)
            return self._finish_start(server, ports, login)

    def stop(self) -> bool:
        """Stop the server, wait for it, and say whether there was one."""
        if not self.home.is_dir():
            return False
        with self._locked():
            return self._end_processes()

    def erase(self) -> None:
        """Stop the server and remove its databases and logs. The credentials stay valid."""
        if self.home.is_dir():
            with self._locked():
                self._end_processes()
                remove_folder(self._log.parent)
                self._store.clear()

    def _launch(
        self, login: Login, bolt_port: int | None, http_port: int | None, style: Path | None
    ) -> tuple[Marked | None, Ports]:
        java = find_java()
        self._end_processes()
        last = self._last_start()
        ports = choose_ports(bolt_port, http_port, last.ports if last else USUAL)
        write_private(self.home / "conf" / "neo4j.conf", server_settings(ports, java.memory, style))
        jar_folder()
        self._store.prepare(login)
        self._log.parent.mkdir(exist_ok=True)
        arguments = [
            heap_option(java.memory),
            *marks_for(self.home, "server", bolt=ports.bolt, http=ports.http),
            # Without this, Java listens on an IPv6 socket mapped to the address.
            "-Djava.net.preferIPv4Stack=true",
            "org.neo4j.server.CommunityEntryPoint",
            f"--home-dir={self.home}",
            f"--config-dir={self.home / 'conf'}",
        ]
        child = java.launch(arguments, self.home, self._log)
        # A caller that lives on, such as a notebook, must collect the child when it ends.
        threading.Thread(target=child.wait, daemon=True).start()
        # A new process shows its command line only after a moment.
        while not (found := processes_of(self.home, [child.pid])) and child.returncode is None:
            time.sleep(0.01)
        return next(iter(found), None), ports

    def _finish_start(self, server: Marked | None, ports: Ports, login: Login) -> Endpoint:
        try:
            with progress("Starting Neo4j"):
                wait_for_queries(server, ports, login, self._log)
        except RefusedLoginError:
            self._end_processes()
            raise EngineError(
                f"The password of this study's Neo4j was changed. {self._account.reset_advice}"
            ) from None
        except EngineError:
            self._end_processes()
            raise
        assert server
        self._store.mark_started()
        last = _LastStart(server.process.pid, server.marks["started"], login.user, ports)
        write_private(self._record, msgspec.json.encode(last).decode())
        return last.endpoint()

    def _end_processes(self) -> bool:
        found = processes_of(self.home)
        for each in found:
            each.end()
        return any(each.marks["role"] == "server" for each in found)

    def _last_start(self) -> _LastStart | None:
        try:
            return msgspec.json.decode(self._record.read_bytes(), type=_LastStart)
        except (OSError, msgspec.DecodeError):
            return None

    def _login(self) -> Login:
        if not self._account.file.exists():
            with self._locked():
                if not self._account.file.exists():
                    self._account.create()
        return self._account.login()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        try:
            self.home.mkdir(parents=True, exist_ok=True)
            self.home.chmod(0o700)
            with FileLock(self.home / "lock", is_singleton=True):
                yield
        except OSError as error:
            raise EngineError(
                f"Cannot use {error.filename or self.home}: {error.strerror or error}. "
                "Check that you may write there and that the disk has room."
            ) from error
