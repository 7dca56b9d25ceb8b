"""Run Neo4j, the workers and the API of one home directory, until the last client has disconnected."""

import json
import secrets
import signal
import socket
import sys
import time
from dataclasses import asdict

from crossclaim.domain.errors import CrossclaimError
from crossclaim.runtime import locks
from crossclaim.runtime.disk import is_disk_full
from crossclaim.runtime.home import HomePaths, read_json, write_json
from crossclaim.runtime.processes import child_processes, listen_address, purge
from crossclaim.runtime.processes.child_processes import ChildProcess, build_module_command
from crossclaim.runtime.processes.listen_address import ListenAddress, find_free_port
from crossclaim.runtime.processes.neo4j_server import LocalNeo4jServer
from crossclaim.runtime.processes.supervisor_client import SupervisorEndpoint
from crossclaim.runtime.settings import MODEL_VARIABLES, Settings, load_settings

_POLL_INTERVAL_SECONDS = 0.1
_STOP_TIMEOUT_SECONDS = 20


class Supervisor:
    """Starts, restarts and stops the child processes.

    It owns the API's listening sockets, so their addresses remain valid across a restart of the API.
    """

    def __init__(self, home_paths: HomePaths, settings: Settings) -> None:
        self._home_paths, self._settings = home_paths, settings
        self._neo4j_processes: list[ChildProcess] = []
        self._worker_processes: list[ChildProcess] = []
        self._api_processes: list[ChildProcess] = []
        self._private_address = ListenAddress("127.0.0.1", 0, secrets.token_hex(24))
        self._private_socket = self._private_address.open_socket()
        self._public_sockets: dict[ListenAddress, socket.socket] = {}

    def supervise_children(self) -> None:
        """Supervise the children until no client remains, then stop them. Write a fatal error to `failure_file`."""
        child_processes.stop_recorded_children(self._home_paths.children_file)
        try:
            self._start_services()
            while self._has_clients():
                if self._kill_neo4j_if_disk_full():
                    time.sleep(10 * _POLL_INTERVAL_SECONDS)
                    continue
                if purge.is_purge_requested(self._home_paths):
                    self._purge_store()
                restart_flags = [child.restart_if_exited() for child in self._children]
                if self._sync_public_sockets() or any(restart_flags):
                    child_processes.record_children(self._children, self._home_paths.children_file)
                time.sleep(_POLL_INTERVAL_SECONDS)
        except CrossclaimError as error:
            write_json(self._home_paths.failure_file, str(error))
        except Exception as error:
            message = f"The supervisor failed with {error!r}. See {self._home_paths.log_directory}."
            write_json(self._home_paths.failure_file, message)
            raise
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            self._kill_neo4j_if_disk_full()
            self._home_paths.endpoint_file.unlink(missing_ok=True)
            for listener in (self._private_socket, *self._public_sockets.values()):
                listener.close()
            child_processes.stop_children(self._api_processes + self._worker_processes, _STOP_TIMEOUT_SECONDS)
            child_processes.stop_children(self._neo4j_processes, _STOP_TIMEOUT_SECONDS)
            self._home_paths.children_file.unlink(missing_ok=True)

    @property
    def _children(self) -> list[ChildProcess]:
        return self._neo4j_processes + self._worker_processes + self._api_processes

    def _start_services(self) -> None:
        """Start all child processes, and write the endpoint file."""
        home_paths, settings = self._home_paths, self._settings
        service_settings = self._start_store()
        if not settings.broker_url:
            # The broker only wakes workers and jobs are stored in Neo4j, so each start can use an empty broker.
            for stale_file in home_paths.run_directory.glob(f"{home_paths.broker_file.name}*"):
                stale_file.unlink()
            service_settings["broker_url"] = f"sqla+sqlite:///{home_paths.broker_file}"
        self._child_settings = load_settings(**service_settings)
        self._environment = self._child_settings.to_environment()
        self._start_workers()
        if not self._sync_public_sockets():
            self._start_api()
        child_processes.record_children(self._children, home_paths.children_file)
        url = f"http://127.0.0.1:{self._private_socket.getsockname()[1]}"
        model_options = {name: self._environment[name] for name in MODEL_VARIABLES}
        key = self._private_address.key
        endpoint = SupervisorEndpoint(url, key, service_settings, settings.neo4j_uri, model_options)
        write_json(home_paths.endpoint_file, asdict(endpoint))

    def _start_store(self) -> dict[str, str]:
        """Start the local Neo4j and return its connection settings, or return {} if `neo4j_uri` is set."""
        if self._settings.neo4j_uri:
            return {}
        purge.clean_up_purge(self._home_paths)
        self._server = LocalNeo4jServer.configure_server(self._home_paths, self._settings, find_free_port())
        self._start_neo4j()
        return {
            "neo4j_uri": self._server.uri,
            "neo4j_user": "neo4j",
            "neo4j_password": self._server.password,
            "neo4j_database": "neo4j",
        }

    def _start_neo4j(self) -> None:
        self._neo4j_processes = [ChildProcess(self._server.command, {}, self._home_paths.log_directory / "neo4j.log")]

    def _start_workers(self) -> None:
        log_paths = (
            self._home_paths.log_directory / f"worker{index or ''}.log" for index in range(self._settings.workers)
        )
        self._worker_processes = [
            ChildProcess(build_module_command("crossclaim.workers"), self._environment, log_path)
            for log_path in log_paths
        ]

    def _purge_store(self) -> None:
        """Replace the store with a copy, and write the result for the `purge` command.

        The API is stopped throughout, so it accepts no write that the copy would lack. Requests queue on its sockets.
        """
        home_paths, error_message = self._home_paths, None

        def record_purge_processes(purge_processes: list[ChildProcess]) -> None:
            child_processes.record_children(self._neo4j_processes + purge_processes, home_paths.children_file)

        child_processes.stop_children(self._api_processes + self._worker_processes, _STOP_TIMEOUT_SECONDS)
        try:
            purge.copy_store(home_paths, self._child_settings, record_purge_processes)
        except (CrossclaimError, OSError) as error:
            error_message = str(error)
            purge.clean_up_purge(home_paths)
        else:
            child_processes.stop_children(self._neo4j_processes, _STOP_TIMEOUT_SECONDS)
            purge.replace_store(home_paths)
            self._start_neo4j()
        self._start_workers()
        self._start_api()
        child_processes.record_children(self._children, home_paths.children_file)
        purge.write_purge_result(home_paths, error_message)

    def _start_api(self) -> None:
        sockets = {self._private_address: self._private_socket} | self._public_sockets
        addresses_by_fd = {listener.fileno(): asdict(address) for address, listener in sockets.items()}
        environment = self._environment | {listen_address.LISTENERS_VARIABLE: json.dumps(addresses_by_fd)}
        command = build_module_command("crossclaim.api")
        log_path = self._home_paths.log_directory / "api.log"
        self._api_processes = [ChildProcess(command, environment, log_path, list(addresses_by_fd))]

    def _sync_public_sockets(self) -> bool:
        """Listen on the address that a running `serve` requests, or on none if it is not running.

        Return whether the address changed, in which case the API was restarted.
        """
        request = locks.is_lock_held(self._home_paths.serve_lock) and read_json(self._home_paths.serve_request_file)
        requested_addresses = [ListenAddress(**request)] if request else []
        if requested_addresses == list(self._public_sockets):
            return False
        for listener in self._public_sockets.values():
            listener.close()
        child_processes.stop_children(self._api_processes, _STOP_TIMEOUT_SECONDS)
        self._public_sockets = {address: address.open_socket() for address in requested_addresses}
        self._start_api()
        return True

    def _kill_neo4j_if_disk_full(self) -> bool:
        """Kill the local Neo4j immediately if its disk is full, and return whether it is. No process can start then.

        Neo4j recovers from a partial write, but if it stays alive and retries that write, its log becomes unreadable.
        """
        if is_out_of_space := bool(self._neo4j_processes) and is_disk_full(self._home_paths):
            self._neo4j_processes[0].kill_process()
        return is_out_of_space

    def _has_clients(self) -> bool:
        """Return whether any client holds `clients_lock`.

        If none does, delete the endpoint file under that lock, so that no new client connects during the shutdown.
        """
        exclusive_lock = locks.try_acquire_lock(self._home_paths.clients_lock)
        if exclusive_lock:
            with exclusive_lock:
                self._home_paths.endpoint_file.unlink(missing_ok=True)
        return not exclusive_lock


def main() -> None:
    """Run the supervisor. It inherits `supervisor_lock`, already acquired, from the client that starts it."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = load_settings()
    Supervisor(HomePaths(settings.home), settings).supervise_children()


if __name__ == "__main__":
    child_processes.run_child_process(main)
