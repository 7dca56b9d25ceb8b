"""Extract the features in which passages about one claim can differ, and test whether a difference is a conflict."""

from dataclasses import dataclass

from crossclaim.domain.languages.casualty_terms import detect_casualty_type
from crossclaim.domain.text.caches import cache_by_text
from crossclaim.domain.text.mentions import extract_name_keys
from crossclaim.domain.text.negation import count_negations
from crossclaim.domain.text.numeric_mentions import Amount, extract_amounts, find_phrase, find_unmatched_amounts


@dataclass(frozen=True)
class StatementFeatures:
    typed_amounts: tuple[tuple[str | None, Amount], ...]
    """A (casualty type, amount) pair for each amount. The type is None if the amount is not a casualty count."""
    casualty_types: frozenset[str]
    is_negated: bool
    name_keys: frozenset[str]

    def get_relevant_amounts(self, claim: StatementFeatures) -> list[Amount]:
        """Return the amounts whose casualty type, or lack of one, matches that of an amount in `claim`."""
        claim_types = {casualty_type for casualty_type, _ in claim.typed_amounts}
        return [amount for casualty_type, amount in self.typed_amounts if casualty_type in claim_types]

    def build_comparison_key(self, claim: StatementFeatures) -> tuple[object, ...]:
        """Return a key that is equal for passages with the same relevant values, negation and names from `claim`."""
        return (
            frozenset(amount.value for amount in self.get_relevant_amounts(claim)),
            self.is_negated,
            self.name_keys & claim.name_keys,
        )

    def pair_casualty_counts(self, claim: StatementFeatures) -> list[tuple[Amount, Amount]]:
        """Return each (passage amount, claim amount) pair that has the same casualty type."""
        return [
            (amount, claim_amount)
            for casualty_type, amount in self.typed_amounts
            for claim_type, claim_amount in claim.typed_amounts
            if casualty_type and casualty_type == claim_type
        ]

    def is_spurious_conflict(self, claim: StatementFeatures) -> bool:
        """Return whether the amounts differ from the claim's only by bound, rounding or unit, and negation agrees."""
        passage_amounts = self.get_relevant_amounts(claim)
        claim_amounts = [amount for _, amount in claim.typed_amounts]
        missing_values = {amount.value for amount in claim_amounts} - {amount.value for amount in passage_amounts}
        return (
            bool(missing_values)
            and self.is_negated == claim.is_negated
            and not find_unmatched_amounts(claim_amounts, passage_amounts)
        )


@cache_by_text(1 << 13)
def extract_statement_features(text: str, language: str) -> StatementFeatures:
    amounts = extract_amounts(text, language)
    phrases = (find_phrase(text, amount, amounts, language) for amount in amounts)
    typed_amounts = (
        (None if amount.is_year else detect_casualty_type(text[start:end], amount.end - start, language), amount)
        for amount, (start, end) in zip(amounts, phrases, strict=True)
    )
    return StatementFeatures(
        tuple(typed_amounts),
        frozenset(filter(None, [detect_casualty_type(text, 0, language)])),
        bool(count_negations(text, language)),
        extract_name_keys(text),
    )
