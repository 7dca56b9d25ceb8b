"""Train the default configuration's graph layers and heads on the states of the base NLI model.

The shipped adapter was trained on every training claim in every language, so its states would inflate the scores of an
ablation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from crossclaim.domain.verdicts.verdict import LABELS
from crossclaim.models.checking.candidates import find_candidates
from crossclaim.models.checking.model_input import build_model_input
from crossclaim.models.checking.verdict_heads import VerdictHeads, VerdictLogits
from crossclaim.models.checking.verdict_model import MIN_CITATION_SCORE
from crossclaim.models.loader import Models
from crossclaim.training.ablations.trainer import EdgeTransform, apply_edge_transform
from crossclaim.training.verdict_model.crossnews_cases import TrainingCase, overlaps_any_span
from crossclaim.training.verdict_model.examples import TrainingExample, compute_example_loss


@dataclass(frozen=True, eq=False)
class EncodedExample:
    """A training example with the NLI model's output. Token states are mean-pooled for each EDU and clause."""

    example: TrainingExample
    logits: Tensor
    states: Tensor
    passage_texts: list[str]

    def compute_scores(self, heads: VerdictHeads) -> VerdictLogits:
        return heads(self.example.model_input.to_device(self.states.device), self.logits, self.states)


class HeadsExperiment:
    epochs = 4
    learning_rate = 7e-4
    batch_size = 3

    def __init__(self, models: Models) -> None:
        self._models = models

    @torch.no_grad()
    def build_sample(self, cases: Sequence[TrainingCase]) -> list[EncodedExample]:
        models, encoded_examples = self._models, []
        graphs = [models.analyze_text(text) for text in cases[0].texts]
        for case in cases:
            claim = models.build_claim(case.claim)
            passages = models.default_verdict_model.retrieve_passages(claim, find_candidates(claim, graphs), graphs)
            model_input = build_model_input(claim, passages, graphs, models.base_nli_model)
            ((logits, states),) = models.base_nli_model([model_input.ids])
            pooled_states = torch.cat([model_input.edu_tokens, model_input.clause_tokens]).to(models.device) @ states
            row_counts = [len(model_input.edu_tokens), len(model_input.clause_tokens)]
            edu_selector, clause_selector = torch.eye(len(pooled_states)).split(row_counts)
            spans = [
                (passage.document_index, *graphs[passage.document_index].get_offsets(*passage.edus))
                for passage in passages
            ]
            evidence_targets = None
            if case.evidence:
                evidence_targets = torch.tensor([float(overlaps_any_span(span, case.evidence)) for span in spans])
            label_index = LABELS.index(case.label)
            example = TrainingExample(
                replace(model_input, edu_tokens=edu_selector, clause_tokens=clause_selector),
                torch.eye(3)[label_index],
                evidence_targets,
                ((0, len(claim.clauses), label_index),),
            )
            passage_texts = [passage.candidate.text for passage in passages]
            encoded_examples.append(EncodedExample(example, logits, pooled_states, passage_texts))
        return encoded_examples

    def transform_edges(self, sample: list[EncodedExample], edge_transform: EdgeTransform) -> list[EncodedExample]:
        examples = (
            replace(item.example, model_input=apply_edge_transform(item.example.model_input, edge_transform))
            for item in sample
        )
        return [replace(item, example=example) for item, example in zip(sample, examples, strict=True)]

    def build_network(self, samples: Sequence[list[EncodedExample]]) -> VerdictHeads:
        return VerdictHeads()

    def compute_loss(
        self, network: VerdictHeads, sample: list[EncodedExample], *, use_explanation_loss: bool
    ) -> Tensor:
        examples = (
            item.example if use_explanation_loss else replace(item.example, evidence_targets=None) for item in sample
        )
        losses = [
            compute_example_loss(item.compute_scores(network), example)
            for item, example in zip(sample, examples, strict=True)
        ]
        return torch.stack(losses).mean()

    def predict_sample(self, network: VerdictHeads, sample: list[EncodedExample]) -> list[tuple[int, str]]:
        predictions = []
        for item in sample:
            scores = item.compute_scores(network)
            citation_flags = zip(item.passage_texts, scores.evidence[0].sigmoid() >= MIN_CITATION_SCORE, strict=True)
            explanation = " ".join(text for text, is_cited in citation_flags if is_cited)
            predictions.append((int(scores.labels[0].argmax()), explanation))
        return predictions
