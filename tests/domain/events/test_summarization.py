import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.events import summarization
from crossclaim.domain.events.summarization import ExtractiveSummarizer


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30), st.integers(1, 7))
def test_source_count_is_number_of_distinct_sources_with_similar_passage(passages, block_size):
    summarizer = ExtractiveSummarizer([])
    summarizer._vectors, summarizer._source_indexes = (
        np.eye(4)[[topic for topic, _ in passages]],
        np.array([source for _, source in passages]),
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summarization, "_BLOCK_SIZE", block_size)
        source_counts = summarizer._count_similar_sources(0.5).tolist()
    assert source_counts == [
        len({source for other_topic, source in passages if other_topic == topic}) for topic, _ in passages
    ]
