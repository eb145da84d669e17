"""Headless Chromium. A test module imports both fixtures:

    from support.browser import browser, page  # noqa: F401

Playwright's plain API runs an event loop of its own, so keep async tests in other modules.
"""

import functools
import http.server
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from support.programs import require_program

PATIENCE_MS = 30_000


@pytest.fixture(scope="module")
def browser():
    path = require_program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A page with storage of its own. A script error or a breach of its CSP fails the test."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    tab = context.new_page()
    faults = []

    def note_policy_breach(message):
        if message.type == "error" and "Content Security Policy" in message.text:
            faults.append(message.text)

    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", note_policy_breach)
    yield tab
    context.close()
    assert faults == []


@contextmanager
def site(folder):
    """The address of a web site that serves this folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
