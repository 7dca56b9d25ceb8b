"""The state that all requests share: the use cases, the models and their executors."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from crossclaim.api.server.scheduling import BoundedExecutor, StepScheduler
from crossclaim.domain.errors import CrossclaimError, UnavailableError
from crossclaim.domain.inputs import CheckRequest
from crossclaim.graphdb.store import GraphStore
from crossclaim.models.backbones.dynamic_batching import DynamicBatcher
from crossclaim.models.loader import Models
from crossclaim.runtime.home import HomePaths
from crossclaim.usecases import backups
from crossclaim.usecases.administration import StoreAdministration
from crossclaim.usecases.cache_invalidation import DeletionWatcher
from crossclaim.usecases.checking.check_claim import ClaimChecker
from crossclaim.usecases.definitions.catalog import DictionaryCatalog
from crossclaim.usecases.definitions.custom_entries import DictionaryEditor
from crossclaim.usecases.definitions.loader import DictionaryLoader
from crossclaim.usecases.documents import DocumentCatalog
from crossclaim.usecases.events.catalog import EventCatalog
from crossclaim.usecases.ingestion.job_queue import JobQueue

log = logging.getLogger(__name__)

_PROBE_TIMEOUT_SECONDS = 2


class Services:
    """The API's shared dependencies.

    Models run on one thread, so that a check never blocks the event loop and memory use stays bounded. Reading uploads
    and writing to the store have separate thread pools, because both can block for long and must not delay queries.
    """

    def __init__(
        self, store: GraphStore, models: Models, wake_worker: Callable[[], object], home_paths: HomePaths
    ) -> None:
        self.models, self._store, self._wake_worker = models, store, wake_worker
        self.checker = ClaimChecker(models, store)
        self.documents = DocumentCatalog(store)
        self.events = EventCatalog(store, wake_worker)
        self.jobs = JobQueue(store, wake_worker)
        self.administration = StoreAdministration(store, models, wake_worker)
        self.dictionary = DictionaryCatalog(store)
        self.additions = DictionaryEditor(store, models, home_paths.custom_entries_marker)
        self.dictionary_loader = DictionaryLoader(store, lambda: models.lexicon)
        self.deletion_watcher = DeletionWatcher(store)
        self._model_executor = BoundedExecutor(DynamicBatcher(self.checker.get_batch_size))
        self._search_executor = BoundedExecutor(ThreadPoolExecutor(1))
        self.run_on_model_thread = self._model_executor.run_function
        self.run_on_search_thread = self._search_executor.run_function
        self.run_on_upload_thread = BoundedExecutor(ThreadPoolExecutor(4)).run_function
        self.run_on_write_thread = BoundedExecutor(ThreadPoolExecutor(4)).run_function
        self.scheduler = StepScheduler(self._model_executor)
        self._warm_up_futures: list[Future] = []
        self._probe_executor = ThreadPoolExecutor(1)
        self._probe_future = self._probe_executor.submit(store.is_reachable)

    def start_warm_up(self) -> None:
        """Load the models in the background with a dummy check, so that the first real check is fast."""
        request = CheckRequest(claim="It rained.", texts=["It rained."])
        self._warm_up_futures = [
            self._model_executor.submit(self.checker.check_claim, request),
            self._search_executor.submit(lambda: self.models.query_embedder),
        ]
        threading.Thread(target=self.administration.warm_page_cache, daemon=True).start()

    async def require_store(self) -> None:
        """Raise unless Neo4j responds within `_PROBE_TIMEOUT_SECONDS`.

        Callers share an unfinished probe, so that blocked threads do not accumulate.
        """
        if self._probe_future.done():
            self._probe_future = self._probe_executor.submit(self._store.is_reachable)
        done_futures, _ = await asyncio.wait([asyncio.wrap_future(self._probe_future)], timeout=_PROBE_TIMEOUT_SECONDS)
        if not (done_futures and done_futures.pop().result()):
            raise UnavailableError("Neo4j is not responding.")

    def require_models(self) -> None:
        """Raise unless the warm-up has loaded the models. Restart the warm-up if it has failed."""
        if not all(future.done() for future in self._warm_up_futures):
            raise UnavailableError("The models are loading.")
        if error := next(filter(None, (future.exception() for future in self._warm_up_futures)), None):
            log.error("The models did not load", exc_info=error)
            self.start_warm_up()
            raise CrossclaimError("The models did not load. The server's log has the details.")

    def create_backup(self, path: Path) -> None:
        backups.create_backup(self._store, path)

    def restore_backup(self, path: Path) -> None:
        backups.restore_backup(self._store, path, partial(self.additions.add_glossary, replace=True))
        self.additions.sync_marker()
        self._wake_worker()
