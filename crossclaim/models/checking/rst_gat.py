"""Implement the RST-GAT layer: equations 1 to 4 and 6 of the CDCL-NLI paper."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import scatter, softmax


class RSTGATConv(MessagePassing):
    r"""Graph attention with separate weights for each relation r in R and each of K heads.

    (1, 3)  h'_i = scale · Σ_r α_r · (1/K) Σ_k Σ_{j ∈ N_r(i)} β^r_{ij,k} W_{r,k} h_j,   scale = 1/|R|
    (2)     α = softmax(w)
    (4)     β^r_{ij,k} = softmax over j ∈ N_r(i) of ELU(a_{r,k} · [W_{r,k} h_i ‖ W_{r,k} h_j])
    (6)     I(i) = (1/K) Σ_k Σ_r Σ_j β^r_{ji,k}, the attention that node i receives from its neighbors

    W is linear, so neighbors are summed first, once for each (node, relation) that occurs, and only those
    sums are multiplied by W. No node is transformed by a relation that it does not have.

    >>> layer = RSTGATConv(in_channels=8, out_channels=16, relation_count=2, head_count=4)
    >>> x = torch.randn(3, 8)  # [N, in_channels]: two EDUs and the span that joins them
    >>> edge_index = torch.tensor([[0, 1, 2, 2], [2, 2, 0, 1]])  # [2, E]: sources, then targets
    >>> edge_type = torch.tensor([1, 1, 1, 1])  # [E]
    >>> output, importance = layer(x, edge_index, edge_type)
    >>> output.shape, importance.shape
    (torch.Size([3, 16]), torch.Size([3]))
    """

    def __init__(
        self, in_channels: int, out_channels: int, relation_count: int, head_count: int, scale: float | None = None
    ) -> None:
        super().__init__(aggr="sum", node_dim=0)
        self.scale = 1 / relation_count if scale is None else scale
        self.weight = nn.Parameter(
            torch.randn(relation_count, head_count, in_channels, out_channels) * in_channels**-0.5
        )
        self.attention = nn.Parameter(
            torch.randn(relation_count, head_count, out_channels, 2) * (2 * out_channels) ** -0.5
        )
        self.relation_weight = nn.Parameter(torch.zeros(relation_count))

    def forward(self, x: Tensor, edge_index: Tensor, edge_type: Tensor) -> tuple[Tensor, Tensor]:
        """Return h' [N, out_channels] and I [N] for nodes [N, in_channels], edges j → i [2, E] and relations [E]."""
        node_count = len(x)
        relation_count, head_count, _, _ = self.weight.shape
        source, target = edge_index
        group_keys, group_index = torch.unique(edge_type * node_count + target, return_inverse=True)

        scores = torch.einsum("ni,rkis->nrks", x, self.weight @ self.attention)
        logits = nn.functional.elu(scores[target, edge_type, :, 0] + scores[source, edge_type, :, 1])
        beta = softmax(logits, group_index, num_nodes=len(group_keys))
        group_edges = torch.stack([source, group_index])
        sums = self.propagate(group_edges, x=(x, None), beta=beta, size=(node_count, len(group_keys)))

        group_counts = torch.bincount(group_keys // node_count, minlength=relation_count).tolist()
        relation_pairs = zip(sums.flatten(1).split(group_counts), self.weight.flatten(1, 2), strict=True)
        projected_sums = torch.cat([relation_sums @ weight for relation_sums, weight in relation_pairs])
        alpha = self.relation_weight.softmax(0)[group_keys // node_count, None] * (self.scale / head_count)
        output = scatter(alpha * projected_sums, group_keys % node_count, dim_size=node_count)
        return output, scatter(beta.mean(1), source, dim_size=node_count)

    def _set_jittable_templates(self, raise_on_error: bool = False) -> None:
        """Do nothing. PyG's implementation generates TorchScript code and leaves a file in the temporary directory."""

    def message(self, x_j: Tensor, beta: Tensor) -> Tensor:
        return beta[:, :, None] * x_j[:, None, :]
