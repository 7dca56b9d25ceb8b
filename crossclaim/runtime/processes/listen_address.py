"""Define the addresses on which the API listens, and open their sockets."""

import ipaddress
import socket
from dataclasses import dataclass, replace

from crossclaim.domain.errors import UnavailableError

LISTENERS_VARIABLE = "CROSSCLAIM_LISTENERS"
"""The environment variable that passes the sockets to the API, as JSON that maps file descriptors to addresses.

The first is the private address, which commands use.
"""


@dataclass(frozen=True)
class ListenAddress:
    """A host and port with the API keys that are valid on it. `read_keys` is a comma-separated list.

    >>> address = ListenAddress("0.0.0.0", 8000, key="secret")
    >>> address.url, address.local_url
    ('http://0.0.0.0:8000', 'http://127.0.0.1:8000')
    """

    host: str
    port: int
    key: str
    read_keys: str = ""

    def open_socket(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, self.port), family=family)
        except OSError as error:
            raise UnavailableError(f"Cannot listen on {self.url}: {error.strerror}. Try another --port.") from None

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"

    @property
    def local_url(self) -> str:
        """The URL for a client on this machine, which cannot connect to a wildcard address."""
        return replace(self, host={"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)).url


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
