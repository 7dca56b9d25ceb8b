"""Train the paper's configuration, with its losses (equations 11 and 13 to 15) and its settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from tqdm import tqdm

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.verdicts.verdict import LABELS
from crossclaim.models.loader import Models
from crossclaim.models.paper.encoder import LargeEncoder
from crossclaim.models.paper.network import PaperNetwork
from crossclaim.models.paper.premise import Premise
from crossclaim.models.paper.verdict_model import select_explanation_edus
from crossclaim.training.ablations.trainer import EdgeTransform, apply_edge_transform, group_by_premise, train_network
from crossclaim.training.optimizer import save_weights
from crossclaim.training.verdict_model.crossnews_cases import TrainingCase, overlaps_any_span

_EXPLANATION_LOSS_WEIGHT = 0.4
_TRIPLET_LOSS_WEIGHT = 0.3
_ENTAILMENT_MARGIN = 0.5
_NEUTRAL_MARGIN = 0.2


@dataclass(frozen=True, eq=False)
class PaperSample:
    """One premise of N nodes, and H hypotheses about it."""

    graphs: list[DocumentGraph]
    premise: Premise
    hypotheses: Tensor
    labels: Tensor
    explanation_targets: Tensor
    """[H, N]: 1 for a node whose EDUs are all evidence. The row is -1 if the hypothesis has no evidence labels."""


class PaperExperiment:
    epochs = 10
    learning_rate = 1e-4
    batch_size = 11
    """Eleven premises hold about 32 hypotheses, the paper's batch size."""

    def __init__(self, models: Models) -> None:
        self._models, self._encoder = models, LargeEncoder(models.compute)

    def build_sample(self, cases: Sequence[TrainingCase]) -> PaperSample:
        graphs = [self._models.analyze_text(text) for text in cases[0].texts]
        premise = Premise.from_graphs(graphs, self._encoder)
        spans = [(document, *graphs[document].edus[edu]) for document, edu in premise.edu_locations]
        non_evidence_mask = ~torch.tensor(
            [[overlaps_any_span(span, case.evidence or ()) for span in spans] for case in cases]
        )
        explanation_targets = (non_evidence_mask.float() @ premise.node_edus.T == 0).float()
        explanation_targets[[case.evidence is None for case in cases]] = -1
        hypotheses = self._encoder.encode_texts(tuple(case.claim for case in cases))
        labels = torch.tensor([LABELS.index(case.label) for case in cases])
        return PaperSample(graphs, premise, hypotheses, labels, explanation_targets)

    def transform_edges(self, sample: PaperSample, edge_transform: EdgeTransform) -> PaperSample:
        return replace(sample, premise=apply_edge_transform(sample.premise, edge_transform))

    def build_network(self, samples: Sequence[PaperSample]) -> PaperNetwork:
        """Return a new network that standardizes its inputs by the mean and standard deviation of `samples`."""
        network = PaperNetwork()
        vectors = torch.cat([rows for sample in samples for rows in (sample.premise.nodes, sample.hypotheses)])
        network.centre, network.spread = vectors.mean(0), vectors.std(0).clamp_min(1e-3)
        return network

    def compute_loss(self, network: PaperNetwork, sample: PaperSample, *, use_explanation_loss: bool) -> Tensor:
        output = network(sample.premise, sample.hypotheses)
        device = output.label_logits.device
        labels, targets = sample.labels.to(device), sample.explanation_targets.to(device)
        label_loss = cross_entropy(output.label_logits, labels)
        loss = label_loss + _TRIPLET_LOSS_WEIGHT * compute_triplet_loss(output.distances, labels)
        if use_explanation_loss and (labeled_mask := targets >= 0).any():
            explanation_logits = output.explanation_logits[labeled_mask]
            explanation_loss = binary_cross_entropy_with_logits(explanation_logits, targets[labeled_mask])
            loss = loss + _EXPLANATION_LOSS_WEIGHT * explanation_loss
        return loss

    def predict_sample(self, network: PaperNetwork, sample: PaperSample) -> list[tuple[int, str]]:
        output = network(sample.premise, sample.hypotheses)
        location_lists = (
            sorted(location for location, _ in select_explanation_edus(sample.premise, logits))
            for logits in output.explanation_logits
        )
        texts = (
            " ".join(sample.graphs[document].get_text(edu, edu + 1) for document, edu in locations)
            for locations in location_lists
        )
        return list(zip(output.label_logits.argmax(1).tolist(), texts, strict=True))


def compute_triplet_loss(distances: Tensor, labels: Tensor) -> Tensor:
    """Return equation 14: max(0, d(a, p) - d(a, n) + σ) + max(0, d(a, neu) - d(a, n) + θ).

    Each term is averaged over its pairs of hypotheses, and is 0 if `labels` lacks one of its two labels.
    """
    entailed_distances, neutral_distances, contradicted_distances = (distances[labels == label] for label in range(3))
    gaps = (
        entailed_distances[:, None] - contradicted_distances + _ENTAILMENT_MARGIN,
        neutral_distances[:, None] - contradicted_distances + _NEUTRAL_MARGIN,
    )
    return torch.stack([gap.relu().sum() / max(gap.numel(), 1) for gap in gaps]).sum()


def train_paper_model(cases: Sequence[TrainingCase], output_path: Path, models: Models) -> None:
    experiment = PaperExperiment(models)
    samples = [experiment.build_sample(group) for group in tqdm(group_by_premise(cases), "Encoding", disable=None)]
    network = train_network(experiment, samples, models.device, seed=0)
    save_weights(network.state_dict(), output_path, half_precision=False)
