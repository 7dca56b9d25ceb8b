"""Process the queue in a worker: lease documents, parse them and store them."""

import contextlib
import logging
from collections.abc import Callable
from functools import cache
from itertools import takewhile

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.documents import Version
from crossclaim.domain.errors import BadInputError, CrossclaimError, StoreMemoryError, UnavailableError
from crossclaim.domain.jobs import ItemState, Lease
from crossclaim.graphdb.documents.queries import get_documents
from crossclaim.graphdb.documents.versions import save_version
from crossclaim.graphdb.events.statement_relations import has_pending_comparisons
from crossclaim.graphdb.jobs import finish_item, has_queued_items, is_lease_held, lease_items, release_leases
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.graphdb.store_state import get_pause_reason, is_reindexing
from crossclaim.models.backbones.language_detection import detect_language
from crossclaim.models.loader import Models
from crossclaim.runtime.disk import get_low_disk_space_message
from crossclaim.usecases.document_cache import DocumentCache
from crossclaim.usecases.ingestion.compare_documents import compare_next_document
from crossclaim.usecases.ingestion.identify_document import assign_document_id
from crossclaim.usecases.ingestion.link_documents import DocumentLinker
from crossclaim.usecases.ingestion.plan_write import plan_write
from crossclaim.usecases.ingestion.store_document import store_document
from crossclaim.usecases.reindex import reindex_next_document

log = logging.getLogger(__name__)

_BATCH_SIZE = 16


