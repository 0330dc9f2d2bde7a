import pytest

from tests.engines.graphs import run_on
from vaxgraph import Study
from vaxgraph.graph.local import LocalServer


class OwnServer:
    """A real Neo4j that stands for the user's own, with a driver for acting as an analyst."""

    def __init__(self, home):
        self.local = LocalServer(home)
        self.address = self.local.start().address
        self.login = self.local.credentials()

    def run(self, cypher, **parameters):
        return run_on(self.address, self.login, cypher, **parameters)


@pytest.fixture(scope="session")
def _own_server(tmp_path_factory):
    server = OwnServer(tmp_path_factory.mktemp("own-server"))
    yield server
    server.local.stop()


@pytest.fixture
def server(_own_server, monkeypatch):
    """An empty database, with its login in the environment."""
    _own_server.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
    monkeypatch.setenv("NEO4J_PASSWORD", _own_server.login[1])
    return _own_server


@pytest.fixture(scope="session")
def local_demo(demo_file, tmp_path_factory):
    """The demo on its own local Neo4j, filled by the importer. Tests must not change it."""
    study = Study(tmp_path_factory.mktemp("local-demo") / "study")
    study.ingest(demo_file)
    study.neo4j_up()
    yield study
    study.neo4j_down()
