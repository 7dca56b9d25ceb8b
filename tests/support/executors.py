"""Make jobs queue up in an executor."""

import threading


def block_executor(executor, release_event):
    """Occupy `executor` until `release_event` is set. Return once it is occupied."""
    started_event = threading.Event()
    executor.submit(lambda: started_event.set() or release_event.wait())
    started_event.wait()
