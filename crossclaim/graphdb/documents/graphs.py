"""Store and load documents' discourse graphs.

Units and RST edges are nodes and relationships, so that Cypher can traverse them. The same EDUs and tree are also
packed into arrays on the document node, with the EDU vectors, so that a check loads a graph as one row.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.lexical_edges import MAX_LINKED_DOCUMENT_COUNT, LexicalEdge
from crossclaim.domain.discourse.rst_tree import NUCLEARITIES, RELATIONS, Span
from crossclaim.domain.text.mentions import extract_mention_keys
from crossclaim.graphdb.store import Transaction

_CREATE_GRAPH = """
MERGE (document:Document {id: $properties.id}) SET document += $properties
WITH document CALL db.create.setNodeVectorProperty(document, 'vector', $vector)
CALL (document) {
    UNWIND $edus AS row CREATE (document)-[:HAS_UNIT]->(unit:EDU) SET unit = row RETURN collect(unit) AS edus
}
CALL (document) {
    UNWIND $spans AS row CREATE (document)-[:HAS_UNIT]->(unit:Span) SET unit = row RETURN collect(unit) AS spans
}
WITH edus + spans AS units
UNWIND $edges AS edge
WITH edge, units[edge[0]] AS parent, units[edge[1]] AS child
CREATE (parent)-[:RST {relation: edge[2], nuclearity: edge[3]}]->(child)
"""
_CREATE_LEXICAL_EDGES = """
MATCH (document:Document {id: $id})-[:HAS_UNIT]->(edu:EDU) WITH document, edu ORDER BY edu.first
WITH document, collect(edu) AS document_edus
UNWIND $rows AS row
MATCH (partner:Document {id: row[0]}) CREATE (document)-[:LINKED]->(partner)
WITH document_edus, row,
    COLLECT { MATCH (partner)-[:HAS_UNIT]->(edu:EDU) RETURN edu ORDER BY edu.first } AS partner_edus
UNWIND row[1] AS link
WITH link, document_edus[link[0]] AS source, partner_edus[link[1]] AS target
CREATE (source)-[:LEXICAL {similarity: link[2]}]->(target)
"""


def create_document_graph(tx: Transaction, metadata: Mapping[str, object], graph: DocumentGraph) -> None:
    """Write a document with its `metadata`, units and RST edges. An edge's nuclearity is its child's: N or S."""
    ranges = [(index, index + 1) for index in range(len(graph.edus))] + [(span.first, span.stop) for span in graph.tree]
    index_by_range = {edu_range: index for index, edu_range in enumerate(ranges)}
    units = [
        dict(zip(("first", "stop", "start", "end"), edu_range + graph.get_offsets(*edu_range), strict=True))
        for edu_range in ranges
    ]
    edges = [
        [index_by_range[span.first, span.stop], index_by_range[child], span.relation, nuclearity]
        for span in graph.tree
        for child, nuclearity in zip(span.children, span.nuclearity, strict=True)
    ]
    tree = [(*span[:3], NUCLEARITIES.index(span.nuclearity), RELATIONS.index(span.relation)) for span in graph.tree]
    properties = {
        **metadata,
        "text": graph.text,
        "mentions": " ".join(sorted(extract_mention_keys(graph.text))),
        "edu_count": len(graph.edus),
        "edus": np.array(graph.edus, "<i4").tobytes(),
        "tree": np.array(tree, "<i4").tobytes(),
        "sums": graph.state_sums.astype("<f2").tobytes(),
    }
    edu_count = len(graph.edus)
    tx.run(
        _CREATE_GRAPH,
        properties=properties,
        vector=graph.vector.tolist(),
        edus=units[:edu_count],
        spans=units[edu_count:],
        edges=edges,
    ).consume()


def delete_document_units(tx: Transaction, document_id: str) -> None:
    """Delete the document's units with their edges, and its LINKED and COMPARED edges."""
    query = """MATCH (document:Document {id: $id})
               CALL (document) { MATCH (document)-[edge:LINKED|COMPARED]-() DELETE edge }
               MATCH (document)-[:HAS_UNIT]->(unit) DETACH DELETE unit"""
    tx.run(query, id=document_id).consume()


def create_lexical_edges(tx: Transaction, document_id: str, links: Mapping[str, Sequence[LexicalEdge]]) -> None:
    """Create LINKED and LEXICAL edges.

    `links` maps each partner document's id to the links from the EDUs of `document_id` to the partner's EDUs.
    """
    partners = [
        [partner_id, [list(link) for link in partner_links]]
        for partner_id, partner_links in links.items()
        if partner_links
    ]
    if partners:
        tx.run(_CREATE_LEXICAL_EDGES, id=document_id, rows=partners).consume()


def get_link_capacities(tx: Transaction, event_id: str, limit: int) -> dict[str, int]:
    """Map up to `limit` of the event's documents to how many more partners each can have, omitting any with 0."""
    query = """MATCH (:Event {id: $id})<-[:REPORTS]-(document)
               WITH document, $max_partner_count - COUNT { (document)-[:LINKED]-() } AS capacity WHERE capacity > 0
               RETURN document.id, capacity ORDER BY document.serial LIMIT $limit"""
    rows = tx.run(query, id=event_id, max_partner_count=MAX_LINKED_DOCUMENT_COUNT, limit=limit)
    return {row[0]: row[1] for row in rows}


def get_graph_versions(tx: Transaction, ids: Sequence[str]) -> dict[str, tuple[str, dict[str, Any]]]:
    """Map each document id to a version that changes with its graph, and the metadata for a `ParsedDocument`."""
    query = """MATCH (document:Document) WHERE document.id IN $ids OPTIONAL MATCH (document)-[:COPY_OF]->(original)
               RETURN document.id, document.accepted + document.analysed_by,
                   document {.language, .published, .source, copy_of: original.id,
                             original_published: original.published}"""
    return {document_id: (version, metadata) for document_id, version, metadata in tx.run(query, ids=list(ids))}


def load_graphs(tx: Transaction, ids: Sequence[str]) -> dict[str, DocumentGraph]:
    query = """MATCH (document:Document) WHERE document.id IN $ids
               RETURN document.id, document.text, document.edus, document.tree, document.sums ORDER BY document.id"""
    return {document_id: _unpack_graph(*columns) for document_id, *columns in tx.run(query, ids=list(ids))}


def _unpack_graph(text: str, edus: bytes, tree: bytes, sums: bytes) -> DocumentGraph:
    offsets = tuple((start, end) for start, end in np.frombuffer(edus, "<i4").reshape(-1, 2).tolist())
    spans = tuple(
        Span(first, split, stop, NUCLEARITIES[nuclearity], RELATIONS[relation])
        for first, split, stop, nuclearity, relation in np.frombuffer(tree, "<i4").reshape(-1, 5).tolist()
    )
    return DocumentGraph(text, offsets, spans, np.frombuffer(sums, "<f2").reshape(len(offsets), -1))
