"""Find the stored document that an input record is a version of."""

from dataclasses import replace

from crossclaim.domain.discourse.document_graph import Vectors
from crossclaim.domain.identity import get_url_key
from crossclaim.domain.inputs import DocumentInput
from crossclaim.domain.jobs import Lease
from crossclaim.domain.revisions import describe_mismatch, select_fallback_id
from crossclaim.domain.text.mentions import extract_mention_keys
from crossclaim.graphdb.documents.queries import find_ids_by_url_key, get_documents
from crossclaim.graphdb.search import search_documents
from crossclaim.graphdb.store import Transaction

_CANDIDATE_COUNT = 16


def assign_document_id(tx: Transaction, lease: Lease) -> Lease:
    """Return `lease` with the id to store its record under, which depends on the documents already stored."""
    record = lease.document
    if record.id:
        return lease
    if record.url and (url_key := get_url_key(record.url)):
        matching_ids = find_ids_by_url_key(tx, url_key)
        document_id = matching_ids[0] if matching_ids and record.url not in matching_ids else record.url
    else:
        document_id = select_fallback_id(record, get_documents(tx, record.fallback_ids))
    return replace(lease, document=record.model_copy(update={"id": document_id}))


def find_revised_document_id(tx: Transaction, record: DocumentInput, vector: Vectors) -> str | None:
    """Return the id of the nearest stored document that `record` could be a correction of, or None."""
    hits = search_documents(tx, vector, extract_mention_keys(record.text), _CANDIDATE_COUNT)
    stored_documents = get_documents(tx, [hit.id for hit in hits])
    candidates = [
        stored_documents[hit.id] for hit in sorted(hits, key=lambda hit: -hit.cosine) if hit.id in stored_documents
    ]
    matches = [document for document in candidates if not describe_mismatch(document, record)]
    return matches[0].id if matches and all(document.text != record.text for document in matches) else None
