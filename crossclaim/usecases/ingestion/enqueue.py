"""Validate and enqueue documents for ingestion, and delete documents."""

import uuid
from collections.abc import Sequence

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.identity import get_url_key
from crossclaim.domain.inputs import MAX_DOCUMENT_COUNT, DocumentInput, validate_record
from crossclaim.domain.store_status import ChangeKind
from crossclaim.graphdb.change_log import record_changes
from crossclaim.graphdb.documents.duplicates import promote_earliest_copies
from crossclaim.graphdb.documents.queries import delete_document_nodes, get_documents
from crossclaim.graphdb.documents.versions import create_tombstones
from crossclaim.graphdb.events.assignment import delete_empty_events
from crossclaim.graphdb.jobs import create_job, withdraw_items
from crossclaim.graphdb.redaction import redact_identifiers
from crossclaim.graphdb.store import Transaction
from crossclaim.graphdb.store_state import increment_deletion_count

_MAX_SMALL_JOB_SIZE = 10


def validate_records(records: Sequence[object]) -> list[DocumentInput | BadInputError]:
    """Return a document for each valid record and an error for each invalid one, so that it fails no others."""
    _require_batch_size(records)
    return [_validate_record(record) for record in records]


def enqueue_documents(
    tx: Transaction, records: Sequence[DocumentInput | BadInputError], *, replace: bool, is_bulk: bool = False
) -> str:
    """Store a job and return its id. Small jobs are processed first, unless `is_bulk` is set."""
    priority = int(is_bulk or len(records) > _MAX_SMALL_JOB_SIZE)
    job_id = uuid.uuid4().hex
    create_job(tx, job_id, records, replace=replace, priority=priority)
    return job_id


def delete_documents(tx: Transaction, ids: Sequence[str]) -> int:
    """Delete documents, and return how many existed.

    Queued items and earlier versions that could restore one, by its id or its URL, are removed too. Jobs and changes
    keep only an opaque id.
    """
    _require_batch_size(ids)
    stored_documents = get_documents(tx, ids).values()
    urls = {document.url for document in stored_documents if document.url}
    # A URL that identifies no page is excluded, because other documents share it.
    identifiers = list({*ids, *filter(get_url_key, urls)})
    withdrawn_ids = withdraw_items(tx, identifiers, "it was deleted")
    create_tombstones(tx, ids, identifiers)
    promote_earliest_copies(tx, ids)
    delete_empty_events(tx, delete_document_nodes(tx, ids))
    record_changes(tx, ChangeKind.DELETED, [(document.event, document.id, None) for document in stored_documents])
    # The id of a feed entry without a link starts with its feed's URL or name, and may end in its title.
    entry_ids = {document.id for document in stored_documents if document.id.startswith(f"{document.source}#")}
    url_ids = {document_id for document_id in (*ids, *withdrawn_ids) if "://" in document_id}
    redact_identifiers(tx, list(urls | entry_ids | url_ids))
    increment_deletion_count(tx)
    return len(stored_documents)


def _validate_record(record: object) -> DocumentInput | BadInputError:
    try:
        return validate_record(DocumentInput, record)
    except BadInputError as error:
        return error


def _require_batch_size(items: Sequence[object]) -> None:
    if len(items) > MAX_DOCUMENT_COUNT:
        raise BadInputError(f"One request takes at most {MAX_DOCUMENT_COUNT:,} documents. Send them in batches.")
