"""Moving a study onto Neo4j and off it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from vaxgraph import graph
from vaxgraph.core.errors import EngineError, InputError
from vaxgraph.core.result import Result
from vaxgraph.graph.local import Endpoint, LocalServer
from vaxgraph.graph.remote.additions import has_additions
from vaxgraph.graph.remote.connection import checked_address
from vaxgraph.graph.remote.freeform import run_query
from vaxgraph.graph.remote.stamp import read_stamp
from vaxgraph.pipeline.engines import Neo4jChoice, neo4j_choice
from vaxgraph.pipeline.files import remove
from vaxgraph.pipeline.folder import StudyFolder
from vaxgraph.pipeline.neo4j_engine import open_engine
from vaxgraph.pipeline.neo4j_import import import_study
from vaxgraph.pipeline.stages import Pipeline

_STYLE = Path(graph.__file__).with_name("style.grass")
_LOCAL = Neo4jChoice("local")


def up(folder: StudyFolder, bolt_port: int | None = None, http_port: int | None = None) -> Result:
    server = LocalServer(folder.neo4j)
    with folder.writing():
        pipeline = Pipeline(folder)
        endpoint = _start(server, pipeline, bolt_port, http_port)
        _load(pipeline, Neo4jChoice("local", endpoint.address))
    user, _ = server.credentials()
    password = (
        f"in {server.password_file}" if server.password_file.exists() else "from NEO4J_PASSWORD"
    )
    row = {"browser": endpoint.browser, "address": endpoint.address, "user": user}
    return Result(
        pl.DataFrame([row]), (f"Log in to Browser as {user}, with the password {password}",)
    )


def _start(
    server: LocalServer, pipeline: Pipeline, bolt_port: int | None, http_port: int | None
) -> Endpoint:
    if server.is_empty():
        server.check_can_start(bolt_port, http_port)
        state = pipeline.update("topics")
        import_study(server, state, pipeline.forgotten)
    return server.start(bolt_port=bolt_port, http_port=http_port, style=_STYLE)


def _load(pipeline: Pipeline, choice: Neo4jChoice) -> None:
    with open_engine(pipeline.folder, choice) as engine:
        read_stamp(engine.connection, pipeline.settings.id)
        # Saved before the load, so that after a crash any command finishes it.
        choice.save(pipeline.folder)
        pipeline.update_graph(engine, allow_empty=True)


def connect(folder: StudyFolder, address: str, database: str | None = None) -> Result:
    choice = Neo4jChoice("own", checked_address(address), database or "")
    with folder.writing():
        _load(Pipeline(folder), choice)
    parts = urlsplit(choice.address)
    exposed = "+s" not in parts.scheme and parts.hostname not in ("localhost", "127.0.0.1", "::1")
    notes = ("This connection is not encrypted. For TLS, connect to neo4j+s://HOST.",)
    return Result(pl.DataFrame({"address": [choice.address]}), notes if exposed else ())


def down(folder: StudyFolder) -> Result:
    with folder.writing():
        stopped = LocalServer(folder.neo4j).stop()
        remove(folder.engine_file)
    note = "Stopped this study's Neo4j; its data is kept." if stopped else "No server was stopped."
    return Result(pl.DataFrame({"engine": ["embedded"], "stopped": [stopped]}), (note,))


def query(
    folder: StudyFolder, cypher: str, parameters: Mapping[str, Any], timeout: float
) -> Result:
    pipeline = Pipeline(folder)
    if (choice := neo4j_choice(folder)) is None:
        raise InputError(
            "Your own Cypher runs on Neo4j. Start one with `vaxgraph neo4j up`, or use yours "
            "with `vaxgraph neo4j connect ADDRESS`."
        )
    with open_engine(folder, choice) as engine:
        state = pipeline.for_reading(engine)
        with engine.reading(state) as connection:
            columns, rows = run_query(connection, cypher, parameters, timeout)
    # Objects, because one column can mix types that no Polars type holds.
    values = [
        pl.Series(name, [row[n] for row in rows], pl.Object) for n, name in enumerate(columns)
    ]
    return Result(pl.DataFrame(values), state.plan.notes)


def erase_forgotten(folder: StudyFolder) -> list[str]:
    """Take forgotten users out of the study's databases, and say what could not be."""
    notes, choice, server = [], neo4j_choice(folder), LocalServer(folder.neo4j)
    later = "They are removed from it before any command uses it again."
    try:
        if not server.is_empty():
            notes += _erase_local(folder, server)
    except EngineError as error:
        notes.append(f"They remain in the local Neo4j. {later} {error}")
    if choice and choice.server == "own":
        try:
            _load(Pipeline(folder), choice)
            notes.append(f"The logs and backups of {choice.address} are beyond our reach.")
        except EngineError as error:
            notes.append(f"They remain in your Neo4j. {later} {error}")
    return notes


def _erase_local(folder: StudyFolder, server: LocalServer) -> list[str]:
    """Neo4j leaves deleted text in its files, so build them anew unless that would lose work."""
    pipeline, was_running = Pipeline(folder), server.running()
    try:
        server.start(style=_STYLE)
        with open_engine(folder, _LOCAL) as engine:
            pipeline.update_graph(engine, allow_empty=True)
            stamp = read_stamp(engine.connection, pipeline.settings.id)
            if stamp and has_additions(engine.connection, stamp):
                return [
                    "The local Neo4j holds your own additions, so its files were not built anew, "
                    "and their unused space and logs can still hold the deleted text. To erase "
                    "that, save your additions, run `vaxgraph neo4j down` and delete "
                    f"{server.home}."
                ]
        server.erase()
        if was_running:
            _start(server, pipeline, None, None)
            with open_engine(folder, _LOCAL) as engine:
                pipeline.update_graph(engine, allow_empty=True)
        return []
    finally:
        if not was_running:
            server.stop()
