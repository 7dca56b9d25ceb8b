"""Compute the features of any split of any span in constant time, from prefix sums over a document's EDUs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, embedding, embedding_bag, pad

from crossclaim.domain.text.sentences import PARAGRAPH_BREAK, SENTENCE_BREAK

_SIZE_BUCKET_COUNT = 8
_COHESION_WINDOW_EDUS = 4
"""The number of EDUs on each side of a split over which local cohesion is computed."""


class Splits(NamedTuple):
    """S splits of a span into EDUs `first..split-1` and `split..stop-1`, with their parameter-free features."""

    first: Tensor
    split: Tensor
    stop: Tensor
    layout: Tensor
    """[S, 9]: embedding indices for each side's EDU, sentence and paragraph counts, and for the three break levels."""
    cohesion: Tensor
    """[S, 4]: the topic similarity of the two sides, over the whole span and near the split."""


class SplitFeaturizer:
    """Holds each EDU's break level and topic vector. All ensemble members share one instance."""

    def __init__(self, levels: Tensor, topics: Tensor) -> None:
        start_flags = torch.stack([levels >= 0, levels >= SENTENCE_BREAK, levels >= PARAGRAPH_BREAK], 1)
        self._count_sums, self._topic_sums = _compute_prefix_sums(start_flags), _compute_prefix_sums(topics)
        # A text starts with a paragraph, so each text in a batch also ends with one.
        self._levels = pad(levels, (0, 1), value=PARAGRAPH_BREAK)

    def build_splits(self, first: Tensor, split: Tensor, stop: Tensor) -> Splits:
        layout = self._compute_layout(first, split, stop)
        cohesion = self._compute_cohesion(first, split, stop)
        return Splits(first, split, stop, layout, cohesion)

    def _compute_layout(self, first: Tensor, split: Tensor, stop: Tensor) -> Tensor:
        break_counts = torch.cat(
            [_sum_range(self._count_sums, first + 1, split), _sum_range(self._count_sums, split + 1, stop)], 1
        )
        size_buckets = (1.5 * break_counts.log1p()).floor().long().clamp_max(_SIZE_BUCKET_COUNT - 1)
        levels = self._levels[torch.stack([first, split, stop], 1)]
        columns = torch.arange(6, device=first.device)
        size_indices = size_buckets + _SIZE_BUCKET_COUNT * columns
        level_indices = 6 * _SIZE_BUCKET_COUNT + levels + 3 * columns[:3]
        return torch.cat([size_indices, level_indices], 1)

    def _compute_cohesion(self, first: Tensor, split: Tensor, stop: Tensor) -> Tensor:
        starts = torch.stack([first, first.maximum(split - _COHESION_WINDOW_EDUS), split - 1, first], 1)
        left_topics = _sum_range(self._topic_sums, starts, torch.stack([split, split, split, first + 1], 1))
        stops = torch.stack([stop, stop.minimum(split + _COHESION_WINDOW_EDUS), split + 1, split + 1], 1)
        return 2 * cosine_similarity(left_topics, _sum_range(self._topic_sums, split[:, None], stops), -1) - 1


class SpanFeatures(nn.Module):
    """The weights of a `SpanTable`."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.parts = nn.Linear(input_size, 6 * hidden_size)
        self.layout = nn.Embedding(6 * _SIZE_BUCKET_COUNT + 9, hidden_size)
        self.cohesion = nn.Linear(4, hidden_size)
        nn.init.normal_(self.layout.weight, std=0.1)


class SpanTable:
    """Prefix sums of projected EDU states, from which the vector of any split is computed."""

    def __init__(self, weights: SpanFeatures, states: Tensor, salience: Tensor) -> None:
        *endpoint_tables, left, right = weights.parts(states).chunk(6, -1)
        self._weights, self._endpoint_tables = weights, [table.contiguous() for table in endpoint_tables]
        self._left_sums, self._right_sums = (
            _compute_prefix_sums(torch.cat([side * salience, salience], 1)) for side in (left, right)
        )

    def embed_splits(self, splits: Splits) -> Tensor:
        """Return [S, hidden_size]: the sum of the learned features of each split.

        They are each side's first and last EDU and salience-weighted mean, the product of the two sides, the layout and
        the cohesion.
        """
        first, split, stop, layout, cohesion = splits
        endpoints = [
            embedding(indices, table)
            for table, indices in zip(self._endpoint_tables, (first, split - 1, split, stop - 1), strict=True)
        ]
        left, right = (
            sums[:, :-1] / sums[:, -1:]
            for sums in (_sum_range(self._left_sums, first, split), _sum_range(self._right_sums, split, stop))
        )
        interaction = 0.5 * (endpoints[0] + left) * (endpoints[2] + right)
        layout_embeddings = embedding_bag(layout, self._weights.layout.weight, mode="sum")
        feature_embeddings = layout_embeddings + self._weights.cohesion(cohesion)
        return sum(endpoints, left + right + interaction) + feature_embeddings


def _compute_prefix_sums(rows: Tensor) -> Tensor:
    """Return prefix sums in float64, so that a text's rounding error does not grow with earlier texts in the batch."""
    return pad(rows.cumsum(0, dtype=torch.float64), (0, 0, 1, 0))


def _sum_range(prefix_sums: Tensor, first: Tensor, stop: Tensor) -> Tensor:
    """Return the sum of rows `first..stop-1`."""
    return (embedding(stop, prefix_sums) - embedding(first, prefix_sums)).float()
