"""Erase deleted data from a home directory by copying the store, because Neo4j only marks deleted records as unused.

A command requests a purge, and the supervisor runs it. The copy replaces the store only when it is complete.
"""

import shutil
import time
from collections.abc import Callable
from contextlib import closing

from crossclaim.domain.errors import BadInputError, UnavailableError
from crossclaim.runtime import locks
from crossclaim.runtime.disk import get_free_megabytes
from crossclaim.runtime.home import HomePaths, read_json, write_json
from crossclaim.runtime.processes import child_processes
from crossclaim.runtime.processes.child_processes import ChildProcess, build_module_command
from crossclaim.runtime.processes.listen_address import find_free_port
from crossclaim.runtime.processes.neo4j_server import LocalNeo4jServer
from crossclaim.runtime.processes.supervisor_client import SupervisorClient
from crossclaim.runtime.settings import Settings

TARGET_URI_VARIABLE = "CROSSCLAIM_PURGE_TARGET_URI"
_POLL_INTERVAL_SECONDS = 0.2
_STOP_TIMEOUT_SECONDS = 60


def request_purge(settings: Settings) -> None:
    """Request a purge from the supervisor, and wait until it has finished and the API is ready again."""
    if settings.url or settings.neo4j_uri:
        variable = "CROSSCLAIM_URL" if settings.url else "CROSSCLAIM_NEO4J_URI"
        raise BadInputError(
            f"purge rewrites the files of the local Neo4j, and {variable} names another server. "
            "docs/operations.md says how to erase deleted reports there."
        )
    with closing(SupervisorClient(settings)) as supervisor_client:
        home_paths = supervisor_client.home_paths
        with locks.acquire_lock(home_paths.purge_lock.with_suffix(".turn")):
            supervisor_client.wait_for_endpoint()
            home_paths.purge_result_file.unlink(missing_ok=True)
            with locks.acquire_lock(home_paths.purge_lock):
                while not (result := read_json(home_paths.purge_result_file)):
                    if not locks.is_lock_held(home_paths.supervisor_lock):
                        raise UnavailableError("The purge was interrupted. No data was lost; run it again.")
                    time.sleep(_POLL_INTERVAL_SECONDS)
        supervisor_client.wait_for_endpoint()
    if result["error"]:
        raise UnavailableError(f"The purge failed, and the store is unchanged. {result['error']}")


def is_purge_requested(home_paths: HomePaths) -> bool:
    return locks.is_lock_held(home_paths.purge_lock) and not home_paths.purge_result_file.exists()


def write_purge_result(home_paths: HomePaths, error: str | None) -> None:
    write_json(home_paths.purge_result_file, {"error": error})


def copy_store(
    home_paths: HomePaths, settings: Settings, record_children: Callable[[list[ChildProcess]], None]
) -> None:
    """Copy the store that `settings` points to into a new store in `home_paths.purge_paths`.

    `record_children` is called with the two processes that are started: the target Neo4j and the copy process.
    """
    data_paths = (home_paths.neo4j_directory / "data").rglob("*")
    size_mb = sum(path.stat().st_size for path in data_paths if path.is_file()) >> 20
    free_mb = get_free_megabytes(home_paths)
    required_mb = 2 * size_mb + settings.disk_reserve_mb
    if free_mb < required_mb:
        raise UnavailableError(f"The copy needs {required_mb:,} MB of free disk space, and {free_mb:,} MB are free.")
    target_paths = home_paths.purge_paths.create_directories()
    password = (home_paths.neo4j_directory / "password").read_text().strip()
    server = LocalNeo4jServer.configure_server(target_paths, settings, find_free_port(), password)
    neo4j_process = ChildProcess(server.command, {}, target_paths.log_directory / "neo4j.log")
    environment = settings.to_environment() | {TARGET_URI_VARIABLE: server.uri}
    copy_process = ChildProcess(
        build_module_command("crossclaim.workers.store_copy"), environment, target_paths.log_directory / "copy.log"
    )
    try:
        record_children([neo4j_process, copy_process])
        while (exit_status := copy_process.poll_exit_status()) is None:
            if not is_purge_requested(home_paths):
                raise UnavailableError("The copy was interrupted.")
            if neo4j_process.poll_exit_status() is not None:
                raise UnavailableError(f"The target Neo4j stopped: {neo4j_process.read_last_log_line()}")
            time.sleep(_POLL_INTERVAL_SECONDS)
        if exit_status:
            raise UnavailableError(copy_process.read_last_log_line())
    finally:
        child_processes.stop_children([copy_process, neo4j_process], _STOP_TIMEOUT_SECONDS)


def replace_store(home_paths: HomePaths) -> None:
    """Replace the store with its complete copy, and erase the old store and the logs. Neo4j must be stopped."""
    (home_paths.neo4j_directory / "data").rename(home_paths.purge_paths.root / "erased")
    clean_up_purge(home_paths)
    shutil.rmtree(home_paths.neo4j_directory / "logs", ignore_errors=True)
    for path in home_paths.log_directory.iterdir():
        path.write_bytes(b"")  # Truncate, because the supervisor keeps its log file open.


def clean_up_purge(home_paths: HomePaths) -> None:
    """Commit or roll back a purge, and delete its directory.

    The copy is moved in if the store is missing, which happens only after the copy is complete.
    """
    if home_paths.purge_paths.root.exists():
        if not (home_paths.neo4j_directory / "data").exists():
            (home_paths.purge_paths.neo4j_directory / "data").rename(home_paths.neo4j_directory / "data")
        shutil.rmtree(home_paths.purge_paths.root)
