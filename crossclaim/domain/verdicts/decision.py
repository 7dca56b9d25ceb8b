"""Decide the final verdict among several events, and the label of each clause.

Each event's label is predicted by `models.checking.verdict_model` and revised by `models.checking.stance_aggregation`.
`aggregation` combines the sentences of a claim.
"""

from collections.abc import Sequence
from dataclasses import replace

from crossclaim.domain.verdicts.verdict import LABELS, Label, Occurrence, Verdict


def select_event_verdict(verdicts: Sequence[tuple[tuple[str, str] | None, Verdict]]) -> Verdict:
    """Select one verdict from ((event id, title), verdict) pairs, which are ordered best match first.

    A claim that one event entails is supported, even if a similar event contradicts it. Otherwise a disputed verdict
    takes precedence, and then the best match.
    """
    ranked_verdicts = sorted(verdicts, key=lambda pair: (pair[1].label is not Label.ENTAILMENT, not pair[1].disputed))
    _, best_verdict = ranked_verdicts[0]
    relevant_verdicts = (
        (event, verdict)
        for event, verdict in ranked_verdicts
        if verdict.evidence or verdict.label is not Label.NEUTRAL or verdict is best_verdict
    )
    occurrences = (
        Occurrence(*event, verdict.label, verdict.disputed, verdict.evidence)
        for event, verdict in relevant_verdicts
        if event
    )
    has_evidence = any(verdict.evidence for _, verdict in ranked_verdicts)
    return replace(best_verdict, events=tuple(occurrences) if has_evidence else ())


def assign_clause_labels(claim_label: Label, probabilities: list[list[float]]) -> list[Label]:
    """Return the most probable label of each clause, constrained to be consistent with `claim_label`.

    An entailed claim has only entailed clauses. A neutral claim has a neutral clause and no contradicted clause. A
    contradicted claim has a contradicted clause.

    >>> probabilities = [[0.9, 0.1, 0.0], [0.1, 0.3, 0.6]]  # One row per clause, in the order of `LABELS`.
    >>> [label.value for label in assign_clause_labels(Label.NEUTRAL, probabilities)]
    ['entailment', 'neutral']
    """
    label_index = LABELS.index(claim_label)
    labels = [LABELS[max(range(label_index + 1), key=row.__getitem__)] for row in probabilities]
    if claim_label not in labels:
        labels[max(range(len(labels)), key=lambda index: probabilities[index][label_index])] = claim_label
    return labels
