"""Predict a claim's verdict: retrieve passages, run the NLI model and RST-GAT, and select the evidence."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import build_evidence
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage
from crossclaim.domain.verdicts.decision import assign_clause_labels
from crossclaim.domain.verdicts.verdict import LABELS, Clause, Label, Verdict
from crossclaim.models.backbones.dynamic_batching import call_batched
from crossclaim.models.backbones.nli_model import NliModel
from crossclaim.models.checking.candidates import Candidate, find_candidates
from crossclaim.models.checking.claim import Claim
from crossclaim.models.checking.model_input import ModelInput, build_model_input
from crossclaim.models.checking.retrieval import Ranker, RetrievedPassage, select_passages
from crossclaim.models.checking.verdict_heads import VerdictHeads, VerdictLogits

MAX_TOKEN_BUDGET = 300
"""The maximum number of evidence tokens for one claim, regardless of the number of documents."""
_BASE_TOKEN_BUDGET = 110
_BUDGET_PER_CLAIM_TOKEN = 5
"""The budget grows with the claim's length, because a short claim needs little evidence."""
MIN_CITATION_SCORE = 0.25
_MIN_REFUTATION_PROBABILITY = 0.7
_MAX_REFUTATION_CANDIDATE_COUNT = 10
"""The number of uncited passages that are tested individually for a contradiction."""
_MAX_RESCORED_CLAUSE_COUNT = 6


