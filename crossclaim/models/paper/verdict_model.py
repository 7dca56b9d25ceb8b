"""The verdict model of the `paper` configuration."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import build_evidence
from crossclaim.domain.errors import UnavailableError
from crossclaim.domain.verdicts.verdict import LABELS, Clause, Verdict
from crossclaim.models.backbones.device import ComputeConfig
from crossclaim.models.checking.claim import Claim
from crossclaim.models.paper.encoder import LargeEncoder
from crossclaim.models.paper.network import PaperNetwork
from crossclaim.models.paper.premise import Premise

MAX_DOCUMENT_COUNT = 2


class PaperVerdictModel:
    def __init__(self, path: Path, compute: ComputeConfig) -> None:
        if not path.exists():
            raise UnavailableError(
                "The paper configuration ships no weights. Run `crossclaim train paper`, and set CROSSCLAIM_WEIGHTS."
            )
        self._network, self._encoder = PaperNetwork(), LargeEncoder(compute)
        self._network.load_state_dict(load_file(path))
        self._network.to(compute.device).eval()

    @torch.no_grad()
    def predict_verdict(
        self, claim: Claim, graphs: Sequence[DocumentGraph], document_ids: Sequence[str | int]
    ) -> Verdict:
        """Return the verdict on `claim` from the two distinct documents most similar to it.

        The paper has no passage retrieval and no clause labels, so the verdict has one clause: the whole claim.
        """
        if not (graph_indices := select_nearest_documents(claim, graphs)):
            return Verdict.create_without_evidence(claim.text, claim.clauses)
        selected_graphs = [graphs[index] for index in graph_indices]
        selected_ids = [document_ids[index] for index in graph_indices]
        premise = Premise.from_graphs(selected_graphs, self._encoder)
        output = self._network(premise, self._encoder.encode_texts((claim.text,)))
        probabilities = output.label_logits[0].softmax(0).tolist()
        label = LABELS[probabilities.index(max(probabilities))]
        evidence = tuple(
            build_evidence(selected_graphs[document_index], (edu, edu + 1), selected_ids[document_index], score)
            for (document_index, edu), score in select_explanation_edus(premise, output.explanation_logits[0])
        )
        clause = Clause(0, len(claim.text), claim.text, label, tuple(range(len(evidence))))
        return Verdict(claim.text, label, dict(zip(LABELS, probabilities, strict=True)), (clause,), evidence)


def select_nearest_documents(claim: Claim, graphs: Sequence[DocumentGraph]) -> list[int]:
    """Return up to `MAX_DOCUMENT_COUNT` indexes of `graphs` with distinct texts, most similar to `claim` first."""
    distinct_indices = {graph.text: index for index, graph in reversed(list(enumerate(graphs)))}.values()
    ranked_indices = sorted(
        distinct_indices, key=lambda index: (-float(graphs[index].vector @ claim.vector), graphs[index].text)
    )
    return ranked_indices[:MAX_DOCUMENT_COUNT]


def select_explanation_edus(premise: Premise, logits: Tensor) -> list[tuple[tuple[int, int], float]]:
    """Return ((document index, EDU index), score) for the EDUs of nodes that score at least 0.5 (equation 10).

    An EDU takes the score of its best node. The result is sorted by decreasing score.
    """
    scores = (logits.sigmoid().cpu()[:, None] * (premise.node_edus > 0)).amax(0).tolist()
    scored_edus = [(edu, score) for edu, score in zip(premise.edu_locations, scores, strict=True) if score >= 0.5]
    return sorted(scored_edus, key=lambda pair: -pair[1])
