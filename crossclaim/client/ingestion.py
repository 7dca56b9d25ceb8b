"""Submit documents as ingestion jobs, and wait for the jobs to finish."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from crossclaim.client.connection import Connection
from crossclaim.domain.errors import UnavailableError
from crossclaim.domain.inputs import MAX_DOCUMENT_COUNT, MAX_REQUEST_BYTES, DocumentInput
from crossclaim.ingest.files import Entry, Failure, Note

_INGEST_MUTATION = """mutation($documents: [DocumentInput!]!, $replace: Boolean!) {
    ingest(documents: $documents, replace: $replace) { id }
}"""
_JOB_PROGRESS_QUERY = "query($id: ID!) { job(id: $id) { queued paused } }"
_JOB_ITEMS_QUERY = "query($id: ID!) { job(id: $id) { items { state cause } } }"

ProgressCallback = Callable[[int, int], object]
"""Called with the completed count and the total. In ingestion, the total is the documents submitted so far."""


@dataclass
class IngestResult:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    failures: list[Failure] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    """Warnings about input that was skipped or read with a fallback."""
    jobs: list[str] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return len(self.failures)


def ingest_entries(
    connection: Connection,
    entries: Iterable[Entry[DocumentInput] | Failure],
    progress: ProgressCallback | None,
    *,
    replace: bool,
    wait: bool,
) -> IngestResult:
    """Submit `entries` one job at a time, which preserves their order and bounds memory use for any file size."""
    result, submitted_count = IngestResult(), 0
    for batch in _iter_batches(entries, result):
        records = [record for _, record in batch]
        job_id = connection.execute_query(_INGEST_MUTATION, documents=records, replace=replace)["ingest"]["id"]
        result.jobs.append(job_id)
        submitted_count += len(batch)
        if not wait:
            continue
        for queued_count in _poll_queued_count(connection, job_id):
            if progress:
                progress(submitted_count - queued_count, submitted_count)
        job_items = connection.execute_query(_JOB_ITEMS_QUERY, id=job_id)["job"]["items"]
        for (location, _), item in zip(batch, job_items, strict=True):
            if (state := item["state"].lower()) in ("failed", "cancelled"):
                result.failures.append(Failure(location, item["cause"] or "its job was cancelled"))
            else:
                setattr(result, state, getattr(result, state) + 1)
    return result


def _poll_queued_count(connection: Connection, job_id: str) -> Iterator[int]:
    """Yield the job's number of queued items until it is 0. Raise `UnavailableError` if the job is paused."""
    while True:
        job = connection.execute_query(_JOB_PROGRESS_QUERY, id=job_id)["job"]
        yield job["queued"]
        if not job["queued"]:
            return
        if job["paused"]:
            raise UnavailableError(f"{job['paused']} {job['queued']} reports are queued in the job {job_id}.")
        time.sleep(min(0.05 * job["queued"], 1))


def _iter_batches(
    entries: Iterable[Entry[DocumentInput] | Failure], result: IngestResult
) -> Iterator[list[tuple[str, dict[str, object]]]]:
    """Yield one batch of (location, record) pairs per request. Append notes and failures to `result`."""
    batch: list[tuple[str, dict[str, object]]] = []
    byte_count = 0
    for entry in entries:
        if isinstance(entry, Note):
            result.notes.append(entry)
        elif isinstance(entry, Failure):
            result.failures.append(entry)
        if isinstance(entry, Failure):
            continue
        batch.append((entry.where, entry.record.model_dump(exclude_defaults=True)))
        byte_count += len(json.dumps(batch[-1][1]))
        if len(batch) == MAX_DOCUMENT_COUNT or byte_count > MAX_REQUEST_BYTES // 2:
            yield batch
            batch, byte_count = [], 0
    if batch:
        yield batch
