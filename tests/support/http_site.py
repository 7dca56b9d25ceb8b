"""A local HTTP server for tests, and builders of the HTML pages and RSS feeds that it serves."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ARTICLE_PARAGRAPHS = [
    "The harbour bridge in Halden fell into the fjord on Monday morning, shortly after a freight barge struck a pier.",
    "Nobody was on the bridge at the time, because it had been closed for repairs since the autumn storms.",
    "The road authority said that a ferry would carry cars across until a new bridge has been built.",
]


def build_html_page(title="Bridge falls in Halden", paragraphs=ARTICLE_PARAGRAPHS, head=""):
    return f"""<!doctype html><html><head>{head}<title>{title}</title></head><body>
    <nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
    <div id="cookie-banner"><p>We use cookies to improve your experience. By going on you accept them all.</p></div>
    <article><h1>{title}</h1>{"".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)}</article>
    <footer>Copyright Harbour Post. Subscribe now.</footer></body></html>"""


def build_rss_feed(*items):
    """Return an RSS document. Each of `items` is a (title, link, summary) tuple."""
    entries = "".join(
        f"<item><title>{title}</title><link>{link}</link><description>{summary}</description>"
        "<pubDate>Mon, 03 May 2021 18:30:00 +0200</pubDate></item>"
        for title, link, summary in items
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Harbour Post</title>{entries}</channel></rss>'


class StubHttpServer(ThreadingHTTPServer):
    """An HTTP server on a background thread that records each request's (path, headers) in `requests`.

    `routes` maps a path to an HTML string, a (status, headers, body) tuple, or a function of the request handler. The
    function returns either of those, or None if it writes the response itself.
    """

    daemon_threads = True

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _RequestHandler)
        self.routes, self.requests, self.shutdown_event = {}, [], threading.Event()
        self.url = f"http://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown_event.set()
        self.shutdown()
        self.server_close()


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        response = self.server.routes.get(self.path, (404, {}, ""))
        with contextlib.suppress(OSError):
            if response := response(self) if callable(response) else response:
                status, headers, body = (200, {}, response) if isinstance(response, str) else response
                self.send_response(status)
                for name, value in ({"content-type": "text/html"} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode() if isinstance(body, str) else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
