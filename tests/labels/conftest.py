import shutil

import pytest

from tests.kit import study_of, write_csv
from tests.labels.support import TWEETS
from vaxgraph import Study


@pytest.fixture(scope="session")
def _loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    study = study_of(folder, TWEETS)
    users = [{"handle": f"u{n}", "side": "odd" if n % 2 else "even"} for n in range(10)]
    study.ingest(write_csv(folder / "users.csv", users))
    study.annotate()
    return study.path


@pytest.fixture
def study(_loaded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Study(shutil.copytree(_loaded, tmp_path / "study"))
