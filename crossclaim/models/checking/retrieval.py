"""Select the NLI model's evidence: rank the candidates, demote duplicates, and add context from the RST tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import EduRange, iter_governing_edus
from crossclaim.domain.text.mentions import extract_number_keys
from crossclaim.models.checking.candidates import FEATURE_COUNT, Candidate

_MIN_DUPLICATE_SIMILARITY = 0.8
_DUPLICATE_PENALTY = 1.5
"""Subtracted from a near-duplicate's ranker logit."""


@dataclass(frozen=True, eq=False)
class RetrievedPassage:
    """A selected candidate. `context_edus` are the EDUs outside it that give its attribution or condition."""

    candidate: Candidate
    score: float
    context_edus: tuple[int, ...]

    @property
    def document_index(self) -> int:
        return self.candidate.document_index

    @property
    def edus(self) -> EduRange:
        return self.candidate.edus


class Ranker(nn.Module):
    """Maps a candidate's features to the logit that it is evidence."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(FEATURE_COUNT, 24), nn.Tanh(), nn.Linear(24, 1))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.layers(features).squeeze(-1)

    @torch.no_grad()
    def score_candidates(self, candidates: Sequence[Candidate]) -> np.ndarray:
        features = torch.from_numpy(np.stack([candidate.features for candidate in candidates]))
        return self(features.to(next(self.parameters()).device)).cpu().numpy()


def select_passages(
    candidates: Sequence[Candidate],
    scores: np.ndarray,
    token_counts: Sequence[int],
    graphs: Sequence[DocumentGraph],
    token_budget: int,
    required_indices: Iterable[int] = (),
) -> list[RetrievedPassage]:
    """Select passages greedily until their `token_counts` fill `token_budget`, and return them by descending score.

    The first passage is selected at any length. After each selection, near-duplicates in other documents are demoted,
    so that many copies cannot displace other facts. A near-duplicate with different numbers is instead promoted to just
    below the selected passage. `required_indices`, which training passes, are selected regardless of their score.
    """
    vectors = np.stack([candidate.vector for candidate in candidates])
    priorities, costs = scores.astype(np.float64), np.array(token_counts)
    passages: list[RetrievedPassage] = []
    queue = list(required_indices)
    while queue or np.isfinite(priorities).any():
        best_index = queue.pop() if queue else int(priorities.argmax())
        candidate = candidates[best_index]
        candidate_numbers = extract_number_keys(candidate.text)
        context_edus = tuple(iter_governing_edus(graphs[candidate.document_index], candidate.edus))
        passages.append(RetrievedPassage(candidate, float(scores[best_index]), context_edus))
        duplicate_mask = (vectors @ candidate.vector > _MIN_DUPLICATE_SIMILARITY) & np.isfinite(priorities)
        for other_index in np.flatnonzero(duplicate_mask).tolist():
            duplicate = candidates[other_index]
            if duplicate.document_index == candidate.document_index:
                continue
            if candidate_numbers and extract_number_keys(duplicate.text) - candidate_numbers:
                priorities[other_index] = max(priorities[other_index], priorities[best_index] - 0.5)
            else:
                priorities[other_index] -= _DUPLICATE_PENALTY
        token_budget -= costs[best_index]
        priorities[best_index] = -np.inf
        priorities[costs > token_budget] = -np.inf
    return sorted(passages, key=lambda passage: -passage.score)
