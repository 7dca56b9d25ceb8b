"""Build RST trees top-down: split each span of EDUs at its highest-scoring point, and label the splits."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, product

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from crossclaim.domain.discourse.rst_tree import NUCLEARITIES, RELATIONS, Span, sort_pre_order
from crossclaim.models.backbones.encoder import Tokens
from crossclaim.models.backbones.token_batching import run_lstm
from crossclaim.models.parsing import segmenter
from crossclaim.models.parsing.span_table import SpanFeatures, SpanTable, SplitFeaturizer, Splits
from crossclaim.runtime.downloads.pretrained import ENCODER

SPLIT_LABELS = tuple(product(NUCLEARITIES, RELATIONS))
HIDDEN_SIZE = 192
_TOPIC_DIMENSIONS = 96
"""The number of encoder dimensions in a topic vector, which is enough for a cosine."""
_MAX_SPLIT_CANDIDATE_COUNT = 512
"""A longer span is split at one of this many points around its middle, which keeps the run time near linear."""


class EduBatch:
    """The tokens of several texts, concatenated and grouped into N EDUs.

    `edu_starts` holds, for each text, the index of each EDU's first token.
    """

    def __init__(self, texts: Sequence[Tokens], edu_starts: Sequence[Sequence[int]]) -> None:
        self.edu_counts = list(map(len, edu_starts))
        pairs = list(zip(texts, edu_starts, strict=True))
        token_counts = np.concatenate([np.diff(indices, append=len(tokens.starts)) for tokens, indices in pairs])
        levels = np.concatenate([tokens.levels[indices] for tokens, indices in pairs])
        states = torch.cat([tokens.states[:, 1::2] for tokens in texts])
        columns = torch.from_numpy(np.stack([token_counts.cumsum() - token_counts, token_counts, levels]))
        self._first_tokens, self._token_counts, self.levels = columns.to(states.device)
        self._edu_by_token = torch.repeat_interleave(self._token_counts, output_size=len(states))
        self._encoder_means = self._pool_states(states.flatten(1).float(), "mean")
        topics = self._encoder_means[:, -_TOPIC_DIMENSIONS:] * self._token_counts[:, None]
        self.featurizer = SplitFeaturizer(self.levels, topics)

    def compute_features(self, context: Tensor) -> Tensor:
        """Return for each EDU its first, last, mean and maximum segmenter state, and its mean encoder state."""
        endpoint_states = context[self._first_tokens], context[self._first_tokens + self._token_counts - 1]
        pooled_states = self._pool_states(context, "mean"), self._pool_states(context, "max")
        return torch.cat([*endpoint_states, *pooled_states, self._encoder_means], -1)

    def _pool_states(self, states: Tensor, reduction: str) -> Tensor:
        return scatter(states, self._edu_by_token, dim_size=len(self._token_counts), reduce=reduction)


class TreeBuilder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        input_size = 4 * segmenter.HIDDEN_SIZE + 2 * ENCODER.hidden_size
        self.dropout = nn.Dropout(0.3)
        self.project = nn.Sequential(
            nn.LayerNorm(input_size), self.dropout, nn.Linear(input_size, HIDDEN_SIZE), nn.GELU()
        )
        self.level = nn.Embedding(3, HIDDEN_SIZE)
        self.lstm = nn.LSTM(HIDDEN_SIZE, HIDDEN_SIZE // 2, bidirectional=True)
        self.salience = nn.Linear(HIDDEN_SIZE, 1)
        self.split_features, self.label_features = SpanFeatures(HIDDEN_SIZE, 64), SpanFeatures(HIDDEN_SIZE, HIDDEN_SIZE)
        self.split_score = nn.Sequential(nn.GELU(), nn.Linear(64, 1))
        self.label_score = nn.Sequential(nn.GELU(), self.dropout, nn.Linear(HIDDEN_SIZE, len(SPLIT_LABELS)))
        nn.init.normal_(self.level.weight, std=0.1)


class Chart:
    """Computes one tree builder's logits for any split of any text in `edu_batch`."""

    def __init__(self, builder: TreeBuilder, edu_batch: EduBatch, context: Tensor) -> None:
        inputs = builder.project(edu_batch.compute_features(context)) + builder.level(edu_batch.levels)
        self.states = builder.dropout(run_lstm(builder.lstm, builder.dropout(inputs), edu_batch.edu_counts) + inputs)
        salience = (2 * builder.salience(self.states).tanh()).exp()
        self._builder = builder
        self._split_table = SpanTable(builder.split_features, self.states, salience)
        self._label_table = SpanTable(builder.label_features, self.states, salience)

    def score_splits(self, splits: Splits) -> Tensor:
        return self._builder.split_score(self._split_table.embed_splits(splits)).squeeze(-1)

    def score_labels(self, splits: Splits) -> Tensor:
        return self._builder.label_score(self._label_table.embed_splits(splits))


def build_trees(edu_batch: EduBatch, charts: Sequence[Chart]) -> list[tuple[Span, ...]]:
    """Decode greedily by the charts' summed scores, one depth of all texts' trees at a time.

    The spans stay on the CPU, so a GPU synchronizes once for each depth.
    """
    device, offsets = charts[0].states.device, [0, *accumulate(edu_batch.edu_counts)]
    first, stop = torch.tensor([offsets[:-1], offsets[1:]])
    spans_by_depth = []
    while (is_internal := stop - first > 1).any():
        first, stop = first[is_internal], stop[is_internal]
        span_indices, split_points = enumerate_splits(first, stop)
        candidate_spans = torch.stack([first[span_indices], split_points, stop[span_indices]])
        splits = edu_batch.featurizer.build_splits(*candidate_spans.to(device))
        scores = torch.stack([chart.score_splits(splits) for chart in charts]).sum(0).cpu()
        is_best = scores == scatter(scores, span_indices, reduce="max")[span_indices]
        split = scatter(split_points[is_best], span_indices[is_best], reduce="min")
        spans_by_depth.append(torch.stack([first, split, stop]))
        first, stop = torch.cat([first, split]), torch.cat([split, stop])
    trees: list[list[Span]] = [[] for _ in edu_batch.edu_counts]
    if spans_by_depth:
        spans = torch.cat(spans_by_depth, 1)
        splits = edu_batch.featurizer.build_splits(*spans.to(device))
        labels = torch.stack([chart.score_labels(splits).softmax(-1) for chart in charts]).sum(0).argmax(-1).tolist()
        for (i, k, j), label in zip(spans.T.tolist(), labels, strict=True):
            text_index = bisect_right(offsets, i) - 1
            offset = offsets[text_index]
            trees[text_index].append(Span(i - offset, k - offset, j - offset, *SPLIT_LABELS[label]))
    return list(map(sort_pre_order, trees))


def enumerate_splits(first: Tensor, stop: Tensor) -> tuple[Tensor, Tensor]:
    """Return the span index [C] and the split point [C] of each candidate split of the spans `first`, `stop` [S].

    >>> enumerate_splits(first=torch.tensor([0, 3]), stop=torch.tensor([3, 5]))
    (tensor([0, 0, 1]), tensor([1, 2, 4]))
    """
    split_counts = (stop - first - 1).clamp_max(_MAX_SPLIT_CANDIDATE_COUNT)
    first_splits = first + 1 + (stop - first - 1 - split_counts) // 2
    span_indices = torch.repeat_interleave(split_counts)
    span_offsets = split_counts.cumsum(0) - split_counts
    split_offsets = torch.arange(len(span_indices), device=span_indices.device) - span_offsets[span_indices]
    return span_indices, first_splits[span_indices] + split_offsets
