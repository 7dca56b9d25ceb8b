"""Tests of the HTTP fetcher. A stub resolver maps host names only to the tests' loopback servers."""

import gzip
from ipaddress import ip_network

import pytest

from crossclaim.ingest.http_fetcher import MAX_DOWNLOAD_BYTES, FetchError, HttpFetcher, is_address_allowed
from tests.support.http_site import StubHttpServer

ADDRESSES_BY_HOST = {"news.test": ["127.0.0.1"], "inner.test": ["127.0.0.2"], "both.test": ["127.0.0.1", "127.0.0.2"]}
FETCHER = HttpFetcher([ip_network("127.0.0.1")], lambda host: ADDRESSES_BY_HOST.get(host, [host]), timeout_seconds=5)


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "192.168.0.1",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "::",
        "fe80::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_private_addresses_are_rejected_by_default(address):
    assert not is_address_allowed(address, [])


def test_public_addresses_and_allowlisted_networks_are_allowed():
    assert all(
        is_address_allowed(address, [ip_network("10.0.0.0/8")])
        for address in ("10.1.2.3", "93.184.216.34", "2606:2800::1")
    )


def test_fetcher_connects_to_validated_address_with_original_host_header(site):
    site.routes["/"] = "Hello"
    assert FETCHER.fetch_url(f"http://news.test:{site.server_port}/").content == b"Hello"
    assert site.requests[0][1]["host"] == f"news.test:{site.server_port}"


@pytest.mark.parametrize("host", ["inner.test", "both.test", "127.0.0.2"])
def test_redirect_to_private_address_is_rejected(site, host):
    with StubHttpServer("127.0.0.2") as private_site:
        site.routes["/"] = (302, {"location": f"http://{host}:{private_site.server_port}/"}, "")
        with pytest.raises(FetchError, match="a private address"):
            FETCHER.fetch_url(f"http://news.test:{site.server_port}/")
        assert private_site.requests == []


@pytest.mark.parametrize(
    ("response", "expected_message"),
    [
        ((302, {"location": "/"}, ""), "redirects more than"),
        ((302, {"location": "ftp://news.test/"}, ""), "not an http"),
        ((429, {"retry-after": "120"}, ""), "answered 429"),
    ],
)
def test_bad_redirect_or_error_status_raises_fetch_error(site, response, expected_message):
    site.routes["/"] = response
    with pytest.raises(FetchError, match=expected_message):
        FETCHER.fetch_url(site.url)


def test_slow_response_times_out(site):
    def send_endless_header(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nx: ")
        while not site.shutdown_event.wait(0.05):
            handler.wfile.write(b"x")

    site.routes["/"] = send_endless_header
    with pytest.raises(FetchError, match=r"within 0\.3 seconds"):
        HttpFetcher(FETCHER.allowed_networks, timeout_seconds=0.3).fetch_url(site.url)


def test_decompressed_response_size_is_limited(site):
    for path, size in (("/at", MAX_DOWNLOAD_BYTES), ("/past", MAX_DOWNLOAD_BYTES + 1)):
        site.routes[path] = (200, {"content-encoding": "gzip"}, gzip.compress(bytes(size), 1))
    assert len(FETCHER.fetch_url(f"{site.url}/at").content) == MAX_DOWNLOAD_BYTES
    with pytest.raises(FetchError, match="limit of 32 MiB"):
        FETCHER.fetch_url(f"{site.url}/past")
