from datetime import date

import numpy as np
import pytest

from crossclaim.domain.events.clustering import Cluster, compute_affinity, select_clusters_to_merge


def create_cluster(*rows, days=(), is_pinned=False):
    return Cluster(rows, len(rows), days, is_pinned)


def build_similarity_matrix(size, default=0.1, **overrides):
    """Return a symmetric matrix filled with `default`. A keyword such as `_02=0.7` sets row 0, column 2."""
    matrix = np.full((size, size), default)
    for name, value in overrides.items():
        row, column = int(name[1]), int(name[2])
        matrix[row, column] = matrix[column, row] = value
    return matrix


def test_singleton_affinity_is_similarity_divided_by_default_cohesion():
    assert compute_affinity(create_cluster(0), create_cluster(1), build_similarity_matrix(2, 0.52)) == pytest.approx(
        0.52 / 0.65
    )


def test_document_is_assigned_to_most_similar_event_or_none():
    assert select_clusters_to_merge(
        create_cluster(0), [create_cluster(1), create_cluster(2)], build_similarity_matrix(3, _02=0.7)
    ) == [1]
    assert (
        select_clusters_to_merge(create_cluster(0), [create_cluster(1), create_cluster(2)], build_similarity_matrix(3))
        == []
    )


def test_document_similar_to_two_events_merges_them():
    assert select_clusters_to_merge(
        create_cluster(0), [create_cluster(1), create_cluster(2)], build_similarity_matrix(3, 0.45, _01=0.7, _02=0.65)
    ) == [0, 1]


def test_undated_document_does_not_merge_events_a_year_apart():
    clusters = [create_cluster(1, days=(date(2024, 3, 4),)), create_cluster(2, days=(date(2025, 3, 4),))]
    assert len(select_clusters_to_merge(create_cluster(0), clusters, build_similarity_matrix(3, 0.95))) == 1


def test_pinned_events_never_merge():
    assert (
        len(
            select_clusters_to_merge(
                create_cluster(0),
                [create_cluster(1, is_pinned=True), create_cluster(2, is_pinned=True)],
                build_similarity_matrix(3, 0.95),
            )
        )
        == 1
    )
