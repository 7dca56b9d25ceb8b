"""Run periodic tasks for the lifetime of the process."""

import logging
import threading
import time
from collections.abc import Callable

from crossclaim.domain.errors import UnavailableError

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 3


def start_periodic_task(task: Callable[[], None]) -> None:
    """Call `task` repeatedly, sleeping `INTERVAL_SECONDS` between calls and logging exceptions.

    Each task has its own daemon thread, so a blocked task delays no other.
    """

    def repeat_task() -> None:
        while True:
            try:
                task()
            except UnavailableError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("A periodic task failed")
            time.sleep(INTERVAL_SECONDS)

    threading.Thread(target=repeat_task, daemon=True).start()