class QueueProcessor:
    def __init__(self, store: GraphStore, models: Models, is_long_lived: Callable[[], bool]) -> None:
        """`is_long_lived` returns whether the process serves more than one short command."""
        self._store, self._models, self._document_cache = store, models, DocumentCache()
        self._linker, self._is_long_lived = DocumentLinker(self._document_cache), is_long_lived

    @property
    def _requested_only(self) -> bool:
        """Whether to skip unrequested comparisons, which would slow a short command and delay the next one."""
        return not (self._models.settings.compare_in_background and self._is_long_lived())

    def has_pending_work(self) -> bool:
        def has_runnable_work(tx: Transaction) -> bool:
            is_queued = has_queued_items(tx) or has_pending_comparisons(tx, requested_only=self._requested_only)
            return is_reindexing(tx) or (is_queued and not get_pause_reason(tx))

        return not get_low_disk_space_message(self._models.settings) and self._store.execute_read(has_runnable_work)

    def has_long_texts(self) -> bool:
        def has_runnable_items(tx: Transaction) -> bool:
            return has_queued_items(tx, long_texts=True) and not get_pause_reason(tx)

        return not get_low_disk_space_message(self._models.settings) and self._store.execute_read(has_runnable_items)

    def ingest_long_texts(self, holder: str, should_stop: Callable[[], bool]) -> None:
        """Ingest the queued long texts.

        Run this on a second thread with its own `holder`, so that long texts do not delay short ones.
        """
        self._store.execute_write(release_leases, holder)
        while not should_stop() and self.has_long_texts():
            self._ingest_batch(holder, should_stop, long_texts=True)

    def process_queue(self, holder: str, should_stop: Callable[[], bool]) -> None:
        """Ingest, reindex and compare until no work is left or `should_stop` returns true.

        First release any leases that `holder` still has after an outage.
        """
        self._store.execute_write(release_leases, holder)
        while not should_stop() and self.has_pending_work():
            is_usable = not self._store.execute_read(get_pause_reason)
            has_ingested = is_usable and self._ingest_batch(holder, should_stop)
            is_busy = has_ingested or reindex_next_document(self._store, self._models, self._linker)
            # Unrequested comparisons run only when there is no other work.
            if is_usable and not should_stop():
                requested_only = self._requested_only or is_busy
                compare_next_document(self._store, self._models, self._document_cache, requested_only=requested_only)

    def _ingest_batch(self, holder: str, should_stop: Callable[[], bool], *, long_texts: bool = False) -> bool:
        """Lease and process one batch, and return whether it had any items."""
        if not self._store.execute_read(has_queued_items, long_texts=long_texts):
            return False
        analyzer = None
        with contextlib.suppress(CrossclaimError):
            # Load the models before leasing, so that a shutdown during loading counts as no item's attempt.
            analyzer = self._models.analyzer
        batch = self._store.execute_write(lease_items, holder, _BATCH_SIZE, long_texts=long_texts)
        with contextlib.ExitStack() as stack:
            stack.callback(self._store.execute_write, release_leases, holder)
            graph_getters = {}
            if analyzer:
                # Parse the next texts while Neo4j writes the current one.
                unparsed_leases = self._store.execute_read(_select_leases_to_analyze, batch)
                texts_and_trees = [(lease.document.text, lease.document.rst) for lease in unparsed_leases]
                getters = stack.enter_context(analyzer.prefetch_graphs(texts_and_trees))
                graph_getters = dict(zip((lease.item_id for lease in unparsed_leases), getters, strict=True))
            for lease in takewhile(lambda _: not should_stop(), batch):
                self._process_item(lease, graph_getters.get(lease.item_id))
        log.info("Finished a batch", extra={"fields": {"items": [lease.item_id for lease in batch]}})
        return bool(batch)

    def _process_item(self, lease: Lease, get_prefetched_graph: Callable[[], DocumentGraph] | None) -> None:
        """Parse the item outside the store lock, then store it atomically in one transaction."""
        get_graph = cache(lambda: self._analyze_item(lease, get_prefetched_graph))
        try:
            if get_prefetched_graph:
                get_graph()
            self._store.execute_write(self._commit_item, lease, get_graph)
        except (BadInputError, StoreMemoryError) as error:
            self._store.execute_write(_fail_item, lease, str(error))
        except UnavailableError:
            raise
        except Exception as error:
            log.exception("An item failed", extra={"fields": {"item": lease.item_id}})
            cause = f"the worker failed with {type(error).__name__}; its log has the details"
            self._store.execute_write(_fail_item, lease, cause)

    def _analyze_item(self, lease: Lease, get_prefetched_graph: Callable[[], DocumentGraph] | None) -> DocumentGraph:
        """Return the item's graph. If its batch failed to parse, retry it alone, so that only a faulty text fails."""
        with contextlib.suppress(Exception):
            if get_prefetched_graph:
                return get_prefetched_graph()
        try:
            return self._models.analyze_text(lease.document.text, lease.document.rst)
        except UnavailableError as error:
            raise BadInputError(f"the worker cannot parse: {error}") from error

    def _commit_item(self, tx: Transaction, lease: Lease, get_graph: Callable[[], DocumentGraph]) -> None:
        """Store or reject the item's document and finish the item, unless the lease is no longer held."""
        if not is_lease_held(tx, lease):
            return
        lease = assign_document_id(tx, lease)
        if not (plan := plan_write(tx, lease)):
            finish_item(tx, lease.item_id, ItemState.UNCHANGED, document_id=lease.document.effective_id)
            return
        if plan.rejection_reason:
            if plan.stored_document and plan.stored_document.text != lease.document.text:
                save_version(tx, lease.document.effective_id, Version.from_document(lease.document, lease.fetch_time))
            finish_item(tx, lease.item_id, ItemState.FAILED, plan.rejection_reason, lease.document.effective_id)
            return
        record, models = plan.record, self._models
        language = record.language or detect_language(record.text)
        document = ParsedDocument(lease.document.effective_id, plan.reusable_graph or get_graph(), language)
        analyzer_version = (
            plan.stored_metadata.analyzer_version
            if plan.reusable_graph and plan.stored_metadata
            else models.get_analysis_version(bool(record.rst))
        )
        store_document(tx, lease, plan, document, analyzer_version, self._linker, cache(models.is_contradiction))
        state = ItemState.UPDATED if plan.stored_metadata else ItemState.ADDED
        finish_item(tx, lease.item_id, state, document_id=document.id)


def _select_leases_to_analyze(tx: Transaction, batch: list[Lease]) -> list[Lease]:
    def needs_analysis(lease: Lease) -> bool:
        try:
            plan = plan_write(tx, assign_document_id(tx, lease))
        except BadInputError:
            return False
        return bool(plan and not (plan.reusable_graph or plan.rejection_reason))

    stored_documents = get_documents(tx, [lease.document.effective_id for lease in batch])
    return [lease for lease in batch if lease.document.effective_id not in stored_documents or needs_analysis(lease)]


def _fail_item(tx: Transaction, lease: Lease, cause: str) -> None:
    if is_lease_held(tx, lease):
        finish_item(tx, lease.item_id, ItemState.FAILED, cause)
