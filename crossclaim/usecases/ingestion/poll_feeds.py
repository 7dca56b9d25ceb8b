"""Poll watched feeds when they are due. Each poll has its own thread, so a slow feed delays no other."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace

from crossclaim.domain.errors import BadInputError, UnavailableError
from crossclaim.domain.inputs import DocumentInput, FeedSubscription
from crossclaim.graphdb.documents.versions import select_deleted_identifiers
from crossclaim.graphdb.feeds import (
    FeedState,
    has_due_feeds,
    lease_due_feeds,
    list_watched_feeds,
    save_feed_state,
    upsert_feed,
)
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.ingest.files import Entry, Note
from crossclaim.ingest.formats.feeds import fetch_entry_rows, parse_feed
from crossclaim.ingest.http_fetcher import FetchError, HttpFetcher, validate_url
from crossclaim.ingest.records import ReadOptions, parse_documents
from crossclaim.usecases.ingestion.enqueue import enqueue_documents

log = logging.getLogger(__name__)

MAX_FEED_COUNT = 1000
_MAX_CONCURRENT_POLL_COUNT = 64
_MAX_BACKOFF_SECONDS = 6 * 3600
_ENTRY_BATCH_SIZE = 50


def add_watched_feed(tx: Transaction, subscription: FeedSubscription) -> None:
    try:
        validate_url(subscription.url)
    except FetchError as error:
        raise BadInputError(f"The feed's address {error}.") from None
    if len({subscription.url, *(feed.url for feed in list_watched_feeds(tx))}) > MAX_FEED_COUNT:
        raise BadInputError(f"At most {MAX_FEED_COUNT:,} feeds can be watched.")
    upsert_feed(tx, subscription.url, subscription.minutes)


class FeedPoller:
    def __init__(self, store: GraphStore, fetcher: HttpFetcher, notify_worker: Callable[[], object]) -> None:
        self._store, self._fetcher, self._notify_worker = store, fetcher, notify_worker
        self._active_urls: set[str] = set()

    def start_due_polls(self) -> None:
        active_urls = list(self._active_urls.copy())
        if len(active_urls) < _MAX_CONCURRENT_POLL_COUNT and self._store.execute_read(has_due_feeds, active_urls):
            capacity = _MAX_CONCURRENT_POLL_COUNT - len(active_urls)
            due_feeds = self._store.execute_write(lease_due_feeds, active_urls, capacity)
            for url, interval_minutes, state in due_feeds:
                self._active_urls.add(url)
                threading.Thread(target=self._poll_feed, args=(url, 60 * interval_minutes, state), daemon=True).start()

    def _poll_feed(self, url: str, delay_seconds: float, state: FeedState) -> None:
        """Fetch the feed, enqueue its new entries, and schedule the next poll in `delay_seconds`.

        Each consecutive failure doubles the delay, which is also at least what the server requests. Both are capped.
        """
        records: list[DocumentInput | BadInputError] = []
        try:
            try:
                records, state, has_more = self._fetch_new_records(url, state)
                delay_seconds = 0 if has_more else delay_seconds
            except BadInputError as error:
                state = replace(state, failures=state.failures + 1, error=str(error))
                max_backoff_seconds = max(delay_seconds, _MAX_BACKOFF_SECONDS)
                backoff_seconds = min(delay_seconds * 2 ** min(state.failures, 10), max_backoff_seconds)
                retry_after_seconds = min(getattr(error, "retry_after_seconds", 0), 4 * _MAX_BACKOFF_SECONDS)
                delay_seconds = max(backoff_seconds, retry_after_seconds)
            if self._store.execute_write(_save_poll_result, url, state, delay_seconds, records):
                self._notify_worker()
        except UnavailableError as error:
            log.warning("%s", error)
        except Exception as error:
            log.error("Polling a feed at %s failed with %s", validate_url(url).host, type(error).__name__)
        finally:
            self._active_urls.discard(url)

    def _fetch_new_records(
        self, url: str, state: FeedState
    ) -> tuple[list[DocumentInput | BadInputError], FeedState, bool]:
        """Return a batch of new or changed records, the updated state, and whether more entries remain."""
        headers = {"if-none-match": state.etag, "if-modified-since": state.modified}
        response = self._fetcher.fetch_url(url, {name: value for name, value in headers.items() if value})
        if response.content is None:
            return [], replace(state, failures=0, error=None), False
        entries = parse_feed(response.content, response.url, response.headers.get("content-type"))
        seen_fingerprints = set(state.seen)
        new_entries = [entry for entry in entries if entry.fingerprint not in seen_fingerprints]
        batch, records, notes = new_entries[:_ENTRY_BATCH_SIZE], [], []
        for _, rows in fetch_entry_rows(batch, "the feed", self._fetcher):
            for result in parse_documents(rows.copy, ReadOptions()):
                if isinstance(result, Note):
                    notes.append(str(result))
                else:
                    records.append(result.record if isinstance(result, Entry) else BadInputError(str(result)))
        fingerprints = [
            entry.fingerprint for entry in entries if entry.fingerprint in seen_fingerprints or entry in batch
        ]
        has_more = len(new_entries) > len(batch)
        etag, last_modified = (None if has_more else response.headers.get(name) for name in ("etag", "last-modified"))
        return records, FeedState(fingerprints, 0, etag, last_modified, next(iter(notes), None)), has_more


def _save_poll_result(
    tx: Transaction, url: str, state: FeedState, delay_seconds: float, records: list[DocumentInput | BadInputError]
) -> bool:
    """Save `state` and enqueue `records` atomically, skipping deleted documents. Return whether any were enqueued."""
    if not save_feed_state(tx, url, state, delay_seconds):
        return False
    document_ids = [record.effective_id for record in records if isinstance(record, DocumentInput)]
    deleted_ids = select_deleted_identifiers(tx, document_ids)
    new_records = [
        record for record in records if not (isinstance(record, DocumentInput) and record.effective_id in deleted_ids)
    ]
    if new_records:
        enqueue_documents(tx, new_records, replace=False, is_bulk=True)
    return bool(new_records)
