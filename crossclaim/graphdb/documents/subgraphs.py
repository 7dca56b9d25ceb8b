"""Read documents' units and edges from Neo4j's nodes and relationships, and not from the packed arrays."""

from collections.abc import Sequence

from crossclaim.domain.discourse.subgraphs import (
    MAX_SUBGRAPH_DEPTH,
    Edge,
    EdgeFilter,
    Unit,
    format_unit_id,
    parse_unit_id,
)
from crossclaim.graphdb.store import Transaction

_SELECTION_CONDITION = """(selection.relations IS NULL OR rst.relation IN selection.relations)
    AND coalesce(rst.nuclearity = selection.nuclearity, true)"""
_GET_SUBGRAPHS = f"""
UNWIND $rows AS selection OPTIONAL MATCH (document:Document {{id: selection.id}})
RETURN document.text, [(document)-[:HAS_UNIT]->(unit) | [unit.first, unit.stop, unit.start, unit.end]],
    [(document)-[:HAS_UNIT]->(span)-[rst:RST]->(child) WHERE {_SELECTION_CONDITION}
        | [span.first, span.stop, child.first, child.stop, rst.relation, rst.nuclearity]],
    [(document)-[:HAS_UNIT]->(edu)-[lexical:LEXICAL]-(other_edu)<-[:HAS_UNIT]-(other_document)
        WHERE other_document.id < document.id
            AND (selection.keeps_all OR EXISTS {{ ()-[rst:RST]->(other_edu) WHERE {_SELECTION_CONDITION} }})
        | [edu.first, other_document.id, other_edu.first, lexical.similarity]]
"""


def get_subgraphs(tx: Transaction, requests: Sequence[tuple[str, EdgeFilter]]) -> list[tuple[list[Unit], list[Edge]]]:
    """Return the selected units and edges for each (document id, edge filter) pair in `requests`.

    A lexical edge is returned with the later of its two documents in id order. When an event is paginated, no edge
    therefore appears twice, or before both of its endpoints.
    """
    rows = [
        {"id": document_id, "keeps_all": edge_filter.is_unrestricted, **vars(edge_filter)}
        for document_id, edge_filter in requests
    ]
    result = tx.run(_GET_SUBGRAPHS, rows=rows)
    subgraphs = []
    for (document_id, edge_filter), (text, unit_rows, rst_rows, lexical_rows) in zip(requests, result, strict=True):
        edges = [
            Edge("rst", format_unit_id(document_id, *row[:2]), format_unit_id(document_id, *row[2:4]), *row[4:])
            for row in sorted(rst_rows or ())
        ]
        endpoints = {unit for edge in edges for unit in (edge.source, edge.target)}
        units = [Unit.from_edu_range(document_id, text, *row) for row in sorted(unit_rows or ())]
        edges += [
            Edge(
                "lexical",
                format_unit_id(document_id, edu, edu + 1),
                format_unit_id(other_id, other_edu, other_edu + 1),
                similarity=similarity,
            )
            for edu, other_id, other_edu, similarity in sorted(lexical_rows or ())
            if edge_filter.is_unrestricted or format_unit_id(document_id, edu, edu + 1) in endpoints
        ]
        subgraphs.append(([unit for unit in units if edge_filter.is_unrestricted or unit.id in endpoints], edges))
    return subgraphs


def get_neighborhood_unit_ids(tx: Transaction, center_id: str, depth: int) -> set[str]:
    """Return the ids of the units within `depth` edges of `center_id`, inclusive; empty if it does not exist."""
    document_id, first, stop = parse_unit_id(center_id)
    query = f"""MATCH (:Document {{id: $id}})-[:HAS_UNIT]->(center {{first: $first, stop: $stop}})
                MATCH (center)-[:RST|LEXICAL*0..{min(depth, MAX_SUBGRAPH_DEPTH):d}]-(unit) WITH DISTINCT unit
                MATCH (document)-[:HAS_UNIT]->(unit) RETURN document.id, unit.first, unit.stop"""
    return {format_unit_id(*row) for row in tx.run(query, id=document_id, first=first, stop=stop)}
