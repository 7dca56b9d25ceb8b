"""Search for events and passages with a query in any language.

A score does not depend on the other stored documents, so a ranked list can be paginated by score.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from crossclaim.domain.discourse.document_graph import Vectors
from crossclaim.domain.discourse.passages import get_passage_vectors, get_passages
from crossclaim.domain.events.query_results import Quote
from crossclaim.domain.text.mentions import extract_mention_keys
from crossclaim.graphdb.documents.graphs import load_graphs
from crossclaim.graphdb.search import search_documents
from crossclaim.graphdb.store import Transaction
from crossclaim.graphdb.store_state import require_usable_store

_EVENT_SEARCH_LIMIT = 500
_PASSAGE_SEARCH_LIMIT = 100
_MIN_EVENT_SCORE = 0.25
_MIN_PASSAGE_SCORE = 0.3
_SHARED_KEY_WEIGHT = 0.4
"""The score bonus for a text that mentions all of the query's names and numbers."""


@dataclass(frozen=True, eq=False)
class SearchQuery:
    text: str
    vector: Vectors

    @property
    def mention_keys(self) -> frozenset[str]:
        """The query's names and numbers. Every word is treated as a name, regardless of its case."""
        return extract_mention_keys(self.text.title())


def search_events(tx: Transaction, query: SearchQuery, filter_parameters: Mapping[str, object]) -> dict[str, float]:
    """Map each matching event's id to its best document's score: the cosine plus a bonus for shared mention keys."""
    require_usable_store(tx)
    scores: dict[str, float] = {}
    keys = query.mention_keys
    for hit in search_documents(tx, query.vector, keys, _EVENT_SEARCH_LIMIT, filter_parameters, count_shared_keys=True):
        score = _compute_score(hit.cosine, hit.shared_key_count, keys)
        if score >= scores.get(hit.event_id, _MIN_EVENT_SCORE):
            scores[hit.event_id] = score
    return scores


def search_passages(tx: Transaction, query: SearchQuery, filter_parameters: Mapping[str, object]) -> dict[Quote, float]:
    require_usable_store(tx)
    scores, keys = {}, query.mention_keys
    hits = search_documents(tx, query.vector, keys, _PASSAGE_SEARCH_LIMIT, filter_parameters)
    for document_id, graph in load_graphs(tx, [hit.id for hit in hits]).items():
        for passage, cosine in zip(get_passages(graph), get_passage_vectors(graph) @ query.vector, strict=True):
            text = graph.get_text(*passage)
            score = _compute_score(float(cosine), len(keys & extract_mention_keys(text)), keys)
            if score >= _MIN_PASSAGE_SCORE:
                scores[Quote(document_id, *graph.get_offsets(*passage), text)] = score
    return scores


def _compute_score(cosine: float, shared_key_count: int, query_keys: frozenset[str]) -> float:
    return max(cosine, 0) + _SHARED_KEY_WEIGHT * shared_key_count / max(len(query_keys), 1)
