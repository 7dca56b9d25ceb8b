"""Two linear classifiers over the encoder's states, which find the claims in a text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from crossclaim.domain.inputs import has_words
from crossclaim.models.backbones.encoder import OUTPUT_LAYERS, Encoder, Tokens
from crossclaim.runtime.downloads.pretrained import ENCODER

_STATE_SIZE = len(OUTPUT_LAYERS) * ENCODER.hidden_size
_MAX_CONTEXT_LENGTH = 120


class ClaimDetector(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self._encoder = encoder
        self.boundary = nn.Linear(2 * _STATE_SIZE, 1)
        """Whether a line break ends a sentence, from `encode_line_breaks`."""
        self.assertion = nn.Linear(2 * _STATE_SIZE, 1)
        """Whether a sentence asserts anything, from `encode_sentences`."""

    @classmethod
    def from_file(cls, path: Path, encoder: Encoder) -> ClaimDetector:
        detector = cls(encoder)
        detector.load_state_dict(load_file(path))
        return detector.requires_grad_(False)

    def detect_boundaries(self, line_pairs: Sequence[tuple[str, str]]) -> list[bool]:
        """Return, for each pair of consecutive lines, whether the second starts a new sentence."""
        return (self.boundary(self.encode_line_breaks(line_pairs))[:, 0] > 0).tolist()

    def detect_assertions(self, sentences: Sequence[str]) -> list[bool]:
        """Return False for each question, courtesy or remark about the text itself, and True for other sentences."""
        return (self.assertion(self.encode_sentences(sentences))[:, 0] > 0).tolist()

    def encode_line_breaks(self, line_pairs: Sequence[tuple[str, str]]) -> Tensor:
        """Join each pair with a space, and return the states of the tokens before and after that space."""
        contexts = [(left[-_MAX_CONTEXT_LENGTH:], right[:_MAX_CONTEXT_LENGTH]) for left, right in line_pairs]
        rows = []
        for (left, _), tokens in zip(contexts, self._encode_texts(map(" ".join, contexts)), strict=True):
            next_index = min(int(np.searchsorted(tokens.starts, len(left))), len(tokens) - 1)
            rows.append(tokens.states[[max(next_index - 1, 0), next_index]].flatten())
        return torch.stack(rows).float().cpu()

    def encode_sentences(self, sentences: Sequence[str]) -> Tensor:
        """Return each sentence's mean state, and the state of its last token, which marks a question."""
        all_states = (tokens.states.float() for tokens in self._encode_texts(sentences))
        return torch.stack([torch.cat([states.mean(0), states[-1]]).flatten() for states in all_states]).cpu()

    def _encode_texts(self, texts: Iterable[str]) -> list[Tokens]:
        """A text without words may have no tokens, so a placeholder replaces it."""
        return self._encoder.encode_texts([text if has_words(text) else "." for text in texts])
