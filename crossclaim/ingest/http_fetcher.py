"""Fetch a URL with a timeout and a size limit, and reject private addresses that are not explicitly allowed."""

import asyncio
import socket
import zlib
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import httpx

from crossclaim.domain.errors import BadInputError

Network = IPv4Network | IPv6Network
HostResolver = Callable[[str], list[str]]

MAX_DOWNLOAD_BYTES = 32 << 20
ALL_NETWORKS = (ip_network("0.0.0.0/0"), ip_network("::/0"))
_MAX_REDIRECT_COUNT = 8
_IPV4_EMBEDDING_NETWORKS = (ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96"), ip_network("::/96"))
"""The IPv6 networks whose addresses embed an IPv4 address in their low 32 bits."""


class FetchError(BadInputError):
    """A failed fetch. The message omits the URL's path and query, which may contain a secret."""

    def __init__(self, message: str, retry_after_seconds: float = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds
        """The value of the response's Retry-After header, or 0."""


@dataclass(frozen=True)
class FetchResult:
    url: str
    """The final URL, after redirects."""
    headers: httpx.Headers
    content: bytes | None
    """The response body, or None if a conditional request returned 304 Not Modified."""
    fetched_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat())


def resolve_host(host: str) -> list[str]:
    return [str(address_info[4][0]) for address_info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def is_address_allowed(address: str, networks: Sequence[Network]) -> bool:
    """Return whether `address`, or the IPv4 address that it embeds, is in `networks` or is global unicast.

    >>> is_address_allowed("10.1.2.3", [])
    False
    >>> is_address_allowed("10.1.2.3", [ip_network("10.1.0.0/16")])
    True
    """
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and int(ip) > 1:
        has_ipv4_suffix = any(ip in network for network in _IPV4_EMBEDDING_NETWORKS)
        embedded_ipv4 = ip_address(int(ip) & 0xFFFFFFFF) if has_ipv4_suffix else ip.sixtofour
        ip = embedded_ipv4 or ip
    return any(ip in network for network in networks) or (ip.is_global and not ip.is_multicast)


def validate_url(url: str) -> httpx.URL:
    try:
        parsed_url = httpx.URL(url)
    except httpx.InvalidURL, UnicodeError:
        raise FetchError("is not a valid URL") from None
    if parsed_url.scheme not in ("http", "https") or not parsed_url.raw_host:
        raise FetchError("is not an http or https URL")
    if parsed_url.userinfo:
        raise FetchError("contains a user name or password, which would be stored and visible to all users")
    return parsed_url


@dataclass(frozen=True)
class HttpFetcher:
    """An HTTP client for public addresses and for the private addresses in `allowed_networks`.

    `timeout_seconds` limits the total duration of a fetch, including a response body that arrives slowly.
    """

    allowed_networks: Sequence[Network] = ()
    resolver: HostResolver = resolve_host
    timeout_seconds: float = 30

    def fetch_url(self, url: str, headers: Mapping[str, str] | None = None) -> FetchResult:
        """Return the response to a GET of `url`, or raise `FetchError`. The event loop runs on a separate thread."""
        with ThreadPoolExecutor(1) as executor:
            return executor.submit(lambda: asyncio.run(self._fetch_with_redirects(url, headers or {}))).result()

    async def _fetch_with_redirects(self, url: str, headers: Mapping[str, str]) -> FetchResult:
        try:
            async with asyncio.timeout(self.timeout_seconds):
                for _ in range(_MAX_REDIRECT_COUNT + 1):
                    if isinstance(result := await self._send_request(validate_url(url), headers), FetchResult):
                        return result
                    url = result
        except TimeoutError:
            raise FetchError(f"did not respond within {self.timeout_seconds:g} seconds") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
            raise FetchError(
                f"could not be fetched: {getattr(error, 'strerror', None) or type(error).__name__}"
            ) from None
        raise FetchError(f"redirects more than {_MAX_REDIRECT_COUNT} times")

    async def _send_request(self, url: httpx.URL, headers: Mapping[str, str]) -> FetchResult | str:
        """Return the response, or the target URL of a redirect.

        The connection uses an address that was validated, with no second DNS lookup, unless it goes through a proxy.
        """
        host = url.raw_host.decode()
        addresses = await asyncio.to_thread(self.resolver, host)
        if not all(is_address_allowed(address, self.allowed_networks) for address in addresses):
            raise FetchError(f"points to {host}, a private address; to allow it, set CROSSCLAIM_FETCH_NETWORKS")
        is_public = all(is_address_allowed(address, ()) for address in addresses)
        proxy = getproxies().get(url.scheme) if is_public and not proxy_bypass(host) else None
        request_url = url if proxy else url.copy_with(host=min(addresses, key=lambda address: ":" in address))
        required_headers = {
            "host": url.netloc.decode(),
            "accept-encoding": "gzip",
            "user-agent": f"Crossclaim/{version('crossclaim')}",
        }
        async with (
            httpx.AsyncClient(proxy=proxy, trust_env=False, timeout=None, verify=_get_ssl_context()) as client,
            client.stream(
                "GET", request_url, headers={**headers, **required_headers}, extensions={"sni_hostname": host}
            ) as response,
        ):
            if response.has_redirect_location:
                return str(url.join(response.headers["location"]))
            if response.status_code == 304 and headers:
                return FetchResult(str(url), response.headers, None)
            if response.status_code != 200:
                retry_after = response.headers.get("retry-after", "")
                retry_after_seconds = int(retry_after[:7]) if retry_after.isdecimal() else 0
                raise FetchError(f"answered {response.status_code}", retry_after_seconds)
            return FetchResult(str(url), response.headers, await _read_body(response))


async def _read_body(response: httpx.Response) -> bytes:
    """Return the body of `response`. It is decompressed here, because httpx does not limit a chunk's output size."""
    is_compressed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    content = bytearray()
    decompressor = zlib.decompressobj(zlib.MAX_WBITS | 32)
    async for chunk in response.aiter_raw():
        content += decompressor.decompress(chunk, MAX_DOWNLOAD_BYTES + 1 - len(content)) if is_compressed else chunk
        if len(content) > MAX_DOWNLOAD_BYTES or decompressor.unused_data:
            raise FetchError(f"is larger than the limit of {MAX_DOWNLOAD_BYTES >> 20} MiB")
    return bytes(content)


@cache
def _get_ssl_context() -> SSLContext:
    return httpx.create_ssl_context()
