"""Compare each document with others of its event. Workers do this at low priority."""

import logging

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.errors import UnavailableError
from crossclaim.domain.statements.relations import CONFLICT_KINDS, CasualtyCount, StatementRelation
from crossclaim.domain.store_status import ChangeKind
from crossclaim.graphdb.change_log import record_changes
from crossclaim.graphdb.documents.queries import get_documents
from crossclaim.graphdb.events.statement_relations import (
    find_comparison_partner_ids,
    finish_comparison,
    has_pending_comparisons,
    lease_comparison,
)
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.models.loader import Models
from crossclaim.usecases.document_cache import DocumentCache

log = logging.getLogger(__name__)

MAX_COMPARISON_PARTNER_COUNT = 6


def compare_next_document(
    store: GraphStore, models: Models, document_cache: DocumentCache, *, requested_only: bool
) -> bool:
    """Compare the next queued document, and return whether there was one. Inference runs outside the store lock."""
    if not store.execute_read(has_pending_comparisons, requested_only=requested_only):
        return False
    if not (lease := store.execute_write(lease_comparison, requested_only=requested_only)):
        return False
    document_id, event_id = lease

    def load_document_and_partners(tx: Transaction) -> list[ParsedDocument]:
        partner_ids = find_comparison_partner_ids(tx, document_id, event_id, MAX_COMPARISON_PARTNER_COUNT)
        return document_cache.load_documents(tx, [document_id, *partner_ids])

    parsed_documents = store.execute_read(load_document_and_partners)
    if parsed_documents and parsed_documents[0].id == document_id:
        try:
            results = models.relation_classifier.compare_documents(parsed_documents[0], parsed_documents[1:])
        except UnavailableError:
            raise
        except Exception:
            log.exception("Comparing a document with its event failed")
            results = [], []
        store.execute_write(_save_comparison, document_cache, parsed_documents, *results)
    return True


def _save_comparison(
    tx: Transaction,
    document_cache: DocumentCache,
    parsed_documents: list[ParsedDocument],
    relations: list[StatementRelation],
    casualty_counts: list[CasualtyCount],
) -> None:
    """Store the results of comparing the first of `parsed_documents` with the rest.

    A document that changed in the meantime is skipped, since it is queued for its own comparison.
    """
    current_documents = document_cache.load_documents(tx, [document.id for document in parsed_documents])
    graphs = {document.id: document.graph for document in current_documents}
    unchanged_ids = [
        document.id
        for document in parsed_documents
        if document.id in graphs
        and (graphs[document.id].text, graphs[document.id].edus) == (document.graph.text, document.graph.edus)
    ]
    if parsed_documents[0].id in unchanged_ids:
        valid_relations = [
            relation
            for relation in relations
            if relation.source.document_id in unchanged_ids and relation.target.document_id in unchanged_ids
        ]
        finish_comparison(tx, parsed_documents[0].id, unchanged_ids[1:], valid_relations, casualty_counts)
        conflict_pairs = {
            (relation.source.document_id, relation.target.document_id)
            for relation in valid_relations
            if relation.kind in CONFLICT_KINDS
        }
        event_id = get_documents(tx, unchanged_ids[:1])[unchanged_ids[0]].event
        record_changes(tx, ChangeKind.DISAGREEMENT, [(event_id, *pair) for pair in sorted(conflict_pairs)])
