"""Train a configuration's graph layers and heads on precomputed features."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from crossclaim.training.optimizer import Optimizer
from crossclaim.training.verdict_model.crossnews_cases import TrainingCase

EdgeTransform = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""Maps a graph's `edge_index` and `edge_type` to new ones."""


class Experiment(Protocol):
    """The features, network and loss of one configuration. A sample holds the features of cases with the same texts."""

    epochs: int
    learning_rate: float
    batch_size: int

    def build_sample(self, cases: Sequence[TrainingCase]) -> Any: ...

    def transform_edges(self, sample: Any, edge_transform: EdgeTransform) -> Any: ...

    def build_network(self, samples: Sequence[Any]) -> nn.Module: ...

    def compute_loss(self, network: Any, sample: Any, *, use_explanation_loss: bool) -> Tensor: ...

    def predict_sample(self, network: Any, sample: Any) -> list[tuple[int, str]]:
        """Return the predicted label index and the explanation text for each case in `sample`."""


def group_by_premise(cases: Iterable[TrainingCase]) -> list[list[TrainingCase]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.texts].append(case)
    return list(groups.values())


def apply_edge_transform[Graph](graph: Graph, edge_transform: EdgeTransform) -> Graph:
    untyped_graph: Any = graph
    edge_index, edge_type = edge_transform(untyped_graph.edge_index, untyped_graph.edge_type)
    return replace(untyped_graph, edge_index=edge_index, edge_type=edge_type)


def train_network(
    experiment: Experiment,
    samples: Sequence[Any],
    device: torch.device,
    seed: int,
    *,
    use_explanation_loss: bool = True,
) -> nn.Module:
    torch.manual_seed(seed)
    rng, network = random.Random(seed), experiment.build_network(samples).to(device)
    batch_starts = range(0, len(samples), experiment.batch_size)
    optimizer = Optimizer(
        [(network.parameters(), experiment.learning_rate)], experiment.epochs * len(batch_starts), weight_decay=0.01
    )
    for _ in range(experiment.epochs):
        shuffled_samples = rng.sample(samples, len(samples))
        for batch in (shuffled_samples[start : start + experiment.batch_size] for start in batch_starts):
            losses = [
                experiment.compute_loss(network, sample, use_explanation_loss=use_explanation_loss) for sample in batch
            ]
            torch.stack(losses).mean().backward()
            optimizer.step()
    return network.eval()
