"""Find each document's passages about a claim, and select those that the verdict model scores individually."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.discourse.passages import get_passage_vectors, get_passages
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage
from crossclaim.domain.statements.features import StatementFeatures, extract_statement_features
from crossclaim.domain.statements.speakers import are_different_speakers
from crossclaim.domain.text.dates import extract_dateline, mentions_other_date, parse_timestamp
from crossclaim.models.checking.claim import Claim

MAX_SCORED_CANDIDATE_COUNT = 5
_MAX_INSPECTED_PASSAGE_COUNT = 4
"""The number of passages in each document, by descending cosine to the claim, whose relevance is computed."""
_MAX_CANDIDATES_PER_DOCUMENT = 2
_MIN_RELEVANCE = 0.45
_CASUALTY_COUNT_BONUS = 0.3
_AMOUNT_BONUS = 0.08
_MIN_CONFLICT_SIMILARITY = 0.55
"""Two candidates can conflict only if their cosine is at least this."""
_MIN_DETAIL_CONFLICT_SIMILARITY = 0.35
"""The lower threshold for two candidates whose amounts or negations differ."""


@dataclass(frozen=True, eq=False)
class StanceCandidate:
    """A passage that is relevant to a claim, and may support or contradict it."""

    passage: AnnotatedPassage
    relevance: float
    features: StatementFeatures
    key: tuple[object, ...]
    """The features that are relevant to the claim: (amount values, negation, names shared with the claim)."""

    def compute_distance(self, other: StanceCandidate) -> float:
        """Return the cosine distance between the passages, plus 0.5 if their keys differ."""
        return 1 - float(self.passage.vector @ other.passage.vector) + 0.5 * (self.key != other.key)


def find_stance_candidates(claim: Claim, documents: Sequence[ParsedDocument]) -> list[StanceCandidate]:
    """Return each document's most relevant passage and that of one other speaker, by descending relevance.

    The order of `documents` does not change the result.
    """
    claim_features = extract_statement_features(claim.text, claim.language)
    candidates = [
        candidate for document in documents for candidate in _iter_document_candidates(claim, claim_features, document)
    ]
    return sorted(
        candidates,
        key=lambda candidate: (-candidate.relevance, candidate.passage.text, candidate.passage.document.graph.text),
    )


def select_candidates_to_score(candidates: Sequence[StanceCandidate]) -> list[StanceCandidate]:
    """Select the most relevant candidate, the latest one, and then those most distant from the selection.

    So a single correction is scored, however many documents repeat the error. Only candidates that could conflict with
    another selected one are returned.
    """
    candidate_by_text: dict[str, StanceCandidate] = {}
    for candidate in candidates:
        candidate_by_text.setdefault(candidate.passage.text, candidate)
    distinct_candidates = list(candidate_by_text.values())
    date_keys = [
        (parse_timestamp(published), -index)
        for index, candidate in enumerate(distinct_candidates)
        if (published := candidate.passage.document.first_published)
    ]
    latest_candidates = [distinct_candidates[-max(date_keys)[1]]] if date_keys else []
    selection = list(dict.fromkeys([*distinct_candidates[:1], *latest_candidates]))
    while len(selection) < min(MAX_SCORED_CANDIDATE_COUNT, len(distinct_candidates)):
        remaining_candidates = (candidate for candidate in distinct_candidates if candidate not in selection)
        next_candidate = max(
            remaining_candidates,
            key=lambda candidate: candidate.relevance * min(map(candidate.compute_distance, selection)),
        )
        selection.append(next_candidate)
    conflicting_candidates = {
        candidate for pair in combinations(selection, 2) if _can_conflict(*pair) for candidate in pair
    }
    return [candidate for candidate in selection if candidate in conflicting_candidates]


def _can_conflict(left: StanceCandidate, right: StanceCandidate) -> bool:
    """Return whether two candidates are about the same topic, and from different speakers or documents.

    Copies of one document can conflict only if their amounts or negations differ.
    """
    left_document, right_document = left.passage.document, right.passage.document
    is_same_text = left_document.graph.text == right_document.graph.text
    if is_same_text and not are_different_speakers(left.passage.speaker, right.passage.speaker):
        return False
    has_different_amounts = left.key[0] and right.key[0] and left.key[0] != right.key[0]
    has_different_details = left.key[1] != right.key[1] or has_different_amounts
    has_same_original = (left_document.copy_of or left_document.id) == (right_document.copy_of or right_document.id)
    if not has_different_details and left_document is not right_document and has_same_original:
        return False
    shared_casualty_types = left.features.casualty_types & right.features.casualty_types
    min_similarity = _MIN_DETAIL_CONFLICT_SIMILARITY if has_different_details else _MIN_CONFLICT_SIMILARITY
    similarity = float(left.passage.vector @ right.passage.vector)
    return bool(has_different_details and shared_casualty_types) or similarity >= min_similarity


def _iter_document_candidates(
    claim: Claim, claim_features: StatementFeatures, document: ParsedDocument
) -> Iterator[StanceCandidate]:
    """Yield the most relevant passage of `document`, and then the most relevant one by a different speaker.

    Relevance is the cosine to `claim`, plus a bonus for amounts and casualty types that match `claim_features`.
    """
    graph, ranges = document.graph, get_passages(document.graph)
    max_edu_cosines = np.maximum.reduceat(graph.edu_vectors @ claim.vector, [first for first, _ in ranges])
    cosines = np.maximum(max_edu_cosines, get_passage_vectors(graph) @ claim.vector)
    has_casualty_count = any(casualty_type for casualty_type, _ in claim_features.typed_amounts)
    max_bonus = max(
        _CASUALTY_COUNT_BONUS * has_casualty_count + _AMOUNT_BONUS * bool(claim_features.typed_amounts),
        _CASUALTY_COUNT_BONUS / 2 * bool(claim_features.casualty_types),
    )
    candidates = []
    for index in np.argsort(-cosines, kind="stable")[:_MAX_INSPECTED_PASSAGE_COUNT].tolist():
        if cosines[index] + max_bonus < _MIN_RELEVANCE:
            break
        passage = AnnotatedPassage(document, ranges[index])
        features = extract_statement_features(passage.text, document.language)
        amounts = features.get_relevant_amounts(claim_features)
        has_matching_count = any(
            casualty_type and amount in amounts for casualty_type, amount in features.typed_amounts
        )
        bonus = _CASUALTY_COUNT_BONUS * has_matching_count + _AMOUNT_BONUS * bool(amounts)
        bonus = bonus or _CASUALTY_COUNT_BONUS / 2 * bool(features.casualty_types & claim_features.casualty_types)
        if cosines[index] + bonus >= _MIN_RELEVANCE and not _is_about_other_date(passage, claim):
            key = features.build_comparison_key(claim_features)
            candidates.append(StanceCandidate(passage, float(cosines[index]) + bonus, features, key))
    candidates.sort(key=lambda candidate: -candidate.relevance)
    yield from candidates[:1]
    other_speaker_candidates = [
        candidate
        for candidate in candidates[1:]
        if are_different_speakers(candidate.passage.speaker, candidates[0].passage.speaker)
    ]
    yield from other_speaker_candidates[: _MAX_CANDIDATES_PER_DOCUMENT - 1]


def _is_about_other_date(passage: AnnotatedPassage, claim: Claim) -> bool:
    """Return whether `passage` starts with a date other than its document's, and so describes another event.

    Return False for a document's first passage, for a dateline, and if `claim` itself mentions a date.
    """
    document, (first, _) = passage.document, passage.edus
    first_clause = document.graph.get_text(first, first + 1)
    if not first or mentions_other_date(claim.text, claim.language, None):
        return False
    has_other_date = mentions_other_date(first_clause, document.language, document.published)
    return has_other_date and not extract_dateline(first_clause, document.language)
