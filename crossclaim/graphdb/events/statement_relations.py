"""Store relations between statements, and the queue of documents that await comparison.

A relation is an edge between the first EDUs of two passages, so it is deleted with either document. Only a queued
document has a `compare_turn`. That is its queue priority: lowest first, and negative if a user requested it.
"""

import json
from collections.abc import Sequence

from crossclaim.domain.statements.relations import CasualtyCount, RelationEndpoint, RelationKind, StatementRelation
from crossclaim.graphdb.store import Transaction

_LEASE_MILLISECONDS = 120_000
_MAX_ATTEMPT_COUNT = 3
_MATCH_PENDING_DOCUMENTS = """MATCH (document:Document)
    WHERE document.compare_turn <= $max_priority AND coalesce(document.compare_expires, 0) < timestamp()"""
_CREATE_RELATIONS = """
UNWIND $rows AS row
MATCH (:Document {id: row.source})-[:HAS_UNIT]->(source:EDU {first: row.source_first})
MATCH (:Document {id: row.target})-[:HAS_UNIT]->(target:EDU {first: row.target_first})
CREATE (source)-[relation:$(row.kind)]->(target) SET relation = row.properties
"""
_GET_RELATIONS = """
MATCH (source_document:Document)-[:HAS_UNIT]->(source)
    -[relation:SAME|ELABORATES|CONTRADICTS|UPDATES]->(target)<-[:HAS_UNIT]-(target_document)
WHERE source_document.id IN $ids AND target_document.id IN $ids AND type(relation) IN $kinds
RETURN type(relation), source_document.id, source.first, relation.source_stop, relation.source_figure,
    target_document.id, target.first, relation.target_stop, relation.target_figure, relation.about
"""


def has_pending_comparisons(tx: Transaction, *, requested_only: bool) -> bool:
    query = f"{_MATCH_PENDING_DOCUMENTS} RETURN 1 LIMIT 1"
    return bool(tx.run(query, max_priority=_get_max_queue_priority(requested_only)).value())


def lease_comparison(tx: Transaction, *, requested_only: bool) -> tuple[str, str] | None:
    """Lease the next queued document, and return its id and its event's id, or None if there is none.

    A document that has used _MAX_ATTEMPT_COUNT attempts is dequeued without results.
    """
    query = f"""{_MATCH_PENDING_DOCUMENTS}
                WITH document ORDER BY document.compare_turn LIMIT 1 MATCH (document)-[:REPORTS]->(event)
                SET document.compare_expires = timestamp() + $duration,
                    document.compare_attempts = coalesce(document.compare_attempts, 0) + 1
                RETURN document.id, event.id, document.compare_attempts"""
    max_priority = _get_max_queue_priority(requested_only)
    while row := tx.run(query, max_priority=max_priority, duration=_LEASE_MILLISECONDS).single():
        document_id, event_id, attempt_count = row
        if attempt_count <= _MAX_ATTEMPT_COUNT:
            return document_id, event_id
        finish_comparison(tx, document_id, [], [], [])
    return None


def find_comparison_partner_ids(tx: Transaction, document_id: str, event_id: str, limit: int) -> list[str]:
    """Return the ids of up to `limit` documents of the event that `document_id` has not been compared with.

    Its original comes first, then the latest published, then the most similar. Documents that are still queued are
    excluded, since they are compared with this one when they are dequeued.
    """
    query = """
    MATCH (document:Document {id: $id}), (:Event {id: $event})<-[:REPORTS]-(other)
    WHERE other <> document
        AND (other.compare_turn IS NULL OR other.compare_expires > timestamp() AND other.id < document.id)
        AND NOT (document)-[:COMPARED]-(other)
    WITH document, other
    ORDER BY EXISTS { (other)-[:COPY_OF]->() }, vector.similarity.cosine(document.vector, other.vector) DESC
    WITH document, collect(other) AS candidates
    CALL (candidates) {
        UNWIND candidates AS candidate WITH candidate WHERE candidate.published IS NOT NULL
        WITH candidate ORDER BY candidate.published DESC LIMIT 1 RETURN collect(candidate.id) AS latest_ids
    }
    RETURN [(document)-[:COPY_OF]->(candidate) WHERE candidate IN candidates | candidate.id] + latest_ids
        + [candidate IN candidates[..$limit] | candidate.id]
    """
    rows = tx.run(query, id=document_id, event=event_id, limit=limit).value()
    return list(dict.fromkeys(rows[0] if rows else ()))[:limit]


