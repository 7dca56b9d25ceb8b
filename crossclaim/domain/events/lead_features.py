"""Extract names, numbers and dates from a document's lead, to distinguish events that have similar wording."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from crossclaim.domain.text.dates import extract_weekdays, iter_date_mentions
from crossclaim.domain.text.mentions import extract_name_keys, extract_proper_names
from crossclaim.domain.text.quantities import Quantity

_NAME_LEAD_LENGTH = 400
"""The number of leading characters that are searched for names and numbers."""
_DATE_LEAD_LENGTH = 600
"""The number of leading characters that are searched for dates and weekdays."""
_DAY_MISMATCH_PENALTY = 0.035
_YEAR_MISMATCH_PENALTY = 0.085
_NAME_WEIGHT = 0.05
_BASELINE_NAME_OVERLAP = 0.75
_NUMBER_WEIGHT = 0.145
_BASELINE_NUMBER_OVERLAP = 0.6
_NAME_COUNT_THRESHOLD = 3
"""Names are compared only if both documents have more than this many."""
_MAX_DAYS_APART = 2


@dataclass(frozen=True)
class LeadFeatures:
    lead_name_keys: frozenset[object]
    name_keys: frozenset[object]
    lead_values: frozenset[object]
    values: frozenset[object]
    weekdays: frozenset[int]
    days_of_year: frozenset[int]
    latest_year: float | None
    """The latest year that is mentioned anywhere in the text, not only in the lead."""

    @classmethod
    def from_text(cls, text: str, language: str, quantities: Sequence[Quantity]) -> LeadFeatures:
        date_mentions = iter_date_mentions(text[:_DATE_LEAD_LENGTH], language)
        years = (
            quantity.value
            for quantity in quantities
            if 1990 <= quantity.value < 2040 and quantity.end - quantity.start == 4
        )
        return cls(
            frozenset(key for key, _ in extract_proper_names(text[:_NAME_LEAD_LENGTH])),
            frozenset(extract_name_keys(text)),
            frozenset(quantity.value for quantity in quantities if quantity.start < _NAME_LEAD_LENGTH),
            frozenset(quantity.value for quantity in quantities),
            frozenset(extract_weekdays(text[:_DATE_LEAD_LENGTH], language)),
            frozenset(date(2000, mention.month, mention.day).timetuple().tm_yday for mention in date_mentions),
            max(years, default=None),
        )


def compute_similarity_adjustment(left: LeadFeatures, right: LeadFeatures) -> float:
    """Return the term to add to two documents' similarity. It is about 0 for a typical pair from one event."""
    number_overlap = max(
        _compute_overlap(left.lead_values, right.values),
        _compute_overlap(right.lead_values, left.values),
    )
    score = _NUMBER_WEIGHT * (number_overlap - _BASELINE_NUMBER_OVERLAP)
    if min(len(left.name_keys), len(right.name_keys)) > _NAME_COUNT_THRESHOLD:
        name_overlap = max(
            _compute_overlap(left.lead_name_keys, right.name_keys),
            _compute_overlap(right.lead_name_keys, left.name_keys),
        )
        score += _NAME_WEIGHT * (name_overlap - _BASELINE_NAME_OVERLAP)
    day_distances = (
        min((left_day - right_day) % 365, (right_day - left_day) % 365)
        for left_day in left.days_of_year
        for right_day in right.days_of_year
    )
    has_weekday_mismatch = left.weekdays and right.weekdays and not left.weekdays & right.weekdays
    if min(day_distances, default=0) > _MAX_DAYS_APART or has_weekday_mismatch:
        score -= _DAY_MISMATCH_PENALTY
    if left.latest_year and right.latest_year and left.latest_year != right.latest_year:
        score -= _YEAR_MISMATCH_PENALTY
    return score


def _compute_overlap(items: frozenset[object], reference: frozenset[object]) -> float:
    """Return the fraction of `items` that are in `reference`, smoothed toward 0.5."""
    return (len(items & reference) + 0.5) / (len(items) + 1)
