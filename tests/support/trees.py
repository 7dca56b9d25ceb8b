"""A Hypothesis strategy for RST trees, and the invariants of a well-formed document graph."""

import numpy as np
from hypothesis import strategies as st

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.rst_tree import NUCLEARITIES, RELATIONS, Span


def build_graph(edu_texts, tree=()):
    """Return a graph of `edu_texts` joined by spaces, with the span tuples in `tree` and constant vectors."""
    text = " ".join(edu_texts)
    starts = np.cumsum([0, *(len(edu_text) + 1 for edu_text in edu_texts)]).tolist()
    offsets = tuple((start, start + len(edu_text)) for start, edu_text in zip(starts, edu_texts, strict=False))
    return DocumentGraph(text, offsets, tuple(Span(*span) for span in tree), np.ones((len(edu_texts), 4), np.float16))


@st.composite
def generate_graphs(draw):
    def draw_spans(first, stop):
        if stop - first < 2:
            return []
        split = draw(st.integers(first + 1, stop - 1))
        labels = draw(st.sampled_from(NUCLEARITIES)), draw(st.sampled_from(RELATIONS))
        return [(first, split, stop, *labels), *draw_spans(first, split), *draw_spans(split, stop)]

    edu_strategy = st.sampled_from(
        ["The bridge fell.", "because it rained", "Police said,", "and " + "so on " * 40 + "end"]
    )
    edu_texts = draw(st.lists(edu_strategy, min_size=1, max_size=12))
    return build_graph(edu_texts, draw_spans(0, len(edu_texts)))


def assert_well_formed(graph):
    """Assert that the EDUs cover the text, the tree is binary and in preorder, and the vectors are finite."""
    edu_texts = [graph.text[start:end] for start, end in graph.edus]
    assert all(edu_text and edu_text == edu_text.strip() for edu_text in edu_texts)
    assert "".join("".join(edu_texts).split()) == "".join(graph.text.split())
    stack = [(0, len(graph.edus))]
    for span in graph.tree:
        while stack[-1][1] - stack[-1][0] == 1:
            stack.pop()
        assert (span.first, span.stop) == stack.pop()
        assert span.first < span.split < span.stop
        stack += reversed(span.children)
    assert all(stop - first == 1 for first, stop in stack)
    assert graph.state_sums.shape == (len(graph.edus), 384)
    assert np.isfinite(graph.state_sums).all()
