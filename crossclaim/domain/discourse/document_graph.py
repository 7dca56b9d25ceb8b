"""A document's discourse graph: its elementary discourse units (EDUs), RST tree and vectors."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crossclaim.domain.discourse.rst_tree import Offsets, Span

Vectors = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class DocumentGraph:
    """The result of analyzing a text. `tree` is in pre-order, and is empty if there is only one EDU.

    A row of `state_sums` is the sum of an EDU's token states, so the vector of any EDU range is the normalized sum of
    its rows. It has half precision in memory as in the store, so that a stored and a supplied text give the same
    verdict.
    """

    text: str
    edus: tuple[Offsets, ...]
    tree: tuple[Span, ...]
    state_sums: NDArray[np.float16]

    @cached_property
    def edu_vectors(self) -> Vectors:
        return normalize_vectors(self.state_sums)

    @property
    def vector(self) -> Vectors:
        return self.compute_vector(0, len(self.edus))

    def compute_vector(self, first: int, stop: int) -> Vectors:
        """Return the unit vector of EDUs `first..stop-1`."""
        return normalize_vectors(self.state_sums[first:stop].sum(axis=0, dtype=np.float32))

    def get_offsets(self, first: int, stop: int) -> Offsets:
        """Return the start and end offsets of EDUs `first..stop-1` in `text`."""
        return self.edus[first][0], self.edus[stop - 1][1]

    def find_edu_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of the EDUs that start within offsets `start:end`. This is the inverse of `get_offsets`."""
        return bisect_left(self.edus, (start,)), bisect_left(self.edus, (end,))

    def get_text(self, first: int, stop: int) -> str:
        """Return the text of EDUs `first..stop-1`."""
        return self.text[slice(*self.get_offsets(first, stop))]


def normalize_vectors(vectors: NDArray[np.floating]) -> Vectors:
    """Scale `vectors` to unit length along the last axis, so that a dot product is a cosine similarity."""
    float32_vectors = vectors.astype(np.float32)
    return float32_vectors / np.maximum(np.linalg.norm(float32_vectors, axis=-1, keepdims=True), np.float32(1e-9))
