"""Keep the supervisor of a home directory running, with the API on a public address."""

import logging
import time
from contextlib import closing
from dataclasses import asdict, replace
from http import HTTPStatus
from typing import NoReturn

from crossclaim.domain.errors import BadInputError, UnavailableError
from crossclaim.runtime import locks
from crossclaim.runtime.home import HomePaths, read_json, write_json
from crossclaim.runtime.keys import load_api_key
from crossclaim.runtime.processes import child_processes
from crossclaim.runtime.processes.listen_address import ListenAddress, is_loopback
from crossclaim.runtime.processes.supervisor_client import SupervisorClient, probe_readiness
from crossclaim.runtime.settings import Settings

log = logging.getLogger(__name__)

_DRAIN_TIMEOUT_SECONDS = 15


def serve_api(settings: Settings, host: str, port: int) -> NoReturn:
    """Serve the API on `host` and `port` until interrupted. Restart the supervisor if it exits."""
    if not (is_loopback(host) or settings.api_key or settings.read_only_keys):
        raise BadInputError(f"Set CROSSCLAIM_API_KEY to listen on {host}. Without a key set, only loopback is allowed.")
    api_identities: list[tuple[int, float]] = []
    try:
        with closing(SupervisorClient(settings)) as supervisor_client:
            home_paths = supervisor_client.home_paths
            with locks.acquire_lock(home_paths.serve_request_file.with_suffix(".turn")):
                read_keys = ",".join(settings.read_only_keys)
                address = _request_address(home_paths, ListenAddress(host, port, load_api_key(settings), read_keys))
                serve_lock = locks.acquire_lock(home_paths.serve_lock)
            with serve_lock:
                _wait_until_ready(supervisor_client, address, settings)
                while True:
                    api_identities = (read_json(home_paths.children_file) or [])[-1:]
                    time.sleep(1)
                    if not locks.is_lock_held(home_paths.supervisor_lock):
                        supervisor_client.wait_for_endpoint()
    finally:
        # A container stops when this process exits, so wait for the API to send its last responses.
        child_processes.wait_for_exit(api_identities, _DRAIN_TIMEOUT_SECONDS)


def _request_address(home_paths: HomePaths, address: ListenAddress) -> ListenAddress:
    """Ask the supervisor to listen on `address`, and return it with its actual port."""
    if locks.is_lock_held(home_paths.serve_lock):
        raise UnavailableError(f"Another `crossclaim serve` is already running in {home_paths.root}.")
    with address.open_socket() as probe_socket:
        address = replace(address, port=probe_socket.getsockname()[1])
    write_json(home_paths.serve_request_file, asdict(address))
    return address


def _wait_until_ready(supervisor_client: SupervisorClient, address: ListenAddress, settings: Settings) -> None:
    supervisor_client.wait_for_endpoint().require_matching_options(settings)
    while (status := probe_readiness(address.local_url)) in (None, HTTPStatus.SERVICE_UNAVAILABLE):
        time.sleep(0.2)
        supervisor_client.wait_for_endpoint()
    if status != HTTPStatus.OK:
        log.warning(
            "The models did not load, so checks will fail. See %s",
            supervisor_client.home_paths.log_directory / "api.log",
        )
    log.info("Serving the page at %s and GraphQL at %s/graphql", address.url, address.url)
    if not settings.api_key:
        # A browser does not send the URL fragment, so the key appears in no request log.
        log.info("Sign in at %s/#key=%s", address.local_url, address.key)
