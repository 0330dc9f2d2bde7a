import pytest

from vaxgraph.graph.local import LocalServer


@pytest.fixture(scope="module", autouse=True)
def no_login_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NEO4J_USERNAME", raising=False)
        patch.delenv("NEO4J_PASSWORD", raising=False)
        yield


@pytest.fixture
def server(tmp_path):
    """A server that has not been used yet."""
    server = LocalServer(tmp_path / "study" / "neo4j")
    yield server
    server.stop()
