"""Run the frozen encoder. One pass over a document returns the token states for the parser and the EDU vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from typing import Any

import numpy as np
import regex
import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import BertModel

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors, normalize_vectors
from crossclaim.domain.discourse.rst_tree import Offsets, Span
from crossclaim.domain.text.sentences import NO_BREAK, find_breaks
from crossclaim.models.backbones.device import ComputeConfig, fuse_linear_layers
from crossclaim.models.backbones.token_batching import Batcher, Padding, compute_attention, round_up_to_multiple
from crossclaim.runtime.downloads.pretrained import ENCODER, ENCODER_WINDOW_SIZE

OUTPUT_LAYERS = (3, 6, 9, 12)
"""The layers (from 1) whose states are returned. The middle ones encode more syntax; the last gives vectors."""
_UNIT_FINAL_CHARACTER = regex.compile("[的：”》](?![，。、；)）])")
"""A Chinese particle or punctuation mark that belongs to the preceding EDU, unless other punctuation follows."""
_START_TOKEN_ID = 0
_END_TOKEN_ID = 2
_MAX_GPU_BATCH_TOKENS = 65_536
_LENGTH_MULTIPLE = 16


@dataclass(frozen=True, eq=False)
class Tokens:
    """The T encoded tokens of a text.

    `starts` [T] are their character offsets, which never point at whitespace. `levels` [T] are the break levels before
    them: NO_BREAK, SENTENCE_BREAK or PARAGRAPH_BREAK.
    """

    text: str
    starts: np.ndarray
    levels: np.ndarray
    states: Tensor
    """[T, len(OUTPUT_LAYERS), dimensions], in half precision."""
    final_states: np.ndarray
    """[T, dimensions]: the last layer of `states`, in host memory."""

    def __len__(self) -> int:
        return len(self.starts)

    def find_token_indices(self, edus: Sequence[Offsets]) -> np.ndarray:
        """Return the index of the token in which each of `edus` starts."""
        last_indices = np.searchsorted(self.starts, [start for start, _ in edus], side="right") - 1
        return np.searchsorted(self.starts, self.starts[last_indices.clip(0)])

    def build_graph(self, edus: tuple[Offsets, ...], tree: tuple[Span, ...]) -> DocumentGraph:
        """Return the graph with the summed final states of each EDU. EDUs that start in the same token share it."""
        sums = np.add.reduceat(self.final_states.astype(np.float32), self.find_token_indices(edus))
        return DocumentGraph(self.text, edus, tree, sums.astype(np.float16))


class Encoder:
    def __init__(self, compute: ComputeConfig) -> None:
        model_directory = ENCODER.fetch_snapshot()
        self.device, self._dtype = compute.device, compute.dtype
        self._batcher = Batcher.from_device(compute.device, _MAX_GPU_BATCH_TOKENS)
        self._tokenizer = Tokenizer.from_file(str(model_directory / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        model: Any = BertModel.from_pretrained(model_directory)
        for layer in model.encoder.layer:
            attention = layer.attention.self
            layer.attention.self = fuse_linear_layers(attention.query, attention.key, attention.value)
        self._model = compute.to_device(model.eval().requires_grad_(False))

    def encode_text(self, text: str) -> Tokens:
        return self.encode_texts([text])[0]

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> list[Tokens]:
        """Return the tokens of each text. Windows are batched across texts, which can affect rounding errors."""
        if not texts:
            return []
        starts, levels, windows = zip(*map(self._tokenize_windows, texts), strict=True)
        window_states = self._batcher.run_batches(self._encode_windows, list(chain(*windows)))
        states = torch.cat([window[1:-1] for window in window_states])
        lengths = list(map(len, starts))
        final_states = np.split(states[:, -1].cpu().numpy(), np.cumsum(lengths[:-1], dtype=int))
        columns = texts, map(np.array, starts), map(np.array, levels), states.split(lengths), final_states
        return list(starmap(Tokens, zip(*columns, strict=True)))

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """Return unit vectors [len(texts), dimensions]. Each text is truncated to ENCODER_WINDOW_SIZE tokens."""
        encodings = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        windows = [[_START_TOKEN_ID, *encoding.ids[:ENCODER_WINDOW_SIZE], _END_TOKEN_ID] for encoding in encodings]
        sums = self._batcher.run_batches(self._sum_states, windows)
        return normalize_vectors(np.array(sums).reshape(len(texts), ENCODER.hidden_size))

    def get_token_offsets(self, text: str) -> list[tuple[int, int]]:
        """Return the (start, end) character offsets of each token of `text`."""
        return self._tokenizer.encode(text, add_special_tokens=False).offsets

    def _tokenize_windows(self, text: str) -> tuple[list[int], list[int], list[list[int]]]:
        """Return the start offset and break level of each token, and the token ids of each window.

        A window is one sentence. A sentence longer than ENCODER_WINDOW_SIZE tokens is split into equal windows.
        """
        level_by_offset = find_breaks(text)
        starts: list[int] = []
        levels: list[int] = []
        windows: list[list[int]] = []
        for start, end in zip(level_by_offset, [*list(level_by_offset)[1:], len(text)], strict=True):
            sentence = text[start:end].rstrip()
            encoding = self._tokenizer.encode(sentence, add_special_tokens=False)
            ids = encoding.ids
            if not ids:
                continue
            starts += [start, *(start + _find_unit_start(sentence, *span) for span in encoding.offsets[1:])]
            levels += [level_by_offset[start], *[NO_BREAK] * (len(ids) - 1)]
            window_count = -(-len(ids) // ENCODER_WINDOW_SIZE)
            window_size = -(-len(ids) // window_count)
            windows += [
                [_START_TOKEN_ID, *ids[index : index + window_size], _END_TOKEN_ID]
                for index in range(0, len(ids), window_size)
            ]
        return starts, levels, windows

    def _sum_states(self, windows: Sequence[list[int]]) -> list[Vectors]:
        """Return the sum of each window's last-layer states."""
        lengths = list(map(len, windows))
        final_states = self._run_layers(windows)[:, -1].float().cpu().numpy()
        return list(np.add.reduceat(final_states, np.cumsum(lengths) - lengths))

    def _encode_windows(self, windows: Sequence[list[int]]) -> Sequence[Tensor]:
        return self._run_layers(windows).split(list(map(len, windows)))

    def _run_layers(self, windows: Sequence[list[int]]) -> Tensor:
        """Run the pretrained BERT layers on the concatenated windows. Return [N, len(OUTPUT_LAYERS), dimensions]."""
        lengths = list(map(len, windows))
        shape = len(lengths), round_up_to_multiple(max(lengths), _LENGTH_MULTIPLE)
        padding = Padding.from_lengths(lengths, shape, self._dtype).to_device(self.device)
        ids = torch.from_numpy(np.fromiter(chain(*windows), np.int64)).to(self.device)
        positions, mask = padding.slot_indices % shape[1], padding.mask[:, None, None]
        states = self._model.embeddings(ids[None], position_ids=positions[None])[0]
        head_count = self._model.config.num_attention_heads
        output_states = []
        for layer_number, layer in enumerate(self._model.encoder.layer, 1):
            query, key, value = padding.split_heads(layer.attention.self(states), head_count)
            head_outputs = compute_attention(query, key, value, mask)
            attention_output = layer.attention.output(padding.merge_heads(head_outputs), states)
            states = layer.output(layer.intermediate(attention_output), attention_output)
            if layer_number in OUTPUT_LAYERS:
                output_states.append(states)
        return torch.stack(output_states, 1).half()


def _find_unit_start(sentence: str, offset: int, end: int) -> int:
    """Return where an EDU would start in the token at `offset:end`: after a unit-final character and whitespace."""
    if end - offset > 1 and _UNIT_FINAL_CHARACTER.match(sentence, offset):
        offset += 1
    while offset < len(sentence) - 1 and sentence[offset].isspace():
        offset += 1
    return offset
