import pytest
import torch
from torch.nn.functional import elu

from crossclaim.models.checking.rst_gat import RSTGATConv


def compute_reference_outputs(layer, h, edges):
    """Evaluate the paper's equations 1 to 4 and 6 term by term, and return (node outputs, node importance).

    Each of `edges` is (j, i, r): node j is a neighbor of node i under relation r. Names follow the paper's symbols.
    """
    relation_count, head_count, _, width = layer.weight.shape
    alpha = layer.relation_weight.exp() / layer.relation_weight.exp().sum()
    outputs, importance = [], [h.new_zeros(()) for _ in h]
    for i in range(len(h)):
        total = h.new_zeros(width)
        for r in range(relation_count):
            neighbors = [j for j, target, relation in edges if (target, relation) == (i, r)]
            rgat = h.new_zeros(width)
            for k in range(head_count):
                w, a = layer.weight[r, k].T, torch.cat([layer.attention[r, k, :, 0], layer.attention[r, k, :, 1]])
                scores = [elu(a @ torch.cat([w @ h[i], w @ h[j]])).exp() for j in neighbors]
                for j, score in zip(neighbors, scores, strict=True):
                    beta = score / sum(scores)
                    rgat = rgat + beta * (w @ h[j]) / head_count
                    importance[j] = importance[j] + beta / head_count
            total = total + alpha[r] * rgat / relation_count
        outputs.append(total)
    return torch.stack(outputs), torch.stack(importance)


@pytest.mark.parametrize(("seed", "head_count", "edge_count"), [(0, 4, 40), (1, 1, 40), (2, 4, 5), (3, 2, 90)])
def test_layer_matches_paper_equations_in_output_and_gradient(seed, head_count, edge_count):
    torch.manual_seed(seed)
    layer = RSTGATConv(6, 5, relation_count=4, head_count=head_count).double()
    torch.nn.init.normal_(layer.relation_weight)
    h = torch.randn(8, 6, dtype=torch.double, requires_grad=True)
    edge_index, edge_type = torch.randint(7, (2, edge_count)), torch.randint(3, (edge_count,))
    loss_weights = torch.randn(8, 5, dtype=torch.double), torch.randn(8, dtype=torch.double)

    def append_gradients(results):
        loss = sum((result * weight).sum() for result, weight in zip(results, loss_weights, strict=True))
        return [*results, *torch.autograd.grad(loss, [h, *layer.parameters()])]

    edges = torch.cat([edge_index, edge_type[None]]).T.tolist()
    expected = append_gradients(compute_reference_outputs(layer, h, edges))
    torch.testing.assert_close(append_gradients(layer(h, edge_index, edge_type)), expected)
    assert all(tensor.abs().sum() > 0 for tensor in expected)


def test_a_graph_without_edges_sends_no_messages():
    edge_index = torch.zeros(2, 0, dtype=torch.long)
    output, importance = RSTGATConv(3, 2, relation_count=4, head_count=2)(torch.randn(1, 3), edge_index, edge_index[0])
    assert (output.tolist(), importance.tolist()) == ([[0, 0]], [0])
