"""A user's own Cypher: read-only, limited in time, and returned as plain values."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import neo4j
from neo4j import exceptions, graph, spatial

from vaxgraph.core.errors import InputError
from vaxgraph.graph.remote.connection import Connection

# These read the graph and nothing else. A plug-in's procedures can read files or call out.
_PROCEDURE = re.compile(r"db\.(labels|relationshipTypes|propertyKeys|schema\.|index\.\w+\.query)")
_PLUGIN_FUNCTION = re.compile(r"apoc\.cypher", re.IGNORECASE)


def run_query(
    connection: Connection, cypher: str, parameters: Mapping[str, Any], timeout: float
) -> tuple[list[str], list[list[Any]]]:
    """Return the names of the columns, and the rows."""
    if not 0 < timeout < math.inf:
        raise InputError(f"The time limit must be a number of seconds above 0, not {timeout}.")

    @neo4j.unit_of_work(timeout=timeout)
    def work(tx: neo4j.ManagedTransaction) -> tuple[list[str], list[list[Any]]]:
        try:
            _require_read_only(tx, cypher, parameters)
            result = tx.run(cypher, dict(parameters))
            return list(result.keys()), [[plain(value) for value in row] for row in result]
        except exceptions.Neo4jError as error:
            if "TimedOut" in (error.code or ""):
                raise InputError(
                    f"The query took over {timeout:g} s. Narrow it, or raise --timeout."
                ) from None
            if isinstance(error, exceptions.ClientError):
                raise InputError(f"Neo4j refused the query: {error.message}") from None
            raise

    return connection.reading(work)


def _require_read_only(
    tx: neo4j.ManagedTransaction, cypher: str, parameters: Mapping[str, Any]
) -> None:
    """A read transaction stops writes but not LOAD CSV, so look at the plan before running."""
    summary = tx.run(f"EXPLAIN {cypher}", dict(parameters)).consume()
    steps = list(_steps(summary.plan or {}))
    if summary.query_type != "r" or not steps or any(map(_reaches_outside, steps)):
        raise InputError(
            "`query` only reads the graph: it runs no write, LOAD CSV, administration or plug-in "
            "procedure. Use Neo4j Browser for those."
        )


def _steps(plan: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if plan:
        yield plan["operatorType"], str(plan.get("args", {}).get("Details", ""))
        for child in plan.get("children", []):
            yield from _steps(child)


def _reaches_outside(step: tuple[str, str]) -> bool:
    operator, details = step
    if operator.startswith("ProcedureCall"):
        return not _PROCEDURE.match(details)
    return operator.startswith(("LoadCSV", "Terminate")) or bool(_PLUGIN_FUNCTION.search(details))


def plain(value: Any) -> Any:
    """Turn the driver's values into those of JSON."""
    if isinstance(value, graph.Node):
        return {"labels": sorted(value.labels), "properties": plain(dict(value))}
    if isinstance(value, graph.Relationship):
        start, end = (node.get("id", node.get("name")) for node in value.nodes if node is not None)
        ends = {"start": plain(start), "end": plain(end)}
        return {"type": value.type, **ends, "properties": plain(dict(value))}
    if isinstance(value, graph.Path):
        return {"nodes": plain(value.nodes), "relationships": plain(value.relationships)}
    if isinstance(value, spatial.Point):
        return {"srid": value.srid, "coordinates": list(value)}
    if hasattr(value, "iso_format"):
        return re.sub(r"\.0{9}|(?<=\.\d{6})000", "", value.iso_format())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in sorted(value.items())}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return value.hex()
    return None if isinstance(value, float) and not math.isfinite(value) else value
