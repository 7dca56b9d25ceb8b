"""Reanalyze stored documents after the models have changed, with one transaction per document."""

import random

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.inputs import TreeInput
from crossclaim.graphdb.documents.graphs import create_document_graph, delete_document_units, load_graphs
from crossclaim.graphdb.documents.queries import IngestMetadata, get_documents, get_ingest_metadata
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.graphdb.store_state import (
    finish_reindex,
    is_reindexing,
    list_outdated_document_ids,
    select_current_document_ids,
)
from crossclaim.models.loader import Models
from crossclaim.usecases.ingestion.link_documents import DocumentLinker

_CANDIDATE_COUNT = 32
"""Each worker picks at random from this many outdated documents, so that two rarely pick the same one."""


def reindex_next_document(store: GraphStore, models: Models, linker: DocumentLinker) -> bool:
    """Reanalyze one outdated document, and return whether a reindex is in progress.

    Event assignments and user-supplied trees are preserved.
    """
    if not store.execute_read(is_reindexing):
        return False
    if not (outdated_ids := store.execute_read(list_outdated_document_ids, models.analysis_versions, _CANDIDATE_COUNT)):
        store.execute_write(finish_reindex, models.analysis_versions)
    elif snapshot := store.execute_read(_load_metadata_and_graph, document_id := random.choice(outdated_ids)):
        metadata, old_graph = snapshot
        has_user_tree = metadata.analyzer_version.endswith("+given")
        tree_fields = {"edus": old_graph.edus, "nodes": old_graph.tree}
        graph = models.analyze_text(old_graph.text, TreeInput.model_validate(tree_fields) if has_user_tree else None)
        analyzer_version = models.get_analysis_version(has_user_tree)
        store.execute_write(
            _replace_graph, document_id, metadata, graph, analyzer_version, models.analysis_versions, linker
        )
    return True


def _load_metadata_and_graph(tx: Transaction, document_id: str) -> tuple[IngestMetadata, DocumentGraph] | None:
    graph = load_graphs(tx, [document_id]).get(document_id)
    return (get_ingest_metadata(tx, document_id), graph) if graph else None


def _replace_graph(
    tx: Transaction,
    document_id: str,
    metadata: IngestMetadata,
    graph: DocumentGraph,
    analyzer_version: str,
    current_versions: list[str],
    linker: DocumentLinker,
) -> None:
    """Replace the document's graph, unless it was deleted or changed since `metadata` was read.

    It is linked only to documents in `current_versions`, so that vectors of different models are never linked.
    """
    stored_document = get_documents(tx, [document_id]).get(document_id)
    if not stored_document or get_ingest_metadata(tx, document_id) != metadata:
        return
    delete_document_units(tx, document_id)
    properties = {"id": document_id, "analysed_by": analyzer_version, "tolls": None, "compare_turn": metadata.serial}
    create_document_graph(tx, properties, graph)
    (document,) = linker.load_documents(tx, [document_id])
    neighbors = linker.find_neighbors(tx, document, stored_document.event)
    current_ids = select_current_document_ids(tx, [neighbor.id for neighbor in neighbors], current_versions)
    linker.link_document(tx, document, [neighbor for neighbor in neighbors if neighbor.id in current_ids])
