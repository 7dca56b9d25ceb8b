"""Load the API key that `serve` requires, and look it up for commands on the same machine."""

import secrets
from urllib.parse import urlsplit

from crossclaim.runtime import locks
from crossclaim.runtime.home import HomePaths, read_json, write_private_file
from crossclaim.runtime.processes.listen_address import ListenAddress
from crossclaim.runtime.settings import Settings


def load_api_key(settings: Settings) -> str:
    """Return CROSSCLAIM_API_KEY, or else the key in the home directory, which is generated on first use."""
    if settings.api_key:
        return settings.api_key.get_secret_value()
    home_paths = HomePaths(settings.home).create_directories()
    with locks.acquire_lock(home_paths.run_directory / "key.lock"):
        if not (key := home_paths.api_key_file.exists() and home_paths.api_key_file.read_text().strip()):
            write_private_file(home_paths.api_key_file, key := secrets.token_hex(24))
    return key


def find_remote_credentials(settings: Settings) -> tuple[str, str | None]:
    """Return the base URL and the API key for CROSSCLAIM_URL.

    The home directory's key is returned only if the URL points to the `serve` of that home directory.
    """
    url, home_paths = (settings.url or "").rstrip("/").removesuffix("/graphql"), HomePaths(settings.home)
    if settings.api_key:
        return url, settings.api_key.get_secret_value()
    if (serve_request := read_json(home_paths.serve_request_file)) and locks.is_lock_held(home_paths.serve_lock):
        address = ListenAddress(**serve_request)
        if urlsplit(url).netloc in (urlsplit(address.local_url).netloc, f"localhost:{address.port}"):
            return address.local_url, address.key
    return url, None
