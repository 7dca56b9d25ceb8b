"""Submit and follow ingestion jobs, delete documents, and subscribe to feeds."""

from collections.abc import Callable, Mapping, Sequence

from crossclaim.domain.discourse.document_graph import Vectors
from crossclaim.domain.errors import BadInputError, NotFoundError
from crossclaim.domain.inputs import DocumentInput, FeedSubscription
from crossclaim.domain.jobs import Job
from crossclaim.domain.store_status import Feed
from crossclaim.graphdb.feeds import delete_feed, list_watched_feeds
from crossclaim.graphdb.jobs import cancel_job_items, get_jobs, list_job_keys, retry_job_items
from crossclaim.graphdb.store import GraphStore
from crossclaim.usecases.ingestion.enqueue import delete_documents, enqueue_documents
from crossclaim.usecases.ingestion.identify_document import find_revised_document_id
from crossclaim.usecases.ingestion.poll_feeds import add_watched_feed


class JobQueue:
    """The submitting side of ingestion. `QueueProcessor` is the workers' side."""

    def __init__(self, store: GraphStore, wake_worker: Callable[[], object]) -> None:
        self._read, self._write, self._wake_worker = store.execute_read, store.execute_write, wake_worker

    def submit_job(self, records: Sequence[DocumentInput | BadInputError], replace: bool) -> str:
        """Store `records` as a job, and return its id."""
        job_id = self._write(enqueue_documents, records, replace=replace)
        self._wake_worker()
        return job_id

    def retry_job(self, job_id: str) -> None:
        self._write(retry_job_items, job_id)
        self._wake_worker()

    def cancel_job(self, job_id: str) -> None:
        self._write(cancel_job_items, job_id)

    def get_jobs(self, ids: Sequence[str]) -> Mapping[str, Job]:
        return self._read(get_jobs, ids)

    def list_job_keys(self, before_key: str, limit: int) -> list[str]:
        """Return sort keys, newest job first. A key ends in a space and the job's id."""
        return self._read(list_job_keys, before_key, limit)

    def find_revised_document_id(self, record: DocumentInput, vector: Vectors) -> str | None:
        return self._read(find_revised_document_id, record, vector)

    def delete_documents(self, ids: Sequence[str]) -> int:
        """Delete documents and their queued items, and return how many were stored."""
        return self._write(delete_documents, ids)

    def list_feeds(self) -> list[Feed]:
        return self._read(list_watched_feeds)

    def watch_feed(self, subscription: FeedSubscription) -> None:
        self._write(add_watched_feed, subscription)

    def unwatch_feed(self, url: str) -> None:
        if not self._write(delete_feed, url):
            raise NotFoundError("No feed with that address is watched.")
