"""Read stored documents, their versions and their discourse graphs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from crossclaim.domain.aggregates import Kinship
from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.subgraphs import Edge, EdgeFilter, Unit
from crossclaim.domain.documents import Document, Version
from crossclaim.domain.inputs import Filter
from crossclaim.graphdb.documents.graphs import load_graphs
from crossclaim.graphdb.documents.queries import (
    count_undated_documents,
    get_documents,
    get_last_serial,
    list_document_ids,
)
from crossclaim.graphdb.documents.subgraphs import get_neighborhood_unit_ids, get_subgraphs
from crossclaim.graphdb.documents.versions import get_versions
from crossclaim.graphdb.events.aggregates import get_kinships
from crossclaim.graphdb.filters import build_filter_parameters
from crossclaim.graphdb.store import GraphStore


@dataclass(frozen=True)
class DocumentSelection:
    """The documents that pass `filter` and existed at `snapshot`, so that later ones cannot shift a list's pages."""

    filter: Filter
    snapshot: int

    @property
    def parameters(self) -> dict[str, object]:
        return build_filter_parameters(self.filter, self.snapshot)


class DocumentCatalog:
    """A method that takes several ids makes one query, and omits unknown ids from its result."""

    def __init__(self, store: GraphStore) -> None:
        self._read = store.execute_read

    def get_snapshot(self) -> int:
        """Return the current value for `DocumentSelection.snapshot`."""
        return self._read(get_last_serial)

    def list_ids(self, selection: DocumentSelection, after_id: str, limit: int) -> list[str]:
        return self._read(list_document_ids, selection.parameters, after_id, limit)

    def count_undated(self, selection: DocumentSelection) -> int:
        """Return the number of documents that `selection` excludes only because they have no date."""
        return self._read(count_undated_documents, selection.parameters)

    def get_documents(self, ids: Sequence[str]) -> Mapping[str, Document]:
        return self._read(get_documents, ids)

    def get_versions(self, ids: Sequence[str]) -> Mapping[str, list[Version]]:
        return self._read(get_versions, ids)

    def get_kinships(self, ids: Sequence[str]) -> Mapping[str, Kinship]:
        return self._read(get_kinships, ids)

    def load_graphs(self, ids: Sequence[str]) -> Mapping[str, DocumentGraph]:
        return self._read(load_graphs, ids)

    def get_subgraphs(self, requests: Sequence[tuple[str, EdgeFilter]]) -> list[tuple[list[Unit], list[Edge]]]:
        """Return the units and edges for each (document id, edge filter) pair."""
        return self._read(get_subgraphs, requests)

    def get_neighborhoods(self, requests: Sequence[tuple[str, int]]) -> list[set[str]]:
        """Return the ids of the reachable units for each (unit id, depth) pair."""
        return self._read(lambda tx: [get_neighborhood_unit_ids(tx, *request) for request in requests])
