"""Split a claim into sentences, and aggregate the sentences' verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, starmap

import regex

from crossclaim.domain.definitions.justifications import Justification, Word
from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import split_sentences
from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.text.sentences import follows_period
from crossclaim.domain.verdicts.verdict import LABELS, Clause, Evidence, Label, Sentence, Verdict


def split_claim(graph: DocumentGraph) -> list[Offsets]:
    """Return the offsets of the sentences to check.

    A period after a short word ("in Rio. His") ends a sentence if the parser starts an EDU there.
    A sentence with no letters, such as a score, is merged into the previous one. A list marker such as "2." is omitted.
    """
    first_edus = {first for first, _ in split_sentences(graph)}
    first_edus |= {index for index, (start, _) in enumerate(graph.edus) if follows_period(graph.text, start)}
    sentence_offsets: list[Offsets] = []
    for start, end in starmap(graph.get_offsets, pairwise([*sorted(first_edus), len(graph.edus)])):
        if regex.search(r"\p{L}", text := graph.text[start:end]):
            sentence_offsets.append((start, end))
        elif not regex.fullmatch(r"\W*(?:\d{1,2}[.)])?\W*", text):
            sentence_offsets.append((sentence_offsets.pop()[0] if sentence_offsets else start, end))
    return sentence_offsets or [graph.get_offsets(0, len(graph.edus))]


def aggregate_verdicts(claim: str, sentence_verdicts: Sequence[tuple[int, Verdict]]) -> Verdict:
    """Aggregate (sentence start offset, verdict) pairs into one verdict on `claim`.

    The most severe verdict determines the label, and its evidence comes first.

    >>> first = Verdict("Two died.", Label.ENTAILMENT, dict(zip(LABELS, (0.9, 0.1, 0.0))), clauses=(), evidence=())
    >>> second = Verdict("Six fled.", Label.NEUTRAL, dict(zip(LABELS, (0.2, 0.7, 0.1))), clauses=(), evidence=())
    >>> verdict = aggregate_verdicts("Two died. Six fled.", [(0, first), (10, second)])
    >>> verdict.label.value, [(sentence.start, sentence.end) for sentence in verdict.sentences]
    ('neutral', [(0, 9), (10, 19)])
    """
    verdicts = [verdict for _, verdict in sentence_verdicts]
    deciding_verdict = max(verdicts, key=_get_severity)
    evidence: dict[tuple[object, int], Evidence] = {}
    for verdict in (deciding_verdict, *verdicts):
        for citation in verdict.evidence:
            evidence.setdefault((citation.document, citation.start), citation)
    index_by_key = {key: index for index, key in enumerate(evidence)}

    sentences: list[Sentence] = []
    clauses: list[Clause] = []
    for start, verdict in sentence_verdicts:
        evidence_indexes = tuple(index_by_key[citation.document, citation.start] for citation in verdict.evidence)
        end = start + len(verdict.claim)
        provenance = verdict.disputed, verdict.stances, verdict.origins, verdict.events
        sentences.append(
            Sentence(start, end, verdict.claim, verdict.label, verdict.probabilities, evidence_indexes, *provenance)
        )
        clauses += [
            replace(
                clause,
                start=start + clause.start,
                end=start + clause.end,
                evidence=tuple(evidence_indexes[index] for index in clause.evidence),
            )
            for clause in verdict.clauses
        ]
    justification = _merge_justifications(
        [(start, verdict.justification) for start, verdict in sentence_verdicts], deciding_verdict.justification
    )
    return replace(
        deciding_verdict,
        claim=claim,
        clauses=tuple(clauses),
        evidence=tuple(evidence.values()),
        justification=justification,
        sentences=tuple(sentences),
    )


def create_no_claim_verdict(text: str) -> Verdict:
    """Return the neutral verdict on a text that asserts nothing."""
    verdict = Verdict.create_without_evidence(text, ((0, len(text)),))
    justification = Justification(reason="The text asserts nothing that can be checked.")
    return aggregate_verdicts(text, [(0, replace(verdict, justification=justification))])


def _get_severity(verdict: Verdict) -> tuple[float, ...]:
    """Return a sort key: the label from entailment to contradiction, then disputed, then lower P(entailment)."""
    return LABELS.index(verdict.label), verdict.disputed, -verdict.probabilities[Label.ENTAILMENT]


def _merge_justifications(
    justifications: Sequence[tuple[int, Justification]], deciding_justification: Justification
) -> Justification:
    """Merge (sentence start offset, justification) pairs, making word offsets relative to the whole claim."""

    def shift_word(word: Word, offset: int) -> Word:
        return replace(word, start=word.start + offset, end=word.end + offset)

    paths = tuple(
        replace(path, target=shift_word(path.target, start))
        for start, justification in justifications
        for path in justification.paths
    )
    sentences = (sentence for _, justification in justifications for sentence in justification.sentences)
    unexplained_words = (
        shift_word(word, start) for start, justification in justifications for word in justification.unexplained
    )
    return replace(
        deciding_justification,
        paths=paths,
        sentences=tuple(dict.fromkeys(sentences)),
        unexplained=tuple(unexplained_words),
        reason=None if paths and not deciding_justification.paths else deciding_justification.reason,
    )
