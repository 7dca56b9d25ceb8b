"""Segment a text into EDUs: a BiLSTM over frozen token states predicts whether each token starts an EDU."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.text.sentences import PARAGRAPH_BREAK, SENTENCE_BREAK, can_split_at
from crossclaim.models.backbones.encoder import OUTPUT_LAYERS, Tokens
from crossclaim.models.backbones.token_batching import run_lstm
from crossclaim.runtime.downloads.pretrained import ENCODER, ENCODER_WINDOW_SIZE

HIDDEN_SIZE = 256
_CLASS_BY_UNICODE_CATEGORY = {
    "Lu": 1,
    "Ll": 2,
    "Lo": 2,
    "Lm": 2,
    "Nd": 3,
    "Ps": 4,
    "Pe": 5,
    "Pi": 6,
    "Pf": 6,
    "Pd": 7,
    "Po": 8,
}
_CLASS_BY_PUNCTUATION = {
    ",": 9,
    "،": 9,
    ".": 10,
    "。": 10,
    "।": 10,
    "!": 10,
    "?": 10,
    "؟": 10,
    ":": 11,
    ";": 11,
    '"': 6,
}


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(len(OUTPUT_LAYERS) * ENCODER.hidden_size, HIDDEN_SIZE)
        self.shape = nn.Embedding(12 + 3 + 2, HIDDEN_SIZE)
        nn.init.normal_(self.shape.weight, std=0.1)
        self.lstm = nn.LSTM(
            HIDDEN_SIZE, HIDDEN_SIZE // 2, num_layers=2, dropout=0.25, bidirectional=True, batch_first=True
        )
        self.dropout = nn.Dropout(0.25)
        self.score = nn.Sequential(nn.Linear(2 * HIDDEN_SIZE, 128), nn.GELU(), nn.Linear(128, 1))

    def forward(self, states: Tensor, layout: Tensor, lengths: Sequence[int] = ()) -> tuple[Tensor, Tensor]:
        """Map normalized `states` and `layout` [B, T, 3] to boundary logits [B, T] and context [B, T, HIDDEN_SIZE].

        With `lengths`, the single row is a concatenation of sequences, and each sequence's first logit is undefined.
        """
        # Dropout masks whole features and whole tokens, which needs few random numbers.
        if self.training:
            states = states * self.dropout(torch.ones_like(states[:, :1])) * (torch.rand_like(states[..., :1]) > 0.05)
        inputs = nn.functional.gelu(self.project(states) + self.shape(layout).sum(-2))
        context = run_lstm(self.lstm, self.dropout(inputs), lengths) + inputs
        features = self.dropout(context)
        return self.score(torch.cat([nn.functional.pad(features, (0, 0, 1, -1)), features], -1)).squeeze(-1), context


def normalize_states(states: Tensor) -> Tensor:
    """Apply layer normalization to `states` [B, T, layers, D], and flatten them to [B, T, layers D]."""
    return nn.functional.layer_norm(states.float(), states.shape[-1:]).flatten(-2)


def build_layout_features(tokens: Tokens) -> np.ndarray:
    """Return embedding indices [T, 3]: each token's character class, break level, and whether it follows a space."""
    text, starts = tokens.text, tokens.starts.tolist()
    character_classes = [_classify_character(text[start]) for start in starts]
    follows_space = [start == 0 or text[start - 1].isspace() for start in starts]
    return np.stack([character_classes, 12 + tokens.levels, 15 + np.array(follows_space)], 1)


def find_edu_starts(tokens: Tokens, logits: np.ndarray) -> list[int]:
    """Return the index of each EDU's first token.

    A paragraph always starts an EDU. An EDU is also split, regardless of `logits`, when it reaches ENCODER_WINDOW_SIZE
    tokens (half of that at a sentence start), and even inside a word at twice that length.
    """
    starts, levels = tokens.starts.tolist(), tokens.levels.tolist()
    is_boundary = (logits > 0).tolist()
    edu_starts = [0]
    for index in range(1, len(logits)):
        start, level, length = starts[index], levels[index], index - edu_starts[-1]
        if start <= starts[index - 1]:
            continue
        max_length = ENCODER_WINDOW_SIZE // 2 if level == SENTENCE_BREAK else ENCODER_WINDOW_SIZE
        should_split = is_boundary[index] or length >= max_length
        if (
            level == PARAGRAPH_BREAK
            or length >= 2 * ENCODER_WINDOW_SIZE
            or (should_split and can_split_at(tokens.text, start))
        ):
            edu_starts.append(index)
    return edu_starts


def compute_edu_offsets(tokens: Tokens, edu_starts: list[int]) -> tuple[Offsets, ...]:
    """Return each EDU's character offsets. Every non-whitespace character is in exactly one EDU."""
    text = tokens.text
    starts = [len(text) - len(text.lstrip()), *tokens.starts[edu_starts[1:]].tolist()]
    ends = [*starts[1:], len(text)]
    return tuple((start, start + len(text[start:end].rstrip())) for start, end in zip(starts, ends, strict=True))


@lru_cache(4096)
def _classify_character(char: str) -> int:
    normalized_char = unicodedata.normalize("NFKC", char)[0]
    category = unicodedata.category(normalized_char)
    return _CLASS_BY_PUNCTUATION.get(normalized_char) or _CLASS_BY_UNICODE_CATEGORY.get(category, 0)
