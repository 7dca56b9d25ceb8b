"""Run the multilingual NLI cross-encoder, which encodes the passages and the claim in one pass."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import DebertaV2ForSequenceClassification

from crossclaim.models.backbones.cuda_graphs import GraphCache
from crossclaim.models.backbones.deberta_layer import (
    CompiledLayer,
    build_buckets,
    project_positions,
    run_layer,
    slice_buckets,
)
from crossclaim.models.backbones.device import fuse_linear_layers, swap_modules
from crossclaim.models.backbones.token_batching import Batcher, Padding, round_up_to_multiple
from crossclaim.runtime.downloads.pretrained import NLI_MODEL, PretrainedModel

_ADAPTED_LAYER_COUNT = 8
_ADAPTER_RANK = 8
_ADAPTER_SCALE = 2.0
MAX_TOKEN_COUNT = 1024
_MAX_GPU_BATCH_TOKENS = 16_384
_MAX_CUDA_GRAPH_TOKENS = 4096
_ROW_MULTIPLE = 2
_LENGTH_MULTIPLE = 32
_MIN_PADDED_LENGTH = 128
"""torch would compile `flex_attention` a second time for shorter rows."""
_TOKEN_MULTIPLE = 128
_SPECIAL_TOKEN = re.compile(r"\[(CLS|SEP|PAD|UNK|MASK)\]")
"""In input text these must not become special tokens. Replacing [] with () preserves all offsets."""


@dataclass(frozen=True, eq=False)
class TokenizedPair:
    """A tokenized premise and claim. `ends` [T] is each token's end offset in its text, or 0 for a special token."""

    ids: Tensor
    ends: Tensor
    claim_mask: Tensor


class _LoraLinear(nn.Module):
    """LoRA: y = W x + s B A x, with W frozen and B initialized to zero."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(_ADAPTER_RANK, base.in_features) * (3 * base.in_features) ** -0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, _ADAPTER_RANK))

    def forward(self, states: Tensor) -> Tensor:
        base_output = self.base(states)
        down, up = self.down.to(base_output.dtype), self.up.to(base_output.dtype)
        return torch.addmm(base_output, states.to(base_output.dtype) @ down.T, up.T, alpha=_ADAPTER_SCALE)

    @torch.no_grad()
    def merge_weights(self) -> nn.Linear:
        self.base.weight.addmm_(self.up, self.down, alpha=_ADAPTER_SCALE)
        return self.base


class _QkvProjections(nn.Module):
    """A layer's query, key and value projections, with their outputs concatenated."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query_proj, self.key_proj, self.value_proj = attention.query_proj, attention.key_proj, attention.value_proj

    def forward(self, states: Tensor) -> Tensor:
        return torch.cat([self.query_proj(states), self.key_proj(states), self.value_proj(states)], -1)

    def merge_weights(self) -> nn.Linear:
        return fuse_linear_layers(self.query_proj, self.key_proj, self.value_proj)


