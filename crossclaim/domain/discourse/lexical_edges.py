"""Compute lexical edges, which connect the EDUs of two documents that have the same meaning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors, normalize_vectors
from crossclaim.domain.discourse.passages import get_passage_vectors, get_passages

MIN_EDGE_SIMILARITY = 0.6
MAX_LINKED_DOCUMENT_COUNT = 64
"""The limit on the documents linked to one document, and therefore on the lexical edges of one EDU."""
_MIN_PARALLEL_EDGE_SIMILARITY = 0.4
_MIN_PARALLEL_EDGE_RATIO = 0.5
"""The fraction of the shorter document's EDUs that must have an edge for the texts to count as parallel."""
_MIN_PARALLEL_EDGE_COUNT = 4
_CONTEXT_WEIGHT = 0.3
_NEAREST_DOCUMENT_COUNT = 6
_MAX_LANGUAGE_COUNT = 32
_BLOCK_SIZE = 1024


class LexicalEdge(NamedTuple):
    left_index: int
    right_index: int
    similarity: float


def find_lexical_edges(left: Vectors, right: Vectors) -> list[LexicalEdge]:
    """Connect the rows of `left` and `right` that are mutual nearest neighbors, so a row has at most one edge.

    The paper's fixed threshold of 0.8 misses about half of the exact translations between scripts, although the nearest
    neighbor is nearly always correct. If most rows match, the texts are parallel, and the lower
    `_MIN_PARALLEL_EDGE_SIMILARITY` applies.

    >>> left = np.array([[1, 0], [0.6, 0.8]], np.float32)
    >>> right = np.array([[0, -1], [1, 0]], np.float32)
    >>> find_lexical_edges(left, right)  # right[1] is nearest to both rows of `left`, but mutual only with left[0].
    [LexicalEdge(left_index=0, right_index=1, similarity=1.0)]
    """
    forward_indexes, similarities = _find_nearest_neighbors(left, right)
    backward_indexes, _ = _find_nearest_neighbors(right, left)
    is_mutual = backward_indexes[forward_indexes] == np.arange(len(left))
    is_edge = is_mutual & (similarities >= MIN_EDGE_SIMILARITY)
    if is_edge.sum() >= max(_MIN_PARALLEL_EDGE_RATIO * min(len(left), len(right)), _MIN_PARALLEL_EDGE_COUNT):
        is_edge = is_mutual & (similarities >= _MIN_PARALLEL_EDGE_SIMILARITY)
    return [
        LexicalEdge(int(row), int(forward_indexes[row]), min(float(similarities[row]), 1.0))
        for row in np.flatnonzero(is_edge)
    ]


def compute_context_vectors(graph: DocumentGraph) -> Vectors:
    """Return each EDU's vector blended with its passage's, which distinguishes one "he said" from another."""
    context = np.repeat(get_passage_vectors(graph), [stop - first for first, stop in get_passages(graph)], axis=0)
    return normalize_vectors((1 - _CONTEXT_WEIGHT) * graph.edu_vectors + _CONTEXT_WEIGHT * context)


def select_documents_to_link(neighbors: Sequence[tuple[str, str]]) -> list[str]:
    """Return the ids of the nearest documents overall and of the nearest in each language.

    `neighbors` are (document id, language) pairs, nearest first.
    """
    nearest_by_language: dict[str, str] = {}
    for document_id, language in neighbors:
        nearest_by_language.setdefault(language, document_id)
    nearest_ids = [document_id for document_id, _ in neighbors[:_NEAREST_DOCUMENT_COUNT]]
    return list(dict.fromkeys(nearest_ids + list(nearest_by_language.values())[:_MAX_LANGUAGE_COUNT]))


def _find_nearest_neighbors(queries: Vectors, candidates: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Return, for each row of `queries`, the index of the nearest row of `candidates` and its similarity.

    Rows are processed in blocks, so that the full similarity matrix of two long documents is never allocated.
    """
    blocks = (queries[start : start + _BLOCK_SIZE] @ candidates.T for start in range(0, len(queries), _BLOCK_SIZE))
    indexes, similarities = zip(*((block.argmax(axis=1), block.max(axis=1)) for block in blocks), strict=True)
    return np.concatenate(indexes), np.concatenate(similarities)
