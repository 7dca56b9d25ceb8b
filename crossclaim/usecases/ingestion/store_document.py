"""Store one analyzed document: its graph, its event assignment, its lexical edges and its COPY_OF edge."""

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.documents import Version
from crossclaim.domain.events.duplicates import ContradictionPredicate
from crossclaim.domain.identity import get_url_key
from crossclaim.domain.jobs import Lease
from crossclaim.domain.store_status import ChangeKind
from crossclaim.domain.text.dates import extract_dateline
from crossclaim.domain.text.sentences import extract_headline
from crossclaim.graphdb.change_log import record_changes
from crossclaim.graphdb.documents.duplicates import promote_earliest_copies
from crossclaim.graphdb.documents.graphs import create_document_graph
from crossclaim.graphdb.documents.queries import (
    allocate_serial,
    delete_document_nodes,
)
from crossclaim.graphdb.documents.versions import delete_tombstones, save_version
from crossclaim.graphdb.events.assignment import add_document_to_event, create_resemblance_edges, delete_empty_events
from crossclaim.graphdb.search import Neighbor
from crossclaim.graphdb.store import Transaction
from crossclaim.usecases.events.editing import generate_unused_event_id
from crossclaim.usecases.ingestion.assign_event import assign_event, find_similar_documents
from crossclaim.usecases.ingestion.link_documents import DocumentLinker
from crossclaim.usecases.ingestion.plan_write import WritePlan


def store_document(
    tx: Transaction,
    lease: Lease,
    plan: WritePlan,
    document: ParsedDocument,
    analyzer_version: str,
    linker: DocumentLinker,
    is_contradiction: ContradictionPredicate,
) -> None:
    """Write `document` according to `plan`, assign it to an event, and link it to that event's documents.

    `analyzer_version` identifies the source of the document's vectors and tree.
    """
    record = plan.record
    published = record.published or extract_dateline(document.graph.text, document.language)
    _archive_stored_version(tx, plan, document)
    hits = find_similar_documents(tx, document)  # A vector search fails on nodes that this transaction has deleted.
    previous_event_ids = delete_document_nodes(tx, [document.id]) if plan.stored_metadata else []

    assignment = assign_event(tx, linker, document, hits, published, record.event)
    event_ids = [event.id for event in assignment.events]
    event_id = (
        record.event or next(iter(event_ids), None) or generate_unused_event_id(tx, document.id, document.graph.text)
    )

    _create_document(tx, lease, plan, document, published, analyzer_version)
    add_document_to_event(tx, document.id, event_id, plan.assignment_method)
    create_resemblance_edges(tx, document.id, assignment.related_document_ids)
    delete_empty_events(tx, previous_event_ids)
    change_kind = ChangeKind.UPDATED if plan.stored_metadata else ChangeKind.ADDED
    record_changes(tx, change_kind, [(event_id, document.id, None)])

    neighbors = _link_and_merge_events(tx, linker, document, event_id, event_ids)
    linker.detect_and_mark_copy(tx, document, published, neighbors, is_contradiction)


def _archive_stored_version(tx: Transaction, plan: WritePlan, document: ParsedDocument) -> None:
    """Detach the stored document's copies, keep its text if that changes, and clear any record of its deletion."""
    if plan.stored_metadata:
        promote_earliest_copies(tx, [document.id])
    if (stored_document := plan.stored_document) and stored_document.text != document.graph.text:
        save_version(tx, document.id, Version.from_document(stored_document, stored_document.fetched))
    delete_tombstones(tx, [document.id, *filter(None, [plan.record.url])])


def _create_document(
    tx: Transaction,
    lease: Lease,
    plan: WritePlan,
    document: ParsedDocument,
    published: str | None,
    analyzer_version: str,
) -> None:
    """Create the document's nodes. It keeps its serial number and, if its text is unchanged, its fetch time."""
    record, graph = plan.record, document.graph
    stored_metadata, stored_document = plan.stored_metadata, plan.stored_document
    serial = stored_metadata.serial if stored_metadata else allocate_serial(tx)
    fetch_time = stored_document.fetched if stored_document and stored_document.text == graph.text else lease.fetch_time
    properties = record.model_dump(include={"title", "source", "url"}) | {
        "id": document.id,
        "url_key": get_url_key(document.id),
        "language": document.language,
        "published": published,
        "published_inferred": published != record.published,
        "headline": record.title or extract_headline(graph.text),
        "accepted": lease.accepted_microseconds,
        "fetched": fetch_time,
        "serial": serial,
        "compare_turn": serial,
        "given_event": lease.document.event or (stored_metadata and stored_metadata.input_event_id),
        "analysed_by": analyzer_version,
    }
    create_document_graph(tx, properties, graph)


def _link_and_merge_events(
    tx: Transaction, linker: DocumentLinker, document: ParsedDocument, event_id: str, matching_event_ids: list[str]
) -> list[Neighbor]:
    """Link `document` within its event, merge the other matching events into that, and return its neighbors there."""
    neighbors = linker.find_neighbors(tx, document, event_id)
    linker.link_document(tx, document, neighbors)
    if source_ids := [source_id for source_id in matching_event_ids if source_id != event_id]:
        linker.merge_and_link_events(tx, event_id, source_ids)
        return linker.find_neighbors(tx, document, event_id)
    return neighbors
