"""Combine the RST trees of several documents into one graph, to which both configurations add lexical edges."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import build_induced_tree
from crossclaim.domain.discourse.rst_tree import RELATIONS

EDGE_TYPES = (*RELATIONS, "lexical")
LEXICAL_EDGE_TYPE = EDGE_TYPES.index("lexical")
ROLES = "RNS"
"""The node roles: root, nucleus and satellite."""


@dataclass(frozen=True, eq=False)
class Forest:
    """A graph of N nodes: U EDUs, ordered by document, and then the spans that join them."""

    node_edus: Tensor
    """[N, U]: each node's weights over the EDUs. An EDU's row is one-hot; a span's is the mean of its children's."""
    roles: Tensor
    rst_edges: list[tuple[int, int, int]]

    @classmethod
    def from_selections(cls, selections: Sequence[tuple[DocumentGraph, list[int]]]) -> Forest:
        """Return the forest of the subtrees induced by each (graph, selected EDU indices) pair in `selections`."""
        rows = list(torch.eye(sum(len(edus) for _, edus in selections)))
        roles, edges, node_offset = [0] * len(rows), [], 0
        for graph, edus in selections:
            node_by_range = {(index, index + 1): node_offset + index for index in range(len(edus))}
            for span, left, right in build_induced_tree(graph, edus):
                node_by_range[left[0], right[1]] = len(rows)
                for child, role in zip((node_by_range[left], node_by_range[right]), span.nuclearity, strict=True):
                    edges.append((child, len(rows), EDGE_TYPES.index(span.relation)))
                    roles[child] = ROLES.index(role)
                rows.append((rows[node_by_range[left]] + rows[node_by_range[right]]) / 2)
                roles.append(0)
            node_offset += len(edus)
        return cls(torch.stack(rows), torch.tensor(roles), edges)

    def build_edges(self, lexical_edges: Iterable[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Return the edge index [2, E] and edge types [E] of the RST edges and `lexical_edges`, in both directions."""
        rows = [*self.rst_edges, *((source, target, LEXICAL_EDGE_TYPE) for source, target in lexical_edges)]
        forward_edges = torch.tensor(rows, dtype=torch.long).reshape(-1, 3).T
        all_edges = torch.cat([forward_edges, forward_edges[[1, 0, 2]]], 1)
        return all_edges[:2], all_edges[2]
