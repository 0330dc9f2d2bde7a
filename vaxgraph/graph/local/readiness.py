"""Wait until a starting server takes queries."""

import time
from pathlib import Path

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.local.account import FIRST_USER, Login
from vaxgraph.graph.local.java import failure_in
from vaxgraph.graph.local.ports import HOST, Ports
from vaxgraph.graph.local.processes import Marked

# Long enough to recover a large load that was cut short.
_PATIENCE_SECONDS = 600


class RefusedLoginError(Exception):
    """The server is up, but its password is no longer the one that it was given."""


def wait_for_queries(server: Marked | None, ports: Ports, login: Login, log: Path) -> None:
    """Return once the database answers, with the user under its chosen name."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    # The password goes to the port only once it is known to be our own process's.
    while not (server and set(ports) <= server.listening_ports()):
        if not (server and server.is_alive()):
            raise _failure("stopped while starting", failure_in(log), log)
        if time.monotonic() > deadline:
            raise _failure("did not start", f"no answer in {_PATIENCE_SECONDS} seconds", log)
        time.sleep(0.05)

    from neo4j.exceptions import AuthError, DriverError, Neo4jError

    try:
        try:
            _run(ports, login.user, login.password, "neo4j", "RETURN 1")
        except AuthError:
            # Neo4j's first user always starts out with the same name.
            rename = f"RENAME USER {FIRST_USER} TO `{login.user}`"
            _run(ports, FIRST_USER, login.password, "system", rename)
            _run(ports, login.user, login.password, "neo4j", "RETURN 1")
    except AuthError as error:
        raise RefusedLoginError from error
    except (DriverError, Neo4jError) as error:
        reason = failure_in(log.with_name("debug.log"))
        raise _failure("could not open its database", reason, log) from error


def _run(ports: Ports, user: str, password: str, database: str, statement: str) -> None:
    from neo4j import GraphDatabase

    address = f"bolt://{HOST}:{ports.bolt}"
    with (
        GraphDatabase.driver(address, auth=(user, password), telemetry_disabled=True) as driver,
        driver.session(database=database) as session,
    ):
        session.run(statement).consume()


def _failure(what: str, reason: str, log: Path) -> EngineError:
    return EngineError(
        f"Neo4j {what}: {reason.rstrip('.')}. Its logs are in {log.parent}. Check that memory and "
        "disk space are free, then run `vaxgraph neo4j up` again. If its files are damaged, "
        f"delete {log.parent.with_name('data')} first: the graph is then rebuilt from the study, "
        "without what you added to it in Neo4j."
    )
