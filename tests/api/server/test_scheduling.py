"""Tests of request scheduling: concurrent long and short requests, client disconnection, and shutdown."""

import asyncio
import contextlib
import select
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from crossclaim.api.server.scheduling import BoundedExecutor, StepScheduler
from crossclaim.models.backbones.dynamic_batching import DynamicBatcher
from crossclaim.runtime.processes.listen_address import find_free_port
from tests.support.executors import block_executor
from tests.support.processes import Server, get_child_processes, wait_until

CHECK_QUERY = "query($claim: String!, $texts: [String!]) { check(claim: $claim, texts: $texts) { label } }"
DRAFT = " ".join(f"The ferry carried {count} passengers when it ran aground." for count in range(100, 200))
LONG_TEXT = " ".join(f"The council approved plan {count}, because the mayor had asked for it." for count in range(4000))


def measure_cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def wait_until_busy(process):
    """Block until `process` has used 2 more seconds of CPU time."""
    initial_cpu_seconds = measure_cpu_seconds(process)
    wait_until(lambda: measure_cpu_seconds(process) > initial_cpu_seconds + 2)


def is_idle(process):
    """Return whether `process` uses less than 0.2 seconds of CPU time in the next second."""
    initial_cpu_seconds = measure_cpu_seconds(process)
    time.sleep(1)
    return measure_cpu_seconds(process) < initial_cpu_seconds + 0.2


@pytest.mark.parametrize("batch_size", [1, 4])
def test_request_steps_are_scheduled_round_robin(batch_size):
    execution_order, submitted_event = [], threading.Event()

    def run_steps(name, step_count):
        for index in range(step_count):
            if index:
                yield
            execution_order.append(name)
        return name

    async def is_disconnected():
        return False

    async def run_requests():
        executor = BoundedExecutor(DynamicBatcher(lambda: batch_size))
        block_executor(executor, submitted_event)
        scheduler = StepScheduler(executor)
        step_counts = {"a": 50, "b": 1, "c": 2}
        results = asyncio.gather(
            *(scheduler.run_steps(run_steps(*job), is_disconnected) for job in step_counts.items())
        )
        await asyncio.sleep(0)
        submitted_event.set()
        return await results

    assert asyncio.run(run_requests()) == ["a", "b", "c"]
    assert (sorted(execution_order[:3]), len(execution_order)) == (["a", "b", "c"], 53)


@pytest.mark.parametrize(
    "variables", [{"claim": DRAFT}, {"claim": "A plan passed.", "texts": [LONG_TEXT]}], ids=["draft", "text"]
)
def test_long_check_does_not_block_short_check_and_stops_on_disconnect(server, variables):
    api_process, body = (
        get_child_processes(server.home_paths.root)["api"],
        {"query": CHECK_QUERY, "variables": variables},
    )
    request = httpx.Request("POST", f"{server.url}/graphql", json=body, headers=server.headers)
    header_lines = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection((request.url.host, request.url.port)) as connection:
        connection.sendall(f"POST /graphql HTTP/1.1\r\n{header_lines}\r\n".encode() + request.content)
        wait_until_busy(api_process)
        assert (
            server.post_query(CHECK_QUERY, claim="A ferry ran aground.").json()["data"]["check"]["label"]
            == "ENTAILMENT"
        )
        assert not select.select([connection], [], [], 0)[0], "the long check has finished first"
    initial_cpu_seconds = measure_cpu_seconds(api_process)
    wait_until(lambda: is_idle(api_process))
    assert measure_cpu_seconds(api_process) - initial_cpu_seconds < 12


def test_server_is_ready_after_loading_models_and_fails_running_check_on_sigterm(server, tmp_path):
    port, statuses = find_free_port(), []

    def poll_readiness():
        with contextlib.suppress(httpx.TransportError):
            response = httpx.get(f"http://127.0.0.1:{port}/readyz", timeout=60, trust_env=False)
            statuses.append((response.status_code, "loading" in response.text))
            return response.is_success

    services = {name: server.services[name] for name in ("neo4j_uri", "neo4j_password")}
    with ThreadPoolExecutor(1) as executor:
        readiness_future = executor.submit(wait_until, poll_readiness)
        with Server(tmp_path, port, workers=0, cors_origins="https://desk.example/", **services) as second_server:
            assert readiness_future.result()
            assert (503, True) in statuses
            for origin, expected_status in (("https://desk.example", 200), ("https://other.example", 400)):
                headers = {"origin": origin, "access-control-request-method": "POST"}
                headers["access-control-request-headers"] = "authorization"
                assert (
                    httpx.options(f"{second_server.url}/graphql", headers=headers, trust_env=False).status_code
                    == expected_status
                )
            response_future = executor.submit(second_server.post_query, CHECK_QUERY, claim=DRAFT)
            wait_until_busy(get_child_processes(tmp_path)["api"])
            second_server.stop_process()
            (error,) = response_future.result().json()["errors"]
    assert (error["extensions"]["code"], "shutting down" in error["message"]) == ("UNAVAILABLE", True)
