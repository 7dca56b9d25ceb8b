import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.discourse.document_graph import normalize_vectors
from crossclaim.domain.discourse.lexical_edges import find_lexical_edges, select_documents_to_link


def test_only_mutual_nearest_neighbors_above_threshold_are_linked():
    left = normalize_vectors(np.array([[1, 0, 0], [1, 0.5, 0], [0, 0, 1.0]]))
    right = normalize_vectors(np.array([[0, 1, 0.2], [1, 0.1, 0.0]]))
    assert [edge[:2] for edge in find_lexical_edges(left, right)] == [(0, 1)]


@given(st.integers(0, 1000), st.integers(1, 9), st.integers(1, 9))
def test_linking_is_symmetric_and_one_to_one(seed, left_count, right_count):
    rng = np.random.default_rng(seed)
    left, right = (
        normalize_vectors(rng.normal(size=(left_count, 3))),
        normalize_vectors(rng.normal(size=(right_count, 3))),
    )
    pairs = [edge[:2] for edge in find_lexical_edges(left, right)]
    assert set(pairs) == {(edge.right_index, edge.left_index) for edge in find_lexical_edges(right, left)}
    assert len({left_index for left_index, _ in pairs}) == len({right_index for _, right_index in pairs}) == len(pairs)


def test_low_similarity_match_is_linked_only_in_parallel_texts():
    left, right = np.eye(6, dtype=np.float32)[:5], np.eye(6, dtype=np.float32)[:5]
    right[4] = [0, 0, 0, 0, 0.5, 0.866]
    assert len(find_lexical_edges(left, right)) == 5
    assert len(find_lexical_edges(left[3:], right[3:])) == 1


def test_link_candidates_are_top_k_plus_nearest_per_language():
    neighbors = [(f"en{index}", "en") for index in range(500)]
    assert select_documents_to_link([*neighbors, ("th0", "th"), ("th1", "th")]) == [
        "en0",
        "en1",
        "en2",
        "en3",
        "en4",
        "en5",
        "th0",
    ]