def finish_comparison(
    tx: Transaction,
    document_id: str,
    partner_ids: Sequence[str],
    relations: Sequence[StatementRelation],
    casualty_counts: Sequence[CasualtyCount],
) -> None:
    """Dequeue the document, mark it as compared with `partner_ids`, and store the results."""
    query = """MATCH (document:Document {id: $id}) SET document.tolls = $casualty_counts
               REMOVE document.compare_turn, document.compare_expires, document.compare_attempts
               WITH document CALL (document) {
                   MATCH (document)-[:HAS_UNIT]->()-[internal_edge:CONTRADICTS]->()<-[:HAS_UNIT]-(document)
                   DELETE internal_edge
               }
               MATCH (partner:Document) WHERE partner.id IN $partner_ids CREATE (document)-[:COMPARED]->(partner)"""
    counts_json = json.dumps(
        [[count.casualty_type, *count.endpoint.edus, count.endpoint.amount_offsets] for count in casualty_counts]
    )
    tx.run(query, id=document_id, casualty_counts=counts_json, partner_ids=list(partner_ids)).consume()
    tx.run(_CREATE_RELATIONS, rows=[_build_relation_row(relation) for relation in relations]).consume()


def requeue_comparisons(tx: Transaction, ids: Sequence[str]) -> None:
    query = "MATCH (document:Document) WHERE document.id IN $ids SET document.compare_turn = document.serial"
    tx.run(query, ids=list(ids)).consume()


def prioritize_comparisons(tx: Transaction, event_id: str) -> None:
    """Mark the event's queued documents as requested, which moves them ahead of all unrequested ones."""
    query = """MATCH (:Event {id: $id})<-[:REPORTS]-(document) WHERE document.compare_turn > 0
               SET document.compare_turn = document.serial - 1000000000000"""
    tx.run(query, id=event_id).consume()


def count_pending_comparisons(tx: Transaction, ids: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Map each event id to its number of queued documents, and the number of those that are unrequested."""
    query = """MATCH (event:Event)<-[:REPORTS]-(document) WHERE event.id IN $ids
               RETURN event.id, count(document.compare_turn), count(CASE WHEN document.compare_turn > 0 THEN 1 END)"""
    return {
        event_id: (pending_count, unrequested_count)
        for event_id, pending_count, unrequested_count in tx.run(query, ids=list(ids))
    }


def get_statement_relations(
    tx: Transaction, ids: Sequence[str], kinds: Sequence[RelationKind]
) -> tuple[list[StatementRelation], list[CasualtyCount]]:
    """Return the relations of `kinds` between the documents with `ids`, and those documents' casualty counts."""
    rows = tx.run(_GET_RELATIONS, ids=list(ids), kinds=[kind.name for kind in kinds]).values()
    relations = [
        StatementRelation(RelationKind[row[0]], _build_endpoint(*row[1:5]), _build_endpoint(*row[5:9]), row[9])
        for row in rows
    ]
    query = "MATCH (document:Document) WHERE document.id IN $ids RETURN document.id, coalesce(document.tolls, '[]')"
    count_rows = tx.run(query, ids=list(ids))
    return relations, [
        CasualtyCount(casualty_type, _build_endpoint(document_id, *location))
        for document_id, counts_json in count_rows
        for casualty_type, *location in json.loads(counts_json)
    ]


def _get_max_queue_priority(requested_only: bool) -> int:
    return 0 if requested_only else 1 << 62


def _build_endpoint(document_id: str, first: int, stop: int, number_offsets: list[int] | None) -> RelationEndpoint:
    amount_offsets = (number_offsets[0], number_offsets[1]) if number_offsets else None
    return RelationEndpoint(document_id, (first, stop), amount_offsets)


def _build_relation_row(relation: StatementRelation) -> dict[str, object]:
    properties: dict[str, object] = {"about": relation.conflict_type}
    row: dict[str, object] = {"kind": relation.kind.name, "properties": properties}
    for side, endpoint in (("source", relation.source), ("target", relation.target)):
        row |= {side: endpoint.document_id, f"{side}_first": endpoint.edus[0]}
        properties |= {f"{side}_stop": endpoint.edus[1], f"{side}_figure": endpoint.amount_offsets}
    return row
