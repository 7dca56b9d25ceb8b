"""Store jobs and their items. The queue is in Neo4j and not in the broker, so a broker failure loses no item."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.identity import get_url_key
from crossclaim.domain.inputs import LONG_TEXT_LENGTH, DocumentInput
from crossclaim.domain.jobs import Item, ItemState, Job, Lease
from crossclaim.graphdb.store import Transaction

LEASE_SECONDS = 20
MAX_BATCH_LENGTH = 2 * LONG_TEXT_LENGTH
MAX_ATTEMPT_COUNT = 4
"""One attempt in a batch, and three individual retries."""

# `turn` is the queue priority, lowest first. Only a queued item has it, so its index stays as small as the queue.
_CREATE_JOB = """
CREATE (job:Job {id: $id, replace: $replace, key: timestamp() + ' ' + $id})
WITH job, timestamp() * 1000 AS now
UNWIND $items AS row
CREATE (job)-[:HAS_ITEM]->(item:Item) SET item = row, item.id = $id + '/' + row.index, item.attempts = 0,
    item.accepted = now + row.index,
    item.turn = CASE WHEN row.payload IS NOT NULL THEN $priority * 100000000000000000 + now + row.index END
"""
_LIST_QUEUED_ITEMS = """
MATCH (item:Item) WHERE item.turn IS NOT NULL AND coalesce(item.expires, 0) < timestamp()
    AND (coalesce(item.length, 0) > $long_length) = $long_texts
RETURN item.id, item.attempts, coalesce(item.length, 0) ORDER BY item.turn LIMIT $limit
"""
_LEASE_ITEMS = """
MATCH (job:Job)-[:HAS_ITEM]->(item:Item) WHERE item.id IN $ids
SET item.holder = $holder, item.expires = timestamp() + $duration, item.attempts = item.attempts + 1
RETURN item.id, item.payload, job.replace, item.accepted ORDER BY item.turn
"""
# A failed or cancelled item keeps its payload, for a retry.
_FINISH_ITEM = """SET item.state = $state, item.cause = $cause,
    item.payload = CASE WHEN $keep_payload THEN item.payload END
             REMOVE item.turn, item.holder, item.expires"""
_MATCH_JOB_ITEMS = "MATCH (:Job {id: $id})-[:HAS_ITEM]->(item)"


def create_job(
    tx: Transaction, job_id: str, documents: Sequence[DocumentInput | BadInputError], *, replace: bool, priority: int
) -> None:
    """Create a job with a queued item for each document and a failed item for each error.

    Jobs with a lower `priority` are processed first.
    """
    items = [
        {"index": index, "state": ItemState.FAILED.value, "cause": str(document)}
        if isinstance(document, BadInputError)
        else {
            "index": index,
            "state": ItemState.QUEUED.value,
            "document": document.effective_id,
            "url_key": None if document.id else get_url_key(document.url),
            "length": len(document.text),
            "payload": document.model_dump_json(),
        }
        for index, document in enumerate(documents)
    ]
    tx.run(_CREATE_JOB, id=job_id, replace=replace, items=items, priority=priority).consume()


def get_jobs(tx: Transaction, ids: Sequence[str]) -> dict[str, Job]:
    query = """MATCH (job:Job) WHERE job.id IN $ids
               RETURN job.id, toString(datetime({epochMillis: toInteger(split(job.key, ' ')[0])})),
                   [(job)-[:HAS_ITEM]->(item) | [item.index, item.document, item.state, item.cause]]"""
    jobs = {}
    for job_id, creation_time, rows in tx.run(query, ids=list(ids)):
        items = [Item(index, document_id, ItemState(state), cause) for index, document_id, state, cause in sorted(rows)]
        jobs[job_id] = Job(job_id, creation_time, tuple(items))
    return jobs


def list_job_keys(tx: Transaction, before_key: str, limit: int) -> list[str]:
    """Return up to `limit` keys below `before_key`, newest first. A key is a job's timestamp, a space and its id."""
    query = "MATCH (job:Job) WHERE job.key < $key RETURN job.key ORDER BY job.key DESC LIMIT $limit"
    return tx.run(query, key=before_key or "~", limit=limit).value()


def has_queued_items(tx: Transaction, *, long_texts: bool = False) -> bool:
    """Return whether a short item, or with `long_texts` a long one, is queued and not leased."""
    return bool(_list_queued_items(tx, 1, long_texts))


