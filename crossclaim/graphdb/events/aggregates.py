"""Aggregate documents by day, language and source, and find each document's most similar predecessor."""

from collections.abc import Mapping, Sequence

from crossclaim.domain.aggregates import Kinship, Overview, Tally
from crossclaim.graphdb.filters import FILTER_CONDITION
from crossclaim.graphdb.store import Transaction

_MAX_TALLY_COUNT = 200
"""The maximum number of languages, and of sources, in an overview."""


def get_overview(tx: Transaction, filter_parameters: Mapping[str, object], event_ids: Sequence[str] | None) -> Overview:
    """Count the documents that match the filter in `event_ids`, or in all events if that is None."""
    query = f"""WITH $filters AS filters MATCH (event:Event)<-[:REPORTS]-(document)
        WHERE {"event.id IN $ids AND" if event_ids is not None else ""} {FILTER_CONDITION}
        WITH count(*) AS document_count, count(DISTINCT event) AS event_count,
            collect([left(document.published, 10), document.language, document.source]) AS rows
        UNWIND [0, 1, 2] AS column CALL (rows, column) {{
            UNWIND rows AS row WITH row[column] AS name, count(*) AS count WHERE name IS NOT NULL
            WITH name, count ORDER BY count DESC, name RETURN collect([name, count]) AS tallies
        }} RETURN document_count, event_count, collect(tallies)"""
    document_count, event_count, columns = tx.run(query, filters=filter_parameters, ids=event_ids).single(strict=True)
    days, languages, sources = ([Tally(*row) for row in column] for column in columns)
    undated_count = document_count - sum(tally.reports for tally in days)
    days.sort(key=lambda tally: tally.name)
    return Overview(
        document_count, event_count, undated_count, days, languages[:_MAX_TALLY_COUNT], sources[:_MAX_TALLY_COUNT]
    )


def get_kinships(tx: Transaction, ids: Sequence[str]) -> dict[str, Kinship]:
    """Map each document id to its original, or else to the most similar linked non-copy that was stored earlier."""
    query = """MATCH (document:Document) WHERE document.id IN $ids CALL (document) {
                   MATCH (document)-[edge:COPY_OF|LINKED]-(other)
                   WHERE CASE type(edge) WHEN 'COPY_OF' THEN startNode(edge) = document
                         ELSE other.serial < document.serial AND NOT (other)-[:COPY_OF]->() END
                   RETURN other.id AS other_id, type(edge) = 'COPY_OF' AS is_copy,
                       2 * vector.similarity.cosine(document.vector, other.vector) - 1 AS cosine
                   ORDER BY is_copy DESC, cosine DESC LIMIT 1
               } RETURN document.id, other_id, cosine, is_copy"""
    return {document_id: Kinship(*fields) for document_id, *fields in tx.run(query, ids=list(ids))}
