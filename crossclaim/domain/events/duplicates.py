"""Detect whether a document duplicates another: verbatim, lightly edited, or translated."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.lexical_edges import LexicalEdge, find_lexical_edges
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.discourse.passages import EduRange, get_passage_by_edu
from crossclaim.domain.languages.cldr import get_primary_language
from crossclaim.domain.languages.word_patterns import split_words
from crossclaim.domain.text.dates import extract_dateline, extract_weekdays, iter_date_mentions
from crossclaim.domain.text.negation import count_negations
from crossclaim.domain.text.numeric_mentions import exclude_times
from crossclaim.domain.text.quantities import convert_to_metric, extract_quantities, matches_converted_value

AlignedBlock = tuple[EduRange, EduRange]
"""An EDU range of the copy, and the corresponding range of the original."""
ContradictionPredicate = Callable[[str, str], bool]
"""Takes two passages and returns whether they contradict each other."""

_MIN_COPY_COVERAGE = 0.78
"""The fraction of the copy's characters that must be in aligned blocks."""
_MIN_ORIGINAL_COVERAGE = 0.5
_MIN_SHARED_BIGRAM_RATIO = 0.65
_MIN_TRANSLATION_SIMILARITY = 0.68
_MAX_NLI_CHECK_COUNT = 12


def is_copy(copy: ParsedDocument, original: ParsedDocument, contradicts: ContradictionPredicate) -> bool:
    """Return whether `copy` aligns with `original` passage by passage.

    A copy may omit passages, but may not change a number or a negation. `contradicts` is called only if the languages
    differ.
    """
    if copy.graph.text == original.graph.text:
        return True
    edges = find_lexical_edges(copy.context_vectors, original.context_vectors)
    blocks = _align_passages(copy.graph, original.graph, edges)
    copy_coverage, original_coverage = [
        sum(len(document.graph.get_text(*block[side])) for block in blocks) / len(document.graph.text)
        for side, document in enumerate((copy, original))
    ]
    if copy_coverage < _MIN_COPY_COVERAGE or original_coverage < _MIN_ORIGINAL_COVERAGE:
        return False
    if get_primary_language(copy.language) == get_primary_language(original.language):
        return _is_edit(copy, original, blocks)
    return _is_translation(copy, original, blocks, contradicts)


def _is_edit(copy: ParsedDocument, original: ParsedDocument, blocks: list[AlignedBlock]) -> bool:
    """Return whether a same-language `copy` keeps most word bigrams, and changes no negation, date or number.

    Its unaligned text may contain only years and numbers that occur in `original`.
    """
    copy_bigrams, original_bigrams = (
        set(pairwise(split_words(document.graph.text.lower()))) for document in (copy, original)
    )
    if len(copy_bigrams & original_bigrams) < _MIN_SHARED_BIGRAM_RATIO * len(copy_bigrams):
        return False
    gaps = list(_iter_gaps(copy, original, blocks))
    for index, (copy_edus, original_edus) in enumerate(blocks + _select_rewritten_gaps(gaps)):
        copy_text, original_text = copy.graph.get_text(*copy_edus), original.graph.get_text(*original_edus)
        if count_negations(copy_text, copy.language) != count_negations(original_text, original.language):
            return False
        if _has_date_conflict(copy, original, copy_edus, original_edus):
            return False
        if index >= len(blocks):  # The numbers in a gap are compared with the whole original, below.
            continue
        if _extract_values(copy_text, copy.language) != _extract_values(original_text, original.language):
            return False
    added_values = (
        value
        for copy_edus, _ in gaps
        if range(*copy_edus)
        for value in _extract_values(copy.graph.get_text(*copy_edus), copy.language)
    )
    original_values = set(_extract_values(original.graph.text, original.language))
    return all(value in original_values or value in range(1900, 2100) for value in added_values)


def _is_translation(
    copy: ParsedDocument, original: ParsedDocument, blocks: list[AlignedBlock], contradicts: ContradictionPredicate
) -> bool:
    """Return whether the aligned `blocks` are similar enough for a translation, and none of them conflicts.

    Translators often omit numbers and rephrase negations, so a difference alone is not a conflict. A block conflicts
    if both sides have an unmatched number or date, or if it has a negation and `contradicts` returns True for it.
    """
    lengths = [len(copy.graph.get_text(*copy_edus)) for copy_edus, _ in blocks]
    similarities = [
        float(copy.graph.compute_vector(*copy_edus) @ original.graph.compute_vector(*original_edus))
        for copy_edus, original_edus in blocks
    ]
    weighted_sum = sum(similarity * length for similarity, length in zip(similarities, lengths, strict=True))
    if weighted_sum < _MIN_TRANSLATION_SIMILARITY * sum(lengths):
        return False
    gaps = _select_rewritten_gaps(_iter_gaps(copy, original, blocks))
    candidates = []
    for (copy_edus, original_edus), similarity in zip(blocks + gaps, similarities + [0.0] * len(gaps), strict=True):
        copy_text, original_text = copy.graph.get_text(*copy_edus), original.graph.get_text(*original_edus)
        copy_side, original_side = (copy_text, copy.language), (original_text, original.language)
        if _has_unmatched_value(copy_side, original_side) and _has_unmatched_value(original_side, copy_side):
            return False
        if _has_date_conflict(copy, original, copy_edus, original_edus):
            return False
        negation_count = count_negations(*copy_side)
        has_negation_mismatch = negation_count != count_negations(*original_side)
        if has_negation_mismatch or (negation_count and similarity < _MIN_TRANSLATION_SIMILARITY):
            candidates.append((similarity, copy_text, original_text))
    return not any(
        contradicts(copy_text, original_text)
        for _, copy_text, original_text in sorted(candidates)[:_MAX_NLI_CHECK_COUNT]
    )


