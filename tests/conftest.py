import os
from pathlib import Path

import pytest
from hypothesis import settings

from vaxgraph import Study
from vaxgraph.demo import generate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def demo():
    return generate(6_000, seed=3)


@pytest.fixture(scope="session")
def demo_file(demo, tmp_path_factory):
    """The demo with its true stances, so that results can be checked against the truth."""
    path = tmp_path_factory.mktemp("demo") / "demo.csv"
    demo.write(path, labelled=True)
    return path


@pytest.fixture(scope="session")
def demo_study(demo_file):
    """Shared between tests, which must not change it."""
    study = Study(demo_file.with_name("study"))
    study.ingest(demo_file)
    return study


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    monkeypatch.delenv("VAXGRAPH_STUDY", raising=False)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share their studies, and all that start Neo4j share its ports and server."""
    for item in items:
        on_neo4j = not {"engines", "graph"}.isdisjoint(item.path.parts[-3:])
        item.add_marker(pytest.mark.xdist_group("neo4j" if on_neo4j else item.path.name))
