"""Adjust a verdict by each speaker's stance and publication time: detect disputes and corrections, count origins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.discourse.passages import build_evidence
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage, is_rising
from crossclaim.domain.statements.features import StatementFeatures, extract_statement_features
from crossclaim.domain.statements.provenance import assign_origins
from crossclaim.domain.verdicts.decision import assign_clause_labels
from crossclaim.domain.verdicts.verdict import LABELS, Label, Origins, Stance, Verdict
from crossclaim.models.checking.claim import Claim
from crossclaim.models.checking.stance_candidates import (
    StanceCandidate,
    find_stance_candidates,
    select_candidates_to_score,
)

ClaimProbabilities = list[list[float]]
"""[1 + C, 3]: the label probabilities for the whole claim, and then for each clause."""
PassagePredictor = Callable[[Claim, Sequence[AnnotatedPassage]], list[ClaimProbabilities]]

_MIN_PLAUSIBLE_PROBABILITY = 0.3
_MIN_CONFIDENCE = 0.6
_MIN_OVERRIDE_CONFIDENCE = 0.85
_MAX_SAME_STATEMENT_DISTANCE = 0.25
_ENTAILMENT_INDEX, _, _CONTRADICTION_INDEX = range(3)


@dataclass(frozen=True, eq=False)
class _PassageStance:
    candidate: StanceCandidate
    label: Label
    probabilities: ClaimProbabilities
    """The probabilities of the scored candidate from which `label` is taken."""

    @property
    def passage(self) -> AnnotatedPassage:
        return self.candidate.passage


def aggregate_stances(
    verdict: Verdict,
    claim: Claim,
    documents: dict[str | int, ParsedDocument],
    predict_per_passage: PassagePredictor | None,
) -> Verdict:
    """Return `verdict`, which was predicted from all `documents` jointly, with its stances and origins.

    If there are stances on both sides, the verdict is disputed, unless one side supersedes the other. If there are only
    supporting stances, one with _MIN_OVERRIDE_CONFIDENCE overrides the verdict. Otherwise its label is unchanged.
    """
    candidates = find_stance_candidates(claim, list(documents.values()))
    document_ids = {document: document_id for document_id, document in documents.items()}
    predictions: dict[StanceCandidate, ClaimProbabilities] = {}
    if predict_per_passage and (selection := select_candidates_to_score(candidates)):
        probabilities = predict_per_passage(claim, [candidate.passage for candidate in selection])
        predictions = dict(zip(selection, probabilities, strict=True))
    stances = _assign_stances(claim, candidates, predictions)
    sides = [
        [stance for stance in stances if stance.label is label] for label in (Label.ENTAILMENT, Label.CONTRADICTION)
    ]
    if all(sides):
        superseded_stances = _find_superseded_stances(claim, *sides) or _find_superseded_stances(claim, *sides[::-1])
        current_stances = [stance for stance in stances if stance not in superseded_stances]
        if superseded_stances:
            verdict = _resolve_verdict(verdict, current_stances, document_ids)
        else:
            verdict = _build_disputed_verdict(verdict, sides, document_ids)
    elif verdict.label is not Label.ENTAILMENT and any(
        stance.probabilities[0][_ENTAILMENT_INDEX] >= _MIN_OVERRIDE_CONFIDENCE for stance in sides[0]
    ):
        superseded_stances, current_stances = [], sides[0]
        verdict = _resolve_verdict(verdict, current_stances, document_ids)
    else:
        superseded_stances, current_stances = [], [stance for stance in stances if stance.label is verdict.label]
    current_passages = [(stance.passage, stance.label) for stance in current_stances]
    documents_with_stance = {stance.passage.document for stance in stances}
    current_passages += _find_cited_passages(verdict, documents, candidates, documents_with_stance)
    superseded_passages = [(stance.passage, stance.label) for stance in superseded_stances]
    return _attach_stances(verdict, current_passages, superseded_passages, document_ids)


def _assign_stances(
    claim: Claim, candidates: list[StanceCandidate], predictions: dict[StanceCandidate, ClaimProbabilities]
) -> list[_PassageStance]:
    """Give each of `candidates` the label of its nearest neighbor in `predictions`.

    A neighbor with the same casualty counts and negation is preferred. A candidate is omitted if its neighbor is
    neutral, or has neither the same counts nor a distance within _MAX_SAME_STATEMENT_DISTANCE.
    """
    claim_features = extract_statement_features(claim.text, claim.language)
    labels = {
        candidate: _classify_stance(candidate.features, claim_features, probabilities[0])
        for candidate, probabilities in predictions.items()
    }
    non_neutral_candidates = [candidate for candidate in predictions if labels[candidate] is not Label.NEUTRAL]
    stances = []
    for candidate in candidates if predictions else ():
        same_count_candidates = (
            [other for other in non_neutral_candidates if other.key[:2] == candidate.key[:2]]
            if candidate.features.pair_casualty_counts(claim_features)
            else []
        )
        neighbor = min(same_count_candidates or predictions, key=candidate.compute_distance)
        if neighbor not in non_neutral_candidates:
            continue
        if same_count_candidates or candidate.compute_distance(neighbor) <= _MAX_SAME_STATEMENT_DISTANCE:
            stances.append(_PassageStance(candidate, labels[neighbor], predictions[neighbor]))
    return stances


def _classify_stance(
    passage_features: StatementFeatures, claim_features: StatementFeatures, probabilities: list[float]
) -> Label:
    """Return a passage's label from its NLI `probabilities` and its casualty counts.

    Lower the contradiction threshold from 0.6 to 0.3 if the casualty counts conflict. Return NEUTRAL for a
    contradiction whose numbers differ only by bound, rounding or unit. An equal count with the same negation is an
    entailment if the contradiction probability is below 0.3.

    >>> claim_features = extract_statement_features("12 people were killed.", "en")
    >>> passage_features = extract_statement_features("30 people were killed.", "en")
    >>> _classify_stance(passage_features, claim_features, [0.1, 0.5, 0.4]).name
    'CONTRADICTION'
    """
    count_pairs = passage_features.pair_casualty_counts(claim_features)
    has_count_conflict = count_pairs and not any(
        amount.is_compatible(claim_amount) for amount, claim_amount in count_pairs
    )
    if probabilities[_CONTRADICTION_INDEX] >= (_MIN_PLAUSIBLE_PROBABILITY if has_count_conflict else _MIN_CONFIDENCE):
        return Label.NEUTRAL if passage_features.is_spurious_conflict(claim_features) else Label.CONTRADICTION
    has_same_count = (
        count_pairs
        and any(amount.value == claim_amount.value for amount, claim_amount in count_pairs)
        and passage_features.is_negated == claim_features.is_negated
    )
    if probabilities[_ENTAILMENT_INDEX] >= _MIN_CONFIDENCE:
        return Label.ENTAILMENT
    if has_same_count and probabilities[_CONTRADICTION_INDEX] < _MIN_PLAUSIBLE_PROBABILITY:
        return Label.ENTAILMENT
    return Label.NEUTRAL


def _find_superseded_stances(
    claim: Claim, opposing_stances: list[_PassageStance], stances: list[_PassageStance]
) -> list[_PassageStance]:
    """Return `stances` if one of `opposing_stances` supersedes all of them, else an empty list."""
    claim_features = extract_statement_features(claim.text, claim.language)
    counts = {
        stance: max(
            (amount.value for amount in stance.candidate.features.get_relevant_amounts(claim_features)), default=0
        )
        for stance in opposing_stances + stances
    }
    is_count_rising = bool(claim_features.casualty_types) and is_rising(
        (stance.passage, count) for stance, count in counts.items()
    )

    def is_superseding(stance: _PassageStance, other: _PassageStance) -> bool:
        has_count_grown = (
            is_count_rising and counts[stance] > counts[other] and stance.passage.is_same_day_update(other.passage)
        )
        is_numeric = bool(counts[stance] and counts[other])
        return has_count_grown or stance.passage.supersedes(other.passage, is_numeric=is_numeric)

    are_superseded = any(all(is_superseding(stance, other) for other in stances) for stance in opposing_stances)
    return stances if are_superseded else []


def _resolve_verdict(
    verdict: Verdict, stances: list[_PassageStance], document_ids: dict[ParsedDocument, str | int]
) -> Verdict:
    """Return `verdict` with the label and evidence of the latest of `stances`, preferring confident ones.

    A passage that matches the claim's casualty count but does not entail the whole claim counts as NEUTRAL, and leaves
    an entailed `verdict` unchanged.
    """
    label_index = LABELS.index(stances[0].label)
    latest_stance = max(
        stances,
        key=lambda stance: (
            stance.probabilities[0][label_index] >= _MIN_CONFIDENCE,
            stance.passage.document.first_published or "",
        ),
    )
    claim_probabilities, *clause_probabilities = latest_stance.probabilities
    is_decisive = label_index == _CONTRADICTION_INDEX or claim_probabilities[label_index] == max(claim_probabilities)
    label = latest_stance.label if is_decisive else Label.NEUTRAL
    if label is Label.NEUTRAL and verdict.label is Label.ENTAILMENT:
        return verdict
    if claim_probabilities[LABELS.index(label)] < max(claim_probabilities):
        claim_probabilities = _boost_label(label, claim_probabilities)
    clause_labels = assign_clause_labels(label, clause_probabilities)
    return _relabel_verdict(verdict, label, claim_probabilities, clause_labels, [latest_stance], document_ids)


def _boost_label(label: Label, probabilities: list[float]) -> list[float]:
    """Return the mean of `probabilities` and the one-hot vector of `label`, for a label that a rule has decided."""
    return [
        (probability + (other_label is label)) / 2
        for other_label, probability in zip(LABELS, probabilities, strict=True)
    ]


def _build_disputed_verdict(
    verdict: Verdict, sides: list[list[_PassageStance]], document_ids: dict[ParsedDocument, str | int]
) -> Verdict:
    """Return a disputed NEUTRAL verdict. Its probability is the less confident side's, and at least _MIN_CONFIDENCE."""
    support, denial = sides[0][0], sides[1][0]
    support_probability = support.probabilities[0][_ENTAILMENT_INDEX]
    denial_probability = denial.probabilities[0][_CONTRADICTION_INDEX]
    confidence = max(min(support_probability, denial_probability), _MIN_CONFIDENCE)
    denial_labels = assign_clause_labels(Label.CONTRADICTION, denial.probabilities[1:])
    labels = [Label.NEUTRAL if label is Label.CONTRADICTION else Label.ENTAILMENT for label in denial_labels]
    probabilities = [(1 - confidence) / 2, confidence, (1 - confidence) / 2]
    neutral_verdict = _relabel_verdict(verdict, Label.NEUTRAL, probabilities, labels, [support, denial], document_ids)
    return replace(neutral_verdict, disputed=True)