def _list_queued_items(tx: Transaction, limit: int, long_texts: bool) -> list[list[Any]]:
    """Return [id, attempt count, text length] for up to `limit` queued items that are not leased."""
    return tx.run(_LIST_QUEUED_ITEMS, limit=limit, long_texts=long_texts, long_length=LONG_TEXT_LENGTH).values()


def lease_items(tx: Transaction, holder: str, limit: int, *, long_texts: bool = False) -> list[Lease]:
    """Lease the next short items, or with `long_texts` the next long ones, up to MAX_BATCH_LENGTH characters.

    An interrupted item is retried in a batch of one, so that it cannot make other items fail.
    """
    while (rows := _list_queued_items(tx, limit, long_texts)) and rows[0][1] >= MAX_ATTEMPT_COUNT:
        finish_item(tx, rows[0][0], ItemState.FAILED, "its worker stopped three times while working on it alone")
    unattempted_count = next((index for index, (_, attempt_count, _) in enumerate(rows) if attempt_count), len(rows))
    fitting_count = sum(batch_length <= MAX_BATCH_LENGTH for batch_length in accumulate(length for *_, length in rows))
    ids = [item_id for item_id, *_ in rows[: max(min(unattempted_count, fitting_count), 1)]]
    leased_rows = tx.run(_LEASE_ITEMS, ids=ids, holder=holder, duration=LEASE_SECONDS * 1000)
    return [
        Lease(item_id, holder, DocumentInput.model_validate_json(payload), replace, accepted_timestamp)
        for item_id, payload, replace, accepted_timestamp in leased_rows
    ]


def renew_leases(tx: Transaction, holder: str) -> None:
    query = "MATCH (item:Item {holder: $holder}) SET item.expires = timestamp() + $duration"
    tx.run(query, holder=holder, duration=LEASE_SECONDS * 1000).consume()


def release_leases(tx: Transaction, holder: str) -> None:
    """Return the unfinished items of `holder` to the queue, without counting the attempt."""
    query = "MATCH (item:Item {holder: $holder}) SET item.attempts = item.attempts - 1 REMOVE item.holder, item.expires"
    tx.run(query, holder=holder).consume()


def is_lease_held(tx: Transaction, lease: Lease) -> bool:
    query = "MATCH (item:Item {id: $id}) RETURN item.holder"
    return tx.run(query, id=lease.item_id).value() == [lease.holder_id]


def finish_item(
    tx: Transaction, item_id: str, state: ItemState, cause: str | None = None, document_id: str | None = None
) -> None:
    query = f"MATCH (item:Item {{id: $id}}) SET item.document = coalesce($document, item.document) {_FINISH_ITEM}"
    keep_payload = state is ItemState.FAILED
    tx.run(query, id=item_id, state=state.value, cause=cause, document=document_id, keep_payload=keep_payload).consume()


def withdraw_items(tx: Transaction, identifiers: Sequence[str], cause: str) -> list[str]:
    """Permanently fail the queued or retryable items for `identifiers`, which are document ids or URLs.

    Return the document ids of those items.
    """
    query = f"""CALL () {{
                    MATCH (item:Item) WHERE item.document IN $identifiers RETURN item
                    UNION MATCH (item:Item) WHERE item.url_key IN $url_keys RETURN item
                }} FILTER item.payload IS NOT NULL {_FINISH_ITEM} RETURN DISTINCT item.document"""
    url_keys = list(filter(None, map(get_url_key, identifiers)))
    state = ItemState.FAILED.value
    return tx.run(
        query, identifiers=list(identifiers), url_keys=url_keys, state=state, cause=cause, keep_payload=False
    ).value()


def cancel_job_items(tx: Transaction, job_id: str) -> None:
    query = f"{_MATCH_JOB_ITEMS} WHERE item.turn IS NOT NULL {_FINISH_ITEM}"
    tx.run(query, id=job_id, state=ItemState.CANCELLED.value, cause=None, keep_payload=True).consume()


def retry_job_items(tx: Transaction, job_id: str) -> None:
    """Requeue the job's failed and cancelled items that still have a payload.

    An item keeps its `accepted` timestamp, so it cannot replace a document that was submitted later.
    """
    query = f"""{_MATCH_JOB_ITEMS} WHERE item.turn IS NULL AND item.payload IS NOT NULL
                SET item.state = 'queued', item.attempts = 0, item.turn = 100000000000000000 + item.accepted
                REMOVE item.cause"""
    tx.run(query, id=job_id).consume()