class VerdictModel(nn.Module):
    """The default configuration's model: passage ranker, NLI model, verdict heads and calibration."""

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self.ranker = Ranker()
        self.reader = NliModel(dtype)
        self.heads = VerdictHeads()
        self.label_scale = nn.Parameter(torch.ones(()))
        self.label_shift = nn.Parameter(torch.zeros(3))

    @classmethod
    def from_file(cls, path: Path, dtype: torch.dtype) -> VerdictModel:
        model, weights = cls(dtype), load_file(path)
        if weights.keys() != model.get_trainable_weights().keys():
            raise BadInputError(f"{path} is incompatible with this release. Recreate it with `crossclaim train judge`.")
        model.load_state_dict(weights, strict=False)
        return model.eval()

    def get_trainable_weights(self) -> dict[str, Tensor]:
        """Return all parameters by name, except the NLI model's frozen pretrained weights."""
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def forward(self, inputs: Sequence[ModelInput]) -> list[VerdictLogits]:
        """Return the uncalibrated logits for each of `inputs`."""
        device = self.label_shift.device
        outputs = self.reader([model_input.ids for model_input in inputs])
        return [
            self.heads(model_input.to_device(device), *output)
            for model_input, output in zip(inputs, outputs, strict=True)
        ]

    @torch.no_grad()
    def _predict_logits(self, inputs: Sequence[ModelInput]) -> list[VerdictLogits]:
        return self(inputs)

    def compute_token_budget(self, claim: Claim) -> int:
        claim_token_count = self.reader.count_tokens([claim.text])[0]
        return min(_BASE_TOKEN_BUDGET + _BUDGET_PER_CLAIM_TOKEN * claim_token_count, MAX_TOKEN_BUDGET)

    def retrieve_passages(
        self, claim: Claim, candidates: Sequence[Candidate], graphs: Sequence[DocumentGraph]
    ) -> list[RetrievedPassage]:
        token_counts = self.reader.count_tokens([candidate.text for candidate in candidates])
        scores = self.ranker.score_candidates(candidates)
        return select_passages(candidates, scores, token_counts, graphs, self.compute_token_budget(claim))

    @torch.no_grad()
    def predict_verdict(
        self, claim: Claim, graphs: Sequence[DocumentGraph], document_ids: Sequence[str | int]
    ) -> Verdict:
        """Return the verdict on `claim`. The evidence refers to each of `graphs` by its entry in `document_ids`."""
        candidates = find_candidates(claim, graphs)
        if not any(candidate.is_related for candidate in candidates):
            return Verdict.create_without_evidence(claim.text, claim.clauses)
        passages = self.retrieve_passages(claim, candidates, graphs)
        (logits,) = call_batched(self._predict_logits, [build_model_input(claim, passages, graphs, self.reader)])
        claim_probabilities, *clause_probabilities = self._compute_probabilities(logits)
        label = LABELS[claim_probabilities.index(max(claim_probabilities))]

        evidence_scores = logits.evidence[0].sigmoid().tolist()
        ranked_indices = sorted(range(len(passages)), key=lambda index: -evidence_scores[index])
        cited_indices = [index for index in ranked_indices if evidence_scores[index] >= MIN_CITATION_SCORE]
        if not cited_indices and label is not Label.NEUTRAL:
            cited_indices = ranked_indices[:1]
        refutation = None
        if label is Label.CONTRADICTION:
            refutation = self._find_refutation(claim, passages, ranked_indices, cited_indices, graphs)
        if refutation:
            refuting_index, probability = refutation
            evidence_scores[refuting_index] = probability
            cited_indices = [
                index for index in [*cited_indices, refuting_index] if evidence_scores[index] >= MIN_CITATION_SCORE
            ]
            cited_indices.sort(key=lambda index: -evidence_scores[index])
            logits.evidence[1:, refuting_index] = torch.inf

        best_citations = logits.evidence[1:, cited_indices].argmax(1).tolist() if cited_indices else []
        passage_by_clause = dict(enumerate(cited_indices[citation] for citation in best_citations))
        joint_labels = assign_clause_labels(label, clause_probabilities)
        rescored_clauses = self._rescore_clauses(claim, joint_labels, label, passages, graphs)
        for clause_index, probabilities, passage_index in rescored_clauses:
            clause_probabilities[clause_index] = probabilities
            if probabilities[0] == max(probabilities):
                passage_by_clause[clause_index] = passage_index

        clause_labels = assign_clause_labels(label, clause_probabilities)
        clauses = []
        for clause_index, ((start, end), clause_label) in enumerate(zip(claim.clauses, clause_labels, strict=True)):
            has_evidence = clause_label is not Label.NEUTRAL and clause_index in passage_by_clause
            clause_evidence = [passage_by_clause[clause_index]] if has_evidence else []
            cited_indices += [index for index in clause_evidence if index not in cited_indices]
            evidence_indices = tuple(map(cited_indices.index, clause_evidence))
            clauses.append(Clause(start, end, claim.text[start:end], clause_label, evidence_indices))
        citations = (
            (passages[index].document_index, passages[index].edus, evidence_scores[index]) for index in cited_indices
        )
        evidence = (
            build_evidence(graphs[document_index], edus, document_ids[document_index], score)
            for document_index, edus, score in citations
        )
        probability_by_label = dict(zip(LABELS, claim_probabilities, strict=True))
        return Verdict(claim.text, label, probability_by_label, tuple(clauses), tuple(evidence))

    @torch.no_grad()
    def predict_per_passage(
        self, claim: Claim, annotated_passages: Sequence[AnnotatedPassage]
    ) -> list[list[list[float]]]:
        """Return for each passage, as the only evidence, the label probabilities of the claim and of each clause."""
        inputs = []
        for annotated_passage in annotated_passages:
            graphs = [annotated_passage.document.graph]
            candidates = find_candidates(claim, graphs, only_passage=annotated_passage.edus)
            passages = self.retrieve_passages(claim, candidates, graphs)
            inputs.append(build_model_input(claim, passages, graphs, self.reader))
        return [self._compute_probabilities(logits) for logits in call_batched(self._predict_logits, inputs)]

    def _compute_probabilities(self, logits: VerdictLogits) -> list[list[float]]:
        """Return the calibrated label probabilities [1 + C, 3]: of the whole claim, and then of each clause."""
        return (logits.labels * self.label_scale + self.label_shift).softmax(-1).tolist()

    def _rescore_clauses(
        self,
        claim: Claim,
        labels: list[Label],
        claim_label: Label,
        passages: list[RetrievedPassage],
        graphs: Sequence[DocumentGraph],
    ) -> list[tuple[int, list[float], int]]:
        """Score separately each clause that has a non-entailed claim's label, if there are at least two such clauses.

        Each is scored against its most similar passage, because in a joint pass an unsupported clause also biases the
        other clauses' labels. Return (clause index, label probabilities, passage index) for each.
        """
        if claim_label is Label.ENTAILMENT:
            return []
        matching_indices = [clause_index for clause_index, label in enumerate(labels) if label is claim_label]
        clause_indices = matching_indices[:_MAX_RESCORED_CLAUSE_COUNT]
        if len(clause_indices) < 2:
            return []
        cosines = [
            graphs[passage.document_index].edu_vectors[slice(*passage.edus)] @ claim.clause_vectors[clause_indices].T
            for passage in passages
        ]
        nearest_indices = np.argmax([edu_cosines.max(axis=0) for edu_cosines in cosines], axis=0).tolist()
        pairs = list(zip(clause_indices, nearest_indices, strict=True))
        inputs = [
            build_model_input(claim.extract_clause(clause_index), [passages[passage_index]], graphs, self.reader)
            for clause_index, passage_index in pairs
        ]
        outputs = call_batched(self._predict_logits, inputs)
        return [
            (clause_index, self._compute_probabilities(logits)[0], passage_index)
            for (clause_index, passage_index), logits in zip(pairs, outputs, strict=True)
        ]

    def _find_refutation(
        self,
        claim: Claim,
        passages: list[RetrievedPassage],
        ranked_indices: list[int],
        cited_indices: list[int],
        graphs: Sequence[DocumentGraph],
    ) -> tuple[int, float] | None:
        """Return the index and contradiction probability of an uncited passage that contradicts `claim` by itself.

        Return None if there is none, or if the cited passages already contradict `claim`. The explanation head favors
        passages that are similar to the claim, and a refutation such as "nobody was killed" is not.
        """

        def predict_contradiction(indices: list[int]) -> float:
            model_input = build_model_input(claim, [passages[index] for index in indices], graphs, self.reader)
            (logits,) = call_batched(self._predict_logits, [model_input])
            return self._compute_probabilities(logits)[0][LABELS.index(Label.CONTRADICTION)]

        uncited_indices = [index for index in ranked_indices if index not in cited_indices]
        if not uncited_indices or predict_contradiction(cited_indices) >= 0.5:
            return None
        candidate_indices = uncited_indices[:_MAX_REFUTATION_CANDIDATE_COUNT]
        scored_passages = ((index, predict_contradiction([index])) for index in candidate_indices)
        return next((pair for pair in scored_passages if pair[1] >= _MIN_REFUTATION_PROBABILITY), None)
