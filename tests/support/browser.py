"""Drive the web page in the system's Chromium, in headless mode."""

import shutil
from contextlib import contextmanager
from urllib.parse import quote

from playwright.sync_api import sync_playwright


@contextmanager
def launch_chromium():
    executable_path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert executable_path, "The page's tests need Chromium: `sudo apt install chromium`."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable_path)
        yield browser
        browser.close()


class Tab:
    """A browser tab that records console errors, uncaught exceptions and external requests in `errors`.

    A request to any host other than the server is also aborted.
    """

    def __init__(self, browser, start_url, **context_options):
        """Open a tab in a new browser context. `start_url` is a server's sign-in link or its base URL."""
        url = start_url.partition("/#")[0]
        self._context = browser.new_context(
            **{"viewport": {"width": 1280, "height": 860}, "locale": "en-GB"} | context_options
        )
        self.url, self.page, self.errors = url, self._context.new_page(), []
        self.page.set_default_timeout(60_000)
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self._context.route(
            lambda request_url: not request_url.startswith((url, "blob:", "data:", "file:")), self._block_request
        )
        if start_url != url:
            self.page.goto(start_url)
            self.wait_until_ready()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._context.close()

    def _block_request(self, route):
        self.errors.append(route.request.url)
        route.abort()

    def open_route(self, route_prefix, *segments):
        """Reload the page at the hash route `route_prefix/segments...`. Only `segments` are percent-encoded."""
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}/#/{'/'.join([route_prefix, *(quote(segment, safe='') for segment in segments)])}")
        self.wait_until_ready()

    def wait_until_ready(self):
        self.page.wait_for_selector("main[aria-busy=false]")

    def click_control(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).last.click()

    def download_file(self, button_name):
        """Click the button `button_name` and return the path of the downloaded file."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=button_name, exact=True).first.click()
        return download.value.path()
