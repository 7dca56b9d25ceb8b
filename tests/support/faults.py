"""Fault injection: kill a store's processes at random times during an ingest."""

import random
import socket
import subprocess
import time

import psutil

from crossclaim import UnavailableError
from tests.support.processes import get_child_processes, wait_until

KILL_TARGETS = ("workers", "redis", "neo4j", "api")
_DOCUMENT_INTEGRITY_QUERY = """MATCH (d:Document) RETURN d.id, d.text, COUNT { (d)-[:REPORTS]->() } = 1
    AND COUNT { (d)-[:HAS_UNIT]->(:EDU) } = d.edu_count
    AND COUNT { (d)-[:HAS_UNIT]->()-[:RST]->() } = 2 * d.edu_count - 2"""


class RedisServer:
    """A `redis-server` process without persistence, so killing it loses every message."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._port = listener.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self._start_process()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def kill_and_restart(self):
        self.__exit__()
        time.sleep(1)
        self._start_process()

    def _start_process(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)


def ingest_with_kills(server, store, redis, records, kill_count, seed=0):
    """Ingest `records` while killing `kill_count` processes, and return each job's item counts by state.

    Each kill follows a random delay after the number of processed records has exceeded a random threshold.
    """
    rng = random.Random(seed)
    job_ids = store.ingest(records, wait=False).jobs
    targets = rng.sample((KILL_TARGETS * kill_count)[:kill_count], kill_count)
    for threshold, target in zip(
        sorted(rng.choices(range(len(records) * 9 // 10), k=kill_count)), targets, strict=True
    ):
        wait_until(
            lambda threshold=threshold: _get_queued_count(store, len(records)) < len(records) - threshold, 600, 0.2
        )
        time.sleep(rng.random() / 3)
        if target == "redis":
            redis.kill_and_restart()
        else:
            process = wait_until(lambda target=target: get_child_processes(server.home_paths.root).get(target))
            process.kill()
            psutil.wait_procs([process], 10)
    wait_until(lambda: not _get_queued_count(store, 1), 3000, 0.5)
    return [store.jobs.get(job_id).counts for job_id in job_ids]


def list_complete_documents(server):
    """Return the sorted (id, text) of each Document node with a complete RST tree and exactly one event.

    A document that is stored twice is listed twice.
    """
    return sorted(
        (document_id, text)
        for document_id, text, is_complete in server.run_cypher(_DOCUMENT_INTEGRITY_QUERY)
        if is_complete
    )


def _get_queued_count(store, default):
    """Return the number of queued items, or `default` if `store` is unavailable."""
    try:
        return store.status().queued
    except UnavailableError:
        return default
