import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.planted import SERIES_FILE, SPLIT, plant


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A study with a report of every figure. Tests that change it take a `copy`."""
    folder = tmp_path_factory.mktemp("planted")
    study = plant(folder)
    study.report(SPLIT, series=folder / SERIES_FILE)
    return study


@pytest.fixture
def copy(planted, tmp_path):
    return type(planted)(shutil.copytree(planted.path, tmp_path / "study"))


@pytest.fixture(scope="module")
def visit():
    """Open a page offline. A console message or a request for anything else fails the tests."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium).new_context(offline=True)
        context.set_default_timeout(120_000)
        problems, own = [], ("file:", "data:", "blob:")
        context.on("console", lambda message: problems.append(message.text))
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))

        def open_page(path, width=1200):
            page = context.new_page()
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(path.as_uri())
            page.wait_for_selector("body.ready")
            return page

        yield open_page
    assert problems == []
