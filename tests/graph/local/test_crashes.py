"""A study's server through kills, a move, a changed password and erasure.

Starts are slow, so each test takes one server through several of these.
"""

import json
import subprocess
import sys
import time

import neo4j
import polars as pl
import psutil
import pytest

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.local import LocalServer, NodeFile, java

CALLER = f"""
import pathlib, sys, polars as pl
from vaxgraph.graph.local import LocalServer, NodeFile, java
java._OPTIONS = {java._OPTIONS}
server = LocalServer(pathlib.Path(sys.argv[1]))
"""


def orphan_of(server, call, program):
    """Run a call in another process, kill that once Java is up, and return Java's process."""
    with subprocess.Popen([sys.executable, "-c", CALLER + call, server.home]) as caller:
        while caller.poll() is None:
            for child in psutil.Process(caller.pid).children():
                try:
                    if program in child.cmdline():
                        caller.kill()
                        return child
                except psutil.Error:
                    pass
            time.sleep(0.01)
    pytest.fail(f"the caller ended before it ran {program}")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def query(server, text):
    with neo4j.GraphDatabase.driver(server.running().address, auth=server.credentials()) as driver:
        return [record[0] for record in driver.execute_query(text).records]


def files_with(server, text):
    return [path for path in server.home.rglob("*") if path.is_file() and text in path.read_bytes()]


def test_killed_callers_then_a_killed_server_and_a_changed_password(server):
    call = "server.import_tables([NodeFile('User', 'id', pl.DataFrame({'id': ['old']}))], [])"
    importer = orphan_of(server, call, "org.neo4j.cli.AdminTool")
    assert server.is_empty()
    server.import_tables([NodeFile("User", "id", pl.DataFrame({"id": ["imported"]}))], [])
    assert has_ended(importer)

    first = orphan_of(server, "server.start()", "org.neo4j.server.CommunityEntryPoint")
    endpoint = server.start()
    record = json.loads((server.home / "server.json").read_text())
    assert record["pid"] == first.pid
    query(server, "CREATE (:User {id: 'written'})")
    old_login = server.credentials()
    query(server, f"ALTER CURRENT USER SET PASSWORD FROM '{old_login[1]}' TO 'set in Browser'")

    first.kill()
    while server.running():
        time.sleep(0.01)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        (server.home / "server.json").write_text(json.dumps(record | {"pid": stranger.pid}))
        assert server.running() is None
        assert server.stop() is False
        assert stranger.poll() is None
        stranger.communicate(b"\n")

    with pytest.raises(EngineError, match=r"was changed.*keep the graph, delete .*account\.json"):
        server.start()
    (server.home / "account.json").unlink()
    assert server.start() == endpoint
    assert server.credentials() != old_login
    assert sorted(query(server, "MATCH (u:User) RETURN u.id")) == ["imported", "written"]
    assert server.stop() is True
    assert "Stopped." in (server.home / "logs" / "neo4j.log").read_text()
    assert server.running() is None
    assert server.stop() is False


def test_a_study_moved_while_running_and_then_erased(server, tmp_path):
    text = "نشانه‌ای که باید پاک شود".encode()
    server.start()
    assert not server.is_empty()
    query(server, f"CREATE (:Tweet {{text: '{text.decode()}'}})")
    login = server.credentials()
    first = psutil.Process(json.loads((server.home / "server.json").read_text())["pid"])

    moved = LocalServer(server.home.parent.rename(tmp_path / "moved") / "neo4j")
    try:
        assert moved.running() is None
        moved.start()
        assert has_ended(first)
        assert not server.home.exists()
        assert query(moved, "MATCH (t:Tweet) RETURN t.text") == [text.decode()]
        assert files_with(moved, text)

        moved.erase()
        assert moved.running() is None
        assert moved.is_empty()
        assert not files_with(moved, text)
        assert not (moved.home / "logs").exists()
        assert moved.credentials() == login
    finally:
        moved.stop()