def _relabel_verdict(
    verdict: Verdict,
    label: Label,
    probabilities: list[float],
    clause_labels: list[Label],
    cited_stances: list[_PassageStance],
    document_ids: dict[ParsedDocument, str | int],
) -> Verdict:
    """Return `verdict` with new labels and probabilities, and with `cited_stances` as its evidence."""
    evidence = (
        build_evidence(
            stance.passage.document.graph,
            stance.passage.edus,
            document_ids[stance.passage.document],
            max(stance.probabilities[0]),
        )
        for stance in cited_stances
    )

    def get_evidence_indices(clause_label: Label) -> tuple[int, ...]:
        if clause_label is label:
            return tuple(range(len(cited_stances)))
        return (0,) if clause_label is Label.ENTAILMENT else ()

    clauses = (
        replace(clause, label=clause_label, evidence=get_evidence_indices(clause_label))
        for clause, clause_label in zip(verdict.clauses, clause_labels, strict=True)
    )
    probability_by_label = dict(zip(LABELS, probabilities, strict=True))
    return replace(
        verdict, label=label, probabilities=probability_by_label, clauses=tuple(clauses), evidence=tuple(evidence)
    )


def _find_cited_passages(
    verdict: Verdict,
    documents: dict[str | int, ParsedDocument],
    candidates: list[StanceCandidate],
    excluded_documents: set[ParsedDocument],
) -> list[tuple[AnnotatedPassage, Label]]:
    """Return the first cited passage and other documents' equivalent passages, each with the verdict's label.

    `excluded_documents`, which already have a stance, are skipped. A NEUTRAL verdict has no such passages.
    """
    if verdict.label is Label.NEUTRAL:
        return []
    candidate_by_text = {(candidate.passage.document, candidate.passage.text): candidate for candidate in candidates}
    cited_candidates = [
        cited_candidate
        for evidence in verdict.evidence[:1]
        if (cited_candidate := candidate_by_text.get((documents[evidence.document], evidence.text)))
    ]
    passage_by_document = {
        candidate.passage.document: candidate.passage
        for candidate in candidates[::-1]
        if any(
            candidate.compute_distance(cited_candidate) <= _MAX_SAME_STATEMENT_DISTANCE
            for cited_candidate in cited_candidates
        )
    }
    for evidence in verdict.evidence[:1]:
        document = documents[evidence.document]
        edus = document.graph.find_edu_range(evidence.start, evidence.end)
        passage_by_document[document] = AnnotatedPassage(document, edus)
    return [
        (passage, verdict.label)
        for document, passage in passage_by_document.items()
        if document not in excluded_documents
    ]


