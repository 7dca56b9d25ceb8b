"""Assign documents to events, and merge, split and rename events."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from crossclaim.domain.events.clustering import EVENT_SAMPLE_SIZE
from crossclaim.graphdb.store import Transaction


@dataclass(frozen=True)
class EventCandidate:
    """The data about a stored event that event assignment needs."""

    id: str
    sample_ids: list[str]
    document_count: int
    publication_dates: tuple[date, ...]
    is_pinned: bool
    """Whether a user specified, named, merged or split the event."""
    first_serial: int


def get_event_candidates(tx: Transaction, ids: Sequence[str]) -> list[EventCandidate]:
    """Return the events with `ids`, in the order of their first serial number.

    Documents are sampled by a hash of their serial number, so the sample changes little as the event grows.
    """
    query = """MATCH (event:Event)<-[reports:REPORTS]-(document) WHERE event.id IN $ids
               WITH event, reports, document ORDER BY document.serial * 2654435761 % 4294967296
               WITH event, collect(document.id) AS ids, collect(left(document.published, 10)) AS days,
                   max(reports.by <> 'inferred') AS has_user_assignment, min(document.serial) AS first_serial
               RETURN event.id, ids[..$sample_size], size(ids), days,
                   has_user_assignment OR event.name IS NOT NULL, first_serial
               ORDER BY first_serial"""
    rows = tx.run(query, ids=list(ids), sample_size=EVENT_SAMPLE_SIZE)
    candidates = []
    for event_id, sample_ids, document_count, days, is_pinned, first_serial in rows:
        dates = tuple(map(date.fromisoformat, days))
        candidates.append(EventCandidate(event_id, sample_ids, document_count, dates, is_pinned, first_serial))
    return candidates


def add_document_to_event(tx: Transaction, document_id: str, event_id: str, assignment_method: str) -> None:
    """Create the REPORTS edge, and the event if it does not exist."""
    query = """MATCH (document:Document {id: $document}) MERGE (event:Event {id: $event})
               CREATE (document)-[:REPORTS {by: $assignment_method}]->(event)"""
    tx.run(query, document=document_id, event=event_id, assignment_method=assignment_method).consume()


def create_resemblance_edges(tx: Transaction, document_id: str, similar_ids: Sequence[str]) -> None:
    query = """MATCH (document:Document {id: $id}), (other:Document) WHERE other.id IN $similar_ids
               CREATE (document)-[:RESEMBLES]->(other)"""
    if similar_ids:
        tx.run(query, id=document_id, similar_ids=list(similar_ids)).consume()


def merge_event_nodes(
    tx: Transaction, target_id: str, source_ids: Sequence[str], assignment_method: str | None = None
) -> None:
    """Move the documents of `source_ids` to `target_id`, and keep `source_ids` as its former ids.

    If `assignment_method` is not None, it replaces that of the moved documents.
    """
    query = """
    MATCH (target:Event {id: $target_id}), (source:Event) WHERE source.id IN $source_ids
    CALL (target, source) {
        MATCH (document)-[old_edge:REPORTS]->(source)
        CREATE (document)-[:REPORTS {by: coalesce($assignment_method, old_edge.by)}]->(target)
    }
    CALL (target, source) { MATCH (former)-[:NOW]->(source) CREATE (former)-[:NOW]->(target) }
    CREATE (:FormerEvent {id: source.id})-[:NOW]->(target)
    SET target.name = coalesce(target.name, source.name)
    DETACH DELETE source
    """
    tx.run(query, target_id=target_id, source_ids=list(source_ids), assignment_method=assignment_method).consume()


def split_event_node(tx: Transaction, event_id: str, document_ids: Sequence[str], new_event_id: str) -> None:
    """Move `document_ids` from `event_id` to a new event.

    The assignment method of both events' documents becomes `analyst`. LINKED edges between the events become RESEMBLES
    edges, and their lexical edges are deleted.
    """
    move_query = """MATCH (:Event {id: $id})<-[reports:REPORTS]-(document) SET reports.by = 'analyst'
                    WITH reports, document WHERE document.id IN $documents
                    MERGE (new_event:Event {id: $new_event_id})
                    CREATE (document)-[:REPORTS {by: 'analyst'}]->(new_event) DELETE reports"""
    unlink_query = """
    MATCH (document:Document)-[linked:LINKED]-(other) WHERE document.id IN $documents AND NOT other.id IN $documents
    DELETE linked CREATE (document)-[:RESEMBLES]->(other)
    WITH document, other MATCH (document)-[:HAS_UNIT]->()-[lexical:LEXICAL]-()<-[:HAS_UNIT]-(other) DELETE lexical
    """
    for query in (move_query, unlink_query):
        tx.run(query, id=event_id, documents=list(document_ids), new_event_id=new_event_id).consume()


def set_event_name(tx: Transaction, event_id: str, name: str | None) -> None:
    tx.run("MATCH (event:Event {id: $id}) SET event.name = $name", id=event_id, name=name).consume()


def delete_empty_events(tx: Transaction, ids: Sequence[str]) -> None:
    query = """MATCH (event:Event) WHERE event.id IN $ids AND NOT (event)<-[:REPORTS]-()
               CALL (event) { MATCH (former)-[:NOW]->(event) DETACH DELETE former }
               DELETE event"""
    if ids:
        tx.run(query, ids=list(ids)).consume()
