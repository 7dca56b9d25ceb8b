"""Start, restart and stop the supervisor's child processes, and terminate orphaned ones."""

import contextlib
import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import psutil

from crossclaim.domain.errors import CrossclaimError, UnavailableError
from crossclaim.runtime.gc_tuning import tune_garbage_collector
from crossclaim.runtime.home import read_json, write_json
from crossclaim.runtime.logs import configure_json_logging

log = logging.getLogger(__name__)

_FATAL_EXIT_STATUS = 78
"""The exit status of a child process whose error a restart would not fix."""
_MIN_UPTIME_SECONDS = 30
"""A process that exits sooner, other than by a signal, counts as an early exit."""
_MAX_EARLY_EXIT_COUNT = 3
_MAX_LOG_BYTES = 10 << 20
_PR_SET_PDEATHSIG = 1


class ChildProcess:
    """A subprocess that starts on construction and appends its output to `log_path`."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        log_path: Path,
        inherited_descriptors: Sequence[int] = (),
    ) -> None:
        self._command = command
        self._environment = environment
        self._log_path = log_path
        self._inherited_descriptors = inherited_descriptors
        self._early_exit_count = 0
        self._start_process()

    def restart_if_exited(self) -> bool:
        """Restart the process if it has exited, and return whether it was restarted.

        Raise `UnavailableError` after `_FATAL_EXIT_STATUS`, or after `_MAX_EARLY_EXIT_COUNT` consecutive early exits.
        """
        exit_status = self._process.poll()
        if exit_status is None:
            return False
        is_early_exit = exit_status >= 0 and time.monotonic() - self._start_time < _MIN_UPTIME_SECONDS
        self._early_exit_count = self._early_exit_count + 1 if is_early_exit else 0
        last_line = self.read_last_log_line()
        if exit_status == _FATAL_EXIT_STATUS:
            raise UnavailableError(last_line)
        if self._early_exit_count >= _MAX_EARLY_EXIT_COUNT:
            raise UnavailableError(
                f"The {self._log_path.stem} process does not start: {last_line} (see {self._log_path})"
            )
        log.warning("The %s process exited with status %d; restarting it", self._log_path.stem, exit_status)
        self._start_process()
        return True

    def poll_exit_status(self) -> int | None:
        """Return the exit status, or None while the process runs."""
        return self._process.poll()

    def read_last_log_line(self) -> str:
        return self._log_path.read_text("utf-8", "replace").strip().rpartition("\n")[2]

    def kill_process(self) -> None:
        self._process.kill()

    def _start_process(self) -> None:
        if self._log_path.exists() and self._log_path.stat().st_size > _MAX_LOG_BYTES:
            self._log_path.replace(self._log_path.with_suffix(".old"))
        with self._log_path.open("ab") as log_file:
            self._process = subprocess.Popen(
                self._command,
                env=os.environ | dict(self._environment),
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
                pass_fds=self._inherited_descriptors,
                preexec_fn=_set_parent_death_signal,
            )
        self._start_time = time.monotonic()
        self.identity = (self._process.pid, psutil.Process(self._process.pid).create_time())


def stop_children(children: Sequence[ChildProcess], timeout: float) -> None:
    _terminate_processes([child.identity for child in children], timeout)


def record_children(children: Sequence[ChildProcess], path: Path) -> None:
    """Write the pid and creation time of each of `children` to `path`."""
    write_json(path, [child.identity for child in children])


def stop_recorded_children(path: Path) -> None:
    """Stop the processes recorded in `path`, which a crashed supervisor left running."""
    _terminate_processes(read_json(path) or [], timeout=10)


def build_module_command(module_name: str) -> list[str]:
    """Return the command that runs `module_name`. `-P` keeps the working directory off `sys.path`."""
    return [sys.executable, "-P", "-m", module_name]


def run_child_process(main: Callable[[], None]) -> NoReturn:
    """Run `main` as the entry point of a child process.

    A `CrossclaimError`, which a restart would not fix, is printed as one line for the supervisor to report, and the
    process exits with `_FATAL_EXIT_STATUS`.
    """
    configure_json_logging()
    tune_garbage_collector()
    try:
        main()
    except CrossclaimError as error:
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(_FATAL_EXIT_STATUS)
    sys.exit(0)


def wait_for_exit(identities: Sequence[tuple[int, float]], timeout: float) -> None:
    psutil.wait_procs(_find_processes(identities), timeout)


def _find_processes(identities: Sequence[tuple[int, float]]) -> list[psutil.Process]:
    """Return the processes that match `identities` in both pid and creation time, because a pid can be reused."""
    processes = []
    for pid, create_time in identities:
        with contextlib.suppress(psutil.Error):
            if (process := psutil.Process(pid)).create_time() == create_time:
                processes.append(process)
    return processes


def _terminate_processes(identities: Sequence[tuple[int, float]], timeout: float) -> None:
    """Send SIGTERM to the processes, then SIGKILL to those that still run after `timeout` seconds."""
    processes = _find_processes(identities)
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()
    for process in psutil.wait_procs(processes, timeout)[1]:
        with contextlib.suppress(psutil.Error):
            process.kill()
            process.wait(5)


def _set_parent_death_signal() -> None:
    """On Linux, have the kernel send SIGTERM to this process when the supervisor dies.

    On other platforms, the next supervisor stops the orphaned processes.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
