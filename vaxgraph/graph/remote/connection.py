"""The connection to a Neo4j server, and its failures put into words."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
import polars as pl
from neo4j import exceptions

from vaxgraph.core.errors import EngineError, InputError
from vaxgraph.graph.store import Columns

T = TypeVar("T")

_SCHEMES = [base + tls for base in ("bolt", "neo4j") for tls in ("", "+s", "+ssc")]
_OLDEST = (5, 26)
_RETRY_SECONDS = 8

# The driver logs each retry, and Python would print that beside our one message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def checked_address(address: str) -> str:
    """Complete an address, and refuse one that carries a password.

    >>> checked_address("localhost:7687")
    'bolt://localhost:7687'
    """
    if "@" in address:
        raise InputError(
            "Leave the user name and password out of the address. "
            "Set NEO4J_USERNAME and NEO4J_PASSWORD instead."
        )
    whole = address if "://" in address else f"bolt://{address}"
    try:
        parts = urlsplit(whole)
        usable = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.query or parts.fragment or parts.path.strip("/"):
        raise InputError(
            "That is not a Bolt address. Write it as bolt://HOST:7687, or with TLS as "
            "neo4j+s://HOST:7687."
        )
    return f"{parts.scheme}://{parts.netloc}"


class Connection:
    def __init__(
        self, address: str, login: tuple[str, str] | None, database: str | None, revive: str
    ) -> None:
        """`revive` tells the user how to get an unreachable server back."""
        self.address, self._database, self._revive = address, database, revive
        self._driver = neo4j.GraphDatabase.driver(
            address,
            auth=login,
            connection_timeout=4,
            connection_acquisition_timeout=6,
            max_transaction_retry_time=_RETRY_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
        try:
            self.greet()
        except BaseException:
            self.close()
            raise

    def greet(self) -> None:
        # Unlike a transaction this is not retried, so a dead server is reported at once.
        with self._worded():
            agent = self._driver.get_server_info().agent
        version = agent.partition("/")[2].replace("-", ".").split(".")[:2]
        if all(map(str.isdigit, version)) and tuple(map(int, version)) < _OLDEST:
            raise EngineError(
                f"{self.address} runs {agent}. Use Neo4j 5.26 or later, or `vaxgraph neo4j up`."
            )

    def close(self) -> None:
        self._driver.close()

    def reading(self, work: Callable[[neo4j.ManagedTransaction], T]) -> T:
        with self._worded(), self._session() as session:
            return session.execute_read(work)

    def writing(self, work: Callable[[neo4j.ManagedTransaction], T]) -> T:
        """Run a transaction, again if it fails in passing. An uncertain commit is not repeated."""
        with self._worded(), self._session() as session:
            return session.execute_write(work)

    def _session(self) -> neo4j.Session:
        # Shared bookmarks make a cluster's readers wait for what we wrote.
        bookmarks = self._driver.execute_query_bookmark_manager
        return self._driver.session(database=self._database, bookmark_manager=bookmarks)

    def fetch(self, cypher: str, **parameters: Any) -> list[neo4j.Record]:
        return self.reading(lambda tx: list(tx.run(cypher, parameters)))

    def execute(self, cypher: str, **parameters: Any) -> None:
        self.writing(lambda tx: tx.run(cypher, parameters).consume())

    def read(self, cypher: str, parameters: Mapping[str, Any], columns: Columns) -> pl.DataFrame:
        # One record that holds every row crosses the wire many times faster than a record each.
        row = ", ".join(map(quoted, columns))
        rows = self.fetch(f"CALL () {{\n{cypher}\n}} RETURN collect([{row}])", **parameters)[0][0]
        values = zip(*rows, strict=True) if rows else [()] * len(columns)
        return pl.DataFrame(
            pl.Series(name, column, dtype, strict=False)
            for (name, dtype), column in zip(columns.items(), values, strict=True)
        )

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError:
            raise EngineError(
                f"Neo4j at {self.address} refused the login. "
                "Set NEO4J_USERNAME and NEO4J_PASSWORD to an account on it."
            ) from None
        except exceptions.Neo4jError as error:
            raise EngineError(f"Neo4j at {self.address} answered: {error.message}") from error
        except (exceptions.DriverError, OSError, ValueError) as error:
            if "SSLCertVerificationError" in str(error):
                raise EngineError(
                    f"The certificate of {self.address} is not trusted here. Use the host name "
                    "that it was issued for or, if it is self-signed, +ssc in place of +s."
                ) from None
            cause = str(error).splitlines()[-1] if str(error) else type(error).__name__
            raise EngineError(
                f"Cannot reach Neo4j at {self.address} ({cause}). {self._revive}"
            ) from None


def quoted(name: str) -> str:
    """A property's name as Cypher text."""
    return "`" + name.replace("\\", "").replace("`", "``") + "`"
