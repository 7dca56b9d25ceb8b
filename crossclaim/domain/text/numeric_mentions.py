"""Extract a document's numeric mentions, each with its bound, its phrase and whether it refers to another date."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations

import regex

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import EduRange, get_passages
from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.languages.cldr import get_conjunctions
from crossclaim.domain.languages.number_words import get_words_for_one
from crossclaim.domain.languages.word_patterns import build_word_pattern
from crossclaim.domain.text.dates import extract_dateline, extract_weekdays, find_time_offsets, mentions_other_date
from crossclaim.domain.text.quantities import (
    Quantity,
    convert_to_metric,
    detect_bound,
    extract_quantities,
    is_approximate,
    matches_converted_value,
)

LEAD_LENGTH = 300
"""In characters. A passage that starts in the lead refers to the document's own event, whatever dates it has."""
_ROUNDING_TOLERANCE = 0.03
"""The relative difference allowed between values with different numbers of significant digits."""
_APPROXIMATION_TOLERANCE = 0.2
"""The relative difference allowed if either value is approximate."""
_MAX_PHRASE_CONTEXT_LENGTH = 110


@dataclass(frozen=True)
class Amount:
    """A number at offsets `start:end` of a text, with its qualifiers."""

    start: int
    end: int
    value: float
    bound: int
    """1 for "at least", -1 for "at most", and 0 for no bound."""
    is_approximate: bool
    metric_values: tuple[float, ...]
    """`value` converted to metric units, for each imperial unit that is mentioned near it."""

    @property
    def is_year(self) -> bool:
        return 1800 <= self.value < 2100 and self.end - self.start == len("2024")

    def is_compatible(self, other: Amount) -> bool:
        """Return whether both amounts can be true, given their bounds, rounding and units.

        >>> lower_bound, exact, higher = extract_amounts("At least 20 died. 23 died. 30 died.", "en")
        >>> lower_bound.is_compatible(exact), exact.is_compatible(higher)
        (True, False)
        """
        low, high = sorted((self, other), key=lambda amount: amount.value)
        relative_gap = (high.value - low.value) / max(high.value, 1e-9)
        if not relative_gap or low.bound > 0 or high.bound < 0:
            return True
        if self.is_year and other.is_year:
            return False
        is_rounded = relative_gap <= _ROUNDING_TOLERANCE and _has_different_precision(low.value, high.value)
        is_nearest_integer = round(low.value) == high.value or round(high.value) == low.value
        is_approximated = relative_gap <= _APPROXIMATION_TOLERANCE and (self.is_approximate or other.is_approximate)
        if is_rounded or is_nearest_integer or is_approximated:
            return True
        pairs = (
            (metric_value, right.value)
            for left, right in permutations((self, other))
            for metric_value in left.metric_values
            if not right.metric_values
        )
        return any(matches_converted_value(*pair) for pair in pairs)


@dataclass(frozen=True)
class NumericMention:
    """An amount in the context of its document. All offsets are relative to the document's text."""

    amount: Amount
    passage: EduRange
    edu_index: int
    phrase_offsets: Offsets
    """The words that state what is counted, delimited by the nearest comma or "and" on each side."""
    has_other_date: bool
    """The passage, up to the end of this EDU, refers to a year or date other than the publication date."""


def exclude_times(quantities: list[Quantity], text: str, language: str) -> list[Quantity]:
    """Return those of `quantities` that are not part of a date or a time of day in `text`."""
    time_ranges = find_time_offsets(text, language) if quantities else ()
    time_offsets = {offset for start, end in time_ranges for offset in range(start, end)}
    return [quantity for quantity in quantities if quantity.start not in time_offsets]


def extract_amounts(text: str, language: str) -> list[Amount]:
    """Return the amounts in `text`, except dates and times of day. The word "one" counts only after a bound.

    >>> amounts = extract_amounts("At least five people died on 4 March, and 120 were hurt.", "en")
    >>> [(amount.value, amount.bound) for amount in amounts]
    [(5.0, 1), (120.0, 0)]
    """
    spelled_ones = (
        Quantity(*match.span(), 1.0, is_spelled_out=True)
        for match in _compile_number_one_pattern(language).finditer(text)
    )
    quantities = extract_quantities(text, language)
    quantities += [
        quantity
        for quantity in spelled_ones
        if detect_bound(text, quantity) and not any(0 <= following.start - quantity.end < 2 for following in quantities)
    ]
    # A bound applies to every mention of its value: "at least five" also bounds a headline's "5 dead".
    bound_by_value = {quantity.value: sign for quantity in quantities if (sign := detect_bound(text, quantity))}
    return [
        Amount(
            *quantity[:3],
            bound_by_value.get(quantity.value, 0),
            is_approximate(text, quantity),
            _get_metric_values(text, quantity, language),
        )
        for quantity in exclude_times(sorted(quantities), text, language)
    ]


