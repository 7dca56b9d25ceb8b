"""Group documents into events by incremental average-link clustering."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import log, sqrt
from statistics import median_low

import numpy as np

EVENT_SAMPLE_SIZE = 12
"""The maximum number of an event's documents that represent it in a comparison."""
MIN_RELATED_SIMILARITY = 0.42
"""Two documents with at least this similarity have the same topic, though not necessarily the same event."""
_MIN_MERGE_AFFINITY = 0.816
_PRIOR_COHESION = 0.65
"""The typical mean similarity within an event."""
_PRIOR_PAIR_COUNT = 5
"""The weight of the prior, as a number of pseudo-observations."""
_SIZE_RATIO_WEIGHT = 0.11
_SAME_DAY_BONUS = 0.06
_PENALTY_PER_DAY = 0.006
_MAX_DAYS_APART = 30


@dataclass(frozen=True)
class Cluster:
    """An event as a cluster of documents.

    `sample_rows` are the rows of its sampled documents in the similarity matrix. `dates` are the publication dates of
    all its documents.
    """

    sample_rows: tuple[int, ...]
    document_count: int
    dates: tuple[date, ...]
    is_pinned: bool
    """A user specified, renamed, merged or split the event. It can absorb only events that are not pinned."""

    def merge_cluster(self, other: Cluster) -> Cluster:
        return Cluster(
            self.sample_rows + other.sample_rows,
            self.document_count + other.document_count,
            self.dates + other.dates,
            self.is_pinned or other.is_pinned,
        )


def select_clusters_to_merge(cluster: Cluster, candidates: Sequence[Cluster], similarities: np.ndarray) -> list[int]:
    """Return the indexes of the `candidates` that are the same event as `cluster`.

    Merging is greedy: affinities are recomputed after each merge, so one merge can enable the next.

    >>> similarities = np.array([[1.0, 0.3, 0.7], [0.3, 1.0, 0.2], [0.7, 0.2, 1.0]])
    >>> cluster, *candidates = (Cluster((row,), document_count=1, dates=(), is_pinned=False) for row in range(3))
    >>> select_clusters_to_merge(cluster, candidates, similarities)
    [1]
    """
    merged_indexes: list[int] = []
    while pending_indexes := [index for index in range(len(candidates)) if index not in merged_indexes]:
        score, best_index = max(
            (compute_affinity(cluster, candidates[index], similarities), index) for index in pending_indexes
        )
        if score < _MIN_MERGE_AFFINITY:
            break
        cluster = cluster.merge_cluster(candidates[best_index])
        merged_indexes.append(best_index)
    return merged_indexes


def compute_affinity(left: Cluster, right: Cluster, similarities: np.ndarray) -> float:
    """Return the mean similarity between two clusters, divided by the geometric mean of their cohesions.

    The ratio is near 1 for two parts of one event, and lower for distinct but similar events. A size-ratio term favors
    merging a single document into a large event over merging it with another single document. Close median dates add a
    bonus. The result is 0 if they are more than `_MAX_DAYS_APART` apart, or if both clusters are pinned.

    >>> left = Cluster((0,), document_count=1, dates=(date(2024, 3, 4),), is_pinned=False)
    >>> right = Cluster((1,), document_count=1, dates=(date(2024, 3, 9),), is_pinned=False)
    >>> similarities = np.array([[1.0, 0.52], [0.52, 1.0]])
    >>> round(compute_affinity(left, right, similarities), 2)  # 0.52 / 0.65 + 0.06 - 0.006 * 5
    0.83
    """
    if left.is_pinned and right.is_pinned:
        return 0.0
    score = float(similarities[np.ix_(left.sample_rows, right.sample_rows)].mean())
    score /= sqrt(_compute_cohesion(left, similarities) * _compute_cohesion(right, similarities))
    size_ratio = min(left.document_count, EVENT_SAMPLE_SIZE) / min(right.document_count, EVENT_SAMPLE_SIZE)
    score += _SIZE_RATIO_WEIGHT * abs(log(size_ratio))
    if left.dates and right.dates:
        days_apart = abs(median_low(left.dates) - median_low(right.dates)).days
        return score + _SAME_DAY_BONUS - _PENALTY_PER_DAY * days_apart if days_apart <= _MAX_DAYS_APART else 0.0
    return score


def _compute_cohesion(cluster: Cluster, similarities: np.ndarray) -> float:
    """Return the mean pairwise similarity within `cluster`, smoothed toward `_PRIOR_COHESION`.

    It is capped at that value, or an event of translations would be too cohesive to absorb an independent document.
    """
    submatrix = similarities[np.ix_(cluster.sample_rows, cluster.sample_rows)]
    pair_count = len(cluster.sample_rows) * (len(cluster.sample_rows) - 1)
    similarity_sum = submatrix.sum() - submatrix.trace()
    mean = (similarity_sum + _PRIOR_PAIR_COUNT * _PRIOR_COHESION) / (pair_count + _PRIOR_PAIR_COUNT)
    return float(np.clip(mean, MIN_RELATED_SIMILARITY, _PRIOR_COHESION))


def generate_event_id(document_id: str, seed: str) -> str:
    """Derive an id from the event's first document, so that the same input gives the same ids in any store."""
    return "event-" + hashlib.sha256(f"{document_id}\0{seed}".encode()).hexdigest()[:12]
