"""Read and write store-wide state: counts, worker heartbeats, and the model versions behind the stored vectors."""

from collections.abc import Sequence

from crossclaim.domain.errors import UnavailableError
from crossclaim.graphdb.store import RESTORING_MESSAGE, Transaction
from crossclaim.runtime.downloads.pretrained import ENCODER

_MATCH_STORE = "MATCH (store:Store {id: 'crossclaim'})"
_MATCH_OUTDATED_DOCUMENTS = "MATCH (document:Document) WHERE NOT document.analysed_by IN $current_versions"


def get_store_counts(tx: Transaction, current_versions: Sequence[str]) -> dict[str, int]:
    """Return the counts for `Status`. `current_versions` are this release's analyzer versions."""
    query = f"""RETURN COUNT {{ (:Document) }} AS documents, COUNT {{ (:Event) }} AS events,
        COUNT {{ (:Feed) }} AS feeds, COUNT {{ (item:Item) WHERE item.turn IS NOT NULL }} AS queued,
        COUNT {{ (:Item {{state: 'failed'}}) }} AS failed,
        COUNT {{ (document:Document) WHERE document.compare_turn IS NOT NULL }} AS uncompared,
        COUNT {{ {_MATCH_OUTDATED_DOCUMENTS} }} AS outdated,
        COUNT {{ (worker:Worker) WHERE worker.seen > timestamp() - 15000 }} AS workers"""
    return tx.run(query, current_versions=list(current_versions)).data()[0]


def record_heartbeat(tx: Transaction, worker_id: str) -> None:
    """Update the worker's last-seen timestamp, and delete workers that have sent no heartbeat for an hour."""
    query = """MERGE (worker:Worker {id: $id}) SET worker.seen = timestamp()
               WITH worker MATCH (stale_worker:Worker) WHERE stale_worker.seen < timestamp() - 3600000
               DELETE stale_worker"""
    tx.run(query, id=worker_id).consume()


def get_pause_reason(tx: Transaction) -> str | None:
    """Return a message if `store.restoring` is set or `store.encoder` is not ENCODER.name, else None."""
    encoder_name, is_restoring = tx.run(f"{_MATCH_STORE} RETURN store.encoder, store.restoring").values()[0]
    if is_restoring:
        return RESTORING_MESSAGE
    if encoder_name != ENCODER.name:
        return (
            f"The store's vectors come from {encoder_name}, and this release uses {ENCODER.name}. "
            "Run `crossclaim reindex`."
        )
    return None


def require_usable_store(tx: Transaction) -> None:
    """Raise UnavailableError if the store is being restored or its vectors come from another encoder."""
    if pause_reason := get_pause_reason(tx):
        raise UnavailableError(pause_reason)


def increment_deletion_count(tx: Transaction) -> None:
    tx.run(f"{_MATCH_STORE} SET store.deletions = coalesce(store.deletions, 0) + 1").consume()


def get_deletion_count(tx: Transaction) -> int:
    """Return a counter that increases with each deletion. Every process clears its caches when it changes."""
    return tx.run(f"{_MATCH_STORE} RETURN coalesce(store.deletions, 0)").value()[0]


def start_reindex(tx: Transaction) -> None:
    tx.run(f"{_MATCH_STORE} SET store.reindexing = true").consume()


def is_reindexing(tx: Transaction) -> bool:
    return bool(tx.run(f"{_MATCH_STORE} RETURN store.reindexing AND store.restoring IS NULL").value()[0])


def list_outdated_document_ids(tx: Transaction, current_versions: Sequence[str], limit: int) -> list[str]:
    query = f"{_MATCH_OUTDATED_DOCUMENTS} RETURN document.id LIMIT $limit"
    return tx.run(query, current_versions=list(current_versions), limit=limit).value()


def select_current_document_ids(tx: Transaction, ids: Sequence[str], current_versions: Sequence[str]) -> set[str]:
    """Return the subset of `ids` whose analyzer version is in `current_versions`."""
    query = """MATCH (document:Document) WHERE document.id IN $ids AND document.analysed_by IN $current_versions
               RETURN document.id"""
    return set(tx.run(query, ids=list(ids), current_versions=list(current_versions)).value())


def finish_reindex(tx: Transaction, current_versions: Sequence[str]) -> None:
    """Record the current encoder and clear `store.reindexing`, unless outdated documents remain."""
    if not list_outdated_document_ids(tx, current_versions, 1):
        tx.run(f"{_MATCH_STORE} SET store.encoder = $name REMOVE store.reindexing", name=ENCODER.name).consume()
