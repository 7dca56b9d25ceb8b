"""Read events. The id of a merged event resolves to the event that it was merged into."""

from collections.abc import Mapping, Sequence

from crossclaim.domain.aggregates import EventMembers
from crossclaim.domain.documents import Event
from crossclaim.graphdb.filters import FILTER_CONDITION, UNDATED_CONDITION
from crossclaim.graphdb.store import Transaction

_RESOLVE_EVENT = """CALL (input_id) {
    MATCH (event:Event {id: input_id}) RETURN event
    UNION MATCH (:FormerEvent {id: input_id})-[:NOW]->(event) RETURN event
}"""


def resolve_event_ids(tx: Transaction, ids: Sequence[str]) -> dict[str, str]:
    """Map each of `ids` to its event's current id. Unknown ids are omitted."""
    rows = tx.run(f"UNWIND $ids AS input_id {_RESOLVE_EVENT} RETURN input_id, event.id", ids=list(ids))
    return {row[0]: row[1] for row in rows}


def get_events(tx: Transaction, ids: Sequence[str]) -> dict[str, Event]:
    """Return the events by requested id.

    An unnamed event's title is read from its earliest document, so that it retains no text of a deleted one.
    """
    query = f"""UNWIND $ids AS input_id {_RESOLVE_EVENT} MATCH (event)<-[:REPORTS]-(document)
                WITH input_id, event, document, left(document.published, 10) AS day ORDER BY day, document.serial
                WITH input_id, event, collect(document)[0] AS first_document, count(*) AS document_count,
                    min(day) AS start, max(day) AS end,
                    collect(DISTINCT document.language) AS languages, collect(DISTINCT document.source) AS sources
                RETURN input_id, event.id, coalesce(event.name, first_document.headline),
                    document_count, languages, sources, start, end"""
    rows = tx.run(query, ids=list(set(ids)))
    return {
        input_id: Event(event_id, title, document_count, tuple(sorted(languages)), tuple(sorted(sources)), *dates)
        for input_id, event_id, title, document_count, languages, sources, *dates in rows
    }


def list_event_ids(tx: Transaction, filter_parameters: Mapping[str, object], after_id: str, limit: int) -> list[str]:
    """Return up to `limit` ids above `after_id` of events with a document that matches the filter."""
    query = f"""WITH $filters AS filters MATCH (event:Event)
                WHERE event.id > $after AND EXISTS {{ (event)<-[:REPORTS]-(document) WHERE {FILTER_CONDITION} }}
                RETURN event.id ORDER BY event.id LIMIT $limit"""
    return tx.run(query, filters=filter_parameters, after=after_id, limit=limit).value()


def list_ranked_event_keys(
    tx: Transaction, filter_parameters: Mapping[str, object], order: str, after_key: str, limit: int
) -> list[str]:
    """Return up to `limit` sort keys above `after_key`, for an `order` of `latest` or `largest`.

    A key consists of a number that encodes the rank, a space, and the event id.
    """
    query = f"""WITH $filters AS filters MATCH (event:Event)<-[:REPORTS]-(document) WHERE {FILTER_CONDITION}
                WITH event, count(*) AS document_count, max(document.serial) AS serial,
                    toInteger(replace(coalesce(max(left(document.published, 10)), '0'), '-', '')) AS day
                WITH event, CASE $order WHEN 'latest' THEN day ELSE document_count END * 10000000000 + serial AS rank
                WITH (2000000000000000000 - rank) + ' ' + event.id AS key WHERE key > $after
                RETURN key ORDER BY key LIMIT $limit"""
    return tx.run(query, filters=filter_parameters, order=order, after=after_key, limit=limit).value()


def get_event_members(tx: Transaction, requests: Sequence[tuple[str, Mapping[str, object]]]) -> list[EventMembers]:
    """Return the matching documents for each (event id, filter parameters) pair in `requests`."""
    query = f"""UNWIND $rows AS row WITH row[0] AS input_id, row[1] AS filters OPTIONAL {_RESOLVE_EVENT}
                RETURN [(event)<-[:REPORTS]-(document) WHERE {FILTER_CONDITION} | [document.id, document.edu_count]],
                    COUNT {{ (event)<-[:REPORTS]-(document) WHERE {UNDATED_CONDITION} }}"""
    rows = tx.run(query, rows=[list(row) for row in requests])
    return [EventMembers(dict(sorted(edu_counts or ())), undated_count) for edu_counts, undated_count in rows]


def get_former_event_ids(tx: Transaction, ids: Sequence[str]) -> dict[str, list[str]]:
    """Map each event id to the ids of the events that were merged into it."""
    query = "MATCH (former)-[:NOW]->(event:Event) WHERE event.id IN $ids RETURN event.id, collect(former.id)"
    return {event_id: sorted(merged_ids) for event_id, merged_ids in tx.run(query, ids=list(ids))}


def get_follow_up_ids(tx: Transaction, ids: Sequence[str]) -> dict[str, list[str]]:
    """Map each event id to the events that started later and have a RESEMBLES edge to one of its documents."""
    query = """
    MATCH (event:Event)<-[:REPORTS]-()-[:RESEMBLES]-()-[:REPORTS]->(other) WHERE event.id IN $ids AND other <> event
    WITH DISTINCT event, other
    CALL (event) { MATCH (event)<-[:REPORTS]-(document) RETURN min(left(document.published, 10)) AS start }
    CALL (other) { MATCH (other)<-[:REPORTS]-(document) RETURN min(left(document.published, 10)) AS other_start }
    WITH event, other WHERE other_start > start RETURN event.id, collect(other.id)
    """
    return {event_id: sorted(follow_up_ids) for event_id, follow_up_ids in tx.run(query, ids=list(ids))}
