import pytest

from tests.kit import study_of
from tests.summaries.planted import planted_tweets, topics_by_subject
from tests.topic_study.planted import copy_of


@pytest.fixture(scope="session")
def rows():
    return planted_tweets()


@pytest.fixture(scope="session")
def summarised(rows, tmp_path_factory):
    """Shared between tests, which must not change it."""
    study = study_of(tmp_path_factory.mktemp("summarised"), rows)
    study.topics_fit("gsdmm", topics=3)
    study.topics_summarise()
    return study


@pytest.fixture(scope="session")
def topic_of(summarised):
    return topics_by_subject(summarised)


@pytest.fixture
def study(summarised, tmp_path):
    return copy_of(summarised, tmp_path)
