"""What can be checked without starting Neo4j: accounts, Java, ports, downloads and bad tables."""

import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

from vaxgraph.core.errors import EngineError
from vaxgraph.graph.local import LocalServer, NodeFile, RelationshipFile, distribution
from vaxgraph.graph.local.java import find_java
from vaxgraph.graph.local.ports import Ports, choose_ports


def test_looking_at_an_unused_server_touches_nothing(server, tmp_path):
    assert server.is_empty()
    assert server.running() is None
    assert server.stop() is False
    server.erase()
    assert list(tmp_path.iterdir()) == []


def test_slow_libraries_are_imported_late():
    code = "import sys, vaxgraph.graph.local; print({'jgo', 'psutil', 'neo4j'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_random_password_is_private_and_lasts(server, tmp_path, monkeypatch):
    user, password = server.credentials()
    assert (user, server.password_file.read_text()) == ("neo4j", password + "\n")
    assert stat.S_IMODE(server.password_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.home.stat().st_mode) == 0o700
    assert LocalServer(tmp_path / "other").credentials()[1] != password
    monkeypatch.setenv("NEO4J_PASSWORD", "meant for another server")
    assert LocalServer(server.home).credentials() == (user, password)


@pytest.mark.parametrize(("later", "cause"), [("", "is not set"), ("another one", "differs")])
def test_a_chosen_password_is_needed_again(server, monkeypatch, later, cause):
    monkeypatch.setenv("NEO4J_PASSWORD", "the first one")
    assert server.credentials() == ("neo4j", "the first one")
    monkeypatch.setenv("NEO4J_PASSWORD", later)
    with pytest.raises(EngineError, match=f"NEO4J_PASSWORD {cause}.*keep the graph") as caught:
        server.start()
    assert "the first one" not in str(caught.value)
    assert "another one" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "value"), [("NEO4J_PASSWORD", "neo4j"), ("NEO4J_USERNAME", "a` TO `b")]
)
def test_a_login_that_neo4j_should_not_have_is_refused(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(EngineError, match=name):
        server.credentials()


def fake_java(folder, script):
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "java").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bin" / "java").chmod(0o755)
    return str(folder)


def report_of(version):
    return f"echo 'java.specification.version = {version}\njava.home = none\n-XX:MaxHeapSize=9999'"


@pytest.mark.parametrize(
    ("script", "fault"),
    [(report_of("1.8"), "is Java 8"), (report_of(11), "is Java 11"), ("exit 1", "does not run")],
)
def test_an_unusable_java_is_named(server, tmp_path, monkeypatch, script, fault):
    monkeypatch.setenv("JAVA_HOME", fake_java(tmp_path / "jdk", script))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EngineError, match=f"jdk/bin/java {fault}. Install Java 17"):
        server.start()


