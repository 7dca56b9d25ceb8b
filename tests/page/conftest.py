import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab, launch_chromium

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as chromium_browser:
        yield chromium_browser


@pytest.fixture
def tab(browser, server, store):
    """Yield a signed-in tab, and assert at teardown that it had no console error or external request."""
    with Tab(browser, server.page_url) as browser_tab:
        yield browser_tab
    assert browser_tab.errors == []
