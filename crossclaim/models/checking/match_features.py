"""Compare the numbers, days, names and negations of a claim with those of EDUs, in any language and notation."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np

from crossclaim.domain.text.dates import extract_weekdays, iter_date_mentions
from crossclaim.domain.text.mentions import extract_name_keys, extract_proper_names
from crossclaim.domain.text.negation import count_negations
from crossclaim.domain.text.quantities import Quantity, detect_bound, extract_quantities

MATCH_FEATURE_COUNT = 12


@dataclass(frozen=True)
class MatchFeatures:
    """The numbers, days, names and negation of one text."""

    keys: tuple[frozenset[object], ...]
    """Three sets: the numbers without a bound, the days, and the proper names."""
    name_candidates: frozenset[object]
    """All capitalized words, including those that may be capitalized only because they start a sentence."""
    bounds: tuple[tuple[Quantity, int], ...]
    is_negated: bool

    @classmethod
    def from_text(cls, text: str, language: str) -> MatchFeatures:
        bounds = [(quantity, detect_bound(text, quantity)) for quantity in extract_quantities(text, language)]
        days = [
            *extract_weekdays(text, language),
            *((date.month, date.day) for date in iter_date_mentions(text, language)),
        ]
        exact_values = (quantity.value for quantity, direction in bounds if not direction)
        keys = (
            frozenset[object](exact_values),
            frozenset[object](days),
            frozenset[object](key for key, _ in extract_proper_names(text)),
        )
        return cls(keys, frozenset(extract_name_keys(text)), tuple(bounds), bool(count_negations(text, language)))

    @property
    def all_keys(self) -> tuple[frozenset[object], ...]:
        """Like `keys`, but including the numbers with a bound and all of `name_candidates`."""
        return frozenset(quantity.value for quantity, _ in self.bounds), self.keys[1], self.name_candidates


def compare_features(queries: Sequence[MatchFeatures], edus: Sequence[MatchFeatures]) -> np.ndarray:
    """Return the match features [queries, EDUs, MATCH_FEATURE_COUNT]. `queries[0]` is the whole claim.

    For each type of key there are three features: how many of the query's keys the EDU has, how many no EDU has, and
    whether one is missing while this EDU has a key that the claim lacks. The last three are whether the EDU satisfies a
    bound, whether it violates one, and whether exactly one of query and EDU is negated.

    >>> claim = MatchFeatures.from_text("More than 20 people died in Lisbon.", "en")
    >>> edu = MatchFeatures.from_text("The fire in Lisbon killed 12 people.", "en")
    >>> compare_features([claim], [edu]).reshape(4, 3).tolist()  # numbers, days, names, bounds and negation
    [[0.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.0, 1.0, 0.0]]
    """
    evidence_keys = [frozenset().union(*key_sets) for key_sets in zip(*(edu.all_keys for edu in edus), strict=True)]
    rows = []
    for query in queries:
        missing_key_sets = [
            query_keys - present_keys for query_keys, present_keys in zip(query.keys, evidence_keys, strict=True)
        ]
        for edu in edus:
            row = []
            for query_keys, missing_keys, all_edu_keys, edu_keys, claim_keys in zip(
                query.keys, missing_key_sets, edu.all_keys, edu.keys, queries[0].all_keys, strict=True
            ):
                row += [
                    min(len(query_keys & all_edu_keys), 2) / 2,
                    min(len(missing_keys), 2) / 2,
                    bool(missing_keys and edu_keys - claim_keys),
                ]
            bound_checks = _check_bounds(query, edu)
            rows.append([*row, True in bound_checks, False in bound_checks, query.is_negated != edu.is_negated])
    return np.array(rows, np.float32).reshape(len(queries), len(edus), MATCH_FEATURE_COUNT)


def _check_bounds(query: MatchFeatures, edu: MatchFeatures) -> list[bool]:
    """Return for each bound in `query` ("more than", "under") whether the EDU's closest value by ratio satisfies it."""
    values = [quantity.value for quantity, _ in edu.bounds if quantity.value > 0]
    return [
        direction * (min(values, key=lambda value: abs(log(value / limit.value))) - limit.value) >= 0
        for limit, direction in query.bounds
        if direction and values and limit.value > 0
    ]
