"""Run the CLI in subprocesses, and inspect the processes that it starts."""

import contextlib
import os
import re
import subprocess
import sys
import time

import httpx
import neo4j
import psutil

from crossclaim.runtime import locks
from crossclaim.runtime.home import HomePaths, read_json

CLI_COMMAND = [sys.executable, "-m", "crossclaim"]


def build_environment(home_directory, **settings):
    """Return `os.environ` with a CROSSCLAIM_* variable for `home_directory` and for each of `settings`."""
    return os.environ | {
        f"CROSSCLAIM_{name.upper()}": str(value) for name, value in {"home": home_directory, **settings}.items()
    }


def run_cli(home_directory, *arguments, **settings):
    command = [*CLI_COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, env=build_environment(home_directory, **settings), capture_output=True, text=True, timeout=400
    )


def wait_until(condition, timeout_seconds=180, poll_interval_seconds=0.1):
    """Poll `condition` and return its first truthy result. Fail after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(poll_interval_seconds)
    return result


def wait_for_shutdown(home_directory):
    wait_until(lambda: not locks.is_lock_held(HomePaths(home_directory).supervisor_lock))


def get_child_processes(home_directory):
    """Return the running child processes of `home_directory` by role: "neo4j", "workers" and "api".

    If there are several workers, only the last is returned.
    """
    processes = {}
    for pid, _ in read_json(HomePaths(home_directory).children_file) or ():
        with contextlib.suppress(psutil.Error, IndexError):
            process = psutil.Process(pid)
            processes["neo4j" if process.name() == "java" else process.cmdline()[-1].split(".")[-1]] = process
    return processes


def has_exited(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Server:
    """A `crossclaim serve` subprocess, on a free port by default."""

    def __init__(self, home_directory, port=0, **settings):
        self.home_paths = HomePaths(home_directory)
        command = [*CLI_COMMAND, "serve", "--port", str(port)]
        self.process = subprocess.Popen(
            command, env=build_environment(home_directory, **settings), stderr=subprocess.PIPE, text=True
        )
        stderr_lines = []
        while not stderr_lines or "Serving" not in stderr_lines[-1]:
            stderr_lines.append(self.process.stderr.readline())
            assert stderr_lines[-1], "".join(stderr_lines)
        self.url = re.search(r"http://\S+(?=/graphql)", stderr_lines[-1])[0]
        self.page_url = None if "api_key" in settings else self.process.stderr.readline().split()[-1]
        self.headers = {"authorization": f"Bearer {self.page_url.partition('#key=')[2]}"} if self.page_url else {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop_process()
        wait_for_shutdown(self.home_paths.root)

    def stop_process(self):
        if self.process.poll() is not None:
            return
        self.process.terminate()
        self.process.communicate(timeout=30)

    @property
    def services(self):
        """The connection settings of the server's backing services, such as `neo4j_uri` and `neo4j_password`."""
        return read_json(self.home_paths.endpoint_file)["services"]

    def post_query(self, query, headers=None, **variables):
        body = {"query": query, "variables": variables}
        return httpx.post(
            f"{self.url}/graphql", json=body, headers=self.headers | (headers or {}), timeout=200, trust_env=False
        )

    def run_cypher(self, query, **parameters):
        services = self.services
        auth = ("neo4j", services["neo4j_password"])
        with neo4j.GraphDatabase.driver(services["neo4j_uri"], auth=auth, notifications_min_severity="OFF") as driver:
            return [record.values() for record in driver.execute_query(query, parameters).records]