class NliModel(nn.Module):
    """The pretrained DeBERTa layers, with a LoRA adapter on the upper ones. Untrained, it equals the base model.

    Attention is computed here, because transformers recomputes the projections of all 512 relative positions in every
    layer of every call. They are constant, so they are stored in `dtype`, the type of the layers' matrix products.
    """

    positions: Tensor
    """[layers, 2, H, buckets, D]: the relative positions as keys and as queries, scaled like attention scores."""
    buckets: Tensor
    """The bucket of each distance from -MAX_TOKEN_COUNT to MAX_TOKEN_COUNT."""

    def __init__(self, dtype: torch.dtype, pretrained: PretrainedModel = NLI_MODEL) -> None:
        super().__init__()
        directory = pretrained.fetch_snapshot()
        self._tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKEN_COUNT)
        model = DebertaV2ForSequenceClassification.from_pretrained(directory, dtype=torch.float16)
        model.eval().requires_grad_(False)
        # The embedding table is two thirds of the model and is only indexed, so it stays in half precision.
        self.words = model.deberta.embeddings.word_embeddings
        self.norm = model.deberta.embeddings.LayerNorm.float()
        encoder = model.deberta.encoder.float()
        self.layers: list = list(encoder.layer)
        self.encoder = encoder
        self.classify = nn.Sequential(model.pooler.dense, nn.GELU(), model.classifier).float()
        self.register_buffer("positions", project_positions(encoder).to(dtype), persistent=False)
        self.register_buffer("buckets", build_buckets(model.config, MAX_TOKEN_COUNT), persistent=False)
        for layer in self.layers:
            layer.attention.self = _QkvProjections(layer.attention.self)
        for layer in self.layers[-_ADAPTED_LAYER_COUNT:]:
            for name in ("query_proj", "key_proj", "value_proj"):
                setattr(layer.attention.self, name, _LoraLinear(getattr(layer.attention.self, name)))
            for block in (layer.attention.output, layer.intermediate, layer.output):
                block.dense = _LoraLinear(block.dense)

    def merge_adapter(self) -> NliModel:
        """Merge the adapter into the frozen weights, and fuse each layer's projections, for inference only."""
        for cls in (_LoraLinear, _QkvProjections):
            swap_modules(self, lambda module, cls=cls: module.merge_weights() if isinstance(module, cls) else module)  # type: ignore[misc]
        return self

    def count_tokens(self, texts: list[str]) -> list[int]:
        return [len(encoding.ids) for encoding in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def tokenize_pair(self, premise: str, claim: str) -> TokenizedPair:
        encoding = self._tokenizer.encode(_SPECIAL_TOKEN.sub(r"(\1)", premise), _SPECIAL_TOKEN.sub(r"(\1)", claim))
        return TokenizedPair(
            torch.tensor(encoding.ids),
            torch.tensor([end for _, end in encoding.offsets]),
            torch.tensor([sequence_id == 1 for sequence_id in encoding.sequence_ids]),
        )

    @torch.no_grad()
    def predict_probabilities(self, premise: str, claim: str) -> list[float]:
        return self([self.tokenize_pair(premise, claim).ids])[0][0].softmax(0).tolist()

    def forward(self, inputs: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
        """Map each input's token ids [T], on the CPU, to its label logits [3] and token states [T, dimensions]."""
        return self._batcher.run_batches(self._run_batch, inputs)

    @cached_property
    def _batcher(self) -> Batcher:
        return Batcher.from_device(self.positions.device, _MAX_GPU_BATCH_TOKENS)

    @cached_property
    def _compiled_forward(self) -> Callable[..., Tensor]:
        """`_run_layers` with the compiled layer, but only in bfloat16, for which the attention kernel is tuned."""
        return partial(self._run_layers, CompiledLayer() if self.positions.dtype == torch.bfloat16 else run_layer)

    @cached_property
    def _cuda_graphs(self) -> GraphCache:
        return GraphCache(self._compiled_forward, self.positions.device)

    def _run_batch(self, inputs: Sequence[Tensor]) -> list[tuple[Tensor, Tensor]]:
        device = self.positions.device
        lengths = list(map(len, inputs))
        ids = torch.cat(list(inputs))
        if device.type == "cuda" and not torch.is_grad_enabled():
            states = self._run_on_gpu(ids, lengths)
        else:
            padding = Padding.from_lengths(lengths, (len(lengths), max(lengths)), self.positions.dtype)
            states = self._run_layers(run_layer, ids.to(device), *padding.to_device(device))
        first_tokens = torch.tensor([0, *accumulate(lengths[:-1])]).to(device, non_blocking=True)
        logits = self.classify(states[first_tokens]).float()
        return list(zip(logits, states.split(lengths), strict=True))

    def _run_on_gpu(self, ids: Tensor, lengths: list[int]) -> Tensor:
        """Run the compiled layers. A small batch is bound by kernel launches, so it replays a CUDA graph.

        Shapes are rounded up, which aligns the kernels and limits the number of graphs.
        """
        shape = (
            round_up_to_multiple(len(lengths), _ROW_MULTIPLE),
            round_up_to_multiple(max(*lengths, _MIN_PADDED_LENGTH), _LENGTH_MULTIPLE),
        )
        token_indices, slot_indices, mask = Padding.from_lengths(lengths, shape, self.positions.dtype)
        pad_widths = (0, -len(ids) % _TOKEN_MULTIPLE)
        tensors = pad(ids, pad_widths), token_indices, pad(slot_indices, pad_widths), mask
        if len(token_indices) <= _MAX_CUDA_GRAPH_TOKENS:
            return self._cuda_graphs.replay_graph(tensors)[: len(ids)]
        device = self.positions.device
        return self._compiled_forward(*(tensor.to(device, non_blocking=True) for tensor in tensors))[: len(ids)]

    def _run_layers(self, layer_function: Callable[..., Tensor], ids: Tensor, *padding_tensors: Tensor) -> Tensor:
        padding, states = Padding(*padding_tensors), self.norm(self.words(ids).float())
        buckets = slice_buckets(self.buckets, padding.mask.shape[1])
        for layer, positions in zip(self.layers, self.positions, strict=True):
            states = layer_function(layer, states, positions, buckets, padding)
        return states
