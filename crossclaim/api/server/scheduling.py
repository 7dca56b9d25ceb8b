"""Share threads between requests, with bounded queues and round-robin scheduling of checks by sentence."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

from crossclaim.domain.errors import ShutdownError, UnavailableError
from crossclaim.usecases.checking.text_analysis import Steps

MAX_QUEUE_LENGTH = 64
_POLL_INTERVAL_SECONDS = 0.05


class BoundedExecutor:
    """An executor with a bounded queue, so that an overload raises a clear error and memory use stays constant."""

    def __init__(self, executor: Executor) -> None:
        self.submit, self._request_count = executor.submit, 0

    @contextmanager
    def reserve_slot(self) -> Iterator[None]:
        """Count a request for the duration of the block. Raise `UnavailableError` if the queue is full."""
        if self._request_count >= MAX_QUEUE_LENGTH:
            raise UnavailableError("The server is busy. Try again shortly.")
        self._request_count += 1
        try:
            yield
        finally:
            self._request_count -= 1

    async def run_function[Value](self, function: Callable[[], Value]) -> Value:
        with self.reserve_slot():
            return await asyncio.wrap_future(self.submit(function))


class StepScheduler:
    """Runs requests' steps in round-robin order, so that a short request waits for one step of each long one."""

    def __init__(self, executor: BoundedExecutor) -> None:
        self._executor = executor
        self.is_stopping = False

    async def run_steps[Value](self, steps: Steps[Value], is_disconnected: Callable[[], Awaitable[bool]]) -> Value:
        """Run the generator `steps` and return its result.

        Raise between two steps if the client has disconnected or the server is stopping.
        """
        with self._executor.reserve_slot():
            try:
                while not isinstance(outcome := await self._run_step(steps), StopIteration):
                    while True:
                        if self.is_stopping:
                            raise ShutdownError
                        if await is_disconnected():
                            raise UnavailableError("The client has disconnected.")
                        if not isinstance(outcome, Future) or outcome.done():
                            break
                        await asyncio.sleep(_POLL_INTERVAL_SECONDS)
                return outcome.value
            finally:
                if not steps.gi_running:  # type: ignore[attr-defined]
                    steps.close()

    async def _run_step(self, steps: Steps[Any]) -> object:
        return await asyncio.wrap_future(self._executor.submit(self._advance_generator, steps))

    def _advance_generator(self, steps: Steps[Any]) -> object:
        """Return `next(steps)`, or its `StopIteration`, which a future cannot hold as an exception."""
        if self.is_stopping:
            raise ShutdownError
        try:
            return next(steps)
        except StopIteration as stop:
            return stop