def _attach_stances(
    verdict: Verdict,
    current_passages: list[tuple[AnnotatedPassage, Label]],
    superseded_passages: list[tuple[AnnotatedPassage, Label]],
    document_ids: dict[ParsedDocument, str | int],
) -> Verdict:
    """Return `verdict` with a `Stance` for each passage, superseded ones last, and the current stances' origins."""
    stances: list[Stance] = []
    for label in (Label.ENTAILMENT, Label.CONTRADICTION):
        side = [
            (passage, is_superseded)
            for is_superseded in (False, True)
            for passage, passage_label in (current_passages, superseded_passages)[is_superseded]
            if passage_label is label
        ]
        origin_offset = max((stance.origin or 0 for stance in stances), default=0)
        origins = assign_origins([passage for passage, _ in side])
        for (passage, is_superseded), origin in zip(side, origins, strict=True):
            statement, quote = passage.statement, passage.quote
            location = document_ids[passage.document], quote.start, quote.end, quote.text
            stances.append(
                Stance(
                    *location,
                    label,
                    statement.speaker,
                    statement.source,
                    statement.published,
                    is_superseded,
                    origin and origin_offset + origin,
                )
            )
    stances.sort(key=lambda stance: stance.superseded)
    current_stances = [stance for stance in stances if not stance.superseded]
    return replace(verdict, stances=tuple(stances), origins=Origins.from_stances(current_stances))
