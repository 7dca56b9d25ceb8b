"""Find pairs of passages that may conflict in a detail, each with the NLI checks that would confirm the conflict."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import regex

from crossclaim.domain.discourse.document_graph import Vectors
from crossclaim.domain.discourse.lexical_edges import find_lexical_edges
from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.discourse.passages import get_passage_vectors, get_passages
from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.languages.cldr import get_unit_names
from crossclaim.domain.languages.word_patterns import split_words
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage
from crossclaim.domain.statements.speakers import are_different_speakers
from crossclaim.domain.text.dates import extract_clock_minutes, extract_date_parts, extract_dateline
from crossclaim.domain.text.mentions import find_unmatched_names
from crossclaim.domain.text.negation import count_negations, remove_negations
from crossclaim.domain.text.numeric_mentions import Amount, NumericMention, extract_amounts, find_unmatched_amounts
from crossclaim.domain.verdicts.verdict import Label

_MIN_ALIGNMENT_SIMILARITY = 0.8
_MIN_TRANSLATION_ALIGNED_FRACTION = 0.6
"""Documents in different languages are translations if this fraction of the longer one's passages is aligned."""
_MIN_PHRASE_SIMILARITY = 0.6
_MIN_TOPIC_SIMILARITY = 0.55
_MIN_CLAUSE_SIMILARITY = 0.5
_UPPERCASE_LETTER = regex.compile(r"\p{Lu}")
_MAX_SIMILARITY_GAP = 0.06
"""How far a passage pair's cosine may be below either passage's best cosine in the other document."""
_MIN_PASSAGE_BYTES = 16
_MAX_PASSAGE_LENGTH = 700


@dataclass(frozen=True, eq=False)
class ComparisonFeatures:
    """A document with the precomputed features by which it is compared."""

    document: ParsedDocument
    mentions: list[NumericMention]
    phrase_vectors: Vectors
    """The vector of each mention's phrase, which names what is counted."""
    casualty_counts: list[tuple[str, NumericMention]]

    @cached_property
    def passages(self) -> list[AnnotatedPassage]:
        return [AnnotatedPassage(self.document, edus) for edus in get_passages(self.document.graph)]

    @property
    def passage_vectors(self) -> Vectors:
        return get_passage_vectors(self.document.graph)

    @cached_property
    def passage_by_edu(self) -> list[AnnotatedPassage]:
        return [passage for passage in self.passages for _ in range(*passage.edus)]

    @cached_property
    def negation_mask(self) -> np.ndarray:
        """A boolean for each EDU: whether it contains a negation."""
        graph = self.document.graph
        return np.array(
            [bool(count_negations(graph.text[start:end], self.document.language)) for start, end in graph.edus]
        )


@dataclass(frozen=True)
class NliCheck:
    """Passes if the NLI model gives `expected_label` at least `min_probability`."""

    premise: str
    hypothesis: str
    expected_label: Label
    min_probability: float


@dataclass(frozen=True)
class ConflictCandidate:
    """Two passages that conflict if all `checks` pass."""

    conflict_type: str
    priority: float
    left: AnnotatedPassage
    right: AnnotatedPassage
    checks: tuple[NliCheck, ...]
    amount_spans: tuple[Offsets, Offsets] | None = None


def align_passages(
    left: ComparisonFeatures, right: ComparisonFeatures
) -> list[tuple[AnnotatedPassage, AnnotatedPassage, float]]:
    """Return (left passage, right passage, cosine) for passages that make the same statement, except for details.

    If one document is a translation of the other, _MIN_ALIGNMENT_SIMILARITY does not apply.
    """
    edges = find_lexical_edges(left.passage_vectors, right.passage_vectors)
    is_cross_lingual = left.document.language != right.document.language
    min_edge_count = max(_MIN_TRANSLATION_ALIGNED_FRACTION * max(len(left.passages), len(right.passages)), 3)
    is_translation = is_cross_lingual and len(edges) >= min_edge_count
    return [
        (left.passages[edge.left_index], right.passages[edge.right_index], edge.similarity)
        for edge in edges
        if is_translation or edge.similarity >= _MIN_ALIGNMENT_SIMILARITY
    ]


