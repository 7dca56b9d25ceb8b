from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.discourse.passages import build_induced_tree, find_attachment, get_passages, iter_governing_edus
from tests.support.trees import build_graph, generate_graphs

QUOTATION_GRAPH = build_graph(
    ["The mayor said", "that the dam is safe.", "It was checked in May."],
    [(0, 1, 3, "SN", "attribution"), (1, 2, 3, "NS", "explanation")],
)


def test_clauses_of_one_sentence_form_one_passage():
    assert get_passages(QUOTATION_GRAPH) == [(0, 2), (2, 3)]


def test_later_sentence_of_quotation_is_governed_by_attribution():
    assert list(iter_governing_edus(QUOTATION_GRAPH, (2, 3))) == [0]


def test_attachment_returns_relation_and_role():
    assert find_attachment(QUOTATION_GRAPH, (2, 3)) == ("explanation", "satellite")
    assert find_attachment(QUOTATION_GRAPH, (0, 3)) == (None, None)


@given(generate_graphs())
def test_passages_cover_every_edu_once(graph):
    assert [edu for passage in get_passages(graph) for edu in range(*passage)] == list(range(len(graph.edus)))


@given(generate_graphs(), st.data())
def test_any_edu_subset_induces_one_binary_tree(graph, data):
    edu_indices = sorted(data.draw(st.sets(st.integers(0, len(graph.edus) - 1), min_size=1)))
    roots = {(index, index + 1) for index in range(len(edu_indices))}
    for _, left, right in build_induced_tree(graph, edu_indices):
        roots.remove(left)
        roots.remove(right)
        roots.add((left[0], right[1]))
    assert roots == {(0, len(edu_indices))}
