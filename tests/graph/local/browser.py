"""Drive Neo4j Browser in Chromium."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

_PATIENCE_MS = 90_000


@contextmanager
def open_page():
    """Yield a page, and a list that gains every address outside loopback that it tries.

    Such a request is recorded and dropped, so it never leaves the machine.
    """
    outside = []

    def is_outside(url):
        return urlsplit(url).hostname not in ("127.0.0.1", "localhost", None)

    def drop(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        context = chromium.new_context(viewport={"width": 1400, "height": 900})
        context.set_default_timeout(_PATIENCE_MS)
        context.route(is_outside, drop)
        context.route_web_socket(is_outside, lambda socket: outside.append(socket.url))
        yield context.new_page(), outside
        chromium.close()


def log_in(page, link, password, *, styled=True):
    """Open the link, which fills in the address and the user, and type the password.

    If the server was started with a style, wait until Browser has applied it.
    """
    page.goto(link)
    page.get_by_test_id("password").fill(password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected").first.wait_for()
    if styled:
        page.get_by_test_id("frameCommand").filter(has_text=":style").first.wait_for()


def run_query(page, query):
    """Run a query, and return the frame of its result."""
    page.locator("#monaco-main-editor").click()
    page.keyboard.insert_text(query)
    page.get_by_test_id("editor-Run").click()
    command = page.get_by_test_id("frameCommand").filter(has_text=query.strip().splitlines()[0])
    return page.get_by_test_id("frame").filter(has=command).first


def graph_nodes(frame):
    """Return the caption and fill colour of each node in a frame's graph view.

    Browser wraps a caption into lines, which are joined here, and cuts a long one short.
    """
    nodes = frame.locator("g.node")
    nodes.first.wait_for()
    pairs = nodes.evaluate_all(
        """nodes => nodes.map(node => [
            [...node.querySelectorAll('text')].map(line => line.textContent).join('').trim(),
            node.querySelector('circle.b-outline').getAttribute('fill'),
        ])"""
    )
    return [tuple(pair) for pair in pairs]


def graph_captions(frame):
    """Return the captions in a frame's graph view."""
    return [caption for caption, _ in graph_nodes(frame)]
