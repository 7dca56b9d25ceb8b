"""Extract document features for event clustering, and compute pairwise document similarity from them."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors
from crossclaim.domain.events.lead_features import LeadFeatures, compute_similarity_adjustment
from crossclaim.domain.languages.cldr import get_primary_language
from crossclaim.domain.text.dates import extract_weekdays
from crossclaim.domain.text.mentions import extract_proper_names, extract_stems
from crossclaim.domain.text.quantities import extract_quantities

_LEAD_LENGTH = 300
_MAX_FEATURE_TEXT_LENGTH = 10_000
"""Only this many leading characters are searched for names, numbers, words and weekdays."""
_LEAD_WEIGHT = 0.65
_BAG_WEIGHTS = np.array([1.7, 0.63, 0.6, 0.21])
"""The weights of the name, number, word and weekday bags. Semantic similarity has weight 1."""
_COSINE_SCALES = np.array([1.15, 1.15, 1.15, 0.8])
"""The factor by which each bag's cosine is multiplied."""
_NORM_SMOOTHING = np.array([4.0, 2.0, 5.0, 1e-6])
"""Added to each bag's squared norm, so that a match between two nearly empty bags has a low cosine."""
_HALF_SATURATION = np.array([5.0, 3.0, 1.0, 1e-6])
"""The squared norm at which each bag gets half of its weight."""
_WORD_BAG_INDEX = 2
_FALLBACK_WEIGHT = 0.7
"""The fraction of the bags' unused weight that goes to the stricter semantic similarity."""


@dataclass(frozen=True, eq=False)
class FeatureBag:
    """A sparse vector of hashed feature keys and their weights."""

    keys: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_occurrences(cls, occurrences: Iterable[tuple[object, int, float]]) -> FeatureBag:
        """Build a bag from (key, offset, weight) triples.

        A lower offset gives a higher weight, because news puts the most important facts first.
        """
        squared_weights: defaultdict[int, float] = defaultdict(float)
        for key, offset, weight in occurrences:
            squared_weights[zlib.crc32(str(key).encode())] += weight**2 * (0.3 + 1 / (1 + offset / _LEAD_LENGTH))
        return cls(np.array(list(squared_weights), np.int64), np.sqrt(list(squared_weights.values())))


@dataclass(frozen=True, eq=False)
class DocumentFeatures:
    vector: Vectors
    lead_vector: Vectors
    language: str
    bags: tuple[FeatureBag, ...]
    lead_features: LeadFeatures

    @classmethod
    def from_graph(cls, graph: DocumentGraph, language: str) -> DocumentFeatures:
        text = graph.text[:_MAX_FEATURE_TEXT_LENGTH]
        lead_edu_count = max(sum(start < _LEAD_LENGTH for start, _ in graph.edus), 1)
        quantities = extract_quantities(text, language)
        occurrences = (
            ((key, offset, 1.0) for key, offset in extract_proper_names(text)),
            ((quantity.value, quantity.start, 0.6 if quantity.value in range(10) else 1.3) for quantity in quantities),
            ((key, offset, 1.0) for key, offset in extract_stems(text)),
            ((day, 0, 1.0) for day in extract_weekdays(text, language)[:3]),
        )
        return cls(
            graph.vector,
            graph.compute_vector(0, lead_edu_count),
            get_primary_language(language),
            tuple(map(FeatureBag.from_occurrences, occurrences)),
            LeadFeatures.from_text(text, language, quantities),
        )


def compute_similarity_matrix(documents: Sequence[DocumentFeatures]) -> np.ndarray:
    """Return the [N, N] pairwise similarities of `documents`, from 0 to about 1.

    Each is a weighted mean of the cosines of the embeddings and of the name, number, word and weekday bags. A bag's
    weight depends on how full it is in both documents: Chinese has no capitalized names, and two languages share no
    words. A stricter semantic similarity takes the place of the missing weight. The lead features then add a small
    positive or negative adjustment.
    """
    vectors = np.stack([features.vector for features in documents])
    lead_vectors = np.stack([features.lead_vector for features in documents])
    document_cosines = vectors @ vectors.T
    blended_cosines = _LEAD_WEIGHT * lead_vectors @ lead_vectors.T + (1 - _LEAD_WEIGHT) * document_cosines
    semantic_similarity = ((blended_cosines - 0.1) / 0.9).clip(0)

    bags_by_kind = zip(*(features.bags for features in documents), strict=True)
    dot_products = np.stack([_compute_dot_products(bags) for bags in bags_by_kind], -1)
    squared_norms = dot_products.diagonal().T
    norms = np.sqrt(squared_norms + _NORM_SMOOTHING)
    cosines = dot_products / norms / norms[:, None]
    saturation = squared_norms / (squared_norms + _HALF_SATURATION)
    weights = _BAG_WEIGHTS * np.minimum(saturation, saturation[:, None])
    languages = np.array([features.language for features in documents])
    weights[..., _WORD_BAG_INDEX] *= languages == languages[:, None]

    fallback_weight = _FALLBACK_WEIGHT * (_BAG_WEIGHTS.sum() - weights.sum(-1))
    weighted_sum = (
        semantic_similarity
        + (weights * _COSINE_SCALES * cosines).sum(-1)
        + fallback_weight * (2 * document_cosines - 1).clip(0)
    )
    adjustments = np.zeros_like(document_cosines)
    for (row, left), (column, right) in combinations(enumerate(documents), 2):
        adjustments[row, column] = compute_similarity_adjustment(left.lead_features, right.lead_features)
    return weighted_sum / (1 + weights.sum(-1) + fallback_weight) + adjustments + adjustments.T


def _compute_dot_products(bags: Sequence[FeatureBag]) -> np.ndarray:
    keys, columns = np.unique(np.concatenate([bag.keys for bag in bags]), return_inverse=True)
    matrix = np.zeros((len(bags), len(keys)), np.float32)
    rows = np.repeat(np.arange(len(bags)), [len(bag.keys) for bag in bags])
    matrix[rows, columns] = np.concatenate([bag.weights for bag in bags])
    return matrix @ matrix.T
