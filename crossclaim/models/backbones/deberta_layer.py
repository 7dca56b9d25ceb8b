"""Run one DeBERTa layer on a batch: disentangled attention, then the pretrained feed-forward blocks."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch._dynamo import maybe_mark_dynamic
from torch._dynamo.exc import TorchDynamoException
from torch.nn.attention.flex_attention import FlexKernelOptions, flex_attention
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from crossclaim.models.backbones.token_batching import Padding, compute_attention

log = logging.getLogger(__name__)

_KERNEL_OPTIONS: FlexKernelOptions = {"BACKEND": "TRITON", "BLOCK_M": 64, "BLOCK_N": 32}


def project_positions(encoder: Any) -> Tensor:
    """Return each layer's relative positions as keys and as queries [layers, 2, H, buckets, D], scaled."""
    position_embeddings = encoder.get_rel_embedding()
    attentions = [layer.attention.self for layer in encoder.layer]
    layer_projections = [
        torch.stack([attention.key_proj(position_embeddings), attention.query_proj(position_embeddings)])
        for attention in attentions
    ]
    projections = torch.stack(layer_projections)
    head_projections = projections.unflatten(-1, (attentions[0].num_attention_heads, -1)).transpose(2, 3).contiguous()
    return head_projections * _get_attention_scale(head_projections)


def build_buckets(config: Any, max_distance: int) -> Tensor:
    """Return the position bucket of each distance from -max_distance to max_distance."""
    distances, bucket_count = torch.arange(-max_distance, max_distance + 1), config.position_buckets
    signed_buckets = make_log_bucket_position(distances, bucket_count, config.max_position_embeddings)
    return (signed_buckets.long() + bucket_count).clamp(0, 2 * bucket_count - 1)


def slice_buckets(buckets: Tensor, length: int) -> Tensor:
    """Return [2, 2 length]: the buckets of distances length - 1 down to -length, and 1 - length up to length."""
    center = len(buckets) // 2
    window = buckets[center - length : center + length + 1]
    return torch.stack([window[:-1].flip(0), window[1:]])


def run_layer(
    layer: Any, states: Tensor, positions: Tensor, buckets: Tensor, padding: Padding, *, is_compiled: bool = False
) -> Tensor:
    """Map token states [N, H D] to the next layer's. The number of operators does not depend on the batch size.

    score(i, j) = (q_i · k_j + q_i · K[i - j] + k_j · Q[i - j]) / √(3 D), where K and Q are `positions`.
    """
    query, key, value = padding.split_heads(layer.attention.self(states.to(positions.dtype)), positions.shape[1])
    content_to_position = _score_distances(query, positions[0].index_select(1, buckets[0]))
    position_to_content = _score_distances(key, positions[1].index_select(1, buckets[1]))
    if is_compiled:
        # The kernel reads both score tensors in place. Materializing their sum as a mask takes 25% of the GPU time.
        def add_bias(score: Tensor, row: Tensor, head: Tensor, i: Tensor, j: Tensor) -> Tensor:
            center = padding.mask.shape[1] - 1
            position_bias = (
                content_to_position[head, row, i, center + j - i] + position_to_content[head, row, j, center + i - j]
            )
            return score + position_bias + padding.mask[row, j]

        head_outputs: Any = flex_attention(
            query, key, value, add_bias, scale=_get_attention_scale(query), kernel_options=_KERNEL_OPTIONS
        )
    else:
        bias = (
            _index_by_token(content_to_position) + _index_by_token(position_to_content).mT + padding.mask[:, None, None]
        )
        head_outputs = compute_attention(query, key, value, bias.contiguous(), scale=_get_attention_scale(query))
    attention_output = layer.attention.output(padding.merge_heads(head_outputs), states)
    return layer.output(layer.intermediate(attention_output), attention_output)


class CompiledLayer:
    """`run_layer`, compiled once for all layers and batch shapes. If compilation fails, it runs uncompiled."""

    def __init__(self) -> None:
        self._run_layer: Callable[..., Tensor] = partial(
            torch.compile(run_layer, fullgraph=True, dynamic=False), is_compiled=True
        )

    def __call__(self, layer: Any, states: Tensor, positions: Tensor, buckets: Tensor, padding: Padding) -> Tensor:
        # `dynamic=True` would unify dimensions that happen to be equal in the first batch, and recompile later.
        for tensor in (states, *padding):
            maybe_mark_dynamic(tensor, 0)
        for tensor in (buckets, padding.mask):
            maybe_mark_dynamic(tensor, 1)
        try:
            return self._run_layer(layer, states, positions, buckets, padding)
        except TorchDynamoException as error:
            log.warning("The NLI model runs uncompiled, which is slower: %s", str(error).partition("\n")[0])
            self._run_layer = run_layer
            return self._run_layer(layer, states, positions, buckets, padding)


def _score_distances(tokens: Tensor, table: Tensor) -> Tensor:
    """Return each token's score for each distance [H, B, T, 2 T], from tokens [B, H, T, D] and a table [H, 2 T, D]."""
    batch_size, head_count, length, _ = tokens.shape
    return (tokens.transpose(0, 1).flatten(1, 2) @ table.mT).view(head_count, batch_size, length, 2 * length)


def _index_by_token(scores: Tensor) -> Tensor:
    """View scores by distance as [B, H, T, T], where (i, j) is (i, T - 1 + j - i), using a row stride of 2 T - 1."""
    length = scores.shape[2]
    shifted_scores = scores.flatten(2)[..., length - 1 : -1].unflatten(-1, (length, 2 * length - 1))
    return shifted_scores[..., :length].transpose(0, 1)


def _get_attention_scale(vectors: Tensor) -> float:
    return (3 * vectors.shape[-1]) ** -0.5
