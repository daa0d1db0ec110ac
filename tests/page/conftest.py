"""The real service and a real Chromium. A test fails if the page throws, breaks its policy or leaves its origin."""

import shutil
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

import semantic
from tests.serving import serving
from tests.support import need

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    need(path and find_spec("playwright"), "Chromium on PATH, and playwright")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    # Playwright runs an event loop in this thread while it is open, so it must not outlive these tests.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def location(tmp_path):
    return str(tmp_path / "store.db")


@pytest.fixture
def hub(location):
    with semantic.Hub(location, matching={"model": None}) as hub:
        yield hub


@pytest.fixture
def token():
    return None


@pytest.fixture
def http(hub, location, token):
    with serving(location, token=token) as client:
        yield client


@pytest.fixture
def open_page(browser, http):
    """Each page is another person's browser."""
    origin, faults = str(http.base_url).rstrip("/"), []

    def note_error(message):
        # The browser also logs each refusal by the service.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def open_page():
        context = contexts.enter_context(browser.new_context(base_url=origin, viewport={"width": 1280, "height": 800}))
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", note_error)
        page.on("request", lambda request: origin in request.url or faults.append(request.url))
        return page

    with ExitStack() as contexts:
        yield open_page
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()
