"""Cache stored documents in memory until they change."""

from collections.abc import Sequence
from dataclasses import replace

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.text.caches import TextCache
from crossclaim.graphdb.documents.graphs import get_graph_versions, load_graphs
from crossclaim.graphdb.store import Transaction

_CAPACITY_CHARACTERS = 2_000_000


class DocumentCache:
    """An LRU cache of parsed documents. An event's documents are reread for each new document and each check."""

    def __init__(self) -> None:
        self._cache = TextCache[ParsedDocument](_CAPACITY_CHARACTERS, lambda document: len(document.graph.text) + 500)

    def load_documents(self, tx: Transaction, ids: Sequence[str]) -> list[ParsedDocument]:
        """Return the documents in the order of `ids`, omitting any that are not stored."""
        versions = get_graph_versions(tx, ids) if ids else {}
        documents = {
            document_id: document
            for document_id, (version, _) in versions.items()
            if (document := self._cache.get_value((document_id, version)))
        }
        missing_ids = [document_id for document_id in versions if document_id not in documents]
        for document_id, graph in load_graphs(tx, missing_ids).items() if missing_ids else ():
            documents[document_id] = ParsedDocument(document_id, graph, **versions[document_id][1])
        for document_id, document in documents.items():
            version, metadata = versions[document_id]
            if any(getattr(document, field) != value for field, value in metadata.items()):
                documents[document_id] = replace(document, **metadata)
            self._cache.put_value((document_id, version), documents[document_id])
        return [documents[document_id] for document_id in ids if document_id in documents]
