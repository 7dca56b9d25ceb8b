from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.verdicts.decision import assign_clause_labels
from crossclaim.domain.verdicts.verdict import LABELS, Label


@given(st.sampled_from(LABELS), st.lists(st.lists(st.floats(0, 1), min_size=3, max_size=3), min_size=1, max_size=5))
def test_most_severe_clause_label_equals_claim_label(claim_label, probabilities):
    assert max(assign_clause_labels(claim_label, probabilities), key=LABELS.index) is claim_label


def test_contradiction_is_assigned_to_most_probable_clause():
    probabilities = [[0.8, 0.1, 0.1], [0.5, 0.1, 0.4]]
    assert assign_clause_labels(Label.CONTRADICTION, probabilities) == [Label.ENTAILMENT, Label.CONTRADICTION]
