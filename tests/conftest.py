import gc
import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from vaxgraph import Study
from vaxgraph.demo import generate
from vaxgraph.graph.local import java

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")

# Java's optimising compiler would double the cost of servers that live for seconds.
java._OPTIONS += ("-XX:TieredStopAtLevel=1",)

# Long groups of few tests, in the order in which to start them. The rest go by their size.
_FIRST = ["neo4j", "test_corpora.py", "test_faults.py", "test_order.py", "test_cluster.py"]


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


def pytest_configure(config):
    # xdist would start the groups by size alone, and end with one process idle.
    config.option.loadscopereorder = False


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """A file's tests share their studies, and all that start Neo4j share its ports and server."""

    def group(item):
        on_neo4j = not {"engines", "graph"}.isdisjoint(item.path.parts[-3:])
        return "neo4j" if on_neo4j else item.path.name

    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
    yield
    sizes, places = Counter(map(group, items)), {name: n for n, name in enumerate(_FIRST)}
    items.sort(key=lambda item: (places.get(group(item), len(places)), -sizes[group(item)]))
    # Each full collection would walk all that torch, pandas and the rest have imported.
    gc.freeze()
