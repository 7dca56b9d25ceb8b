"""The paper's network: equations 5 and 7 to 12, over two RST-GAT layers."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from crossclaim.models.checking.fusion import EDGE_TYPES, LEXICAL_EDGE_TYPE
from crossclaim.models.checking.rst_gat import RSTGATConv
from crossclaim.models.paper.premise import Premise
from crossclaim.runtime.downloads.pretrained import LARGE_ENCODER

HIDDEN_SIZE = 128


@dataclass(frozen=True, eq=False)
class PaperOutput:
    """The network's output for H hypotheses about one premise of N nodes."""

    label_logits: Tensor
    """[H, 3]."""
    explanation_logits: Tensor
    """[H, N]."""
    distances: Tensor
    """[H]: the distance of each hypothesis from the premise's vector, for the triplet loss."""


class PaperNetwork(nn.Module):
    r"""(5)  h_G = the mean of the fused graph's nodes
    (7)  H' = I ⊙ H, on the unfused graphs
    (8)  O_i = softmax_i(h_hypo · H'ᵀ / √d) H'_i
    (10) ŷ_i = sigmoid(MLP(H'_i ⊕ O_i))
    (12) p = softmax(MLP(h_G ⊕ h_hypo))
    """

    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(LARGE_ENCODER.hidden_size))
        self.register_buffer("spread", torch.ones(LARGE_ENCODER.hidden_size))
        self.project = nn.Linear(LARGE_ENCODER.hidden_size, HIDDEN_SIZE)
        self.layers = nn.ModuleList(RSTGATConv(HIDDEN_SIZE, HIDDEN_SIZE, len(EDGE_TYPES), heads) for heads in (4, 1))
        self.dropout = nn.Dropout(0.1)
        self.explain = nn.Sequential(nn.Linear(2 * HIDDEN_SIZE, HIDDEN_SIZE), nn.ReLU(), nn.Linear(HIDDEN_SIZE, 1))
        self.classify = nn.Sequential(nn.Linear(2 * HIDDEN_SIZE, HIDDEN_SIZE), nn.ReLU(), nn.Linear(HIDDEN_SIZE, 3))

    def forward(self, premise: Premise, hypotheses: Tensor) -> PaperOutput:
        device = self.centre.device
        nodes, hypothesis_states = (
            self.project((vectors.to(device) - self.centre) / self.spread) for vectors in (premise.nodes, hypotheses)
        )
        edge_index, edge_type = premise.edge_index.to(device), premise.edge_type.to(device)
        premise_state = self._encode_nodes(nodes, edge_index, edge_type)[0].mean(0).expand_as(hypothesis_states)
        is_rst_edge = edge_type != LEXICAL_EDGE_TYPE
        unfused_states, importance = self._encode_nodes(nodes, edge_index[:, is_rst_edge], edge_type[is_rst_edge])
        weighted_states = importance[:, None] * unfused_states
        interaction = (hypothesis_states @ weighted_states.T / HIDDEN_SIZE**0.5).softmax(1)[..., None] * weighted_states
        node_features = torch.cat([weighted_states.expand_as(interaction), interaction], -1)
        explanation_logits = self.explain(node_features).squeeze(-1)
        label_logits = self.classify(torch.cat([premise_state, hypothesis_states], 1))
        distances = (premise_state - hypothesis_states).norm(dim=1)
        return PaperOutput(label_logits, explanation_logits, distances)

    def _encode_nodes(self, nodes: Tensor, edge_index: Tensor, edge_type: Tensor) -> tuple[Tensor, Tensor]:
        """Return the node states after both layers, and the node importances of the first layer."""
        importances = []
        for layer in self.layers:
            message, importance = layer(nodes, edge_index, edge_type)
            nodes = nodes + self.dropout(message)
            importances.append(importance)
        return nodes, importances[0]
