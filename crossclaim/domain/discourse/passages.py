"""Split a document into passages, the EDU ranges that are classified and quoted, and locate them in its RST tree."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors, normalize_vectors
from crossclaim.domain.discourse.rst_tree import Span
from crossclaim.domain.text.sentences import find_breaks
from crossclaim.domain.verdicts.verdict import Evidence

EduRange = tuple[int, int]
"""A half-open range of EDU indexes: `first..stop-1`."""

_MAX_PASSAGE_LENGTH = 420
_GOVERNING_RELATIONS = ("attribution", "condition")
_MAX_GOVERNED_EDU_COUNT = 8
_MAX_GOVERNOR_EDU_COUNT = 2
_passage_cache: WeakKeyDictionary[DocumentGraph, list[EduRange]] = WeakKeyDictionary()
_vector_cache: WeakKeyDictionary[DocumentGraph, Vectors] = WeakKeyDictionary()


def get_passages(graph: DocumentGraph) -> list[EduRange]:
    """Return the passages of `graph` in text order.

    A passage is a whole sentence, so that a clause stays with its "he denied that". A sentence longer than
    `_MAX_PASSAGE_LENGTH` characters is split recursively at its highest tree node.

    >>> text = "Police said two people died. The road is closed."
    >>> tree = Span(0, 2, 3, "NS", "elaboration"), Span(0, 1, 2, "SN", "attribution")
    >>> graph = DocumentGraph(text, ((0, 11), (12, 28), (29, 48)), tree, np.ones((3, 4), np.float16))
    >>> get_passages(graph)
    [(0, 2), (2, 3)]
    """
    if graph not in _passage_cache:
        _passage_cache[graph] = _split_passages(graph)
    return _passage_cache[graph]


def get_passage_by_edu(graph: DocumentGraph) -> list[EduRange]:
    """Return the passage that contains each EDU, indexed by EDU."""
    return [passage for passage in get_passages(graph) for _ in range(*passage)]


def compute_passage_sums(graph: DocumentGraph) -> Vectors:
    """Return the sum of each passage's token states. Normalizing a row gives that passage's vector."""
    return np.add.reduceat(graph.state_sums.astype(np.float32), [first for first, _ in get_passages(graph)])


def get_passage_vectors(graph: DocumentGraph) -> Vectors:
    if graph not in _vector_cache:
        _vector_cache[graph] = normalize_vectors(compute_passage_sums(graph))
    return _vector_cache[graph]


def split_sentences(graph: DocumentGraph) -> list[EduRange]:
    """Return the EDU range of each sentence. A sentence starts at a punctuation break that also starts an EDU."""
    boundaries = find_breaks(graph.text)
    first_edus = [index for index, (start, _) in enumerate(graph.edus) if index == 0 or start in boundaries]
    return list(pairwise([*first_edus, len(graph.edus)]))


def _split_passages(graph: DocumentGraph) -> list[EduRange]:
    size_by_split = {span.split: span.stop - span.first for span in graph.tree}
    passages, pending_ranges = [], split_sentences(graph)
    while pending_ranges:
        first, stop = pending_ranges.pop()
        start, end = graph.get_offsets(first, stop)
        if end - start <= _MAX_PASSAGE_LENGTH or stop - first == 1:
            passages.append((first, stop))
        else:
            split = max(range(first + 1, stop), key=size_by_split.__getitem__)
            pending_ranges += [(first, split), (split, stop)]
    return sorted(passages)


def iter_governing_edus(graph: DocumentGraph, passage: EduRange) -> Iterator[int]:
    """Yield the indexes of the EDUs outside `passage` that are its attribution or its condition."""
    for span, side in _find_ancestors(graph, passage):
        (first, stop), sibling = span.children[side], span.children[1 - side]
        is_within_limits = (
            stop - first <= _MAX_GOVERNED_EDU_COUNT and sibling[1] - sibling[0] <= _MAX_GOVERNOR_EDU_COUNT
        )
        if is_within_limits and span.relation in _GOVERNING_RELATIONS and span.nuclearity[1 - side] == "S":
            yield from range(*sibling)


def build_evidence(graph: DocumentGraph, passage: EduRange, document: str | int, score: float) -> Evidence:
    relation, role = find_attachment(graph, passage)
    attribution_edus = find_attribution(graph, passage)
    attributed_to = graph.get_text(*attribution_edus) if attribution_edus else None
    start, end = graph.get_offsets(*passage)
    return Evidence(document, start, end, graph.get_text(*passage), score, relation, role, attributed_to)


def find_attribution(graph: DocumentGraph, passage: EduRange) -> EduRange | None:
    """Return the satellite of the attribution that covers most of `passage`, or None.

    The satellite must be inside the passage or govern it.
    """
    max_overlap = 0
    best_satellite: EduRange | None = None
    for span in graph.tree:
        if span.relation == "attribution" and span.nuclearity != "NN":
            nucleus, satellite = span.children if span.nuclearity == "NS" else span.children[::-1]
            overlap = min(nucleus[1], passage[1]) - max(nucleus[0], passage[0])
            if overlap <= max_overlap:
                continue
            if satellite[0] in range(*passage) or satellite[0] in iter_governing_edus(graph, passage):
                max_overlap, best_satellite = overlap, satellite
    return best_satellite


def find_attachment(graph: DocumentGraph, passage: EduRange) -> tuple[str, str] | tuple[None, None]:
    """Return the relation and role that attach the lowest node containing `passage` to its parent.

    Both are None if that node is the root.
    """
    path = _find_ancestors(graph, passage)
    if not path:
        return None, None
    span, side = path[-1]
    return span.relation, "nucleus" if span.nuclearity[side] == "N" else "satellite"


def build_induced_tree(graph: DocumentGraph, edus: list[int]) -> list[tuple[Span, EduRange, EduRange]]:
    """Return the spans that join the sorted `edus`, bottom-up, each with its children's index ranges in `edus`."""
    nodes = []
    for span in reversed(graph.tree):
        first, split, stop = (bisect_left(edus, index) for index in span[:3])
        if first < split < stop:
            nodes.append((span, (first, split), (split, stop)))
    return nodes


def _find_ancestors(graph: DocumentGraph, passage: EduRange) -> list[tuple[Span, int]]:
    """Return, from the root down, each span with all of `passage` in one child, and that child's index (0 or 1)."""
    first, stop = passage
    return [
        (span, int(first >= span.split))
        for span in graph.tree
        if span.first <= first and stop <= span.stop and not first < span.split < stop
    ]
