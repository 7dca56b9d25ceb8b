"""Merge the model calls of queued jobs into batches. Each job makes ordinary blocking calls."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from itertools import islice
from typing import Any

from crossclaim.domain.errors import CrossclaimError

type _Job = tuple[Callable[[], Any], Future[Any]]
type _BatchFunction = Callable[[Sequence[Any]], list[Any]]

_current_group: ContextVar[_JobGroup | None] = ContextVar("job_group", default=None)


def call_batched[Input, Result](
    process_batch: Callable[[Sequence[Input]], list[Result]], inputs: Sequence[Input]
) -> list[Result]:
    """Return `process_batch(inputs)`. In a job of a `DynamicBatcher`, share the call with the concurrent jobs."""
    group = _current_group.get()
    return group.request_results(process_batch, inputs) if group else process_batch(inputs)


class DynamicBatcher(Executor):
    """Starts jobs in submission order, up to `get_batch_size()` at a time, and merges their `call_batched` calls.

    Only one job runs at any moment, until it returns or makes such a call, so jobs need not be thread-safe.
    """

    def __init__(self, get_batch_size: Callable[[], int]) -> None:
        self._get_batch_size = get_batch_size
        self._queue: deque[_Job] = deque()
        self._dispatcher = ThreadPoolExecutor(1)

    def submit[**Arguments, Value](
        self, function: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        self._queue.append((partial(function, *args, **kwargs), future := Future[Value]()))
        self._dispatcher.submit(self._run_queued_jobs)
        return future

    def _run_queued_jobs(self) -> None:
        job_count = min(len(self._queue), 1)
        if len(self._queue) > 1:
            with suppress(CrossclaimError):  # The device is unusable. A job that needs it raises the same error.
                job_count = min(len(self._queue), self._get_batch_size())
        if job_count == 1:
            _run_job(*self._queue.popleft())
        elif job_count:
            _JobGroup().run_jobs([self._queue.popleft() for _ in range(job_count)])


class _JobGroup:
    """Jobs that alternate under one lock. Their requests are processed once every unfinished job has made one."""

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._requests: dict[_BatchFunction, list[tuple[Sequence[Any], Future[list[Any]]]]] = {}
        self._active_job_count = 0

    def run_jobs(self, jobs: Sequence[_Job]) -> None:
        self._active_job_count = len(jobs)
        with ThreadPoolExecutor(len(jobs)) as executor:
            for job in jobs:
                executor.submit(self._run_with_lock, job)

    def request_results(self, process_batch: _BatchFunction, inputs: Sequence[Any]) -> list[Any]:
        self._requests.setdefault(process_batch, []).append((inputs, future := Future[list[Any]]()))
        self._flush_if_all_waiting()
        self._condition.wait_for(future.done)
        return future.result()

    def _run_with_lock(self, job: _Job) -> None:
        with self._condition, _current_group.set(self):
            _run_job(*job)
            self._active_job_count -= 1
            self._flush_if_all_waiting()

    def _flush_if_all_waiting(self) -> None:
        if sum(map(len, self._requests.values())) < self._active_job_count:
            return
        while self._requests:
            process_batch, requests = self._requests.popitem()
            try:
                results = iter(process_batch([item for inputs, _ in requests for item in inputs]))
            except Exception as error:
                for _, future in requests:
                    future.set_exception(error)
            else:
                for inputs, future in requests:
                    future.set_result(list(islice(results, len(inputs))))
        self._condition.notify_all()


def _run_job(function: Callable[[], Any], future: Future[Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)
