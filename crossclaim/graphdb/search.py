"""Search for documents by vector similarity and by mention keys (names and numbers)."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from crossclaim.domain.discourse.document_graph import Vectors
from crossclaim.domain.discourse.lexical_edges import MAX_LINKED_DOCUMENT_COUNT
from crossclaim.graphdb.filters import FILTER_CONDITION, is_restrictive_filter
from crossclaim.graphdb.store import Transaction

_MAX_KEY_COUNT = 200
_MAX_EXACT_SEARCH_DOCUMENT_COUNT = 3000
_MAX_ANY_KEY_HIT_COUNT = 100
"""A full-text hit from this rank on needs half of the counted keys. The rest only share a common word."""
_NO_LIMIT = 2**31 - 1
_MAX_WARM_UP_DOCUMENT_COUNT = 50_000
_OVERFETCH_COUNT = 48
"""Extra results requested from an index, to offset its approximation and documents newer than the snapshot."""
_FILTER_CLAUSE = f"WITH *, $filters AS filters WHERE {FILTER_CONDITION}"
_COSINE = "2 * vector.similarity.cosine(document.vector, $vector) - 1"
_EXACT_VECTOR_SEARCH = "MATCH (document:Document) {filter_clause} WITH document, {cosine} AS cosine"
_INDEXED_VECTOR_SEARCH = """MATCH (document:Document)
                SEARCH document IN (VECTOR INDEX document_vector FOR $vector LIMIT $vector_limit) SCORE AS score
                {filter_clause} WITH document, 2 * score - 1 AS cosine"""
_MENTION_SEARCH = """UNION ALL MATCH (document:Document)
                  SEARCH document IN (FULLTEXT INDEX document_mentions FOR $keys LIMIT $mention_limit) SCORE AS score
                  {filter_clause} ORDER BY score DESC LIMIT $limit WITH collect(document) AS hits
                  UNWIND range(0, size(hits) - 1) AS hit_index
                  RETURN hits[hit_index] AS document, null AS cosine, hit_index AS rank"""
_COLLECT_HITS = """
CALL () {{
    {vector_search} RETURN document, cosine, 0 AS rank ORDER BY cosine DESC, document.id LIMIT $limit
    {mention_search}
}}
WITH document, max(cosine) AS cosine, min(rank) AS rank
WITH document, cosine, rank, CASE WHEN size($counted_keys) > 0 THEN ' ' + document.mentions + ' ' END AS mentions
WITH document, cosine, rank, size([key IN $counted_keys WHERE mentions CONTAINS key]) AS shared_key_count
WHERE rank < $max_any_key_hit_count OR 2 * shared_key_count >= size($counted_keys)
MATCH (document)-[:REPORTS]->(event)
RETURN collect([document.id, event.id, CASE WHEN cosine IS NULL THEN {cosine} ELSE cosine END, shared_key_count])
"""


class SearchHit(NamedTuple):
    id: str
    event_id: str
    cosine: float
    shared_key_count: int
    """The number of query keys that the document mentions, or 0 without `count_shared_keys`."""


class Neighbor(NamedTuple):
    id: str
    language: str
    published: str | None
    cosine: float
    is_copy: bool
    has_link_capacity: bool
    """Whether the document has fewer linked partners than the maximum."""


def search_documents(
    tx: Transaction,
    vector: Vectors,
    keys: Collection[str],
    limit: int,
    filter_parameters: Mapping[str, object] | None = None,
    *,
    count_shared_keys: bool = False,
) -> list[SearchHit]:
    """Return up to `limit` documents nearest to `vector`, and up to `limit` more that mention `keys`.

    Mention keys consist of lower-case letters and digits, so they cannot contain Lucene syntax. The vector index is
    approximate and cannot filter. The search is therefore exact if `filter_parameters` is restrictive, or if it is
    passed at all and the store is small.
    """
    is_exact = bool(
        filter_parameters
        and (is_restrictive_filter(filter_parameters) or _count_documents(tx) <= _MAX_EXACT_SEARCH_DOCUMENT_COUNT)
    )
    fragments = {"filter_clause": _FILTER_CLAUSE if filter_parameters else "", "cosine": _COSINE}
    vector_search = _EXACT_VECTOR_SEARCH if is_exact else _INDEXED_VECTOR_SEARCH
    mention_search = _MENTION_SEARCH if keys else ""
    query = _COLLECT_HITS.format(
        vector_search=vector_search.format(**fragments),
        mention_search=mention_search.format(**fragments),
        cosine=_COSINE,
    )
    query_parameters = {
        "vector": vector.tolist(),
        "keys": " ".join(sorted(keys)[:_MAX_KEY_COUNT]),
        "counted_keys": [f" {key} " for key in keys] if count_shared_keys else [],
        "max_any_key_hit_count": _MAX_ANY_KEY_HIT_COUNT,
        "vector_limit": limit + _OVERFETCH_COUNT,
        "mention_limit": _NO_LIMIT if is_exact else limit + _OVERFETCH_COUNT,
    }
    rows = tx.run(query, query_parameters, limit=limit, filters=filter_parameters).value()[0]
    return [SearchHit(*row) for row in rows]


def warm_page_cache(tx: Transaction) -> None:
    """Load the properties that a search reads into Neo4j's page cache. They are scattered across the store files."""
    query = """MATCH (document:Document) WITH document LIMIT $limit MATCH (document)-[:REPORTS]->(event)
               RETURN sum(size(document.id + document.mentions + event.id) + document.serial)"""
    tx.run(query, limit=_MAX_WARM_UP_DOCUMENT_COUNT).consume()


def search_event_documents(
    tx: Transaction,
    event_ids: Sequence[str],
    vector: Vectors,
    limit: int,
    filter_parameters: Mapping[str, object] | None = None,
) -> list[Neighbor]:
    """Return up to `limit` documents of `event_ids`, nearest to `vector` first, by exact search."""
    query = f"""MATCH (event:Event)<-[:REPORTS]-(document) WHERE event.id IN $ids
                {_FILTER_CLAUSE if filter_parameters else ""}
                WITH document, {_COSINE} AS cosine ORDER BY cosine DESC, document.id LIMIT $limit
                RETURN document.id, document.language, document.published, cosine,
                    EXISTS {{ (document)-[:COPY_OF]->() }}, COUNT {{ (document)-[:LINKED]-() }} < $max_partner_count"""
    rows = tx.run(
        query,
        ids=list(event_ids),
        vector=vector.tolist(),
        limit=limit,
        max_partner_count=MAX_LINKED_DOCUMENT_COUNT,
        filters=filter_parameters,
    )
    return [Neighbor(*row) for row in rows]


def _count_documents(tx: Transaction) -> int:
    return tx.run("MATCH (document:Document) RETURN count(document)").value()[0]
