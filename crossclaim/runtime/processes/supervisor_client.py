"""Connect a command to the supervisor of its home directory, starting the supervisor if necessary."""

import logging
import os
import subprocess
import threading
import time
from dataclasses import dataclass, field
from typing import IO

import httpx

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime import locks
from crossclaim.runtime.disk import require_free_space
from crossclaim.runtime.home import HomePaths, read_json
from crossclaim.runtime.settings import Settings

log = logging.getLogger(__name__)

_START_TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class SupervisorEndpoint:
    """The private API address and the configuration of a running supervisor. The fields are keys of `endpoint.json`."""

    url: str
    key: str | None
    services: dict[str, str]
    """The settings with which another process connects to the same Neo4j and broker."""
    store: str | None
    """The supervisor's CROSSCLAIM_NEO4J_URI, or None if it runs a local Neo4j."""
    options: dict[str, str] = field(default_factory=dict)
    """The values of `MODEL_VARIABLES` in the child processes."""

    def find_conflicting_option(self, settings: Settings) -> str | None:
        """Return the name of a model variable that `settings` sets to a value other than that in `options`, or None."""
        return next((name for name, value in settings.model_options.items() if self.options.get(name) != value), None)

    def require_matching_options(self, settings: Settings) -> None:
        if name := self.find_conflicting_option(settings):
            raise UnavailableError(
                f"{settings.home} is running with {name}={self.options.get(name, '')}, and this command sets "
                f"{settings.model_options[name]}. Unset it, or stop `crossclaim serve` and start it with that value."
            )


class SupervisorClient:
    """A shared lock on `clients_lock`, which keeps the supervisor running until `close` is called."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.home_paths = HomePaths(settings.home).create_directories()
        try:
            self._clients_lock = locks.acquire_lock(self.home_paths.clients_lock, shared=True)
        except OSError as error:
            raise UnavailableError(f"Cannot write in CROSSCLAIM_HOME, {settings.home}: {error.strerror}.") from None
        self._has_seen_supervisor = False

    def close(self) -> None:
        self._clients_lock.close()

    def wait_for_endpoint(self) -> SupervisorEndpoint:
        """Wait until the API is ready, and return its endpoint.

        Call it again after a lost connection, to restart a supervisor that has exited. If a supervisor exited with a
        fatal error while this client was open, that error is raised instead.
        """
        deadline = time.monotonic() + _START_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            if not self._settings.neo4j_uri:
                require_free_space(self.home_paths)
            if locks.is_lock_held(self.home_paths.purge_lock):
                deadline = time.monotonic() + _START_TIMEOUT_SECONDS
            if supervisor_lock := locks.try_acquire_lock(self.home_paths.supervisor_lock):
                with supervisor_lock:
                    if self._has_seen_supervisor and (failure_message := read_json(self.home_paths.failure_file)):
                        raise UnavailableError(failure_message)
                    self._start_supervisor(supervisor_lock)
                if not self._has_seen_supervisor:
                    self._has_seen_supervisor, deadline = True, time.monotonic() + _START_TIMEOUT_SECONDS
            elif endpoint_fields := read_json(self.home_paths.endpoint_file):
                endpoint = SupervisorEndpoint(**endpoint_fields)
                if endpoint.store != self._settings.neo4j_uri:
                    raise UnavailableError(
                        f"{self.home_paths.root} is in use with another CROSSCLAIM_NEO4J_URI. "
                        "Use another CROSSCLAIM_HOME."
                    )
                if probe_readiness(endpoint.url) == httpx.codes.OK:
                    self._has_seen_supervisor = True
                    return endpoint
            time.sleep(0.1)
        raise UnavailableError(
            f"Crossclaim did not start within {_START_TIMEOUT_SECONDS} seconds. See {self.home_paths.log_directory}."
        )

    def _start_supervisor(self, supervisor_lock: IO[str]) -> None:
        """Spawn the supervisor, which inherits `supervisor_lock`.

        Downloads run first, in this process, so that the user sees their progress.
        """
        from crossclaim.runtime.downloads.installation import install_dependencies
        from crossclaim.runtime.processes.child_processes import build_module_command

        self.home_paths.endpoint_file.unlink(missing_ok=True)
        self.home_paths.failure_file.unlink(missing_ok=True)
        install_dependencies(self._settings)
        log.info("Starting the store in %s", self.home_paths.root)
        with (self.home_paths.log_directory / "supervisor.log").open("ab") as log_file:
            process = subprocess.Popen(
                build_module_command("crossclaim.runtime.processes.supervisor"),
                env=os.environ | self._settings.to_environment(),
                cwd=self.home_paths.root,
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
                pass_fds=[supervisor_lock.fileno()],
                start_new_session=True,
            )
        threading.Thread(target=process.wait, daemon=True).start()


def should_use_server(settings: Settings) -> bool:
    """Return whether supplied texts should be processed by the server rather than in this process.

    That is so if `url` or `neo4j_uri` is set, if a supervisor with the same model options already has the models
    loaded, or if the store has a glossary or a wordnet.
    """
    home_paths = HomePaths(settings.home)
    endpoint_fields = read_json(home_paths.endpoint_file)
    is_supervisor_usable = (
        endpoint_fields
        and locks.is_lock_held(home_paths.supervisor_lock)
        and not SupervisorEndpoint(**endpoint_fields).find_conflicting_option(settings)
    )
    return bool(settings.url or settings.neo4j_uri or is_supervisor_usable or home_paths.custom_entries_marker.exists())


def probe_readiness(url: str) -> int | None:
    """Return the HTTP status of `/readyz`, or None if there is no response."""
    try:
        # The URL is local plain HTTP, so skip the proxy settings and the loading of certificates.
        return httpx.get(f"{url}/readyz", timeout=3, trust_env=False, verify=False).status_code
    except httpx.TransportError:
        return None
