"""Build the verdict model's input: the NLI model's tokens, and the subgraph on which RST-GAT runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.lexical_edges import find_lexical_edges
from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.models.backbones.language_detection import detect_language
from crossclaim.models.backbones.nli_model import NliModel
from crossclaim.models.checking.candidates import FEATURE_COUNT
from crossclaim.models.checking.claim import Claim
from crossclaim.models.checking.fusion import Forest
from crossclaim.models.checking.match_features import MatchFeatures, compare_features
from crossclaim.models.checking.retrieval import RetrievedPassage

RETRIEVAL_FEATURE_COUNT = FEATURE_COUNT + 1


@dataclass(frozen=True, eq=False)
class ModelInput:
    """The tensors for T tokens, U EDUs, N nodes (the EDUs, then the spans that join them), C clauses and P passages."""

    ids: Tensor
    edu_tokens: Tensor
    """[U, T]: weights that average the tokens of each EDU."""
    clause_tokens: Tensor
    """[1 + C, T]: weights that average the tokens of the whole claim, and then of each clause."""
    node_edus: Tensor
    """[N, U]: each node's weights over the EDUs. An EDU's row is one-hot; a span's is the mean of its children's."""
    passage_edus: Tensor
    """[P, U]: weights that average the EDUs of each passage."""
    roles: Tensor
    retrieval_features: Tensor
    """[U, RETRIEVAL_FEATURE_COUNT]: the features and ranker score of the passage for which each EDU is included."""
    similarity: Tensor
    """[1 + C, U]: the encoder's cosine between each EDU and the claim, then each clause."""
    match_features: Tensor
    """[1 + C, U, MATCH_FEATURE_COUNT]: how the numbers, days, names and negations of each query and EDU match."""
    edge_index: Tensor
    edge_type: Tensor

    def __len__(self) -> int:
        return len(self.ids)

    def to_device(self, device: torch.device) -> ModelInput:
        return replace(self, **{field.name: getattr(self, field.name).to(device) for field in fields(self)})


def build_model_input(
    claim: Claim, passages: Sequence[RetrievedPassage], graphs: Sequence[DocumentGraph], nli_model: NliModel
) -> ModelInput:
    """Return the model input for `claim` and `passages`, including the passages' context EDUs.

    Documents are ordered by their first passage in `passages`, and each document's EDUs by their offset.
    """
    passage_by_edu: dict[int, dict[int, RetrievedPassage]] = {passage.document_index: {} for passage in passages}
    for passage in passages:
        for edu in passage.context_edus:
            passage_by_edu[passage.document_index].setdefault(edu, passage)
        passage_by_edu[passage.document_index].update(dict.fromkeys(range(*passage.edus), passage))
    edus_by_document = {document_index: sorted(edus) for document_index, edus in passage_by_edu.items()}
    edu_locations = [(document_index, edu) for document_index, edus in edus_by_document.items() for edu in edus]

    premise, offsets = _build_premise(edu_locations, graphs)
    pair = nli_model.tokenize_pair(premise, claim.text)
    vectors = [graphs[document_index].edu_vectors[edus] for document_index, edus in edus_by_document.items()]
    selections = [(graphs[document_index], edus) for document_index, edus in edus_by_document.items()]
    forest = Forest.from_selections(selections)
    edge_index, edge_type = forest.build_edges(_iter_lexical_edges(vectors))
    source_passages = [passage_by_edu[document_index][edu] for document_index, edu in edu_locations]
    passage_mask = [
        [
            document_index == passage.document_index and edu in range(*passage.edus)
            for document_index, edu in edu_locations
        ]
        for passage in passages
    ]
    edu_mask = _build_span_mask(offsets, pair.ends) & ~pair.claim_mask
    clause_mask = _build_span_mask([(0, len(claim.text)), *claim.clauses], pair.ends) & pair.claim_mask
    return ModelInput(
        ids=pair.ids,
        edu_tokens=_build_mean_weights(edu_mask),
        clause_tokens=_build_mean_weights(clause_mask),
        node_edus=forest.node_edus,
        passage_edus=_build_mean_weights(torch.tensor(passage_mask)),
        roles=forest.roles,
        retrieval_features=torch.tensor(
            [[*passage.candidate.features.tolist(), passage.score / 3] for passage in source_passages]
        ),
        similarity=torch.from_numpy(np.vstack([claim.vector, claim.clause_vectors]) @ np.concatenate(vectors).T),
        match_features=_compute_match_features(claim, edus_by_document, graphs),
        edge_index=edge_index,
        edge_type=edge_type,
    )


def _compute_match_features(
    claim: Claim, edus_by_document: dict[int, list[int]], graphs: Sequence[DocumentGraph]
) -> Tensor:
    queries = [
        MatchFeatures.from_text(claim.text[slice(*span)], claim.language)
        for span in ((0, len(claim.text)), *claim.clauses)
    ]
    languages = {document_index: detect_language(graphs[document_index].text) for document_index in edus_by_document}
    edu_features = [
        MatchFeatures.from_text(graphs[document_index].get_text(edu, edu + 1), languages[document_index])
        for document_index, edus in edus_by_document.items()
        for edu in edus
    ]
    return torch.from_numpy(compare_features(queries, edu_features))


def _build_premise(edu_locations: list[tuple[int, int]], graphs: Sequence[DocumentGraph]) -> tuple[str, list[Offsets]]:
    """Return the EDUs' joined text and their offsets in it. Contiguous EDUs, as in Chinese, get no separating space."""
    premise, offsets, previous_end = "", [], None
    for document_index, edu in edu_locations:
        start, end = graphs[document_index].edus[edu]
        premise += "" if previous_end in (None, (document_index, start)) else " "
        offsets.append((len(premise), len(premise) + end - start))
        premise += graphs[document_index].text[start:end]
        previous_end = (document_index, end)
    return premise, offsets


def _iter_lexical_edges(vectors: list[np.ndarray]) -> Iterator[tuple[int, int]]:
    """Yield the node indices of the lexical edges between each pair of documents, by the rule that ingestion uses."""
    node_offsets = np.cumsum([0, *map(len, vectors)]).tolist()
    for left_index, right_index in combinations(range(len(vectors)), 2):
        for edge in find_lexical_edges(vectors[left_index], vectors[right_index]):
            yield node_offsets[left_index] + edge.left_index, node_offsets[right_index] + edge.right_index


def _build_span_mask(spans: Sequence[Offsets], token_ends: Tensor) -> Tensor:
    """Return a boolean mask [len(spans), T] of the tokens that end inside each span."""
    bounds = torch.tensor(spans)
    return (token_ends > bounds[:, :1]) & (token_ends <= bounds[:, 1:])


def _build_mean_weights(mask: Tensor) -> Tensor:
    """Return `mask` with each nonzero row scaled to sum to 1."""
    return mask / mask.sum(1, keepdim=True).clamp_min(1)
