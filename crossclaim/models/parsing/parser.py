"""Parse encoded tokens into a document graph with an ensemble of segmenters and RST tree builders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import regex
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.rst_tree import Span
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.text.sentences import NO_BREAK
from crossclaim.models.backbones.device import ComputeConfig
from crossclaim.models.backbones.encoder import Tokens
from crossclaim.models.backbones.language_detection import detect_language
from crossclaim.models.backbones.token_batching import Batcher
from crossclaim.models.parsing.segmenter import (
    Segmenter,
    build_layout_features,
    compute_edu_offsets,
    find_edu_starts,
    normalize_states,
)
from crossclaim.models.parsing.tree_builder import Chart, EduBatch, TreeBuilder, build_trees

ENSEMBLE_SIZE = 3
_CHUNK_TOKEN_COUNT = 4096
_MARGIN_TOKEN_COUNT = 128
_MAX_GPU_BATCH_TOKENS = 524_288
_TRAINING_LANGUAGES = ("en", "ru", "zh")
_BRACKET_BOUNDARY = regex.compile(r"[(\[]|(?<=[)\]]\s?)")
_PUNCTUATION_BOUNDARY = regex.compile(r"(?<=[\p{Po}\p{Pd}]\p{Pf}?\s{0,3})|\p{Pd}")
"""Matches after a punctuation mark or before a dash, where a modifier is non-restrictive."""


class EnsembleMember(nn.Module):
    """A segmenter and the tree builder that was trained with it."""

    def __init__(self) -> None:
        super().__init__()
        self.segmenter = Segmenter()
        self.builder = TreeBuilder()


@dataclass(frozen=True, eq=False)
class _Chunk:
    """A range of tokens with a margin on each side. Chunking bounds the segmenters' memory use."""

    states: Tensor
    layout: np.ndarray
    output_slice: slice

    @classmethod
    def split_tokens(cls, tokens: Tokens) -> list[_Chunk]:
        layout, chunks = build_layout_features(tokens), []
        for start in range(0, len(layout), _CHUNK_TOKEN_COUNT):
            margin_start, stop = max(start - _MARGIN_TOKEN_COUNT, 0), min(start + _CHUNK_TOKEN_COUNT, len(layout))
            input_slice = slice(margin_start, stop + _MARGIN_TOKEN_COUNT)
            output_slice = slice(start - margin_start, stop - margin_start)
            chunks.append(cls(tokens.states[input_slice], layout[input_slice], output_slice))
        return chunks

    def __len__(self) -> int:
        return len(self.layout)


class Parser(nn.Module):
    """An ensemble of independently trained members. On small treebanks, it is more accurate than a larger model."""

    def __init__(self, members: Iterable[EnsembleMember]) -> None:
        super().__init__()
        self._members = list(members)
        self.members = nn.ModuleList(self._members)

    @classmethod
    def from_file(cls, path: Path, compute: ComputeConfig) -> Parser:
        parser, weights = cls(EnsembleMember() for _ in range(ENSEMBLE_SIZE)), load_file(path)
        if weights.keys() != parser.state_dict().keys():
            raise BadInputError(
                f"{path} is incompatible with this release. Recreate it with `crossclaim train parser`."
            )
        parser.load_state_dict(weights)
        for member in parser._members:
            member.segmenter.project.requires_grad_(False)
        return compute.to_device(parser.eval())

    def parse_text(self, tokens: Tokens) -> DocumentGraph:
        return self.parse_texts([tokens])[0]

    @torch.inference_mode()
    def parse_texts(self, texts: Sequence[Tokens]) -> list[DocumentGraph]:
        return self._batcher.run_batches(self._parse_batch, texts)

    @cached_property
    def _batcher(self) -> Batcher:
        return Batcher.from_device(next(self.parameters()).device, _MAX_GPU_BATCH_TOKENS)

    def _parse_batch(self, texts: Sequence[Tokens]) -> list[DocumentGraph]:
        chunks = [chunk for tokens in texts for chunk in _Chunk.split_tokens(tokens)]
        outputs = self._batcher.run_batches(self._segment_chunks, chunks)
        lengths = list(map(len, texts))
        logits = torch.cat([logits for logits, _ in outputs]).cpu().split(lengths)
        contexts = torch.cat([context for _, context in outputs], 1).split(lengths, 1)
        edu_starts = [find_edu_starts(tokens, row.numpy()) for tokens, row in zip(texts, logits, strict=True)]

        def build_trees_by_index(indices: Sequence[int]) -> dict[int, tuple[Span, ...]]:
            edu_batch = EduBatch([texts[index] for index in indices], [edu_starts[index] for index in indices])
            pairs = zip(self._members, torch.cat([contexts[index] for index in indices], 1), strict=True)
            charts = [Chart(member.builder, edu_batch, context) for member, context in pairs]
            return dict(zip(indices, build_trees(edu_batch, charts), strict=True))

        trees = build_trees_by_index(range(len(texts)))
        resegmented_indices = []
        for index, tokens in enumerate(texts):
            filtered_starts = _remove_modifier_boundaries(tokens, edu_starts[index], trees[index])
            if filtered_starts != edu_starts[index] and detect_language(tokens.text) not in _TRAINING_LANGUAGES:
                edu_starts[index] = filtered_starts
                resegmented_indices.append(index)
        if resegmented_indices:
            trees |= build_trees_by_index(resegmented_indices)
        return [
            tokens.build_graph(compute_edu_offsets(tokens, edu_starts[index]), trees[index])
            for index, tokens in enumerate(texts)
        ]

    def _segment_chunks(self, chunks: Sequence[_Chunk]) -> list[tuple[Tensor, Tensor]]:
        """Return for each chunk the M segmenters' mean logits [T] and their context states [M, T, W]."""
        states = normalize_states(torch.cat([chunk.states for chunk in chunks])[None])
        lengths = list(map(len, chunks))
        layout = torch.from_numpy(np.concatenate([chunk.layout for chunk in chunks])[None]).to(states.device)
        outputs = (member.segmenter(states, layout, lengths) for member in self._members)
        logits, contexts = (torch.cat(parts) for parts in zip(*outputs, strict=True))
        rows = zip(chunks, logits.mean(0).split(lengths), contexts.split(lengths, 1), strict=True)
        return [(row[chunk.output_slice], context[:, chunk.output_slice]) for chunk, row, context in rows]


def _remove_modifier_boundaries(tokens: Tokens, edu_starts: list[int], tree: Sequence[Span]) -> list[int]:
    """Return `edu_starts` without the boundaries that separate brackets and restrictive modifiers from their clause.

    Those boundaries are a convention of the three training treebanks, which most other languages' treebanks do not
    share.
    """
    modifier_edus = {span.split for span in tree if span.relation in ("elaboration", "same-unit")}
    filtered_starts = []
    for index, token_index in enumerate(edu_starts):
        start = int(tokens.starts[token_index])
        is_modifier = _BRACKET_BOUNDARY.match(tokens.text, start) or (
            index in modifier_edus and not _PUNCTUATION_BOUNDARY.match(tokens.text, start)
        )
        if not index or tokens.levels[token_index] != NO_BREAK or not is_modifier:
            filtered_starts.append(token_index)
    return filtered_starts
