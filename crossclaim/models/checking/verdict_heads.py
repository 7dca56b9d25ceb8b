"""Run the default configuration's heads: RST-GAT on the NLI model's states, then evidence and label logits."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from crossclaim.models.checking.fusion import EDGE_TYPES, ROLES
from crossclaim.models.checking.match_features import MATCH_FEATURE_COUNT
from crossclaim.models.checking.model_input import RETRIEVAL_FEATURE_COUNT, ModelInput
from crossclaim.models.checking.rst_gat import RSTGATConv
from crossclaim.runtime.downloads.pretrained import NLI_MODEL

HIDDEN_SIZE = 64


@dataclass(frozen=True, eq=False)
class VerdictLogits:
    """Logits for the whole claim (row 0) and then for each clause."""

    labels: Tensor
    """[1 + C, 3]"""
    evidence: Tensor
    """[1 + C, P]"""


class VerdictHeads(nn.Module):
    """Two RST-GAT layers with 4 heads and 1 head, residual connections and dropout of 0.1, as in the paper.

    The paper's factor 1/|R|, combined with softmaxed relation weights, would divide a message by 361 here, so the
    layers are scaled to an initial weight of 0.5 for each relation.
    """

    def __init__(self) -> None:
        super().__init__()
        self.node = nn.Sequential(nn.LayerNorm(NLI_MODEL.hidden_size), nn.Linear(NLI_MODEL.hidden_size, HIDDEN_SIZE))
        self.query = nn.Sequential(nn.LayerNorm(NLI_MODEL.hidden_size), nn.Linear(NLI_MODEL.hidden_size, HIDDEN_SIZE))
        self.cues = nn.Linear(RETRIEVAL_FEATURE_COUNT, HIDDEN_SIZE)
        self.role = nn.Embedding(len(ROLES), HIDDEN_SIZE)
        self.layers = nn.ModuleList(
            RSTGATConv(HIDDEN_SIZE, HIDDEN_SIZE, len(EDGE_TYPES), head_count, scale=len(EDGE_TYPES) / 2)
            for head_count in (4, 1)
        )
        self.dropout = nn.Dropout(0.1)
        self.explain = nn.Sequential(nn.Linear(3 * HIDDEN_SIZE + 2, HIDDEN_SIZE), nn.GELU(), nn.Linear(HIDDEN_SIZE, 1))
        self.explain_prior = nn.Parameter(torch.tensor([3.0, 5.0]))
        correction = nn.Linear(HIDDEN_SIZE, 3)
        self.decide = nn.Sequential(nn.Linear(3 * HIDDEN_SIZE, HIDDEN_SIZE), nn.GELU(), correction)
        self.details = nn.Linear(MATCH_FEATURE_COUNT, HIDDEN_SIZE, bias=False)
        self.from_clauses = nn.Linear(3, 3, bias=False)
        nn.init.zeros_(self.details.weight)
        nn.init.zeros_(self.from_clauses.weight)
        nn.init.normal_(self.role.weight, std=0.1)
        nn.init.zeros_(correction.weight)

    def forward(self, model_input: ModelInput, nli_logits: Tensor, states: Tensor) -> VerdictLogits:
        """Return the logits. Label logits are residuals on `nli_logits`, so training starts from the NLI prediction."""
        edus = self.node(model_input.edu_tokens @ states) + self.cues(model_input.retrieval_features)
        nodes = model_input.node_edus @ edus + self.role(model_input.roles)
        importances = []
        for layer in self.layers:
            message, importance = layer(nodes, model_input.edge_index, model_input.edge_type)
            nodes = nodes + self.dropout(nn.functional.elu(message))
            importances.append(importance[: len(edus)])
        queries = self.query(model_input.clause_tokens @ states)
        edus = nodes[: len(edus)] + self.details(model_input.match_features)

        evidence_logits = self._score_evidence(model_input, edus, queries, importances[0])
        pooled_edus = torch.einsum("qu,quw->qw", evidence_logits.softmax(1), edus)
        label_logits = nli_logits + self.decide(torch.cat([pooled_edus, queries, pooled_edus * queries], 1))
        claim_logits = label_logits[:1] + self.from_clauses(combine_clause_logits(label_logits[1:]))
        return VerdictLogits(torch.cat([claim_logits, label_logits[1:]]), evidence_logits @ model_input.passage_edus.T)

    def _score_evidence(self, model_input: ModelInput, edus: Tensor, queries: Tensor, importance: Tensor) -> Tensor:
        """Return each EDU's logit as evidence for each query [1 + C, U], with its retrieval score as a prior."""
        edu, query = torch.broadcast_tensors(edus, queries[:, None])
        scalar_features = torch.stack(torch.broadcast_tensors(model_input.similarity, importance), -1)
        learned_logits = self.explain(torch.cat([edu, query, edu * query, scalar_features], -1)).squeeze(-1)
        rank_weight, clause_weight = self.explain_prior
        clause_margins = model_input.similarity - model_input.similarity[0]
        return learned_logits + rank_weight * model_input.retrieval_features[:, -1] + clause_weight * clause_margins


def combine_clause_logits(clause_logits: Tensor) -> Tensor:
    """Map `clause_logits` [C, 3] to their conjunction's probabilities: entailed if all are, contradicted if any is.

    >>> clause_probabilities = torch.tensor([[0.8, 0.1, 0.1], [0.5, 0.3, 0.2]])
    >>> combine_clause_logits(clause_probabilities.log())
    tensor([0.4000, 0.3200, 0.2800])
    """
    probabilities = clause_logits.softmax(1)
    all_entailed, none_contradicted = probabilities[:, 0].prod(), (1 - probabilities[:, 2]).prod()
    return torch.stack([all_entailed, none_contradicted - all_entailed, 1 - none_contradicted])
