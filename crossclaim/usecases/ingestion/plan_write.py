"""Decide whether a record adds a document, replaces one, or is rejected."""

from dataclasses import dataclass

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.documents import Document
from crossclaim.domain.inputs import DocumentInput
from crossclaim.domain.jobs import Lease
from crossclaim.domain.revisions import describe_staleness, merge_revision
from crossclaim.graphdb.documents.graphs import load_graphs
from crossclaim.graphdb.documents.queries import (
    IngestMetadata,
    get_documents,
    get_ingest_metadata,
)
from crossclaim.graphdb.documents.versions import list_version_hashes
from crossclaim.graphdb.events.queries import resolve_event_ids
from crossclaim.graphdb.store import Transaction


@dataclass(frozen=True)
class WritePlan:
    """The record to store, and the stored document that it replaces."""

    record: DocumentInput
    assignment_method: str
    stored_metadata: IngestMetadata | None = None
    reusable_graph: DocumentGraph | None = None
    """The stored graph, if the text and tree are unchanged."""
    stored_document: Document | None = None
    rejection_reason: str | None = None
    """Set if the stored document is newer. A rejected record's different text is kept as an earlier version."""


def plan_write(tx: Transaction, lease: Lease) -> WritePlan | None:
    """Return how to store the leased record, or None if it changes nothing.

    A text replaces a newer one only with `lease.should_replace`. If the record names the same event as its earlier
    version did, the current assignment is kept, so that a user's merge or split persists.
    """
    record, document_id = lease.document, lease.document.effective_id
    event_id = record.event and resolve_event_ids(tx, [record.event]).get(record.event, record.event)
    if not (stored_document := get_documents(tx, [document_id]).get(document_id)):
        return WritePlan(record.model_copy(update={"event": event_id}), "given" if event_id else "inferred")
    metadata = get_ingest_metadata(tx, document_id)
    event_id = stored_document.event if record.event and record.event == metadata.input_event_id else event_id
    is_same_text = stored_document.text == record.text
    graph = load_graphs(tx, [document_id])[document_id] if is_same_text and record.rst else None
    has_new_tree = bool(graph and record.rst and (graph.edus, graph.tree) != (tuple(record.rst.edus), record.rst.spans))
    resolved_record = record.model_copy(update={"event": event_id})
    merged_record = merge_revision(
        stored_document, resolved_record, replace=lease.should_replace, has_new_tree=has_new_tree
    )
    if not merged_record:
        return None
    staleness = None
    if not (is_same_text or lease.should_replace):
        staleness = describe_staleness(stored_document, record, list_version_hashes(tx, document_id))
    if not staleness and metadata.accepted_timestamp > lease.accepted_microseconds:
        staleness = "was submitted later"
    if staleness:
        cause = f"the stored text of {document_id!r} {staleness}; to apply this record, ask to replace it (--replace)"
        return WritePlan(record, metadata.assignment_method, stored_document=stored_document, rejection_reason=cause)
    graph = load_graphs(tx, [document_id])[document_id] if is_same_text and not has_new_tree else None
    if merged_record.event == stored_document.event:
        assignment_method = metadata.assignment_method
    else:
        assignment_method = "given" if merged_record.event else "inferred"
    return WritePlan(merged_record, assignment_method, metadata, graph, stored_document)
