"""Measure durations and memory use, and print the results."""

import contextlib
import json
import statistics
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import psutil

from tests.support.processes import get_child_processes

Workload = Callable[[], object]


def print_metrics(**metrics: object) -> None:
    print(json.dumps(metrics), flush=True)


def run_timed(workload: Workload) -> tuple[float, object]:
    """Call `workload`, and return its duration in seconds and its result."""
    start = time.perf_counter()
    result = workload()
    return time.perf_counter() - start, result


def measure_seconds(workload: Workload) -> float:
    return run_timed(workload)[0]


def measure_median_ms(workloads: Iterable[Workload]) -> float:
    return round(1000 * statistics.median(map(measure_seconds, workloads)), 1)


def measure_interleaved_ms(pairs: Iterable[tuple[Workload, Workload]]) -> tuple[list[float], list[float]]:
    """Return the durations in milliseconds of the subjects and of the baselines in the (subject, baseline) `pairs`.

    The two are interleaved, so that a temporary slowdown of the machine affects both.
    """
    duration_pairs = ([1000 * measure_seconds(workload) for workload in pair] for pair in pairs)
    subject_ms, baseline_ms = zip(*duration_pairs, strict=True)
    return list(subject_ms), list(baseline_ms)


def compare_medians(pairs: Iterable[tuple[Workload, Workload]]) -> dict[str, float]:
    """Return the median durations of the subjects (`ms`) and baselines (`beside_ms`) in `pairs`, and their ratio."""
    subject_ms, baseline_ms = map(statistics.median, measure_interleaved_ms(pairs))
    return {"ms": round(subject_ms, 1), "beside_ms": round(baseline_ms, 1), "ratio": round(subject_ms / baseline_ms, 2)}


@contextlib.contextmanager
def sample_memory(home_directory: Path) -> Iterator[list[float]]:
    """Yield a list that receives the total PSS in GiB of the supervisor and its children, every 10 s and on exit."""
    child = next(iter(get_child_processes(home_directory).values()))
    processes = [child.parent(), *child.parent().children()]
    samples, stop_event = [], threading.Event()

    def record_sample() -> None:
        with contextlib.suppress(psutil.Error):
            samples.append(round(sum(process.memory_full_info().pss for process in processes) / 2**30, 2))

    def record_samples_until_stopped() -> None:
        while not stop_event.wait(10):
            record_sample()

    threading.Thread(target=record_samples_until_stopped, daemon=True).start()
    yield samples
    stop_event.set()
    record_sample()
