"""Run a worker as a child process of the supervisor."""

from crossclaim.runtime.processes.child_processes import run_child_process
from crossclaim.runtime.settings import load_settings
from crossclaim.workers.worker import run_worker

if __name__ == "__main__":
    run_child_process(lambda: run_worker(load_settings()))
