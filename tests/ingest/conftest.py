import pytest

from tests.ingest.support import read_path
from vaxgraph.ingest import limits, source


@pytest.fixture
def write(tmp_path):
    def write(content, name="posts.dat"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """Read content from a file whose name gives no hint of its format."""
    return lambda content, name="posts.dat", **options: read_path(write(content, name), **options)


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(source, "_BLOCK", 700)
    monkeypatch.setattr(limits, "CHUNK_BYTES", 700)
