from crossclaim.domain.inputs import DocumentInput
from crossclaim.graphdb.jobs import (
    cancel_job_items,
    create_job,
    get_jobs,
    is_lease_held,
    lease_items,
    release_leases,
    retry_job_items,
    withdraw_items,
)


def enqueue_job(tx, job_id, document_ids, priority=0):
    create_job(
        tx,
        job_id,
        [DocumentInput(id=document_id, text="Text.") for document_id in document_ids],
        replace=False,
        priority=priority,
    )


def lease_document_ids(tx, limit=8):
    return [lease.document.id for lease in lease_items(tx, "worker", limit)]


def expire_leases(tx):
    """Expire the worker's leases, as happens after it crashes."""
    tx.run("MATCH (item:Item {holder: 'worker'}) SET item.expires = 1").consume()


def test_item_is_not_leased_twice(tx):
    enqueue_job(tx, "job", "abc")
    assert [lease_document_ids(tx, 2), lease_document_ids(tx, 2), lease_document_ids(tx, 2)] == [["a", "b"], ["c"], []]


def test_small_job_is_leased_before_bulk_job(tx):
    enqueue_job(tx, "bulk", "ab", priority=1)
    enqueue_job(tx, "small", "c")
    assert lease_document_ids(tx) == ["c", "a", "b"]


def test_item_that_crashes_worker_is_retried_alone_then_fails(tx):
    enqueue_job(tx, "job", "ab")
    batches = []
    for _ in range(5):
        batches.append(lease_document_ids(tx))
        expire_leases(tx)
    assert batches == [["a", "b"], ["a"], ["a"], ["a"], ["b"]]
    assert "three times" in get_jobs(tx, ["job"])["job"].items[0].cause


def test_released_lease_does_not_count_as_attempt(tx):
    enqueue_job(tx, "job", "ab")
    lease_document_ids(tx)
    release_leases(tx, "worker")
    assert lease_document_ids(tx) == ["a", "b"]


def test_cancel_revokes_lease(tx):
    enqueue_job(tx, "job", "a")
    (lease,) = lease_items(tx, "worker", 1)
    cancel_job_items(tx, "job")
    assert not is_lease_held(tx, lease)
    assert lease_document_ids(tx) == []
    retry_job_items(tx, "job")
    assert lease_document_ids(tx) == ["a"]


def test_retry_does_not_restore_deleted_document(tx):
    enqueue_job(tx, "job", "ab")
    cancel_job_items(tx, "job")
    withdraw_items(tx, ["a"], "deleted")
    retry_job_items(tx, "job")
    assert lease_document_ids(tx) == ["b"]


def test_long_texts_use_separate_queue_and_batches_have_character_limit(tx):
    lengths = {"a": 30_001, "b": 25_000, "c": 25_000, "d": 25_000}
    records = [DocumentInput(id=document_id, text="x" * length) for document_id, length in lengths.items()]
    create_job(tx, "job", records, replace=False, priority=0)
    assert [lease_document_ids(tx), lease_document_ids(tx), lease_document_ids(tx)] == [["b", "c"], ["d"], []]
    assert [lease.document.id for lease in lease_items(tx, "worker", 8, long_texts=True)] == ["a"]
