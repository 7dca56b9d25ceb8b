"""Read and delete documents: their text and metadata."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crossclaim.domain.documents import Document
from crossclaim.graphdb.filters import FILTER_CONDITION, UNDATED_CONDITION
from crossclaim.graphdb.store import Transaction

_DOCUMENT_PROJECTION = """document {.id, .language, .title, .text, .published, .published_inferred, .source, .url,
    .edu_count, .fetched,
    event: [(document)-[:REPORTS]->(event) | event.id][0],
    copy_of: [(document)-[:COPY_OF]->(original) | original.id][0]}"""


@dataclass(frozen=True)
class IngestMetadata:
    """Metadata about the ingestion of a stored document."""

    accepted_timestamp: int
    """When the current version was submitted, in microseconds since the epoch."""
    serial: int
    """The document's sequence number, assigned when it was first stored."""
    assignment_method: str
    """How its event was assigned: `inferred`, `given` (by the record) or `analyst` (by a merge or split)."""
    input_event_id: str | None
    """The event id that its record named, if any."""
    analyzer_version: str


def get_documents(tx: Transaction, ids: Sequence[str]) -> dict[str, Document]:
    rows = tx.run(f"MATCH (document:Document) WHERE document.id IN $ids RETURN {_DOCUMENT_PROJECTION}", ids=list(ids))
    return {fields["id"]: Document(**fields) for (fields,) in rows}


def find_ids_by_url_key(tx: Transaction, url_key: str) -> list[str]:
    """Return the document ids that are variants of the URL with `url_key`, in insertion order."""
    query = "MATCH (document:Document {url_key: $key}) RETURN document.id ORDER BY document.serial"
    return tx.run(query, key=url_key).value()


def get_ingest_metadata(tx: Transaction, document_id: str) -> IngestMetadata:
    query = """MATCH (document:Document {id: $id})-[reports:REPORTS]->()
               RETURN document.accepted, document.serial, reports.by, document.given_event, document.analysed_by"""
    return IngestMetadata(*tx.run(query, id=document_id).single(strict=True))


def get_last_serial(tx: Transaction) -> int:
    return tx.run("MATCH (store:Store {id: 'crossclaim'}) RETURN store.serial").value()[0]


def allocate_serial(tx: Transaction) -> int:
    query = "MATCH (store:Store {id: 'crossclaim'}) SET store.serial = store.serial + 1 RETURN store.serial"
    return tx.run(query).value()[0]


def list_document_ids(tx: Transaction, filter_parameters: Mapping[str, object], after_id: str, limit: int) -> list[str]:
    """Return up to `limit` ids above `after_id` of documents that match the filter, in ascending order."""
    query = f"""WITH $filters AS filters MATCH (document:Document) WHERE document.id > $after AND {FILTER_CONDITION}
                RETURN document.id ORDER BY document.id LIMIT $limit"""
    return tx.run(query, filters=filter_parameters, after=after_id, limit=limit).value()


def count_undated_documents(tx: Transaction, filter_parameters: Mapping[str, object]) -> int:
    """Return the number of documents that the filter excludes only because they have no publication date."""
    if not (filter_parameters["since"] or filter_parameters["until"]):
        return 0
    query = f"WITH $filters AS filters MATCH (document:Document) WHERE {UNDATED_CONDITION} RETURN count(*)"
    return tx.run(query, filters=filter_parameters).value()[0]


def delete_document_nodes(tx: Transaction, ids: Sequence[str]) -> list[str]:
    """Delete documents with their units and edges. Return the id of each one's event, which may now be empty."""
    query = """MATCH (document:Document)-[:REPORTS]->(event) WHERE document.id IN $ids
               CALL (document) { MATCH (document)-[:HAS_UNIT]->(unit) DETACH DELETE unit }
               DETACH DELETE document RETURN event.id"""
    return tx.run(query, ids=list(ids)).value()
