"""Summarize an event by extracting the statements that its sources share, and those exclusive to one source."""

from collections.abc import Iterator, Sequence

import numpy as np

from crossclaim.domain.discourse.document_graph import normalize_vectors
from crossclaim.domain.discourse.extraction import DiscourseExtractor
from crossclaim.domain.discourse.passages import compute_passage_sums
from crossclaim.domain.documents import Document
from crossclaim.domain.events.query_results import Point

_MIN_AGREEMENT_SIMILARITY = 0.7
"""Two passages with at least this cosine similarity make the same statement."""
_MIN_OVERLAP_SIMILARITY = 0.6
"""A passage is exclusive only if no passage of another source reaches this cosine similarity to it."""
_MIN_PASSAGE_BYTES = 24
"""In UTF-8. A shorter passage is a byline or a subheading."""
_MAX_ECHO_COUNT = 8
_BLOCK_SIZE = 512


class ExtractiveSummarizer:
    """Ranks the passages of an event's documents. The result does not depend on the order of the documents."""

    def __init__(self, extractors: Sequence[DiscourseExtractor]) -> None:
        extractors = sorted(
            extractors, key=lambda extractor: (_get_source_key(extractor.document), extractor.document.id)
        )
        self._passages, vectors, depths = [], [], []
        for extractor in extractors:
            edu_depths = extractor.compute_satellite_depths()
            passage_sums = compute_passage_sums(extractor.graph)
            for index, passage in enumerate(extractor.passages):
                if len(extractor.graph.get_text(*passage).encode()) >= _MIN_PASSAGE_BYTES:
                    nucleus = min(range(*passage), key=edu_depths.__getitem__)
                    self._passages.append((extractor, passage, (nucleus, nucleus + 1)))
                    vectors.append(passage_sums[index])
                    depths.append(edu_depths[nucleus] + index / len(passage_sums))
        self._vectors = normalize_vectors(np.array(vectors).reshape(len(vectors), -1 if vectors else 1))
        self._depths = depths
        source_keys = [_get_source_key(extractor.document) for extractor, _, _ in self._passages]
        self._source_indexes = np.unique(source_keys, return_inverse=True)[1]

    def iter_summary_points(self) -> Iterator[Point]:
        """Yield the statements that several sources share, in descending order of source count.

        If none is shared, as with a single source, yield every statement, the main nuclei first.
        """
        source_counts = self._count_similar_sources(_MIN_AGREEMENT_SIMILARITY)
        return self._iter_points(source_counts, source_counts >= min(source_counts.max(initial=0), 2))

    def iter_exclusive_points(self) -> Iterator[Point]:
        """Yield the statements that only one source makes."""
        source_counts = self._count_similar_sources(_MIN_OVERLAP_SIMILARITY)
        return self._iter_points(source_counts, source_counts == 1)

    def _count_similar_sources(self, min_similarity: float) -> np.ndarray:
        """Return, for each passage, the number of sources that have a passage with at least `min_similarity` to it.

        Each pair of passages is compared once, and counts for both.
        """
        vectors, source_indexes = self._vectors, self._source_indexes
        has_match = np.zeros((len(vectors), source_indexes.max(initial=0) + 1), bool)
        for start in range(0, len(vectors), _BLOCK_SIZE):
            flat_indexes = np.flatnonzero(vectors[start : start + _BLOCK_SIZE] @ vectors[start:].T >= min_similarity)
            rows, columns = (start + indexes for indexes in np.divmod(flat_indexes, len(vectors) - start))
            has_match[rows, source_indexes[columns]] = has_match[columns, source_indexes[rows]] = True
        return np.count_nonzero(has_match, axis=1)

    def _iter_points(self, source_counts: np.ndarray, is_pending: np.ndarray) -> Iterator[Point]:
        """Yield each statement in the mask `is_pending` once, quoted from the document where its depth is lowest.

        Modify `is_pending` in place.
        """
        for index in np.lexsort((np.array(self._depths), -source_counts)).tolist():
            if is_pending[index]:
                similarities = self._vectors @ self._vectors[index]
                is_pending &= similarities < _MIN_AGREEMENT_SIMILARITY
                extractor, passage, nucleus = self._passages[index]
                similar_indexes = sorted(
                    np.flatnonzero(similarities >= _MIN_AGREEMENT_SIMILARITY).tolist(), key=similarities.__getitem__
                )
                echoes = {
                    other_extractor: edus
                    for other_extractor, edus, _ in map(self._passages.__getitem__, similar_indexes)
                    if other_extractor is not extractor
                }
                echo_quotes = tuple(
                    other_extractor.get_quote(edus)
                    for other_extractor, edus in list(echoes.items())[::-1][:_MAX_ECHO_COUNT]
                )
                yield Point(
                    extractor.get_quote(passage),
                    extractor.get_quote(nucleus),
                    int(source_counts[index]),
                    len(echoes) + 1,
                    echo_quotes,
                )


def _get_source_key(document: Document) -> str:
    """Return the key that groups documents by source.

    A document with no `source` counts as a separate source, which its copies share.
    """
    return f"source {document.source}" if document.source else f"report {document.copy_of or document.id}"
