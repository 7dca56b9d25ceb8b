"""Remove a deleted document's URL from the jobs, changes and feeds that mention it."""

from collections.abc import Sequence

from neo4j import ManagedTransaction, Session

from crossclaim.domain.identity import redact_id

_REDACT_IDS = """
UNWIND $rows AS row WITH row[0] AS identifier, row[1] AS redacted_id
CALL (identifier, redacted_id) {
    MATCH (item:Item {document: identifier}) SET item.cause = replace(item.cause, identifier, redacted_id)
    FILTER NOT EXISTS { (:Document {id: identifier}) } SET item.document = redacted_id
}
FILTER NOT EXISTS { (:Document {id: identifier}) }
CALL (identifier, redacted_id) { MATCH (change:Change {document: identifier}) SET change.document = redacted_id }
CALL (identifier, redacted_id) { MATCH (change:Change {other: identifier}) SET change.other = redacted_id }
"""
_REDACT_MESSAGES = """
CALL () {
    MATCH (item:Item {state: 'failed'}) WHERE item.document IS NULL
    UNWIND [row IN $rows WHERE item.cause STARTS WITH row[0] + ':'] AS row
    SET item.cause = replace(item.cause, row[0], row[1])
}
MATCH (feed:Feed) WHERE any(row IN $rows WHERE feed.error STARTS WITH row[0] + ':') REMOVE feed.error
"""


def redact_identifiers(tx: ManagedTransaction | Session, identifiers: Sequence[str]) -> None:
    """Redact `identifiers`, which are URLs and document ids. One that is still a stored document's id is kept."""
    for query in (_REDACT_IDS, _REDACT_MESSAGES):
        tx.run(query, rows=[[identifier, redact_id(identifier)] for identifier in identifiers]).consume()
