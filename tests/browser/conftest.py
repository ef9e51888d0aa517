import os

import pytest
from playwright.sync_api import expect

from benchmarks.harness import NoBrowser, Server, chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    empty = str(tmp_path_factory.mktemp("cache"))
    with Server(env={"XDG_CACHE_HOME": empty, "MLPVIZ_DATA": empty}) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    try:
        with chromium() as launched:
            yield launched
    except NoBrowser as reason:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(reason))


@pytest.fixture
def visit(browser, server):
    """visit(path, **context options) opens a page in a new browser, or in a new tab `beside` another page.

    A console error or a request to another host fails the test.
    """
    contexts, faults = [], []

    def open_page(path="", beside=None, **options):
        if not beside:
            contexts.append(browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: is_fault(message) and faults.append(message.text))
        own = (server.url, "data:", "blob:", "file:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(path if path.startswith(("http:", "file:", "about:")) else server.url + path)
        return page

    open_page.root = server.url
    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def is_fault(message):
    # On a page other than the home page, Streamlit first looks for its health check under that page's path.
    return message.type == "error" and "_stcore/" not in message.location["url"]