def test_missing_java_is_said_before_any_download(server, tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("VAXGRAPH_CACHE", str(tmp_path / "cache"))
    with pytest.raises(EngineError, match=r"none was found\. Install Java"):
        server.start()
    assert not (tmp_path / "cache").exists()


def test_java_home_comes_first_unless_it_is_too_old(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", fake_java(tmp_path / "path", report_of(17)) + "/bin")
    monkeypatch.setenv("JAVA_HOME", fake_java(tmp_path / "new", report_of(21)))
    assert find_java().executable.is_relative_to(tmp_path / "new")
    monkeypatch.setenv("JAVA_HOME", fake_java(tmp_path / "old", report_of(11)))
    assert find_java().executable.is_relative_to(tmp_path / "path")


@pytest.fixture
def dying_java(tmp_path, monkeypatch):
    death = "printf 'Exception: outer\\n\\tat Main\\nCaused by: No space left\\n'; exit 1"
    script = f'case "$*" in *-version) {report_of(17)};; *) {death};; esac'
    monkeypatch.setenv("JAVA_HOME", fake_java(tmp_path / "jdk", script))


def test_a_server_that_dies_says_why(server, dying_java):
    with pytest.raises(EngineError, match=r"while starting: No space left\. Its logs are in"):
        server.start()
    assert server.running() is None
    assert server.is_empty()


def test_an_importer_that_dies_says_why_and_leaves_no_text(server, dying_java):
    with pytest.raises(EngineError, match=r"importer failed.*No space left"):
        server.import_tables([NodeFile("User", "id", pl.DataFrame({"id": ["1"]}))], [])
    assert server.is_empty()
    assert not list(server.home.rglob("*.csv"))


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.mark.parametrize("option", ["bolt_port", "http_port"])
def test_a_taken_port_that_was_asked_for_is_refused(server, taken_port, option):
    with pytest.raises(EngineError, match=f"Port {taken_port} .* is taken"):
        server.start(**{option: taken_port})


@pytest.mark.parametrize(("bolt", "http"), [(0, None), (None, 70_000), (20_000, 20_000)])
def test_impossible_ports_are_refused(server, bolt, http):
    with pytest.raises(EngineError, match="Choose"):
        server.start(bolt_port=bolt, http_port=http)


def test_the_last_ports_are_kept_while_they_are_free(taken_port):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        free = listener.getsockname()[1]
    chosen = choose_ports(None, None, last=Ports(taken_port, free))
    assert chosen.http == free
    assert chosen.bolt not in (taken_port, free)
    assert choose_ports(None, free, last=Ports(free, free)).bolt != free


def test_a_file_that_is_no_style_is_refused(server, tmp_path):
    (tmp_path / "notes.txt").write_text("no rules here")
    with pytest.raises(EngineError, match="holds no style rule"):
        server.start(style=tmp_path / "notes.txt")


@pytest.mark.parametrize(
    ("columns", "target", "message"),
    [
        ({"id": ["1", "1"]}, "1", "lack a key or share one"),
        ({"id": ["1", None]}, "1", "lack a key or share one"),
        ({"id": ["1"]}, "2", "target of some KNOWS relationships is not among the User"),
        ({"id": ["1"], "share (all)": [0.5]}, "1", "Drop its brackets"),
        ({"id": ["1"], "tags": [[""]]}, "1", "empty list in 'tags'"),
    ],
)
def test_tables_that_would_not_read_back_are_refused(server, columns, target, message):
    links = pl.DataFrame({"source": ["1"], "target": [target]})
    with pytest.raises(EngineError, match=message):
        server.import_tables(
            [NodeFile("User", "id", pl.DataFrame(columns))],
            [RelationshipFile("KNOWS", "User", "User", links)],
        )
    assert server.is_empty()


JARS = {"a-1.jar": b"first jar", "b-1-linux.jar": b"second jar"}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.asked.append(name)
        fault = self.server.fault if name == "b-1-linux.jar" else None
        if name not in JARS or fault == "missing":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(JARS[name])))
        self.end_headers()
        self.wfile.write({"cut": b"second", "altered": b"second jaw"}.get(fault, JARS[name]))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    first, second = (sha256(content).hexdigest() for content in JARS.values())
    (tmp_path / "jars.txt").write_text(f"{first} org.mock a 1\n{second} org.mock b 1 linux\n")
    monkeypatch.setattr(distribution, "PINS", tmp_path / "jars.txt")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        mirror.asked, mirror.fault = [], None
        threading.Thread(target=mirror.serve_forever, args=(0.01,)).start()
        address = f"http://me:mirror-secret@127.0.0.1:{mirror.server_port}"
        monkeypatch.setenv("VAXGRAPH_MAVEN_MIRROR", address)
        monkeypatch.setenv("VAXGRAPH_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield mirror
        mirror.shutdown()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("missing", "did not give b-1"), ("cut", "connection failed"), ("altered", "wrong checksum")],
)
def test_a_failed_download_says_so_and_is_resumed(server, mirror, fault, cause):
    mirror.fault = fault
    with pytest.raises(EngineError, match=f"Could not download.*{cause}.*try again") as caught:
        server.start()
    assert "mirror-secret" not in str(caught.value)
    mirror.fault = None
    assert {jar.name: jar.read_bytes() for jar in distribution.jar_folder().iterdir()} == JARS
    assert mirror.asked.count("a-1.jar") == 1


def test_fetches_at_once_and_later_download_each_jar_once(mirror):
    with ThreadPoolExecutor(3) as pool:
        (folder,) = set(pool.map(lambda _: distribution.jar_folder(), range(3)))
    assert sorted(jar.name for jar in folder.iterdir()) == sorted(JARS)
    assert sorted(name for name in mirror.asked if name in JARS) == sorted(JARS)
    mirror.asked.clear()
    assert distribution.jar_folder() == folder
    assert mirror.asked == []


def test_the_pinned_jars_are_of_the_named_versions():
    pins = distribution.PINS.read_text()
    assert f" org.neo4j neo4j {distribution.NEO4J_VERSION}\n" in pins
    assert f" org.neo4j.client neo4j-browser {distribution.BROWSER_VERSION}\n" in pins