def find_aligned_conflict(left: AnnotatedPassage, right: AnnotatedPassage, cosine: float) -> ConflictCandidate | None:
    """Return a candidate for two aligned passages that differ in a number, date, negation, name or wording, or None."""
    texts = [(passage.text, passage.document.language) for passage in (left, right)]
    if left.text == right.text:
        return None
    if not all(len(text.encode()) >= _MIN_PASSAGE_BYTES and len(text) <= _MAX_PASSAGE_LENGTH for text, _ in texts):
        return None
    text_pairs = ((left.text, right.text), (right.text, left.text))

    def build_candidate(conflict_type: str, base_priority: float, *thresholds: float) -> ConflictCandidate:
        checks = (
            NliCheck(*pair, Label.CONTRADICTION, threshold)
            for pair, threshold in zip(text_pairs, thresholds, strict=False)
        )
        return ConflictCandidate(conflict_type, base_priority + cosine, left, right, tuple(checks))

    left_amounts, right_amounts = (extract_amounts(*pair) for pair in texts)
    left_unmatched = find_unmatched_amounts(left_amounts, right_amounts)
    if left_unmatched and (right_unmatched := find_unmatched_amounts(right_amounts, left_amounts)):
        candidate = build_candidate("date" if left_unmatched[0].is_year else "figure", 5, 0.3)
        spans = _get_document_offsets(left, left_unmatched[0]), _get_document_offsets(right, right_unmatched[0])
        return replace(candidate, amount_spans=spans)
    if any(extract_dateline(*pair) for pair in texts):
        return None
    days = [extract_date_parts(*pair) for pair in texts]
    minutes = [extract_clock_minutes(text) for text, _ in texts]
    if any(
        left_values - right_values and right_values - left_values
        for left_values, right_values in (*zip(*days, strict=True), minutes)
    ):
        return build_candidate("date", 5, 0.3)
    if count_negations(*texts[0]) != count_negations(*texts[1]):
        return build_candidate("negation", 3, 0.8, 0.8)
    values = [{amount.value for amount in side} for side in (left_amounts, right_amounts)]
    if (values[0] - values[1] and values[1] - values[0]) or all(minutes):
        # The NLI model misclassifies different units, bounds and time zones as contradictions.
        return None
    has_unmatched_names = [bool(find_unmatched_names(*pair)) for pair in text_pairs]
    if any(has_unmatched_names) and all(
        has_names or not _UPPERCASE_LETTER.search(text[:9])
        for has_names, (text, _) in zip(has_unmatched_names, texts, strict=True)
    ):
        return build_candidate("name", 2, 0.78, 0.78)
    if cosine >= _MIN_PHRASE_SIMILARITY:
        return build_candidate("wording", 1 + any(has_unmatched_names) - 2 * cosine, 0.95, 0.95)
    return None


def find_numeric_conflicts(left: ComparisonFeatures, right: ComparisonFeatures) -> Iterator[ConflictCandidate]:
    """Yield candidates for incompatible numbers with similar phrases, except casualty counts.

    The checks test that both numbers count the same thing: each passage must entail the other's phrase with its own
    number substituted.
    """
    casualty_mentions = [mention for features in (left, right) for _, mention in features.casualty_counts]
    for row, column in np.argwhere(left.phrase_vectors @ right.phrase_vectors.T >= _MIN_PHRASE_SIMILARITY).tolist():
        sides = ((left, left.mentions[row]), (right, right.mentions[column]))
        (_, left_mention), (_, right_mention) = sides
        passage_pair = left.passage_by_edu[left_mention.edu_index], right.passage_by_edu[right_mention.edu_index]
        cosine = float(passage_pair[0].vector @ passage_pair[1].vector)
        if (
            cosine < _MIN_TOPIC_SIMILARITY
            or left_mention in casualty_mentions
            or right_mention in casualty_mentions
            or left_mention.has_other_date
            or right_mention.has_other_date
        ):
            continue
        if (
            left_mention.amount.is_compatible(right_mention.amount)
            or not _can_conflict(*passage_pair)
            or _has_disjoint_names(*passage_pair)
        ):
            continue
        best_cosines = (
            float((features.passage_vectors @ passage.vector).max())
            for features, passage in zip((right, left), passage_pair, strict=True)
        )
        if any(_is_bare_minute(*side) for side in sides):
            continue
        if left is not right and cosine < max(best_cosines) - _MAX_SIMILARITY_GAP:
            continue
        if any(_is_value_repeated(*pair, is_same_document=left is right) for pair in (sides, sides[::-1])):
            continue
        checks = (_build_substitution_check(*pair) for pair in (sides, sides[::-1]))
        spans = (
            (left_mention.amount.start, left_mention.amount.end),
            (right_mention.amount.start, right_mention.amount.end),
        )
        priority = 2 + cosine + float(left.phrase_vectors[row] @ right.phrase_vectors[column])
        yield ConflictCandidate("figure", priority, *passage_pair, tuple(checks), spans)


