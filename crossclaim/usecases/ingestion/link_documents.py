"""Link a document to others of its event with lexical edges and COPY_OF edges."""

from collections.abc import Collection, Sequence

from crossclaim.domain.discourse.lexical_edges import (
    MAX_LINKED_DOCUMENT_COUNT,
    find_lexical_edges,
    select_documents_to_link,
)
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.events.duplicates import ContradictionPredicate, is_copy
from crossclaim.domain.store_status import ChangeKind
from crossclaim.domain.text.dates import parse_timestamp
from crossclaim.graphdb.change_log import record_changes
from crossclaim.graphdb.documents.duplicates import create_copy_edge
from crossclaim.graphdb.documents.graphs import create_lexical_edges, get_link_capacities
from crossclaim.graphdb.events.assignment import merge_event_nodes
from crossclaim.graphdb.events.statement_relations import requeue_comparisons
from crossclaim.graphdb.search import Neighbor, search_event_documents
from crossclaim.graphdb.store import Transaction
from crossclaim.usecases.document_cache import DocumentCache

_MAX_NEIGHBOR_COUNT = 400
_MAX_RELINK_COUNT = 100
"""The maximum number of documents of each merged event that are linked to the target event."""
_MAX_ORIGINAL_CANDIDATE_COUNT = 3
_MIN_COPY_SIMILARITY = 0.75


class DocumentLinker:
    def __init__(self, document_cache: DocumentCache) -> None:
        self.load_documents = document_cache.load_documents

    def find_neighbors(self, tx: Transaction, document: ParsedDocument, event_id: str) -> list[Neighbor]:
        """Return the event's other documents, nearest to `document` first."""
        return [
            neighbor
            for neighbor in search_event_documents(tx, [event_id], document.graph.vector, _MAX_NEIGHBOR_COUNT)
            if neighbor.id != document.id
        ]

    def link_document(
        self,
        tx: Transaction,
        document: ParsedDocument,
        neighbors: Sequence[Neighbor],
        capacity: int = MAX_LINKED_DOCUMENT_COUNT,
    ) -> None:
        """Create lexical edges from `document` to at most `capacity` partners selected from `neighbors`."""
        candidates = [(neighbor.id, neighbor.language) for neighbor in neighbors if neighbor.has_link_capacity]
        partner_ids = select_documents_to_link(candidates)[:capacity]
        links = {
            partner.id: find_lexical_edges(document.context_vectors, partner.context_vectors)
            for partner in self.load_documents(tx, partner_ids)
        }
        create_lexical_edges(tx, document.id, links)

    def merge_and_link_events(
        self, tx: Transaction, target_id: str, source_ids: Sequence[str], assignment_method: str | None = None
    ) -> None:
        """Merge `source_ids` into `target_id`, and link the moved documents to the target's documents."""
        for source_id in source_ids:
            capacities = get_link_capacities(tx, source_id, _MAX_RELINK_COUNT)
            for document in self.load_documents(tx, list(capacities)):
                self.link_document(tx, document, self.find_neighbors(tx, document, target_id), capacities[document.id])
            requeue_comparisons(tx, list(capacities))
            merge_event_nodes(tx, target_id, [source_id], assignment_method)
            record_changes(tx, ChangeKind.MERGED, [(target_id, None, source_id)])

    def detect_and_mark_copy(
        self,
        tx: Transaction,
        document: ParsedDocument,
        published: str | None,
        neighbors: Collection[Neighbor],
        is_contradiction: ContradictionPredicate,
    ) -> None:
        """Create a COPY_OF edge if `document` copies one of its nearest `neighbors`, or the reverse.

        The original is the one that was published first. Without distinct dates, it is the more complete one, or else
        the one that was stored first.
        """
        originals = [
            neighbor for neighbor in neighbors if not neighbor.is_copy and neighbor.cosine >= _MIN_COPY_SIMILARITY
        ]
        nearest_originals = originals[:_MAX_ORIGINAL_CANDIDATE_COUNT]
        candidates = self.load_documents(tx, [neighbor.id for neighbor in nearest_originals])
        for neighbor, candidate in zip(nearest_originals, candidates, strict=True):
            pairs = [(document, candidate), (candidate, document)]
            if published and neighbor.published and published != neighbor.published:
                pairs = [pairs[parse_timestamp(published) < parse_timestamp(neighbor.published)]]
            for copy, original in pairs:
                if is_copy(copy, original, is_contradiction):
                    create_copy_edge(tx, copy.id, original.id)
                    return
