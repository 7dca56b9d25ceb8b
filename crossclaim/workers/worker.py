"""Run one Celery worker and its periodic tasks."""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import wait
from functools import partial

from celery.worker import state
from threadpoolctl import threadpool_limits

from crossclaim.domain.errors import UnavailableError
from crossclaim.graphdb.jobs import renew_leases
from crossclaim.graphdb.store import GraphStore
from crossclaim.graphdb.store_state import record_heartbeat
from crossclaim.ingest.http_fetcher import HttpFetcher
from crossclaim.models.loader import Models
from crossclaim.runtime.background import BackgroundTask
from crossclaim.runtime.disk import get_low_disk_space_message
from crossclaim.runtime.home import HomePaths
from crossclaim.runtime.locks import is_lock_held
from crossclaim.runtime.periodic import start_periodic_task
from crossclaim.runtime.settings import Settings
from crossclaim.usecases.cache_invalidation import DeletionWatcher
from crossclaim.usecases.ingestion.poll_feeds import FeedPoller
from crossclaim.usecases.ingestion.queue_processor import QueueProcessor
from crossclaim.workers.broker import INGEST_TASK_NAME, create_celery_app, delete_delivered_messages, notify_worker

log = logging.getLogger(__name__)

_MAX_SHORT_COMMAND_SECONDS = 60


class _QueueConsumer:
    """Drains one partition of the queue, on one thread at a time. `holder_id` identifies its leases."""

    def __init__(self, drain: Callable[[str, Callable[[], bool]], None]) -> None:
        self._drain, self._is_stopped = drain, False
        self._task: BackgroundTask[None] | None = None
        self._task_lock = threading.Lock()
        self.holder_id, self.drain_lock = uuid.uuid4().hex, threading.Lock()

    def drain_queue(self) -> None:
        try:
            with self.drain_lock:
                self._drain(self.holder_id, lambda: self._is_stopped or state.should_stop is not None)
        except UnavailableError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("Processing the queue failed")

    def start_in_background(self) -> None:
        with self._task_lock:
            if not self._is_stopped and (not self._task or self._task.future.done()):
                self._task = BackgroundTask(self.drain_queue)

    def stop_and_wait(self) -> None:
        """Cancel the background thread, and wait until it has released its leases."""
        with self._task_lock:
            self._is_stopped = True
        if self._task:
            self._task.request_cancellation()
            wait([self._task.future])


def run_worker(settings: Settings) -> None:
    """Process the queue until SIGTERM.

    The solo pool never forks, as CUDA requires, and adds no delay between tasks.
    """
    threadpool_limits(1, "blas")  # The numpy matrices here are small, and the cores are already in use.
    store = GraphStore.open_database(settings)
    app = create_celery_app(settings)
    home_paths = HomePaths(settings.home).create_directories()
    short_command_deadline = time.monotonic() + _MAX_SHORT_COMMAND_SECONDS
    processor = QueueProcessor(
        store,
        Models(settings),
        lambda: time.monotonic() > short_command_deadline or is_lock_held(home_paths.serve_lock),
    )
    main_consumer = _QueueConsumer(processor.process_queue)
    long_consumer = _QueueConsumer(processor.ingest_long_texts)
    consumers = (main_consumer, long_consumer)

    @app.task(name=INGEST_TASK_NAME)
    def process_queue() -> None:
        start_long_text_consumer()
        main_consumer.drain_queue()

    def start_long_text_consumer() -> None:
        if not long_consumer.drain_lock.locked() and processor.has_long_texts():
            long_consumer.start_in_background()

    def send_heartbeat() -> None:
        store.execute_unlocked_write(record_heartbeat, main_consumer.holder_id)
        for consumer in consumers:
            if consumer.drain_lock.locked():
                store.execute_unlocked_write(renew_leases, consumer.holder_id)
        home_paths.heartbeat_file.touch()

    def poll_queue() -> None:
        """Pick up items whose message or worker was lost. If the broker is down, drain the queue without it."""
        start_long_text_consumer()
        if not main_consumer.drain_lock.locked() and processor.has_pending_work() and not notify_worker(app):
            main_consumer.start_in_background()
        delete_delivered_messages(app)

    def poll_feeds() -> None:
        if not get_low_disk_space_message(settings):
            feed_poller.start_due_polls()

    feed_poller = FeedPoller(store, HttpFetcher(settings.allowed_networks), partial(notify_worker, app))
    for periodic_task in (send_heartbeat, poll_queue, poll_feeds, DeletionWatcher(store).poll_deletions):
        start_periodic_task(periodic_task)
    log.info("The worker is ready")
    options = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    hostname = f"crossclaim@{main_consumer.holder_id}"
    try:
        app.Worker(pool="solo", hostname=hostname, quiet=True, loglevel="WARNING", **options).start()
    finally:
        for consumer in consumers:
            consumer.stop_and_wait()