def find_negation_conflicts(left: ComparisonFeatures, right: ComparisonFeatures) -> Iterator[ConflictCandidate]:
    """Yield a candidate for each negated EDU of `left` and the most similar EDU of `right` without a negation.

    They conflict if the right passage contradicts the negated EDU, and entails it once the negation is removed.
    """
    graphs = left.document.graph, right.document.graph
    if right.negation_mask.all():
        return
    negated_edus = np.flatnonzero(left.negation_mask)
    cosines = np.where(right.negation_mask, -1, graphs[0].edu_vectors[negated_edus] @ graphs[1].edu_vectors.T)
    for edu, row in zip(negated_edus.tolist(), cosines, strict=True):
        nearest_edu = int(row.argmax())
        passage_pair = left.passage_by_edu[edu], right.passage_by_edu[nearest_edu]
        negated_clause = graphs[0].get_text(edu, edu + 1)
        if (
            row[nearest_edu] >= _MIN_CLAUSE_SIMILARITY
            and _can_conflict(*passage_pair)
            and max(len(passage.text) for passage in passage_pair) <= _MAX_PASSAGE_LENGTH
        ):
            premise = passage_pair[1].text
            affirmative_clause = remove_negations(negated_clause, left.document.language)
            checks = (
                NliCheck(premise, negated_clause, Label.CONTRADICTION, 0.9),
                NliCheck(premise, affirmative_clause, Label.ENTAILMENT, 0.8),
            )
            yield ConflictCandidate("negation", 2 + 2 * float(row[nearest_edu]), *passage_pair, checks)


def find_casualty_conflicts(left: ComparisonFeatures, right: ComparisonFeatures) -> Iterator[ConflictCandidate]:
    """Yield a candidate, which needs no NLI check, for each pair of incompatible casualty counts of one type."""
    for (left_type, left_mention), (right_type, right_mention) in product(left.casualty_counts, right.casualty_counts):
        passage_pair = left.passage_by_edu[left_mention.edu_index], right.passage_by_edu[right_mention.edu_index]
        if (
            left_type == right_type
            and not left_mention.amount.is_compatible(right_mention.amount)
            and _can_conflict(*passage_pair)
        ):
            spans = (
                (left_mention.amount.start, left_mention.amount.end),
                (right_mention.amount.start, right_mention.amount.end),
            )
            yield ConflictCandidate(left_type, 9, *passage_pair, (), spans)


def _can_conflict(left: AnnotatedPassage, right: AnnotatedPassage) -> bool:
    """Return whether the passages are from different documents or different speakers."""
    return left.document is not right.document or are_different_speakers(left.speaker, right.speaker)


def _has_disjoint_names(left: AnnotatedPassage, right: AnnotatedPassage) -> bool:
    """Return whether both passages contain names, and neither contains a name of the other."""
    pairs = ((left.text, right.text), (right.text, left.text))
    return all(
        0 < len(find_unmatched_names(text, "")) == len(find_unmatched_names(text, other_text))
        for text, other_text in pairs
    )


def _is_bare_minute(features: ComparisonFeatures, mention: NumericMention) -> bool:
    """Return whether `mention` is a minute in a phrase that names no subject, as in "in the 15th minute"."""
    text, document = features.document.graph.text, features.document
    next_words = split_words(text[mention.amount.end : mention.phrase_offsets[1]].lower())
    return len(next_words) <= 2 and bool(set(next_words) & get_unit_names(document.language, "duration-minute"))


def _is_value_repeated(
    side: tuple[ComparisonFeatures, NumericMention],
    other_side: tuple[ComparisonFeatures, NumericMention],
    *,
    is_same_document: bool,
) -> bool:
    """Return whether `other_side` also has the value of `side`, in which case its own mention counts something else.

    The value must be in the same passage as that mention or, unless `is_same_document`, in a similar phrase.
    """
    (features, mention), (other_features, other_mention) = side, other_side
    phrase_vector = features.phrase_vectors[features.mentions.index(mention)]
    similar_mask = other_features.phrase_vectors @ phrase_vector >= _MIN_PHRASE_SIMILARITY
    return any(
        candidate.amount.value == mention.amount.value
        and (candidate.passage == other_mention.passage or (is_similar and not is_same_document))
        for candidate, is_similar in zip(other_features.mentions, similar_mask, strict=True)
    )


def _build_substitution_check(
    side: tuple[ComparisonFeatures, NumericMention], other_side: tuple[ComparisonFeatures, NumericMention]
) -> NliCheck:
    """Return the check that the passage of `side` entails the phrase of `other_side` with the number of `side`."""
    (features, mention), (other_features, other_mention) = side, other_side
    number = features.document.graph.text[mention.amount.start : mention.amount.end]
    text = other_features.document.graph.text
    clause = (
        text[other_mention.phrase_offsets[0] : other_mention.amount.start]
        + number
        + text[other_mention.amount.end : other_mention.phrase_offsets[1]]
    )
    premise = features.passage_by_edu[mention.edu_index].text[:_MAX_PASSAGE_LENGTH]
    return NliCheck(premise, clause.strip(), Label.ENTAILMENT, 0.8)


def _get_document_offsets(passage: AnnotatedPassage, amount: Amount) -> Offsets:
    """Convert the offsets of `amount` in `passage` to offsets in its document."""
    start = passage.document.graph.get_offsets(*passage.edus)[0]
    return start + amount.start, start + amount.end
