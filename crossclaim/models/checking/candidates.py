"""Find the candidate evidence passages for a claim, and compute their retrieval features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from anyascii import anyascii

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors
from crossclaim.domain.discourse.passages import EduRange, get_passage_vectors, get_passages
from crossclaim.domain.text.caches import cache_by_text
from crossclaim.domain.text.mentions import extract_name_keys, extract_number_keys
from crossclaim.models.checking.claim import Claim

FEATURE_COUNT = 13
_MAX_CANDIDATE_COUNT = 160
_WORD_PREFIX = regex.compile(r"\b[a-z]{4,5}")
_INVERSE_TEMPERATURE = 20.0
"""Scales a phrase's cosines in the softmax over passages."""
_MIN_RELATED_SIMILARITY = 0.3


@dataclass(frozen=True, eq=False)
class Candidate:
    """A passage that may be evidence for a claim."""

    document_index: int
    edus: EduRange
    text: str
    vector: Vectors
    features: Vectors
    """[FEATURE_COUNT]. Index 0 is the cosine to the claim; index 1, the maximum cosine of an EDU to a clause."""

    @property
    def is_related(self) -> bool:
        """Whether the passage is similar to the claim or a clause. If no candidate is, the documents are off topic."""
        return bool(self.features[:2].max() >= _MIN_RELATED_SIMILARITY)


def find_candidates(
    claim: Claim, graphs: Sequence[DocumentGraph], only_passage: EduRange | None = None
) -> list[Candidate]:
    """Return the distinct passages of `graphs` that are most similar to `claim`, at most _MAX_CANDIDATE_COUNT.

    Neither the order of `graphs` nor a duplicate among them changes the result. If `only_passage` is set, that EDU
    range is the only passage considered.
    """
    document_indices = sorted(range(len(graphs)), key=lambda index: graphs[index].text)
    locations = [
        (index, edus)
        for index in document_indices
        for edus in ([only_passage] if only_passage else get_passages(graphs[index]))
    ]
    if not locations:
        return []
    queries = np.vstack([claim.vector, claim.clause_vectors, claim.phrase_vectors]).T
    cosines = np.concatenate(
        [_compute_cosines(graphs[document_index], queries, only_passage) for document_index in document_indices]
    )
    phrase_start = 1 + len(claim.clause_vectors)
    passage_texts = [graphs[document_index].get_text(*edus) for document_index, edus in locations]
    first_index_by_text: dict[str, int] = {}
    for index, text in enumerate(passage_texts):
        first_index_by_text.setdefault(text, index)
    distinct_indices = np.array(list(first_index_by_text.values()))
    ranking = np.argsort(-cosines[distinct_indices, :phrase_start].max(axis=1), kind="stable")
    selected_indices = np.sort(distinct_indices[ranking[:_MAX_CANDIDATE_COUNT]]).tolist()
    claim_cosines = cosines[selected_indices, 0]
    clause_cosines = cosines[selected_indices, 1:phrase_start]
    phrase_cosines = cosines[selected_indices, phrase_start:]
    texts = [passage_texts[index] for index in selected_indices]
    vectors = np.stack([graphs[locations[index][0]].compute_vector(*locations[index][1]) for index in selected_indices])
    phrase_exponentials = np.exp(_INVERSE_TEMPERATURE * phrase_cosines)
    phrase_weights = phrase_exponentials / phrase_exponentials.sum(axis=0)
    columns = [
        claim_cosines,
        clause_cosines.max(axis=1),
        claim_cosines - claim_cosines.max(),
        _compute_margins(clause_cosines),
        _compute_margins(vectors @ claim.clause_vectors.T),
        _compute_margins(phrase_cosines),
        3 * phrase_weights.mean(axis=1),
        phrase_weights.max(axis=1),
        (phrase_cosines - phrase_cosines.mean(axis=0)).clip(0).mean(axis=1) * 3,
        *map(_score_key_overlap, _extract_keys(claim.text), zip(*map(_extract_keys, texts), strict=True), strict=True),
        np.log([len(text.encode()) / 150 for text in texts]) / 3,
    ]
    features = np.stack(columns, axis=1).astype(np.float32)
    return [
        Candidate(locations[index][0], locations[index][1], texts[row], vectors[row], features[row])
        for row, index in enumerate(selected_indices)
    ]


def _compute_cosines(graph: DocumentGraph, queries: Vectors, only_passage: EduRange | None) -> np.ndarray:
    """Return [passages, queries]: the passage's cosine to query 0, and its EDUs' maximum cosine to each other query."""
    first_edus = [0] if only_passage else [first for first, _ in get_passages(graph)]
    cosines = np.maximum.reduceat(graph.edu_vectors[slice(*only_passage or (None,))] @ queries, first_edus)
    passage_vectors = graph.compute_vector(*only_passage) if only_passage else get_passage_vectors(graph)
    cosines[:, 0] = passage_vectors @ queries[:, 0]
    return cosines


def _compute_margins(similarities: np.ndarray) -> np.ndarray:
    """Return each passage's margin to the best passage, maximized over the columns of `similarities`.

    The margin is 0 for a passage that is the best match of some part of the claim, and negative otherwise.
    """
    return (similarities - similarities.max(axis=0)).max(axis=1)


def _score_key_overlap(claim_keys: frozenset[str], passage_keys: Sequence[frozenset[str]]) -> np.ndarray:
    """Return for each passage log(1 + Σ 1/n), over its keys in `claim_keys`, where n passages have the key."""
    shared_keys = [sorted(keys & claim_keys) for keys in passage_keys]
    passage_counts = Counter(key for keys in shared_keys for key in keys)
    return np.log1p([sum(1 / passage_counts[key] for key in keys) for keys in shared_keys])


@cache_by_text(1 << 12)
def _extract_keys(text: str) -> tuple[frozenset[str], ...]:
    """Return the names, the numbers and the transliterated word prefixes of `text`. Prefixes also match cognates."""
    return extract_name_keys(text), extract_number_keys(text), frozenset(_WORD_PREFIX.findall(anyascii(text).lower()))
