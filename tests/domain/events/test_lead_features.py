import pytest

from crossclaim.domain.events.lead_features import LeadFeatures, compute_similarity_adjustment
from crossclaim.domain.text.quantities import extract_quantities


@pytest.mark.parametrize(
    ("left_text", "right_text", "expected_penalty"),
    [
        ("It fell on monday.", "It fell on monday.", 0),
        ("It fell on monday.", "It fell.", 0),
        ("It fell on monday.", "It fell on friday.", 0.035),
        ("It fell on 31 december.", "It fell on 1 january.", 0),
        ("It fell on 3 may.", "It fell on 9 may.", 0.035),
        ("It fell in 2019.", "It fell in 2021.", 0.085),
    ],
)
def test_different_day_or_year_lowers_agreement_score(left_text, right_text, expected_penalty):
    prefix = " It was old." * 40
    left, right = (
        LeadFeatures.from_text(prefix + text, "en", extract_quantities(prefix + text, "en"))
        for text in (left_text, right_text)
    )
    score_without_lead_numbers = 0.145 * (0.5 - 0.6)
    assert (
        compute_similarity_adjustment(left, right)
        == compute_similarity_adjustment(right, left)
        == pytest.approx(score_without_lead_numbers - expected_penalty)
    )
