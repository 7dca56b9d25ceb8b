"""Integration tests of feed polling, URL ingestion and file uploads."""

import base64

import pytest

from tests.support.http_site import ARTICLE_PARAGRAPHS, StubHttpServer, build_html_page, build_rss_feed
from tests.support.processes import wait_until

JOB_SELECTION = "{ id items { state cause } }"


@pytest.fixture
def watched_feeds(store):
    """The store's feed API. Teardown unwatches every feed."""
    yield store.feeds
    for subscription in list(store.feeds):
        store.feeds.unwatch(subscription.url)


def test_feed_is_polled_while_others_hang_redirect_or_rate_limit(store, site, watched_feeds):
    def serve_feed_with_etag(handler):
        etag = f'"{len(site.routes["feed"])}"'
        return (304, {}, "") if handler.headers["if-none-match"] == etag else (200, {"etag": etag}, site.routes["feed"])

    first_item = ("Bridge falls", f"{site.url}/bridge", "It fell.")
    site.routes |= {
        "/hangs": lambda _: site.shutdown_event.wait() and None,
        "/loops": (302, {"location": "/loops"}, ""),
        "/busy": (429, {"retry-after": "3600"}, ""),
        "/feed": serve_feed_with_etag,
        "feed": build_rss_feed(first_item),
        "/bridge": build_html_page(),
        "/ferry": build_html_page(
            "A ferry sails", ["A ferry has begun to carry cars across the fjord, twice in every hour." * 4]
        ),
    }
    for path in ("/hangs", "/loops", "/busy", "/feed"):
        watched_feeds.watch(site.url + path, minutes=0.05)
    document = wait_until(lambda: store.document(first_item[1]))
    assert (ARTICLE_PARAGRAPHS[1] in document.text, document.source, document.published) == (
        True,
        "Harbour Post",
        "2021-05-03T18:30:00+02:00",
    )
    error_by_path = {subscription.url.rpartition("/")[2]: subscription.error for subscription in watched_feeds}
    assert error_by_path == {
        "hangs": None,
        "loops": "redirects more than 8 times",
        "busy": "answered 429",
        "feed": None,
    }
    wait_until(lambda: any(headers["if-none-match"] for _, headers in site.requests))

    store.delete([first_item[1]])
    site.routes["feed"] = build_rss_feed(
        ("A ferry sails", f"{site.url}/ferry", "It sails."), (*first_item[:2], "It fell, and more.")
    )
    wait_until(lambda: store.document(f"{site.url}/ferry") and not store.status().queued)
    assert store.document(first_item[1]) is None
    assert [path for path, _ in site.requests].count("/busy") == 1


def test_fetched_page_is_not_replaced_by_feed_summary(store, site):
    site.routes |= {
        "/bridge": build_html_page(),
        "/feed": build_rss_feed(("Bridge falls", f"{site.url}/bridge", "It fell.")),
    }
    assert store.ingest(f"{site.url}/bridge").added == 1
    del site.routes["/bridge"]
    result = store.ingest(f"{site.url}/feed")
    assert (result.unchanged, result.failed, len(result.notes)) == (0, 1, 1)
    assert "only a summary" in result.failures[0].cause
    assert ARTICLE_PARAGRAPHS[0] in store.document(f"{site.url}/bridge").text


def test_api_fetches_only_from_allowed_networks(store, site):
    site.routes["/bridge"] = build_html_page()
    with StubHttpServer("127.0.0.2") as private_site:
        query = f"mutation($urls: [String!]!) {{ ingestUrls(urls: $urls) {JOB_SELECTION} }}"
        job = store.query(query, urls=[f"{site.url}/bridge", private_site.url])["ingestUrls"]
        assert ("a private address" in job["items"][1]["cause"], private_site.requests) == (True, [])
    assert wait_until(lambda: store.document(f"{site.url}/bridge")).title == "Bridge falls in Halden"


def test_uploaded_files_create_job_with_failure_causes(store):
    files = [
        {"name": "a.csv", "content": base64.b64encode(b"id,text\nup,It rained.\nbad,").decode()},
        {"name": "b", "content": "%"},
    ]
    job = store.query(f"mutation($files: [FileInput!]!) {{ ingestFiles(files: $files) {JOB_SELECTION} }}", files=files)[
        "ingestFiles"
    ]
    assert [(item["cause"] or "")[:24] for item in job["items"]] == [
        "",
        "a.csv:3: text is missing",
        "b: is not in base64",
    ]
    assert wait_until(lambda: store.document("up")).text == "It rained."