def _extract_values(text: str, language: str) -> list[float]:
    """Return the numeric values in `text`, except dates and times of day, whose format varies between sources."""
    return [quantity.value for quantity in exclude_times(extract_quantities(text, language), text, language)]


def _has_unmatched_value(source: tuple[str, str], translation: tuple[str, str]) -> bool:
    """Return whether `source` has a number that `translation` lacks, even after unit conversion.

    Each argument is a (text, language) pair.
    """
    source_values = _extract_values(*source)
    translation_values = {quantity.value for quantity in extract_quantities(*translation)} if source_values else set()

    def has_converted_match(value: float) -> bool:
        if any(
            matches_converted_value(converted_value, candidate)
            for converted_value in convert_to_metric(value, *source)
            for candidate in translation_values
        ):
            return True
        return any(
            matches_converted_value(converted_value, value)
            for candidate in translation_values
            for converted_value in convert_to_metric(candidate, *translation)
        )

    return any(value not in translation_values and not has_converted_match(value) for value in source_values)


def _has_date_conflict(
    copy: ParsedDocument, original: ParsedDocument, copy_edus: EduRange, original_edus: EduRange
) -> bool:
    """Return whether each of the two EDU ranges mentions a date or a weekday that the other does not.

    A dateline is ignored, because a copy may have its own.
    """
    day_sets = []
    for document, edus in ((copy, copy_edus), (original, original_edus)):
        text, language = document.graph.get_text(*edus), document.language
        days = {f"{mention.month:02}-{mention.day:02}" for mention in iter_date_mentions(text, language)}
        if dateline := extract_dateline(text, language):
            day_sets.append(days - {dateline[5:]})
        else:
            day_sets.append(days | set(map(str, extract_weekdays(text, language))))
    return bool(day_sets[0] - day_sets[1] and day_sets[1] - day_sets[0])


def _iter_gaps(copy: ParsedDocument, original: ParsedDocument, blocks: list[AlignedBlock]) -> Iterator[AlignedBlock]:
    """Yield the unaligned EDU ranges before, between and after `blocks`. Either range of a pair may be empty."""
    end_block = tuple((len(document.graph.edus),) * 2 for document in (copy, original))
    for previous_block, next_block in pairwise([((0, 0), (0, 0)), *blocks, end_block]):
        yield (previous_block[0][1], next_block[0][0]), (previous_block[1][1], next_block[1][0])


def _select_rewritten_gaps(gaps: Iterable[AlignedBlock]) -> list[AlignedBlock]:
    """Return the gaps that have EDUs in both documents."""
    return [(left, right) for left, right in gaps if range(*left) and range(*right)]


def _align_passages(
    left_graph: DocumentGraph, right_graph: DocumentGraph, edges: Sequence[LexicalEdge]
) -> list[AlignedBlock]:
    """Return the pairs of corresponding runs of whole passages, in the order of both texts."""
    passage_by_edu = get_passage_by_edu(left_graph), get_passage_by_edu(right_graph)
    blocks: list[AlignedBlock] = []
    for edge in _find_monotonic_chain(edges):
        left, right = passage_by_edu[0][edge.left_index], passage_by_edu[1][edge.right_index]
        if blocks and (left[0] < blocks[-1][0][1] or right[0] < blocks[-1][1][1]):
            previous_block = blocks.pop()
            left, right = (previous_block[0][0], left[1]), (previous_block[1][0], right[1])
        blocks.append((left, right))
    return blocks


def _find_monotonic_chain(edges: Sequence[LexicalEdge]) -> list[LexicalEdge]:
    """Return the longest subsequence of `edges` whose indexes increase in both documents."""
    chain_ends: list[int] = []
    chain_positions = []
    sorted_edges = sorted(edges)
    for edge in sorted_edges:
        chain_positions.append(bisect_left(chain_ends, edge.right_index))
        chain_ends[chain_positions[-1] : chain_positions[-1] + 1] = [edge.right_index]
    chain: list[LexicalEdge] = []
    for edge, position in zip(reversed(sorted_edges), reversed(chain_positions), strict=True):
        if position == len(chain_ends) - len(chain) - 1:
            chain.append(edge)
    return chain[::-1]