def iter_numeric_mentions(graph: DocumentGraph, language: str, published: str | None) -> Iterator[NumericMention]:
    """Yield the numeric mentions in `graph`, except years.

    A passage that mentions no weekday inherits `has_other_date` from the first EDU of the previous passage.
    """
    published = published or extract_dateline(graph.text, language)
    previous_has_other_date = False
    for passage in get_passages(graph):
        passage_start, _ = graph.get_offsets(*passage)
        is_after_lead = passage_start >= LEAD_LENGTH
        text = graph.get_text(*passage)
        amounts = [amount for amount in extract_amounts(text, language) if not amount.is_year]
        inherits_date = previous_has_other_date and not extract_weekdays(text, language)
        for amount in amounts:
            edu_index = max(index for index in range(*passage) if graph.edus[index][0] <= passage_start + amount.start)
            prefix = graph.text[passage_start : graph.edus[edu_index][1]]
            has_other_date = is_after_lead and (inherits_date or mentions_other_date(prefix, language, published))
            start, end = find_phrase(text, amount, amounts, language)
            shifted_amount = replace(amount, start=passage_start + amount.start, end=passage_start + amount.end)
            phrase_offsets = passage_start + start, passage_start + end
            yield NumericMention(shifted_amount, passage, edu_index, phrase_offsets, has_other_date)
        first_edu_text = graph.get_text(passage[0], passage[0] + 1)
        previous_has_other_date = is_after_lead and mentions_other_date(first_edu_text, language, published)


def find_unmatched_amounts(amounts: list[Amount], references: list[Amount]) -> list[Amount]:
    """Return the `amounts` that are compatible with none of `references`."""
    return [amount for amount in amounts if not any(amount.is_compatible(reference) for reference in references)]


def _get_metric_values(text: str, quantity: Quantity, language: str) -> tuple[float, ...]:
    return tuple(convert_to_metric(quantity.value, text[max(quantity.start - 12, 0) : quantity.end + 28], language))


def find_phrase(text: str, amount: Amount, all_amounts: list[Amount], language: str) -> Offsets:
    """Return the offsets of the phrase around `amount`.

    On each side it ends at the nearest delimiter, at another of `all_amounts`, or after `_MAX_PHRASE_CONTEXT_LENGTH`
    characters.
    """
    previous_ends = (neighbor.end for neighbor in all_amounts if neighbor.end < amount.start - 4)
    next_starts = (neighbor.start for neighbor in all_amounts if neighbor.start > amount.end + 4)
    min_offset = max([amount.start - _MAX_PHRASE_CONTEXT_LENGTH, 0, *previous_ends])
    max_offset = min([amount.end + _MAX_PHRASE_CONTEXT_LENGTH, len(text), *next_starts])
    delimiter_pattern = _compile_delimiter_pattern(language)

    if delimiter_ends := [match.end() for match in delimiter_pattern.finditer(text, min_offset, amount.start)]:
        start = delimiter_ends[-1]
    else:
        start = max(text.find(" ", min_offset, amount.start), min_offset) if min_offset else 0

    if next_delimiter := delimiter_pattern.search(text, amount.end, max_offset):
        end = next_delimiter.start()
    else:
        space_offset = text.rfind(" ", amount.end + 1, max_offset) if max_offset < len(text) else -1
        end = space_offset if space_offset > 0 else max_offset
    return start, end


def _has_different_precision(value: float, other_value: float) -> bool:
    return _count_significant_digits(value) != _count_significant_digits(other_value)


def _count_significant_digits(value: float) -> int:
    return len(f"{value:.9e}".partition("e")[0].rstrip("0"))


@lru_cache(256)
def _compile_delimiter_pattern(language: str) -> regex.Pattern[str]:
    return regex.compile(
        rf"(?<!\d)[,:]|[,:](?! ?\d)|[;，、；،\n]| - |{build_word_pattern(get_conjunctions(language))}",
        regex.I | regex.V1,
    )


@lru_cache(256)
def _compile_number_one_pattern(language: str) -> regex.Pattern[str]:
    return regex.compile(build_word_pattern(get_words_for_one(language)), regex.I | regex.V1)
