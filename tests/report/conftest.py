import shutil

import pytest
from playwright.sync_api import sync_playwright

from vaxgraph.report.page import render


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report offline. A console message or a request for anything else fails the test."""
    context = browser.new_context(offline=True)
    path, problems = tmp_path / "report.html", []
    context.on("console", lambda message: problems.append(message.text))
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda r: r.url == path.as_uri() or problems.append(r.url))

    def open_report(findings, width=1200):
        path.write_text(render(findings), encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(path.as_uri())
        page.wait_for_selector("body.ready")
        return page

    yield open_report
    context.close()
    assert problems == []
