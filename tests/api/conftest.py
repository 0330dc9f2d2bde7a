import pytest

from tests.api.support import full_study


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """Shared between tests, which must not change it."""
    return full_study(tmp_path_factory.mktemp("api"))
