"""Group variable-length sequences into batches, and build the index tensors that pad or pack them."""

from collections.abc import Callable, Sequence, Sized
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import PackedSequence

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime.background import raise_if_cancelled

MAX_CPU_BATCH_TOKENS = 768
"""A larger batch does not increase throughput on a CPU."""
_MASKED_SCORE = -1e4
"""Finite, so that a row that contains only padding has a defined softmax."""


class Batcher:
    """Groups inputs by length into batches of at most `max_tokens`, padding included.

    `max_tokens` halves when a batch exhausts GPU memory.
    """

    def __init__(self, max_tokens: int) -> None:
        self.max_tokens = max_tokens

    @classmethod
    def from_device(cls, device: torch.device, max_gpu_tokens: int) -> Batcher:
        return cls(max_gpu_tokens if device.type == "cuda" else MAX_CPU_BATCH_TOKENS)

    def run_batches[Item: Sized, Result](
        self, process_batch: Callable[[Sequence[Item]], Sequence[Result]], inputs: Sequence[Item]
    ) -> list[Result]:
        """Call `process_batch` on each batch, and return one result for each input, in the order of `inputs`."""
        lengths = [max(len(item), 1) for item in inputs]
        order = sorted(range(len(inputs)), key=lambda index: -lengths[index])
        results: dict[int, Result] = {}
        while (start := len(results)) < len(order):
            raise_if_cancelled()
            max_length = lengths[order[start]]
            batch_indices = order[start : start + max(self.max_tokens // max_length, 1)]
            try:
                batch = [inputs[index] for index in batch_indices]
                results.update(zip(batch_indices, process_batch(batch), strict=True))
            except torch.OutOfMemoryError:
                if len(batch_indices) == 1:
                    raise UnavailableError("The GPU has too little free memory for a single input.") from None
                self.max_tokens = len(batch_indices) * max_length // 2
        return [results[index] for index in range(len(inputs))]


class Padding(NamedTuple):
    """Maps N concatenated tokens to B rows of T slots and back, so that only attention computes on padding."""

    token_indices: Tensor
    """[B T]: the index of the token in each slot. An unused slot repeats the previous token."""
    slot_indices: Tensor
    """[N]: the slot index of each token."""
    mask: Tensor
    """[B, T]: added to the attention score of the key in each slot."""

    @classmethod
    def from_lengths(cls, lengths: Sequence[int], shape: tuple[int, int], dtype: torch.dtype) -> Padding:
        """Return the padding for sequences of `lengths`. `shape` is (B, T): B >= len(lengths), T >= max(lengths).

        >>> padding = Padding.from_lengths([2, 3], (2, 4), torch.float32)
        >>> padding.token_indices.view(2, 4).tolist()
        [[0, 1, 1, 1], [2, 3, 4, 4]]
        >>> padding.slot_indices.tolist()
        [0, 1, 4, 5, 6]
        """
        is_used = np.arange(shape[1]) < np.pad(lengths, (0, shape[0] - len(lengths)))[:, None]
        mask = torch.from_numpy(np.where(is_used, 0, _MASKED_SCORE)).to(dtype)
        return cls(torch.from_numpy(is_used.cumsum() - 1), torch.from_numpy(np.flatnonzero(is_used)), mask)

    def to_device(self, device: torch.device) -> Padding:
        return Padding(*(tensor.to(device, non_blocking=True) for tensor in self))

    def split_heads(self, projections: Tensor, head_count: int) -> Tensor:
        """Pad and reshape concatenated queries, keys and values from [N, 3 H D] to [3, B, H, T, D]."""
        padded_projections = projections.index_select(0, self.token_indices)
        return padded_projections.view(*self.mask.shape, 3, head_count, -1).permute(2, 0, 3, 1, 4)

    def merge_heads(self, attention_output: Tensor) -> Tensor:
        """Remove the padding and reshape from [B, H, T, D] to [N, H D]."""
        return attention_output.transpose(1, 2).flatten(0, 1).flatten(1).index_select(0, self.slot_indices)


def compute_attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, scale: float | None = None) -> Tensor:
    """Return scaled dot-product attention. cuDNN's kernel is excluded, since it is rebuilt for each input shape."""
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
        return nn.functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)


def round_up_to_multiple(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def run_lstm(lstm: nn.LSTM, inputs: Tensor, lengths: Sequence[int] = ()) -> Tensor:
    """Return the output states. With several `lengths`, `inputs` are concatenated sequences of those lengths.

    torch's packing functions copy once for each sequence. This function needs one gather and one scatter.
    """
    if len(lengths) < 2:
        return lstm(inputs)[0]
    sizes = np.array(lengths)
    order, steps = np.argsort(-sizes), np.arange(sizes.max())[:, None]
    is_active = steps < sizes[order]
    indices = torch.from_numpy(((sizes.cumsum() - sizes)[order] + steps)[is_active]).to(inputs.device)
    outputs = lstm(PackedSequence(inputs.flatten(0, -2)[indices], torch.from_numpy(is_active.sum(1))))[0].data
    return torch.empty_like(outputs).index_copy_(0, indices, outputs).view(*inputs.shape[:-1], -1)
