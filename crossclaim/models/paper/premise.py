"""The paper's premise: two documents' RST graphs, fused by lexical edges (its section 4.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.models.checking.fusion import Forest
from crossclaim.models.paper.encoder import LargeEncoder

MAX_EDU_COUNT = 400
"""The limit for each document. Later EDUs are ignored."""
_MIN_LEXICAL_SIMILARITY = 0.8


@dataclass(frozen=True, eq=False)
class Premise:
    """A fused graph of N nodes, of which the first U are EDUs."""

    nodes: Tensor
    edge_index: Tensor
    edge_type: Tensor
    node_edus: Tensor
    """[N, U]: positive where the node contains the EDU."""
    edu_locations: tuple[tuple[int, int], ...]
    """The document index and the EDU index of each EDU."""

    @classmethod
    def from_graphs(cls, graphs: Sequence[DocumentGraph], encoder: LargeEncoder) -> Premise:
        """Encode `graphs`, and add a lexical edge between similar nodes of different documents.

        Raw XLM-R vectors all have cosines near 1, so they are centered on their document's mean for the comparison.
        """
        graph_edus = [(graph, list(range(min(len(graph.edus), MAX_EDU_COUNT)))) for graph in graphs]
        document_matrices = [
            encoder.encode_texts(tuple(graph.get_text(edu, edu + 1) for edu in edus)) for graph, edus in graph_edus
        ]
        edu_locations = tuple((document, edu) for document, (_, edus) in enumerate(graph_edus) for edu in edus)
        forest = Forest.from_selections(graph_edus)
        node_documents = torch.tensor([document for document, _ in edu_locations])[forest.node_edus.argmax(1)]
        centered_vectors = forest.node_edus @ torch.cat([matrix - matrix.mean(0) for matrix in document_matrices])
        unit_vectors = torch.nn.functional.normalize(centered_vectors, eps=1e-3)
        is_similar = unit_vectors @ unit_vectors.T > _MIN_LEXICAL_SIMILARITY
        is_cross_document = node_documents[:, None] < node_documents
        lexical_edges = (is_similar & is_cross_document).nonzero().tolist()
        nodes = forest.node_edus @ torch.cat(document_matrices)
        edge_index, edge_type = forest.build_edges(lexical_edges)
        return cls(nodes, edge_index, edge_type, forest.node_edus, edu_locations)
