"""Maintain COPY_OF edges. Every copy points directly to its original, and an original is never a copy."""

from collections.abc import Sequence

from crossclaim.graphdb.store import Transaction


def create_copy_edge(tx: Transaction, copy_id: str, original_id: str) -> None:
    """Mark `copy_id` as a copy of `original_id`, and redirect the copies of `copy_id` to `original_id`."""
    query = """MATCH (copy:Document {id: $copy}), (original:Document {id: $original})
               CREATE (copy)-[:COPY_OF]->(original)
               WITH copy, original MATCH (other_copy)-[old_edge:COPY_OF]->(copy)
               DELETE old_edge CREATE (other_copy)-[:COPY_OF]->(original)"""
    tx.run(query, copy=copy_id, original=original_id).consume()


def promote_earliest_copies(tx: Transaction, document_ids: Sequence[str]) -> None:
    """Make the earliest remaining copy of each of `document_ids` the original of its other copies.

    Call this before deleting those documents.
    """
    query = """MATCH (copy)-[old_edge:COPY_OF]->(document:Document) WHERE document.id IN $ids AND NOT copy.id IN $ids
               DELETE old_edge WITH document, copy ORDER BY copy.published, copy.serial
               WITH document, collect(copy) AS copies WITH copies[0] AS original, copies[1..] AS other_copies
               UNWIND other_copies AS other_copy CREATE (other_copy)-[:COPY_OF]->(original)"""
    tx.run(query, ids=list(document_ids)).consume()
