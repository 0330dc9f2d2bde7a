import pytest

from tests.kit import study_of
from tests.topic_study.planted import copy_of, planted_tweets, subjects


@pytest.fixture(scope="session")
def rows():
    return planted_tweets(700)


@pytest.fixture(scope="session")
def unfitted(rows, tmp_path_factory):
    """Shared between tests, which must not change it."""
    study = study_of(tmp_path_factory.mktemp("unfitted"), rows)
    study.annotate()
    return study


@pytest.fixture(scope="session")
def fitted(unfitted, tmp_path_factory):
    """With the model `wide`, fitted on all tweets. Tests must not change it."""
    study = copy_of(unfitted, tmp_path_factory.mktemp("fitted"))
    study.topics_fit(topics=5, all_tweets=True, name="wide")
    return study


@pytest.fixture(scope="session")
def topic_of(fitted):
    found = subjects(fitted.topics_list())
    assert len(found) == 5
    return found


@pytest.fixture
def study(fitted, tmp_path):
    return copy_of(fitted, tmp_path)
