"""Run long computations on dedicated threads, with cooperative cancellation."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar

_cancellation_event = ContextVar[threading.Event | None]("cancellation", default=None)


class TaskCancelled(BaseException):
    """Derives from `BaseException`, so that no `except Exception` handler treats it as an error in the task's input."""


def raise_if_cancelled() -> None:
    """Raise `TaskCancelled` if this thread runs a `BackgroundTask` that has been cancelled."""
    if (event := _cancellation_event.get()) and event.is_set():
        raise TaskCancelled


class BackgroundTask[Result]:
    """Runs `function` on a new thread, which exits when the task ends.

    A long-lived thread would keep its OpenMP thread team, which slows the other threads.
    """

    def __init__(self, function: Callable[[], Result]) -> None:
        self.future, self._cancellation_event = Future[Result](), threading.Event()
        threading.Thread(target=self._run_task, args=(function,)).start()

    def request_cancellation(self) -> None:
        """Stop the task at its next call of `raise_if_cancelled`."""
        self._cancellation_event.set()

    def _run_task(self, function: Callable[[], Result]) -> None:
        _cancellation_event.set(self._cancellation_event)
        try:
            self.future.set_result(function())
        except BaseException as error:
            self.future.set_exception(error)
