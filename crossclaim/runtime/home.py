"""Define the layout of a home directory, and read and write its private files."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime.atomic_write import write_atomically


@dataclass(frozen=True)
class HomePaths:
    """The paths in a home directory.

    `neo4j/` holds the user's data. `run/` and `logs/` can be deleted while no process is running.
    """

    root: Path

    def create_directories(self) -> HomePaths:
        """Create the missing directories with mode 0700, and return `self`."""
        try:
            for directory in (self.root, self.neo4j_directory, self.run_directory, self.log_directory):
                directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UnavailableError(f"Cannot use {self.root} as CROSSCLAIM_HOME: {error.strerror}.") from None
        return self

    @property
    def neo4j_directory(self) -> Path:
        return self.root / "neo4j"

    @property
    def run_directory(self) -> Path:
        return self.root / "run"

    @property
    def log_directory(self) -> Path:
        return self.root / "logs"

    @property
    def api_key_file(self) -> Path:
        """The generated key that `serve` requires unless CROSSCLAIM_API_KEY is set."""
        return self.root / "api-key"

    @property
    def purge_paths(self) -> HomePaths:
        """The home directory of a purge's copy. It is on the store's file system, so a rename can move the copy."""
        return HomePaths(self.neo4j_directory / "purge")

    @property
    def purge_lock(self) -> Path:
        """Held by the `purge` command until `purge_result_file` exists."""
        return self.run_directory / "purge.lock"

    @property
    def purge_result_file(self) -> Path:
        return self.run_directory / "purge.json"

    @property
    def custom_entries_marker(self) -> Path:
        """Exists while the store has a glossary or a wordnet, so that commands can check without starting Neo4j."""
        return self.neo4j_directory / "has-additions"

    @property
    def supervisor_lock(self) -> Path:
        """Held by the supervisor for its lifetime."""
        return self.run_directory / "supervisor.lock"

    @property
    def clients_lock(self) -> Path:
        """Held in shared mode by every command that needs the supervisor."""
        return self.run_directory / "clients.lock"

    @property
    def serve_lock(self) -> Path:
        """Held by `serve` while the API must listen on the address in `serve_request_file`."""
        return self.run_directory / "serve.lock"

    @property
    def serve_request_file(self) -> Path:
        return self.run_directory / "serve.json"

    @property
    def endpoint_file(self) -> Path:
        """The `SupervisorEndpoint` of the running supervisor, as JSON."""
        return self.run_directory / "endpoint.json"

    @property
    def children_file(self) -> Path:
        """The pid and creation time of each of the supervisor's child processes, as JSON."""
        return self.run_directory / "children.json"

    @property
    def failure_file(self) -> Path:
        """The error message with which the last supervisor exited, as JSON."""
        return self.run_directory / "failure.json"

    @property
    def heartbeat_file(self) -> Path:
        """Touched by a worker each time it reaches Neo4j. Health checks read its modification time."""
        return self.run_directory / "heartbeat"

    @property
    def broker_file(self) -> Path:
        return self.run_directory / "broker.sqlite"


def write_private_file(path: Path, text: str) -> None:
    """Atomically replace `path` with a file that has mode 0600 and contains `text`."""
    with write_atomically(path, 0o600) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def write_json(path: Path, value: object) -> None:
    write_private_file(path, json.dumps(value))


def read_json(path: Path) -> Any:
    """Return the JSON value in `path`, or None if the file does not exist."""
    try:
        return json.loads(path.read_text("utf-8"))
    except FileNotFoundError:
        return None
